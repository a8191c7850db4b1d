import csv
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from narm_core.conditions import DatePart, Interval, Item
from narm_core.export.files import export_table
from narm_core.export.snippets import latex_row, pandas_query, sql_query
from narm_core.reading.opening import open_dataset
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Counts, Rule
from narm_core.table.options import Edits, ReadOptions
from narm_core.table.recipe.editing import changed, with_edits, with_type
from narm_core.table.recipe.preparing import with_computed, with_stacked
from narm_core.table.recipe.reshaping import with_grouped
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


@pytest.fixture
def opened(tmp_path):
    def write(content):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / "t.csv").write_bytes(text.encode())
        return open_dataset(tmp_path / "t.csv", ReadOptions(header_row=1))

    return write


def check(dataset, rules, *, on_export=False):
    """In pandas, in a database with typed columns, and in one of text as `.import` makes it."""
    path, rows = Path(dataset.path), np.flatnonzero(dataset.kept_rows)
    if on_export:
        path, rows = path.with_name("export.csv"), np.arange(dataset.table.rows)
        export_table(path, dataset.table, [])
    frame = pd.read_csv(path)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        names, *cells = csv.reader(stream)
    found = 0
    for kind in (frame, pd.DataFrame(cells, columns=names)):
        with closing(sqlite3.connect(":memory:")) as database:
            kind.assign(number=kind.index).to_sql("data", database, index=False)
            for rule in rules:
                _, left, right = rule_rows(dataset.table, *rule.key)
                expected, sql = rows[left & right].tolist(), sql_query(rule, dataset)
                assert ("prepared table" in sql) == on_export
                assert sorted(row[-1] for row in database.execute(sql)) == expected, sql
                assert list(eval(pandas_query(rule, dataset), {"df": frame}).index) == expected
                found += 0 < len(expected) < len(rows)
    assert found > len(rules)


def rule(*conditions):
    return [Rule((conditions[:-1],), (conditions[-1:],), None)]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("on_export", [False, True])
def test_queries_select_the_rows_of_rules_of_every_kind(edited, on_export, tmp_path):
    if not on_export:
        (tmp_path / "t.csv").write_bytes(messy_text().encode())
    dataset = replace(messy_dataset(edited), path=str(tmp_path / "t.csv"))
    check(dataset, random_rules(dataset.table, 40), on_export=on_export)


@pytest.mark.parametrize("name", NAMES)
def test_queries_select_the_rules_rows_whatever_the_names(name, opened):
    numbers = np.random.default_rng(0).normal(size=60).round(5)
    dataset = opened(pd.DataFrame({name: numbers, f"{name} 2": VALUES * 10}))
    span = Interval(name, *np.sort(numbers)[[10, 50]].tolist())
    rules = [rule(span, Item(f"{name} 2", value))[0] for value in VALUES]
    check(dataset, rules)
    check(with_stacked(dataset, [dataset]), rules, on_export=True)


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("x", '"${0},234.50"'),
        ("x", '"{0}.234,5"'),
        ("x", "{0}%"),
        ("x", "{0} kg"),
        ("x", "{0}.03.2024"),
        ("x", "{0}:12:54"),
        ("x", "{0}:05.25"),
        ("x", "-{0}:12:54"),
        ("x", "5.{0} s"),
        ('"net\nprice"', "{0}"),
        (" x", "{0}"),
    ],
)
def test_cells_that_a_query_cannot_read_get_one_for_the_exported_table(name, spelling, opened):
    lines = [f"{spelling.format(n * 7 % 29 + 1)},{'ab'[n % 2]}\n" for n in range(40)]
    dataset = opened("".join([f"{name},k\n", *lines]))
    column = dataset.table.columns[0]
    span = Interval(column.name, *np.sort(column.values)[[5, 30]].tolist(), column.type == "date")
    check(dataset, rule(span, Item("k", "a")), on_export=True)


def test_a_workbooks_percentages_get_one_too(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["x", "k"])
    for n in range(20):
        book.active.append([n / 20, "ab"[n % 2]])
        book.active.cell(n + 2, 1).number_format = "0%"
    book.save(tmp_path / "t.xlsx")
    dataset = open_dataset(tmp_path / "t.xlsx")
    check(dataset, rule(Interval("x", 20.0, 60.0), Item("k", "a")), on_export=True)


def test_so_do_the_steps_of_a_recipe(opened):
    dataset = opened("day,x,n,k\n20240105,1.5,2,a\n20240309,2.5,3,b\n20240711,3.5,1,a\n")
    for edited, condition in (
        (with_type(dataset, "day", "date"), DatePart("day", "month", (1,))),
        (with_computed(dataset, "twice", "2 * [x]"), Interval("twice", 4.0, None)),
        (changed(dataset, count="n"), Interval("x", None, 3.0)),
        (with_grouped(dataset, ["k"], [], [("x", "sum(x)")]), Interval("x", 4.0, None)),
    ):
        check(edited, rule(condition, Item("k", "a")), on_export=True)


def test_alternatives_skip_rows_where_a_column_is_missing(opened):
    frame = pd.DataFrame({"a": [1, 1, 5, 9], "b": [np.nan, 2, 9, 2], "k": list("yyyn")})
    either = ((Interval("a", None, 2.0),), (Interval("b", 8.0, None),))
    check(opened(frame), [Rule(either, ((Item("k", "y"),),), None)])


def test_dates_and_categories_that_pandas_reads_as_numbers(opened):
    days = pd.date_range("2024-01-01", periods=12)
    flags = [0, 1] * 5 + [None, 1]
    dataset = opened(pd.DataFrame({"day": days, "flag": flags, "ok": [True, True, False] * 4}))
    span = Interval("day", days[1].timestamp(), days[7].timestamp(), is_date=True)
    check(dataset, rule(span, Item("flag", "1"), Item("ok", "True")))


def test_a_value_that_pandas_reads_as_missing_is_found_all_the_same(opened):
    text = "pool,k\n" + "None,a\nsmall,b\nlarge,a\n" * 5
    (none,), dataset = rule(Item("pool", "None"), Item("k", "a")), opened(text)
    found = eval(pandas_query(none, dataset), {"df": pd.read_csv(dataset.path)})
    assert list(found.index) == [0, 3, 6, 9, 12]
    assert "keep_default_na=False" in pandas_query(none, opened(f"{text},a\n"))


def test_queries_follow_recoded_values_and_restored_codes(opened):
    dataset = opened("town,n,k\n" + "Ulm,-999,a\nULM,3,a\nKiel,4,b\n?,5,a\n" * 5)
    edits = Edits(recodes={"town": {"ULM": "Ulm"}}, restored=("n",), types={"n": "numeric"})
    conditions = Item("town", "Ulm"), Interval("n", None, 3.0), Item("k", "a")
    check(with_edits(dataset, edits), rule(*conditions))


def test_latex_cannot_be_steered_by_a_name():
    rule = Rule(
        ((Interval(r"a_b\input{x}", 5.0, None),),),
        ((Item("k", "5% & up"),),),
        Counts(9, 4, 4, 2, 10),
    )
    assert latex_row(rule) == (
        r"a\_b\textbackslash{}input\{x\} $\geq$ 5 & k = 5\% \& up & 20.0\% & 50.0\% & 1.12 \\"
    )
