"""The numbers behind the charts: convergence over seeds, and the parts of a box plot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats
from narm_core.results import CurvePoint

_POINTS = 200
_WHISKER_REACH = 1.5


class Band(NamedTuple):
    """The best fitness so far against evaluations: the mean, lowest and highest of the runs."""

    evaluations: Floats
    mean: Floats
    lowest: Floats
    highest: Floats

    def times(self, unit: float) -> "Band":
        return Band(self.evaluations, self.mean * unit, self.lowest * unit, self.highest * unit)


def convergence(curves: Sequence[Sequence[CurvePoint]], scaled: bool) -> Band | None:
    """With `scaled`, each run goes from 0 at its first point to 1 at its best.

    The band starts where every run has a point; a run that ended early keeps its last value.
    """
    runs = [run for curve in curves if (run := _best_so_far(curve, scaled)) is not None]
    if not runs:
        return None
    first, last = max(steps[0] for steps, _ in runs), max(steps[-1] for steps, _ in runs)
    grid = np.geomspace(first, last, _POINTS).clip(first, last)
    # A best holds until the next is reported; a slope between them would be invented.
    values = np.array([best[np.searchsorted(steps, grid, "right") - 1] for steps, best in runs])
    return Band(grid, values.mean(axis=0), values.min(axis=0), values.max(axis=0))


def _best_so_far(curve: Sequence[CurvePoint], scaled: bool) -> tuple[Floats, Floats] | None:
    points = [(p.evaluations, p.best) for p in curve if p.evaluations > 0 and np.isfinite(p.best)]
    if not points:
        return None
    steps, best = np.array(points, np.float64).T
    best = np.maximum.accumulate(best)
    if scaled:
        rise = best[-1] - best[0]
        best = (best - best[0]) / rise if rise > 0 else np.ones_like(best)
    return steps, best


class Box(NamedTuple):
    """Tukey's box: the whiskers end at the last values within 1.5 boxes of the box."""

    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Box":
        lower, median, upper = np.percentile(values, (25, 50, 75)).tolist()
        reach = _WHISKER_REACH * (upper - lower)
        near = [value for value in values if lower - reach <= value <= upper + reach]
        return cls(min(lower, *near), lower, median, upper, max(upper, *near))
