"""The columns that matter to an outcome, each with its rate or mean along their values."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from narm_core.answer.comparing import Comparer, Confounder
from narm_core.answer.estimates import mean_of
from narm_core.answer.levels import bands_of, is_measured, level_means, sampled, scaled
from narm_core.answer.outcome import Outcome
from narm_core.answer.treatment import arms_in
from narm_core.arrays import Floats, Mask
from narm_core.conditions import Condition
from narm_core.evidence.links import LOG_LEVEL
from narm_core.evidence.statistics import log_normal_tail

MOST_DRIVERS = 8
_MOST_STAND_INS = 3
_STAND_INS_TRIED = 12
_LEAST_SHARE = 0.003
_NEXT_TO_NOTHING = 0.0005
_TOO_LARGE_TO_HIDE = 0.05
_GIVES_AWAY = 0.8
_WORTH_A_CLOSER_LOOK = 0.35
_CLOSER_LOOK_ROWS = 20_000
_ROWS_IN_A_BAND = 40
_FEWEST_BANDS, _MOST_BANDS, _MOST_LABELS = 3, 7, 8
_FEWEST_ROWS_QUOTED = 10
_FEWEST_ROWS_SHOWN = 5
_BLANK = "not known"


class Point(NamedTuple):
    label: str
    rows: int
    value: float
    """The outcome's rate or mean; where a treatment is compared, its difference."""


class Driver(NamedTuple):
    column: str
    outcome: Outcome
    points: tuple[Point, ...]
    confounder: Confounder | None = None
    adds: bool = False
    """Whether it clearly tells something that the columns before it do not."""
    is_doubtful: bool = False
    """Whether it does so only at face value: the units or the stretches of time are too few."""
    is_hidden: bool = False
    """Whether it shows next to nothing by itself, so that its chart is flat."""

    @property
    def extremes(self) -> tuple[Point, Point]:
        """The lowest and the highest point, in their order, passing over those of few rows."""
        known = [point for point in self.points if not np.isnan(point.value)] or list(self.points)
        solid = [point for point in known if point.rows >= _FEWEST_ROWS_QUOTED]
        by_value = sorted(solid if len(solid) > 1 else known, key=lambda point: point.value)
        first, last = sorted((by_value[0], by_value[-1]), key=self.points.index)
        return first, last


