"""Runs an optimiser for the boxes of one template, and keeps account of that work."""

import numpy as np

from narm_core.algorithms.job import Job
from narm_core.algorithms.randomness import seeded
from narm_core.algorithms.template_search.boxes import Box, goal_for, tight_box
from narm_core.algorithms.template_search.objectives import FAILING
from narm_core.algorithms.template_search.optimiser import Optimiser
from narm_core.algorithms.template_search.problem import Problem, pose
from narm_core.algorithms.template_search.state import (
    EVALUATIONS,
    ITERATIONS,
    PROVED,
    SearchState,
    new_state,
)
from narm_core.counting.scratch import Scratch
from narm_core.rules.matching import RuleRows, side_rows
from narm_core.settings import Settings
from narm_core.templates.template import Template

Names = tuple[str, ...]


def most_searches(settings: Settings) -> int:
    """How many boxes may be optimised for one template."""
    return settings.rules_per_template * (1 + settings.or_left + settings.or_right)


def item_rows(job: Job, template: Template) -> RuleRows:
    """The rows that a template's rules are judged on, and those that meet each side's items."""
    table = job.table
    names = [item.column for item in template.left_items + template.right_items if item.needs_known]
    known = np.ones(table.rows, bool)
    for name in (*names, *template.left_columns, *template.right_columns):
        if (column := table.column(name)).missing:
            known &= column.known
    left = side_rows(table, (template.left_items,)) & known
    return RuleRows(known, left, side_rows(table, (template.right_items,)) & known)


class Searcher:
    """It works on one thread, while another may read how far it is."""

    def __init__(
        self,
        job: Job,
        optimiser: Optimiser,
        template: Template,
        budget: int | None,
        points: int,
        scratch: Scratch,
    ) -> None:
        """`points` is the length of the first search's trace."""
        self._job = job
        self._optimiser = optimiser
        self._template = template
        self._budget = budget
        self._points = points
        self._scratch = scratch
        self.states: list[SearchState] = []

    @property
    def evaluations(self) -> int:
        return sum(int(state.tally[EVALUATIONS]) for state in self.states)

    @property
    def done(self) -> float:
        if not self.states:
            return 0.0
        earlier = len(self.states) - 1
        state = self.states[earlier]
        # Not the kernel `progress`: this thread must not wait while another compiles.
        tally = state.tally.tolist()
        share: float = max(
            tally[ITERATIONS] / state.iterations, tally[EVALUATIONS] / state.allowance
        )
        return (earlier + share) / most_searches(self._job.settings)

    @property
    def unproved(self) -> bool:
        """Whether the first search left it open that a better box exists."""
        return bool(self.states) and not self.states[0].tally[PROVED]

    def best_box(self, rows: RuleRows, left: Names, right: Names, min_rows: int) -> Box | None:
        """Tight intervals for the columns, if some are found that meet the thresholds."""
        prepared = self.prepare(rows, left, right, min_rows)
        if prepared is None:
            return None
        problem, state = prepared
        self._optimiser.optimise(self._job, problem, state)
        if state.best_fitness[0] <= FAILING:
            return None
        hits = rows.antecedent & rows.consequent
        return tight_box(self._job, left + right, state.best_box, hits)

    def prepare(
        self, rows: RuleRows, left: Names, right: Names, min_rows: int
    ) -> tuple[Problem, SearchState] | None:
        """None if no box can reach the support, the budget is spent or the run is stopped."""
        job, allowance = self._job, self._allowance()
        if allowance == 0 or np.count_nonzero(rows.antecedent & rows.consequent) < min_rows:
            return None
        # Ranking a long column takes a while, so a stop is heeded before each.
        columns = [job.ranks[name] for name in left + right if not job.stop.requested]
        if job.stop.requested:
            return None
        goal = goal_for(job, min_rows, int(np.count_nonzero(rows.known)))
        problem = pose(
            goal, rows.antecedent, rows.consequent, columns, len(left), job.stop, self._scratch
        )
        if job.stop.requested:
            return None
        state = new_state(
            job.stop.flag,
            seeded(job.settings.seed, (self._template, len(self.states))),
            job.whole(self._optimiser.length),
            allowance,
            len(columns),
            0 if self.states else self._points,
        )
        self.states.append(state)
        return problem, state

    def _allowance(self) -> int | None:
        """An equal part of what is left of the budget, for each search that may still come."""
        if self._budget is None:
            return None
        to_come = most_searches(self._job.settings) - len(self.states)
        return -(-(self._budget - self.evaluations) // to_come)
