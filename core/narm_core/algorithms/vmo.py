"""QM_VMO: Variable Mesh Optimization of a template's bounds. Numbers refer to the paper."""

from functools import partial

import numpy as np

from narm_core.algorithms.declaration import Parameter
from narm_core.algorithms.job import Job
from narm_core.algorithms.randomness import uniform
from narm_core.algorithms.template_search.driver import template_algorithm
from narm_core.algorithms.template_search.fitness import rank_members, score
from narm_core.algorithms.template_search.mesh import (
    Mesh,
    Singles,
    count_nearer,
    empty_slots,
    measure,
    new_mesh,
    occupy,
)
from narm_core.algorithms.template_search.optimiser import Optimiser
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
    progress,
)
from narm_core.arrays import Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import HIGH, LOW

_CENTRE = 0.5
_FIRST_DISPLACEMENT, _LAST_DISPLACEMENT = 1 / 10, 1 / 100
_FEWEST_FRONTIER_NODES = 2


@kernel
def _search(problem: Problem, state: SearchState, mesh: Mesh, pause_at: int) -> None:
    """Algorithm 2. Each round starts with the contraction that ends the one before."""
    tally, random, size = state.tally, state.random, mesh.size
    nodes, boxes, fitness = mesh.nodes, mesh.boxes, mesh.fitness
    if not tally[POPULATION]:
        min_support = problem.goal.min_rows / problem.goal.total
        _create_initial_mesh(random, nodes[:size], min_support)
        _find_levels(problem.axes.levels, nodes[:size], boxes)
        score(problem, state, boxes[:size], fitness)
        tally[POPULATION] = tally[NEWCOMERS] = size
    while goes_on(state, pause_at):
        done = progress(state)
        kept = _contract(mesh, random, tally[POPULATION], _distance_bound(done))
        _find_levels(problem.axes.levels, nodes[kept:size], boxes[kept:])
        score(problem, state, boxes[kept:size], fitness[kept:])
        total = _expand(mesh, random, done)
        _find_levels(problem.axes.levels, nodes[size:total], boxes[size:])
        score(problem, state, boxes[size:total], fitness[size:])
        tally[POPULATION], tally[NEWCOMERS], tally[SURVIVORS] = total, total - kept, kept
        close_iteration(state, fitness[:size])
    # A replay shows the survivors' boxes too, which contraction does not move along.
    _find_levels(problem.axes.levels, nodes[:size], boxes)


@inline_kernel
def _create_initial_mesh(random: Words, nodes: Floats, min_support: float) -> None:
    """Eq. 17: amplitudes rise evenly from node to node."""
    for i in range(len(nodes)):
        amplitude = (i + 1) * (1 - min_support) / len(nodes)
        for column in range(nodes.shape[1]):
            low = uniform(random) * (1 - amplitude)
            set_interval(nodes[i], column, low, low + amplitude)


@kernel
def _find_levels(levels: Ints, nodes: Floats, boxes: Codes) -> None:
    """Each of a column's values has an equal part of the scale, as Eq. 17 counts them.

    On a scale of the values themselves, one outlier squeezes all the others closer than delta.
    """
    for i in range(len(nodes)):
        for column in range(len(levels)):
            for bound in range(2):
                level = int(nodes[i, column, bound] * levels[column])
                boxes[i, column, bound] = min(level, levels[column] - 1)


@inline_kernel
def _expand(mesh: Mesh, random: Words, done: float) -> int:
    """Steps 1 to 3. Returns the size of the total mesh."""
    nodes, fitness, ranking = mesh.nodes, mesh.fitness, mesh.ranking
    size = total = mesh.size
    rank_members(fitness[:size], ranking, mesh.keys)
    delta, best = _distance_bound(done), ranking[0]
    for rank in range(1, size):
        node = ranking[rank]
        local = _local_extreme(mesh.distances[node], ranking[:rank], mesh.neighbours)
        if local >= 0 and fitness[local] > fitness[node]:
            near = _near_factor(fitness[node], fitness[local])
            _toward_local_extreme(random, nodes[node], nodes[local], near, delta, nodes[total])
            total += 1
        near = _near_factor(fitness[node], fitness[best])
        _toward_global_extreme(random, nodes[node], nodes[best], near, nodes[total])
        total += 1
    lacking = min(max(mesh.expansion - (total - size), _FEWEST_FRONTIER_NODES), size)
    norms, frontier = mesh.spare_fitness[:size], nodes[total : total + lacking]
    _from_frontier(nodes[:size], norms, ranking, mesh.keys, _displacement(done), frontier)
    _clip_and_order(nodes[size : total + lacking])
    return total + lacking


@inline_kernel
def _local_extreme(distances: Singles, ranked: Codes, neighbours: int) -> int:
    """The first of the ranked nodes that is among the nearest neighbours, or -1."""
    too_far = np.float32(np.inf)
    for other in ranked:
        if distances[other] < too_far:
            if count_nearer(distances, distances[other]) < neighbours:
                return int(other)
            too_far = distances[other]
    return -1


@inline_kernel
def _near_factor(fitness: float, other: float) -> float:
    """Eq. 1."""
    return 1.0 / (1.0 + abs(fitness - other))


@inline_kernel
def _toward_local_extreme(
    random: Words, node: Floats, extreme: Floats, near: float, delta: float, new: Floats
) -> None:
    """Eq. 3 and 4."""
    for column in range(len(node)):
        for bound in range(2):
            target = extreme[column, bound]
            mean = (node[column, bound] + target) / 2
            if abs(mean - target) <= delta:
                new[column, bound] = target + (2 * uniform(random) - 1) * delta
            else:
                new[column, bound] = _mean_or_nearer(random, mean, target, near)


