"""One test for each design, for a link between a group of rows and any outcome."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from math import log

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.conditions import Condition, DatePart
from narm_core.conditions.date_part import CYCLE_SECONDS
from narm_core.evidence.series import Series, score_test
from narm_core.evidence.units import Clustering, clustering
from narm_core.table.design.guess import design_of
from narm_core.table.design.identifiers import is_calendar
from narm_core.table.design.units import FEWEST_UNITS
from narm_core.table.table import Table
from narm_core.view.timescales import Timeline, bend_sums, scale_sums

_TWICE = 1.95


class Dependence:
    """Its methods take arrays over all the table's rows, and the `rows` that are compared."""

    def __init__(self, table: Table) -> None:
        self.design = design = design_of(table)
        self.is_absent = design.unit is None and not design.is_series and design.originals is None
        self._table = table
        self._fixed: dict[str, bool] = {}
        self._across_units: Dependence | None = None
        if design.unit and design.time and is_calendar(design.time):
            # All units live through the same years, so what moves them all counts only once.
            self._across_units = Dependence(replace(table, design=replace(design, unit=None)))

    def inflation(
        self, rows: Mask, group: Mask, outcome: Floats, conditions: Iterable[Condition] = ()
    ) -> float:
        """The rows that are worth one, for an interval on the difference between the groups."""
        if self.is_absent or self.names_the_unit(conditions):
            return 1.0
        kept, factor = self._without_copies(rows), 1.0
        if self.design.unit is not None:
            factor = self._clustering(kept, group, outcome).design_effect
        elif self.design.is_series and (series := self._series(kept, group, outcome)):
            factor = series.inflation
        return factor * _rows_for_one(rows, kept)

    def log_p(
        self,
        rows: Mask,
        group: Mask,
        outcome: Floats,
        plain: Callable[[float], float],
        conditions: Sequence[Condition] = (),
        recurs: bool = False,
    ) -> float:
        """For the outcome being higher in the group. `plain` is the test for independent rows,
        as a function of the rows that are worth one."""
        if self.is_absent or self.names_the_unit(conditions):
            return plain(1.0)
        kept = self._without_copies(rows)
        copies = _rows_for_one(rows, kept)
        routes: list[float] = []
        # So few units cannot show how far they differ in their drift.
        if self.design.unit and (not self.design.is_series or self.design.units >= FEWEST_UNITS):
            design_effect, least_log_p = self._clustering(kept, group, outcome)
            routes.append(max(plain(design_effect), least_log_p))
        if self.design.is_series and (series := self._series(kept, group, outcome)):
            routes.append(max(plain(copies), series.log_p()))
            routes.append(plain(copies * series.cautious_inflation))
            if recurs:
                # A season makes its own scales loud, so it is judged by what it leaves of them.
                # Few pieces show the slowest, so their factor counts twice.
                routes.append(plain(copies * series.inflation**2))
        log_p = min(0.0, min(routes) + log(len(routes))) if routes else plain(copies)
        has_period = any(self.names_the_time(c) and not isinstance(c, DatePart) for c in conditions)
        if self._across_units and not has_period:
            return max(log_p, self._across_units.log_p(rows, group, outcome, plain, (), recurs))
        return log_p

    def log_p_in_step(self, rows: Mask, one: Floats, other: Floats) -> float:
        """Unrelated series do not bend together from one point to the next, however they drift."""
        rows = self._without_copies(rows)
        if self._across_units:
            pair = np.stack([one, other])
            times = np.unique(self.design.time_of_row[rows], return_inverse=True)[1]
            for side in pair:
                side[rows] -= (np.bincount(times, side[rows]) / np.bincount(times))[times]
            one, other = pair
        return score_test(*bend_sums(self._timeline, rows, one, other))

    def names_the_unit(self, conditions: Iterable[Condition]) -> bool:
        """A rule that names its towns is about those very towns, and rows are its evidence."""
        unit = self.design.unit
        return unit is not None and any(c.column == unit.name and c.labels for c in conditions)

    def names_the_time(self, condition: Condition) -> bool:
        """Beside other conditions, it only says which dates a rule is about."""
        time = self.design.time
        return time is not None and condition.column in (time.name, *self.design.calendar)

    def recurs(self, conditions: Iterable[Condition]) -> bool:
        """Whether they are all parts of the calendar that the series goes through twice."""
        if (time := self.design.time) is None or time.type != "date":
            return False
        span = (time.extent[1] - time.extent[0]) / _TWICE
        return all(
            self.names_the_time(c) and span >= CYCLE_SECONDS[c.part]
            if isinstance(c, DatePart)
            else c.column in self.design.calendar[1:] and span >= CYCLE_SECONDS["month"]
            for c in conditions
        )

    def is_fixed(self, name: str) -> bool:
        """Whether a column has one value for each unit."""
        if name not in self._fixed:
            column = self._table.column(name)
            units, values = self.design.unit_of_row[column.known], column.values[column.known]
            one_of_each = np.zeros(self.design.units, values.dtype)
            one_of_each[units] = values
            self._fixed[name] = bool((one_of_each[units] == values).all())
        return self._fixed[name]

    def rows_each(self, names: Sequence[str]) -> float:
        """A column that has one value for each unit is known only as well as the units tell it."""
        design = self.design
        if design.unit is None or design.unit.name in names:
            return 1.0
        is_by_unit = any(name in self._table.by_name and self.is_fixed(name) for name in names)
        return design.rows / design.units if is_by_unit else 1.0

    def _without_copies(self, rows: Mask) -> Mask:
        return rows if self.design.originals is None else rows & self.design.originals

    def _clustering(self, rows: Mask, group: Mask, outcome: Floats) -> Clustering:
        at = np.flatnonzero(rows)
        contrast, outcome = _centred(group[at]), _centred(outcome[at])
        slope = (contrast * outcome).sum() / (np.square(contrast).sum() or 1.0)
        return clustering(self.design.unit_of_row[at], contrast, outcome - slope * contrast)

    def _series(self, rows: Mask, group: Mask, outcome: Floats) -> Series | None:
        """None where the order of the rows makes no difference to this link."""
        series = Series(scale_sums(self._timeline, rows, group, outcome))
        return series if series.is_slow else None

    @cached_property
    def _timeline(self) -> Timeline:
        order = np.array(self.design.order, np.int64)
        units, times = self.design.unit_of_row[order], self.design.time_of_row[order]
        points = np.append(0, np.cumsum((units[1:] != units[:-1]) | (times[1:] != times[:-1])))
        return Timeline(order, points, units.astype(np.int64))


def _rows_for_one(rows: Mask, originals: Mask) -> float:
    return max(1, int(np.count_nonzero(rows))) / max(1, int(np.count_nonzero(originals)))


def _centred(values: Floats | Mask) -> Floats:
    centred: Floats = values - values.sum() / max(1, len(values))
    return centred
