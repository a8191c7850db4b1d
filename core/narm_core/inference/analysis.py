"""One question on one table, with what every test and every estimate on them needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from math import sqrt

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.conditions import Condition
from narm_core.counting.ranks import RankCache
from narm_core.counting.rowsets import RowSet, RowSets, row_mask
from narm_core.design.dependence import Dependence, Subject
from narm_core.design.scores import Scores
from narm_core.inference.choosing import outcome_of
from narm_core.inference.columns import ColumnTest, column_tests
from narm_core.inference.moments import hc2
from narm_core.outcomes.outcome import Outcome
from narm_core.outcomes.treatment import TreatmentEffect
from narm_core.rules.rule import Rule, Side, conditions_of
from narm_core.stats.binning import calendar_columns
from narm_core.stats.distributions import student_95
from narm_core.stats.estimates import Estimate
from narm_core.stats.fit import Fit
from narm_core.stats.pooling import patterns_of
from narm_core.stats.strata import Strata
from narm_core.table.design.guess import design_of
from narm_core.table.table import Column
from narm_core.templates.question import arms_of, two_values, weight_column
from narm_core.templates.space import Space
from narm_core.terms.columns import adjusting_terms, column_terms, is_graded

_CACHED_ROWS = 500_000
_ROWS_WORTH_POOLING = 4000
_MOST_COVARIATES = 480
_DUMMIES_OF_A_COVARIATE = 12
_DIVERGED = 8.0
"""A coefficient that moves the predictor so far stands for a group with all or none of the hits."""


class Analysis:
    """Threads may share one."""

    def __init__(self, space: Space, ranks: RankCache | None = None) -> None:
        self.space, self.table, self.question = space, space.table, space.question
        self.ranks = ranks or RankCache(space.table)
        self.sets = RowSets(space.table, self.ranks)
        self.dependence = Dependence(space.table, space.by_name, space.question.observed)
        self.remember = remember = lru_cache(
            int(np.clip(_CACHED_ROWS // max(1, space.table.rows), 2, 32))
        )
        self._outcome, self._effect_on = remember(self._outcome_of), remember(self._treated)
        self.fit, self.column_tests = remember(self._fit), remember(self._column_tests)
        self._kinds = lru_cache(2)(self._kinds_of)
        self._amounts: dict[str, Side] = {}
        self.direction_of = lru_cache(4096)(self._direction_of)

    def sample(self, rows: Ints) -> "Analysis":
        """The same question on some of the rows."""
        if len(rows) == self.table.rows:
            return self
        table = replace(self.table, design=design_of(self.table))
        return Analysis(self.space.on(table.take(rows)))

    @cached_property
    def is_plain(self) -> bool:
        """Whether four counts say all there is to say of a Then as written."""
        return not self.question.columns and weight_column(self.table, self.question) is None

    def mask(self, rows: RowSet) -> Mask:
        return row_mask(rows, self.table.rows)

    def scale_of(self, then: Side) -> int:
        """1 or -1 where Then stands for the high or the low values of a column; else 0."""
        first, *further = conditions_of(then)
        role = self.space.by_name.get(first.column)
        if further or (role and role.fixed == first) or self.question.is_about_an_event:
            return 0
        return self.direction_of(first) if self._has_degrees(first.column) else 0

    def _has_degrees(self, name: str) -> bool:
        column = self.table.column(name)
        return is_graded(column) and bool(np.count_nonzero(np.diff(self.ranks[name].starts)) > 2)

    def _direction_of(self, condition: Condition) -> int:
        """1 if it holds a graded column's values from some value up, -1 if down; else 0."""
        column = self.table.column(condition.column)
        if not is_graded(column) or not (condition.bounds or condition.labels):
            return 0
        if condition.bounds and condition.bounds.count(None) == 1:
            # On other data, all the rows or none may lie past the bound.
            return 1 if condition.bounds[1] is None else -1
        held = np.array(column.extent) if column.is_ordered else np.flatnonzero(column.label_counts)
        meets = condition.meets(column, held)
        return 0 if np.count_nonzero(meets[1:] != meets[:-1]) != 1 else 1 if meets[-1] else -1

    def is_amount(self, rule: Rule) -> bool:
        """Whether the rule speaks of a number as a whole, so that Then's bound is only for show."""
        condition = rule.consequent[0][0]
        role = self.space.by_name.get(condition.column)
        is_asked = role is not None and not role.can_left
        is_open = condition.bounds is not None and None in condition.bounds
        if not is_open or not (is_asked or rule.trend) or condition.wanted_type != "numeric":
            return False
        return self.scale_of(rule.consequent) != 0 and not two_values(
            self.table.column(condition.column)
        )

    def outcome(self, then: Side, as_amount: bool = False) -> Outcome:
        """What is measured. All Thens of a column give one amount."""
        if as_amount:
            then = self._amounts.setdefault(then[0][0].column, then)
        return self._outcome(then, as_amount)

    def _outcome_of(self, then: Side, as_amount: bool) -> Outcome:
        return outcome_of(self.table, self.question, then, as_amount)

    def tested(self, then: Side, as_amount: bool = False) -> Fit[Outcome]:
        """What is searched and tested, fitted to the columns that the question adjusts for."""
        outcome = self.outcome(then, as_amount)
        if self.question.compare is not None:
            return self._effect_on(outcome)
        # A planned test is of the very figure that is reported, and not of ranks.
        return self.fit(outcome if self.question.planned else outcome.tested, self.question.adjust)

    def _treated(self, outcome: Outcome) -> Fit[Outcome]:
        roles = () if self.question.planned else self.space.roles
        names = [*self.question.adjust, *(role.name for role in roles if role.can_left)]
        names = [name for name in names if name not in outcome.columns]
        terms = [t for n in names for t in column_terms(self.ranks[n], _DUMMIES_OF_A_COVARIATE)]
        for column in (c for c in map(self.table.column, names) if c.is_ordered):
            amounts = np.nan_to_num(column.values - np.nanmean(column.values))
            terms.append(amounts / (2 * amounts.std() or 1.0))
        covariates = np.array(terms[:_MOST_COVARIATES]).reshape(
            len(terms[:_MOST_COVARIATES]), self.table.rows
        )
        treated = arms_of(self.table, self.question).rows
        fields = outcome.then, outcome.name, outcome.values, outcome.weights
        return Fit(TreatmentEffect(*fields, outcome, treated, covariates))

    def _fit(self, outcome: Outcome, names: tuple[str, ...]) -> Fit[Outcome]:
        return Fit(outcome, *self.adjusting(names, outcome.known))

    def adjusting(self, names: Sequence[str], rows: Mask) -> tuple[list[Floats], Ints | None]:
        """The terms and strata by which rows are alike in some columns."""
        worth = np.count_nonzero(rows) / self.dependence.rows_each(names)
        return adjusting_terms([self.column(name) for name in names], rows, worth)

    def regression(
        self, outcome: Outcome, terms: Sequence[np.ndarray], beside: Sequence[str], *, exactly: bool
    ) -> tuple[Fit[Outcome], Ints | None]:
        """The fit on the terms, among rows alike in the columns `beside`.

        On a long table it is of the covariate patterns, and comes with each row's pattern.
        """
        is_one_pass = outcome.is_linear and not beside
        if self.table.rows < _ROWS_WORTH_POOLING or is_one_pass or not outcome.can_pool:
            adjusting, strata = self.adjusting(beside, outcome.known)
            return Fit(outcome, [*adjusting, *terms], strata, exactly=exactly), None
        kinds, adjusting, strata = [], [], None
        if beside:
            of_row, adjusting, strata = self._kinds(
                tuple(beside), np.packbits(outcome.known).tobytes()
            )
            kinds = [of_row]
        groups, examples = patterns_of([*kinds, *terms], self.table.rows)
        kind = kinds[0][examples] if kinds else examples
        pooled = [*(term[kind] for term in adjusting), *(term[examples] for term in terms)]
        strata = None if strata is None else strata[kind]
        return Fit(outcome.pooled(Strata(groups)), pooled, strata, exactly=exactly), groups

    def _kinds_of(
        self, names: tuple[str, ...], packed_rows: bytes
    ) -> tuple[Ints, list[Floats], Ints | None]:
        """Each row's pattern in the columns, and the terms and the stratum of each pattern."""
        rows = np.unpackbits(np.frombuffer(packed_rows, np.uint8), count=self.table.rows).view(bool)
        terms, strata = self.adjusting(names, rows)
        kinds, examples = patterns_of([rows, *(self.column(n).values for n in names)], len(rows))
        return kinds, [t[examples] for t in terms], None if strata is None else strata[examples]

    def _column_tests(self, fit: Fit[Outcome], name: str) -> list[ColumnTest]:
        return list(column_tests(fit, self.ranks[name]))

    def column(self, name: str) -> Column:
        """One of the table's, or the hour, weekday or month of one of its dates."""
        return self.table.by_name.get(name) or self.calendar[name]

    @cached_property
    def calendar(self) -> dict[str, Column]:
        parts = (part for column in self.table.columns for part in calendar_columns(column))
        return {part.name: part for part in parts if part.name not in self.table.by_name}

    def design_effect(self, scores: Callable[[], Scores], subject: Subject) -> tuple[float, float]:
        """For an interval, with its degrees of freedom."""
        if self.dependence.is_absent:
            return 1.0, np.inf
        return self.dependence.design_effect(scores(), subject)

    def coefficient(
        self,
        outcome: Outcome,
        term: Floats | Mask,
        conditions: tuple[Condition, ...],
        beside: Sequence[str] = (),
        held: Sequence[Floats] = (),
    ) -> Estimate:
        """Of a term, among rows alike in the columns `beside` and in the terms `held`.

        It is on the scale of the outcome's predictor. The interval has each row's part in the
        score raised for its leverage (HC2), and allows for the design.
        """
        fit, groups = self.regression(outcome, [*held, term], beside, exactly=True)
        contrast, size = fit.last_contrast(), float(fit.precision @ np.square(fit.terms[-1]))
        if groups is not None:
            fit, contrast = fit.unpooled(outcome, groups), contrast[groups]
        information, parts = outcome.information(contrast, fit)
        if fit.freedom < 1 or information <= 1e-9 * size:
            return self._undetermined(fit)
        least = (outcome.rows - fit.freedom - 1) / outcome.rows
        sandwich, concentration = hc2(parts, contrast, fit.precision, information, least)
        variance = outcome.variance(information, sandwich, fit)

        def scores() -> Scores:
            gradient = fit.gradient * outcome.known
            series = outcome.weights * contrast, gradient, gradient
            return Scores.levelled(outcome.known, series, outcome.spreads(fit))

        factor, freedom = self.design_effect(scores, Subject(conditions, outcome.columns))
        if outcome.is_linear or variance > information:
            freedom = min(freedom, fit.freedom)
        if outcome.is_linear:
            freedom = min(freedom, max(1.0, 1 / concentration - 1))
        value, error = float(fit.coefficients[-1]), sqrt(variance * factor) / information
        if not outcome.is_linear and abs(value) > _DIVERGED and information < 1e-3:
            return self._undetermined(fit)
        return Estimate.around(value, error, student_95(round(float(min(freedom, 1e9)), 1)))

    @staticmethod
    def _undetermined(fit: Fit[Outcome]) -> Estimate:
        value = float(fit.coefficients[-1])
        has_diverged = not fit.outcome.is_linear and abs(value) > _DIVERGED
        return Estimate(value * np.inf) if has_diverged else Estimate()
