"""A recipe as its single changes, each of which is a recipe too."""

from collections.abc import Iterable
from typing import Any

from msgspec import structs

from narm_core.table.options import Edits, RowFilter
from narm_core.table.recipe.steps import Group, Step

_NONE = Edits()
_IN_ORDER = (
    *("stacked", "file_column", "restored", "recodes", "types", "orders", "missing", "steps"),
    *("filters", "count", "design", "left_out", "names"),
)
_KEPT_WHOLE = ("stacked",)


def parts_of(edits: Edits) -> list[Edits]:
    """In the order in which they take effect."""
    parts = []
    for field in _IN_ORDER:
        value = getattr(edits, field)
        pieces: list[Any]
        if isinstance(value, dict):
            pieces = [{key: entry} for key, entry in value.items()]
        elif isinstance(value, tuple) and field not in _KEPT_WHOLE:
            pieces = [(entry,) for entry in value]
        else:
            pieces = [value] if value != getattr(_NONE, field) else []
        parts += [Edits(**{field: piece}) for piece in pieces]
    return parts


def column_of(part: Edits) -> str | None:
    """The column that a part only adjusts, so that it means nothing without that column."""
    keyed = (part.restored, part.recodes, part.types, part.orders, part.missing)
    return next((key for keys in (*keyed, part.left_out, part.names) for key in keys), None)


def overlaid(edits: Edits, later: Edits) -> Edits:
    """Both recipes in one. Where they speak of the same thing, the later one holds."""
    changes = {}
    for field in _IN_ORDER:
        old, new = getattr(edits, field), getattr(later, field)
        if field == "missing":
            changes[field] = old | {
                key: tuple(dict.fromkeys([*old.get(key, ()), *tokens]))
                for key, tokens in new.items()
            }
        elif isinstance(old, dict):
            changes[field] = old | new
        elif isinstance(old, tuple):
            subjects: dict[object, list[object]] = {}
            for entries in (old, new):
                subjects |= {_subject(e): [] for e in entries}
                for entry in entries:
                    subjects[_subject(entry)].append(entry)
            changes[field] = tuple(entry for entries in subjects.values() for entry in entries)
        elif new != getattr(_NONE, field):
            changes[field] = new
    return structs.replace(edits, **changes)


def without(edits: Edits, part: Edits, made: Iterable[str] = ()) -> Edits:
    """Also without what adjusts the columns that the part has `made`."""
    gone = set(made)
    unwanted = parts_of(part)
    if edits.file_column and (part.stacked or part.file_column):
        gone.add(edits.file_column)
        unwanted.append(Edits(file_column=edits.file_column))
    rest = _NONE
    for other in parts_of(edits):
        if other not in unwanted and column_of(other) not in gone:
            rest = appended(rest, other)
    return rest


def appended(edits: Edits, part: Edits) -> Edits:
    """A column can have several filters, and a row must pass them all."""
    if part.filters:
        return structs.replace(edits, filters=(*edits.filters, *part.filters))
    return overlaid(edits, part)


def _subject(entry: str | RowFilter | Step) -> object:
    if isinstance(entry, str):
        return entry
    if isinstance(entry, Group):
        return Group(entry.by, items=entry.items, summaries=entry.summaries)
    return entry.column if isinstance(entry, RowFilter) else entry.makes
