"""The simpler rules that a rule must beat: itself, less one condition or one alternative."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

from narm_core.counting.rowsets import Comparison, RowSet, RowSets, contingency
from narm_core.rules.rule import Place, RuleKey, Side
from narm_core.stats.contingency import Contingency


class Part(NamedTuple):
    """A piece of a side that could be left out."""

    place: Place
    comparison: Comparison
    """The piece against the other side, on the rows where leaving it out could matter."""
    table: Contingency


def parts_of(key: RuleKey, sets: RowSets) -> Iterator[Part]:
    """Nothing for a side of one condition."""
    for number, (side, other) in enumerate((key, key[::-1])):
        if len(side) > 1 or len(side[0]) > 1:
            yield from _pieces(number, side, sets.known(*key), sets.of_side(other), sets)


def _pieces(
    number: int, side: Side, rows: RowSet, outcome: RowSet, sets: RowSets
) -> Iterator[Part]:
    boxes = [sets.of_alternative(alternative) for alternative in side]
    for index, elsewhere in enumerate(_leaving_each_out(boxes, or_, 0)):
        whole = Comparison(rows ^ (rows & elsewhere), boxes[index], outcome)
        table = contingency(*whole)
        if len(side) > 1:
            yield Part(Place(number, index), whole, table)
        if len(side[index]) > 1:
            members = [sets.of_condition(condition) for condition in side[index]]
            for place, wider in enumerate(_leaving_each_out(members, and_, whole.rows)):
                among = table._replace(
                    rows=wider.bit_count(), outcome=(wider & outcome).bit_count()
                )
                yield Part(Place(number, index, place), whole._replace(rows=wider), among)


def _leaving_each_out(
    members: Sequence[RowSet], join: Callable[[RowSet, RowSet], RowSet], start: RowSet
) -> Iterator[RowSet]:
    before = accumulate(members[:-1], join, initial=start)
    after = list(accumulate(reversed(members[1:]), join, initial=start))
    return map(join, before, reversed(after))
