"""The simpler rules that a rule must beat: itself, less one condition or one alternative."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

from narm_core.rules.rule import Alternative, Side
from narm_core.view.rowsets import Comparison, RowSet, RowSets


class Part(NamedTuple):
    """A piece of a side that could be left out."""

    conditions: Alternative
    comparison: Comparison
    """The piece against the other side, on the rows where leaving it out could matter."""
    side: Side
    alternative: int
    position: int | None
    """None for a whole alternative."""

    @property
    def rest(self) -> Side:
        """The side without it."""
        before, after = self.side[: self.alternative], self.side[self.alternative + 1 :]
        if self.position is None:
            return before + after
        conditions = self.side[self.alternative]
        return (*before, conditions[: self.position] + conditions[self.position + 1 :], *after)


def parts_of(side: Side, other: Side, rows: RowSet, sets: RowSets) -> Iterator[Part]:
    """Nothing for a side of one condition."""
    if len(side) == 1 and len(side[0]) < 2:
        return
    outcome = sets.of_side(other)
    boxes = [sets.of_alternative(alternative) for alternative in side]
    for index, elsewhere in enumerate(_leaving_each_out(boxes, or_, 0)):
        alternative, uncovered = side[index], rows ^ (rows & elsewhere)
        if len(side) > 1:
            yield Part(alternative, Comparison(uncovered, boxes[index], outcome), side, index, None)
        if len(alternative) > 1:
            members = [sets.of_condition(condition) for condition in alternative]
            for position, wider in enumerate(_leaving_each_out(members, and_, uncovered)):
                comparison = Comparison(wider, boxes[index], outcome)
                yield Part((alternative[position],), comparison, side, index, position)


def _leaving_each_out(
    members: Sequence[RowSet], join: Callable[[RowSet, RowSet], RowSet], start: RowSet
) -> Iterator[RowSet]:
    before = accumulate(members[:-1], join, initial=start)
    after = list(accumulate(reversed(members[1:]), join, initial=start))
    return map(join, before, reversed(after))
