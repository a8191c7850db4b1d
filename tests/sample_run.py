"""A table with awkward names, and rules on it of every kind."""

from datetime import datetime

import numpy as np
from msgspec import structs

from narm_core.conditions import Interval, Item
from narm_core.results import Result, Run
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Evidence, Rule
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.formatting import to_seconds
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import Scheme
from tests.support import table_of

FORMULA, MARKUP = "=1+1", "<b>size</b>"
NEW_YEAR, DAY = to_seconds(datetime(2024, 1, 1)), 86_400.0
YES, NO = Item("kind", "yes"), Item("kind", "no")


def make_table(seed=0, rows=400):
    """`kind` is mostly yes where age ≥ 60 or the size is at most 2."""
    rng = np.random.default_rng(seed)
    age, size = rng.integers(18, 91, rows).astype(float), np.round(rng.uniform(0, 10, rows), 2)
    is_yes = ((age >= 60) | (size <= 2)) ^ (rng.random(rows) < 0.05)
    size[rng.random(rows) < 0.05] = np.nan
    table = table_of(
        age=age,
        **{MARKUP: size, FORMULA: rng.choice(["<i>a</i>", "b & c", "=d"], rows)},
        kind=np.where(is_yes, "yes", "no"),
    )
    day = Column("day", "date", NEW_YEAR + DAY * rng.integers(0, 366, rows))
    return Table((*table.columns, day))


def rule_on(table, left, right, verdict="supported", **fields):
    """A side is a list of conditions, or a tuple of such lists for alternatives."""
    sides = [tuple(map(tuple, s if isinstance(s, tuple) else (s,))) for s in (left, right)]
    evidence = Evidence(verdict, "", 0.01, 0.5, 0.9)
    return Rule(*sides, count_rule(table, *sides), evidence=evidence, **fields)


def make_run(path=""):
    table = make_table()
    old, small = Interval("age", 60.0, None), Interval(MARKUP, None, 2.0)
    similar = rule_on(table, [Interval("age", 65.0, None)], [YES])
    rules = (
        rule_on(table, [old], [YES], optimal=True, folded=(similar,)),
        rule_on(table, [Interval("age", None, 59.0), Interval(MARKUP, 2.01, None)], [NO]),
        rule_on(table, [small], [YES]),
        rule_on(table, ([old], [small, Item(FORMULA, "=d")]), [YES], "redundant"),
        rule_on(table, [Item(FORMULA, "<i>a</i>")], [Interval(MARKUP, 3.0, 6.0)], "chance"),
        rule_on(table, [Interval("day", NEW_YEAR + 31 * DAY, None, True)], [YES], "trivial"),
    )
    rules = tuple(structs.replace(rule, fitness=1 - n / 10) for n, rule in enumerate(rules))
    aside = (rule_on(table, [Item(FORMULA, "b & c")], [NO], "chance"),)
    result = Result(Settings("auto", 3), rules, aside, (f"Left out: {MARKUP}.",))
    return Run(Dataset("people", table, str(path)), Scheme(), result, "2025-03-04T05:06:07")
