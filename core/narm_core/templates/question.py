"""A question laid over a table: whether it fits, and which rows it counts as treated."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.arrays import Floats, Mask
from narm_core.declaring import Argument, Given, arguments, conditions_named, declared, filled
from narm_core.errors import InputError, suggest
from narm_core.outcomes.accompanied import Companion
from narm_core.outcomes.kinds import KINDS
from narm_core.rules.matching import column_for
from narm_core.table.table import Column, Table
from narm_core.table.words import counted, quoted
from narm_core.templates.scheme import Question

_VALUES_OF_ARMS = 50
_PAIRS = {"compare": "against"} | {k.option: k.start_option for k in KINDS if k.start_option}
"""Options that stand or fall together: neither may fit a table without the other."""


class Arms(NamedTuple):
    column: str
    treated: str
    control: str
    known: Mask
    """The rows of either arm."""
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


def arm_values(column: Column) -> dict[str, float]:
    """As shown and as stored, in order. Empty for a column with too many to be arms."""
    if column.type == "text":
        return {}
    values = np.unique(column.values[column.known]).tolist()
    return (
        {column.format(value): value for value in values} if len(values) <= _VALUES_OF_ARMS else {}
    )


def arms_of(table: Table, question: Question) -> Arms:
    column = table.column(question.compare or "")
    if len(values := two_values(column) or arm_values(column)) < 2:
        raise InputError(
            f'Column "{column.name}" must have two values, or a few, to be compared. Recode it, '
            "or compare another column."
        )
    treated, control = question.treated, question.against
    for value in (treated, control):
        if value is not None and value not in values:
            raise InputError(
                f'Column "{column.name}" has no value "{value}". {suggest(value, values)}'
            )
    if len(values) == 2:
        treated = treated or next(value for value in reversed(values) if value != control)
        control = control or next(value for value in values if value != treated)
    if treated is None or control is None or treated == control:
        raise InputError(
            f'Name the two arms of "{column.name}" to compare, from {quoted(values)}: the '
            f'treatment with --compare "{column.name}=VALUE", and the other with --against.'
        )
    rows = column.values == values[treated]
    return Arms(column.name, treated, control, rows | (column.values == values[control]), rows)


def companion_of(table: Table, question: Question) -> Companion | None:
    """The follow-up, the exposure or the like, with the kind of outcome that it makes."""
    if (kind := question.kind) is None:
        return None
    column, start = getattr(question, kind.option), getattr(question, kind.start_option, None)
    return Companion(kind, table.column(column), start and table.column(start))


def without_companion(question: Question) -> Question:
    options = (option for kind in KINDS for option in (kind.option, kind.start_option) if option)
    return structs.replace(question, **dict.fromkeys(options))


def weight_column(table: Table, question: Question) -> Column | None:
    """The sampling weight that is asked for, or else the one that the file declares."""
    if question.weight is not None:
        return table.column(question.weight)
    return next((column for column in table.columns if column.is_weight), None)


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
    elif question.against is not None:
        raise InputError("--against names an arm, so it needs --compare.")
    for name, uses in Counter(question.columns).items():
        if uses > 1:
            raise InputError(f'Column "{name}" can play only one part in a question.')
    _check_amounts(table, question)


def _check_amounts(table: Table, question: Question) -> None:
    flags = {each.field: each.flag for each in declared(Question)}
    if (nouns := [k.noun for k in KINDS if getattr(question, k.option) is not None])[1:]:
        raise InputError(
            f"A question takes the {nouns[0]} or the {nouns[1]}, not both. Choose one."
        )
    for kind in KINDS:
        if getattr(question, kind.start_option, None) and getattr(question, kind.option) is None:
            start, end = flags[kind.start_option], flags[kind.option]
            raise InputError(f"{start} needs {end}, the date on which it ended.")
    if companion := companion_of(table, question):
        kind, column, since = companion
        if not kind.start_option:
            _check_numbers(kind.noun, column)
        elif column.type != (since.type if since else "numeric") or not column.is_ordered:
            raise InputError(
                f'The {kind.noun} "{column.name}" must be a length of time as a number, or a date '
                f"together with the date on which it began ({flags[kind.start_option]})."
            )
        _check_amount(kind.noun, column.name, companion.amounts)
    if weight := weight_column(table, question):
        _check_numbers("weight", weight)
        _check_amount("weight", weight.name, weight.values)


def _check_numbers(what: str, column: Column) -> None:
    if column.type != "numeric":
        raise InputError(
            f'The {what} "{column.name}" must hold numbers. Choose another column, or make this '
            "one numeric."
        )


def _check_amount(what: str, name: str, values: Floats) -> None:
    if (values < 0).any():
        row = int(np.argmax(values < 0))
        raise InputError(
            f'The {what} "{name}" is negative in {counted(int((values < 0).sum()), "row")}, first '
            f"in row {row + 1}. Correct those cells, or treat them as missing."
        )
    if not (values > 0).any():
        raise InputError(f'The {what} "{name}" is above zero in no row. Choose another column.')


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
        for value in each.values(question) if name not in _PAIRS.values() else ():
            changes = {name: (*each.values(kept), value) if each.repeats else value}
            if partner := _PAIRS.get(name):
                changes[partner] = getattr(question, partner)
            more = structs.replace(kept, **changes)
            try:
                check_question(table, more)
                kept = more
            except InputError as error:
                notes.append(f"{error} The question is asked without it.")
    return kept if kept.compare is not None else structs.replace(kept, treated=None)
