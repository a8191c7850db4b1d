"""The changes that a user makes to a scheme. Each gives a new scheme."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import structs

from narm_core.conditions import Condition
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import ColumnScheme, Placement, Position, Question, Scheme
from narm_core.templates.space import unusable

Targets = Mapping[Column, Sequence[str] | None]
"""Some values of each column, or None for the whole column."""


def placements(entry: ColumnScheme, column: Column) -> set[Placement]:
    """The different placements among a column's values."""
    found = set(entry.values.values())
    return found if 0 < len(column.labels) == len(entry.values) else found | {entry.placement}


def all_required(scheme: Scheme, targets: Targets) -> bool:
    """Whether all that can be required among the targets is, and there is something."""
    found: set[Placement] = set()
    for column, values in targets.items():
        entry = scheme.column(column.name)
        found |= placements(entry, column) if values is None else {*map(entry.placement_of, values)}
    return {placed.required for placed in found if placed.position != "nowhere"} == {True}


def with_position(scheme: Scheme, targets: Targets, position: Position) -> Scheme:
    """A column that is put in Then is no longer adjusted for or compared."""
    if position == "right":
        scheme = structs.replace(scheme, question=_without(scheme.question, targets))
    return _changed(scheme, targets, lambda placed: _placement(position, placed.required))


def _without(question: Question, targets: Targets) -> Question:
    names = {column.name for column in targets}
    adjust = tuple(name for name in question.adjust if name not in names)
    if question.compare in names:
        return Question(adjust, toward=question.toward)
    return structs.replace(question, adjust=adjust)


def with_required(scheme: Scheme, targets: Targets, required: bool) -> Scheme:
    return _changed(scheme, targets, lambda placed: _placement(placed.position, required))


def with_fixed(scheme: Scheme, name: str, fixed: Condition | None) -> Scheme:
    """Values that were placed one by one give way to it, and the column takes their place."""
    entry = scheme.column(name)
    if fixed is None:
        return _with_entries(scheme, {name: structs.replace(entry, fixed=None)})
    placed = (entry.placement, *entry.values.values())
    placement = next((p for p in placed if p.position != "nowhere"), entry.placement)
    return _with_entries(scheme, {name: ColumnScheme(placement, fixed=fixed)})


def with_explained(scheme: Scheme, table: Table, targets: Targets) -> Scheme:
    """The targets in Then, and the other columns in If.

    Fixed conditions and size limits stay. Columns that are nowhere stay there, unless all are.
    """
    others = [c for c in table.columns if c not in targets and unusable(c) is None]
    unused = {
        column.name
        for column in others
        if placements(scheme.column(column.name), column) == {Placement("nowhere")}
    }
    if len(unused) == len(others):
        unused.clear()
    entries = {
        name: ColumnScheme(
            Placement("nowhere" if name in unused else "left"), fixed=scheme.column(name).fixed
        )
        for name in table.by_name
    }
    cleared = _with_entries(structs.replace(scheme, others="left"), entries)
    unplaced = with_position(cleared, dict.fromkeys(targets), "nowhere")
    return with_position(unplaced, targets, "right")


def _placement(position: Position, required: bool) -> Placement:
    return Placement(position, required and position != "nowhere")


def _changed(scheme: Scheme, targets: Targets, change: Callable[[Placement], Placement]) -> Scheme:
    entries = {}
    for column, chosen in targets.items():
        entry = scheme.column(column.name)
        whole = change(entry.placement) if chosen is None else entry.placement
        values = entry.values | {
            value: change(entry.placement_of(value))
            for value in (entry.values if chosen is None else chosen)
        }
        alike = placements(ColumnScheme(whole, values), column)
        whole = alike.pop() if len(alike) == 1 else whole
        differing = {value: placed for value, placed in values.items() if placed != whole}
        entries[column.name] = ColumnScheme(
            whole, differing, entry.fixed if chosen is None else None
        )
    return _with_entries(scheme, entries)


def _with_entries(scheme: Scheme, entries: dict[str, ColumnScheme]) -> Scheme:
    """Names only the columns that differ from the others, so a profile fits more tables."""
    unnamed = ColumnScheme(Placement(scheme.others))
    merged = scheme.with_columns(entries).columns
    return structs.replace(scheme, columns={n: e for n, e in merged.items() if e != unnamed})
