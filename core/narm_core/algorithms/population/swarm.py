"""The particles of MOPAR, which ga-pso uses too.

A position has the shape of a box, and every coordinate is in [0, 1]: a role that stands for a
side, and the places of two bounds. A category's label is its first place, cut into equal parts.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from narm_core.algorithms.declaration import Parameter
from narm_core.algorithms.job import Job
from narm_core.algorithms.population.arena import Arena
from narm_core.algorithms.population.evaluation import (
    BOTH,
    IF,
    LIMIT,
    THEN,
    UNFIT,
    UNLIMITED,
    Search,
    count,
    is_over,
)
from narm_core.algorithms.population.intervals import bounds_of, seed_from_row, set_bounds
from narm_core.algorithms.population.layout import (
    LOWER,
    SIDE,
    UPPER,
    repair,
    repair_sides,
    side_for,
    used_share,
)
from narm_core.algorithms.population.pareto import (
    Rated,
    comprehensibility,
    constrain,
    dominates,
    end_to_end,
    new_rated,
)
from narm_core.algorithms.population.reporting import Generation
from narm_core.algorithms.randomness import below, uniform
from narm_core.arrays import Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.bitmaps import LEFT, UNUSED, level_count

OBJECTIVES = 3
_RANDOM_DRAWS = 10
_REACH_AROUND_ROW = 0.5

PARAMETERS = (
    Parameter("particles", "Particles", "The size of the swarm.", 50, 4, 1000),
    Parameter("iterations", "Iterations", "How many times the swarm moves.", 200, 1, 100_000),
    Parameter("archive", "Archive", "The most rules to keep.", 50, 1, 1000),
    Parameter("inertia", "Inertia", "The share of its velocity that a particle keeps.", 0.63),
    Parameter("own_pull", "Own pull", "The pull of a particle's own best.", 2.0, 0, 4),
    Parameter("leader_pull", "Leader's pull", "The pull of a rule in the archive.", 2.0, 0, 4),
    Parameter(
        "velocity_limit",
        "Velocity limit",
        "A column's range is divided by this to give the longest step.",
        3.83,
        1,
        100,
    ),
)


class Flight(NamedTuple):
    inertia: float
    own_pull: float
    leader_pull: float
    longest_step: float


def flight_of(job: Job) -> Flight:
    pulls = job.real("own_pull"), job.real("leader_pull")
    return Flight(job.real("inertia"), *pulls, 1 / job.real("velocity_limit"))


class Swarm(NamedTuple):
    rated: Rated
    positions: Floats
    velocities: Floats
    best_positions: Floats
    best_objectives: Floats
    improvements: Ints
    """How many of its own earlier bests, one after another, a particle's best dominates."""

    def take(self, particles: Ints) -> "Swarm":
        parts: list[Any] = [part[particles] for part in self[1:]]
        return Swarm(self.rated.take(particles), *parts)

    def joined(self, other: "Swarm") -> "Swarm":
        return Swarm(self.rated.joined(other.rated), *end_to_end(self[1:], other[1:]))


def new_swarm(size: int, genes: int) -> Swarm:
    return Swarm(
        new_rated(size, genes, OBJECTIVES),
        np.zeros((size, 3, genes)),
        np.zeros((size, 3, genes)),
        np.zeros((size, 3, genes)),
        np.full((size, OBJECTIVES), UNFIT),
        np.zeros(size, np.int64),
    )


@kernel
def decode(search: Search, position: Floats, box: Codes) -> None:
    """The nearest box that the scheme allows. A role that had to change is written back."""
    layout, share = search.layout, used_share(search.layout)
    for gene in range(box.shape[1]):
        box[SIDE, gene] = side_for(position[SIDE, gene], share)
    repair_sides(layout, box[SIDE], search.state)
    for gene in range(box.shape[1]):
        if box[SIDE, gene] != side_for(position[SIDE, gene], share):
            position[SIDE, gene] = _role_for(box[SIDE, gene], share, uniform(search.state))
        if box[SIDE, gene] != UNUSED and layout.numeric[gene]:
            set_bounds(search, box, gene, position[LOWER, gene], position[UPPER, gene])
        elif box[SIDE, gene] != UNUSED:
            labels = level_count(search.index, layout.columns[gene])
            box[LOWER, gene] = box[UPPER, gene] = min(
                int(position[LOWER, gene] * labels), labels - 1
            )
    repair(layout, box, search.state)


@inline_kernel
def _role_for(side: int, share: float, within: float) -> float:
    return share + within * (1 - share) if side == UNUSED else (side - LEFT + within) * share / 2


@inline_kernel
def _encode(search: Search, box: Codes, position: Floats) -> None:
    layout = search.layout
    for gene in range(box.shape[1]):
        position[SIDE, gene] = _role_for(box[SIDE, gene], used_share(layout), uniform(search.state))
        if box[SIDE, gene] != UNUSED and layout.numeric[gene]:
            position[LOWER, gene], position[UPPER, gene] = bounds_of(search, box, gene)
        elif box[SIDE, gene] != UNUSED:
            labels = level_count(search.index, layout.columns[gene])
            position[LOWER, gene] = (box[LOWER, gene] + 0.5) / labels


