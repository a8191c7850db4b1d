"""The templates of a space: frequent item sets, joined with numeric columns and split in two."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from narm_core.arrays import Ints
from narm_core.rules.thresholds import min_rows
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.templates.frequent import FrequentItems
from narm_core.templates.space import Space
from narm_core.templates.splits import NumericSplits, item_sides
from narm_core.templates.template import Template

MAX_TEMPLATES = 1_000_000
MAX_ITEMS = 3


def count_templates(
    space: Space, settings: Settings, stop: Stop | None = None, limit: int = MAX_TEMPLATES
) -> int:
    """The number of templates, or `limit + 1` as soon as there are known to be more.

    After a stop it is the number found so far.
    """
    sets = _ItemSets(space, settings, stop or Stop(), limit)
    total = int(sets.weights[0])
    for prefix, lasts in sets.batches():
        total += int(sets.weights_after(prefix, lasts).sum())
        if total > limit:
            break
    if space.has_ties and total <= limit:
        return sum(1 for _ in templates(space, settings, stop))
    return min(total, limit + 1)


def templates(space: Space, settings: Settings, stop: Stop | None = None) -> Iterator[Template]:
    """Every template once, those with the fewest items first. Each side is in the table's order."""
    sets = _ItemSets(space, settings, stop or Stop(), MAX_TEMPLATES)
    if sets.weights[0]:
        yield from sets.templates_of(())
    for prefix, lasts in sets.batches():
        for last in lasts.tolist():
            yield from sets.templates_of((*prefix, last))


class _ItemSets:
    """The frequent item sets that give a template. Sets that cannot give one are never counted."""

    def __init__(self, space: Space, settings: Settings, stop: Stop, limit: int) -> None:
        self._space, self._stop = space, stop
        self._splits = NumericSplits(space, settings)
        self._frequent = FrequentItems(space, min_rows(settings.min_support or 0, space.table.rows))
        kind_of, kinds = self._frequent.kind_of, range(len(self._frequent.kinds))
        self._last_of_kind = np.array([np.flatnonzero(kind_of == kind)[-1] for kind in kinds])
        self._place = {role.name: place for place, role in enumerate(space.roles)}
        self._required = sum(role.required and not role.is_searched for role in space.roles)
        self._count_splits = cache(lambda left, right: self._splits.count(left, right, limit))
        self.weights = [self._weights(size) for size in range(MAX_ITEMS + 1)]
        """For each size of set, its number of templates by the kinds of its items."""

    def _weights(self, size: int) -> Ints:
        kinds = self._frequent.kinds
        weights = np.zeros((len(kinds),) * size, np.int64)
        for index in product(range(len(kinds)), repeat=size):
            chosen = [kinds[kind] for kind in index]
            if sum(kind.required for kind in chosen) == self._required:
                weights[index] = sum(
                    self._count_splits(sum(sides), size - sum(sides))
                    for sides in item_sides(chosen)
                )
        return weights

    def weights_after(self, prefix: tuple[int, ...], lasts: Ints) -> Ints:
        kind_of = self._frequent.kind_of
        weights: Ints = self.weights[len(prefix) + 1][tuple(kind_of[item] for item in prefix)]
        return weights[kind_of[lasts]]

    def batches(self) -> Iterator[tuple[tuple[int, ...], Ints]]:
        """Sets that differ only in their last item; by size, so that a count can end early."""
        everything = np.arange(len(self._frequent.items))
        yield (), self._useful((), everything)
        growing = []
        for first in everything.tolist():
            if self._stop.requested:
                return
            partners = self._partners(first)
            yield (first,), self._useful((first,), partners)
            if len(partners) > 1:
                growing.append(first)
        for first in growing if self.weights[3].any() else ():
            # Found again rather than kept: all the frequent pairs may not fit in memory.
            partners = self._partners(first)
            for place, second in enumerate(partners[:-1].tolist(), 1):
                if self._stop.requested:
                    return
                prefix = first, second
                later = self._useful(prefix, self._frequent.apart_from(second, partners[place:]))
                yield prefix, self._frequent.frequent_with(prefix, later)

    def _useful(self, prefix: tuple[int, ...], lasts: Ints) -> Ints:
        return lasts[self.weights_after(prefix, lasts) > 0]

    def _partners(self, first: int) -> Ints:
        """The later items that are frequent with `first`, and may give a template with it."""
        kind = self._frequent.kind_of[first]
        to_come = self._last_of_kind > first
        in_triple = self.weights[3][kind][:, to_come].any(axis=1)
        return self._frequent.partners(first, to_come & ((self.weights[2][kind] > 0) | in_triple))

    def templates_of(self, chosen: tuple[int, ...]) -> Iterator[Template]:
        items = sorted(
            (self._frequent.items[item] for item in chosen),
            key=lambda item: self._place[item.condition.column],
        )
        for sides in item_sides([item.kind for item in items]):
            placed = list(zip(items, sides, strict=True))
            left = tuple(item.condition for item, on_left in placed if on_left)
            right = tuple(item.condition for item, on_left in placed if not on_left)
            for left_columns, right_columns in self._splits.listed(len(left), len(right)):
                template = Template(left, left_columns, right, right_columns)
                if not (self._space.has_ties and self._is_circular(template)):
                    yield template

    def _is_circular(self, template: Template) -> bool:
        return self._space.is_circular(
            [*template.left_columns, *(item.column for item in template.left_items)],
            [*template.right_columns, *(item.column for item in template.right_items)],
        )
