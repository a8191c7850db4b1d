"""A rule's link, by each route that it may take, corrected for the search and for the design."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.conditions import Condition
from narm_core.counting.rowsets import RowSet, contingency
from narm_core.design.dependence import Subject
from narm_core.design.scores import Cause
from narm_core.inference.analysis import Analysis
from narm_core.inference.grid import FEWEST_LEVELS, on_the_grid
from narm_core.inference.multiplicity import Multiplicity
from narm_core.inference.parts import Part
from narm_core.inference.testing import FisherTest, ScoreTest, Test
from narm_core.outcomes.outcome import Outcome
from narm_core.rules.rule import Rule, Side, Trend, columns_of, conditions_of, piece
from narm_core.stats.distributions import z_of
from narm_core.stats.fit import Fit
from narm_core.table.table import Column
from narm_core.templates.question import two_values
from narm_core.terms.trends import RANGES, clipped, outer_terms, scale_of

LEVEL = 0.05
LOG_LEVEL = log(LEVEL)

_SHARE_OF_RANKS = 2 / 3
_SHARE_AS_WRITTEN = 0.1
BEYOND_DOUBT = log(1e-4)
_CARRIED = 1 / 3
"""Of a column's chi-squared, by a rule that claims the column's test."""


class Reading(NamedTuple):
    """One way to take a Then."""

    then: Side
    as_amount: bool = False
    sign: int = 1
    """Of the link with the outcome; 0 for either."""
    correction: float = 0.0
    """For the other ways."""
    fit: Fit[Outcome] | None = None
    """With the terms beside which the rule is tested, if there are any."""


class Route(NamedTuple):
    test: Test
    correction: float


class Link(NamedTuple):
    """With the logs of corrected p-values."""

    log_p: float = 0.0
    at_face_value: float = 0.0
    """As if every row were independent."""
    correction: float = 0.0
    design_effect: float = 1.0
    cause: Cause = Cause()

    @property
    def margin(self) -> float:
        """By how many standard errors it passes."""
        return z_of(self.log_p - self.correction) - z_of(LOG_LEVEL - self.correction)


def is_counted(analysis: Analysis, column: Column) -> bool:
    """Whether a rule's four counts hold all that the column has to say, and may stand for its test.

    With a question they may not: the table of every column must agree with the verdicts.
    """
    if analysis.space.explained is not None or column.is_ordered or column.missing:
        return False
    return len(two_values(column)) == 2


class Links:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.sets = analysis, analysis.sets
        self.multiplicity = Multiplicity(analysis.space, analysis.ranks)
        self._gridded = lru_cache(4096)(lambda c: on_the_grid(c, analysis.ranks[c.column]))
        self._of_trend = analysis.remember(self._trend_test)

    def literal(self, rule: Rule) -> Reading:
        """Then as the rule's sentence means it."""
        analysis, then = self.analysis, rule.consequent
        as_amount = analysis.is_amount(rule)
        sign = analysis.scale_of(then) if as_amount else 1
        return Reading(then, as_amount, sign * (analysis.question.compare is None))

    def readings(self, rule: Rule) -> list[Reading]:
        """A range of a column may show by its rows, or by the column's ranks."""
        analysis, literal, then = self.analysis, self.literal(rule), rule.consequent
        question, sign = analysis.question, analysis.scale_of(then)
        if not sign or question.kind or question.compare is not None:
            return [literal]
        if rule.trend is not None:
            return [Reading(then, True, sign)]
        by_ranks = Reading(then, True, sign, -log(_SHARE_OF_RANKS))
        by_rows = Reading(then, correction=-log(1 - _SHARE_OF_RANKS))
        return [by_ranks, by_rows] if literal.as_amount else [by_rows, by_ranks]

    def fit_of(self, reading: Reading) -> Fit[Outcome]:
        return reading.fit or self.analysis.tested(reading.then, reading.as_amount)

    def of_group(self, reading: Reading, rows: RowSet, group: RowSet) -> Test:
        """The test of a group against the rest of `rows`."""
        mask = self.analysis.mask
        if reading.fit is None and not reading.as_amount and self.analysis.is_plain:
            sets = rows, group, self.sets.of_side(reading.then)
            return FisherTest(contingency(*sets), lambda: tuple(map(mask, sets)), reading.sign)
        return ScoreTest(
            self.fit_of(reading), mask(group).astype(np.float64), mask(rows), reading.sign
        )

    def of_trend(self, reading: Reading, trend: Trend) -> ScoreTest:
        return self._of_trend(self.fit_of(reading), trend, reading.sign)

    def _trend_test(self, fit: Fit[Outcome], trend: Trend, sign: int) -> ScoreTest:
        column = scale_of(self.analysis.table, trend)
        fit = fit.with_terms(outer_terms(column, trend)) if trend.turns else fit
        term = clipped(column, trend.low, trend.high)
        return ScoreTest(fit, term if trend.rises else 1 - term, column.known, sign)

    def as_written(self, rule: Rule, reading: Reading) -> Test:
        if rule.trend is not None:
            return self.of_trend(reading, rule.trend)
        return self.of_group(
            reading, self.sets.known(*rule.key), self.sets.of_side(rule.antecedent)
        )

    def searched(self, rule: Rule, readings: list[Reading]) -> Link:
        """Allowing for every rule that was open to the search."""
        routes = (route for reading in readings for route in self._routes(rule, reading))
        return self.best(routes, self.subject(rule), BEYOND_DOUBT)

    def of_part(self, rule: Rule, part: Part, readings: list[Reading], with_design: bool) -> Link:
        """A piece is tested like a rule, on the rows where it matters."""
        conditions, rows = piece(rule.key, part.place), part.comparison.rows
        shape = self.multiplicity.of_shape(*rule.key)
        if part.place.side:
            readings = [Reading(rule.antecedent)]

        def test(reading: Reading, side: Side) -> Test:
            found = self.of_group(reading, rows, self.sets.of_side(side))
            return (
                found if reading.sign or isinstance(found, FisherTest) else found.on_its_own_scale()
            )

        routes = (
            Route(test(reading, side), shape + choices)
            for reading in readings
            for side, _, choices in self._versions((conditions,), (), part.table.rows)
        )
        subject = Subject(conditions, columns_of(readings[0].then))
        return self.best(routes, subject if with_design else None, LOG_LEVEL)

    def best(self, routes: Iterable[Route], subject: Subject | None, enough: float) -> Link:
        """Routes are tried until one gives `enough`. Without a subject, rows are independent."""
        dependence, link = self.analysis.dependence, Link()
        for test, correction in routes:
            at_face_value = min(0.0, test.log_p() + correction)
            found = Link(at_face_value, at_face_value, correction)
            matters = at_face_value <= LOG_LEVEL or not correction
            is_hopeful = at_face_value < link.log_p or (subject and subject.is_fixed)
            if matters and is_hopeful and subject and not dependence.is_absent:
                log_p, *cost = dependence.allowance(
                    test.scores, subject, test.log_p, max(enough, BEYOND_DOUBT) - correction
                )
                found = Link(min(0.0, log_p + correction), at_face_value, correction, *cost)  # type: ignore[arg-type]
            # A route that fails at face value says nothing of what the design costs.
            better = min(link, found, key=lambda one: (one.at_face_value > LOG_LEVEL, *one[:2]))
            link = better._replace(at_face_value=min(at_face_value, link.at_face_value))
            if link.log_p <= enough:
                break
        return link

    def subject(self, rule: Rule) -> Subject:
        return Subject(conditions_of(rule.antecedent), columns_of(rule.consequent))

    def _routes(self, rule: Rule, reading: Reading) -> Iterator[Route]:
        multiplicity, thens = self.multiplicity, conditions_of(rule.consequent)
        first, *further = conditions_of(rule.antecedent)
        is_cut = not reading.as_amount and any(map(self._is_searched_range, thens))
        whole = partial(self._as_a_whole, rule, reading, first)
        has_whole = not (further or is_cut or thens[1:] or multiplicity.is_fixed(first))
        is_dear = reading.fit is None and not reading.as_amount and not rule.trend
        if has_whole and not is_dear:
            yield from whole()
        correction = multiplicity.of_shape(*rule.key) + reading.correction
        correction += log(2) + multiplicity.of_kind(thens[0]) if reading.as_amount else 0.0
        if rule.trend is not None:
            yield Route(self.of_trend(reading, rule.trend), correction + log(2 * RANGES))
        else:
            known, then = self.sets.known(*rule.key), () if reading.as_amount else rule.consequent
            for side, moved, choices in self._versions(rule.antecedent, then, np.inf):
                read = reading._replace(then=moved) if moved and not reading.fit else reading
                test = self.of_group(read, known, self.sets.of_side(side))
                yield Route(test, correction + choices)
        if has_whole and is_dear:
            yield from whole()

    def _as_a_whole(self, rule: Rule, reading: Reading, condition: Condition) -> Iterator[Route]:
        """The tests of If's column, where the rule itself shows what they found."""
        own = self.as_written(rule, reading)
        if own.log_p() > LOG_LEVEL:
            return
        analysis, then = self.analysis, rule.consequent[0][0]
        columns = (analysis.table.column(each.column) for each in (condition, then))
        if isinstance(own, FisherTest) and all(is_counted(analysis, c) for c in columns):
            yield Route(own, self.multiplicity.of_pair)
            return
        is_one = reading.as_amount or two_values(analysis.table.column(then.column))
        correction = self.multiplicity.of_columns
        correction += 0.0 if is_one else self.multiplicity.of_condition(then)
        direction = own.direction * analysis.direction_of(condition)
        subject = condition.subject(condition.column)
        for whole in analysis.column_tests(self.fit_of(reading), condition.column):
            if whole.subject != (subject if subject in analysis.calendar else condition.column):
                continue
            if whole.is_monotone:
                shows = whole.test.direction == direction and not (rule.trend and rule.trend.turns)
            else:
                chi_squared = whole.test.z**2 - whole.test.freedom
                shows = z_of(own.log_p()) ** 2 >= _CARRIED * chi_squared
            if shows:
                yield Route(whole.test, correction + whole.correction)

    def _versions(self, side: Side, then: Side, rows: float) -> Iterator[tuple[Side, Side, float]]:
        """As written and on the grid, each with the log of the choices of values and bounds."""
        has_grid = any(map(self._has_grid, (c for part in side + then for c in part)))
        for on_grid in (False, True) if has_grid else (False,):
            share = (1 - _SHARE_AS_WRITTEN if on_grid else _SHARE_AS_WRITTEN) if has_grid else 1
            (left, of_left), (right, of_right) = (
                self._version(each, on_grid, rows) for each in (side, then)
            )
            yield left, right, of_left + of_right - log(share)

    def _version(self, side: Side, on_grid: bool, rows: float) -> tuple[Side, float]:
        moved, choices = {}, 0.0
        for condition in conditions_of(side) if side else ():
            if on_grid and self._has_grid(condition):
                moved[condition], among = self._gridded(condition)
                choices += among + self.multiplicity.of_kind(condition)
            else:
                choices += self.multiplicity.of_condition(condition, rows)
        return tuple(tuple(moved.get(c, c) for c in part) for part in side), choices

    def _is_searched_range(self, condition: Condition) -> bool:
        is_searched = condition.bounds is not None and not self.multiplicity.is_fixed(condition)
        return is_searched and len(self.analysis.ranks[condition.column].values) > 3

    def _has_grid(self, condition: Condition) -> bool:
        if not self._is_searched_range(condition):
            return False
        return len(self.analysis.ranks[condition.column].values) >= FEWEST_LEVELS
