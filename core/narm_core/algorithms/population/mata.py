"""What GAR and GENAR share: both are by Mata, Alvarez and Riquelme."""

import math

import numpy as np

from narm_core.algorithms.declaration import Parameter
from narm_core.algorithms.population.evaluation import (
    UNFIT,
    Population,
    Search,
    copy_member,
    count_rows,
)
from narm_core.algorithms.population.intervals import bounds_of, redraw_label, set_bounds
from narm_core.algorithms.population.layout import SIDE
from narm_core.algorithms.randomness import below, uniform
from narm_core.arrays import Codes, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import popcount
from narm_core.counting.bitmaps import LEFT, RIGHT, UNUSED

FEWEST_GENERATIONS = 10
"""A small budget goes to fewer restarts rather than to shorter ones."""

SELECTION = Parameter("selection", "Elite", "The share of the fittest that live on.", 0.25)
MUTATION = Parameter("mutation", "Mutation", "The chance that a member mutates.", 0.1)


def keep_elite(population: Population, selection: float) -> tuple[Population, int]:
    """The population with its fittest first, and how many of them live on."""
    size = len(population.fitness)
    alive = int(np.count_nonzero(population.fitness > UNFIT))
    return population.take(population.ranking()), min(
        math.ceil(selection * size) + 1, size - 1, alive
    )


@kernel
def move(search: Search, box: Codes, gene: int, moves_low: bool, reach: float) -> None:
    """A coin widens or narrows the interval at one bound. No interval grows past `reach`."""
    if not search.layout.numeric[gene]:
        redraw_label(search, box, gene)
        return
    low, high = bounds_of(search, box, gene)
    moved, still = (low, high) if moves_low else (high, low)
    farthest = max(high - reach, 0.0) if moves_low else min(low + reach, 1.0)
    goal = farthest if below(search.state, 2) else still
    set_bounds(search, box, gene, still, moved + uniform(search.state) * (goal - moved))


@inline_kernel
def used_gene(box: Codes, state: Words) -> int:
    """Any gene of the rule."""
    while True:
        gene = below(state, box.shape[1])
        if box[SIDE, gene] != UNUSED:
            return gene


@inline_kernel
def marked_rows(masks: Words, marks: Words) -> int:
    """How many rows of the box that was counted last are marked."""
    marked = 0
    for word in range(len(marks)):
        marked += popcount(masks[LEFT, word] & masks[RIGHT, word] & marks[word])
    return marked


def mark_rows(search: Search, box: Codes, marks: Words) -> None:
    count_rows(search, box, np.zeros(4, np.int64))
    marks |= search.masks[LEFT] & search.masks[RIGHT]


@inline_kernel
def admit_fitter(children: Population, population: Population, size: int) -> int:
    """The fitter of two children joins, if it matches a row. Returns the new size."""
    fitter = int(children.fitness[1] > children.fitness[0])
    if children.fitness[fitter] == UNFIT:
        return size
    copy_member(children, fitter, population, size)
    return size + 1