@inline_kernel
def _distance_bound(done: float) -> float:
    """Eq. 5."""
    if done < 0.15:
        return 1 / 4
    if done < 0.3:
        return 1 / 8
    if done < 0.6:
        return 1 / 16
    return 1 / 50 if done < 0.8 else 1 / 100


@inline_kernel
def _toward_global_extreme(
    random: Words, node: Floats, extreme: Floats, near: float, new: Floats
) -> None:
    """Eq. 6."""
    for column in range(len(node)):
        for bound in range(2):
            target = extreme[column, bound]
            mean = (node[column, bound] + target) / 2
            new[column, bound] = _mean_or_nearer(random, mean, target, near)


@inline_kernel
def _mean_or_nearer(random: Words, mean: float, target: float, near: float) -> float:
    return mean if uniform(random) <= near else mean + uniform(random) * (target - mean)


@inline_kernel
def _from_frontier(
    nodes: Floats, norms: Floats, by_norm: Codes, keys: Codes, displacement: float, new: Floats
) -> None:
    """Eq. 7 to 9, measured from the centre: by turns from the outermost and innermost nodes."""
    for i in range(len(nodes)):
        norms[i] = 0.0
        for column in range(nodes.shape[1]):
            for bound in range(2):
                norms[i] += (nodes[i, column, bound] - _CENTRE) ** 2
    rank_members(norms, by_norm, keys)
    for i in range(len(new)):
        inner = i % 2 == 1
        source = nodes[by_norm[len(nodes) - 1 - i // 2 if inner else i // 2]]
        for column in range(len(source)):
            for bound in range(2):
                offset = source[column, bound] - _CENTRE
                moved = offset + displacement if offset > 0 else offset - displacement
                new[i, column, bound] = _CENTRE + (abs(moved) if inner else moved)


@inline_kernel
def _displacement(done: float) -> float:
    """Eq. 10."""
    return (_FIRST_DISPLACEMENT - _LAST_DISPLACEMENT) * (1 - done) + _LAST_DISPLACEMENT


@inline_kernel
def _clip_and_order(nodes: Floats) -> None:
    for i in range(len(nodes)):
        for column in range(nodes.shape[1]):
            set_interval(nodes[i], column, nodes[i, column, LOW], nodes[i, column, HIGH])


@inline_kernel
def _contract(mesh: Mesh, random: Words, total: int, delta: float) -> int:
    """Sort, clear, and fill up with random nodes. Returns the number of survivors."""
    nodes, order = mesh.nodes, mesh.order
    rank_members(mesh.fitness[:total], order, mesh.keys)
    kept = _clear(mesh, total, delta)
    for i in range(kept):
        copy_bounds(nodes[order[i]], mesh.spare_nodes[i])
        mesh.spare_fitness[i] = mesh.fitness[order[i]]
    for i in range(kept):
        copy_bounds(mesh.spare_nodes[i], nodes[i])
        mesh.fitness[i] = mesh.spare_fitness[i]
    for i in range(kept, mesh.size):
        draw_bounds(random, nodes[i])
        measure(mesh.slots, nodes[i], mesh.distances[i])
        occupy(mesh.slots, mesh.distances, i, nodes[i])
    return kept


@inline_kernel
def _clear(mesh: Mesh, total: int, delta: float) -> int:
    """Best first, drop each node nearer than delta to a survivor. These move up in `order`."""
    empty_slots(mesh.slots)
    kept = 0
    for rank in range(total):
        node = mesh.order[rank]
        measure(mesh.slots, mesh.nodes[node], mesh.distances[kept])
        if not count_nearer(mesh.distances[kept], np.float32(delta * delta)):
            occupy(mesh.slots, mesh.distances, kept, mesh.nodes[node])
            mesh.order[kept] = node
            kept += 1
            if kept == mesh.size:
                break
    return kept


def _playback(job: Job, problem: Problem, state: SearchState) -> Playback:
    sizes = (job.whole(name) for name in ("population", "expansion", "neighbours"))
    mesh = new_mesh(len(problem.axes.levels), *sizes)
    return Playback(partial(_search, problem, state, mesh), mesh.boxes, mesh.fitness, mesh.order)


def _candidates(job: Job, _columns: int) -> float:
    return job.whole("iterations") * max(2 * job.whole("population"), job.whole("expansion"))


_OPTIMISER = Optimiser(
    lambda job, problem, state: _playback(job, problem, state).run_until(UNLIMITED),
    "iterations",
    _candidates,
    seconds_per_candidate=1.5e-7,
)

ALGORITHM = template_algorithm(
    name="vmo",
    title="QM_VMO",
    advice="Fits the bounds of each template with a mesh of candidates that expands and contracts.",
    citation=(
        "Jaramillo, Garzás and Redchuk: Numerical Association Rule Mining from a Defined Schema "
        "Using the VMO Algorithm. Applied Sciences 11(13), 6154, 2021."
    ),
    optimiser=_OPTIMISER,
    objective="gain",
    parameters=(
        Parameter("population", "Mesh size", "P: the nodes kept in each iteration.", 24, 2, 1000),
        Parameter(
            "expansion",
            "Expansion size",
            "T: the new nodes in an iteration; frontier nodes make up what is lacking.",
            36,
            2,
            3000,
        ),
        Parameter(
            "neighbours",
            "Neighbours",
            "k: each node moves toward the best of this many nearest nodes.",
            5,
            1,
            1000,
        ),
        Parameter("iterations", "Iterations", "C: the rounds for each template.", 600, 1, 10**7),
    ),
    replay=partial(record, optimiser=_OPTIMISER, playback=_playback, unit="Iteration"),
)
