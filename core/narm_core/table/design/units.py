"""The column within whose values the other columns stay constant, or far more alike."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.table.design.glance import Glance, Levels
from narm_core.table.design.identifiers import is_calendar, is_numbering, may_be_serial
from narm_core.table.table import Column, Table

FEWEST_UNITS = 10
"""Fewer values are taken for the kinds of a category, unless each of them has a series."""

_MANY_UNITS = 30
_EVEN = 0.6
_SELDOM = 0.2
_CONSTANT = 0.02
_SLIGHTLY, _CLEARLY, _MOSTLY = 0.05, 0.2, 0.5
_AT_RANDOM = 0.7
_CLEAR_Z = 3.0


class Grouping(NamedTuple):
    """The rows of a glance, grouped by one column."""

    column: Column
    units: int
    likeness: float
    """How many columns' worth of variance lies between its units."""
    is_named: bool
    """Whether it holds names or serial numbers, and not a measure."""
    is_convincing: bool

    def is_a_unit(self, has_a_schedule: bool) -> bool:
        return self.units >= FEWEST_UNITS and (
            self.is_convincing or (has_a_schedule and self.likeness >= _MOSTLY)
        )


def groupings(table: Table, glance: Glance) -> list[Grouping]:
    """The columns that could be the unit, the likeliest first."""
    known = (c for c in glance.columns if c.missing <= _SELDOM * glance.rows)
    found = (_grouping(table, glance, c) for c in known if c.type != "date" and not c.is_clock)

    def rank(grouping: Grouping) -> tuple[bool, float, bool]:
        column = table.column(grouping.column.name)
        is_a_name = bool(column.labels) or (is_numbering(column) and not is_calendar(column))
        # Two names for the same units differ only by rounding.
        return not is_a_name, -round(grouping.likeness, 9), not column.labels

    return sorted(filter(None, found), key=rank)


def _grouping(table: Table, glance: Glance, column: Column) -> Grouping | None:
    levels = glance.levels[column]
    order, sizes, _ = levels
    others = [other for other in glance.measured if other is not column]
    # In a sample of a long table, two rows of one small unit seldom meet.
    repeats = (len(order) - len(sizes)) * table.rows / glance.rows
    is_even, is_many = levels.evenness >= _EVEN, levels.evenness * len(sizes) >= _MANY_UNITS
    if np.count_nonzero(sizes > 1) < 2 or repeats < glance.rows / 4 or not others:
        return None
    # A unit of one row says nothing of how alike rows are.
    shared = order[np.repeat(sizes > 1, sizes)]
    variances = _variances(glance.scores.take(shared, axis=1), sizes[sizes > 1])
    within, between, rough = np.array(variances)[:, [c is not column for c in glance.measured]]
    is_constant = within < _CONSTANT * between
    may_be_cut = column.is_ordered and not is_even
    telling = [
        not (c and _is_a_recode(o, levels, may_be_cut))
        for o, c in zip(others, is_constant, strict=True)
    ]
    between, is_constant = between[telling], is_constant[telling]
    rough = np.minimum(rough[telling], between)
    if not between.any():
        return None
    # Serial numbers are often given out group by group, so a constant column may change seldom.
    # The hours of the day have constant columns too, but they are fewer than their rows.
    is_grouped = is_even and is_constant.any() and len(sizes) >= sizes.mean()
    is_rough = any(rough[of].sum() > _MOSTLY * between[of].sum() for of in (..., ~is_constant))
    is_rough |= bool(rough[is_constant].max(initial=0) > _AT_RANDOM)
    # Firms may be numbered by size. Then each has the same rows, as no measure's values would.
    is_ranked = sizes.min() == sizes.max() and _typical(between) >= _MOSTLY
    is_serial = is_grouped or is_rough or is_ranked or bool(column.labels)
    is_numbered = is_serial and may_be_serial(table.column(column.name))
    is_named = is_numbered or column.type in ("categorical", "text")
    has_attributes = bool(rough[is_constant].sum() >= _MOSTLY)
    if not is_named:
        is_convincing = _typical(rough * is_constant) >= _MOSTLY
    elif is_many or (is_even and is_numbered):
        is_alike = _typical(rough) >= _SLIGHTLY or int(np.sum(rough >= _CLEARLY)) >= 2
        is_convincing = has_attributes or is_alike
    else:
        # The kinds of a category differ too, so a few names must differ far more.
        is_convincing = (has_attributes and (is_even or is_numbered)) or _typical(rough) >= _MOSTLY
    likeness = float(between.sum())
    return Grouping(column, len(sizes), likeness, is_named, is_convincing)


def _typical(amounts: Floats) -> float:
    """What at least two of the columns reach, and at least half of them."""
    return float(np.sort(np.append(amounts, 0))[-max(2, (len(amounts) + 1) // 2)])


def _variances(scores: Floats, sizes: Ints) -> tuple[Floats, Floats, Floats]:
    """Each column's variance within units, between units, and between neighbouring units.

    Patients 17 and 18 differ as much as any two, while people aged 17 and 18 are nearly as alike
    as people of one age. The last figure thus tells a serial number from a measure.
    """
    rows, gaps = scores.shape[1], len(sizes) - 1
    means, spare = (
        np.add.reduceat(scores, np.cumsum(sizes) - sizes, axis=1) / sizes,
        rows - gaps - 1,
    )
    within = (np.einsum("ij,ij->i", scores, scores) - np.square(means) @ sizes) / spare

    def beyond_luck(mean_square: Floats, freedom: float, rows_each: float) -> Floats:
        # Wilson and Hilferty's approximation to the F distribution.
        by_luck = (1 + _CLEAR_Z * np.sqrt(2 / 9 * (1 / freedom + 1 / spare))) ** 3
        return np.where(mean_square > within * by_luck, (mean_square - within) / rows_each, 0.0)

    overall = np.square(means - (means @ sizes / rows)[:, None]) @ sizes / gaps
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    successive = np.square(np.diff(means)) @ weights / gaps
    return (
        within,
        beyond_luck(overall, gaps, (rows - np.square(sizes).sum() / rows) / gaps),
        beyond_luck(successive, gaps * 2 / 3, 2 * float(weights.mean())),
    )


def _is_a_recode(column: Column, units: Levels, may_be_cut: bool) -> bool:
    """Another name or number for each unit, a dummy for one of them, or one cut of a measure.

    The degree beside the years of school is no sign that those years are units.
    """
    values = column.values[units.order[np.cumsum(units.sizes) - 1]]
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == len(values):
        return bool(column.labels) or bool((np.diff(distinct) == 1).all())
    is_cut = may_be_cut and np.count_nonzero(np.diff(values)) == 1
    return len(distinct) == 2 and bool(counts.min() == 1 or is_cut)
