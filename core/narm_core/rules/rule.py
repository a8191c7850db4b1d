"""Rules, and the counts and evidence that describe them."""

from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from narm_core.conditions import Condition

Alternative: TypeAlias = tuple[Condition, ...]
"""An AND of conditions."""
Side: TypeAlias = tuple[Alternative, ...]
"""An OR of alternatives."""
RuleKey: TypeAlias = tuple[Side, Side]
Verdict: TypeAlias = Literal["supported", "uncertain", "chance", "trivial", "redundant"]
Replication: TypeAlias = Literal["held", "weaker", "failed", "too few rows"]
"""The verdict on a rule that is tried on other data."""


class Counts(NamedTuple):
    """Four counts over the rows where a rule's columns are all known, and the table's size."""

    rows: int
    antecedent: int
    consequent: int
    both: int
    total: int


class Evidence(Struct, frozen=True, gc=False, omit_defaults=True):
    """How far a rule can be believed."""

    verdict: Verdict | Replication
    explanation: str
    """One plain sentence."""
    p_value: float
    """Corrected for all the rules that were open to the search."""
    confidence_low: float
    confidence_high: float
    simpler: str = ""
    """The text of the rule that makes this one redundant."""
    units: int | None = None
    """Where rows are about units: those that have a row which meets If."""
    plain_p_value: float | None = None
    """Uncorrected, of a rule that was typed or tried on other data."""


class Rule(Struct, frozen=True, gc=False, omit_defaults=True):
    """`antecedent => consequent`. Its numbers are Python's, not numpy's, so it can be saved."""

    antecedent: Side
    consequent: Side
    counts: Counts
    fitness: float | None = None
    optimal: bool = False
    evidence: Evidence | None = None
    folded: "tuple[Rule, ...]" = ()
    """Mirror images, fragments and near copies that are listed under this rule."""

    @property
    def key(self) -> RuleKey:
        """What the rule says, apart from how it fares on any table."""
        return self.antecedent, self.consequent

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return conditions_of(self.antecedent + self.consequent)


def conditions_of(side: Side) -> tuple[Condition, ...]:
    return side[0] if len(side) == 1 else tuple(chain.from_iterable(side))


def columns_of(side: Side) -> tuple[str, ...]:
    """Each column of a side once, in the order written."""
    return tuple({condition.column: None for condition in conditions_of(side)})


def known_columns(side: Side) -> tuple[str, ...]:
    """A rule is counted on the rows where these columns of both its sides are known."""
    return tuple(dict.fromkeys(c.column for c in conditions_of(side) if c.needs_known))
