"""Finding the rows whose numbers sum up other rows: totals, subtotals, means and extremes.

No word is looked up. A row is a summary when a case would hardly fit the arithmetic so well, and
it takes less to show that where its label is out of place.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import pairwise, takewhile
from typing import Literal, TypeAlias

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.missing_codes import with_codes_restored
from narm_core.table.table import Column, Table

Kind: TypeAlias = Literal["total", "statistic"]

_PLAIN, _POSSIBLE = 1e-4, 0.25
"""A row that a case would match with a lower chance is set aside; is pointed out."""
_ODD_LABEL = 0.0005
"""The chance that a case has a label that is out of place."""
_LIKELY = 0.005
"""Enough for each of two rows that follow one another."""
_COMMON = 0.05
_MOST_AT_THE_END = 10
_MOST_COLUMNS, _MOST_LABEL_COLUMNS = 24, 4
_COLUMNS_OF_LONG_GROUPS = 3
_MOST_PLACES = 4
_MOST_LEVELS = 8
_GROUPS_COMPARED = 12
_LONGEST_CHAIN = 5_000
_LONG_TABLE = 20_000
SHORT_TABLE = 20
"""Up to so many rows with names of their own are a summary already, in which a total belongs."""

_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "mean": lambda cells: float(cells.sum()) / len(cells),
    "spread": lambda cells: float(cells.std(ddof=1)),
    "spread of all": lambda cells: float(cells.std()),
    "variance": lambda cells: float(cells.var(ddof=1)),
    "standard error": lambda cells: float(cells.std(ddof=1)) / math.sqrt(len(cells)),
    "median": lambda cells: float(np.median(cells)),
    "lower quartile": lambda cells: float(np.quantile(cells, 0.25)),
    "upper quartile": lambda cells: float(np.quantile(cells, 0.75)),
    "least": lambda cells: float(cells.min()),
    "greatest": lambda cells: float(cells.max()),
    "count": lambda cells: float(len(cells)),
    "percentage": lambda cells: 100 * float(cells.mean()),
}


@dataclass(frozen=True)
class Summaries:
    rows: dict[int, Kind]
    possible: Sequence[int] = ()
    """Rows that look like summaries, though cases could too."""


@np.errstate(all="ignore")
def find_summaries(table: Table, at_the_end: bool = True) -> Summaries:
    rows = _Rows(table)
    found: dict[int, Kind] = {}
    if at_the_end and _ends_with_counts(table):
        found, rows = {table.rows - 1: "total"}, rows.without([table.rows - 1])
    if not rows.numbers or len(rows.left) < 3:
        return Summaries(found)
    if table.rows > _LONG_TABLE and not _Rows(table.take(np.arange(_LONGEST_CHAIN))).of_groups():
        rows.most_groups = 3 * table.rows // _LONGEST_CHAIN
    for _ in range(_MOST_LEVELS):
        of_groups = rows.of_groups()
        if not of_groups:
            break
        found |= of_groups
        rows = rows.without(list(of_groups))
    possible = [part for total in found for part in rows.breakdowns.get(total, ())]
    if not at_the_end or len(rows.left) < 3:
        return Summaries(found, possible)
    last, row, above = rows.last_block(), int(rows.left[-1]), rows.left[:-1]
    is_short = not found and table.rows <= SHORT_TABLE
    is_middling = last == {row: "statistic"} and rows.has_common_values(row, above)
    is_weak = not last or (is_short and last == {row: "total"})
    is_named = is_weak and rows.has_own_name(row, above) and rows.may_sum_up(row)
    if is_middling or (is_named and rows.total_chance(row, above) < _POSSIBLE):
        return Summaries(found, [*possible, row])
    first = rows.without(list(last)).first_summary()
    if is_short:
        return Summaries(found | last, [*possible, *first])
    return Summaries(found | last | first, possible)


def _ends_with_counts(table: Table) -> bool:
    """Below columns of ticks or words, the last row says how many cells each has filled."""

    def is_count(column: Column) -> bool:
        count = table.rows - column.missing - 1
        # A last 1 is an ordinary cell among zeros and ones.
        return count > 1 and column.cell(table.rows - 1) == str(count)

    return sum(is_count(column) for column in table.columns if column.type == "categorical") >= 2


class _Rows:
    """The rows of a table that are still taken for cases."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.left: Ints = np.arange(table.rows)
        self.most_groups = table.rows
        """Short groups show among the first rows, which spares a long table most of the search."""
        self.breakdowns: dict[int, list[int]] = {}
        """For a total, the rows that add up to it a second time, beside more rows that do."""

    def without(self, rows: Sequence[int]) -> "_Rows":
        return self._of(np.setdiff1d(self.left, rows, assume_unique=True)) if rows else self

    def _of(self, left: Ints) -> "_Rows":
        """It shares what was worked out about the columns."""
        other = copy(self)
        other.left = left
        return other

    @cached_property
    def numbers(self) -> list[Floats]:
        """A spreadsheet adds up missing codes like any number."""
        numeric = [c for c in self.table.columns if c.type == "numeric"]
        return [with_codes_restored(column).values for column in numeric[-_MOST_COLUMNS:]]

    @cached_property
    def _label_columns(self) -> list[Column]:
        first, *others = self.table.columns
        return [first, *(c for c in others if c.type != "numeric")][:_MOST_LABEL_COLUMNS]

    @cached_property
    def _odd_cells(self) -> list[Mask]:
        """For each column of labels, the cells that are blank, stray or unlike its categories."""
        masks = []
        for column in self._label_columns:
            odd = ~column.known
            is_category = not column.is_ordered and 2 * len(column.labels) <= self.table.rows + 2
            if is_category and (is_single := column.label_counts == 1).any():
                odd |= np.append(is_single, False).take(column.values)
            masks.append(odd)
        return masks

    def has_odd_label(self, row: int, cases: Ints) -> bool:
        """It has such a cell in a column where the cases have none."""
        return any(odd[row] and not odd[cases].any() for odd in self._odd_cells)

    def has_own_name(self, row: int, above: Ints) -> bool:
        """And fills every column, as the other rows do."""
        named = (c for c in self._label_columns if not c.is_ordered and c.known[row])
        is_named = any(column.label_counts[column.values[row]] == 1 for column in named)
        is_full = all(column.known[row] for column in self.table.columns)
        return is_named and is_full and not self.has_odd_label(row, above)

    def has_common_values(self, row: int, cases: Ints) -> bool:
        """Whoever gives the middle answer to every question has the median of all."""
        are_common = (np.mean(x[cases] == x[row]) > _COMMON for x in self.numbers)
        return all(are_common) and not self.has_odd_label(row, cases)

    def may_sum_up(self, row: int) -> bool:
        """A quick test that spares a long table the arithmetic."""
        if self.table.rows < _LONG_TABLE or any(odd[row] for odd in self._odd_cells):
            return True
        some = self.left[1 : _LONG_TABLE // 2]
        return any(abs(x[row]) > 10 * np.fmax.reduce(np.abs(x[some])) for x in self.numbers)

    def total_chance(self, row: int, above: Ints) -> float:
        """Beside sums, a total can have means, and a few rates that are neither."""
        return self._chance(row, above, _sum_chance, _mean_chance)

    def mean_chance(self, row: int, above: Ints) -> float:
        return self._chance(row, above, _mean_chance)

    def _chance(
        self,
        row: int,
        above: Ints,
        fit: Callable[[float, Floats], float | None],
        also: Callable[[float, Floats], float | None] | None = None,
    ) -> float:
        """That a case would fit as well. `fit` gives None for a cell that does not fit."""
        filled = [values for values in self.numbers if not math.isnan(values[row])]
        is_run = len(above) and above[-1] - above[0] == len(above) - 1
        chosen = slice(above[0], above[-1] + 1) if is_run else above
        chance, fitting, misfits = 1.0, 0, 0
        for values in filled:
            cells = values[chosen]
            if math.isnan(cells.sum()):
                cells = cells[~np.isnan(cells)]
            # Below equal cells, one more of the same says nothing.
            if not len(cells) or (cells[0] == values[row] and (cells == values[row]).all()):
                continue
            if (found := fit(values[row], cells)) is not None:
                chance, fitting = chance * found, fitting + 1
            elif also is None or also(values[row], cells) is None:
                chance, misfits = chance * 10, misfits + 1
                if 2 * misfits > len(filled):
                    return 1
        return min(1, chance) if fitting >= max(1, misfits) else 1

    def first_summary(self) -> dict[int, Kind]:
        row, others = int(self.left[0]), self.left[1:]
        if not self.may_sum_up(row):
            return {}
        if self.total_chance(row, others) < _PLAIN**2:
            return {row: "total"}
        is_mean = self.has_odd_label(row, others) and self.mean_chance(row, others) < _PLAIN
        return {row: "statistic"} if is_mean else {}

    def last_block(self) -> dict[int, Kind]:
        """The most rows at the end of which each sums up all the rows before them."""
        for count in range(min(_MOST_AT_THE_END, len(self.left) - 2), 0, -1):
            cases, block = self.left[:-count], dict[int, Kind]()
            rows = self.left[-count:].tolist()
            for row in takewhile(self.may_sum_up, rows):
                kind = self._kind(row, cases, bool(block))
                if not kind and rows[1:] and self._kind(rows[1], cases, False, _LIKELY):
                    kind = self._kind(row, cases, False, _LIKELY)
                if kind is None:
                    break
                block[row] = kind
            if len(block) == count:
                return block
        return {}

    def _kind(
        self, row: int, cases: Ints, follows_summary: bool, plain: float = _PLAIN
    ) -> Kind | None:
        is_odd = self.has_odd_label(row, cases)
        label = _ODD_LABEL if is_odd or follows_summary else 1
        if label * self.total_chance(row, cases) < _PLAIN:
            return "total"
        if label == 1 and (len(cases) < 5 or self._is_like_a_case(row, cases)):
            return None
        for fit in [*map(_fit_of, _STATISTICS.values()), *[_weighted_mean_chance] * is_odd]:
            chance = self._chance(row, cases, fit)
            if label * chance * (1 if follows_summary else 2 * len(_STATISTICS)) < plain:
                return "statistic"
        # Below a summary, a row that is shaped like one has a figure that is not tried here.
        is_odd |= any(np.isnan(x[row]) and not np.isnan(x[cases]).any() for x in self.numbers)
        return "statistic" if follows_summary and is_odd else None

    def _is_like_a_case(self, row: int, cases: Ints) -> bool:
        """It has a date or a category of theirs, or nearly the numbers of one of them."""
        labels = [c for c in self._label_columns if c.type != "numeric" and c.known[row]]
        if any(c.is_ordered or c.label_counts[c.values[row]] > 1 for c in labels):
            return True
        if not labels:
            # The centre of a designed experiment is the mean too, but has no more decimals.
            finer = (_is_finer(x[row], x[cases][~np.isnan(x[cases])]) for x in self.numbers)
            return sum(finer) < 2
        same = sum((values[cases] == values[row]).astype(np.int64) for values in self.numbers)
        return bool(2 * np.max(same) > len(self.numbers))

    def of_groups(self) -> dict[int, Kind]:
        """A pivot table has each subtotal above its group."""
        return self._below_groups() or self._of(self.left[::-1])._below_groups()

    def _below_groups(self) -> dict[int, Kind]:
        """Rows of one kind that each sum up the rows since the one before."""
        for places in (places for places in self._candidates() if len(places) > 1):
            varied = self._without_cycles(places)
            if self.most_groups < self.table.rows:
                varied.numbers = varied.numbers[-_COLUMNS_OF_LONG_GROUPS:]
            if rows := self._summing_up(places, varied._subtotal_chance):
                return dict.fromkeys(rows, "total")
            has_odd_labels = any(odd[self.left[places]].any() for odd in self._odd_cells)
            for statistic in _STATISTICS.values() if has_odd_labels else ():
                if rows := self._summing_up(places, partial(varied._figure_chance, statistic)):
                    return dict.fromkeys(rows, "statistic")
        return {}

    def _without_cycles(self, places: Ints) -> "_Rows":
        """Where each patient has visits 1, 2 and 3, it says nothing that the last is their sum."""
        groups = [self.left[a + 1 : b + 1] for a, b in pairwise(places[:_GROUPS_COMPARED])]

        def is_cycle(values: Floats) -> bool:
            seen = Counter(values[group[:_LONGEST_CHAIN]].tobytes() for group in groups)
            return 2 * max(seen.values(), default=0) > max(2, len(groups))

        other = self._of(self.left)
        other.numbers = [values for values in self.numbers if not is_cycle(values)]
        return other

    def _subtotal_chance(self, row: int, group: Ints) -> float:
        """A group can be broken down twice: into towns and countryside, and into regions."""
        chance = min(self.total_chance(row, group), self.mean_chance(row, group))
        if chance < 1 or not self.numbers or not 4 <= len(group) <= _LONGEST_CHAIN:
            return chance
        values = max(self.numbers, key=lambda x: np.fmax(0, abs(x[row] - x[group[0]])))
        if not abs(values[row]) > np.fmax.reduce(np.abs(values[group])):
            return 1
        cut = 1 + int(np.abs(np.nancumsum(values[group]) - values[row]).argmin())
        few, many = sorted(np.split(group, [cut]), key=len)
        if len(few) < 2 or self.total_chance(row, few) == 1:
            return 1
        self.breakdowns[row] = few.tolist()
        return self.total_chance(row, many)

    def _figure_chance(self, statistic: Callable[[Floats], float], row: int, group: Ints) -> float:
        """A last visit can repeat the greatest values so far, but has a label like the others."""
        is_odd = self.has_odd_label(row, group)
        return self._chance(row, group, _fit_of(statistic)) if is_odd else 1

    def _candidates(self) -> Iterator[Ints]:
        """Sets of places in `left` that may hold the summaries of groups."""
        last = self.left[-3:]
        for column, odd in zip(self._label_columns, self._odd_cells, strict=True):
            yield self._places(odd)
            if column.type == "categorical":
                yield from (
                    self._places(column.values == c) for c in np.unique(column.values[last])
                )
        yield self._running_sums()

    def _places(self, chosen: Mask) -> Ints:
        if not 2 <= np.count_nonzero(chosen) <= self.most_groups:
            return self.left[:0]
        if len(self.left) < self.table.rows:
            return np.flatnonzero(chosen[self.left])
        return np.flatnonzero(chosen[::-1] if self.left[0] else chosen)

    def _running_sums(self) -> Ints:
        """The places where most numbers are the sum of those since the last such place."""
        head = np.nan_to_num([values[self.left[:_LONGEST_CHAIN]] for values in self.numbers[-8:]])
        sums = np.cumsum(head, axis=1) - head
        places, start = [], 0
        while start + 2 < head.shape[1]:
            ahead = slice(start + 2, start + 1_000)
            fits = np.isclose(sums[:, ahead] - sums[:, [start]], head[:, ahead], 1e-4)
            found = np.flatnonzero(2 * (fits & (head[:, ahead] != 0)).sum(axis=0) >= len(head))
            if not len(found):
                break
            places.append(start + 2 + int(found[0]))
            start = places[-1] + 1
        return np.array(places, np.int64)

    def _summing_up(self, places: Ints, chance_of: Callable[[int, Ints], float]) -> list[int]:
        """Those of these rows that sum up the rows since the one before, if nearly all do."""
        if not 2 <= len(places) <= len(self.left) / 2 + 1:
            return []
        fitting, repeating, misfits, evidence, start = [], [], 0, 0.0, 0
        for place in map(int, places):
            row, group = int(self.left[place]), self.left[start:place]
            start = place + 1
            if len(group) == 1 and any(x[row] == x[group[0]] for x in self.numbers):
                repeating.append(row)
            elif len(group):
                if (chance := chance_of(row, group)) < 1:
                    fitting.append(row)
                    evidence += math.log(max(chance, 1e-300))
                else:
                    misfits += 1
            if misfits > 2 + len(fitting) / 5 or len(repeating) > 20 + 3 * len(fitting):
                return []
        needed = math.log(_PLAIN) * (1 + misfits) + math.log(0.3) * len(fitting)
        is_plain = len(fitting) >= max(2, 5 * misfits) and evidence < needed
        return sorted(fitting + repeating) if is_plain else []


def _fit_of(statistic: Callable[[Floats], float]) -> Callable[[float, Floats], float | None]:
    def fit(value: float, cells: Floats) -> float | None:
        slack = _rounding(value)
        error = abs(statistic(cells) - value) if len(cells) > 1 else math.inf
        if error <= slack:
            return _chance_of(value, slack, cells)
        # A figure that was typed before the last rows came still has digits that no case has.
        if len(cells) > SHORT_TABLE / 2 and _is_finer(value, cells) and error < cells.std() / 4:
            return _chance_of(value, error, cells) / len(cells)
        return None

    return fit


_mean_chance = _fit_of(_STATISTICS["mean"])


def _weighted_mean_chance(value: float, cells: Floats) -> float | None:
    """The weights are not known, but seldom move a mean far."""
    error = abs(float(cells.mean()) - value)
    is_near = error < cells.std() / 4
    return _chance_of(value, max(error, _rounding(value)), cells) if is_near else None


def _sum_chance(value: float, cells: Floats) -> float | None:
    error = abs(float(cells.sum()) - value)
    slack = _rounding(value)
    # The parts may have been rounded after they were added up.
    is_near = error <= min(slack * (1 + math.sqrt(len(cells))), abs(value) / 500)
    if not (error <= slack * 0.999 or is_near) or np.count_nonzero(cells) < 2:
        return None
    is_beyond = not cells.min() <= value <= cells.max()
    return _chance_of(value, max(slack, error), cells) / (len(cells) if is_beyond else 1)


def _chance_of(value: float, slack: float, cells: Floats) -> float:
    """That another cell like these would lie so close to the value."""
    width = max(3 * float(cells.std()), abs(value - float(cells.mean())), slack)
    return min(1.0, max(float(np.mean(np.abs(cells - value) <= slack)), 2 * slack / width))


def _is_finer(value: float, cells: Floats) -> bool:
    if not (places := _places(value)):
        return False
    coarser = min(places - 1, _MOST_PLACES)
    parts = (cells[:SHORT_TABLE], cells)
    return all((part.round(coarser) == part).all() for part in parts) and len(np.unique(cells)) > 2


@lru_cache(256)
def _places(value: float) -> int:
    return len(np.format_float_positional(value, trim="-").partition(".")[2])


def _rounding(value: float) -> float:
    """Half a unit of its last digit."""
    return max(0.5000001 * 10.0 ** -_places(value), 1e-9 * abs(value))
