"""Apriori's result: every rule among items that meets the minimum support and confidence.

`items` gathers the frequent items, `eclat` counts the itemsets into a `lattice`, and `rules` splits
each of them into If and Then.
"""

from collections.abc import Iterator

from narm_core.algorithms.apriori.search import Search
from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.job import Job, Step


def _search(job: Job) -> Iterator[Step]:
    yield Step(0.0, 0)
    if not job.stop.requested:
        yield from Search(job).steps()


ALGORITHM = Algorithm(
    name="apriori",
    title="Apriori",
    group="items",
    advice="For baskets and categories: every rule that meets the thresholds, by lift.",
    citation=(
        "R. Agrawal and R. Srikant, “Fast algorithms for mining association rules”, VLDB 1994, "
        "487–499."
    ),
    search=_search,
    parameters=(
        Parameter(
            "absences",
            "Count absences",
            "Whether rules may also say that an item is not in the basket.",
            False,
        ),
        Parameter(
            "closed",
            "Closed itemsets only",
            "Leaves out a rule if one more item is in every row that meets it.",
            False,
        ),
    ),
    min_support=0.01,
    min_confidence=0.2,
)
