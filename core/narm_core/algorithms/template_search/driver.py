"""Runs an optimiser over all of a job's templates, side by side."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, starmap

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.job import Frame, Job, Step
from narm_core.algorithms.template_search.boxes import fitness_of
from narm_core.algorithms.template_search.costs import (
    affordable_ranks,
    affordable_threads,
    template_seconds,
)
from narm_core.algorithms.template_search.curve import Curve
from narm_core.algorithms.template_search.miner import Miner
from narm_core.algorithms.template_search.objectives import OBJECTIVES
from narm_core.algorithms.template_search.optimiser import Optimiser
from narm_core.algorithms.template_search.searcher import Searcher
from narm_core.algorithms.threads import in_order
from narm_core.counting.rowsets import RowSets
from narm_core.counting.scratch import Scratch
from narm_core.rules import thresholds
from narm_core.rules.rule import Rule
from narm_core.templates.enumeration import templates
from narm_core.templates.planning import plan_templates
from narm_core.templates.template import Template

_BATCH_SECONDS = 0.01
_FEWEST_BATCHES_PER_THREAD = 16
_ITEM_CACHE_BYTES = 64 * 2**20
"""There can be a million templates that hold items alone, all of the same few items."""


@dataclass(frozen=True)
class TemplateSearch:
    """The `Algorithm.search` of a template algorithm."""

    optimiser: Optimiser

    def __call__(self, job: Job) -> Iterator[Step]:
        job = replace(job, threads=affordable_threads(job))
        job.ranks.most_kept = affordable_ranks(job)
        return _Run(job, self.optimiser).steps()


def template_algorithm(
    *,
    name: str,
    title: str,
    advice: str,
    citation: str,
    optimiser: Optimiser,
    objective: str,
    parameters: tuple[Parameter, ...],
    replay: Callable[[Job], list[Frame]] | None = None,
) -> Algorithm:
    """A declaration with what all template algorithms share; `objective` is its default."""
    return Algorithm(
        name=name,
        title=title,
        group="template",
        advice=advice,
        citation=citation,
        search=TemplateSearch(optimiser),
        parameters=parameters,
        objectives=(objective, *(other for other in OBJECTIVES if other != objective)),
        sums="rising" if optimiser.proves else "any",
        min_support=0.1,
        min_confidence=0.6,
        min_numeric=1,
        max_numeric=3,
        replay=replay,
    )


@dataclass(eq=False, slots=True)
class _Task:
    template: Template
    searcher: Searcher
    budget: int | None
    rules: list[Rule] = field(default_factory=list)
    counted: int = 0
    """1 once a template without a searched column has been scored."""
    finished: bool = False

    @property
    def evaluations(self) -> int:
        return self.counted or self.searcher.evaluations

    @property
    def done(self) -> float:
        return 1.0 if self.finished else self.searcher.done


class _Run:
    def __init__(self, job: Job, optimiser: Optimiser) -> None:
        self._job = job
        self._optimiser = optimiser
        plan = plan_templates(job.space, job.settings, job.stop)
        self._count = plan.templates
        self._items = RowSets(job.table, job.ranks, _ITEM_CACHE_BYTES)
        self._scratch = Scratch()
        self._curve = Curve(self._count)
        self._pending: list[list[_Task]] = []
        self._done = 0.0
        self._evaluations = self._unproved = self._unfunded = 0
        self._latest = Step(0.0, 0, notes=plan.notes, templates=self._count)

    def steps(self) -> Iterator[Step]:
        yield self._latest
        if not self._count:
            yield Step(1.0, 0)
            return
        for batch in in_order(self._job, self._mine, self._batches()):
            yield self._waiting() if batch is None else self._collected(batch)
        done = self._latest.done if self._job.stop.requested else 1.0
        yield Step(done, self._evaluations, notes=self._notes(), templates=self._count)

    def _batches(self) -> Iterator[list[_Task]]:
        """Quick templates go to a thread several at a time, which changes no result."""
        job = self._job
        quick = _BATCH_SECONDS / template_seconds(job, self._optimiser, self._count)
        size = max(1, min(int(quick), self._count // (job.threads * _FEWEST_BATCHES_PER_THREAD)))
        tasks = starmap(self._task, enumerate(templates(job.space, job.settings, job.stop)))
        while batch := list(islice(tasks, size)):
            self._pending.append(batch)
            yield batch

    def _task(self, number: int, template: Template) -> _Task:
        budget = self._job.settings.budget
        if budget is not None:
            budget = budget // self._count + (number < budget % self._count)
        points = self._curve.points_per_search
        searcher = Searcher(self._job, self._optimiser, template, budget, points, self._scratch)
        return _Task(template, searcher, budget)

    def _mine(self, batch: list[_Task]) -> list[_Task]:
        job = self._job
        for task in batch:
            if job.stop.requested:
                break
            if task.template.left_columns or task.template.right_columns:
                task.rules = Miner(job, task.template, task.searcher).rules(self._optimiser.proves)
            elif task.budget != 0:
                task.rules, task.counted = self._item_rules(task.template), 1
            task.finished = not job.stop.requested
        return batch

    def _item_rules(self, template: Template) -> list[Rule]:
        job, left, right = self._job, (template.left_items,), (template.right_items,)
        counts = self._items.counts(left, right)
        if not thresholds.meets(counts, job.min_support, job.min_confidence):
            return []
        fitness = fitness_of(job, counts, ())
        return [Rule(left, right, counts, fitness, self._optimiser.proves)]

    def _collected(self, batch: list[_Task]) -> Step:
        self._pending.remove(batch)
        for task in batch:
            evaluations = task.evaluations
            self._curve.follow(task.searcher.states)
            self._curve.finish(evaluations, task.rules)
            self._evaluations += evaluations
            self._done += task.done
            self._unproved += task.searcher.unproved
            self._unfunded += task.budget == 0
        added = tuple(rule for task in batch for rule in task.rules)
        return self._step(self._done, self._evaluations, added)

    def _waiting(self) -> Step:
        tasks = [task for batch in self._pending for task in batch]
        self._curve.follow(tasks[0].searcher.states)
        done = self._done + sum(task.done for task in tasks)
        return self._step(done, self._evaluations + sum(task.evaluations for task in tasks), ())

    def _step(self, done: float, evaluations: int, added: tuple[Rule, ...]) -> Step:
        """Only some steps look into the running templates, and the others must not fall back."""
        self._latest = Step(
            max(done / self._count, self._latest.done),
            max(evaluations, self._latest.evaluations),
            added,
            curve=self._curve.take(),
            templates=self._count,
        )
        return self._latest

    def _notes(self) -> tuple[str, ...]:
        notes = []
        if self._unfunded:
            notes.append(
                f"The budget left {self._unfunded:,} of the {self._count:,} templates untried. "
                "Raise it, or narrow the template."
            )
        if self._optimiser.proves and self._unproved and not self._job.stop.requested:
            notes.append(
                f"For {self._unproved:,} of the {self._count:,} templates the search reached its "
                "limit, so a better rule may exist. Allow more nodes to prove those too."
            )
        return tuple(notes)