@kernel
def score(search: Search, rated: Rated, particle: int) -> bool:
    """Confidence, comprehensibility and interestingness; the fitness is their mean."""
    box, counts = rated.members.boxes[particle], rated.members.counts[particle]
    objectives = rated.objectives[particle]
    if not count(search, box, counts):
        rated.members.fitness[particle] = objectives[0] = objectives[1] = objectives[2] = UNFIT
        return False
    both = counts[BOTH]
    objectives[0] = both / counts[IF]
    objectives[1] = comprehensibility(box)
    objectives[2] = objectives[0] * both / counts[THEN] * (1 - both / search.index.rows)
    mean = (objectives[0] + objectives[1] + objectives[2]) / OBJECTIVES
    rated.members.fitness[particle] = constrain(search, counts, objectives, mean)
    return True


@kernel
def remember_best(search: Search, swarm: Swarm, particle: int) -> None:
    """A particle's best gives way to a position that dominates it; by a coin if neither does."""
    objectives, best = swarm.rated.objectives[particle], swarm.best_objectives[particle]
    if dominates(objectives, best):
        swarm.improvements[particle] += best[0] > UNFIT
    elif dominates(best, objectives) or below(search.state, 2):
        return
    else:
        swarm.improvements[particle] = 0
    for objective in range(OBJECTIVES):
        best[objective] = objectives[objective]
    for field in range(3):
        for gene in range(swarm.positions.shape[2]):
            swarm.best_positions[particle, field, gene] = swarm.positions[particle, field, gene]


@inline_kernel
def draw_gene(position: Floats, gene: int, state: Words) -> None:
    position[SIDE, gene], position[LOWER, gene] = uniform(state), uniform(state)
    position[UPPER, gene] = position[LOWER, gene] + uniform(state) * (1 - position[LOWER, gene])


@kernel
def scatter(search: Search, flight: Flight, swarm: Swarm) -> None:
    """Random positions, redrawn until a row matches; at last around a real row."""
    for particle in range(len(swarm.positions)):
        position, box = swarm.positions[particle], swarm.rated.members.boxes[particle]
        for attempt in range(2 * _RANDOM_DRAWS):
            if is_over(search):
                return
            for gene in range(box.shape[1]):
                draw_gene(position, gene, search.state)
            decode(search, position, box)
            if attempt >= _RANDOM_DRAWS:
                seed_from_row(search, box, _REACH_AROUND_ROW)
                _encode(search, box, position)
            if score(search, swarm.rated, particle):
                break
        for field in range(3):
            for gene in range(box.shape[1]):
                speed = uniform(search.state) * flight.longest_step
                swarm.velocities[particle, field, gene] = speed
        remember_best(search, swarm, particle)


@inline_kernel
def _fly(flight: Flight, swarm: Swarm, particle: int, leader: Floats, state: Words) -> None:
    """v = w·v + c1·r1·(best − x) + c2·r2·(leader − x). A coordinate out of range is redrawn."""
    position, velocity = swarm.positions[particle], swarm.velocities[particle]
    best = swarm.best_positions[particle]
    for field in range(3):
        for gene in range(position.shape[1]):
            here = position[field, gene]
            speed = flight.inertia * velocity[field, gene]
            speed += flight.own_pull * uniform(state) * (best[field, gene] - here)
            speed += flight.leader_pull * uniform(state) * (leader[field, gene] - here)
            velocity[field, gene] = min(max(speed, -flight.longest_step), flight.longest_step)
            here += velocity[field, gene]
            position[field, gene] = here if 0 <= here <= 1 else uniform(state)


@kernel
def fly(search: Search, flight: Flight, swarm: Swarm, leaders: Floats, follows: Ints) -> None:
    """Each particle takes one step toward the leader that it follows."""
    for particle in range(len(follows)):
        _fly(flight, swarm, particle, leaders[follows[particle]], search.state)


@kernel
def settle(search: Search, swarm: Swarm) -> None:
    """Score every particle where it now is."""
    for particle in range(len(swarm.positions)):
        if not is_over(search):
            decode(search, swarm.positions[particle], swarm.rated.members.boxes[particle])
        score(search, swarm.rated, particle)
        remember_best(search, swarm, particle)


def start_search(arena: Arena) -> tuple[Search, Swarm]:
    job, size = arena.job, arena.job.whole("particles")
    search = arena.search(arena.layout, 0, job.settings.budget or UNLIMITED)
    swarm = new_swarm(size, len(arena.layout.columns))
    scatter(search, flight_of(job), swarm)
    if job.settings.budget is None:
        search.evaluations[LIMIT] = search.spent + size * job.whole("iterations")
    return search, swarm


def generation_of(arena: Arena, search: Search, swarm: Swarm, archive: Swarm) -> Generation:
    rules = partial(arena.rules, arena.layout, archive.rated.members)
    done = search.spent / int(search.evaluations[LIMIT])
    return Generation(done, search.spent, swarm.rated.members.fitness, rules)
