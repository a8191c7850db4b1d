"""A run as an answer: each rule's effect, and the summary. Both are worked out when first asked.

Nothing here is stored, since all of it follows from the run and its table.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from narm_core.algorithms.emptiness import why_uncertain
from narm_core.answer import wording
from narm_core.answer.asking import question_text
from narm_core.answer.comparing import Comparer
from narm_core.answer.drivers import MOST_DRIVERS, Driver, Drivers
from narm_core.answer.effects import Effect
from narm_core.answer.estimates import mean_of
from narm_core.answer.known import Relation, known_relations
from narm_core.answer.outcome import Outcome, explained_role, outcome_asked
from narm_core.answer.prediction import is_supported
from narm_core.answer.treatment import arms_in
from narm_core.holdout import Explained, explained_on_held_out_rows
from narm_core.results import Run
from narm_core.rules.rule import Rule, RuleKey, conditions_of
from narm_core.rules.text import percent
from narm_core.stopping import Stop
from narm_core.table.design.guess import design_of
from narm_core.table.words import counted
from narm_core.templates.question import arms_of
from narm_core.templates.space import Space, build_space

_MOST_CLASSES = 6
_RELATIONS_SHOWN = 12
_GIVEAWAYS_SHOWN = 3
_ANSWERS_KEPT = 3


class Finding(NamedTuple):
    """A column that matters, in words."""

    driver: Driver
    values: list[str]
    """Of its points."""
    span: str
    """Its lowest and its highest point."""
    caution: str
    about: str
    """The value that its points are the rate of, where the findings differ in that."""

    @property
    def levels(self) -> str:
        """Every point."""
        pairs = zip(self.values, self.driver.points, strict=True)
        return "; ".join(f"{value} ({point.label})" for value, point in pairs)


@dataclass(frozen=True)
class Summary:
    """Only the question and what is known are there, unless one column is explained."""

    question: str
    known: tuple[Relation, ...]
    outcome: Outcome | None = None
    baseline: str = ""
    """How common, or how high, the outcome is in all."""
    measure: str = ""
    """What the findings' values are."""
    findings: tuple[Finding, ...] = ()
    giveaways: tuple[str, ...] = ()

    @property
    def giveaway_text(self) -> str:
        if not self.giveaways or self.outcome is None:
            return ""
        verb = "all but gives" if len(self.giveaways) == 1 else "each all but give"
        return (
            f"{wording.joined(self.giveaways)} {verb} {self.outcome.column} away. That may "
            "be the finding, or only the same thing measured twice, or a result of it."
        )

    def known_text(self, most: int = _RELATIONS_SHOWN) -> str:
        if not self.known:
            return ""
        more = len(self.known) - most
        texts = [relation.text for relation in self.known[:most]]
        texts += [f"and {more:,} more"] if more > 0 else []
        return f"Columns that repeat others: {'; '.join(texts)}."


