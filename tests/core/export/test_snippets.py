import sqlite3
from contextlib import closing
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import DatePart, Interval, Item
from narm_core.export.snippets import latex_row, pandas_query, sql_query
from narm_core.reading.frames import from_frame
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Counts, Rule
from narm_core.table.dataset import Dataset
from narm_core.table.editing import changed, with_edits, with_type
from narm_core.table.options import Edits
from narm_core.table.preparing import with_computed, with_stacked
from tests.core.reading.opening import read
from tests.every_kind import messy_dataset, messy_text, random_rules

NAMES = [
    'it\'s "big" one',
    "=1+1",
    "<b>size</b>",
    "a`b",
    "select",
    "Größe (µm)",
    "dose_µg",
    "a\\b # @c",
]
VALUES = ["O'Neil", 'say "hi"', "x'); DROP TABLE data; --", "a`b`c", "back\\slash", "@home & #1"]


def selected(frame, rule, dataset):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.assign(row=frame.index).to_sql("data", database, index=False)
        by_sql = sorted(row[-1] for row in database.execute(sql_query(rule, dataset)))
    return by_sql, list(eval(pandas_query(rule, dataset), {"df": frame}).index)


def rows_of(dataset, rule):
    """As numbered in the file."""
    _, left, right = rule_rows(dataset.table, *rule.key)
    return np.flatnonzero(dataset.kept_rows)[left & right].tolist()


def check(frame, antecedent, consequent):
    dataset, rule = Dataset("t", from_frame(frame)), Rule(antecedent, consequent, None)
    expected = rows_of(dataset, rule)
    assert 0 < len(expected) < len(frame)
    assert selected(frame, rule, dataset) == (expected, expected)


@pytest.mark.parametrize("edited", [False, True])
def test_queries_on_the_file_select_the_rows_of_rules_of_every_kind(edited):
    frame, dataset = pd.read_csv(StringIO(messy_text())), messy_dataset(edited)
    rules = random_rules(dataset.table, 120)
    assert sum(bool(rows_of(dataset, rule)) for rule in rules) > 60
    for rule in rules:
        expected = rows_of(dataset, rule)
        assert selected(frame, rule, dataset) == (expected, expected), sql_query(rule, dataset)


def test_a_query_names_the_columns_that_it_cannot_work_out():
    frame = pd.DataFrame({"the day": [20240105, 20240309, 20240711], "k": list("aab")})
    dataset = with_type(Dataset("t", from_frame(frame)), "the day", "date")
    rule = Rule(((DatePart("the day", "month", (1,)),),), ((Item("k", "a"),),), None)
    assert sql_query(rule, dataset).startswith('-- This query does not work out "the day". Add')
    assert pandas_query(rule, dataset).startswith('# This query does not work out "the day". Add')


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


def test_a_value_that_pandas_reads_as_missing_is_found_all_the_same():
    text = "pool,k\n" + "None,a\nsmall,b\nlarge,a\n" * 5
    rule = Rule(((Item("pool", "None"),),), ((Item("k", "a"),),), None)
    query = pandas_query(rule, read(text.encode()))
    assert list(eval(query, {"df": pd.read_csv(StringIO(text))}).index) == [0, 3, 6, 9, 12]
    assert "keep_default_na=False" in pandas_query(rule, read(f"{text},a\n".encode()))


def test_queries_follow_recoded_values_and_restored_codes():
    text = "town,n,k\n" + "Ulm,-999,a\nULM,3,a\nKiel,4,b\n?,5,a\n" * 5
    frame = pd.read_csv(StringIO(text))
    edits = Edits(recodes={"town": {"ULM": "Ulm"}}, restored=("n",), types={"n": "numeric"})
    dataset = with_edits(read(text.encode()), edits)
    rule = Rule(((Item("town", "Ulm"), Interval("n", None, 3.0)),), ((Item("k", "a"),),), None)
    expected = [row for row in range(20) if row % 4 < 2]
    assert selected(frame, rule, dataset) == (expected, expected)
    assert not sql_query(rule, dataset).startswith("--")


def test_a_query_says_what_it_cannot_replay_of_a_recipe():
    text = b"x,n,k\n1.5,2,a\n2.5,3,b\n3.5,1,a\n"
    dataset = with_stacked(read(text), [replace(read(text), name="May")])
    dataset = changed(with_computed(dataset, "twice", "2 * [x]"), count="n")
    rule = Rule(((Interval("twice", 4.0, None),),), ((Item("k", "a"),),), None)
    comments = [line for line in sql_query(rule, dataset).splitlines() if line.startswith("--")]
    assert [line.split('"')[1] for line in comments] == ["twice", "May", "n"]


def test_latex_cannot_be_steered_by_a_name():
    rule = Rule(
        ((Interval(r"a_b\input{x}", 5.0, None),),),
        ((Item("k", "5% & up"),),),
        Counts(9, 4, 4, 2, 10),
    )
    assert latex_row(rule) == (
        r"a\_b\textbackslash{}input\{x\} $\geq$ 5 & k = 5\% \& up & 20.0\% & 50.0\% & 1.12 \\"
    )
