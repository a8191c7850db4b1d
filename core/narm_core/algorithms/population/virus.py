"""CVNAR's individuals: their encoding, fitness and mutation. Sections are those of the paper.

Below a box's three rows, BOTTOM and TOP count the values trimmed from each end of the sorted
column. The levels are worked out from those only when the individual is scored.
"""

import numpy as np

from narm_core.algorithms.fronts import PARETO
from narm_core.algorithms.population.evaluation import (
    BOTH,
    IF,
    ROWS,
    THEN,
    UNFIT,
    Search,
    count,
    within_thresholds,
)
from narm_core.algorithms.population.intervals import centre_on_row, redraw_label
from narm_core.algorithms.population.layout import LOWER, SIDE, UPPER, obeys, repair
from narm_core.algorithms.randomness import below, scramble, uniform
from narm_core.algorithms.weighted import Terms, compressed, measure, weighted_sum
from narm_core.arrays import Codes, Ints, Mask, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.bitmaps import LEFT, RIGHT, UNUSED, known_count, level_at

OBJECTIVES = ("cvnar-f2", "cvnar-f1", "leverage", PARETO)
"""The first two are the paper's."""
FUNCTION_2, FUNCTION_1, LEVERAGE, SEVERAL, WEIGHTED = range(5)
BOTTOM, TOP = 3, 4
FIELDS = 5
_TYPE_DRAWS = 8
_FRACTION_BITS, _DIGITS_OF_A_DRAW = 52, 16
_STALE = -1
"""The low level of a gene whose trims have changed since it was decoded."""


@inline_kernel
def leverage(counts: Ints, total: int) -> float:
    return float((counts[BOTH] - counts[IF] * counts[THEN] / counts[ROWS]) / total)


@inline_kernel
def function_1(counts: Ints, total: int) -> float:
    """Eq. 1: accuracy + confidence + leverage."""
    both, antecedent, consequent = counts[BOTH], counts[IF], counts[THEN]
    neither = counts[ROWS] - antecedent - consequent + both
    return float((both + neither) / total + both / antecedent + leverage(counts, total))


@inline_kernel
def function_2(counts: Ints, total: int) -> float:
    """Eq. 2: certainty factor + confidence + support."""
    confidence, base_rate = counts[BOTH] / counts[IF], counts[THEN] / counts[ROWS]
    rise = confidence - base_rate
    certainty = 0.0 if rise == 0 else rise / (1 - base_rate if rise > 0 else base_rate)
    return float(certainty + confidence + counts[BOTH] / total)


@inline_kernel
def own_volume(terms: Terms, counts: Ints, total: int) -> float:
    """The product of the measures, which is the hypervolume of this rule alone."""
    rows, given, then = float(counts[ROWS]), float(counts[IF]), float(counts[THEN])
    volume = 1.0
    for code in terms.codes:
        volume *= max(measure(code, rows, given, then, float(counts[BOTH]), float(total)), 0.0)
    return volume


@inline_kernel
def _decode(search: Search, box: Codes) -> None:
    """Section 3.1: the bounds are the values at the two positions."""
    for gene in range(box.shape[1]):
        if (box[LOWER, gene] == _STALE) & (box[SIDE, gene] != UNUSED):
            index, column = search.index, search.layout.columns[gene]
            last = known_count(index, column) - 1
            box[LOWER, gene] = level_at(index, column, box[BOTTOM, gene])
            box[UPPER, gene] = level_at(index, column, last - box[TOP, gene])


@inline_kernel
def score(search: Search, box: Codes, counts: Ints, objective: int, terms: Terms) -> float:
    """UNFIT where the fitness is undefined, because no row meets If."""
    _decode(search, box)
    count(search, box, counts)
    if counts[IF] == 0:
        return UNFIT
    total = search.index.rows
    if objective == FUNCTION_2:
        fitness = function_2(counts, total)
    elif objective == FUNCTION_1:
        fitness = function_1(counts, total)
    elif objective == LEVERAGE:
        fitness = leverage(counts, total)
    elif objective == SEVERAL:
        fitness = own_volume(terms, counts, total)
    else:
        value = weighted_sum(terms, counts[ROWS], counts[IF], counts[THEN], counts[BOTH], total)
        fitness = compressed(value)
    return within_thresholds(search, counts, fitness)


@kernel
def draw_individual(search: Search, box: Codes) -> None:
    """Section 3.2.1: random types, and random trims that leave at least two values."""
    layout, state = search.layout, search.state
    _draw_types(search, box)
    for gene in range(box.shape[1]):
        if layout.numeric[gene]:
            spare = known_count(search.index, layout.columns[gene]) - 1
            box[BOTTOM, gene] = below(state, spare)
            box[TOP, gene] = below(state, spare - box[BOTTOM, gene])
            box[LOWER, gene] = _STALE
        else:
            box[BOTTOM, gene] = box[TOP, gene] = 0
            redraw_label(search, box, gene)
    repair(layout, box, state)


