"""What the rules lead one to expect of a row, whether or not its outcome is known.

Rules overlap, so their figures cannot simply be read off. They are the terms of one regression,
which weaker terms may join: those gain more than a penalty, but are never called supported.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log

import numpy as np
from msgspec import Struct, structs

from narm_core.arrays import Floats
from narm_core.conditions import Condition, Interval, Missing, among
from narm_core.inference.analysis import Analysis
from narm_core.inference.links import Reading
from narm_core.inference.testing import ScoreTest
from narm_core.outcomes.outcome import LinkName, Outcome, expected_from
from narm_core.rules.matching import column_for, rule_rows, side_rows
from narm_core.rules.rule import EVERY_ROW, Rule, Side, Trend, columns_of
from narm_core.rules.text import side_text, trend_text
from narm_core.search.screen import Screen
from narm_core.stats.fit import Fit
from narm_core.table.table import Column, Table
from narm_core.terms.trends import Scale, clipped, in_steps, scale_for, shapes_of

MOST_RULES = 40
TERMS_WITH_WEAKER = 10

_COLUMNS_TRIED = 6
_FEWEST_ROWS = 4
_TERM, _INNER_END, _CUT = 2.0, 3.0, 4.0
"""In deviance. Each use of a column also costs the log of the number of columns."""
_PRIOR_ROWS, _PRIOR_ROWS_OF_A_WEAKER = 2.0, 0.25
"""The ridge: as if so many rows showed no link, and for a weaker term that share of them all."""


class Term(Struct, frozen=True, omit_defaults=True):
    side: Side
    """The rows for which it is 1. A row with an empty cell that it needs is not among them."""
    trend: Trend | None = None
    """In its place: from 0 at the low end to 1 at the high end."""
    blank: float = 0.0
    """Of a trend: its value where the cell is empty."""
    weight: float = 0.0
    is_weaker: bool = False

    def values(self, table: Table) -> Floats:
        if self.trend is None:
            return side_rows(table, self.side).astype(np.float64)
        column = in_steps(column_for(table, self.side[0][0]), self.trend.steps)
        return clipped(column, self.trend.low, self.trend.high, self.blank)

    def text(self, table: Table | None = None) -> str:
        if self.trend is None:
            return side_text(self.side, table, brief=True)
        return trend_text(self.trend, self.side[0][0].wanted_type == "date", True, table)


class Model(Struct, frozen=True, omit_defaults=True):
    then: Side
    as_amount: bool
    """Whether it is of Then's column as a whole."""
    subject: str
    """What it expects, such as `rate of death = yes`."""
    link: LinkName
    intercept: float
    terms: tuple[Term, ...]

    @property
    def column(self) -> str:
        return columns_of(self.then)[0]

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads."""
        return tuple(dict.fromkeys(name for term in self.terms for name in columns_of(term.side)))

    @property
    def is_comparable(self) -> bool:
        """Whether a row's own outcome can be set against it, as it cannot without its follow-up or
        its exposure."""
        return self.link in ("identity", "logit")

    def expected(self, table: Table) -> Floats:
        predictor = np.full(table.rows, self.intercept)
        for term in self.terms:
            predictor += term.weight * term.values(table)
        return expected_from(predictor, self.link)

    def observed(self, table: Table) -> Floats:
        """Each row's value, or 1 or 0 for whether it meets Then; NaN where that is not known."""
        if self.as_amount:
            return table.column(self.column).values
        known, _, hits = rule_rows(table, EVERY_ROW, self.then)
        return np.where(known, hits, np.nan)


def terms_of(table: Table, rules: Sequence[Rule]) -> list[Term]:
    """One for each different If of the first rules."""
    terms = (_term(table, rule.antecedent, rule.trend) for rule in rules)
    return list(dict.fromkeys(terms))[:MOST_RULES]


def _term(table: Table, side: Side, trend: Trend | None) -> Term:
    if trend is None:
        return Term(side)
    column = table.column(trend.column)
    whole: Condition = Interval(column.name, trend.low, None, column.type == "date")
    whole = among(column, trend.steps) if trend.steps else whole
    blank = float(clipped(in_steps(column, trend.steps), trend.low, trend.high).mean())
    return Term(((whole,),), structs.replace(trend, rises=True, turns=False), blank)


