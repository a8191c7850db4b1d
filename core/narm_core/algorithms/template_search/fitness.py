"""Scores and ranks candidate boxes."""

import numpy as np

from narm_core.algorithms.template_search.objectives import interval_factor, rate
from narm_core.algorithms.template_search.problem import (
    CONCLUSION,
    CONDITION,
    HITS,
    Axes,
    Problem,
)
from narm_core.algorithms.template_search.state import EVALUATIONS, SearchState, offer
from narm_core.arrays import Codes, Floats
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import HIGH, LOW
from narm_core.counting.subset_counts import count_inside

UNSCORED = -4.0
"""Below every fitness."""


@kernel
def score(problem: Problem, state: SearchState, boxes: Codes, fitness: Floats) -> None:
    """Fill in the fitness of each box; UNSCORED for those past the allowance."""
    goal = problem.goal
    allowed = min(len(boxes), state.allowance - state.tally[EVALUATIONS])
    for member in range(allowed):
        box = boxes[member]
        antecedent = consequent = both = 0
        for subset in range(CONCLUSION + 1):
            inside = count_inside(problem.subsets, subset, box)
            if subset == HITS:
                both = inside
                if both < goal.min_rows:
                    break
            elif subset == CONDITION:
                antecedent = inside + (both if problem.left_columns == len(box) else 0)
            else:
                consequent = inside
        factor = narrowness(goal.objective, problem.axes, box)
        fitness[member] = rate(goal, antecedent, consequent, both, factor)
        offer(state, box, fitness[member])
    for member in range(allowed, len(boxes)):
        fitness[member] = UNSCORED
    state.tally[EVALUATIONS] += allowed


@inline_kernel
def narrowness(objective: int, axes: Axes, box: Codes) -> float:
    """The product of the intervals' factors. An empty interval leaves it as it is."""
    product = 1.0
    for column in range(len(box)):
        low, high = np.uint64(box[column, LOW]), np.uint64(box[column, HIGH])
        if low <= high:
            scaled, starts = axes.scaled[column], axes.starts[column]
            share = (starts[high + np.uint64(1)] - starts[low]) / starts[axes.levels[column]]
            product *= interval_factor(objective, scaled[high] - scaled[low], share)
    return product


@kernel
def rank_members(fitness: Floats, order: Codes) -> None:
    """List the members best first, equals as they come.

    Counting the better members vectorises, which for a population beats any sort that branches.
    """
    for rank in range(len(fitness)):
        order[rank] = -1
    for member in range(len(fitness)):
        own, rank = fitness[member], 0
        for other in range(len(fitness)):
            rank += fitness[other] > own
        while order[rank] >= 0:
            rank += 1
        order[rank] = member