@kernel
def surround_row(search: Search, box: Codes) -> None:
    """Redraw an individual's trims so that one real row meets it."""
    centre_on_row(search, box)
    index = search.index
    for gene in range(box.shape[1]):
        if search.layout.numeric[gene] and box[SIDE, gene] != UNUSED and box[LOWER, gene] != _STALE:
            column = search.layout.columns[gene]
            entry = index.first_level[column] + box[LOWER, gene]
            above = known_count(index, column) - index.starts[entry + 1]
            box[BOTTOM, gene] = below(search.state, index.starts[entry] + 1)
            box[TOP, gene] = below(search.state, above + 1)
            box[LOWER, gene] = _STALE


@inline_kernel
def infect_interval(search: Search, box: Codes, gene: int) -> None:
    """Section 3.2.4: widen or narrow by 25, 50 or 75%, half of it at each end."""
    if not search.layout.numeric[gene]:
        redraw_label(search, box, gene)
        return
    known = known_count(search.index, search.layout.columns[gene])
    amplitude = known - box[BOTTOM, gene] - box[TOP, gene]
    choice = below(search.state, 6)
    change = (amplitude * (1 + (choice >> 1)) + 2) >> 2
    inward, outward = min((change + 1) >> 1, max(amplitude - 2, 0) >> 1), change >> 1
    step = (choice & 1) * (inward + outward) - outward
    box[BOTTOM, gene] = max(box[BOTTOM, gene] + step, 0)
    box[TOP, gene] = max(box[TOP, gene] + step, 0)
    box[LOWER, gene] = _STALE


@inline_kernel
def move_bound(search: Search, box: Codes) -> None:
    """Not the paper's: move one bound of a column in use, by a step of any order of magnitude."""
    state, gene = search.state, below(search.state, box.shape[1])
    while box[SIDE, gene] == UNUSED:
        gene = below(state, box.shape[1])
    if not search.layout.numeric[gene]:
        redraw_label(search, box, gene)
        return
    known = known_count(search.index, search.layout.columns[gene])
    spare = max(known - box[BOTTOM, gene] - box[TOP, gene] - 1, 0)
    choice, step = below(state, 4), int(known ** uniform(state))
    end, step = BOTTOM + (choice & 1), min(step, spare) if choice & 2 else -step
    box[end, gene] = max(box[end, gene] + step, 0)
    box[LOWER, gene] = _STALE


@inline_kernel
def _is_picked(state: Words, wanted: int, remaining: int) -> bool:
    """Selection sampling, which picks `wanted` different genes in one pass."""
    return below(state, remaining) < wanted


@inline_kernel
def _infect_type(box: Codes, gene: int, state: Words) -> None:
    box[SIDE, gene] = (box[SIDE, gene] + 1 + below(state, 2)) % 3


@inline_kernel
def _breaks_constraints(search: Search, box: Codes) -> bool:
    """The paper's own: both sides are in use, and If is the longer."""
    left = right = 0
    for gene in range(box.shape[1]):
        left += box[SIDE, gene] == LEFT
        right += box[SIDE, gene] == RIGHT
    lopsided = search.layout.limits.left_heavy & (left <= right) & (left + right > 2)
    return (left == 0) | (right == 0) | lopsided


@inline_kernel
def _draw_types(search: Search, box: Codes) -> None:
    """The types are a random fraction's digits in base 3, which is quicker than a draw each."""
    fraction = 0
    for _ in range(_TYPE_DRAWS):
        for gene in range(box.shape[1]):
            if gene % _DIGITS_OF_A_DRAW == 0:
                fraction = below(search.state, 1 << _FRACTION_BITS)
            fraction *= 3
            box[SIDE, gene] = fraction >> _FRACTION_BITS
            fraction &= (1 << _FRACTION_BITS) - 1
        if not _breaks_constraints(search, box):
            return


@inline_kernel
def infect(search: Search, box: Codes, distance: int) -> None:
    """Section 3.2.4: change `distance` intervals and as many types."""
    genes, state = box.shape[1], search.state
    if distance == 1:
        infect_interval(search, box, below(state, genes))
        _infect_type(box, below(state, genes), state)
    else:
        intervals = types = distance
        for gene in range(genes):
            if _is_picked(state, intervals, genes - gene):
                infect_interval(search, box, gene)
                intervals -= 1
            if _is_picked(state, types, genes - gene):
                _infect_type(box, gene, state)
                types -= 1


@inline_kernel
def make_viable(search: Search, box: Codes) -> None:
    """Section 3.2.4: types that break the constraints are all drawn again."""
    if _breaks_constraints(search, box):
        _draw_types(search, box)
    if not obeys(search.layout, box):
        repair(search.layout, box, search.state)


@inline_kernel
def genotype(box: Codes, numeric: Mask) -> np.uint64:
    """A hash of every gene, used or not."""
    key = np.uint64(0)
    for gene in range(box.shape[1]):
        value = box[BOTTOM, gene] if numeric[gene] else box[LOWER, gene]
        word = (np.int64(value) << 34) + (np.int64(box[TOP, gene]) << 2) + box[SIDE, gene]
        key = key * np.uint64(0x9E3779B97F4A7C15) + np.uint64(word)
    return scramble(key)
