"""Fronts of rules: those that no other beats on every one of several measures."""

from collections.abc import Sequence

import numpy as np

from narm_core.algorithms.weighted import CODES
from narm_core.arrays import Floats, Ints
from narm_core.rules.measures import MEASURES, cells_of
from narm_core.rules.rule import Rule
from narm_core.settings import Settings

PARETO = "pareto"
"""The objective that stands for several at once. The parameter `measures` names them."""
USUAL_MEASURES = ("support", "confidence", "leverage")
FRONT_MEASURES = tuple(
    name
    for name in CODES
    if "only" not in name and "otherwise" not in name and name != "reverse_confidence"
)
"""Those of which more is better."""


def front_measures(settings: Settings) -> tuple[str, ...]:
    """Empty unless these resolved settings search for a front."""
    is_front = settings.objective == PARETO
    return tuple(str(settings.parameters["measures"]).split(",")) if is_front else ()


def points_of(rules: Sequence[Rule], measures: Sequence[str]) -> Floats:
    """[rule, measure]; 0 where it is undefined."""
    cells = cells_of(rules)
    return np.nan_to_num(np.column_stack([MEASURES[name].over(cells) for name in measures]))


def unbeaten(points: Floats) -> Ints:
    """The places of the points that none dominates; of equal ones, the first."""
    left, kept = np.lexsort(-points.T[::-1]), []
    while len(left):
        kept.append(left[0])
        left = left[(points[left] > points[left[0]]).any(axis=1)]
    return np.sort(np.array(kept, np.int64))


def hypervolume(points: Floats) -> float:
    """The volume between the origin and the points, summed over slices along the last measure."""
    points = points[(points > 0).all(axis=1)]
    if not len(points):
        return 0.0
    points = points[unbeaten(points)] if points.shape[1] > 2 else points
    points = points[np.argsort(-points[:, -1], kind="stable")]
    depths = -np.diff(points[:, -1], append=0.0)
    if points.shape[1] == 2:
        return float(depths @ np.maximum.accumulate(points[:, 0]))
    slices = (hypervolume(points[: top + 1, :-1]) * depths[top] for top in np.flatnonzero(depths))
    return float(sum(slices))


def well_spread(points: Floats, most: int) -> Ints:
    """Farthest-point sampling, from the best compromise and the best of each measure.

    Each measure is scaled to the range that the points span.
    """
    if len(points) <= most:
        return np.arange(len(points))
    scaled = np.ascontiguousarray((points / np.maximum(np.ptp(points, axis=0), 1e-12)).T)
    firsts = [int(points.clip(0).prod(axis=1).argmax()), *points.argmax(axis=0).tolist()]
    firsts, chosen, distance = list(dict.fromkeys(firsts)), [], np.full(len(points), np.inf)
    for turn in range(most):
        chosen.append(place := firsts[turn] if turn < len(firsts) else int(distance.argmax()))
        np.minimum(distance, np.square(scaled - scaled[:, place, None]).sum(axis=0), out=distance)
    return np.sort(np.array(chosen, np.int64))
