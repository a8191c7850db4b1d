"""EARMGA: a genetic search for rules of a fixed length over sets of bins, with no thresholds.

The chromosomes, their counting and their printed form are in `population.bins`.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.population.arena import Arena
from narm_core.algorithms.population.bins import (
    BLOCK,
    FIELDS,
    FIRST,
    GENE,
    SET,
    Bins,
    block_size,
    count_sets,
    cut_into_bins,
    draw_set,
    obeys,
    rules_of,
)
from narm_core.algorithms.population.evaluation import (
    BOTH,
    IF,
    ROWS,
    THEN,
    UNFIT,
    Population,
    Search,
    copy_box,
    copy_member,
    is_over,
    new_population,
    spend,
    weakest,
    within_thresholds,
)
from narm_core.algorithms.population.layout import PANEL, SIDE, Layout, preferring, repair_sides
from narm_core.algorithms.population.parameters import EVALUATIONS, POPULATION
from narm_core.algorithms.population.reporting import Generation, reported
from narm_core.algorithms.randomness import below, uniform
from narm_core.arrays import Codes, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import popcount
from narm_core.counting.bitmaps import LEFT, RIGHT, UNUSED

_RETRIES = 20
_TRIES_PER_PLACE = 10
_CHILD, _MUTANT = range(2)


class Rates(NamedTuple):
    selection: float
    crossover: float
    mutation: float


@inline_kernel
def relative_confidence(counts: Ints) -> float:
    """How far If lifts Then from its usual rate toward always; 0 if Then always holds."""
    if counts[BOTH] == 0 or counts[THEN] == counts[ROWS]:
        return 0.0
    expected = counts[IF] * counts[THEN]
    return float((counts[BOTH] * counts[ROWS] - expected) / (counts[IF] * counts[ROWS] - expected))


@inline_kernel
def _faces_a_tie(layout: Layout, chromosome: Codes) -> bool:
    for pair in layout.ties:
        sides = 0
        for at in range(chromosome.shape[1]):
            if chromosome[GENE, at] == pair[0] or chromosome[GENE, at] == pair[1]:
                sides += chromosome[SIDE, at]
        if sides == LEFT + RIGHT:
            return True
    return False


@kernel
def score(search: Search, bins: Bins, work: Population, member: int) -> float:
    """Returns the relative confidence. A member is UNFIT unless that is positive."""
    chromosome, counts = work.boxes[member], work.counts[member]
    if spend(search, counts, _faces_a_tie(search.layout, chromosome)):
        count_sets(search, bins, chromosome, counts)
    fitness = relative_confidence(counts)
    work.fitness[member] = within_thresholds(search, counts, fitness) if fitness > 0 else UNFIT
    return fitness


@kernel
def draw_rule(search: Search, bins: Bins, chromosome: Codes, sides: Codes) -> None:
    """Random columns with one bin each. `sides` is working space, one entry for each gene."""
    for gene in range(len(sides)):
        sides[gene] = UNUSED
    repair_sides(search.layout, sides, search.state)
    at = 0
    for side in range(LEFT, RIGHT + 1):
        for gene in range(len(sides)):
            if sides[gene] == side:
                chromosome[SIDE, at], chromosome[GENE, at] = side, gene
                draw_set(search, bins, chromosome, at, 0.0)
                at += 1


@inline_kernel
def _place_of(chromosome: Codes, gene: int, end: int) -> int:
    """Where a gene is among the first conditions, or -1."""
    for at in range(end):
        if chromosome[GENE, at] == gene:
            return at
    return -1


@kernel
def mutate(search: Search, bins: Bins, parent: Codes, mutant: Codes) -> None:
    """A new cut, and one condition on an unused column, with about its former share of bins.

    Where the scheme leaves little room, later tries keep the cut, and then the column too.
    """
    length, state = parent.shape[1], search.state
    for attempt in range(3 * _RETRIES):
        copy_box(parent, mutant)
        if attempt < _RETRIES:
            cut = 1 + below(state, length - 1)
            for at in range(length):
                mutant[SIDE, at] = LEFT if at < cut else RIGHT
        at = below(state, length)
        old, new = parent[GENE, at], below(state, len(search.layout.columns))
        if not search.layout.permitted[old, UNUSED] or attempt >= 2 * _RETRIES:
            new = old
        is_free = new == old or _place_of(parent, new, length) < 0
        if is_free and search.layout.permitted[new, mutant[SIDE, at]]:
            mutant[GENE, at] = new
            share = popcount(np.uint64(parent[SET, at])) / block_size(bins, old, parent[FIRST, at])
            draw_set(search, bins, mutant, at, share)
            if obeys(search.layout, bins, mutant):
                return
    copy_box(parent, mutant)


@kernel
def cross(own: Codes, donor: Codes, start: int, end: int, child: Codes) -> None:
    """The donor's conditions from `start` to `end`, and its cut too if they begin the rule.

    For a column that the child holds already, the donor's next free one is taken.
    """
    length = own.shape[1]
    copy_box(own, child)
    for at in range(start, end):
        child[GENE, at] = -1
    for at in range(start, end):
        taken = at
        while _place_of(child, donor[GENE, taken], length) >= 0:
            taken = (taken + 1) % length
        for field in range(GENE, FIELDS):
            child[field, at] = donor[field, taken]
    if start == 0:
        for at in range(length):
            child[SIDE, at] = donor[SIDE, at]


@inline_kernel
def are_nested(one: Codes, other: Codes) -> bool:
    """The same columns on the same sides, and one rule's bins all inside the other's."""
    inside = around = True
    for at in range(one.shape[1]):
        twin = _place_of(other, one[GENE, at], one.shape[1])
        if twin < 0 or one[SIDE, at] != other[SIDE, twin] or one[FIRST, at] != other[FIRST, twin]:
            return False
        inside &= one[SET, at] & ~other[SET, twin] == 0
        around &= other[SET, twin] & ~one[SET, at] == 0
    return inside or around


@kernel
def admit(work: Population, newcomer: int, population: Population) -> None:
    """It takes the place of the weaker rules that it nests with, or else of the weakest."""
    fitness, boxes = population.fitness, population.boxes
    place = weakest(fitness)
    if work.fitness[newcomer] <= fitness[place]:
        return
    for member in range(len(fitness)):
        is_fitter = fitness[member] >= work.fitness[newcomer]
        if is_fitter and are_nested(work.boxes[newcomer], boxes[member]):
            return
    for member in range(len(fitness)):
        if fitness[member] > UNFIT and are_nested(work.boxes[newcomer], boxes[member]):
            fitness[member], place = UNFIT, member
    copy_member(work, newcomer, population, place)


@kernel
def replenish(
    search: Search, bins: Bins, population: Population, work: Population, sides: Codes
) -> None:
    """The start: one random rule, then mutated copies until over half of the places are taken."""
    places = len(population.fitness)
    for _ in range(_TRIES_PER_PLACE * places):
        size = parent = 0
        for member in range(places):
            if population.fitness[member] > UNFIT:
                size += 1
                parent = member if below(search.state, size) == 0 else parent
        if 2 * size > places or is_over(search):
            return
        if size:
            mutate(search, bins, population.boxes[parent], work.boxes[_MUTANT])
        else:
            draw_rule(search, bins, work.boxes[_MUTANT], sides)
        score(search, bins, work, _MUTANT)
        admit(work, _MUTANT, population)


@kernel
def select(population: Population, selection: float, state: Words) -> None:
    """A member survives if rand × fitness ≤ ps, so only the fittest can be lost."""
    for member in range(len(population.fitness)):
        if uniform(state) * population.fitness[member] > selection:
            population.fitness[member] = UNFIT


@kernel
def breed(
    search: Search,
    bins: Bins,
    rates: Rates,
    parents: Codes,
    mother: int,
    population: Population,
    work: Population,
) -> None:
    """Cross one parent with each later one. A child mutates if rand × fitness < pm."""
    length, state, child = parents.shape[2], search.state, work.boxes[_CHILD]
    for father in range(mother + 1, len(parents)):
        if uniform(state) >= rates.crossover or is_over(search):
            continue
        one, other = below(state, length), below(state, length)
        for own, donor in ((mother, father), (father, mother)):
            cross(parents[own], parents[donor], min(one, other), max(one, other) + 1, child)
            if not obeys(search.layout, bins, child):
                copy_box(parents[own], child)
            newcomer = _CHILD
            if uniform(state) * score(search, bins, work, _CHILD) < rates.mutation:
                mutate(search, bins, child, work.boxes[_MUTANT])
                score(search, bins, work, _MUTANT)
                newcomer = _MUTANT
            admit(work, newcomer, population)


def with_length(layout: Layout, wanted: int) -> Layout:
    """Rules of exactly the length wanted, or of the nearest that the scheme allows."""
    fitting = int(np.count_nonzero(layout.fallback))
    required = int(np.count_nonzero(~layout.permitted[:, UNUSED]))
    lengths = range(max(2, required, layout.limits.min_numeric), max(wanted, fitting) + 1)
    for length in sorted(lengths, key=lambda length: abs(length - wanted)):
        if length == fitting:
            break
        if (fixed := preferring(layout, shortest=length, longest=length)) is not layout:
            return fixed
    return layout._replace(limits=layout.limits._replace(shortest=fitting, longest=fitting))


def evolve(arena: Arena) -> Iterator[Generation]:
    job, bins = arena.job, cut_into_bins(arena, arena.job.whole("bins"))
    layout = with_length(arena.layout, job.whole("length"))
    total = job.settings.budget or job.whole("evaluations")
    search, sides = arena.search(layout, 0, total), layout.fallback.copy()
    rates = Rates(job.real("selection"), job.real("crossover"), job.real("mutation"))
    population, work = (
        new_population(size, layout.limits.longest, FIELDS) for size in (job.whole("population"), 2)
    )
    rules = partial(rules_of, arena, bins, population)
    while not search.is_over:
        spent_before = search.spent
        select(population, rates.selection, search.state)
        replenish(search, bins, population, work, sides)
        parents = population.boxes[population.fitness > UNFIT]
        for mother in range(max(len(parents), 1)):
            breed(search, bins, rates, parents, mother, population, work)
            yield Generation(search.spent / total, search.spent, population.fitness, rules)
        if search.spent == spent_before:
            return


ALGORITHM = Algorithm(
    name="earmga",
    title="EARMGA",
    group="baseline",
    advice="Cuts columns into equal bins, and finds short rules that nearly always hold.",
    citation=(
        "X. Yan, C. Zhang and S. Zhang, “Genetic algorithm-based strategy for identifying "
        "association rules without specifying actual minimum support”, Expert Systems with "
        "Applications 36(2), 3066–3076, 2009."
    ),
    search=partial(reported, evolve),
    min_support=0.001,
    parameters=(
        Parameter("length", "Rule length", "Columns in every rule.", 2, 2, PANEL),
        Parameter("bins", "Bins", "Equal parts that a numeric column is cut into.", 4, 2, BLOCK),
        EVALUATIONS,
        POPULATION,
        Parameter("selection", "Selection", "A rule fitter than this may be dropped.", 0.75),
        Parameter("crossover", "Crossover", "The chance that two rules are crossed.", 0.7),
        Parameter("mutation", "Mutation", "A child less fit than this always mutates.", 0.1),
    ),
)
