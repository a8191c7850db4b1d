"""A two-by-two table. Counts may be fractional, as effective counts are."""

from bisect import bisect_left
from math import exp, log
from typing import NamedTuple

from narm_core.stats.distributions import log_choose

EXACT_TERMS = 40
NEGLIGIBLE = 1e-4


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

    @property
    def turned(self) -> "Contingency":
        """With the absence of the outcome in its place."""
        return self._replace(outcome=self.rows - self.outcome, both=self.group - self.both)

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


def log_fisher(table: Contingency) -> float:
    """The log of Fisher's one-sided p-value; 0 where the table shows no excess.

    The terms of the tail fall ever faster, so a geometric series bounds those that are not summed.
    """
    if table.excess <= 0:
        return 0.0
    rows, group, outcome, both = table
    only_group, only_outcome = group - both, outcome - both
    neither = rows - group - only_outcome
    total = term = 1.0
    for step in range(EXACT_TERMS):
        if step >= only_group or step >= only_outcome:
            return min(0.0, _log_chance(table) + log(total))
        ratio = (only_group - step) * (only_outcome - step)
        ratio /= (both + step + 1) * (neither + step + 1)
        term *= ratio
        total += term
        if term < NEGLIGIBLE:
            break
    return min(0.0, _log_chance(table) + log(total + term * ratio / (1 - ratio)))


def log_fisher_two_sided(table: Contingency) -> float:
    """Of all the tables with these margins that are no likelier than this one."""
    table = table if table.excess >= 0 else table.turned
    near, turned, chance = log_fisher(table), table.turned, _log_chance(table) + 1e-9
    far = range(int(turned.both + table.excess) + 1, int(min(turned.group, turned.outcome)) + 1)
    first = bisect_left(far, True, key=lambda n: _log_chance(turned._replace(both=n)) <= chance)
    if first == len(far):
        return near
    return min(0.0, near + log(1 + exp(log_fisher(turned._replace(both=far[first])) - near)))


def _log_chance(table: Contingency) -> float:
    """Hypergeometric."""
    rows, group, outcome, both = table
    ways = log_choose(outcome, both) + log_choose(rows - outcome, group - both)
    return ways - log_choose(rows, group)
