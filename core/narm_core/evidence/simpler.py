"""The simpler rules that a rule must beat: itself, less one condition or one alternative."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

from narm_core.rules.rule import Alternative, RuleKey, Side
from narm_core.view.contingency import Contingency
from narm_core.view.rowsets import Comparison, RowSet, RowSets, contingency


class Part(NamedTuple):
    """A piece of a side that could be left out."""

    conditions: Alternative
    other: Side
    comparison: Comparison
    """The piece against the other side, on the rows where leaving it out could matter."""
    table: Contingency
    simpler: RuleKey
    narrows_if: bool
    """Whether the simpler rule's confidence is the comparison's overall rate."""


def parts_of(key: RuleKey, sets: RowSets) -> Iterator[Part]:
    """Nothing for a side of one condition."""
    for on_left, (side, other) in ((True, key), (False, key[::-1])):
        if len(side) > 1 or len(side[0]) > 1:
            pieces = _pieces(side, sets.known(*key), sets.of_side(other), sets)
            for conditions, comparison, table, rest in pieces:
                simpler = (rest, other) if on_left else (other, rest)
                yield Part(
                    conditions, other, comparison, table, simpler, on_left and len(side) == 1
                )


def _pieces(
    side: Side, rows: RowSet, outcome: RowSet, sets: RowSets
) -> Iterator[tuple[Alternative, Comparison, Contingency, Side]]:
    boxes = [sets.of_alternative(alternative) for alternative in side]
    for index, elsewhere in enumerate(_leaving_each_out(boxes, or_, 0)):
        before, alternative, after = side[:index], side[index], side[index + 1 :]
        whole = Comparison(rows ^ (rows & elsewhere), boxes[index], outcome)
        table = contingency(*whole)
        if len(side) > 1:
            yield alternative, whole, table, before + after
        if len(alternative) > 1:
            members = [sets.of_condition(condition) for condition in alternative]
            for place, wider in enumerate(_leaving_each_out(members, and_, whole.rows)):
                rest = (*before, alternative[:place] + alternative[place + 1 :], *after)
                among = table._replace(
                    rows=wider.bit_count(), outcome=(wider & outcome).bit_count()
                )
                yield (alternative[place],), whole._replace(rows=wider), among, rest


def _leaving_each_out(
    members: Sequence[RowSet], join: Callable[[RowSet, RowSet], RowSet], start: RowSet
) -> Iterator[RowSet]:
    before = accumulate(members[:-1], join, initial=start)
    after = list(accumulate(reversed(members[1:]), join, initial=start))
    return map(join, before, reversed(after))
