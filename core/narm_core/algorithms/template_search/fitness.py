"""Scores and ranks candidate boxes."""

import numpy as np

from narm_core.algorithms.template_search.objectives import QUANTMINER, interval_factor, rate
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
from narm_core.compiling.primitives import LANES, lanes_between, popcount
from narm_core.counting.ranks import HIGH, LOW
from narm_core.counting.subset_counts import count_inside

UNSCORED = -4.0
"""Below every fitness."""
_LEAST_KEY = -(2**31)


@kernel
def score(problem: Problem, state: SearchState, boxes: Codes, fitness: Floats) -> None:
    """Fill in the fitness of each box; UNSCORED for those past the allowance."""
    goal = problem.goal
    allowed = min(len(boxes), state.allowance - state.tally[EVALUATIONS])
    # In a loop of their own, these reads from all over a long column need not wait in line.
    for member in range(allowed):
        fitness[member] = narrowness(goal.objective, problem.axes, boxes[member])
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
        fitness[member] = rate(goal, antecedent, consequent, both, fitness[member])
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
            scaled, starts, share = axes.scaled[column], axes.starts[column], 0.0
            if objective == QUANTMINER:
                share = (starts[high + np.uint64(1)] - starts[low]) / starts[axes.levels[column]]
            product *= interval_factor(objective, scaled[high] - scaled[low], share)
    return product


def new_keys(members: int) -> Codes:
    """Working space for `rank_members`."""
    return np.empty(members + LANES, np.int32)


@kernel
def rank_members(fitness: Floats, order: Codes, keys: Codes) -> None:
    """List the members best first, equals as they come.

    Counting the better members in single precision takes few vector instructions, which for a
    population beats any sort that branches. An insertion sort then parts those that looked equal.
    """
    size = len(fitness)
    for member in range(size):
        bits = np.int64(np.float32(fitness[member]).view(np.int32))
        keys[member], order[member] = bits if bits >= 0 else _LEAST_KEY - bits, -1
    for spare in range(size, size + LANES):
        keys[spare] = _LEAST_KEY
    for member in range(size):
        rank = 0
        for start in range(0, size, LANES):
            rank += popcount(lanes_between(keys, start, keys[member] + 1, -_LEAST_KEY - 1))
        first = rank
        while order[np.uint64(rank)] >= 0:
            rank += 1
        while rank > first and fitness[order[rank - 1]] < fitness[member]:
            order[rank] = order[rank - 1]
            rank -= 1
        order[np.uint64(rank)] = member
