"""The edits that a user can make to an open table.

Each takes a column's key and returns a new Dataset, or raises InputError.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from msgspec import structs

from narm_core.errors import InputError
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import Edits, RowFilter
from narm_core.table.recipe.filtering import passing
from narm_core.table.recipe.memo import Memo
from narm_core.table.recipe.recoding import unified_spellings
from narm_core.table.recipe.steps import LookUp
from narm_core.table.table import Column, ColumnType
from narm_core.table.words import tidy

T = TypeVar("T")


def unchecked(dataset: Dataset, edits: Edits) -> Dataset:
    """Nothing is worked out yet. A table that the recipe no longer needs is let go."""
    needed = {*edits.stacked, *(step.table for step in edits.steps if isinstance(step, LookUp))}
    others = tuple(other for other in dataset.others if other.name in needed)
    return replace(dataset, edits=edits, others=others, memo=Memo(dataset.memo))


def with_edits(
    dataset: Dataset, edits: Edits, known_doubts: Iterable[InputError] | None = None
) -> Dataset:
    """An edit that cannot be applied is refused now, not when it is first used."""
    edited = unchecked(dataset, edits)
    if edited.doubts:
        known = set(map(str, dataset.doubts if known_doubts is None else known_doubts))
        for doubt in edited.doubts:
            if str(doubt) not in known:
                raise doubt
    _ = edited.table
    return edited


def with_type(dataset: Dataset, name: str, type: ColumnType) -> Dataset:
    if type == dataset.column(name).type:
        return dataset
    edits = dataset.edits
    own = None if name in edits.recodes else dataset.preparation.untouched[name].type
    types, orders = with_entry(edits.types, name, type, own), with_entry(edits.orders, name, (), ())
    return keeping_filter(dataset, name, types=types, orders=orders)


def with_order(dataset: Dataset, name: str, labels: Sequence[str]) -> Dataset:
    """Makes the column ordinal, with these values from low to high."""
    return keeping_filter(dataset, name, orders=dataset.edits.orders | {name: tuple(labels)})


def with_missing(dataset: Dataset, name: str, tokens: Iterable[str]) -> Dataset:
    """Treat these values as missing too. A filter by value forgets them."""
    every = tuple(dict.fromkeys([*dataset.edits.missing.get(name, ()), *tokens]))
    filters = tuple(
        structs.replace(kept, values=tuple(value for value in kept.values if value not in every))
        if kept.column == name
        else kept
        for kept in dataset.edits.filters
    )
    return changed(
        dataset, missing=with_entry(dataset.edits.missing, name, every, ()), filters=filters
    )


def without_missing(dataset: Dataset, name: str) -> Dataset:
    """Bring back the values that `with_missing` took out of a column, and its missing codes."""
    edited = changed(dataset, missing=with_entry(dataset.edits.missing, name, (), ()))
    return with_codes_as_values(edited, [name])


def with_codes_as_values(dataset: Dataset, names: Iterable[str]) -> Dataset:
    """Numbers such as -999 that were taken for "not known" when the file was read."""
    coded = [name for name in names if dataset.column(name).missing_codes]
    return changed(dataset, restored=(*dataset.edits.restored, *coded)) if coded else dataset


def with_recoding(dataset: Dataset, name: str, new_values: Mapping[str, str]) -> Dataset:
    """From the values as read, in place of an earlier recoding. The order and filter follow."""
    edits = dataset.edits
    recodes = {old: tidy(new) for old, new in new_values.items() if tidy(new) != old}
    earlier = edits.recodes.get(name, {})
    becomes = {earlier.get(old, old): recodes.get(old, old) for old in (*recodes, *earlier)}
    order = dict.fromkeys(becomes.get(label, label) for label in edits.orders.get(name, ()))
    return keeping_filter(
        dataset,
        name,
        recodes=with_entry(edits.recodes, name, recodes, {}),
        orders=with_entry(edits.orders, name, tuple(filter(None, order)), ()),
    )


def with_spellings_unified(dataset: Dataset, name: str) -> Dataset:
    unified = unified_spellings(dataset.column(name))
    earlier = dataset.edits.recodes.get(name, {})
    chained = {old: unified.get(new, new) for old, new in earlier.items()}
    return with_recoding(dataset, name, unified | chained)


def with_left_out(dataset: Dataset, names: list[str], left_out: bool = True) -> Dataset:
    chosen = set(names)
    others = tuple(other for other in dataset.edits.left_out if other not in chosen)
    return changed(dataset, left_out=(*others, *names) if left_out else others)


def with_name(dataset: Dataset, name: str, new_name: str) -> Dataset:
    return changed(dataset, names=with_entry(dataset.edits.names, name, new_name.strip(), name))


def with_filter(dataset: Dataset, row_filter: RowFilter) -> Dataset:
    """Takes the place of an earlier filter on the same column."""
    return changed(dataset, filters=(*_other_filters(dataset, row_filter.column), row_filter))


def without_filter(dataset: Dataset, name: str) -> Dataset:
    return changed(dataset, filters=_other_filters(dataset, name))


def with_row_meaning(dataset: Dataset, design: DesignChoice, count: str) -> Dataset:
    """An empty `count` makes each row one case, even in a declared table of frequencies."""
    declared = dataset.preparation.declared_count
    return changed(dataset, design=design, count=None if count == declared else count)


def keeping_filter(dataset: Dataset, name: str, **changes: Any) -> Dataset:
    """A change to a column's values or type, with its filter put anew to keep the same rows."""
    filters = [kept for kept in dataset.edits.filters if kept.column == name]
    if not filters:
        return changed(dataset, **changes)
    edits = structs.replace(dataset.edits, **changes | {"filters": _other_filters(dataset, name)})
    edited = unchecked(dataset, edits)
    before, after = dataset.column(name), edited.column(name)
    if not (before.is_ordered and after.type == before.type):
        kept = np.logical_and.reduce([passing(before, row_filter) for row_filter in filters])
        filters = [_filter_for(after, kept)] if (kept & after.known).any() else []
        if not filters or (passing(after, filters[0]) != kept).any():
            raise InputError(
                f'The rows are filtered by "{dataset.shown_name(name)}", and after this change no '
                "filter could keep the same rows. Remove that filter first."
            )
    return with_edits(edited, structs.replace(edits, filters=(*edits.filters, *filters)))


def _filter_for(column: Column, kept: np.ndarray) -> RowFilter:
    values = np.unique(column.values[kept & column.known])
    if column.is_ordered:
        return RowFilter(column.name, float(values[0]), float(values[-1]))
    return RowFilter(column.name, values=tuple(column.labels[code] for code in values.tolist()))


def changed(dataset: Dataset, **changes: Any) -> Dataset:
    return with_edits(dataset, structs.replace(dataset.edits, **changes))


def _other_filters(dataset: Dataset, name: str) -> tuple[RowFilter, ...]:
    return tuple(kept for kept in dataset.edits.filters if kept.column != name)


def with_entry(entries: dict[str, T], name: str, value: T, default: T | None) -> dict[str, T]:
    others = {key: entry for key, entry in entries.items() if key != name}
    return others if value == default else others | {name: value}
