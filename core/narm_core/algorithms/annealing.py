"""QuantMiner's simulated annealing for a template's bounds, with the Metropolis rule."""

import math
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.declaration import Parameter
from narm_core.algorithms.job import Job
from narm_core.algorithms.randomness import below, uniform
from narm_core.algorithms.template_search.driver import template_algorithm
from narm_core.algorithms.template_search.fitness import score
from narm_core.algorithms.template_search.optimiser import Optimiser
from narm_core.algorithms.template_search.positions import decode, new_level_table, spread_out
from narm_core.algorithms.template_search.problem import Problem
from narm_core.algorithms.template_search.real_bounds import copy_bounds, set_interval
from narm_core.algorithms.template_search.state import (
    UNLIMITED,
    SearchState,
    close_iteration,
    goes_on,
    progress,
)
from narm_core.arrays import Codes, Floats, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import HIGH, LOW


class _Walk(NamedTuple):
    """Several solutions, each with the move that it is trying."""

    tolerance: float
    solutions: Floats
    """[solution, column, LOW or HIGH] gives a position."""
    fitness: Floats
    moved: Floats
    moved_fitness: Floats
    boxes: Codes
    level_table: Codes


@kernel
def _anneal(problem: Problem, state: SearchState, walk: _Walk) -> None:
    random, min_support = state.random, problem.goal.min_rows / problem.goal.total
    spread_out(random, walk.solutions, min_support)
    decode(problem.axes, walk.level_table, walk.solutions, walk.boxes)
    score(problem, state, walk.boxes, walk.fitness)
    while goes_on(state, UNLIMITED):
        temperature = 1 - progress(state)
        for i in range(len(walk.solutions)):
            _move(random, walk.solutions[i], temperature, walk.moved[i])
        decode(problem.axes, walk.level_table, walk.moved, walk.boxes)
        score(problem, state, walk.boxes, walk.moved_fitness)
        # Fitness has no natural unit, so a loss is weighed against the best fitness so far.
        unit = walk.tolerance * max(state.best_fitness[0], 1 / problem.goal.total)
        for i in range(len(walk.solutions)):
            if _accepts(random, walk.fitness[i] - walk.moved_fitness[i], temperature * unit):
                copy_bounds(walk.moved[i], walk.solutions[i])
                walk.fitness[i] = walk.moved_fitness[i]
        close_iteration(state, walk.fitness)


@inline_kernel
def _move(random: Words, solution: Floats, temperature: float, moved: Floats) -> None:
    """Each interval moves with probability 1/2, the further the hotter it is."""
    for column in range(len(solution)):
        step = temperature * below(random, 2)
        low = solution[column, LOW] + (uniform(random) - 0.5) * step
        high = solution[column, HIGH] + (uniform(random) - 0.5) * step
        set_interval(moved, column, low, high)


@inline_kernel
def _accepts(random: Words, loss: float, temperature: float) -> bool:
    """The Metropolis rule."""
    return loss <= 0 or uniform(random) < math.exp(-loss / temperature)


def _optimise(job: Job, problem: Problem, state: SearchState) -> None:
    size = job.whole("solutions")
    shape = (size, len(problem.axes.levels), 2)
    walk = _Walk(
        job.real("tolerance"),
        np.empty(shape),
        np.empty(size),
        np.empty(shape),
        np.empty(size),
        np.empty(shape, np.int32),
        new_level_table(problem.axes),
    )
    _anneal(problem, state, walk)


def _candidates(job: Job, _columns: int) -> float:
    return job.whole("solutions") * (job.whole("iterations") + 1)


ALGORITHM = template_algorithm(
    name="annealing",
    title="QuantMiner annealing",
    advice="The quickest way through many templates, at the price of rougher bounds.",
    citation=(
        "The simulated annealing of the QuantMiner program, by Salleb-Aouissi, Vrain and Nortet."
    ),
    optimiser=Optimiser(_optimise, "iterations", _candidates, seconds_per_candidate=1.5e-7),
    objective="quantminer",
    parameters=(
        Parameter("solutions", "Solutions", "The candidates that move side by side.", 4, 1, 1000),
        Parameter("iterations", "Iterations", "The moves of each solution.", 1000, 1, 10**8),
        Parameter(
            "tolerance",
            "Tolerance of worse moves",
            "At first, a move that loses this share of the best fitness is taken 37% of the time; "
            "0 never takes one, like QuantMiner.",
            0.05,
        ),
    ),
)
