"""The conclusions that Auto tries to explain."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from narm_core.evidence.judge import NEARLY_EVERY_ROW
from narm_core.templates.space import Role
from narm_core.view.encoded import Span, View

CLASS_LEVELS = 5
"""A numeric column with no more values than this is a set of classes."""

_FEWEST_ROWS = 3
_MOST_VALUES = 200
_MOST_COMBINATIONS = 256
_ENDS = ((0.5, 1.0), (0.0, 0.5), (0.75, 1.0), (0.0, 0.25), (0.9, 1.0), (0.0, 0.1))
_MIDDLES = ((0.25, 0.5), (0.5, 0.75))
RANGES = len(_ENDS + _MIDDLES)


class Conclusion(NamedTuple):
    spans: tuple[Span, ...]
    is_class: bool
    """Whether it is given as it stands. Otherwise its bounds may be fitted too."""
    is_start_only: bool = False
    """A middle range says little unless the data draw its bounds."""


def conclusions_of(sample: View, max_left: int, ranges: int) -> list[Conclusion]:
    """Each value of a category, and that many ranges of each numeric column. Classes come first."""
    if bound := _bound_for_then(sample, max_left):
        choices = product(*(list(_of_column(sample, column, ranges)) for column in bound))
        return [
            Conclusion(
                tuple(part.spans[0] for part in parts),
                any(part.is_class for part in parts),
                any(part.is_start_only for part in parts),
            )
            for parts in islice(choices, _MOST_COMBINATIONS)
        ]
    found = [
        conclusion
        for column, role in enumerate(sample.roles)
        if role.can_right
        for conclusion in _of_column(sample, column, ranges)
    ]
    return sorted(found, key=lambda conclusion: not conclusion.is_class)


def is_class(role: Role, width: int) -> bool:
    return not role.is_searched or width <= CLASS_LEVELS


def _bound_for_then(sample: View, max_left: int) -> list[int]:
    """The required columns that must all be in Then, by their position or for lack of room."""
    required = [(column, role) for column, role in enumerate(sample.roles) if role.required]
    bound = [column for column, role in required if not role.can_left]
    movable = [column for column, role in required if role.can_left and role.can_right]
    surplus = len(required) - len(bound) - max_left
    return bound + movable[-surplus:] if surplus > (0 if bound else 1) else bound


def _of_column(sample: View, column: int, ranges: int) -> Iterator[Conclusion]:
    role = sample.roles[column]
    counts = np.bincount(sample.grid.levels[column] + 1, minlength=sample.width(role) + 1)[1:]
    below = np.append(0, np.cumsum(counts))
    as_class = is_class(role, len(counts))
    spans: dict[tuple[int, int], bool] = {}
    if as_class:
        levels = np.argsort(-counts, kind="stable").tolist()
        allowed = [level for level in levels if _may_conclude(role, level)]
        spans = {(level, level): False for level in allowed[:_MOST_VALUES]}
    if role.is_searched and len(counts) > 2:
        for shares in _ENDS if as_class else (_ENDS + _MIDDLES)[:ranges]:
            start, end = (_nearest_cut(below, share) for share in shares)
            spans.setdefault((start, end - 1), shares in _MIDDLES)
    for (low, high), is_middle in spans.items():
        if _FEWEST_ROWS <= below[high + 1] - below[low] < NEARLY_EVERY_ROW * below[-1]:
            yield Conclusion((Span(column, low, high),), as_class, is_middle)


def _may_conclude(role: Role, level: int) -> bool:
    if role.fixed is not None:
        return level == 1
    return role.is_searched or bool(role.right[level])


def _nearest_cut(below: np.ndarray, share: float) -> int:
    if share in (0, 1):
        return int(share) * (len(below) - 1)
    return 1 + int(np.argmin(np.abs(below[1:-1] - share * below[-1])))