def fit_model(
    analysis: Analysis, reading: Reading, terms: Sequence[Term], open_to_weaker: Sequence[str]
) -> Model:
    """A ridge regression on the terms, and on weaker ones from those columns."""
    outcome, table = analysis.outcome(*reading[:2]), analysis.table
    terms = [*terms, *_weaker_terms(analysis, outcome.tamed, terms, open_to_weaker)]
    matrix = np.array([term.values(table) for term in terms]).reshape(len(terms), table.rows)
    crude, rows = Fit(outcome), max(1, outcome.rows)
    spreads = crude.information(matrix).diagonal().clip(0) / rows
    priors = [
        _PRIOR_ROWS + term.is_weaker * min(_PRIOR_ROWS_OF_A_WEAKER * rows, 50) for term in terms
    ]
    fit = Fit(outcome, matrix, ridge=spreads * priors, exactly=True)
    intercept = float((fit.predictor - fit.coefficients @ matrix)[0]) + outcome.offset(
        fit.predictor
    )
    weights = zip(terms, fit.coefficients.tolist(), strict=True)
    subject = outcome.name if outcome.is_linear else outcome.subject.removeprefix("the ")
    weighted = tuple(structs.replace(term, weight=weight) for term, weight in weights)
    return Model(reading.then, reading.as_amount, subject, outcome.link, intercept, weighted)


def _weaker_terms(
    analysis: Analysis, outcome: Outcome, terms: Sequence[Term], names: Sequence[str]
) -> Iterator[Term]:
    """Forward selection by a penalty, until the model has ten terms."""
    if not terms or not names or len(terms) >= TERMS_WITH_WEAKER:
        return
    table = analysis.table
    screen = Screen(analysis.ranks, names, table.rows)
    fit = Fit(outcome, [term.values(table) for term in terms])
    used = [name for term in terms for name in columns_of(term.side) if name in names]
    scales = cache(lambda name: scale_for(analysis.ranks[name], table.column(name)))
    for _ in range(TERMS_WITH_WEAKER - len(terms)):
        offers: list[tuple[float, Term]] = []
        for name in dict.fromkeys([*screen.best(fit)[:_COLUMNS_TRIED], *used[:3]]):
            offers += _offers(table, table.column(name), scales(name), fit)
        worthy = (offer for offer in offers if offer[0] >= _TERM + log(len(names)))
        ranked = (term for _, term in sorted(worthy, key=lambda offer: -offer[0]))
        if (term := next((t for t in ranked if _is_broad(fit, t.values(table))), None)) is None:
            return
        yield structs.replace(term, is_weaker=True)
        fit = fit.with_terms([term.values(table)])


def _is_broad(fit: Fit[Outcome], values: Floats) -> bool:
    """Whether what the term adds to the others rests on more than a few rows (Kish's count)."""
    squares = np.square(fit.contrast(values))[fit.outcome.known]
    return bool(squares.sum() ** 2 > _FEWEST_ROWS * (squares @ squares))


def _offers(
    table: Table, column: Column, scale: Scale | None, fit: Fit[Outcome]
) -> Iterator[tuple[float, Term]]:
    """Each with its gain in deviance, less the cost of its choices."""
    for shape in shapes_of(scale, [fit]) if scale else ():
        if len(shape.trends) == 1:
            yield shape.gain - _INNER_END * shape.inner_ends, _term(table, (), shape.trends[0])
    for cost, condition in _steps(column, scale.ends if scale else None, fit):
        gain = ScoreTest(fit, condition.rows(column).astype(np.float64)).gain
        yield gain - cost, Term(((condition,),))


def _steps(
    column: Column, ends: Floats | None, fit: Fit[Outcome]
) -> Iterator[tuple[float, Condition]]:
    """The best cut or set by the residuals' sums, and whether the cell is empty."""
    if column.missing:
        yield 0.0, Missing(column.name, True)
    if column.is_ordered:
        cuts = np.unique(column.values[column.known])[:100] if ends is None else ends
        codes, size = cuts.searchsorted(column.values, "right"), len(cuts) + 1
    else:
        codes, size = column.values.clip(0), len(column.labels)
    scores = np.bincount(codes, fit.outcome.weights * fit.gradient * column.known, size)
    weights = np.bincount(codes, fit.precision * column.known, size)
    order = np.flatnonzero(weights)
    if len(order) < 2:
        return
    if column.type == "categorical":
        order = order[np.argsort(scores[order] / (weights[order] + fit.curvature.mean()))]
    shares = np.cumsum(weights[order])[:-1] / weights.sum()
    excess = np.cumsum(scores[order])[:-1] - shares * scores.sum()
    first = int((np.square(excess) / (shares * (1 - shares)).clip(1e-12)).argmax()) + 1
    cost = _CUT * (len(order) > 2)
    if column.is_ordered:
        yield (
            cost,
            Interval(column.name, float(cuts[order[first] - 1]), None, column.type == "date"),
        )
    else:
        chosen = min(order[:first], order[first:], key=len)
        cost = 1.0 * (len(order) - 2) if column.type == "categorical" else cost / 2
        yield cost, among(column, (column.labels[code] for code in chosen))
