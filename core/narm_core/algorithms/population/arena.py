"""A job's columns, indexed; and the way back from boxes to rules."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from narm_core.algorithms.job import Job
from narm_core.algorithms.population.evaluation import FLOOR, Population, Search
from narm_core.algorithms.population.layout import (
    LOWER,
    SIDE,
    UPPER,
    Layout,
    build_layout,
)
from narm_core.algorithms.randomness import seeded
from narm_core.algorithms.threads import in_order
from narm_core.arrays import Codes
from narm_core.conditions import Condition, Interval, Item
from narm_core.counting.bitmaps import LEFT, RIGHT, Index, build_index, new_masks
from narm_core.counting.ranks import Ranks, rank
from narm_core.rules.rule import Counts, Rule, Side
from narm_core.table.table import Column
from narm_core.templates.space import Role


@dataclass(frozen=True, eq=False)
class Arena:
    """The index's columns are the space's roles, in their order."""

    job: Job
    index: Index
    layout: Layout

    def search(self, layout: Layout, identity: object, evaluations: int) -> Search:
        """One independent search, with its own random numbers and its own budget."""
        job = self.job
        return Search(
            self.index,
            layout,
            new_masks(self.index),
            seeded(job.settings.seed, (job.settings.algorithm, identity)),
            np.array([0, evaluations], np.int64),
            job.stop.flag,
            job.min_rows,
            float(job.min_confidence),
        )

    def condition(self, column: int, low: int, high: int) -> Condition:
        role = self.job.space.roles[column]
        if role.fixed is not None:
            return role.fixed
        if not role.is_searched:
            return Item(role.name, role.column.labels[low])
        values = self.index.values[self.index.first_level[column] :]
        is_date = role.column.type == "date"
        return Interval(role.name, float(values[low]), float(values[high]), is_date)

    def rules(self, layout: Layout, population: Population) -> list[Rule]:
        """The members that meet the thresholds, in their order."""
        return [
            Rule(
                self._side(layout, box, LEFT),
                self._side(layout, box, RIGHT),
                Counts._make([*counts.tolist(), self.index.rows]),
                float(fitness),
            )
            for box, counts, fitness in zip(*population, strict=True)
            if fitness > FLOOR
        ]

    def _side(self, layout: Layout, box: Codes, side: int) -> Side:
        conditions = (
            self.condition(layout.columns[gene], box[LOWER, gene], box[UPPER, gene])
            for gene in np.flatnonzero(box[SIDE] == side)
        )
        return (tuple(conditions),)


def build_arena(job: Job) -> Arena | None:
    """Sorts the columns on all cores, and indexes them. None after a stop."""
    layout = build_layout(job)
    sorting = in_order(job, partial(_ranks_of, job), job.space.roles)
    columns = [ranks for ranks in sorting if ranks is not None]
    if job.stop.requested:
        return None
    index = build_index(columns, job.stop)
    return None if job.stop.requested else Arena(job, index, layout)


def _ranks_of(job: Job, role: Role) -> Ranks:
    if role.fixed is None:
        return job.ranks[role.name]
    codes = role.fixed.levels(role.column)
    return rank(Column(role.name, "categorical", codes, ("outside", "inside")))
