"""Boxes as conditions: tight bounds, the join of two boxes, and a finished rule's fitness."""

from collections.abc import Sequence

import numpy as np

from narm_core.algorithms.job import Job
from narm_core.algorithms.template_search.objectives import (
    OBJECTIVES,
    Goal,
    interval_factor,
    rate,
)
from narm_core.algorithms.template_search.problem import share_of_range
from narm_core.arrays import Codes, Mask
from narm_core.conditions import Interval
from narm_core.rules.rule import Counts

Box = tuple[Interval, ...]


def goal_for(job: Job, min_rows: int, rows: int) -> Goal:
    objective = OBJECTIVES.index(job.settings.objective or "")
    return Goal(objective, min_rows, float(job.min_confidence), rows, job.table.rows)


def tight_box(job: Job, names: Sequence[str], levels: Codes, hits: Mask) -> Box:
    """The extreme values of those hits that lie between the levels. There must be one."""
    columns = [job.ranks[name] for name in names]
    for ranks, (low, high) in zip(columns, levels.tolist(), strict=True):
        hits = hits & (ranks.levels >= low) & (ranks.levels <= high)
    rows = np.flatnonzero(hits)
    box = []
    for name, ranks in zip(names, columns, strict=True):
        held = ranks.levels[rows]
        low, high = float(ranks.values[held.min()]), float(ranks.values[held.max()])
        box.append(Interval(name, low, high, job.table.column(name).type == "date"))
    return tuple(box)


def bounds(interval: Interval) -> tuple[float, float]:
    """Both bounds of an interval that was searched, which is never open."""
    assert interval.low is not None and interval.high is not None
    return interval.low, interval.high


def hull(first: Box, second: Box) -> Box | None:
    """The least box around both; None if a gap between them is wider than either box."""
    joined = []
    for one, other in zip(first, second, strict=True):
        (low, high), (other_low, other_high) = bounds(one), bounds(other)
        if max(low, other_low) - min(high, other_high) > max(high - low, other_high - other_low):
            return None
        joined.append(Interval(one.column, min(low, other_low), max(high, other_high), one.is_date))
    return tuple(joined)


def fitness_of(job: Job, counts: Counts, intervals: Sequence[Interval]) -> float:
    """The objective for a rule with these counts and these searched intervals."""
    goal = goal_for(job, job.min_rows, counts.rows)
    narrowness = 1.0
    for interval in intervals:
        ranks, (low, high) = job.ranks[interval.column], bounds(interval)
        first, last = ranks.values.searchsorted((low, high))
        share = float(ranks.starts[last + 1] - ranks.starts[first]) / len(ranks.order)
        width = float(share_of_range(ranks.values, low, high))
        narrowness *= interval_factor(goal.objective, width, share)
    return rate(goal, counts.antecedent, counts.consequent, counts.both, narrowness)