class Drivers:
    """Several outcomes are the classes of one column. `names` are the columns open to If, and
    `conditions` those that the supported rules use, in their order.
    """

    def __init__(
        self,
        comparer: Comparer,
        outcomes: Sequence[Outcome],
        names: Sequence[str],
        conditions: Sequence[Condition],
    ) -> None:
        self._comparer, self._outcomes, self._screen = comparer, outcomes, comparer.screen
        self._open = np.isin(self._screen.names, list(comparer.with_views(names)))
        self._left = [comparer.left_to_explain(o)[self._screen.rows] for o in outcomes]
        self._alone = self._shares(self._left)
        self._bounds = {c.column: c.bounds for c in reversed(conditions) if c.bounds}
        # A part of a date has a chart of its own; a blank is one point of its column's chart.
        subjects = ((c.subject(c.column), c.column) for c in conditions)
        charted = (part if part in comparer.views.by_name else name for part, name in subjects)
        self.in_rules = list(dict.fromkeys(charted))

    def _shares(self, values: Sequence[Floats]) -> Floats:
        """[outcome, column]"""
        return np.array([self._screen.shares(left) * self._open for left in values])

    def _pooled(self, shares: Floats, values: Sequence[Floats]) -> Floats:
        """As shares of all that there was to explain."""
        spreads = np.array([np.nansum(np.square(left)) for left in values])
        pooled: Floats = spreads @ shares / (np.nansum(np.square(self._left)) or 1)
        return pooled

    @cached_property
    def giveaways(self) -> list[str]:
        """Columns that alone account for nearly all of the outcome, the most telling first."""
        shares = self._pooled(self._alone, self._left)
        if self._comparer.question.adjust and not self._outcomes[0].is_mean:
            plain = self._comparer.values(self._outcomes[0])[self._screen.rows]
            shares = np.maximum(shares, self._shares([plain])[0] * (shares > _WORTH_A_CLOSER_LOOK))
        for number in np.flatnonzero(shares > _WORTH_A_CLOSER_LOOK):
            shares[number] = max(shares[number], self._share_of_values(self._screen.names[number]))
        order = np.argsort(-shares, kind="stable")
        return [self._screen.names[number] for number in order if shares[number] >= _GIVES_AWAY]

    def _share_of_values(self, name: str) -> float:
        """Ranks and bands both hide how well a column foretells the far values of a long tail."""
        comparer, outcome = self._comparer, self._outcomes[0]
        if not outcome.is_mean or not is_measured(comparer.views.column(name)):
            return 0.0
        values = comparer.values(outcome)
        rows = sampled(~np.isnan(values), _CLOSER_LOOK_ROWS)
        adjustment = comparer.adjustment([name], rows)
        known = scaled(values[adjustment.rows])
        if 2 * adjustment.size < rows.sum() or adjustment.freedom < 1 or not known.any():
            return 0.0
        left = float(np.square(adjustment.residuals(known)).sum()) / adjustment.freedom
        return 1 - left / float(known.var())

    def ranked(self) -> list[Driver]:
        """By what each adds to those before it; then the rules' other columns; then stand-ins."""
        adding = dict(self._adding())
        names = list(dict.fromkeys([*adding, *self.in_rules]))[:MOST_DRIVERS]
        alone = self._pooled(self._alone, self._left)
        unseen = {self._screen.names[n] for n in np.flatnonzero(alone < _NEXT_TO_NOTHING)}
        drivers = [
            self.driver(name)._replace(
                adds=adding.get(name, False),
                is_doubtful=not adding.get(name, True) and name not in self.in_rules,
                is_hidden=name in unseen,
            )
            for name in names
        ]
        stand_ins = [
            self.driver(self._screen.names[number])
            for number in np.argsort(-alone, kind="stable")[: len(names) + _STAND_INS_TRIED]
            if self._screen.names[number] not in names and self._is_clear(number, self._left)[0]
        ]
        marked = [(d.confounder.is_reversed, d) for d in stand_ins if d.confounder is not None]
        marked.sort(key=lambda entry: not entry[0])
        return [*drivers, *(driver for _, driver in marked[:_MOST_STAND_INS])]

    def _adding(self) -> Iterator[tuple[str, bool]]:
        """Each with whether that is beyond doubt, under the design of the rows."""
        left, unused = list(self._left), self._open.copy()
        yield from ((name, True) for name in self.giveaways[:1])
        unused &= ~np.isin(self._screen.names, self.giveaways)
        for _ in range(MOST_DRIVERS):
            shares = self._pooled(self._shares(left), left) * unused
            if not unused.any() or shares[best := int(shares.argmax())] < _LEAST_SHARE:
                return
            unused[best] = False
            is_clear, seems_clear = self._is_clear(best, left)
            if is_clear or (seems_clear and shares[best] >= _TOO_LARGE_TO_HIDE):
                yield self._screen.names[best], is_clear
                left = [values - self._fitted(best, values) for values in left]

    def _fitted(self, number: int, values: Floats) -> Floats:
        levels, known = self._screen.levels[number], ~np.isnan(values)
        fitted = np.zeros(len(values))
        fitted[known] = level_means(levels[known], values[known])[levels[known]]
        return fitted

    def _is_clear(self, number: int, lefts: Sequence[Floats]) -> tuple[bool, bool]:
        """A chi-squared test, corrected for the columns: by the design, and at face value."""
        fits = [self._fitted(number, values) for values in lefts]
        chosen = int(np.argmax([np.square(fit).sum() for fit in fits]))
        values, fitted = lefts[chosen], fits[chosen]
        known, size = ~np.isnan(values), self._comparer.table.rows
        freedom = len(np.unique(self._screen.levels[number][known])) - 1
        if not self._open[number] or freedom < 1 or not values[known].any():
            return False, False
        rows, group, spread = np.zeros(size, bool), np.zeros(size, bool), np.zeros(size)
        at = self._screen.rows[known]
        rows[at], group[at], spread[at] = True, fitted[known] > 0, values[known]
        statistic = known.sum() * np.square(fitted).sum() / np.square(values[known]).sum()

        def plain(factor: float) -> float:
            # Wilson and Hilferty's normal approximation.
            variance = 2 / (9 * freedom)
            cube_root = (statistic / factor / freedom) ** (1 / 3)
            return log_normal_tail((cube_root - 1 + variance) / sqrt(variance))

        log_p = self._comparer.dependence.log_p(rows, group, spread, plain)
        needed = LOG_LEVEL - log(self._open.sum() * len(lefts))
        return log_p < needed, plain(1.0) < needed

    def driver(self, name: str) -> Driver:
        comparer, names = self._comparer, self._screen.names
        best = int(self._alone[:, names.index(name)].argmax()) if name in names else 0
        outcome, column = self._outcomes[best], comparer.views.column(name)
        values = comparer.standardised(outcome)
        known = ~np.isnan(values)
        bands = list(self._bands(name, values))
        is_ordered = column.type != "categorical"
        if comparer.question.compare is not None:
            effects = (
                Point(label, int(rows.sum()), arms_in(comparer, outcome, rows).difference.value)
                for label, rows in bands
            )
            return Driver(name, outcome, _in_order(effects, is_ordered))
        ends = (-np.inf, np.inf) if outcome.is_mean else (0, 1)
        points = [
            Point(label, int(rows.sum()), float(np.clip(mean_of(values[rows]), *ends)))
            for label, rows in bands
        ]
        overall, higher = mean_of(values[known]), np.zeros_like(known)
        for point, (_, rows) in zip(points, bands, strict=True):
            higher |= rows & (point.value > overall)
        confounder = None
        # Among many labels, the higher ones are too much the pick of chance.
        if is_ordered or np.count_nonzero(column.label_counts) <= _MOST_LABELS:
            confounder = comparer.confounder(known, higher, outcome, [name, outcome.column])
        return Driver(name, outcome, _in_order(points, is_ordered), confounder)

    def _bands(self, name: str, values: Floats) -> Iterator[tuple[str, Mask]]:
        column, known = self._comparer.views.column(name), ~np.isnan(values)
        per_band = _ROWS_IN_A_BAND * (1 if self._comparer.question.compare is None else 4)
        most = int(np.clip((known & column.known).sum() // per_band, _FEWEST_BANDS, _MOST_BANDS))
        bands = bands_of(
            column,
            most if is_measured(column) else _MOST_LABELS,
            self._bounds.get(name, (None, None)),
            values if self._comparer.question.compare is None else None,
        )
        labels = [_BLANK, *bands.labels]
        sizes = np.bincount(bands.of_row[known] + 1, minlength=len(labels))
        fewest = np.clip(np.sort(sizes)[-2:].min(), 1, _FEWEST_ROWS_SHOWN)
        for number in (*range(1, len(labels)), 0):
            if sizes[number] >= fewest:
                yield labels[number], known & (bands.of_row == number - 1)


def _in_order(points: Iterable[Point], is_ordered: bool) -> tuple[Point, ...]:
    """Labels that have no order of their own go from the highest down."""
    return tuple(points if is_ordered else sorted(points, key=lambda p: -np.nan_to_num(p.value)))
