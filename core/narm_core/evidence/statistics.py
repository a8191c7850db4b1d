"""Tests and intervals for a two-by-two table. Counts may be fractional, as effective counts are."""

from math import lgamma, log, sqrt

from narm_core.view.contingency import Contingency

_EXACT_TERMS = 40
_NEGLIGIBLE = 1e-4
_Z_95 = 1.959964


def log_choose(many: float, few: float) -> float:
    return lgamma(many + 1) - lgamma(few + 1) - lgamma(many - few + 1)


def log_fisher(table: Contingency) -> float:
    """The log of Fisher's one-sided p-value; 0 where the table shows no excess.

    The terms of the tail fall ever faster, so a geometric series bounds those that are not summed.
    """
    if table.excess <= 0:
        return 0.0
    rows, group, outcome, both = table
    only_group, only_outcome = group - both, outcome - both
    neither = rows - group - only_outcome
    first = (
        log_choose(outcome, both) + log_choose(rows - outcome, only_group) - log_choose(rows, group)
    )
    total = term = 1.0
    ratio = 0.0
    for step in range(_EXACT_TERMS):
        if step >= only_group or step >= only_outcome:
            return min(0.0, first + log(total))
        ratio = (only_group - step) * (only_outcome - step)
        ratio /= (both + step + 1) * (neither + step + 1)
        term *= ratio
        total += term
        if term < _NEGLIGIBLE:
            break
    return min(0.0, first + log(total + term * ratio / (1 - ratio)))


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share seen in that many independent rows."""
    if rows <= 0:
        return 0.0, 1.0
    pull = _Z_95**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return min(share, max(0.0, centre - reach)), max(share, min(1.0, centre + reach))
