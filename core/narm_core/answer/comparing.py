"""One table and one question, with what every comparison on them needs."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from narm_core.answer.adjusting import Adjustment
from narm_core.answer.estimates import mean_of
from narm_core.answer.known import known_relations, relatives
from narm_core.answer.levels import calendar_columns, sampled, scaled, times
from narm_core.answer.outcome import Outcome
from narm_core.answer.screening import Screen
from narm_core.arrays import Floats, Mask
from narm_core.evidence.dependence import Dependence
from narm_core.rules.rule import Side, columns_of, conditions_of
from narm_core.table.design.identifiers import numbering_columns
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import unusable

_CACHED_ROWS = 2_000_000
_MOST_CACHED = 24
_LIKE_THE_OUTCOME = 0.7
_MOSTLY = 0.5
_ROUGHLY_MOSTLY = 0.65
_LEAST_OVERLAP = 0.15
_LEAST_KNOWN = 0.7
_LEAST_REVERSAL = 0.2
_CLEAR_Z = 2.5
_TRIED = 3
_ROWS_TRIED = 100_000


class Confounder(NamedTuple):
    """A column that accounts for most of a link, or turns it round."""

    column: str
    is_reversed: bool


def left_out_by_name(scheme: Scheme) -> list[str]:
    """The columns that were kept out of the rules one by one, and not just never let in."""
    return [
        name
        for name, entry in scheme.columns.items()
        if scheme.others != "nowhere" and entry.placement.position == "nowhere" and not entry.values
    ]


class Comparer:
    """Masks and values that are given to it have one entry for each row of the table."""

    def __init__(self, table: Table, scheme: Scheme) -> None:
        self.table, self.scheme = table, scheme
        self.question = scheme.question
        self.dependence = Dependence(table)
        remember = lru_cache(int(np.clip(_CACHED_ROWS // max(1, table.rows), 2, _MOST_CACHED)))
        self._adjustment = remember(self._adjustment_on)
        self.values = remember(lambda outcome: outcome.values(table))
        self._screened: dict[str, tuple[Floats, Floats, Mask]] = {}

    def adjustment(self, names: Sequence[str], rows: Mask) -> Adjustment:
        return self._adjustment(tuple(names), np.packbits(rows).tobytes())

    def _adjustment_on(self, names: tuple[str, ...], packed: bytes) -> Adjustment:
        rows = np.unpackbits(np.frombuffer(packed, np.uint8), count=self.table.rows).view(bool)
        rows_each = self.dependence.rows_each(names)
        return Adjustment(self.views if names else self.table, names, rows, rows_each)

    def inflation(self, rows: Mask, group: Mask, values: Floats, antecedent: Side = ()) -> float:
        """How many rows are worth one independent row, for the link of a group with values."""
        if self.dependence.is_absent:
            return 1.0
        tame = np.zeros(len(values))
        tame[rows] = scaled(values[rows])
        return self.dependence.inflation(rows, group, tame, conditions_of(antecedent))

    def adjusted_inflation(
        self, adjustment: Adjustment, group: Mask, values: Floats, antecedent: Side = ()
    ) -> float:
        """The same, for what the adjustment leaves of the values."""
        if self.dependence.is_absent:
            return 1.0
        left = np.zeros(self.table.rows)
        left[adjustment.rows] = adjustment.residuals(scaled(values[adjustment.rows]))
        return self.inflation(adjustment.rows, group, left, antecedent)

    @cached_property
    def _calendar(self) -> dict[Column, str]:
        parts = {part: c.name for c in self.table.columns for part in calendar_columns(c)}
        return {part: name for part, name in parts.items() if part.name not in self.table.by_name}

    @cached_property
    def views(self) -> Table:
        """The table, and each date's hour, weekday and month as columns of their own."""
        return Table((*self.table.columns, *self._calendar))

    def with_views(self, names: Iterable[str]) -> set[str]:
        """The names, and those of the hours, weekdays and months of the dates among them."""
        named = set(names)
        return named | {part.name for part, name in self._calendar.items() if name in named}

    @cached_property
    def screen(self) -> Screen:
        """Of all the columns that measure something, bar those that were left out by name."""
        numbering = numbering_columns(self.table, self.dependence.design)
        left_out = self.with_views([*left_out_by_name(self.scheme), *numbering])
        return Screen(
            self.views,
            (
                column.name
                for column in self.views.columns
                if column.name not in left_out and unusable(column) is None
            ),
        )

    def left_to_explain(self, outcome: Outcome) -> Floats:
        """The outcome as it is tested, less what the columns adjusted for explain; else NaN."""
        values = self.values(outcome)
        adjustment = self.adjustment(self.question.adjust, ~np.isnan(values))
        left = np.full(self.table.rows, np.nan)
        left[adjustment.rows] = adjustment.residuals(outcome.for_testing(values[adjustment.rows]))
        return left

    def standardised(self, outcome: Outcome) -> Floats:
        """The outcome, as if every row were average in the columns adjusted for."""
        values: Floats = self.values(outcome)
        if not self.question.adjust:
            return values
        adjustment = self.adjustment(self.question.adjust, ~np.isnan(values))
        known, moved = values[adjustment.rows], np.full(self.table.rows, np.nan)
        unit = float(np.abs(known).max(initial=0)) or 1.0
        shrunk = adjustment.residuals(known / unit) + mean_of(known) / unit
        moved[adjustment.rows] = times(shrunk, unit)
        return moved

    def _on_screen(self, outcome: Outcome) -> tuple[Floats, Floats, Mask]:
        """The outcome on the screen's rows, each column's share, and which may be it again."""
        if (screened := self._screened.get(outcome.text)) is None:
            if len(self._screened) >= _MOST_CACHED:
                self._screened.clear()
            rows = self.screen.rows
            as_given = self.values(outcome)[rows]
            known = ~np.isnan(as_given)
            as_given[known] = scaled(as_given[known])
            left = self.left_to_explain(outcome)[rows]
            shares = self.screen.shares(left)
            is_like = np.maximum(shares, self.screen.shares(as_given)) >= _LIKE_THE_OUTCOME
            self._screened[outcome.text] = screened = left, shares, is_like
        return screened

    def confounder(
        self, rows: Mask, group: Mask, outcome: Outcome, own: Sequence[str]
    ) -> Confounder | None:
        """The strongest column that accounts for a group's link. `own` are the link's columns.

        Two stand-ins each take much away from the other, so only the stronger may be named.
        The outcome measured again would take most from every link, but it can turn none round. So
        a column that may be just that is named only for a reversal.
        """
        screen, (left, shares, is_like) = self.screen, self._on_screen(outcome)
        known, inside = rows[screen.rows] & ~np.isnan(left), group[screen.rows]
        if not (known & inside).any() or not (known & ~inside).any():
            return None
        crude = left[known & inside].mean() - left[known & ~inside].mean()
        differences, overlaps = screen.differences(known, inside, left)
        concluded = columns_of(outcome.then)
        relations, asked = known_relations(self.table), [n for n in own if n not in concluded]
        barred = self.with_views([*own, *self.question.columns, *relatives(relations, own)])
        alike = self.with_views([*asked, *relatives(relations, asked)])
        in_if = np.isin(screen.names, list(alike))
        is_suspect = (
            ~np.isin(screen.names, list(barred))
            & (shares > shares[in_if].max(initial=0))
            & (differences / (crude or np.nan) < np.where(is_like, 0, _ROUGHLY_MOSTLY))
            & (overlaps > _LEAST_OVERLAP)
        )
        order = np.argsort(-shares, kind="stable")
        for number in order[is_suspect[order]][:_TRIED]:
            found = self._tried(screen.names[number], rows, group, outcome)
            if found and (found.is_reversed or not is_like[number]):
                return found
        return None

    def _tried(self, name: str, rows: Mask, group: Mask, outcome: Outcome) -> Confounder | None:
        """The link must be clear, and the column must clearly take from it."""
        rows = sampled(rows, _ROWS_TRIED)
        after = self.adjustment((*self.question.adjust, name), rows)
        if after.size < _LEAST_KNOWN * np.count_nonzero(rows):
            return None
        inside, values = group[after.rows], self.values(outcome)[after.rows]
        before = self.adjustment(self.question.adjust, after.rows).difference(inside, values)
        adjusted = after.difference(inside, values)
        if not before.value or not after.overlap(inside) > _LEAST_OVERLAP:
            return None
        kept, error, crude_error = (
            figure / before.value for figure in (adjusted.value, adjusted.error, before.error)
        )
        is_clear = abs(crude_error) < 1 / _CLEAR_Z and 1 - kept > _CLEAR_Z * _drop_error(
            abs(error), abs(crude_error)
        )
        if not (kept < _MOSTLY and is_clear):
            return None
        return Confounder(name, kept < -max(_LEAST_REVERSAL, abs(error)))


def _drop_error(adjusted: float, crude: float) -> float:
    """Of the gap between two estimates from the same rows (Hausman)."""
    return float(np.sqrt(abs(adjusted**2 - crude**2)))
