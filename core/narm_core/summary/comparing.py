"""A group against the other rows, and one arm of a treatment against the other."""

from collections.abc import Iterable, Sequence
from math import hypot, isfinite, nan
from typing import NamedTuple, TypeAlias

import numpy as np

from narm_core.arrays import Mask
from narm_core.conditions import Condition
from narm_core.design.dependence import Subject
from narm_core.inference.analysis import Analysis
from narm_core.inference.judge import p_value
from narm_core.inference.links import Links, Reading, Route
from narm_core.inference.testing import FisherTest, ScoreTest, Test
from narm_core.outcomes.outcome import Measure, Outcome
from narm_core.stats.contingency import Contingency
from narm_core.stats.estimates import Estimate, risks_of
from narm_core.templates.question import arms_of

Estimates: TypeAlias = dict[Measure, Estimate]


def estimates_of(
    analysis: Analysis,
    outcome: Outcome,
    rows: Mask,
    group: Mask,
    conditions: tuple[Condition, ...],
    beside: Sequence[str] = (),
    measures: Iterable[Measure] | None = None,
) -> Estimates:
    """Of the group against the rest of `rows`, among those alike in the columns `beside`."""
    for name in beside:
        rows = rows & analysis.column(name).known
    outcome = outcome.on(rows)
    scales, known = outcome.measures, outcome.known
    wanted = list(measures or scales)
    if not 0 < np.count_nonzero(known & group) < np.count_nonzero(known):
        return dict.fromkeys(wanted, Estimate())
    if outcome.is_literal and not beside and not outcome.is_weighted:
        table, test = _counted(outcome, group, 1)
        factor, _ = analysis.design_effect(
            lambda: test.scores, Subject(conditions, outcome.columns)
        )
        risks = risks_of(table, factor)
        return {measure: risks[measure.key] for measure in wanted}
    found = ((m, analysis.coefficient(scales[m], group, conditions, beside)) for m in wanted)
    return {m: estimate.exp() if m.form == "ratio" else estimate for m, estimate in found}


def _counted(outcome: Outcome, group: Mask, sign: int) -> tuple[Contingency, FisherTest]:
    known = outcome.known
    masks = known, known & group, known & outcome.hits
    table = Contingency(*(int(np.count_nonzero(m)) for m in (*masks, masks[1] & masks[2])))
    return table, FisherTest(table, lambda: masks, sign)


class ArmsEffect(NamedTuple):
    """The outcome with and without the treatment, in some rows."""

    treated_rows: int
    treated: float
    control_rows: int
    control: float
    estimates: Estimates
    """Among rows alike, where columns are adjusted for. The levels are not adjusted."""

    @property
    def risk_difference(self) -> Estimate | None:
        return next((e for measure, e in self.estimates.items() if measure.form == "share"), None)

    @property
    def gain(self) -> float:
        """The risk difference, or else the difference of the levels."""
        return self.risk_difference.value if self.risk_difference else self.treated - self.control

    @property
    def needed_to_treat(self) -> Estimate:
        """For one row more, or fewer, with the outcome. No interval where that spans no effect."""
        gap = self.risk_difference or Estimate(self.gain)
        if not isfinite(gap.value) or not gap.value:
            return Estimate()
        ends = sorted(1 / abs(end) for end in gap[1:]) if gap.low * gap.high > 0 else [nan, nan]
        return Estimate(1 / abs(gap.value), *ends)


def arms_in(
    analysis: Analysis, outcome: Outcome, rows: Mask, measures: Iterable[Measure] | None = None
) -> ArmsEffect:
    arms, rows = arms_of(analysis.table, analysis.question), rows & outcome.known
    treated, control = rows & arms.rows, rows & ~arms.rows
    return ArmsEffect(
        int(np.count_nonzero(treated)),
        outcome.level(treated),
        int(np.count_nonzero(control)),
        outcome.level(control),
        estimates_of(analysis, outcome, rows, arms.rows, (), analysis.question.adjust, measures),
    )


def overall_p_value(analysis: Analysis, reading: Reading) -> float:
    """Two-sided, of the treatment in all the rows, under the design and with no correction."""
    outcome, adjust = analysis.outcome(*reading[:2]), analysis.question.adjust
    treated = arms_of(analysis.table, analysis.question).rows
    test: Test = ScoreTest(analysis.fit(outcome, adjust), treated.astype(np.float64), None, 0)
    if outcome.is_literal and not adjust and not outcome.is_weighted:
        test = _counted(outcome, treated, 0)[1]
    subject = Subject((), (*outcome.columns, *filter(None, [analysis.question.compare])), True)
    return p_value(Links(analysis).best([Route(test, 0.0)], subject, -np.inf).log_p)


class Contrast(NamedTuple):
    inside: ArmsEffect
    rest: ArmsEffect
    measure: Measure

    @property
    def effects(self) -> tuple[Estimate, Estimate]:
        return self.inside.estimates[self.measure], self.rest.estimates[self.measure]

    @property
    def centred(self) -> tuple[Estimate, Estimate]:
        """The effects on a scale on which 0 means none."""
        inside, rest = self.effects
        return (inside.log(), rest.log()) if self.measure.form == "ratio" else (inside, rest)

    @property
    def gap(self) -> Estimate:
        """How much greater the treatment's effect is in the group: a difference, or a ratio."""
        inside, rest = self.centred
        gap = Estimate.around(inside.value - rest.value, hypot(inside.error, rest.error))
        return gap.exp() if self.measure.form == "ratio" else gap
