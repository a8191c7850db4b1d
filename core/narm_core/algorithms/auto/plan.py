"""How an effort, counted in cells visited, is shared out. The clock plays no part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from narm_core.algorithms.auto.conclusions import RANGES, Conclusion
from narm_core.templates.space import Role

UNLIMITED = 2**62

_FEWEST_SAMPLE_ROWS = 5000
_COLUMN_CELLS = 2000
"""Scanning one column's slices costs as much as visiting this many cells."""
_REFIT_PASSES = 20
_REFIT_CELLS = 40_000
_CANDIDATES_PER_COLUMN = 2000
_FEWEST_RANGES = 4
_RULES_TO_JUDGE = 800


class Effort(NamedTuple):
    work: float
    """For the classes, and as much again for the ranges of numeric columns."""
    sample_rows: int
    width: int
    depth: int
    """The most conditions in If."""
    rounds: int
    listed: int


EFFORTS = {
    "quick": Effort(2e8, 10_000, width=3, depth=3, rounds=2, listed=25),
    "normal": Effort(1.5e9, 30_000, width=5, depth=4, rounds=5, listed=50),
    "thorough": Effort(1.5e10, 200_000, width=12, depth=5, rounds=12, listed=150),
}


@dataclass(frozen=True)
class Allowance:
    """What the search for one conclusion may use."""

    work: float
    candidates: int
    width: int
    depth: int
    rounds: int

    @property
    def pairing(self) -> float:
        """The words of bitmaps that one scan of the pairs may read."""
        return self.work / 6


def sample_size(effort: Effort, roles: Sequence[Role]) -> int:
    """Fewer rows where there are many conclusions to try against many columns."""
    rows = effort.work * 4 / (RANGES * _table_passes(roles))
    return int(min(effort.sample_rows, max(rows, _FEWEST_SAMPLE_ROWS)))


def ranges_to_try(effort: Effort, roles: Sequence[Role], rows: int) -> int:
    """A very wide table gets only the halves and quarters of each numeric column."""
    return RANGES if RANGES * _table_passes(roles) * rows <= 4 * effort.work else _FEWEST_RANGES


def _table_passes(roles: Sequence[Role]) -> int:
    """The cells that one row costs when each column is tried for one conclusion of each."""
    return max(1, sum(role.can_left for role in roles) * sum(role.can_right for role in roles))


def affordable(conclusions: list[Conclusion], columns: int, budget: int | None) -> list[Conclusion]:
    """A small budget goes to a few conclusions, evenly spread, rather than to none."""
    if budget is None or not conclusions:
        return conclusions
    most = max(1, budget // (columns * _CANDIDATES_PER_COLUMN // 8))
    return conclusions[:: -(-len(conclusions) // most)]


def rules_to_judge(conclusions: int) -> int:
    """For each conclusion: more where there are few of them."""
    return min(max(_RULES_TO_JUDGE // max(conclusions, 1), 3), 10)


def slices_for(share: int, columns: int) -> int:
    return 24 if share >= columns * _CANDIDATES_PER_COLUMN * 4 else 6


def allowance_of(
    effort: Effort, sharers: int, candidates: int, rows: int, columns: int
) -> Allowance:
    work = effort.work / max(sharers, 1)
    scan = columns * (rows + _COLUMN_CELLS)
    branch = effort.depth * (scan / 3 + 1.5 * (_REFIT_PASSES * rows + _REFIT_CELLS))
    width = int(min(effort.width, max((work - scan) / branch, 1)))
    return Allowance(work, candidates, width, effort.depth, effort.rounds)
