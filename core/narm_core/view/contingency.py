"""A two-by-two table. Counts may be fractional, as effective counts are."""

from math import log
from typing import NamedTuple


class Contingency(NamedTuple):
    """Of `rows`, some are in a group, some have an outcome, and some have both."""

    rows: float
    group: float
    outcome: float
    both: float

    @property
    def excess(self) -> float:
        """The rows with both, beyond what unrelated sides would give."""
        return self.both - self.group * self.outcome / self.rows if self.rows else 0.0

    @property
    def confidence(self) -> float:
        return self.both / self.group if self.group else 0.0

    @property
    def rate(self) -> float:
        """Of the outcome, over all the rows."""
        return self.outcome / self.rows if self.rows else 0.0

    def shrunk(self, factor: float) -> "Contingency":
        if factor == 1:
            return self
        return Contingency(*(count / factor for count in self))


def likelihood_ratio(table: Contingency) -> float:
    """The log likelihood ratio (half the G statistic); 0 where the table shows no excess."""
    if table.excess <= 0:
        return 0.0
    rows, group, outcome, both = table
    return (
        information(rows, outcome)
        - information(group, both)
        - information(rows - group, outcome - both)
    )


def information(rows: float, hits: float) -> float:
    """The entropy of an outcome that `hits` of `rows` have, in nats over all the rows."""
    if not 0 < hits < rows:
        return 0.0
    return hits * log(rows / hits) + (rows - hits) * log(rows / (rows - hits))
