"""Runs a comparison and yields progress. The window, `narm compare` and tests all use this."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import structs

from narm_core.algorithms.fronts import hypervolume, points_of
from narm_core.algorithms.registry import algorithm_named
from narm_core.compare.comparison import Comparison, Trial
from narm_core.compare.narrowing import narrowed_to_best
from narm_core.compare.optimum import Shape, proved_optima, proving, share_of_optimum
from narm_core.compare.plan import Plan, Subject
from narm_core.compare.run_scores import score
from narm_core.errors import InputError
from narm_core.mining import finish, mine_steps, prepare
from narm_core.results import CurvePoint, Result, Run
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import build_space

Purpose: TypeAlias = Literal["run", "curve", "proof"]
"""A search is a run of the plan, or traces that run's curve, or proves the optimum."""


@dataclass(frozen=True)
class CompareProgress:
    """A snapshot. `comparison` is a new object only when a run has ended."""

    comparison: Comparison
    done: float
    subject: Subject
    settings: Settings
    """Those of the search under way."""
    purpose: Purpose


def compare_steps(
    plan: Plan, stop: Stop, threads: int | None = None
) -> Generator[CompareProgress, None, Comparison]:
    """One run at a time, so that their times can be compared. A stop keeps the finished runs."""
    runner = _Runner(plan, stop, threads)
    for subject in plan.subjects:
        planted = runner.usable_truth(subject)
        for algorithm in plan.algorithms:
            for seed in plan.seed_range:
                trial = yield from runner.trial(subject, planted, algorithm, seed)
                if stop.requested:
                    return replace(runner.so_far, stopped=True)
                runner.so_far = replace(runner.so_far, trials=(*runner.so_far.trials, trial))
    return runner.so_far


def compare(plan: Plan, threads: int | None = None) -> Comparison:
    """A whole comparison, without progress."""
    return finish(compare_steps(plan, Stop(), threads))


class _Runner:
    def __init__(self, plan: Plan, stop: Stop, threads: int | None) -> None:
        self.so_far = Comparison(plan)
        self._plan = plan
        self._stop = stop
        self._threads = threads
        self._optima: dict[tuple[Subject, str], dict[Shape, float]] = {}

    def usable_truth(self, subject: Subject) -> tuple[Rule, ...]:
        """The planted rules, unless the table was edited so that they no longer apply."""
        try:
            for rule in subject.planted:
                count_rule(subject.dataset.table, *rule.key)
        except InputError as error:
            self._remark(f"No recovery for {self._plan.name_of(subject)}: {error}")
            return ()
        return subject.planted

    def trial(
        self, subject: Subject, planted: tuple[Rule, ...], variant: str, seed: int
    ) -> Generator[CompareProgress, None, Trial]:
        settings = self._plan.settings(variant, seed)
        started = datetime.now().isoformat(timespec="seconds")
        try:
            result = yield from self._mine(subject, subject.scheme, settings, "run")
            scores = score(subject.dataset.table, result, planted, self._stop)
            curve = yield from self._curve(subject, result)
        except Exception as error:
            return Trial(subject, variant, seed, None, error=_message(error))
        if measures := self._plan.front_measures:
            scores["hypervolume"] = hypervolume(points_of(result.rules, measures))
        if self._plan.has_optimum(variant):
            optima = yield from self._proved(subject, settings)
            scores["optimum"] = share_of_optimum(result.rules, optima)
        run = Run(subject.dataset, subject.scheme, result, started)
        return Trial(subject, variant, seed, run, scores, curve)

    def _curve(
        self, subject: Subject, result: Result
    ) -> Generator[CompareProgress, None, tuple[CurvePoint, ...]]:
        """Against the candidates of the whole run, whatever the algorithm.

        A template algorithm's own curve shows the order of its templates, not how it converges.
        So this is its best rule's search, as if all templates had advanced in step.
        """
        has_templates = algorithm_named(result.settings.algorithm).uses_templates
        if not (has_templates and result.templates > 1 and result.rules):
            return result.curve
        scheme, settings = narrowed_to_best(
            result, build_space(subject.dataset.table, subject.scheme)
        )
        single = yield from self._mine(subject, scheme, settings, "curve")
        factor = result.evaluations / max(single.evaluations, 1)
        return tuple(
            structs.replace(point, evaluations=round(point.evaluations * factor))
            for point in single.curve
        )

    def _proved(
        self, subject: Subject, settings: Settings
    ) -> Generator[CompareProgress, None, dict[Shape, float]]:
        exact = proving(settings)
        key = (subject, repr(exact))
        if key not in self._optima:
            self._optima[key] = {}
            try:
                result = yield from self._mine(subject, subject.scheme, exact, "proof")
                self._optima[key] = proved_optima(result.rules)
            except Exception as error:
                self._remark(f"No optimum for {self._plan.name_of(subject)}: {_message(error)}")
        return self._optima[key]

    def _mine(
        self, subject: Subject, scheme: Scheme, settings: Settings, purpose: Purpose
    ) -> Generator[CompareProgress, None, Result]:
        # A search that fails sets its stop to end its threads, so it cannot share the user's.
        stop = self._stop.child()
        job = prepare(subject.dataset.table, scheme, settings, threads=self._threads, stop=stop)
        steps, done = mine_steps(job), 0.0
        while True:
            share = (len(self.so_far.trials) + (done if purpose == "run" else 1)) / self._plan.runs
            yield CompareProgress(self.so_far, share, subject, settings, purpose)
            try:
                done = next(steps).done
            except StopIteration as end:
                result: Result = end.value
                return result

    def _remark(self, text: str) -> None:
        if text not in self.so_far.remarks:
            self.so_far = replace(self.so_far, remarks=(*self.so_far.remarks, text))


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
