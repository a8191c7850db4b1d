"""Which questions fit a table, and which columns are likely to play each part in one.

The guesses only order what is offered. They go by values, on a sample of the rows.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats
from narm_core.conditions import Condition, Interval, among
from narm_core.outcomes.accompanied import Accompanied
from narm_core.outcomes.kinds import KINDS
from narm_core.stats.sampling import spaced_rows
from narm_core.table.items import ItemColumn
from narm_core.table.limits import MAX_COLUMNS
from narm_core.table.table import Column, Table
from narm_core.templates.question import arm_values, two_values
from narm_core.templates.space import unusable

_ROWS_SAMPLED = 5000
_MOST_ARMS, _USUAL_ARMS = 50, 6
_MOST_LIKELY = 3
_FEWEST_ITEMS = 3
_LABELS_SUGGESTED = 12


class Candidates(NamedTuple):
    likely: tuple[str, ...] = ()
    """The likeliest first."""
    others: tuple[str, ...] = ()


class Offers:
    """Making it takes passes over the table; reading its attributes takes none."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.usable = [column for column in table.columns if unusable(column) is None]
        self.items = [c for c in self.usable if isinstance(c, ItemColumn) or c.is_tick]
        self._rows = spaced_rows(np.ones(table.rows, bool), _ROWS_SAMPLED)
        self._samples = {c.name: c.values[self._rows] for c in self.usable if c.is_ordered}
        self.arms = {c.name: arms for c in self.usable if (arms := self._arms(c))}
        """The values of each column that has few enough to compare, in order."""
        self.dates = [column.name for column in self.usable if column.type == "date"]
        self._amounts = [
            column
            for column in self.usable
            if column.type == "numeric" and column.extent[0] >= 0 and not column.is_clock
        ]

    @property
    def has_baskets(self) -> bool:
        return len(self.items) >= _FEWEST_ITEMS

    def _arms(self, column: Column) -> list[str]:
        if column.labels:
            held = np.flatnonzero(column.label_counts)
            return [column.labels[code] for code in held] if len(held) <= _MOST_ARMS else []
        if len(np.unique(self._samples[column.name])) > _USUAL_ARMS + 1:
            return []
        return list(two_values(column) or arm_values(column))

    @property
    def treatments(self) -> list[tuple[str, str]]:
        """Each value of each column with arms. Those with the fewest arms come first."""
        names = sorted(self.arms, key=lambda name: len(self.arms[name]))
        return [(name, value) for name in names for value in self.arms[name]]

    def parts(self, outcome: Column | None) -> dict[str, Candidates]:
        """The columns that could go with an outcome, by the field of `Question` that takes them."""
        parts = {kind.option: self._companions(kind, outcome) for kind in KINDS if outcome}
        return parts | {"weight": self._ranked(outcome, lambda values, _: _as_weight(values))}

    def _companions(self, kind: type[Accompanied], outcome: Column) -> Candidates:
        fits = outcome.name in self.arms
        if kind.takes_amounts:
            fits = outcome in self._amounts and len(self.arms.get(outcome.name, ())) != 2
            fits = fits and not np.nansum(self._samples[outcome.name] % 1)
        if not fits:
            return Candidates()
        likely, others = self._ranked(outcome, kind.suitability)
        dates = self.dates if kind.start_option and len(self.dates) > 1 else ()
        return Candidates(likely, (*dates, *others))

    def _ranked(
        self, outcome: Column | None, score: Callable[[Floats, Floats], float]
    ) -> Candidates:
        """Those that score above zero are likely."""
        known = outcome.known[self._rows] if outcome else np.ones(len(self._rows), bool)
        outcomes = outcome.values[self._rows].astype(np.float64) if outcome else known * 0.0
        scores = {}
        for column in self._amounts:
            is_pair = len(self.arms.get(column.name, ())) == 2
            if column is not outcome and not (is_pair and column.extent[0] == 0):
                values = self._samples[column.name]
                rows = known & ~np.isnan(values)
                is_fit = rows.sum() > 0.9 * known.sum() and not _numbers_rows(values[rows])
                scores[column.name] = (
                    score(values[rows], outcomes[rows]) if is_fit and not is_pair else 0.0
                )
        best = sorted(scores, key=lambda name: -scores[name])[:_MOST_LIKELY]
        likely = tuple(name for name in best if scores[name] > 0)
        return Candidates(likely, tuple(name for name in scores if name not in likely))

    def simple_groups(self) -> Iterator[Condition]:
        """Groups that someone may have planned: each label, and each number from its median up."""
        for column in self.usable[:MAX_COLUMNS]:
            if column.labels:
                held = np.flatnonzero(column.label_counts)[:_LABELS_SUGGESTED]
                yield from (among(column, [column.labels[code]]) for code in held)
            elif len(values := np.sort(v := self._samples[column.name])[: np.isfinite(v).sum()]):
                above = values[values > values[0]]
                if len(above):
                    cut = float(max(values[len(values) // 2], above[0]))
                    yield Interval(column.name, cut, None, column.type == "date")


def _numbers_rows(values: Floats) -> bool:
    return bool((np.diff(values) > 0).all()) and not (values % 1).any()


def _as_weight(values: Floats) -> float:
    """Weights are positive, uneven, and computed: they average 1, or have many digits."""
    if not values.any() or np.mean(values == 0) > 0.1 or values.std() < 0.1 * values.mean():
        return 0.0
    positive = values[values > 0]
    four_digits = positive / 10 ** (np.floor(np.log10(positive)) - 3)
    is_long = np.mean(np.abs(four_digits - four_digits.round()) > 1e-6) > 0.5
    is_normalised = abs(values.mean() - 1) < 0.03
    skew = float(np.mean((values - values.mean()) ** 3) / values.std() ** 3)
    return float(is_long + 2 * is_normalised) * (1 + min(skew, 2)) * (skew > 0)
