"""A question laid over a table: whether it fits, and which rows it counts as treated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.arrays import Mask
from narm_core.declaring import Argument, Given, arguments, conditions_named, declared, filled
from narm_core.errors import InputError, suggest
from narm_core.rules.matching import column_for
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import Question


class Treatment(NamedTuple):
    column: str
    treated: str
    control: str
    known: Mask
    rows: Mask
    """Those with the value `treated`."""


def two_values(column: Column) -> dict[str, float]:
    """As shown and as stored, in order, if the column has just two. Else empty."""
    if column.labels:
        values: Sequence[float] = np.flatnonzero(column.label_counts).tolist()
    else:
        is_between = (column.values > column.extent[0]) & (column.values < column.extent[1])
        values = [] if is_between.any() or not column.known.any() else sorted(set(column.extent))
    return {column.format(value): value for value in values} if len(values) == 2 else {}


def arms_of(table: Table, question: Question) -> Treatment:
    column = table.column(question.compare or "")
    if not (values := two_values(column)):
        raise InputError(
            f'Column "{column.name}" must have exactly two values to be compared. Merge its '
            "values, or filter the rows, until two are left."
        )
    control, treated = values
    if question.treated == control:
        control, treated = treated, control
    elif question.treated not in (None, treated):
        raise InputError(
            f'Column "{column.name}" has no value "{question.treated}". '
            + suggest(question.treated or "", values)
        )
    return Treatment(column.name, treated, control, column.known, column.values == values[treated])


def check_question(table: Table, question: Question) -> None:
    table.select(dict.fromkeys(question.columns))  # refuses a name that the table lacks
    for condition in conditions_named(question):
        column_for(table, condition)
    for name in question.adjust:
        if table.column(name).type == "text":
            raise InputError(
                f'Column "{name}" is free text or an identifier, so no rows are alike in it. '
                "Adjust for another column, or change its type."
            )
    if question.compare is not None:
        arms_of(table, question)
    if question.compare in question.adjust:
        raise InputError(f'Column "{question.compare}" cannot be both compared and adjusted for.')


def question_from(table: Table, given: Given, base: Question) -> Question:
    """`base`, with the options that are given. `compare` may be COLUMN=VALUE, for the treated."""
    question = filled(base, given, table)
    changes = {"adjust": tuple(dict.fromkeys(question.adjust))}
    if given.get("compare") is None or (compare := question.compare) is None:
        return structs.replace(question, **changes)
    named = (name for name in table.by_name if f"{compare}=".startswith(f"{name}="))
    name = max(named, key=len, default=compare)
    treated = None if name == compare else compare[len(name) + 1 :].strip()
    return structs.replace(question, compare=name, treated=treated, **changes)


def question_arguments(table: Table, question: Question) -> list[Argument]:
    """The options of `narm mine` that ask it."""
    if question.compare is not None and question.treated is not None:
        question = structs.replace(question, compare=f"{question.compare}={question.treated}")
    return list(arguments(question, table=table))


def adapted_question(question: Question, table: Table, notes: list[str]) -> Question:
    """Each value of each option that fits the table. Sentences on the rest are added to `notes`."""
    options = {each.field: each for each in declared(Question)}
    # What is no option, such as the treated value, only has a meaning beside one.
    kept = structs.replace(question, **{name: getattr(Question(), name) for name in options})
    for name, each in options.items():
        for value in each.values(question):
            more = structs.replace(
                kept, **{name: (*each.values(kept), value) if each.repeats else value}
            )
            try:
                check_question(table, more)
                kept = more
            except InputError as error:
                notes.append(f"{error} The question is asked without it.")
    return kept if kept.compare is not None else structs.replace(kept, treated=None)
