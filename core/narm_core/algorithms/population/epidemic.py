"""One strain of CVNAR: patient zero, and the four steps of each iteration (section 3)."""

import math
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.population.evaluation import (
    UNFIT,
    Population,
    Search,
    copy_box,
    copy_member,
    has_key,
    is_over,
    new_population,
    rule_key,
    weakest,
)
from narm_core.algorithms.population.virus import (
    FIELDS,
    draw_individual,
    genotype,
    infect,
    make_viable,
    move_bound,
    score,
    surround_row,
)
from narm_core.algorithms.randomness import below, uniform
from narm_core.algorithms.weighted import NO_TERMS, Terms
from narm_core.arrays import Bytes, Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel

ORDINARY, SUPER_SPREADER, DIES = range(3)
NEW, RECOVERED, DEAD = range(3)
_RANDOM_DRAWS = 20
_MOST_REMEMBERED_BITS = 22
_PROBES = 16


class Disease(NamedTuple):
    """The parameters of the paper's Table 1, and the fitness function."""

    p_die: float
    p_superspreader: float
    p_travel: float
    p_reinfection: float
    p_isolation: float
    ordinary_rate: int
    superspreader_rate: int
    iterations: int
    distancing_from: int
    distancing_to: int
    by_rank: bool
    objective: int
    """A place in `virus.OBJECTIVES`, or WEIGHTED."""
    terms: Terms = NO_TERMS
    p_bound: float = 0.0
    """The chance that an offspring differs in one bound alone. The paper has no such offspring."""


@inline_kernel
def record(history: Codes, key: np.uint64, is_dead: bool) -> int:
    """Enter a genotype in a hash set; NEW, RECOVERED or DEAD is what it was before.

    An entry is 30 bits of the key and a bit for death. A set that is full takes no more.
    """
    mark = max(int(np.int64(key >> np.uint64(34))), 1) << 1
    for probe in range(_PROBES):
        slot = (key + np.uint64(probe)) & np.uint64(len(history) - 1)
        entry = history[slot]
        if entry == 0 or entry & ~1 == mark:
            history[slot] = entry | mark | is_dead
            return NEW if entry == 0 else RECOVERED + int(entry & 1)
    return NEW


@kernel
def find_patient_zero(
    search: Search, disease: Disease, infected: Population, history: Codes
) -> int:
    """Section 3.2.1. Redrawn until its fitness is defined, at last around a real row."""
    box = infected.boxes[0]
    for attempt in range(2 * _RANDOM_DRAWS):
        draw_individual(search, box)
        if attempt >= _RANDOM_DRAWS:
            surround_row(search, box)
        infected.fitness[0] = score(
            search, box, infected.counts[0], disease.objective, disease.terms
        )
        if infected.fitness[0] > UNFIT:
            record(history, genotype(box, search.layout.numeric), False)
            return 1
    return 0


@kernel
def score_infected(search: Search, disease: Disease, infected: Population, size: int) -> int:
    """Step 1. Returns how many were scored before the search was over."""
    for member in range(size):
        if is_over(search):
            return member
        infected.fitness[member] = score(
            search,
            infected.boxes[member],
            infected.counts[member],
            disease.objective,
            disease.terms,
        )
    return size


@kernel
def update_best(infected: Population, size: int, best: Population, keys: Words) -> None:
    """Step 2: a fitter rule replaces the worst of the best, unless it is there already."""
    worst = weakest(best.fitness)
    for member in range(size):
        if infected.fitness[member] > best.fitness[worst]:
            key = rule_key(infected.boxes[member])
            if not has_key(keys, len(keys), key):
                copy_member(infected, member, best, worst)
                keys[worst] = key
                worst = weakest(best.fitness)


@kernel
def draw_fates(
    disease: Disease, infected: Population, order: Ints, state: Words, fates: Bytes
) -> None:
    """Step 3, (1) and (2), for the infected in `order`. An undefined fitness always dies."""
    defined = 0
    for member in order:
        defined += infected.fitness[member] > UNFIT
    survivors = defined - int(disease.p_die * defined + 1e-9)
    spreaders = math.ceil(disease.p_superspreader * defined - 1e-9)
    for place in range(len(order)):
        if disease.by_rank:
            dies, spreads = place >= survivors, place < spreaders
        else:
            dies = uniform(state) < disease.p_die or infected.fitness[order[place]] == UNFIT
            spreads = uniform(state) < disease.p_superspreader
        fates[place] = DIES if dies else SUPER_SPREADER if spreads else ORDINARY


@inline_kernel
def contacts(disease: Disease, fate: int, state: Words) -> int:
    """Section 4.1: 0 to 5 for an ordinary spreader, 6 to 15 for a super-spreader."""
    if fate == ORDINARY:
        return below(state, disease.ordinary_rate + 1)
    fewest = min(disease.ordinary_rate + 1, disease.superspreader_rate)
    return fewest + below(state, disease.superspreader_rate - fewest + 1)


