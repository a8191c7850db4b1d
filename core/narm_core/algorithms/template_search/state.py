"""The state of one search: how long it may go on, how far it is, and the best box so far."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel
from narm_core.compiling.primitives import is_set

UNLIMITED = 2**62
EVALUATIONS, ITERATIONS, POINTS, POPULATION, NEWCOMERS, SURVIVORS, PROVED = range(7)


class SearchState(NamedTuple):
    """Kernels write to it as they go, so another thread can follow them."""

    stop: Bytes
    random: Words
    iterations: int
    allowance: int
    """The most candidates to score. This or `iterations` is UNLIMITED."""
    tally: Ints
    """EVALUATIONS and ITERATIONS so far; the POINTS in the trace; the size of the POPULATION,
    whose last members are the NEWCOMERS; the SURVIVORS of the one before; whether it is PROVED
    that no box is better."""
    best_box: Codes
    best_fitness: Floats
    trace: Floats
    """[point] gives the evaluations, the best fitness and the population's mean."""


def new_state(
    stop: Bytes, random: Words, iterations: int, allowance: int | None, columns: int, points: int
) -> SearchState:
    """An allowance takes the place of the number of iterations."""
    return SearchState(
        stop,
        random,
        iterations if allowance is None else UNLIMITED,
        UNLIMITED if allowance is None else allowance,
        np.zeros(PROVED + 1, np.int64),
        np.zeros((columns, 2), np.int32),
        np.array([-np.inf]),
        np.empty((points, 3)),
    )


@inline_kernel
def progress(state: SearchState) -> float:
    """From 0 to 1."""
    tally = state.tally
    return float(max(tally[ITERATIONS] / state.iterations, tally[EVALUATIONS] / state.allowance))


@inline_kernel
def goes_on(state: SearchState, pause_at: int) -> bool:
    """Whether to start another iteration; `pause_at` lets a replay go one at a time."""
    return bool(
        state.tally[ITERATIONS] < min(state.iterations, pause_at)
        and state.tally[EVALUATIONS] < state.allowance
        and not is_set(state.stop)
    )


@inline_kernel
def offer(state: SearchState, box: Codes, fitness: float) -> None:
    """Keep the box if it is the best so far."""
    if fitness > state.best_fitness[0]:
        state.best_fitness[0] = fitness
        for column in range(len(box)):
            for bound in range(2):
                state.best_box[column, bound] = box[column, bound]


@inline_kernel
def close_iteration(state: SearchState, fitness: Floats) -> None:
    """Count an iteration, and add a point to the trace when one is due.

    On the chart a rule that misses a threshold counts as 0.
    """
    state.tally[ITERATIONS] += 1
    point = state.tally[POINTS]
    if point < len(state.trace) and progress(state) * len(state.trace) >= point:
        total = 0.0
        for member in range(len(fitness)):
            total += max(fitness[member], 0.0)
        state.trace[point, 0] = state.tally[EVALUATIONS]
        state.trace[point, 1] = max(state.best_fitness[0], 0.0)
        state.trace[point, 2] = total / len(fitness)
        state.tally[POINTS] = point + 1
