"""How an effort, counted in cells visited, is shared out. The clock plays no part."""

from typing import NamedTuple

UNLIMITED = 2**62

_FEWEST_SAMPLE_ROWS = 5000
_SWEEP_CELLS = 1000
"""Sweeping one feature costs as much as visiting this many cells."""
_REFIT_CELLS = 40
"""For each row, the cost of fitting and weighing one condition."""
_PAIRING_SHARE = 80


class Effort(NamedTuple):
    work: float
    sample_rows: int
    width: int
    depth: int
    """The most conditions in If."""
    rounds: int
    """The most rules for one outcome."""
    all_rounds: int
    listed: int


EFFORTS = {
    "quick": Effort(6e8, 10_000, width=3, depth=3, rounds=10, all_rounds=150, listed=25),
    "normal": Effort(5e9, 30_000, width=6, depth=4, rounds=20, all_rounds=500, listed=50),
    "thorough": Effort(5e10, 100_000, width=16, depth=5, rounds=50, all_rounds=5000, listed=150),
}


class Allowance(NamedTuple):
    """What the search for one outcome may use."""

    candidates: int
    width: int
    depth: int
    rounds: int
    pairing: float
    """The words of bitmaps that the scan of pairs may read."""


def searched_rows(effort: Effort, outcomes: int, columns: int) -> int:
    """Fewer where there are many outcomes to try against many columns."""
    rows = effort.work / (max(outcomes, 1) * 24 * (columns + effort.depth * _REFIT_CELLS))
    return int(min(effort.sample_rows, max(rows, _FEWEST_SAMPLE_ROWS)))


def allowance_of(
    effort: Effort, outcomes: int, candidates: int, rows: int, features: int, rounds: int
) -> Allowance:
    """Many outcomes get fewer rounds each; long or wide tables get a narrower beam."""
    outcomes = max(outcomes, 1)
    work = effort.work / outcomes
    scan = features * (rows + _SWEEP_CELLS)
    branch = (effort.depth - 1) * (scan / 2 + effort.depth * _REFIT_CELLS * rows)
    rounds = int(max(min(rounds, effort.all_rounds // outcomes, work / (scan + 2 * branch)), 1))
    width = int(min(max((work / rounds - scan) / branch, 1), effort.width))
    return Allowance(candidates // outcomes, width, effort.depth, rounds, work / _PAIRING_SHARE)
