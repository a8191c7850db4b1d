"""What Auto tries to explain: each class, and each numeric or ordered column as a whole."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, product
from operator import and_
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.algorithms.auto.bounds import rounded_range, without_stray_digits
from narm_core.algorithms.auto.subgroups import FEWEST_HITS, Outcome
from narm_core.algorithms.job import Job
from narm_core.conditions import Condition, Item
from narm_core.counting.ranks import Ranks
from narm_core.rules.rule import Alternative
from narm_core.table.table import Table
from narm_core.templates.question import two_values
from narm_core.templates.space import Role
from narm_core.view.features import between_levels

_MOST_CLASSES = 200
_MOST_CLASSES_UNASKED = 20
_MOST_COMBINATIONS = 256
_MOST_CODES = 3
"""A numeric column with no more values than this is a set of classes."""
_CLEARLY_RARER = 0.45
_SECOND_CHOICE = 0.85
"""The weight of a rule for the commoner class, or for low values."""
_NEAR_THE_MEDIAN = 0.1
_HARDLY_ANY = 0.005
"""So few rows on the cut may lie in both halves, which can then share a round number."""


class Classes(NamedTuple):
    """One Then against all the other rows."""

    then: Alternative
    opposite: Alternative | None = None
    """The Then of the other rows, if they have one that may be concluded."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(condition.column for condition in self.then)

    def outcome(self, table: Table) -> Outcome:
        columns = [table.column(name) for name in self.columns]
        pairs = list(zip(self.then, columns, strict=True))
        hits = reduce(and_, (condition.rows(column) for condition, column in pairs))
        known = reduce(
            and_, (c.known for then, c in pairs if then.needs_known), np.ones(table.rows, bool)
        )
        favour = (0.0 if self.opposite is None else _SECOND_CHOICE, 1.0)
        return Outcome(self.columns, hits.astype(np.float64), known, hits, favour)


class Scale(NamedTuple):
    """A numeric or ordered column. It is searched by its ranks, so outliers change nothing."""

    column: str
    favour: tuple[float, float]

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def outcome(self, ranks: Ranks, upper: Condition) -> Outcome:
        column, below = ranks.column, ranks.starts
        midranks = np.append((below[:-1] + below[1:]) / (2.0 * max(below[-1], 1)), 0.0)
        hits = upper.rows(column)
        return Outcome(self.columns, midranks[ranks.levels], column.known, hits, self.favour)


Target = Classes | Scale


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


def targets_of(job: Job, roles: Sequence[Role], is_asked: bool) -> list[Target]:
    most = _MOST_CLASSES if is_asked else _MOST_CLASSES_UNASKED
    bound = _bound_for_then(roles, job.space.max_left)
    if len(bound) > 1:
        choices = product(*(list(_thens(job, role, most)) for role in bound))
        return [Classes(then) for then in islice(choices, _MOST_COMBINATIONS)]
    return [
        target
        for role in bound or roles
        if role.can_right
        for target in _targets(job, role, most, is_asked)
    ]


def _bound_for_then(roles: Sequence[Role], max_left: int) -> list[Role]:
    """The required columns that must all be in Then, by their position or for lack of room."""
    required = [role for role in roles if role.required]
    bound = [role for role in required if not role.can_left]
    movable = [role for role in required if role.can_left and role.can_right]
    surplus = len(required) - len(bound) - max_left
    return bound + movable[-surplus:] if surplus > (0 if bound else 1) else bound


def _is_scale(job: Job, role: Role) -> bool:
    column = role.column
    if role.fixed is not None or two_values(column):
        return False
    if column.is_ordered:
        is_toward = job.space.question.toward is not None
        return is_toward or len(job.ranks[role.name].values) > _MOST_CODES
    return column.type == "ordinal" and bool(role.right[column.label_counts > 0].all())


def _targets(job: Job, role: Role, most: int, is_asked: bool) -> Iterator[Target]:
    column = role.column
    if _is_scale(job, role):
        favours = {"high": (0.0, 1.0), "low": (1.0, 0.0), None: (_SECOND_CHOICE, 1.0)}
        yield Scale(role.name, favours[job.space.question.toward])
        return
    thens = list(_thens(job, role, most))
    if len(thens) != 2 or not two_values(column):
        yield from (Classes((then,)) for then in thens)
    elif column.is_tick and not is_asked:
        yield Classes((Item(role.name, column.labels[1]),))
    else:
        # The rarer value leads. Where neither is, the later one does, as 1 does before 0.
        first, last = sorted(thens, key=lambda then: column.values[then.rows(column).argmax()])
        is_rare = np.count_nonzero(first.rows(column)) < _CLEARLY_RARER * column.known.sum()
        yield Classes((first,), (last,)) if is_rare else Classes((last,), (first,))


def _thens(job: Job, role: Role, most: int) -> Iterator[Condition]:
    """The commonest values that may be concluded, or the two halves of a scale."""
    column = role.column
    if role.fixed is not None:
        yield role.fixed
    elif _is_scale(job, role):
        lower, upper = halves(job.ranks[role.name])
        yield from {"high": [upper], "low": [lower], None: [lower, upper]}[
            job.space.question.toward
        ]
    elif column.is_ordered:
        ranks = job.ranks[role.name]
        levels = list(range(len(ranks.values)))
        wanted = {"high": levels[-1:], "low": levels[:1], None: levels}[job.space.question.toward]
        for level in wanted:
            yield without_stray_digits(between_levels(ranks, level, level + 1), ranks)
    else:
        counts = column.label_counts * role.right
        commonest = np.argsort(-counts, kind="stable")[:most].tolist()
        yield from (
            Item(role.name, column.labels[c]) for c in commonest if counts[c] >= FEWEST_HITS
        )
