"""QuantMiner's genetic algorithm for a template's bounds."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.declaration import Parameter
from narm_core.algorithms.job import Job
from narm_core.algorithms.randomness import below, uniform
from narm_core.algorithms.template_search.driver import template_algorithm
from narm_core.algorithms.template_search.fitness import new_keys, rank_members, score
from narm_core.algorithms.template_search.optimiser import Optimiser
from narm_core.algorithms.template_search.positions import decode, new_level_table, spread_out
from narm_core.algorithms.template_search.problem import Problem
from narm_core.algorithms.template_search.real_bounds import copy_bounds, draw_bounds, set_interval
from narm_core.algorithms.template_search.replay import Playback, record
from narm_core.algorithms.template_search.state import (
    NEWCOMERS,
    POPULATION,
    SURVIVORS,
    UNLIMITED,
    SearchState,
    close_iteration,
    goes_on,
)
from narm_core.arrays import Codes, Floats, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import HIGH, LOW

_MUTATION_STEP = 0.05


class _Population(NamedTuple):
    """The unchanged survivors come first, so that all who need a score lie together."""

    children: int
    mutation: float
    renew_copies: bool
    genes: Floats
    """[individual, column, LOW or HIGH] gives a position."""
    boxes: Codes
    fitness: Floats
    order: Codes
    keys: Codes
    parents: Floats
    """The generation before, best first."""
    parent_fitness: Floats
    level_table: Codes


@kernel
def _evolve(problem: Problem, state: SearchState, population: _Population, pause_at: int) -> None:
    tally, random = state.tally, state.random
    genes, boxes, fitness = population.genes, population.boxes, population.fitness
    size = len(genes)
    survivors = size - population.children
    if not tally[POPULATION]:
        spread_out(random, genes, problem.goal.min_rows / problem.goal.total)
        decode(problem.axes, population.level_table, genes, boxes)
        score(problem, state, boxes, fitness)
        tally[POPULATION] = tally[NEWCOMERS] = size
    while goes_on(state, pause_at):
        _rank_parents(population)
        unchanged = _keep_the_better(random, population, survivors)
        for child in range(survivors, size):
            mother, father = _draw_by_rank(random, size), _draw_by_rank(random, size)
            _cross(random, population.parents[mother], population.parents[father], genes[child])
            if uniform(random) < population.mutation:
                _mutate(random, genes[child])
        decode(problem.axes, population.level_table, genes[unchanged:], boxes[unchanged:])
        score(problem, state, boxes[unchanged:], fitness[unchanged:])
        tally[NEWCOMERS], tally[SURVIVORS] = size - unchanged, survivors
        close_iteration(state, fitness)
    # A replay shows the survivors' boxes too, which selection does not move along.
    decode(problem.axes, population.level_table, genes, boxes)


@inline_kernel
def _rank_parents(population: _Population) -> None:
    rank_members(population.fitness, population.order, population.keys)
    for rank in range(len(population.order)):
        individual = population.order[rank]
        copy_bounds(population.genes[individual], population.parents[rank])
        population.parent_fitness[rank] = population.fitness[individual]


@inline_kernel
def _keep_the_better(random: Words, population: _Population, survivors: int) -> int:
    """Survivors may mutate too. Returns how many are unchanged.

    Copies of one box soon fill the population, so each gives way to a random individual.
    """
    genes, fitness = population.genes, population.parent_fitness
    unchanged, first_changed = 0, survivors
    for rank in range(survivors):
        if population.renew_copies and rank > 0 and fitness[rank] == fitness[rank - 1]:
            first_changed -= 1
            draw_bounds(random, genes[first_changed])
        elif uniform(random) < population.mutation:
            first_changed -= 1
            copy_bounds(population.parents[rank], genes[first_changed])
            _mutate(random, genes[first_changed])
        else:
            copy_bounds(population.parents[rank], genes[unchanged])
            population.fitness[unchanged] = fitness[rank]
            unchanged += 1
    return unchanged


@inline_kernel
def _draw_by_rank(random: Words, size: int) -> int:
    """The best has `size` tickets, the next one fewer, and the worst has one."""
    ticket = below(random, size * (size + 1) // 2)
    return size - 1 - int((math.sqrt(8 * ticket + 1) - 1) / 2)


@inline_kernel
def _cross(random: Words, mother: Floats, father: Floats, child: Floats) -> None:
    """Each interval copies a parent (1/8 each), or takes a bound from each (3/8 each way)."""
    for column in range(len(child)):
        eighth = below(random, 8)
        low = mother[column, LOW] if eighth < 4 else father[column, LOW]
        high = mother[column, HIGH] if (eighth == 0) | (eighth > 4) else father[column, HIGH]
        set_interval(child, column, low, high)


@inline_kernel
def _mutate(random: Words, genes: Floats) -> None:
    """Each interval moves with probability 1/2, and leans toward growing narrower."""
    for column in range(len(genes)):
        step = _MUTATION_STEP * below(random, 2)
        low = genes[column, LOW] + (uniform(random) - 0.4) * step
        high = genes[column, HIGH] + (uniform(random) - 0.6) * step
        set_interval(genes, column, low, high)


def _children(job: Job) -> int:
    return max(1, int(job.whole("population") * job.real("crossover")))


def _playback(job: Job, problem: Problem, state: SearchState) -> Playback:
    size = job.whole("population")
    shape = (size, len(problem.axes.levels), 2)
    population = _Population(
        _children(job),
        job.real("mutation"),
        bool(job.whole("renew_copies")),
        np.empty(shape),
        np.empty(shape, np.int32),
        np.empty(size),
        np.empty(size, np.int32),
        new_keys(size),
        np.empty(shape),
        np.empty(size),
        new_level_table(problem.axes),
    )
    run_until = partial(_evolve, problem, state, population)
    return Playback(run_until, population.boxes, population.fitness, population.order)


def _candidates(job: Job, _columns: int) -> float:
    size, children = job.whole("population"), _children(job)
    return size + job.whole("generations") * (children + (size - children) * job.real("mutation"))


_OPTIMISER = Optimiser(
    lambda job, problem, state: _playback(job, problem, state).run_until(UNLIMITED),
    "generations",
    _candidates,
    seconds_per_candidate=1.5e-7,
)

ALGORITHM = template_algorithm(
    name="genetic",
    title="QuantMiner genetic",
    advice="Fits the bounds of each template by breeding candidates, as QuantMiner does.",
    citation=(
        "Salleb-Aouissi, Vrain and Nortet: QuantMiner: A Genetic Algorithm for Mining "
        "Quantitative Association Rules. IJCAI 2007."
    ),
    optimiser=_OPTIMISER,
    objective="quantminer",
    parameters=(
        Parameter("population", "Population", "The candidates in a generation.", 250, 2, 2000),
        Parameter("generations", "Generations", "The rounds for each template.", 100, 1, 10**7),
        Parameter(
            "crossover",
            "Crossover rate",
            "The share of each generation, its worst, that children replace.",
            0.5,
        ),
        Parameter("mutation", "Mutation rate", "The chance that a candidate's bounds move.", 0.4),
        Parameter(
            "renew_copies",
            "Renew copies",
            "Replace a survivor that is exactly as fit as another with a random "
            "candidate. QuantMiner keeps it.",
            True,
        ),
    ),
    replay=partial(record, optimiser=_OPTIMISER, playback=_playback, unit="Generation"),
)
