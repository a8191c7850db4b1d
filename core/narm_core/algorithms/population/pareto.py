"""Ranking by several objectives at once. All of them are maximised."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from narm_core.algorithms.population.evaluation import (
    FLOOR,
    UNFIT,
    Population,
    Search,
    copy_member,
    new_population,
    rule_key,
    within_thresholds,
)
from narm_core.algorithms.population.layout import SIDE
from narm_core.arrays import Codes, Floats, Ints, Mask, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.bitmaps import RIGHT, UNUSED


class Rated(NamedTuple):
    """A population, with each member's objectives."""

    members: Population
    objectives: Floats

    def take(self, members: Ints) -> "Rated":
        return Rated(self.members.take(members), self.objectives[members])

    def joined(self, other: "Rated") -> "Rated":
        members = Population(*end_to_end(self.members, other.members))
        return Rated(members, np.concatenate([self.objectives, other.objectives]))


def end_to_end(ones: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    """Each array of one population, followed by its like in another."""
    return [np.concatenate(pair) for pair in zip(ones, others, strict=True)]


def new_rated(size: int, genes: int, objectives: int) -> Rated:
    return Rated(new_population(size, genes), np.zeros((size, objectives)))


@kernel
def copy_rated(source: Rated, member: int, target: Rated, place: int) -> None:
    copy_member(source.members, member, target.members, place)
    for objective in range(source.objectives.shape[1]):
        target.objectives[place, objective] = source.objectives[member, objective]


@inline_kernel
def comprehensibility(box: Codes) -> float:
    """ln(1 + |Y|) / ln(1 + |X| + |Y|), which favours a short If."""
    right = total = 0
    for gene in range(box.shape[1]):
        right += box[SIDE, gene] == RIGHT
        total += box[SIDE, gene] != UNUSED
    return math.log(1.0 + right) / math.log(1.0 + total)


@inline_kernel
def constrain(search: Search, counts: Ints, objectives: Floats, fitness: float) -> float:
    """Like `within_thresholds`. A penalty replaces every objective too, so it is dominated."""
    fitness = within_thresholds(search, counts, fitness)
    if fitness <= FLOOR:
        for objective in range(len(objectives)):
            objectives[objective] = fitness
    return fitness


@inline_kernel
def dominates(one: Floats, other: Floats) -> bool:
    """No worse in any objective, and better in some."""
    better = worse = False
    for objective in range(len(one)):
        better |= one[objective] > other[objective]
        worse |= one[objective] < other[objective]
    return better and not worse


@kernel
def fill_dominance(ones: Floats, others: Floats, table: Mask) -> None:
    for one in range(len(ones)):
        for other in range(len(others)):
            table[one, other] = dominates(ones[one], others[other])


def dominance(ones: Floats, others: Floats) -> Mask:
    """[one, other] says whether the one dominates the other."""
    table = np.empty((len(ones), len(others)), bool)
    fill_dominance(ones, others, table)
    return table


@kernel
def fill_keys(boxes: Codes, keys: Words) -> None:
    for member in range(len(boxes)):
        keys[member] = rule_key(boxes[member])


def front_members(rated: Rated) -> Ints:
    """The members that no other dominates; of those that are the same rule, the first."""
    alive = np.flatnonzero(rated.members.fitness > UNFIT)
    objectives = rated.objectives[alive]
    front = alive[~dominance(objectives, objectives).any(axis=0)]
    keys = np.empty(len(front), np.uint64)
    fill_keys(rated.members.boxes[front], keys)
    return front[np.sort(np.unique(keys, return_index=True)[1])]


def crowded_order(objectives: Floats) -> Ints:
    """The members by front, and within a front the least crowded first, as in NSGA-II."""
    table = dominance(objectives, objectives)
    dominated_by = table.sum(axis=0)
    fronts, room = np.zeros(len(objectives), np.int64), np.zeros(len(objectives))
    fill_fronts(table, dominated_by, fronts)
    for values in objectives.T:
        order = np.lexsort((values, fronts))
        same_front = fronts[order[2:]] == fronts[order[:-2]]
        gaps = np.full(len(order), np.inf)
        gaps[1:-1][same_front] = (values[order[2:]] - values[order[:-2]])[same_front]
        room[order] += gaps
    return np.lexsort((-room, fronts))


@kernel
def fill_fronts(table: Mask, dominated_by: Ints, fronts: Ints) -> None:
    """Peel off one front after another, numbered from 1, into zeroed `fronts`."""
    front = placed = 0
    while placed < len(fronts):
        front += 1
        for member in range(len(fronts)):
            if fronts[member] == 0 and dominated_by[member] == 0:
                fronts[member] = front
                placed += 1
        for member in range(len(fronts)):
            if fronts[member] == front:
                for other in range(len(fronts)):
                    dominated_by[other] -= table[member, other]
