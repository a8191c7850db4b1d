"""Drawing intervals. A place is a value scaled so that its column runs from 0 to 1."""

from narm_core.algorithms.population.evaluation import Search
from narm_core.algorithms.population.layout import LOWER, SIDE, UPPER, draw_label, may_hold, repair
from narm_core.algorithms.randomness import below, uniform
from narm_core.arrays import Codes
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.bitmaps import (
    LEFT,
    RIGHT,
    UNUSED,
    Index,
    has_row,
    level_at,
    level_count,
    level_of_row,
)

_SMALLEST_RANGE = 5e-324


@inline_kernel
def place_of(index: Index, column: int, level: int) -> float:
    first, last = index.first_level[column], index.first_level[column + 1] - 2
    least = index.values[first]
    span = max(index.values[last] - least, _SMALLEST_RANGE)
    return float((index.values[first + level] - least) / span)


@kernel
def level_near(index: Index, column: int, place: float) -> int:
    """The level whose value is nearest, so that every bound occurs in the data."""
    first, last = index.first_level[column], index.first_level[column + 1] - 2
    place = min(max(place, 0.0), 1.0)
    value = index.values[first] * (1 - place) + index.values[last] * place
    entry, span = first, last - first
    while span > 1:
        half = span >> 1
        entry += half * (index.values[entry + half] <= value)
        span -= half
    return int(entry - first + (index.values[entry + 1] - value < value - index.values[entry]))


@inline_kernel
def bounds_of(search: Search, box: Codes, gene: int) -> tuple[float, float]:
    """The places of a gene's two bounds."""
    index, column = search.index, search.layout.columns[gene]
    return place_of(index, column, box[LOWER, gene]), place_of(index, column, box[UPPER, gene])


@inline_kernel
def set_bounds(search: Search, box: Codes, gene: int, one: float, other: float) -> None:
    """Give a numeric gene the interval between two places."""
    index, column = search.index, search.layout.columns[gene]
    box[LOWER, gene] = level_near(index, column, min(one, other))
    box[UPPER, gene] = level_near(index, column, max(one, other))


@inline_kernel
def redraw_label(search: Search, box: Codes, gene: int) -> None:
    side = box[SIDE, gene] if search.layout.permitted[gene, box[SIDE, gene]] else UNUSED
    box[LOWER, gene] = box[UPPER, gene] = draw_label(search.layout, gene, side, search.state)


@kernel
def draw_interval(search: Search, box: Codes, gene: int, reach: float) -> None:
    """A low bound anywhere in the range, and a high bound at most `reach` above it."""
    if search.layout.numeric[gene]:
        low = uniform(search.state)
        set_bounds(search, box, gene, low, low + uniform(search.state) * min(reach, 1 - low))
    else:
        redraw_label(search, box, gene)


@inline_kernel
def _draw_row(search: Search, box: Codes) -> int:
    """Any row; but one that a required gene can match, since those may be rare."""
    index, layout = search.index, search.layout
    for gene in range(box.shape[1] - 1, -1, -1):
        if not layout.permitted[gene, UNUSED]:
            column = layout.columns[gene]
            low, high = box[LOWER, gene], box[UPPER, gene]
            if layout.numeric[gene]:
                low, high = 0, level_count(index, column) - 1
            first = index.first_level[column]
            start, end = index.starts[first + low], index.starts[first + high + 1]
            if start < end:
                return int(index.order[column, start + below(search.state, end - start)])
    return below(search.state, index.rows)


@kernel
def centre_on_row(search: Search, box: Codes) -> None:
    """Shrink the used genes to one real row's values, and drop those that it cannot meet."""
    layout = search.layout
    row = _draw_row(search, box)
    # The second pass centres the genes that the repair brought in.
    for is_first_pass in (True, False):
        for gene in range(box.shape[1]):
            if box[SIDE, gene] != UNUSED:
                level = level_of_row(search.index, layout.columns[gene], row)
                if level >= 0 and may_hold(layout, gene, box[SIDE, gene], level):
                    box[LOWER, gene] = box[UPPER, gene] = level
                elif is_first_pass:
                    box[SIDE, gene] = UNUSED
        repair(layout, box, search.state)


@kernel
def seed_from_row(search: Search, box: Codes, reach: float) -> None:
    """Intervals `reach` wide around one real row's values."""
    centre_on_row(search, box)
    for gene in range(box.shape[1]):
        if box[SIDE, gene] != UNUSED and search.layout.numeric[gene]:
            centre, _ = bounds_of(search, box, gene)
            set_bounds(search, box, gene, centre - reach / 2, centre + reach / 2)


@kernel
def shrink_to_rows(search: Search, box: Codes) -> None:
    """Bounds at the extreme values of the rows that meet a box, just after it was counted."""
    index, left, right = search.index, search.masks[LEFT], search.masks[RIGHT]
    for gene in range(box.shape[1]):
        if box[SIDE, gene] != UNUSED and search.layout.numeric[gene]:
            column = search.layout.columns[gene]
            order, first = index.order[column], index.first_level[column]
            for bound in range(LOWER, UPPER + 1):
                is_high = int(bound == UPPER)
                position = index.starts[first + box[bound, gene] + is_high] - is_high
                while not (has_row(left, order[position]) and has_row(right, order[position])):
                    position += 1 - 2 * is_high
                box[bound, gene] = level_at(index, column, position)
