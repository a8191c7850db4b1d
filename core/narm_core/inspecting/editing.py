"""Changing one condition of a rule, and what that does to its counts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.arrays import Mask
from narm_core.conditions import Condition, Interval, offers_for
from narm_core.rules.matching import RuleRows, count_rule, rule_rows, side_rows
from narm_core.rules.rule import Counts, RuleKey, Side, columns_of, conditions_of
from narm_core.rules.scale import scale_of
from narm_core.table.table import Column, Table

IF, THEN = 0, 1
BLANK: RuleKey = (((),), ((),))
"""A rule with no condition yet."""


class Place(NamedTuple):
    """Where a condition stands in a rule. One past the end is where a new one goes."""

    side: int
    alternative: int
    position: int


def condition_at(key: RuleKey, place: Place) -> Condition:
    return key[place.side][place.alternative][place.position]


def is_complete(key: RuleKey) -> bool:
    return all(side[0] for side in key)


def with_condition(key: RuleKey, place: Place, condition: Condition) -> RuleKey:
    return _with_side(key, place.side, _spliced(key[place.side], place, (condition,)))


def without_condition(key: RuleKey, place: Place) -> RuleKey:
    """An alternative goes with its last condition."""
    remaining = tuple(filter(None, _spliced(key[place.side], place, ())))
    return _with_side(key, place.side, remaining or ((),))


def _spliced(side: Side, place: Place, conditions: tuple[Condition, ...]) -> Side:
    old = side[place.alternative] if place.alternative < len(side) else ()
    new = old[: place.position] + conditions + old[place.position + 1 :]
    return (*side[: place.alternative], new, *side[place.alternative + 1 :])


def _with_side(key: RuleKey, which: int, side: Side) -> RuleKey:
    return (side, key[THEN]) if which == IF else (key[IF], side)


def with_bound(interval: Interval, bound: float | None, *, is_low: bool) -> Interval:
    """A bound that is moved stops at the other one."""
    low, high = (bound, interval.high) if is_low else (interval.low, bound)
    if low is not None and high is not None and low > high:
        low = high = high if is_low else low
    return Interval(interval.column, low, high, interval.is_date)


def addable(table: Table, key: RuleKey, place: Place) -> Iterator[Condition]:
    """No column is on both sides. An alternative may test one twice, as for weekday and hour."""
    opposite = set(columns_of(key[1 - place.side]))
    beside = conditions_of(key[place.side][place.alternative : place.alternative + 1])
    for column in table.columns:
        held = [condition for condition in beside if condition.column == column.name]
        subjects = {condition.subject(column.name) for condition in held}
        for offer in () if column.name in opposite else offers_for(column):
            # Any other test of the column has settled whether it is missing.
            is_open = not held or all(condition.needs_known for condition in (offer, *held))
            if is_open and offer.subject(column.name) not in subjects:
                yield offer


def starting_condition(column: Column, offer: Condition) -> Condition:
    """A range starts as the upper half of its column."""
    return structs.replace(offer, low=scale_of(column).middle) if offer.bounds else offer


def counts_without(table: Table, key: RuleKey, place: Place, rows: RuleRows) -> Counts:
    """The counts of the rule with one condition dropped, on the same rows as the whole rule."""
    sides = [rows.antecedent, rows.consequent]
    sides[place.side] = side_rows(table, without_condition(key, place)[place.side]) & rows.known
    left, right = sides
    return Counts(_size(rows.known), _size(left), _size(right), _size(left & right), table.rows)


class _Held:
    """A rule with all but one bound held still, so that a recount compares one column, once."""

    def __init__(self, table: Table, key: RuleKey, place: Place, *, is_low: bool) -> None:
        """In `key`, the bound that will move is open."""
        self.setting = key, place, is_low
        self._on_left, self._is_low = place.side == IF, is_low
        self._values = table.column(condition_at(key, place).column).values
        known, left, right = rule_rows(table, *key)
        self._undecided, self._other = (left, right) if self._on_left else (right, left)
        side = key[place.side]
        self._certain = self._certain_both = 0
        if rest := side[: place.alternative] + side[place.alternative + 1 :]:
            certain = side_rows(table, rest) & known
            self._undecided &= ~certain
            self._certain, self._certain_both = _size(certain), _size(certain & self._other)
        self._rows, self._meeting_other, self._total = _size(known), _size(self._other), table.rows
        self._inside = np.empty(table.rows, bool)

    def counts(self, bound: float | None) -> Counts:
        inside = self._inside
        if self._is_low:
            np.greater_equal(self._values, -np.inf if bound is None else bound, out=inside)
        else:
            np.less_equal(self._values, np.inf if bound is None else bound, out=inside)
        inside &= self._undecided
        own = self._certain + _size(inside)
        inside &= self._other
        left, right = (own, self._meeting_other) if self._on_left else (self._meeting_other, own)
        return Counts(self._rows, left, right, self._certain_both + _size(inside), self._total)


def _size(rows: Mask) -> int:
    return int(np.count_nonzero(rows))


class Draft:
    """A rule that is being changed, with counts that are always those of its conditions."""

    def __init__(self, table: Table, key: RuleKey, counts: Counts | None = None) -> None:
        self.table = table
        self.key = key
        self.counts = counts or count_rule(table, *key)
        self._held: _Held | None = None

    def change(self, place: Place, condition: Condition) -> None:
        old, new = condition_at(self.key, place).bounds, condition.bounds
        if old and new and (old[0] == new[0] or old[1] == new[1]):
            is_low = old[1] == new[1]
            self._move(place, condition, new[0] if is_low else new[1], is_low=is_low)
        else:
            self.rewrite(with_condition(self.key, place, condition))

    def _move(self, place: Place, moved: Condition, bound: float | None, *, is_low: bool) -> None:
        unbounded = structs.replace(moved, **{"low" if is_low else "high": None})
        opened = with_condition(self.key, place, unbounded)
        if self._held is None or self._held.setting != (opened, place, is_low):
            self._held = _Held(self.table, opened, place, is_low=is_low)
        self.key = with_condition(self.key, place, moved)
        self.counts = self._held.counts(bound)

    def rewrite(self, key: RuleKey) -> None:
        self.key, self.counts = key, count_rule(self.table, *key)
