"""Rules put to use on a table's rows: which each meets, what to expect, and what surprises."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from narm_core.arrays import Codes, Floats, Ints
from narm_core.errors import InputError
from narm_core.rules.applying import check_columns
from narm_core.rules.matching import rule_rows, side_rows
from narm_core.rules.rule import EVERY_ROW, Rule, columns_of
from narm_core.rules.text import rule_text
from narm_core.summary.prediction import Model
from narm_core.table.table import MISSING_CODE, Column, Table

_STANDINGS = ("does not apply", "exception", "holds", "applies")
_DOES_NOT_APPLY, _EXCEPTION, _HOLDS, _APPLIES = range(len(_STANDINGS))
_MOST_ADDED_CELLS = 100_000_000
RULES_NAMED = 100
_DIGITS = 4


def has_outcomes(table: Table, rules: Sequence[Rule]) -> bool:
    """Whether the table says anything of what the rules conclude."""
    return not rules or any(_has_outcome(table, rule) for rule in rules)


def _has_outcome(table: Table, rule: Rule) -> bool:
    columns = map(table.by_name.get, columns_of(rule.consequent))
    return all(column is not None and column.missing < table.rows for column in columns)


def scored(table: Table, rules: Sequence[Rule], models: Sequence[Model] = ()) -> Table:
    """The table, with how each row stands to each rule, and what is expected of it.

    The table need not have the columns of Then.
    """
    _check(table, rules)
    if table.rows * len(rules) > _MOST_ADDED_CELLS:
        raise InputError(
            f"{len(rules):,} rules on {table.rows:,} rows would add more than "
            f"{_MOST_ADDED_CELLS:,} cells. Keep fewer rules, then export again."
        )
    added = [
        Column(f"Rule {n}: {rule_text(rule)}", "categorical", _standings(table, rule), _STANDINGS)
        for n, rule in enumerate(rules, 1)
    ]
    added += _expected(table, rules, models)
    if models and models[0].is_comparable and has_outcomes(table, rules):
        added.append(Column("Surprise", "numeric", _rounded(_surprises(table, rules, models))))
    return Table((*table.columns, *_apart(added, table)))


def _check(table: Table, rules: Sequence[Rule]) -> None:
    check_columns(
        [
            rule if _has_outcome(table, rule) else structs.replace(rule, consequent=())
            for rule in rules
        ],
        table,
    )


def _standings(table: Table, rule: Rule) -> Codes:
    decided, meets, _ = rule_rows(table, rule.antecedent, EVERY_ROW)
    codes = np.select([meets, decided], [_APPLIES, _DOES_NOT_APPLY], MISSING_CODE).astype(np.int32)
    if _has_outcome(table, rule):
        _, counted, holds = rule_rows(table, *rule.key)
        codes[counted] = np.where(holds[counted], _HOLDS, _EXCEPTION)
    return codes


def _expected(table: Table, rules: Sequence[Rule], models: Sequence[Model]) -> list[Column]:
    return [
        Column(
            f"Expected {model.subject}",
            "numeric",
            _rounded(model.expected(table)),
        )
        for model in models
    ]


def ranked_rows(table: Table, rules: Sequence[Rule], models: Sequence[Model], count: int) -> Table:
    """The rows of which most is expected, with the numbers of the rules that each meets."""
    _check(table, rules)
    order = np.arange(table.rows)
    if models:
        order = np.argsort(-models[0].expected(table), kind="stable")
    return _excerpt(table, rules, models, order[:count])


def surprising_rows(
    table: Table, rules: Sequence[Rule], models: Sequence[Model], count: int
) -> Table:
    """The rows whose outcome lies farthest from what was expected, farthest first."""
    if not models or not models[0].is_comparable or not has_outcomes(table, rules):
        raise InputError(
            "Surprises need rules that explain one column's rate or mean, and a "
            "table in which it is known."
        )
    _check(table, rules)
    gaps = _surprises(table, rules, models)
    order = np.argsort(-np.abs(gaps), kind="stable")[:count]
    return _excerpt(table, rules, models, order[~np.isnan(gaps[order])])


def _excerpt(table: Table, rules: Sequence[Rule], models: Sequence[Model], rows: Ints) -> Table:
    """Some rows, led by their number, the outcome, what was expected and the rules they meet."""
    few = table.take(rows)
    meets = [side_rows(few, rule.antecedent) for rule in rules[:RULES_NAMED]]
    lists = [", ".join(map(str, np.flatnonzero(row) + 1)) for row in np.transpose(meets)]
    labels, codes = np.unique(lists or [""] * len(rows), return_inverse=True)
    met = Column("Rules met", "text", codes.astype(np.int32), tuple(labels.tolist()))
    added = [Column("Row", "numeric", rows + 1.0), *_expected(few, rules, models), met]
    number, *figures = _apart(added, table)
    outcomes = {model.column for model in models}
    first = [column for column in few.columns if column.name in outcomes and column.known.any()]
    return Table((number, *first, *figures, *(c for c in few.columns if c not in first)))


def _surprises(table: Table, rules: Sequence[Rule], models: Sequence[Model]) -> Floats:
    """Of a mean: the gap, with its sign. Of a rate: the chance given to another outcome."""
    gaps = np.array([model.observed(table) - model.expected(table) for model in models])
    surprises: Floats = gaps[0] if models[0].as_amount else np.abs(gaps).max(axis=0)
    return surprises


def _rounded(values: Floats) -> Floats:
    largest = np.fmax.reduce(np.abs(values), initial=0)
    if not 1e-200 < largest < 1e15:
        return values
    return values.round(max(0, _DIGITS - 1 - int(np.floor(np.log10(largest)))))


def _apart(columns: Sequence[Column], table: Table) -> list[Column]:
    """With names that the table does not use."""
    renamed = []
    for column in columns:
        name = column.name
        while name in table.by_name:
            name += " (new)"
        renamed.append(replace(column, name=name))
    return renamed
