"""Counting a box, within the budget and the thresholds. Scored boxes make a population."""

import math
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.population.layout import LOWER, SIDE, UPPER, Layout, faces_a_tie
from narm_core.algorithms.randomness import scramble
from narm_core.arrays import Bytes, Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import is_set
from narm_core.counting.bitmaps import UNUSED, Index, apply_interval, count_sides, note_gaps
from narm_core.rules.thresholds import ROUNDING_SLACK

ROWS, IF, THEN, BOTH = range(4)
SPENT, LIMIT = range(2)
UNLIMITED = 2**62
UNFIT = -math.inf
FLOOR = -100.0
"""Every rule that meets the thresholds has a fitness above this, and every other one below."""


class Search(NamedTuple):
    """All that one thread needs to draw and count boxes."""

    index: Index  # type: ignore[assignment]
    layout: Layout
    masks: Words
    state: Words
    evaluations: Ints
    """SPENT and LIMIT."""
    stop: Bytes
    min_rows: int
    min_confidence: float

    @property
    def spent(self) -> int:
        return int(self.evaluations[SPENT])

    @property
    def is_over(self) -> bool:
        return bool(self.stop[0] or self.evaluations[SPENT] >= self.evaluations[LIMIT])


class Population(NamedTuple):
    """An empty place has the fitness UNFIT."""

    boxes: Codes
    counts: Ints
    """[member, ROWS, IF, THEN or BOTH]."""
    fitness: Floats

    def take(self, members: Ints) -> "Population":
        return Population(self.boxes[members], self.counts[members], self.fitness[members])

    def ranking(self) -> Ints:
        """Fittest first; ties go to the higher support."""
        return np.lexsort((-self.counts[:, BOTH], -self.fitness))


def new_population(size: int, genes: int, fields: int = 3) -> Population:
    return Population(
        np.zeros((size, fields, genes), np.int32),
        np.zeros((size, 4), np.int64),
        np.full(size, UNFIT),
    )


@inline_kernel
def is_over(search: Search) -> bool:
    return bool(search.evaluations[SPENT] >= search.evaluations[LIMIT]) or is_set(search.stop)


@inline_kernel
def spend(search: Search, counts: Ints, restates_formula: bool) -> bool:
    """Take one evaluation from the budget, and say whether the box is to be counted.

    With none left, or for a rule that only restates a formula, `counts` reads as matching no row.
    """
    has_budget = not is_over(search)
    search.evaluations[SPENT] += has_budget
    if has_budget and not restates_formula:
        return True
    counts[ROWS] = counts[IF] = counts[THEN] = counts[BOTH] = 0
    return False


@inline_kernel
def count_rows(search: Search, box: Codes, counts: Ints) -> None:
    """The rows that meet the box are then `masks[LEFT] & masks[RIGHT]`."""
    index, masks = search.index, search.masks
    sides_begun, has_gaps = 0, False
    for gene in range(box.shape[1]):
        side, column = box[SIDE, gene], search.layout.columns[gene]
        if side != UNUSED:
            afresh = sides_begun & side == 0
            apply_interval(index, column, box[LOWER, gene], box[UPPER, gene], masks[side], afresh)
            has_gaps = note_gaps(index, column, masks[UNUSED], has_gaps)
            sides_begun |= side
    counts[ROWS], counts[IF], counts[THEN], counts[BOTH] = count_sides(index.rows, masks, has_gaps)


@inline_kernel
def count(search: Search, box: Codes, counts: Ints) -> bool:
    """One evaluation. Returns whether any row meets the box."""
    if spend(search, counts, faces_a_tie(search.layout, box)):
        count_rows(search, box, counts)
    return bool(counts[BOTH] > 0)


@inline_kernel
def within_thresholds(search: Search, counts: Ints, fitness: float) -> float:
    """The fitness, or for a rule that misses a threshold a penalty that shrinks as it nears it."""
    both, needed = counts[BOTH], search.min_confidence * counts[IF] * ROUNDING_SLACK
    if both < search.min_rows:
        return float(FLOOR - 3 + both / search.min_rows)
    return float(FLOOR - 2 + both / needed) if both < needed else fitness


@inline_kernel
def weakest(fitness: Floats) -> int:
    worst = 0
    for member in range(len(fitness)):
        worst = member if fitness[member] < fitness[worst] else worst
    return worst


@inline_kernel
def rule_length(box: Codes) -> int:
    length = 0
    for gene in range(box.shape[1]):
        length += box[SIDE, gene] != UNUSED
    return length


@inline_kernel
def copy_box(source: Codes, target: Codes) -> None:
    for cell in range(np.uint64(source.size)):
        target.flat[cell] = source.flat[cell]


@inline_kernel
def copy_gene(source: Codes, target: Codes, gene: int) -> None:
    for field in range(source.shape[0]):
        target[field, gene] = source[field, gene]


@kernel
def copy_member(source: Population, member: int, target: Population, place: int) -> None:
    copy_box(source.boxes[member], target.boxes[place])
    for cell in range(4):
        target.counts[place, cell] = source.counts[member, cell]
    target.fitness[place] = source.fitness[member]


@kernel
def rule_key(box: Codes) -> np.uint64:
    """A hash of what the box says, which leaves out the intervals of its unused genes."""
    key = np.uint64(0)
    for gene in range(box.shape[1]):
        if box[SIDE, gene] != UNUSED:
            key = scramble(key + np.uint64(gene * 4 + box[SIDE, gene]))
            key = scramble(key + np.uint64((np.int64(box[LOWER, gene]) << 32) + box[UPPER, gene]))
    return key


@inline_kernel
def has_key(keys: Words, used: int, key: np.uint64) -> bool:
    found = False
    for place in range(used):
        found |= keys[place] == key
    return found
