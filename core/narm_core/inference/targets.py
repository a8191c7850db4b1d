"""What there is to explain: each class, and each numeric or ordered column as a whole."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.conditions import Condition, Item
from narm_core.counting.ranks import Ranks
from narm_core.inference.analysis import Analysis
from narm_core.inference.links import Reading
from narm_core.rules.rule import Alternative
from narm_core.search.bounds import rounded_range, without_stray_digits
from narm_core.search.features import between_levels
from narm_core.table.table import Column
from narm_core.table.words import natural
from narm_core.templates.question import arms_of, two_values
from narm_core.templates.space import Role, Space

FEWEST_HITS = 3

_MOST_ASKED = 3
_MOST_CLASSES = 200
_MOST_CLASSES_UNASKED = 20
_MOST_COMBINATIONS = 256
_MOST_CODES = 3
"""A numeric column with no more values than this is a set of classes."""
_CLEARLY_RARER = 0.48
"""Nearer to a half, which value is the rarer would change from one sample to the next."""
_SECOND_CHOICE = 0.85
"""The weight of a rule for the commoner class, or for low values."""
_NEAR_THE_MEDIAN = 0.1
_HARDLY_ANY = 0.005
"""So few rows on the cut may lie in both halves, which can then share a round number."""


class Target(NamedTuple):
    """One outcome, with the Thens of the groups in which it is lower and higher."""

    lower: Alternative | None
    higher: Alternative
    is_scale: bool = False
    """Whether it is a column's ranks, and not the rate of `higher`."""
    favour: tuple[float, float] = (0.0, 1.0)
    """The weight of lower groups and of higher ones; 0 for those that are not wanted."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(condition.column for condition in self.higher)

    @property
    def sign(self) -> int:
        """Of the groups that are wanted most."""
        return 1 if self.favour[1] >= self.favour[0] else -1

    @property
    def reading(self) -> Reading:
        return Reading((self.higher,), self.is_scale)

    def then(self, sign: int) -> Alternative:
        return self.lower if sign < 0 and self.lower else self.higher


def is_asked(space: Space) -> bool:
    """Whether a few columns are to be explained by the others."""
    thens = sum(role.can_right for role in space.roles)
    is_narrowed = thens < len(space.roles) or space.question.compare is not None
    return thens <= _MOST_ASKED and is_narrowed


def halves(ranks: Ranks) -> tuple[Condition, Condition]:
    """The lower and the upper rows, parted at a round value near the median."""
    below, levels = ranks.starts, len(ranks.values)
    distance = np.abs(below / max(below[-1], 1) - 0.5)
    distance[(below == 0) | (below == below[-1])] = 1
    cut = min(max(int(distance.argmin()), 1), levels - 1)
    near = np.tile(distance <= min(distance[cut] + _NEAR_THE_MEDIAN, 0.5), (2, 1)).view(np.uint8)
    upper = rounded_range(ranks, (cut, levels), near)
    if upper.bounds is None or (low := upper.bounds[0]) is None:
        return between_levels(ranks, 0, cut), upper
    cut = int(ranks.values.searchsorted(low))
    on_the_cut = below[cut + 1] - below[cut] if ranks.values[cut] == low else 0
    if cut > 1 and on_the_cut <= _HARDLY_ANY * below[-1]:
        return structs.replace(upper, low=None, high=low), upper
    return without_stray_digits(between_levels(ranks, 0, cut), ranks), upper


def targets_of(analysis: Analysis) -> list[Target]:
    space = analysis.space
    bound = _bound_for_then(space.roles, space.max_left)
    if len(bound) > 1:
        choices = product(*(list(_thens(analysis, role, _MOST_CLASSES)) for role in bound))
        return [Target(None, then) for then in islice(choices, _MOST_COMBINATIONS)]
    roles, asked = [role for role in bound or space.roles if role.can_right], is_asked(space)
    if not asked and not bound:
        # Which unit a row is about, or when, is no outcome.
        unit, barred = analysis.dependence.design.unit, {*analysis.dependence.time_columns}
        barred |= space.numbering | ({unit.name} if unit and unit.is_ordered else set())
        roles = [role for role in roles if role.name not in barred] or roles
    targets = [target for role in roles for target in _targets(analysis, role, asked)]
    if space.question.compare is not None and targets:
        # Of several classes the rarest. A group in which the treatment does more leads the rest.
        outcome = analysis.outcome(*targets[-1].reading[:2])
        treated = arms_of(analysis.table, space.question).rows
        lowers = outcome.level(treated) < outcome.level(~treated)
        favour = (1.0, _SECOND_CHOICE) if lowers else (_SECOND_CHOICE, 1.0)
        return [targets[-1]._replace(lower=None, favour=favour)]
    return targets


def _bound_for_then(roles: Sequence[Role], max_left: int) -> list[Role]:
    """The required columns that must all be in Then, by their position or for lack of room."""
    required = [role for role in roles if role.required]
    bound = [role for role in required if not role.can_left]
    movable = [role for role in required if role.can_left and role.can_right]
    surplus = len(required) - len(bound) - max_left
    return bound + movable[-surplus:] if surplus > (0 if bound else 1) else bound


def _is_scale(analysis: Analysis, role: Role) -> bool:
    column, question = role.column, analysis.question
    if role.fixed is not None or two_values(column) or question.is_about_an_event:
        return False
    if column.is_ordered:
        is_amount = any((question.toward, question.kind, question.compare, question.planned))
        return is_amount or len(analysis.ranks[role.name].values) > _MOST_CODES
    is_whole = column.type == "ordinal" and bool(role.right[column.label_counts > 0].all())
    return is_whole and question.compare is None


def _targets(analysis: Analysis, role: Role, is_asked: bool) -> Iterator[Target]:
    column, question = role.column, analysis.question
    if _is_scale(analysis, role):
        favours = {"high": (0.0, 1.0), "low": (1.0, 0.0), None: (_SECOND_CHOICE, 1.0)}
        favours[None] = favours["high" if question.kind else None]
        lower, upper = map(_open_ended, halves(analysis.ranks[role.name]), ("low", "high"))
        yield Target((lower,), (upper,), True, favours[question.toward])
        return
    thens = list(_thens(analysis, role, _MOST_CLASSES if is_asked else _MOST_CLASSES_UNASKED))
    if len(thens) != 2 or not two_values(column):
        yield from (Target(None, (then,)) for then in thens)
    elif column.is_tick and not is_asked:
        yield Target(None, (Item(role.name, column.labels[1]),))
    else:
        # The rarer value leads. Where neither is, the later one does, as 1 does before 0. So it
        # does as an event, which may well befall most rows.
        first, last = sorted(thens, key=lambda then: _order_of(then, column))
        is_rare = np.count_nonzero(first.rows(column)) < _CLEARLY_RARER * column.known.sum()
        other, leading = (last, first) if is_rare and not question.kind else (first, last)
        favour = (0.0 if is_asked else _SECOND_CHOICE, 1.0)
        yield Target(None if is_asked else (other,), (leading,), False, favour)


def _order_of(then: Condition, column: Column) -> float | tuple[float, str, str]:
    value = column.values[then.rows(column).argmax()]
    is_unordered = column.type == "categorical" and not column.is_tick and not column.value_labels
    return natural(column.labels[value]) if is_unordered else float(value)


def _open_ended(then: Condition, end: str) -> Condition:
    """An open end marks a Then that stands for high or low values, even if it holds but one."""
    return structs.replace(then, **{end: None}) if then.bounds else then


def _thens(analysis: Analysis, role: Role, most: int) -> Iterator[Condition]:
    """The commonest values that may be concluded, or the two halves of a scale."""
    column, toward = role.column, analysis.question.toward
    if role.fixed is not None:
        yield role.fixed
    elif _is_scale(analysis, role):
        lower, upper = halves(analysis.ranks[role.name])
        yield from {"high": [upper], "low": [lower], None: [lower, upper]}[toward]
    elif column.is_ordered:
        ranks = analysis.ranks[role.name]
        levels = list(range(len(ranks.values)))
        for level in {"high": levels[-1:], "low": levels[:1], None: levels}[toward][:most]:
            yield without_stray_digits(between_levels(ranks, level, level + 1), ranks)
    else:
        counts = column.label_counts * role.right
        commonest = np.argsort(-counts, kind="stable")[:most].tolist()
        fewest = FEWEST_HITS if np.count_nonzero(counts) > 2 else 1
        yield from (Item(role.name, column.labels[c]) for c in commonest if counts[c] >= fewest)
