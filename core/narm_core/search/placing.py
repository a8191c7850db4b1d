"""The bounds of a window, moved from the bins to exact values and then to round ones."""

from collections.abc import Callable, Collection
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Ints, Mask
from narm_core.conditions import Condition
from narm_core.counting.ranks import RankCache, Ranks
from narm_core.rules.rule import Alternative
from narm_core.rules.thresholds import ROUNDING_SLACK
from narm_core.search.bounds import rounded_range
from narm_core.search.windows import Tally

_BISECTIONS, _FIRST_PRICE = 5, 0.7
_NARROWER_FOR_A_ROUND_BOUND = 0.015


class Placing:
    """The bounds of a box, moved over a table's exact values. Those of `fixed` columns stay."""

    def __init__(self, ranks: RankCache, fixed: Collection[str], rows: Mask, hits: Mask) -> None:
        self._ranks, self._fixed, self._rows, self._hits = ranks, fixed, rows, hits

    def balanced(self, box: Alternative, share: float) -> Alternative | None:
        """The widest that reaches the share, over the prices that a bisection tries."""
        state, low, high = self._state(box), 0.0, 1.0
        best, most = state, 0
        for step in range(_BISECTIONS if state.ends else 0):
            price = (low + high) / 2 if step else _FIRST_PRICE * share
            trial = self._swept(
                self._swept(state, partial(_priced, price)), partial(_priced, price)
            )
            is_pure = self._tally(trial).reaches(share)
            low, high = (low, price) if is_pure else (price, high)
            trial = self._swept(trial, partial(_widest, share))
            if (tally := self._tally(trial)).reaches(share) and tally.rows > most:
                best, most = trial, tally.rows
        return self._finished(best, share)

    def widened(self, box: Alternative, share: float) -> Alternative | None:
        """With each bound in turn moved to where the box just reaches the share, if one can."""
        return self._finished(self._state(box), share)

    def _finished(self, state: "_State", share: float) -> Alternative | None:
        state = self._swept(self._swept(state, partial(_widest, share)), partial(_roundest, share))
        if not self._tally(state).reaches(share):
            return None
        box = list(state.box)
        for at, ends in state.ends.items():
            ranks = self._ranks[box[at].column]
            near = np.arange(len(ranks.values) + 1) == np.array(ends)[:, None]
            box[at] = rounded_range(ranks, ends, near.view(np.uint8))
        return tuple(box)

    def _state(self, box: Alternative) -> "_State":
        ranks = [self._ranks[condition.column] for condition in box]
        ends = {
            at: _levels(c, ranks[at])
            for at, c in enumerate(box)
            if c.bounds and c.column not in self._fixed
        }
        return _State(box, ends, [c.rows(r.column) for c, r in zip(box, ranks, strict=True)])

    def _tally(self, state: "_State") -> Tally:
        inside = reduce(np.logical_and, state.masks, self._rows)
        return Tally(int(np.count_nonzero(inside)), int(np.count_nonzero(inside & self._hits)))

    def _swept(self, state: "_State", choose: Callable[["_Moves"], int]) -> "_State":
        """Every bound moved once. An open end stays open, and a closed one closed."""
        ends, masks = dict(state.ends), list(state.masks)
        for at, pair in state.ends.items():
            ranks = self._ranks[state.box[at].column]
            among = np.flatnonzero(reduce(np.logical_and, masks[:at] + masks[at + 1 :], self._rows))
            levels, width, moved = ranks.levels[among] + 1, len(ranks.values), list(pair)
            rows, hits = (
                np.cumsum(np.bincount(each, minlength=width + 1))
                for each in (levels, levels[self._hits[among]])
            )
            for side in (side for side in (0, 1) if 0 < moved[side] < width):
                sign, other = 2 * side - 1, moved[1 - side]
                sizes = sign * (rows - rows[other]) * (rows != rows[-side])
                moves = _Moves(ranks, side, moved[side], sizes, sign * (hits - hits[other]))
                moved[side] = choose(moves) if sizes.max() > 0 else moved[side]
            ends[at] = moved[0], moved[1]
            masks[at] = (ranks.levels >= moved[0]) & (ranks.levels < moved[1])
        return _State(state.box, ends, masks)


class _State(NamedTuple):
    box: Alternative
    ends: dict[int, tuple[int, int]]
    """For each range, by its place: its first level, and the one after its last."""
    masks: list[Mask]


class _Moves(NamedTuple):
    """A box's rows and hits, for each level that one of its bounds may take."""

    ranks: Ranks
    side: int
    level: int
    rows: Ints
    """Not above 0 where the bound may not go."""
    hits: Ints

    def reaching(self, share: float) -> Ints:
        return self.rows * (self.hits >= share * ROUNDING_SLACK * self.rows)


def _priced(price: float, moves: _Moves) -> int:
    return int(np.where(moves.rows > 0, moves.hits - price * moves.rows, -np.inf).argmax())


def _widest(share: float, moves: _Moves) -> int:
    sizes = moves.reaching(share)
    return int(sizes.argmax()) if sizes.max() > 0 else moves.level


def _roundest(share: float, moves: _Moves) -> int:
    sizes, level = moves.reaching(share), _widest(share, moves)
    near = sizes >= max(1, sizes.max() * (1 - _NARROWER_FOR_A_ROUND_BOUND))
    ends = (0, level) if moves.side else (level, len(sizes) - 1)
    rounded = rounded_range(moves.ranks, ends, np.array([near, near], np.uint8))
    return _levels(rounded, moves.ranks)[moves.side]


def _levels(condition: Condition, ranks: Ranks) -> tuple[int, int]:
    low, high = condition.bounds or (None, None)
    start = 0 if low is None else int(ranks.values.searchsorted(low))
    end = len(ranks.values) if high is None else int(ranks.values.searchsorted(high, "right"))
    return start, end
