"""The same rules, counted on another table."""

from collections.abc import Sequence

from narm_core.conditions import Condition
from narm_core.errors import InputError
from narm_core.rules.matching import column_for, count_rule
from narm_core.rules.rule import Rule, Side
from narm_core.table.table import Table


def misfits(rules: Sequence[Rule], table: Table) -> dict[Condition, str]:
    """The conditions whose column is missing or of another type, each with a sentence."""
    problems: dict[Condition, str] = {}
    sentences: dict[tuple[str, str], str] = {}
    for condition in (condition for rule in rules for condition in rule.conditions):
        if (need := (condition.column, condition.wanted_type)) not in sentences:
            sentences[need] = ""
            try:
                column_for(table, condition)
            except InputError as error:
                sentences[need] = str(error)
        if sentences[need]:
            problems[condition] = sentences[need]
    return problems


def check_columns(rules: Sequence[Rule], table: Table) -> None:
    if problems := misfits(rules, table):
        raise InputError("\n".join(dict.fromkeys(problems.values())))


def apply_rules(rules: Sequence[Rule], table: Table) -> list[Rule]:
    """In the same order, without the fitness and evidence that belonged to the first table."""
    check_columns(rules, table)
    keys = ((_worded_for(table, r.antecedent), _worded_for(table, r.consequent)) for r in rules)
    return [
        Rule(*key, count_rule(table, *key), trend=rule.trend, is_planned=rule.is_planned)
        for key, rule in zip(keys, rules, strict=True)
    ]


def _worded_for(table: Table, side: Side) -> Side:
    return tuple(tuple(c.worded_for(table.column(c.column)) for c in part) for part in side)