class Answer:
    def __init__(self, run: Run) -> None:
        self.table, self.scheme, self._result = run.dataset.table, run.scheme, run.result
        self.comparer = Comparer(self.table, self.scheme)
        self._effects: dict[RuleKey, Effect] = {}
        self._explained: list[Explained | None] = []

    def effect(self, rule: Rule) -> Effect:
        """The rule's counts must be those of the run's table."""
        if rule.key not in self._effects:
            self._effects[rule.key] = Effect(self.comparer, rule)
        return self._effects[rule.key]

    @cached_property
    def question(self) -> str:
        return question_text(self.table, self.scheme)

    @cached_property
    def _space(self) -> Space:
        return build_space(self.table, self.scheme)

    @cached_property
    def _believed(self) -> list[Rule]:
        return list(filter(is_supported, self._result.rules))

    @cached_property
    def _has_uncertain_rules(self) -> bool:
        rules = (*self._result.rules, *self._result.set_aside)
        return any(rule.evidence and rule.evidence.verdict == "uncertain" for rule in rules)

    @cached_property
    def outcomes(self) -> tuple[Outcome, ...]:
        """The one that is explained; of a column with many values, those that are concluded."""
        if (role := explained_role(self._space)) is None:
            return ()
        first = outcome_asked(role, self._believed)
        if role.column.type != "categorical" or np.count_nonzero(role.column.label_counts) < 3:
            return (first,)
        others = (Outcome(rule.consequent) for rule in self._believed)
        return tuple(dict.fromkeys([first, *others]))[:_MOST_CLASSES]

    @property
    def is_to_a_question(self) -> bool:
        return bool(self.outcomes or self.scheme.question.adjust)

    @cached_property
    def summary(self) -> Summary:
        used = {role.name for role in self._space.roles}
        known = [r for r in known_relations(self.table) if r.columns <= used]
        if not self.outcomes:
            return Summary(self.question, tuple(known))
        outcome = self.outcomes[0]
        known.sort(key=lambda relation: outcome.column not in relation.columns)
        open_to_if = [r.name for r in self._space.roles if r.can_left and r.name != outcome.column]
        conditions = [c for rule in self._believed for c in conditions_of(rule.antecedent)]
        drivers = Drivers(self.comparer, self.outcomes, open_to_if, conditions)
        if self.scheme.question.compare is not None:
            ranked, giveaways = list(map(drivers.driver, drivers.in_rules[:MOST_DRIVERS])), []
        else:
            # No column is said to matter more surely than the rules do.
            ranked = drivers.ranked() if conditions or self._has_uncertain_rules else []
            if not conditions:
                ranked = [driver._replace(is_doubtful=True) for driver in ranked]
            giveaways = drivers.giveaways[:_GIVEAWAYS_SHOWN] if conditions else []
        return Summary(
            self.question,
            tuple(known),
            outcome,
            self._baseline(outcome),
            self._measure(outcome),
            tuple(map(self._finding, ranked)),
            tuple(giveaways),
        )

    def _measure(self, outcome: Outcome) -> str:
        if self.scheme.question.compare is not None:
            arms = arms_of(self.table, self.scheme.question)
            return f"The difference that {arms.column} = {arms.treated} makes"
        what = f"one value of {outcome.column}" if len(self.outcomes) > 1 else outcome.text
        adjust = self.scheme.question.adjust
        adjusted = f", adjusted for {wording.joined(adjust)}" if adjust else ""
        return f"{'Mean' if outcome.is_mean else 'Rate'} of {what}{adjusted}"

    def _baseline(self, outcome: Outcome) -> str:
        values = self.comparer.values(outcome)
        known = values[~np.isnan(values)]
        rows = counted(len(known), "row")
        if self.scheme.question.compare is not None:
            arms = arms_in(self.comparer, outcome, ~np.isnan(values))
            text = wording.arms_text(arms, outcome, arms_of(self.table, self.scheme.question))
            rows = counted(arms.treated_rows + arms.control_rows, "row")
            return f"In all {rows}, {wording.subject(outcome)} {text}."
        if outcome.is_mean:
            # The ends only set the number of digits.
            middles = mean_of(known), np.median(known / 2) * 2
            mean, median, *_ = wording.amounts(*middles, *np.quantile(known / 2, (0.1, 0.9)) * 2)
            return f"{outcome.column} averages {mean} (median {median}) in {rows}."
        shares = (
            f"{percent(np.nanmean(self.comparer.values(other)))} have {other.text}"
            for other in self.outcomes
        )
        return f"Of {rows}, {wording.joined(tuple(shares))}."

    def _finding(self, driver: Driver) -> Finding:
        values = [point.value for point in driver.points]
        if self.scheme.question.compare is None:
            texts = wording.levels_text(driver.outcome, *values)
        else:
            texts = wording.differences_text(driver.outcome, *values)
        first, last = (
            f"{texts[driver.points.index(point)]} ({point.label})" for point in driver.extremes
        )
        about = driver.outcome.text if len(self.outcomes) > 1 else ""
        caution = wording.confounder_label(driver.confounder)
        if driver.confounder and driver.adds and not driver.confounder.is_reversed:
            caution = f"partly {driver.confounder.column}"
        if driver.is_hidden:
            caution = "shows only beside other columns"
        if driver.is_doubtful:
            caution = "; ".join(filter(None, ("uncertain", caution)))
        return Finding(driver, texts, f"{about} from {first} to {last}".lstrip(), caution, about)

    def explained(self, stop: Stop | None = None) -> Explained | None:
        """This takes a second search, so it is only done for Auto, which is quick."""
        result = self._result
        is_open = result.settings.algorithm == "auto" and self.scheme.question.compare is None
        if not self._explained and is_open and self.outcomes and self._believed:
            found = explained_on_held_out_rows(self.comparer, result.settings, self.outcomes, stop)
            if stop is None or not stop.requested:
                self._explained = [found]
        return self._explained[0] if self._explained else None

    @property
    def why_no_rule(self) -> str:
        """Empty if one is supported."""
        if not self.outcomes or self._believed or not self._result.evaluations:
            return ""
        if self._has_uncertain_rules:
            return why_uncertain(design_of(self.table))
        return _NO_RULE if self.scheme.question.compare is None else _NO_GROUP

    def lead(self, explained: Explained | None) -> list[str]:
        """The sentences that follow the question."""
        sentences = list(filter(None, (self.summary.baseline, self.why_no_rule)))
        if explained is not None:
            adjust = self.scheme.question.adjust
            first, *others = self.outcomes
            concluded = first.then[0][0]
            what = (
                f"the variation in {concluded.subject(concluded.column) if others else first.text}"
            )
            what += f" that is left after {wording.joined(adjust)}" if adjust else ""
            share = f"{explained.share:.0%}" if explained.share >= 0.01 else "under 1%"
            apart = (
                f"Without {wording.joined(explained.without)}, rules" if explained.without else ""
            )
            sentences.append(
                f"{apart or 'Rules'} like these explain {share} of {what}, on "
                f"{counted(explained.rows, 'row')} that were held out to test them."
            )
        return sentences

    def lines(self) -> Sequence[str]:
        """The whole summary as plain text."""
        summary = self.summary
        findings = [
            f"  {found.driver.column}: {found.span}" + (f"; {found.caution}" * bool(found.caution))
            for found in summary.findings
        ]
        lines = [summary.question, *self.lead(self.explained())]
        lines += (
            [f"{summary.measure}, along the columns that matter:", *findings] if findings else []
        )
        return [line for line in (*lines, summary.giveaway_text, summary.known_text()) if line]


_NO_RULE = "No rule about it stands out from chance."
_NO_GROUP = "No group differs from that by more than chance can explain."
_ANSWERS: WeakKeyDictionary[Run, Answer] = WeakKeyDictionary()
_ANSWERING = Lock()


def answer_to(run: Run) -> Answer:
    """Only the latest few are kept, since each holds arrays as long as its table."""
    with _ANSWERING:
        _ANSWERS[run] = answer = _ANSWERS.pop(run, None) or Answer(run)
        for earlier in list(_ANSWERS)[:-_ANSWERS_KEPT]:
            del _ANSWERS[earlier]
    return answer
