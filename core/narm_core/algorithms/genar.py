"""GENAR: a genetic search for one rule after another, each with an interval on every column."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.population.arena import Arena
from narm_core.algorithms.population.evaluation import (
    BOTH,
    FLOOR,
    IF,
    UNFIT,
    Population,
    Search,
    copy_gene,
    count,
    is_over,
    new_population,
    within_thresholds,
)
from narm_core.algorithms.population.intervals import draw_interval, seed_from_row
from narm_core.algorithms.population.layout import SIDE, Layout, panels, preferring, repair
from narm_core.algorithms.population.mata import (
    FEWEST_GENERATIONS,
    MUTATION,
    SELECTION,
    admit_fitter,
    keep_elite,
    mark_rows,
    marked_rows,
    move,
    used_gene,
)
from narm_core.algorithms.population.parameters import AMPLITUDE_FACTOR, EVALUATIONS, POPULATION
from narm_core.algorithms.population.reporting import Generation, reported, shares
from narm_core.algorithms.randomness import below, uniform
from narm_core.arrays import Codes, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.bitmaps import LEFT, RIGHT, UNUSED, word_count
from narm_core.rules.rule import Rule


class Weights(NamedTuple):
    penalty: float
    reach: float
    """The widest interval, as a share of its column's range."""
    marks: Words
    """The rows that earlier rules cover. Their weight is 1 − penalty."""


@kernel
def score(search: Search, weights: Weights, population: Population, member: int) -> None:
    """The weight of the rows that match, as a share of all rows; UNFIT if none does."""
    counts, fitness = population.counts[member], UNFIT
    if count(search, population.boxes[member], counts):
        weight = counts[BOTH] - weights.penalty * marked_rows(search.masks, weights.marks)
        fitness = within_thresholds(search, counts, weight / search.index.rows)
    population.fitness[member] = fitness


@kernel
def draw_rule(search: Search, weights: Weights, population: Population, member: int) -> None:
    """Intervals around a random row, on every column where the row has a value."""
    box = population.boxes[member]
    for gene in range(box.shape[1]):
        box[SIDE, gene] = UNUSED
        draw_interval(search, box, gene, weights.reach)
        box[SIDE, gene] = LEFT if search.layout.permitted[gene, LEFT] else RIGHT
    repair(search.layout, box, search.state)
    seed_from_row(search, box, weights.reach)
    score(search, weights, population, member)


@inline_kernel
def cross(mother: Codes, father: Codes, children: Codes, state: Words) -> None:
    """One-point crossover."""
    point = 1 + below(state, mother.shape[1] - 1)
    for gene in range(mother.shape[1]):
        copy_gene(mother if gene < point else father, children[0], gene)
        copy_gene(father if gene < point else mother, children[1], gene)


@kernel
def breed(
    search: Search,
    weights: Weights,
    population: Population,
    size: int,
    children: Population,
    mutation: float,
) -> None:
    """Refill the population after its first `size` members by crossover, then mutate it."""
    boxes, state = population.boxes, search.state
    if size == 0:
        for member in range(len(boxes)):
            if not is_over(search):
                draw_rule(search, weights, population, member)
        return
    while size < len(boxes) and not is_over(search):
        cross(boxes[below(state, size)], boxes[below(state, size)], children.boxes, state)
        for child in range(2):
            repair(search.layout, children.boxes[child], state)
            score(search, weights, children, child)
        size = admit_fitter(children, population, size)
    for member in range(size):
        if uniform(state) < mutation and not is_over(search):
            gene = used_gene(boxes[member], state)
            move(search, boxes[member], gene, True, weights.reach)
            move(search, boxes[member], gene, False, weights.reach)
            score(search, weights, population, member)


def winner(population: Population) -> Population:
    """The member with the highest support × confidence × fitness, if any meets the thresholds."""
    able = population.take(np.flatnonzero(population.fitness > FLOOR))
    merit = able.counts[:, BOTH] ** 2 / able.counts[:, IF] * able.fitness
    return able.take(np.argsort(-merit, kind="stable")[:1])


def concluding_last(layout: Layout) -> Layout:
    """The last column that may be in Then is the conclusion; one that must be there comes first."""
    optional, can_left, can_right = layout.permitted.T
    claim = can_right * (1 + ~can_left * (1 + ~optional))
    conclusion = np.flatnonzero(claim == claim.max())[-1]
    permitted = layout.permitted.copy()
    permitted[:, RIGHT] &= ~can_left & ~optional
    permitted[layout.ties[(layout.ties == conclusion).any(axis=1)], LEFT] = False
    permitted[conclusion] = False, False, True
    return preferring(layout, permitted)


def weights_of(arena: Arena) -> Weights:
    job = arena.job
    marks = np.zeros(word_count(job.table.rows), np.uint64)
    return Weights(job.real("penalty"), 1 / job.real("amplitude_factor"), marks)


def evolve(arena: Arena) -> Iterator[Generation]:
    job, weights, size = arena.job, weights_of(arena), arena.job.whole("population")
    total = job.settings.budget or job.whole("evaluations")
    budgets = shares(total, job.whole("rules"), FEWEST_GENERATIONS * size)
    layouts = panels(concluding_last(arena.layout), job.settings.seed)
    rules: list[Rule] = []
    spent = 0
    for number, (budget, layout) in enumerate(zip(budgets, layouts, strict=False)):
        search = arena.search(layout, number, budget)
        population, children = (new_population(n, len(layout.columns)) for n in (size, 2))
        elite = 0
        while not search.is_over:
            breed(search, weights, population, elite, children, job.real("mutation"))
            population, elite = keep_elite(population, job.real("selection"))
            now = spent + search.spent
            yield Generation(now / total, now, population.fitness, rules.copy)
        spent += search.spent
        best = winner(population)
        for box in best.boxes:
            mark_rows(search, box, weights.marks)
        rules += arena.rules(layout, best)
        yield Generation(spent / total, spent, population.fitness, rules.copy)
        if job.stop.requested or np.bitwise_count(weights.marks).sum() == job.table.rows:
            return


ALGORITHM = Algorithm(
    name="genar",
    title="GENAR",
    group="baseline",
    advice="Every rule uses every column and concludes the last, so it suits narrow tables.",
    citation=(
        "J. Mata, J. L. Alvarez and J. C. Riquelme, “Mining numeric association rules with "
        "genetic algorithms”, ICANNGA 2001, 264–267."
    ),
    search=partial(reported, evolve),
    min_support=0.001,
    parameters=(
        Parameter("rules", "Rules", "How many times the search starts again.", 30, 1, 1000),
        EVALUATIONS,
        POPULATION,
        SELECTION,
        MUTATION,
        AMPLITUDE_FACTOR,
        Parameter(
            "penalty", "Overlap penalty", "The weight that a row loses once a rule covers it.", 0.7
        ),
    ),
)
