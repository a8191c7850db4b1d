"""How much less rows are worth where several are about one unit."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.evidence.statistics import chi_squared_ratio, log_choose

_UPPER_95, _CLEARLY = -1.645, 2.33


class Clustering(NamedTuple):
    design_effect: float
    """The rows that are worth one."""
    least_log_p: float
    """Were the group's units the highest of all, luck would still do that so often."""


def clustering(units: Ints, contrast: Floats, residuals: Floats) -> Clustering:
    """`contrast` is whether a row is in the group, less the group's share of the rows."""
    sizes = np.bincount(units)
    weights, sums = np.bincount(units, contrast), np.bincount(units, residuals).astype(float)
    if not (spread := np.square(contrast).sum()):
        return Clustering(1.0, 0.0)
    likeness = _likeness(sizes[sizes > 0], sums[sizes > 0], float(np.square(residuals).sum()))
    at_most = max(1.0, float(np.square(weights).sum() / spread))
    factor = 1 + likeness * (at_most - 1)
    # A unit's rows may also drift together, or have a link of their own. The sandwich shows it.
    terms, shares = contrast * residuals, np.bincount(units, np.square(contrast)) / spread
    sandwich = np.square(np.bincount(units, terms)).sum() / (np.square(terms).sum() or 1.0)
    freedom = max(1.0, 1 / np.square(shares).sum() - 1)
    if sandwich > factor * chi_squared_ratio(freedom, _CLEARLY):
        factor = float(sandwich / chi_squared_ratio(freedom, _UPPER_95))
    return Clustering(factor, -log_choose(len(units) / at_most, np.sum(contrast > 0) / at_most))


def _likeness(sizes: Ints, sums: Floats, squares: float) -> float:
    """The correlation within units, by analysis of variance, at its upper 95% bound.

    An estimate from a few units is often far too low, and the search would find those cases.
    """
    units, rows = len(sizes), int(sizes.sum())
    between = float((np.square(sums) / sizes).sum())
    if units < 3 or rows == units or squares - between < 1e-9 * rows:
        return 1.0
    within = (squares - between) / (rows - units)
    upper = between / (units - 2) / chi_squared_ratio(units - 2, _UPPER_95)
    rows_each = (rows - float(np.square(sizes).sum()) / rows) / (units - 1)
    return max(0.0, (upper - within) / (upper + (rows_each - 1) * within))
