"""How an effort, counted in cells visited, is shared out. The clock plays no part."""

from typing import NamedTuple

UNLIMITED = 2**62

_FEWEST_SAMPLE_ROWS = 5000
_MOST_FITTED_ROWS = 160_000
_MOST_FITTED_CELLS = 4e7
_SWEEP_CELLS = 1000
"""Sweeping one feature costs as much as visiting this many cells."""
_REFIT_CELLS = 40
"""For each row, the cost of fitting and weighing one condition."""
_ROUND_CELLS = 2e6
"""The cost of finishing and judging a round's rule."""


class Effort(NamedTuple):
    work: float
    sample_rows: int
    width: int
    depth: int
    """The most conditions in If."""
    rounds: int
    """The most rules for one outcome."""
    listed: int


EFFORTS = {
    "quick": Effort(3e8, 10_000, width=3, depth=3, rounds=10, listed=25),
    "normal": Effort(2e9, 30_000, width=5, depth=4, rounds=20, listed=50),
    "thorough": Effort(2e10, 100_000, width=12, depth=5, rounds=50, listed=150),
}


class Allowance(NamedTuple):
    """What the search for one outcome may use."""

    candidates: int
    width: int
    depth: int
    rounds: int
    pairing: float
    """The words of bitmaps that the scan of pairs may read."""


def fitted_rows(effort: Effort, columns: int) -> int:
    """How many rows the bounds are fitted to. With rare classes added, they still fit an entry."""
    return int(min(_MOST_FITTED_ROWS, max(_MOST_FITTED_CELLS / columns, effort.sample_rows)))


def searched_rows(effort: Effort, outcomes: int, columns: int) -> int:
    """Fewer where there are many outcomes to try against many columns."""
    rows = effort.work / (max(outcomes, 1) * 6 * (columns + effort.depth * _REFIT_CELLS))
    return int(min(effort.sample_rows, max(rows, _FEWEST_SAMPLE_ROWS)))


def allowance_of(
    effort: Effort, outcomes: int, candidates: int, rows: int, features: int, rounds: int
) -> Allowance:
    """Width and rounds give way together."""
    work = effort.work / max(outcomes, 1)
    scan = features * (rows + _SWEEP_CELLS)
    branch = (effort.depth - 1) * (scan / 2 + effort.depth * _REFIT_CELLS * rows)
    width = effort.width
    while rounds * (scan + width * branch + _ROUND_CELLS) > work and (width > 1 or rounds > 1):
        if rounds > width:
            rounds -= 1
        else:
            width -= 1
    return Allowance(candidates // max(outcomes, 1), width, effort.depth, rounds, work / 40)
