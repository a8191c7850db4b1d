"""Branch and bound over ranges of bounds: a template's best rule, with proof where it finishes."""

import numpy as np

from narm_core.algorithms.declaration import Parameter
from narm_core.algorithms.job import Job
from narm_core.algorithms.randomness import uniform
from narm_core.algorithms.template_search.driver import template_algorithm
from narm_core.algorithms.template_search.objectives import FAILING
from narm_core.algorithms.template_search.optimiser import Optimiser
from narm_core.algorithms.template_search.problem import Problem
from narm_core.algorithms.template_search.regions import (
    LEAST,
    MOST,
    Tree,
    ceiling,
    fill_box,
    is_one_box,
    new_tree,
    split,
    swap,
)
from narm_core.algorithms.template_search.state import (
    EVALUATIONS,
    PROVED,
    UNLIMITED,
    SearchState,
    close_iteration,
    goes_on,
    offer,
    progress,
)
from narm_core.arrays import Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import HIGH, LOW

_SHARE_FOR_SWEEPS = 0.5
_MOST_TRIMMED = 0.45


@kernel
def _solve(problem: Problem, state: SearchState, tree: Tree, starts: int) -> None:
    """Sweeps find a good box first: it prunes the tree, and stands if the nodes run out."""
    columns = len(tree.box)
    for start in range(starts if columns > 1 else 0):
        if progress(state) >= _SHARE_FOR_SWEEPS:
            break
        _draw_start(state.random, tree, _MOST_TRIMMED * (start + 1) / starts)
        _open_columns(tree, 0, 0)
        fitness, _ = _branch_and_bound(problem, state, tree, -np.inf)
        # Sweep the columns in turn until none of them improves the box.
        column, settled = start % columns, 0
        while settled < columns and progress(state) < _SHARE_FOR_SWEEPS:
            _open_columns(tree, column, column + 1)
            improved, _ = _branch_and_bound(problem, state, tree, fitness)
            settled = 1 if improved > fitness else settled + 1
            fitness, column = improved, (column + 1) % columns
    _open_columns(tree, 0, columns)
    _, finished = _branch_and_bound(problem, state, tree, max(state.best_fitness[0], FAILING))
    state.tally[PROVED] = finished


@inline_kernel
def _draw_start(random: Words, tree: Tree, most_trimmed: float) -> None:
    for column in range(len(tree.current)):
        stops = tree.stop_counts[column]
        tree.current[column, LOW] = int(uniform(random) * most_trimmed * stops)
        tree.current[column, HIGH] = stops - 1 - int(uniform(random) * most_trimmed * stops)


@inline_kernel
def _open_columns(tree: Tree, first: int, end: int) -> None:
    """The root: these columns take any interval, and the others keep their current one."""
    root = tree.regions[0]
    for column in range(len(root)):
        for bound in range(2):
            kept, last = tree.current[column, bound], tree.stop_counts[column] - 1
            root[column, bound, LEAST] = 0 if first <= column < end else kept
            root[column, bound, MOST] = last if first <= column < end else kept


@kernel
def _branch_and_bound(
    problem: Problem, state: SearchState, tree: Tree, floor: float
) -> tuple[float, bool]:
    """Make the root's best box the current one, if it is fitter than `floor`.

    Returns the new floor, and whether the whole region was searched.
    """
    regions, ceilings = tree.regions, tree.ceilings
    top, unscored = 0, 1
    while True:
        for node in range(top + 1 - unscored, top + 1):
            if not goes_on(state, UNLIMITED):
                return floor, False
            ceilings[node] = ceiling(problem, tree.stops, regions[node], tree.box)
            if ceilings[node] > floor and is_one_box(regions[node]):
                floor = ceilings[node]
                _make_current(state, tree, node)
            state.tally[EVALUATIONS] += 1
            close_iteration(state, state.best_fitness)
        if unscored == 2 and ceilings[top - 1] > ceilings[top]:
            # The more promising half goes first.
            swap(regions[top - 1], regions[top])
            ceilings[top - 1], ceilings[top] = ceilings[top], ceilings[top - 1]
        while ceilings[top] <= floor:
            if not top:
                return floor, True
            top -= 1
        split(regions[top], regions[top + 1])
        top, unscored = top + 1, 2


@inline_kernel
def _make_current(state: SearchState, tree: Tree, node: int) -> None:
    region = tree.regions[node]
    for column in range(len(region)):
        for bound in range(2):
            tree.current[column, bound] = region[column, bound, LEAST]
    fill_box(tree.stops, region, 0, len(region), tree.box)
    offer(state, tree.box, tree.ceilings[node])


def _optimise(job: Job, problem: Problem, state: SearchState) -> None:
    _solve(problem, state, new_tree(problem), job.whole("starts"))


def _candidates(job: Job, columns: int) -> float:
    """The nodes that a proof takes grow with the rows, and steeply with the columns."""
    return min(job.whole("nodes"), job.table.rows / 4 * 20.0 ** min(columns - 1, 8))


ALGORITHM = template_algorithm(
    name="exact",
    title="Exact search",
    advice="Proves the best bounds for each template; for small tables or few numeric columns.",
    citation="Branch and bound over ranges of bounds; this project's own.",
    optimiser=Optimiser(_optimise, "nodes", _candidates, seconds_per_candidate=1e-7, proves=True),
    objective="leverage",
    parameters=(
        Parameter(
            "nodes",
            "Nodes",
            "The most groups of rules to examine for a template before giving up the proof.",
            1_000_000,
            1000,
            10**12,
        ),
        Parameter(
            "starts",
            "Starts",
            "From how many boxes to climb, one column at a time, before the proof begins.",
            8,
            0,
            1000,
        ),
    ),
)
