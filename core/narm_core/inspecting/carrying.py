"""Taking rules to a table other than the one they were found on."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from narm_core.inference.replication import retested
from narm_core.rules.applying import misfits
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule, known_columns
from narm_core.stopping import Stop
from narm_core.table.dataset import Dataset
from narm_core.table.table import Table
from narm_core.table.words import listed
from narm_core.templates.scheme import Scheme

_NAMES_SHOWN = 6


class Fit(NamedTuple):
    rules: list[Rule]
    """Those whose columns the table has, with the right types."""
    problems: list[str]
    """A sentence for each column that is missing or retyped."""


def fitting(rules: Sequence[Rule], table: Table) -> Fit:
    problems = misfits(rules, table)
    fit = [rule for rule in rules if not any(c in problems for c in rule.conditions)]
    absent = list(dict.fromkeys(c.column for c in problems if c.column not in table.by_name))
    if len(absent) < 2:
        return Fit(fit, list(dict.fromkeys(problems.values())))
    names = listed([f'"{name}"' for name in absent[:_NAMES_SHOWN]], len(absent))
    others = dict.fromkeys(problem for c, problem in problems.items() if c.column in table.by_name)
    return Fit(fit, [f"The table lacks the columns {names}.", *others])


def most_alike(rules: Sequence[Rule], own: Dataset, others: Sequence[Dataset]) -> Dataset | None:
    """The table that has the most of the rules' columns, if that is more than half of them."""
    names = {condition.column for rule in rules for condition in rule.conditions}
    # A column that the recipe makes will be made on the other table too.
    keys = {key for name in names if (key := own.source_name(name)) in own.source.by_name}

    def shared(other: Dataset) -> int:
        held = {*other.full.by_name, *other.table.by_name}
        return sum(key in held or own.shown_name(key) in held for key in keys)

    best = max(others, key=shared, default=None)
    return best if best and 2 * shared(best) > len(keys) else None


def recounted(rule: Rule, table: Table) -> Rule:
    """It keeps its verdict only if its counts are the same."""
    counts = count_rule(table, *rule.key)
    return rule if counts == rule.counts else Rule(*rule.key, counts, trend=rule.trend)


class Retest(NamedTuple):
    before: list[Rule]
    after: list[Rule]
    problems: list[str]


def try_rules(rules: Sequence[Rule], table: Table, scheme: Scheme, stop: Stop) -> Retest:
    """The rules that fit are tried, even where others do not."""
    before, problems = fitting(rules, table)
    names = dict.fromkeys(
        name for rule in before for side in rule.key for name in known_columns(side)
    )
    # Read as in the first table, a column of words where that had numbers holds nothing.
    empty = [name for name in names if table.column(name).missing == table.rows]
    problems += [
        f'Column "{name}" has no value of the kind that it had in the first table.'
        for name in empty
    ]
    before = [rule for rule in before if not any(c.column in empty for c in rule.conditions)]
    after = list(takewhile(lambda _: not stop.requested, retested(before, table, scheme)))
    return Retest(before[: len(after)], after, problems)
