"""Conditions from what people type, and from the rules' JSON."""

import re

from narm_core.conditions import KINDS, Condition
from narm_core.conditions.kind import Entry, Phrase
from narm_core.errors import InputError, suggest
from narm_core.table.table import Column, Table

_OPERATOR = re.compile(
    r"(?=(>=|<=|!=|[=<>≥≤≠]|\s(?:is not in|is not|not in|is in|is|in|from)\s))", re.IGNORECASE
)
_SPELLINGS = {"≥": ">=", "≤": "<=", "≠": "!=", "is not in": "!=", "not in": "!="}
_SPELLINGS |= dict.fromkeys(("is in", "in", "from"), "=")
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)
_PART = re.compile(r"\s*(\w+)(?: of (.+)|\((.+)\)\s*)", re.DOTALL | re.IGNORECASE)


def parse_condition(table: Table, text: str) -> Condition:
    """Names and values may hold operators, so the table decides where the name ends."""
    problem = None
    operators = list(_OPERATOR.finditer(text))
    for match in reversed(operators):
        column, part = _subject(table, text[: match.start()])
        if column is not None:
            operator = match[1].strip().lower()
            operator = _SPELLINGS.get(operator, operator)
            try:
                return _parsed(Phrase(column, operator, text[match.end(1) :], part))
            except InputError as error:
                problem = problem or error
    if problem is not None:
        raise problem
    name = text[: operators[0].start()].strip() if operators else text
    raise InputError(f'The table has no column "{name}". {suggest(name, table.by_name)}')


def parse_conditions(table: Table, text: str) -> tuple[Condition, ...]:
    """Joined by "and", which a name or a value may hold too."""
    problem = None
    for match in _AND.finditer(text):
        try:
            first = parse_condition(table, text[: match.start()].strip())
        except InputError:
            continue
        try:
            return first, *parse_conditions(table, text[match.end() :])
        except InputError as error:
            problem = problem or error
    try:
        return (parse_condition(table, text.strip()),)
    except InputError as error:
        raise problem or error from None


def typed_conditions(_: Table, conditions: tuple[Condition, ...]) -> str:
    return " and ".join(condition.typed(condition.column) for condition in conditions)


def named_column(table: Table, name: str) -> Column | None:
    return table.by_name.get(name) or table.by_name.get(name.strip())


def _subject(table: Table, text: str) -> tuple[Column | None, str]:
    """A column, or a part of one: `hour of arrival` or `hour(arrival)`."""
    if (column := named_column(table, text)) is None and (match := _PART.fullmatch(text)):
        return named_column(table, match[2] or match[3]), match[1].lower()
    return column, ""


def _parsed(phrase: Phrase) -> Condition:
    for kind in KINDS:
        if (condition := kind.parsed(phrase)) is not None:
            return condition
    column = phrase.column
    raise InputError(
        f'Column "{column.name}" is {column.type}, so it takes no bound. '
        f"Name one of its values, as in {column.name}=VALUE, or put them in order."
    )


def condition_from_entry(entry: Entry) -> Condition:
    for kind in KINDS:
        if (condition := kind.from_entry(entry)) is not None:
            return condition
    raise ValueError(f"a condition with the keys {', '.join(entry)} is of no known kind")
