"""Carries a scheme over to another table, or to the same table after an edit."""

from collections.abc import Mapping

from msgspec import structs

from narm_core.declaring import renamed
from narm_core.rules.text import condition_text
from narm_core.table.table import Column, Table
from narm_core.table.words import listed
from narm_core.templates.question import adapted_question
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from narm_core.templates.space import unusable

_NAMES_IN_A_NOTE = 20


def adapt_scheme(scheme: Scheme, table: Table) -> tuple[Scheme, list[str]]:
    """The part of the scheme that fits the table, and sentences that name the rest."""
    absent = [name for name in scheme.columns if name not in table.by_name]
    notes = [f"The table has no column {_quoted(absent)}."] if absent else []
    columns = {}
    for name, entry in scheme.columns.items():
        if name in table.by_name:
            columns[name] = _adapted(entry, table.by_name[name], notes)
    question = adapted_question(scheme.question, table, notes)
    return structs.replace(scheme, columns=columns, question=question), notes


def rename_columns(scheme: Scheme, new_names: Mapping[str, str]) -> Scheme:
    columns = {}
    for old, entry in scheme.columns.items():
        name = new_names.get(old, old)
        fixed = entry.fixed and entry.fixed.renamed(name)
        columns[name] = structs.replace(entry, fixed=fixed)
    question = renamed(scheme.question, new_names)
    return structs.replace(scheme, columns=columns, question=question)


def _adapted(entry: ColumnScheme, column: Column, notes: list[str]) -> ColumnScheme:
    placement, fixed = entry.placement, entry.fixed
    values = {value: placed for value, placed in entry.values.items() if value in column.code_of}
    if absent := [value for value in entry.values if value not in values]:
        notes.append(f'Column "{column.name}" has no value {_quoted(absent)}.')
    if fixed is not None and not fixed.fits(column):
        notes.append(
            f'Column "{column.name}" is {column.type}, so {condition_text(fixed)} does not apply.'
        )
        fixed = None
    if fixed is not None and fixed.labels and column.code_of.keys().isdisjoint(fixed.labels):
        notes.append(f'Column "{column.name}" has no value {_quoted(list(fixed.labels))}.')
        fixed = None
    fixed = fixed and fixed.worded_for(column)
    required = placement.required or any(placed.required for placed in values.values())
    if required and (reason := unusable(column, fixed)):
        notes.append(f'Column "{column.name}" is {reason}, so it cannot be required.')
        placement, values = Placement(placement.position), {}
    return ColumnScheme(placement, values, fixed)


def _quoted(names: list[str]) -> str:
    return listed([f'"{name}"' for name in names[:_NAMES_IN_A_NOTE]], len(names))
