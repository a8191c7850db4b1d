"""What the rows of one table are worth to a test, read from what the model leaves."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Codes, Floats, Mask, is_whole
from narm_core.conditions import Condition, DatePart
from narm_core.conditions.date_part import CYCLE_SECONDS
from narm_core.design.scores import Cause, Route, Scores
from narm_core.design.series import Series
from narm_core.design.units import MANY_UNITS, Grouping, Units
from narm_core.redundancy.known import recodes_in
from narm_core.table.design.guess import design_of
from narm_core.table.design.identifiers import is_calendar
from narm_core.table.design.model import Design
from narm_core.table.table import Column, Table

_FEWEST_UNITS = 5
_ROWS_IN_A_UNIT = 1.5
_MOST_BLANKS = 0.2
_MOST_GROUPINGS = 96
_GLANCE = 4096
_LONG_SERIES = 24
_EVEN = 0.9
_TWICE = 1.95
_STRAY = 2
_SORTED, _STEADY = 0.95, 0.98


class Subject(NamedTuple):
    """What a test is of."""

    conditions: tuple[Condition, ...]
    outcome_columns: tuple[str, ...]
    is_fixed: bool = False
    """Whether it was chosen before the rows were seen. It may then gain from their pairing."""


class Allowance(NamedTuple):
    log_p: float
    design_effect: float = 1.0
    """Of the link as it stands."""
    cause: Cause = Cause()


class Dependence:
    """`mined` are the columns that a model may hold.

    The column `observed` is part of the outcome, as a follow-up is, and so is no unit.
    """

    def __init__(self, table: Table, mined: Collection[str], observed: str | None = None) -> None:
        self.design = design_of(table)
        self._table, self._mined, self._observed = table, mined, observed
        self.is_sorted_by = cache(self._is_sorted_by)
        if observed is not None and self.design.is_guess:
            self.design = _apart_from(self.design, table.column(observed))

    @cached_property
    def is_absent(self) -> bool:
        return not self._series and self._units is None and self.design.originals is None

    def allowance(
        self, scores: Scores, subject: Subject, plain: Callable[[float], float], enough: float
    ) -> Allowance:
        """`plain` is the test's log p-value, as a function of the rows that are worth one.

        A link must pass for the units and for each series. For each, routes are tried until one
        gives `enough`.
        """
        if self.names_the_unit(subject.conditions):
            return Allowance(plain(1.0))
        scores, copies = self._without_copies(scores)
        saved = self._units.pairing(scores) if self._units and subject.is_fixed else 0.0

        def log_p(route: Route) -> float:
            is_costly = route.design_effect > 1 or route is not first
            return plain(copies * (route.design_effect - saved)) - log(route.share) * is_costly

        worst = Allowance(
            plain(copies * (1 - saved)), copies, Cause("copies" if copies > 1 else "")
        )
        for routes in self._checks(scores, subject):
            best = log_p(first := next(routes))
            while best > enough and (route := next(routes, None)):
                best = min(best, log_p(route))
            if best > worst.log_p:
                worst = Allowance(min(best, 0.0), copies * first.design_effect, first.cause)
        return worst

    def design_effect(self, scores: Scores, subject: Subject) -> tuple[float, float]:
        """For an interval: the rows that are worth one, and its degrees of freedom."""
        if self.names_the_unit(subject.conditions):
            return 1.0, np.inf
        scores, copies = self._without_copies(scores)
        series = () if self.is_sorted_by(subject.outcome_columns) else self._series
        found = [(each.design_effect(scores), np.inf) for each in series]
        if self._units is not None:
            found.append(self._units.design_effect(scores, *self._groupings_for(subject)))
        factor, freedom = max(found, default=(1.0, np.inf))
        return copies * (max(factor, 1.0) if self.design.is_guess else factor), freedom

    def _checks(self, scores: Scores, subject: Subject) -> Iterator[Iterator[Route]]:
        if self._units is not None:
            chosen, own = self._groupings_for(subject)
            if chosen.any():
                yield self._units.routes(scores, chosen, own)
        conditions = subject.conditions
        recurs, is_time = self._recurs(conditions), all(map(self.names_the_time, conditions))
        is_time &= bool(conditions)
        is_time |= not self.time_columns.isdisjoint(subject.outcome_columns)
        is_fixed = recurs or self.is_the_order(conditions)
        for series in () if self.is_sorted_by(subject.outcome_columns) else self._series:
            yield series.routes(scores, is_time=is_time and not is_fixed, is_fixed=is_fixed)

    def _groupings_for(self, subject: Subject) -> tuple[Mask, Mask]:
        """Those that may count, and those among them that are the columns under test.

        A category under test is about its very values. So is a number with only a few.
        """
        assert self._units is not None
        tested = {condition.column for condition in subject.conditions}
        categories = tuple(c.column for c in subject.conditions if c.labels)
        outcome = (*subject.outcome_columns, *filter(None, [self._observed]))
        barred = self._restating(outcome) | (self._restating(categories) - tested)
        names = [grouping.name for grouping in self._units.groupings]
        own = np.array([name in tested for name in names])
        return np.array([name not in barred for name in names]) & (self._may_be_own | ~own), own

    @cached_property
    def _may_be_own(self) -> Mask:
        groupings = self._units.groupings if self._units else ()
        return np.array([g.is_ordered and g.codes.max() + 1 >= MANY_UNITS for g in groupings])

    def _restating(self, names: tuple[str, ...]) -> set[str]:
        """These columns, and those that are only bands or copies of them."""
        return {*names, *(column for source, column in self._recodes if source in names)}

    @cached_property
    def _recodes(self) -> list[tuple[str, str]]:
        table = self._table
        if left_out := [c for c in self._candidates if c.name not in table.by_name]:
            table = Table((*table.columns, *left_out))
        stated = self.design.unit and self.design.unit.name
        return [(source, column) for source, column in recodes_in(table) if column != stated]

    @cached_property
    def _candidates(self) -> list[Column]:
        """Columns with enough values, and rows for each, to be units. Left-out ones are too.

        One with a few values that the model may hold itself is no unit, but a kind.
        """
        design = self.design
        if design.is_stated_independent:
            return []
        columns = [*self._table.columns, *design.other_columns(self._table.by_name)]
        stated = design.unit and design.unit.name
        fewest = {True: MANY_UNITS, False: _FEWEST_UNITS}
        return [
            column
            for column in columns
            if column.name != stated and _has_units(column, fewest[column.name in self._mined])
        ][:_MOST_GROUPINGS]

    @cached_property
    def _units(self) -> Units | None:
        design = self.design
        groupings = list(map(_grouping, self._candidates))
        if (unit := design.unit) is not None:
            codes = design.unit_of_row.astype(np.int32)
            groupings.append(Grouping(unit.name, codes, unit.is_ordered, True))
            # In a panel, a row's place within its unit is the wave.
            waves = _waves(design)
            if _FEWEST_UNITS <= waves.max() + 1 <= design.rows / _ROWS_IN_A_UNIT:
                name = design.time.name if design.time else ""
                groupings = [g for g in groupings if g.name != name]
                groupings.append(Grouping(name, waves, design.time is not None, False))
        return Units(groupings) if groupings else None

    @cached_property
    def _series(self) -> list[Series]:
        """Many short series show by their scatter how far a link varies; a few long ones do not.

        Where all live through the same years, what moves them all counts only once.
        """
        design, series = self.design, []
        if not design.is_series:
            return []
        cause, times = Cause("series", design.time.name if design.time else ""), design.time_of_row
        if design.units < MANY_UNITS or design.rows >= _LONG_SERIES * design.units:
            order = design.order
            series.append(Series(order, design.unit_of_row[order], times[order], cause))
        if design.unit and design.time and is_calendar(design.time):
            order = np.argsort(times, kind="stable")
            series.append(Series(order, np.zeros(design.rows, np.int64), times[order], cause))
        return series

    def _without_copies(self, scores: Scores) -> tuple[Scores, float]:
        if (originals := self.design.originals) is None:
            return scores, 1.0
        rows = scores.rows & originals
        contrast, gradient, residuals = (
            np.array([scores.contrast, scores.gradient, scores.residuals]) * originals
        )
        copies = max(1, scores.size) / max(1, int(rows.sum()))
        return replace(
            scores, rows=rows, contrast=contrast, gradient=gradient, residuals=residuals
        ), copies

    def names_the_unit(self, conditions: Iterable[Condition]) -> bool:
        """A rule that names its towns is about those very towns, and rows are its evidence."""
        unit = self.design.unit
        return unit is not None and any(c.column == unit.name and c.labels for c in conditions)

    def names_the_time(self, condition: Condition) -> bool:
        return condition.column in self.time_columns

    @cached_property
    def time_columns(self) -> frozenset[str]:
        time = self.design.time
        return frozenset((time.name, *self.design.calendar) if time else ())

    def is_the_order(self, conditions: Iterable[Condition]) -> bool:
        """Whether they are on the one column by which a file that only seems a series is sorted."""
        return self._sorted_by is not None and {c.column for c in conditions} == {self._sorted_by}

    def _is_sorted_by(self, outcome_columns: tuple[str, ...]) -> bool:
        """Whether a file that only seems a series lists the outcome's classes one after another.

        A stray row or two, as corrected after the sorting, do not count against it.
        """
        design = self.design
        if not (design.is_guess and design.in_order) or len(outcome_columns) != 1:
            return False
        column = self._table.column(outcome_columns[0])
        values = column.values
        ends = np.append(np.flatnonzero(values[1:] != values[:-1]), len(values) - 1)
        if len(ends) > MANY_UNITS:
            return False
        blocks = values[ends[np.diff(ends, prepend=-1) > _STRAY]]
        steps = np.sign(np.diff(blocks))
        is_in_order = bool(column.labels) or abs(steps.sum()) == np.count_nonzero(steps)
        return bool(is_in_order and np.count_nonzero(steps) + 1 == len(np.unique(values)))

    @cached_property
    def _sorted_by(self) -> str | None:
        design = self.design
        if not design.is_guess or not design.is_series or design.unit is not None:
            return None
        if design.time is not None:
            is_measure = not is_calendar(design.time) and not design.calendar
            return design.time.name if is_measure and design.time.is_whole else None
        steps = {c.name: np.diff(c.values[c.known]) for c in self._table.columns if c.is_ordered}
        sorted_by = [
            name
            for name, gaps in steps.items()
            if np.count_nonzero(gaps) >= MANY_UNITS and _run_one_way(gaps)
        ]
        if len(sorted_by) != 1:
            return None
        # One that rises at an even pace may be a clock.
        values = self._table.column(sorted_by[0]).distinct
        is_steady = np.corrcoef(values, np.arange(len(values)))[0, 1] > _STEADY
        return sorted_by[0] if is_whole(values) or not is_steady else None

    def _recurs(self, conditions: Iterable[Condition]) -> bool:
        """Whether they name the time, and only by parts of the calendar that the series goes
        through twice. Conditions on other columns must each pass as a piece of the rule."""
        if (time := self.design.time) is None or time.type != "date":
            return False
        span = (time.extent[1] - time.extent[0]) / _TWICE
        recurring = [
            span >= CYCLE_SECONDS[c.part]
            if isinstance(c, DatePart)
            else c.column in self.design.calendar[1:] and span >= CYCLE_SECONDS["month"]
            for c in conditions
            if self.names_the_time(c)
        ]
        return bool(recurring) and all(recurring)

    def is_fixed(self, name: str) -> bool:
        """Whether a column has one value for each unit."""
        column = self._table.column(name)
        units, values = self.design.unit_of_row[column.known], column.values[column.known]
        one_of_each = np.zeros(self.design.units, values.dtype)
        one_of_each[units] = values
        return bool((one_of_each[units] == values).all())

    def rows_each(self, names: Collection[str]) -> float:
        """A column that has one value for each unit is known only as well as the units tell it."""
        design = self.design
        if design.unit is None or design.unit.name in names:
            return 1.0
        is_by_unit = any(name in self._table.by_name and self.is_fixed(name) for name in names)
        return design.rows / design.units if is_by_unit else 1.0


def _apart_from(design: Design, observed: Column) -> Design:
    """The guess, without the unit or the order that only the follow-up gives the rows."""
    if design.unit is not None and design.unit.name == observed.name:
        design = replace(design, unit=None, time=None, in_order=False)
    is_sorted = design.in_order and _run_one_way(np.diff(observed.values[observed.known]))
    if is_sorted or (design.time is not None and design.time.name == observed.name):
        design = replace(design, time=None, in_order=False)
    return design


def _run_one_way(steps: Floats) -> bool:
    """Whether nearly all of them rise, or nearly all fall, as in a sorted column."""
    return bool(abs(np.sign(steps).sum()) >= _SORTED * np.count_nonzero(steps))


def _has_units(column: Column, fewest: int) -> bool:
    if column.labels and len(column.labels) < fewest:
        return False
    rows = len(column.values)
    if column.missing > _MOST_BLANKS * rows:
        return False
    # A long column of measurements is told without sorting it.
    if column.is_ordered and len(np.unique(column.values[:_GLANCE])) == _GLANCE > rows / 8:
        return False
    sizes = column.label_counts if column.labels else column.tally[1]
    values, spread = np.count_nonzero(sizes), sizes.sum() ** 2 / np.square(sizes, dtype=float).sum()
    return bool(fewest <= values <= rows / _ROWS_IN_A_UNIT and spread >= 0.9 * _FEWEST_UNITS)


def _grouping(column: Column) -> Grouping:
    codes = _codes(column)
    sizes = np.bincount(codes)
    is_laid_out = sizes.min() >= _EVEN * sizes.max() or np.count_nonzero(np.diff(codes)) < 2 * len(
        sizes
    )
    return Grouping(column.name, codes, column.is_ordered, False, bool(is_laid_out))


def _codes(column: Column) -> Codes:
    return Design(len(column.values), column).unit_of_row.astype(np.int32)


def _waves(design: Design) -> Codes:
    if design.time is not None:
        return _codes(design.time)
    units, waves = design.unit_of_row[design.order], np.empty(design.rows, np.int32)
    waves[design.order] = np.arange(design.rows) - units.searchsorted(units)
    return waves
