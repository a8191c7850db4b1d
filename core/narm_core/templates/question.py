"""A question laid over a table: whether it fits, and which rows it counts as treated."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.arrays import Mask
from narm_core.errors import InputError, suggest
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import Question, Toward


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


def question_from(
    table: Table, adjust: Sequence[str], compare: str | None, toward: Toward | None
) -> Question:
    """From the command line's words. `compare` is COLUMN, or COLUMN=VALUE to name the treated."""
    if toward not in (None, "high", "low"):
        raise InputError(f'"toward" is "high" or "low", not "{toward}".')
    treated = None
    if compare is not None and compare not in table.by_name:
        named = (name for name in table.by_name if compare.startswith(f"{name}="))
        if (name := max(named, key=len, default=None)) is not None:
            compare, treated = name, compare[len(name) + 1 :].strip()
    return Question(tuple(dict.fromkeys(adjust)), compare, treated, toward)


def question_arguments(question: Question) -> list[tuple[str, str]]:
    """The options of `narm mine` that ask it."""
    pairs = [("--adjust", name) for name in question.adjust]
    if question.compare is not None:
        value = "" if question.treated is None else f"={question.treated}"
        pairs.append(("--compare", question.compare + value))
    return [*pairs, ("--toward", question.toward)] if question.toward else pairs


def renamed_question(question: Question, new_names: Mapping[str, str]) -> Question:
    return structs.replace(
        question,
        adjust=tuple(new_names.get(name, name) for name in question.adjust),
        compare=question.compare and new_names.get(question.compare, question.compare),
    )


def adapted_question(question: Question, table: Table, notes: list[str]) -> Question:
    """The part of it that fits the table. Sentences on the rest are added to `notes`."""

    def fits(part: Question, dropped: str) -> bool:
        try:
            check_question(table, part)
        except InputError as error:
            notes.append(f"{error} {dropped}")
            return False
        return True

    adjust = tuple(n for n in question.adjust if fits(Question((n,)), "It is not adjusted for."))
    if fits(structs.replace(question, adjust=()), "Nothing is compared."):
        return structs.replace(question, adjust=adjust)
    return Question(adjust, toward=question.toward)
