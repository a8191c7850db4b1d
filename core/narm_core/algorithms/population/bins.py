"""EARMGA's rules, whose conditions are sets of bins.

A chromosome lists k conditions, those of If first. For each, its rows hold the SIDE, the GENE of
the layout, and a SET of bins as bits, counted from the gene's bin FIRST. A numeric column's bins
all fit one set. A category's bins are its labels, and a set is drawn from one block of them.
"""

from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.population.arena import Arena
from narm_core.algorithms.population.evaluation import (
    BOTH,
    FLOOR,
    IF,
    ROWS,
    THEN,
    Population,
    Search,
)
from narm_core.algorithms.population.layout import SIDE, Layout, draw_label, excess, may_hold
from narm_core.algorithms.randomness import below, uniform
from narm_core.arrays import Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import lowest_bit, popcount
from narm_core.conditions import Condition
from narm_core.counting.bitmaps import LEFT, RIGHT, UNUSED, apply_interval, count_sides, note_gaps
from narm_core.rules.rule import Counts, Rule, Side
from narm_core.settings import MAX_ALTERNATIVES

GENE, FIRST, SET = range(1, 4)
FIELDS = 4
BLOCK = 16


class Bins(NamedTuple):
    first: Ints
    """Gene g's bin b holds the levels from `edges[first[g] + b]` up to the next edge."""
    edges: Ints
    required: int
    """How many genes every rule must hold."""
    scratch: Words


def cut_into_bins(arena: Arena, count: int) -> Bins:
    index, layout = arena.index, arena.layout
    levels = np.split(index.values, index.first_level[1:-1])
    edges = [
        _equal_widths(values[:-1], count) if is_numeric else np.arange(len(values))
        for values, is_numeric in zip(levels, layout.numeric, strict=True)
    ]
    return Bins(
        np.cumsum([0, *map(len, edges)]),
        np.concatenate(edges),
        int(np.count_nonzero(~layout.permitted[:, UNUSED])),
        np.empty((2, index.below_cut.shape[1]), np.uint64),
    )


def _equal_widths(values: Floats, count: int) -> Ints:
    """The first level of each bin that holds a value, and the end of the last."""
    shares = np.arange(1, count) / count
    inner = np.searchsorted(values, values[0] * (1 - shares) + values[-1] * shares)
    return np.unique(np.concatenate([[0], inner, [len(values)]]))


@inline_kernel
def block_size(bins: Bins, gene: int, first: int) -> int:
    return min(int(bins.first[gene + 1] - bins.first[gene]) - 1 - first, BLOCK)


@kernel
def draw_set(search: Search, bins: Bins, chromosome: Codes, at: int, share: float) -> None:
    """Each bin that the condition's side allows joins with the chance `share`; at least one."""
    layout, state = search.layout, search.state
    gene, side = chromosome[GENE, at], chromosome[SIDE, at]
    if layout.numeric[gene]:
        sure = below(state, block_size(bins, gene, 0))
    else:
        sure = draw_label(layout, gene, side, state)
    first, chosen = sure - sure % BLOCK, 0
    for bit in range(block_size(bins, gene, first)):
        if uniform(state) < share and may_hold(layout, gene, side, first + bit):
            chosen |= 1 << bit
    chromosome[FIRST, at], chromosome[SET, at] = first, chosen or 1 << (sure - first)


@kernel
def obeys(layout: Layout, bins: Bins, chromosome: Codes) -> bool:
    """Whether the scheme allows it, and each side can be written with few enough ORs."""
    left = numeric = required = 0
    left_parts = right_parts = 1
    for at in range(chromosome.shape[1]):
        gene, side, chosen = chromosome[GENE, at], chromosome[SIDE, at], chromosome[SET, at]
        for bit in range(BLOCK):
            if chosen >> bit & 1 and not may_hold(layout, gene, side, chromosome[FIRST, at] + bit):
                return False
        parts = popcount(np.uint64(chosen & ~(chosen << 1) if layout.numeric[gene] else chosen))
        if side == LEFT:
            left, left_parts = left + 1, left_parts * parts
        else:
            right_parts *= parts
        if max(left_parts, right_parts) > MAX_ALTERNATIVES + 1:
            return False
        numeric += layout.numeric[gene]
        required += not layout.permitted[gene, UNUSED]
    right = chromosome.shape[1] - left
    return required == bins.required and excess(layout.limits, left, right, numeric) == 0


@kernel
def count_sets(search: Search, bins: Bins, chromosome: Codes, counts: Ints) -> None:
    index, masks, union, part = search.index, search.masks, bins.scratch[0], bins.scratch[1]
    has_gaps = False
    for at in range(chromosome.shape[1]):
        gene, side = chromosome[GENE, at], masks[chromosome[SIDE, at]]
        for word in range(len(union)):
            union[word] = 0
        chosen = np.int64(chromosome[SET, at])
        while chosen:
            edge = bins.first[gene] + chromosome[FIRST, at] + lowest_bit(np.uint64(chosen))
            apply_interval(index, gene, bins.edges[edge], bins.edges[edge + 1] - 1, part, True)
            for word in range(len(union)):
                union[word] |= part[word]
            chosen &= chosen - 1
        opens_side = at == 0 or chromosome[SIDE, at - 1] != chromosome[SIDE, at]
        for word in range(len(union)):
            side[word] = union[word] if opens_side else side[word] & union[word]
        has_gaps = note_gaps(index, gene, masks[UNUSED], has_gaps)
    counts[ROWS], counts[IF], counts[THEN], counts[BOTH] = count_sides(index.rows, masks, has_gaps)


def rules_of(arena: Arena, bins: Bins, population: Population) -> list[Rule]:
    """The members that meet the thresholds, each side multiplied out into an OR of ANDs."""

    def side_of(chromosome: Codes, side: int) -> Side:
        conditions = sorted(chromosome.T[chromosome[SIDE] == side, GENE:].tolist())
        return tuple(product(*(_alternatives(arena, bins, *condition) for condition in conditions)))

    return [
        Rule(
            side_of(chromosome, LEFT),
            side_of(chromosome, RIGHT),
            Counts._make([*counts.tolist(), arena.index.rows]),
            float(fitness),
        )
        for chromosome, counts, fitness in zip(*population, strict=True)
        if fitness > FLOOR
    ]


def _alternatives(arena: Arena, bins: Bins, gene: int, first: int, chosen: int) -> list[Condition]:
    """One item for each label, or one interval for each run of neighbouring bins."""
    members = [first + bit for bit in range(BLOCK) if chosen >> bit & 1]
    if not arena.layout.numeric[gene]:
        return [arena.condition(gene, label, label) for label in members]
    edges = bins.edges[bins.first[gene] :]
    runs = (list(run) for _, run in groupby(members, lambda bin_: bin_ - members.index(bin_)))
    return [arena.condition(gene, edges[run[0]], edges[run[-1] + 1] - 1) for run in runs]
