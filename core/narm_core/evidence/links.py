"""The test of one side against another, corrected for the search and for the design."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.conditions import Condition
from narm_core.counting.ranks import RankCache
from narm_core.evidence.dependence import Dependence
from narm_core.evidence.grid import FEWEST_LEVELS, on_the_grid
from narm_core.evidence.multiplicity import Multiplicity
from narm_core.evidence.statistics import Shift, log_fisher
from narm_core.rules.rule import Side, conditions_of
from narm_core.templates.space import Space
from narm_core.view.rowsets import RowSet, RowSets, contingency, row_mask

LEVEL = 0.05
LOG_LEVEL = log(LEVEL)

_SHARE_OF_RANKS = 2 / 3
_SHARE_AS_WRITTEN = _SHARE_IN_STEP = 0.1
_BEYOND_DOUBT = log(1e-4)


class Link(NamedTuple):
    """Both are logs of corrected p-values."""

    log_p: float
    at_face_value: float
    """As if every row were independent."""


class _Test(NamedTuple):
    """One way of testing a link. It has its own share of the level."""

    correction: float
    plain: Callable[[float], float]
    group: RowSet
    outcome: Callable[[], Floats]


class Links:
    def __init__(self, space: Space, ranks: RankCache) -> None:
        self.sets = RowSets(space.table, ranks)
        self.multiplicity = Multiplicity(space, ranks)
        self.dependence = Dependence(space.table)
        self._space, self._ranks = space, ranks
        self._gridded = lru_cache(4096)(lambda c: on_the_grid(c, ranks[c.column]))
        remember = lru_cache(2 + 1_000_000 // max(1, space.table.rows))
        self._scores, self._shift = remember(self._scores_of), remember(self._shift_of)
        self._sign = lru_cache(4096)(self._sign_of)
        self.test = lru_cache(16)(self._test)

    def _test(
        self, rows: RowSet, tested: Side, other: Side, correction: float, is_part: bool = False
    ) -> Link:
        """`correction` is for the columns. A part is tested against the other side as it stands."""
        named, recurs = self.named(tested, other), self.dependence.recurs(conditions_of(tested))
        link = Link(0.0, 0.0)
        for test in self._tests(rows, tested, other, is_part):
            log_p = at_face_value = test.plain(1.0) + test.correction + correction
            if at_face_value <= LOG_LEVEL and not self.dependence.is_absent:
                arrays = self.mask(rows), self.mask(test.group), test.outcome()
                log_p = self.dependence.log_p(*arrays, test.plain, named, recurs)
                log_p += test.correction + correction
            link = Link(min(log_p, link.log_p), min(at_face_value, link.at_face_value))
            if link.log_p <= (LOG_LEVEL if is_part else _BEYOND_DOUBT):
                break
        if self.dependence.design.is_series and link.at_face_value <= LOG_LEVEL:
            log_p = link.log_p - log(1 - _SHARE_IN_STEP)
            if log_p > (LOG_LEVEL if is_part else _BEYOND_DOUBT):
                log_p = min(log_p, self._in_step(rows, tested, other) + correction)
            return link._replace(log_p=max(log_p, link.at_face_value))
        return link

    def plain_log_p(self, antecedent: Side, consequent: Side) -> float:
        """With no correction, for a rule that was fixed before the rows were seen."""
        rows, group, outcome = self.sets.comparison(antecedent, consequent)
        test = self._of_cut(0.0, rows, group, outcome)
        arrays = self.mask(rows), self.mask(group), test.outcome()
        return self.dependence.log_p(*arrays, test.plain, self.named(antecedent, consequent))

    def inflation(self, antecedent: Side, consequent: Side) -> float:
        if self.dependence.is_absent:
            return 1.0
        rows, group, outcome = map(self.mask, self.sets.comparison(antecedent, consequent))
        named = self.named(antecedent, consequent)
        return self.dependence.inflation(rows, group, outcome.astype(float), named)

    def mask(self, rows: RowSet) -> Mask:
        return row_mask(rows, self._space.table.rows)

    def named(self, one: Side, other: Side) -> tuple[Condition, ...]:
        """No rows speak for a link between the units' names and what is fixed for each of them."""
        return () if self.restates_units(one, other) else conditions_of(one + other)

    def restates_units(self, one: Side, other: Side) -> bool:
        dependence = self.dependence
        return any(
            dependence.names_the_unit(conditions_of(naming))
            and all(dependence.is_fixed(condition.column) for condition in conditions_of(rest))
            for naming, rest in ((one, other), (other, one))
        )

    def _tests(self, rows: RowSet, tested: Side, other: Side, is_part: bool) -> Iterator[_Test]:
        """As written, then on the grid; each against the other side's rows, then its ranks."""
        size, sets = rows.bit_count() if is_part else np.inf, self.sets
        (first, *further) = conditions_of(other)
        has_ranks = not further and self._has_ranks(first) and self._may_use_ranks(first, is_part)
        chosen = conditions_of(tested if is_part else tested + other)
        has_grid = any(map(self._has_grid, chosen))
        for on_grid in (False, True) if has_grid else (False,):
            share = (1 - _SHARE_AS_WRITTEN if on_grid else _SHARE_AS_WRITTEN) if has_grid else 1
            left, choices = self.version(tested, on_grid, size)
            right, of_other = (other, 0.0) if is_part else self.version(other, on_grid, size)
            choices -= log(share)
            group = sets.of_side(left)
            of_other -= log(1 - _SHARE_OF_RANKS * has_ranks)
            yield self._of_cut(choices + of_other, rows, group, sets.of_side(right))
            if has_ranks and (sign := self._sign(first)):
                shift, known = self._shift(first.column, sign, rows)
                plain = shift.test(self.mask(group)[known])
                if not is_part:
                    choices += self.multiplicity.of_kind(first) + _of_direction(tested)
                scores = partial(self._scores, first.column, sign)
                yield _Test(choices - log(_SHARE_OF_RANKS), plain, group, scores)

    def _in_step(self, rows: RowSet, *sides: Side) -> float:
        """Each side as one series: the sum of its open ranges' ranks and its other conditions."""
        series, choices = np.zeros((2, self._space.table.rows)), -log(_SHARE_IN_STEP)
        for total, side in zip(series, sides, strict=True):
            for condition in conditions_of(side):
                if self._has_ranks(condition) and (scores := self.leaning(condition)) is not None:
                    total += scores
                    choices += log(2) + self.multiplicity.of_kind(condition)
                else:
                    total += self.mask(self.sets.of_condition(condition)) / 2
                    choices += self.multiplicity.of_condition(condition)
        return self.dependence.log_p_in_step(self.mask(rows), *series) + choices

    def _of_cut(self, correction: float, rows: RowSet, group: RowSet, outcome: RowSet) -> _Test:
        table = contingency(rows, group, outcome)
        return _Test(
            correction,
            lambda factor: log_fisher(table.shrunk(factor)),
            group,
            lambda: self.mask(outcome).astype(float),
        )

    def version(self, side: Side, on_grid: bool, rows: float) -> tuple[Side, float]:
        """The side to test, and the log of the choices of its values and bounds."""
        moved, choices = {}, 0.0
        for condition in conditions_of(side):
            if on_grid and self._has_grid(condition):
                moved[condition], among = self._gridded(condition)
                choices += among + self.multiplicity.of_kind(condition)
            else:
                choices += self.multiplicity.of_condition(condition, rows)
        return tuple(tuple(moved.get(c, c) for c in part) for part in side), choices

    def _has_grid(self, condition: Condition) -> bool:
        is_searched = condition.bounds is not None and not self.multiplicity.is_fixed(condition)
        return is_searched and len(self._ranks[condition.column].values) >= FEWEST_LEVELS

    def _has_ranks(self, condition: Condition) -> bool:
        column = self._space.table.column(condition.column)
        is_ordered = column.is_ordered or column.type == "ordinal"
        is_searched = is_ordered and not self.multiplicity.is_fixed(condition)
        return is_searched and len(self._ranks[column.name].values) > 2

    def _may_use_ranks(self, condition: Condition, is_part: bool) -> bool:
        """A condition may earn its place by raising the column only where that is the question."""
        return not is_part or self.multiplicity.explained == condition.column

    def leaning(self, condition: Condition) -> Floats | None:
        """The column's ranks, rising toward the condition; None unless that has one open end."""
        return self._scores(condition.column, sign) if (sign := self._sign(condition)) else None

    def _sign_of(self, condition: Condition) -> int:
        column, ranks = self._space.table.column(condition.column), self._ranks[condition.column]
        held = ranks.values if column.is_ordered else np.flatnonzero(np.diff(ranks.starts))
        meets = condition.meets(column, held[[0, -1]] if condition.bounds else held)
        return 0 if np.count_nonzero(meets[1:] != meets[:-1]) != 1 else 1 if meets[-1] else -1

    def _scores_of(self, name: str, sign: int) -> Floats:
        return self._ranks[name].middles() if sign > 0 else -self._scores(name, 1)

    def _shift_of(self, name: str, sign: int, rows: RowSet) -> tuple[Shift, Mask | slice]:
        known = slice(None) if rows == self.sets.everything else self.mask(rows)
        return Shift(self._scores(name, sign)[known]), known


def _of_direction(side: Side) -> float:
    """High values above a cut are low values below it, and the cut's choices count both sides."""
    (first, *further) = conditions_of(side)
    return 0.0 if not further and first.bounds and None in first.bounds else log(2)
