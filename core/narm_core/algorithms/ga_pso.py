"""A genetic algorithm and a particle swarm that share one population, in the manner of HGP-QAR.

Only the abstract of HGP-QAR was to be had, so the design and its numbers are this project's own.
The encoding and the objectives are MOPAR's, in `population.swarm`.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.population.arena import Arena
from narm_core.algorithms.population.evaluation import UNFIT, Search
from narm_core.algorithms.population.pareto import crowded_order, front_members
from narm_core.algorithms.population.reporting import Generation, reported
from narm_core.algorithms.population.swarm import (
    PARAMETERS,
    Swarm,
    draw_gene,
    flight_of,
    fly,
    generation_of,
    new_swarm,
    scatter,
    settle,
    start_search,
)
from narm_core.algorithms.randomness import below, uniform
from narm_core.arrays import Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel


@inline_kernel
def tournament(size: int, state: Words) -> int:
    """The better of two members of a population that is in order."""
    return min(below(state, size), below(state, size))


@kernel
def breed(
    parents: Floats, children: Floats, crossover: float, mutation: float, state: Words
) -> None:
    """Uniform crossover by column, then a mutation that redraws one gene."""
    genes = parents.shape[2]
    for child in range(len(children)):
        mother, father = tournament(len(parents), state), tournament(len(parents), state)
        if uniform(state) >= crossover:
            father = mother
        for gene in range(genes):
            parent = mother if below(state, 2) else father
            for field in range(3):
                children[child, field, gene] = parents[parent, field, gene]
        if uniform(state) < mutation:
            draw_gene(children[child], below(state, genes), state)


@kernel
def draw_leaders(follows: Ints, leaders: int, state: Words) -> None:
    for particle in range(len(follows)):
        follows[particle] = below(state, leaders)


def best_of(swarm: Swarm, size: int) -> Swarm:
    """In order of front, then of crowding. Particles that match no row come last."""
    is_alive = swarm.rated.members.fitness > UNFIT
    alive = np.flatnonzero(is_alive)
    order = alive[crowded_order(swarm.rated.objectives[alive])]
    return swarm.take(np.append(order, np.flatnonzero(~is_alive))[:size])


def update_archive(archive: Swarm, swarm: Swarm, limit: int) -> Swarm:
    merged = archive.joined(swarm)
    return best_of(merged.take(front_members(merged.rated)), limit)


def newcomers(arena: Arena, search: Search, swarm: Swarm, archive: Swarm) -> Swarm:
    """The better half breeds, and the other half flies toward members of the archive."""
    job, (size, _, genes) = arena.job, swarm.positions.shape
    children, flyers = new_swarm(size // 2, genes), swarm.take(np.arange(size // 2, size))
    rates = job.real("crossover"), job.real("mutation")
    breed(swarm.positions[: size // 2], children.positions, *rates, search.state)
    follows = np.empty(len(flyers.positions), np.int64)
    draw_leaders(follows, len(archive.positions), search.state)
    fly(search, flight_of(job), flyers, archive.positions, follows)
    both = children.joined(flyers)
    settle(search, both)
    return both


def evolve(arena: Arena) -> Iterator[Generation]:
    job, size = arena.job, arena.job.whole("particles")
    search, swarm = start_search(arena)
    archive = swarm.take(np.zeros(0, np.int64))
    while True:
        archive = update_archive(archive, swarm, job.whole("archive"))
        swarm = best_of(swarm, size)
        yield generation_of(arena, search, swarm, archive)
        if search.is_over:
            return
        if len(archive.positions):
            swarm = swarm.joined(newcomers(arena, search, swarm, archive))
        else:
            scatter(search, flight_of(job), swarm)


ALGORITHM = Algorithm(
    name="ga-pso",
    title="GA-PSO",
    group="baseline",
    advice="Breeds half of a swarm and flies the other half. Inspired by HGP-QAR; not a copy.",
    citation=(
        "This project's own design, after the abstract of F. Moslehi, A. Haeri and "
        "F. Martínez-Álvarez, “A novel hybrid GA-PSO framework for mining quantitative "
        "association rules”, Soft Computing, 2020."
    ),
    search=partial(reported, evolve),
    parameters=(
        *PARAMETERS,
        Parameter("crossover", "Crossover", "The chance that a child has two parents.", 0.8),
        Parameter("mutation", "Mutation", "The chance that one gene of a child is redrawn.", 0.1),
    ),
)