@kernel
def spread(
    search: Search,
    disease: Disease,
    infected: Codes,
    order: Ints,
    fates: Bytes,
    p_isolation: float,
    history: Codes,
    newly_infected: Codes,
    waiting: Words,
) -> tuple[int, int]:
    """Steps 3 and 4. Returns how many are newly infected, and how many were isolated.

    The genotypes of the isolated are `waiting` until the history is next asked.
    """
    state, numeric = search.state, search.layout.numeric
    for place in range(len(order)):
        if fates[place] == DIES:
            record(history, genotype(infected[order[place]], numeric), True)
    size = isolated = held = 0
    for place in range(len(order)):
        if fates[place] == DIES:
            continue
        travels = uniform(state) < disease.p_travel
        distance = 1 + below(state, len(numeric)) if travels else 1
        for _ in range(contacts(disease, fates[place], state)):
            if size == len(newly_infected):
                return size, isolated + _record_all(history, waiting[:held])
            offspring = newly_infected[size]
            copy_box(infected[order[place]], offspring)
            if disease.p_bound and uniform(state) < disease.p_bound:
                move_bound(search, offspring)
            else:
                infect(search, offspring, distance)
            if uniform(state) < p_isolation:
                waiting[held], held = genotype(offspring, numeric), held + 1
                if held == len(waiting):
                    isolated, held = isolated + _record_all(history, waiting), 0
                continue
            make_viable(search, offspring)
            key = genotype(offspring, numeric)
            isolated, held = isolated + _record_all(history, waiting[:held]), 0
            before = record(history, key, False)
            if before == NEW or (before == RECOVERED and uniform(state) < disease.p_reinfection):
                size += 1
    return size, isolated + _record_all(history, waiting[:held])


@inline_kernel
def _record_all(history: Codes, keys: Words) -> int:
    """How many are new. Their reads miss the cache, and overlap only if they come together."""
    new = 0
    for key in keys:
        new += record(history, key, False) == NEW
    return new


class Strain:
    """A run of outbreaks that share a list of the best rules, and a memory of genotypes."""

    def __init__(self, search: Search, disease: Disease, capacity: int, rules: int) -> None:
        genes = len(search.layout.columns)
        self.search = search
        self.disease = disease
        self.best = new_population(rules, genes, FIELDS)
        self.infected = new_population(capacity, genes, FIELDS)
        self.size = self.recovered = self.dead = self.iteration = 0
        self.order: Ints = np.zeros(0, np.int64)
        """The infected, in the order in which they will spread the disease."""
        self.fates = np.zeros(capacity, np.uint8)
        self._spare = new_population(capacity, genes, FIELDS)
        self._best_keys = np.zeros(rules, np.uint64)
        bits = (4 * capacity * disease.iterations).bit_length()
        # Not `np.zeros`: a page that is read before it is written faults twice.
        self._history = np.full(1 << min(bits, _MOST_REMEMBERED_BITS), 0, np.int32)
        self._forgotten = self._free_iterations = 0

    @property
    def has_ended(self) -> bool:
        return self.size == 0 or self.iteration >= self.disease.iterations

    @property
    def is_distancing(self) -> bool:
        return self.iteration > self._free_iterations

    def break_out(self) -> None:
        """Start again from a new patient zero."""
        self._retire()
        if 2 * (self.recovered + self.dead - self._forgotten) > len(self._history):
            self._history[:] = 0
            self._forgotten = self.recovered + self.dead
        first, last = sorted((self.disease.distancing_from, self.disease.distancing_to))
        self._free_iterations = first + below(self.search.state, last - first + 1)
        self.iteration = 0
        self._take_in(find_patient_zero(self.search, self.disease, self.infected, self._history))

    def iterate(self) -> None:
        self.iteration += 1
        size, isolated = spread(
            self.search,
            self.disease,
            self.infected.boxes,
            self.order,
            self.fates,
            self.disease.p_isolation if self.is_distancing else 0.0,
            self._history,
            self._spare.boxes,
            np.empty(16, np.uint64),
        )
        self._retire()
        self.recovered += isolated
        self.infected, self._spare = self._spare, self.infected
        self._take_in(score_infected(self.search, self.disease, self.infected, size))

    def _retire(self) -> None:
        dead = int(np.count_nonzero(self.fates[: self.size] == DIES))
        self.dead += dead
        self.recovered += self.size - dead

    def _take_in(self, size: int) -> None:
        self.size = size
        merit = self._select()
        by_rank = self.disease.by_rank
        self.order = np.argsort(-merit, kind="stable") if by_rank else np.arange(self.size)
        draw_fates(self.disease, self.infected, self.order, self.search.state, self.fates)

    def _select(self) -> Floats:
        """Step 2. Returns what the infected are ranked by."""
        update_best(self.infected, self.size, self.best, self._best_keys)
        return self.infected.fitness[: self.size]
