"""Conditions from what people type, and from the rules' JSON."""

import re
from typing import cast

from narm_core.conditions import KINDS, Condition
from narm_core.conditions.kind import Entry, Phrase
from narm_core.errors import InputError, suggest
from narm_core.table.table import Column, Table

_OPERATOR = re.compile(r"(?=(>=|<=|[=<>≥≤]))")
_SPELLINGS = {"≥": ">=", "≤": "<="}


def parse_condition(table: Table, text: str) -> Condition:
    """Names and values may hold operators, so the table decides where the name ends."""
    problem = None
    operators = list(_OPERATOR.finditer(text))
    for match in reversed(operators):
        if (column := named_column(table, text[: match.start()])) is not None:
            operator = _SPELLINGS.get(match[1], match[1])
            try:
                return _parsed(Phrase(column, operator, text[match.end(1) :]))
            except InputError as error:
                problem = problem or error
    if problem is not None:
        raise problem
    name = text[: operators[0].start()].strip() if operators else text
    raise InputError(f'The table has no column "{name}". {suggest(name, table.by_name)}')


def named_column(table: Table, name: str) -> Column | None:
    return table.by_name.get(name) or table.by_name.get(name.strip())


def _parsed(phrase: Phrase) -> Condition:
    for kind in KINDS:
        if (condition := kind.parsed(phrase)) is not None:
            return cast(Condition, condition)
    column = phrase.column
    raise InputError(
        f'Column "{column.name}" is {column.type}, so it takes no bound. '
        f"Name one of its values, as in {column.name}=VALUE."
    )


def condition_from_entry(entry: Entry) -> Condition:
    for kind in KINDS:
        if (condition := kind.from_entry(entry)) is not None:
            return condition
    raise ValueError(f"a condition with the keys {', '.join(entry)} is of no known kind")
