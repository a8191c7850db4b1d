"""Boxes as conditions: tight bounds, the join of two boxes, and a finished rule's fitness."""

from collections.abc import Sequence

from narm_core.algorithms.job import Job
from narm_core.algorithms.template_search.objectives import (
    OBJECTIVES,
    WEIGHTED,
    Goal,
    interval_factor,
    rate,
)
from narm_core.algorithms.template_search.problem import share_of_range
from narm_core.algorithms.weighted import coded, expanded
from narm_core.arrays import Codes, Mask
from narm_core.conditions import Interval
from narm_core.rules.rule import Counts

Box = tuple[Interval, ...]
_ROWS_AT_A_TIME = 4096


def goal_for(job: Job, min_rows: int, rows: int) -> Goal:
    objective, terms = coded(job.settings.objective or "", OBJECTIVES)
    return Goal(objective, min_rows, float(job.min_confidence), rows, job.table.rows, terms)


def tight_box(job: Job, names: Sequence[str], levels: Codes, hits: Mask) -> Box:
    """The extreme values of those hits that lie between the levels. There must be one."""
    columns = [job.ranks[name] for name in names]
    for ranks, (low, high) in zip(columns, levels.tolist(), strict=True):
        values = ranks.column.values
        hits = hits & (values >= ranks.values[low]) & (values <= ranks.values[high])
    box = []
    for ranks, (low, high) in zip(columns, levels.tolist(), strict=True):
        ascending, column = ranks.order[ranks.starts[low] : ranks.starts[high + 1]], ranks.column
        least, greatest = (column.values[_first_of(ascending[::way], hits)] for way in (1, -1))
        box.append(Interval(column.name, float(least), float(greatest), column.type == "date"))
    return tuple(box)


def _first_of(rows: Codes, hits: Mask) -> int:
    """The first hit among `rows`. It is seldom far in, so they are read a few at a time."""
    pieces = (
        rows[start : start + _ROWS_AT_A_TIME] for start in range(0, len(rows), _ROWS_AT_A_TIME)
    )
    return next(int(found[0]) for piece in pieces if len(found := piece[hits[piece]]))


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
        width = share_of_range(ranks.values[0], ranks.values[-1], low, high)
        narrowness *= interval_factor(goal.objective, width, share)
    fitness = rate(goal, counts.antecedent, counts.consequent, counts.both, narrowness)
    return float(expanded(fitness)) if goal.objective == WEIGHTED else fitness
