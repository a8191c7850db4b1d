import sqlite3

import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import Interval, Item
from narm_core.export.snippets import latex_row, pandas_query, sql_query
from narm_core.reading.frames import from_frame
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Counts, Rule

NAMES = ['it\'s "big" one', "=1+1", "<b>size</b>", "a`b", "select", "Größe (µm)", "a\\b # @c"]
VALUES = ["O'Neil", 'say "hi"', "x'); DROP TABLE data; --", "a`b`c", "back\\slash", "@home & #1"]


def selected(frame, rule):
    with sqlite3.connect(":memory:") as database:
        frame.assign(row=frame.index).to_sql("data", database, index=False)
        by_sql = sorted(row[-1] for row in database.execute(sql_query(rule)))
    return by_sql, list(eval(pandas_query(rule), {"df": frame}).index)


def check(frame, antecedent, consequent):
    _, left, right = rule_rows(from_frame(frame), antecedent, consequent)
    expected = np.flatnonzero(left & right).tolist()
    assert 0 < len(expected) < len(frame)
    assert selected(frame, Rule(antecedent, consequent, None)) == (expected, expected)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", VALUES)
def test_queries_select_the_rules_rows_whatever_the_names(name, value):
    numbers = np.random.default_rng(0).normal(size=60)
    frame = pd.DataFrame({name: numbers, f"{name} 2": VALUES * 10})
    low, high = np.sort(numbers)[[10, 50]].tolist()
    check(frame, ((Interval(name, low, high),),), ((Item(f"{name} 2", value),),))


def test_alternatives_skip_rows_where_a_column_is_missing():
    frame = pd.DataFrame({"a": [1, 1, 5, 9], "b": [np.nan, 2, 9, 2], "k": list("yyyn")})
    either = ((Interval("a", None, 2.0),), (Interval("b", 8.0, None),))
    check(frame, either, ((Item("k", "y"),),))


def test_dates_and_categories_that_pandas_reads_as_numbers():
    days = pd.date_range("2024-01-01", periods=12)
    frame = pd.DataFrame({"day": days, "flag": [0, 1] * 6, "ok": [True, True, False] * 4})
    truth = from_frame(frame).column("ok")
    span = Interval("day", days[1].timestamp(), days[7].timestamp(), is_date=True)
    check(frame, ((span, Item("flag", "1")),), ((Item("ok", truth.format(truth.values[0])),),))


def test_latex_cannot_be_steered_by_a_name():
    rule = Rule(
        ((Interval(r"a_b\input{x}", 5.0, None),),),
        ((Item("k", "5% & up"),),),
        Counts(9, 4, 4, 2, 10),
    )
    assert latex_row(rule) == (
        r"a\_b\textbackslash{}input\{x\} $\geq$ 5 & k = 5\% \& up & 20.0\% & 50.0\% & 1.12 \\"
    )
