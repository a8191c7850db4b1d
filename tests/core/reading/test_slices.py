"""Any slice of a file is read, stacked and scored as the whole is."""

import csv
import sqlite3
from contextlib import closing
from datetime import datetime, time, timedelta
from zipfile import ZipFile

import msgspec
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from arro3.core import Array, DataType
from arro3.core import Table as ArrowTable
from arro3.io import write_parquet

from narm_core.conditions import Interval, Item
from narm_core.loading import Replay, load
from narm_core.reading.opening import open_dataset, read_dataset
from narm_core.reading.readers.request import Request
from narm_core.rules.matching import count_rule
from narm_core.table.dataset import Dataset
from narm_core.table.options import ReadOptions
from narm_core.table.recipe.preparing import with_look_up, with_stacked
from narm_core.table.recipe.replay import Treatment, treated_like, treatment_of
from narm_core.table.storage import read_table, write_table
from tests.core.reading.writing import dbase_bytes, write_ods

ROWS = 90
START = datetime(2023, 1, 1)


def _day(random, span=700):
    return START + timedelta(int(random.integers(span)))


def _race(seconds):
    hours, rest = divmod(seconds, 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def _or(word, share, draw):
    return lambda r: word if r.random() < share else draw(r)


def _one_of(*words):
    return lambda r: words[r.integers(len(words))]


# What each column is in the whole file, and how to draw one of its cells.
TEXT = {
    "number": ("numeric", _or("", 0.1, lambda r: f"{r.normal(50, 9):.2f}")),
    "gaps": ("numeric", _or("NA", 0.3, lambda r: f"{r.integers(99)}")),
    "grouped": ("numeric", lambda r: f"{r.integers(500, 3000):,}" + ".5" * (r.random() < 0.2)),
    "money": ("numeric", _or("€5", 0.04, lambda r: f"${r.integers(1, 90)}")),
    "share": ("numeric", _or("0.5", 0.04, lambda r: f"{r.integers(2, 90)}%")),
    "weight": ("numeric", lambda r: f"{r.integers(50, 99)} kg"),
    "flagged": ("numeric", lambda r: f"{r.normal(20, 4):.1f}" + " b" * (r.random() < 0.2)),
    "censored": ("numeric", _or("<5", 0.1, lambda r: f"{r.integers(5, 60)}")),
    "coded": ("numeric", _or("-999", 0.1, lambda r: f"{r.integers(18, 80)}")),
    "scale": ("numeric", _or("99", 0.1, _one_of(*"12345"))),
    "price": ("numeric", _one_of("9", "15", "25", "-100", "12", "19")),
    "drinks": ("numeric", _or("none", 0.2, _one_of(*"1235"))),
    "version": ("categorical", _one_of("1.1", "1.10", "1.2", "2.0.1", "2.1.3", "beta")),
    "padded": ("categorical", _one_of("007", "120", "450")),
    "region": ("categorical", _one_of("NA", "EMEA", "APAC")),
    "sex": ("categorical", _or("NA", 0.1, _one_of("male", "female"))),
    "pain": ("categorical", _one_of("None", "Mild", "Severe")),
    "truth": ("categorical", _one_of("TRUE", "TRUE", "TRUE", "true", "FALSE")),
    "binary": ("categorical", _or("", 0.1, _one_of("0", "1"))),
    "lists": ("categorical", _one_of("1", "3", "1,4", "2,3")),
    "member": ("categorical", _one_of("x", "")),
    "ones": ("categorical", _one_of("1", "")),
    "band": ("ordinal", _one_of("<18", "18-24", "25-64", "65+")),
    "remark": ("text", lambda r: f"case {r.integers(10**6)}"),
    "iso": ("date", _or("", 0.1, lambda r: f"{_day(r):%Y-%m-%d}")),
    "american": ("date", lambda r: f"{_day(r):%m/%d/%Y}"),
    "born": ("date", lambda r: f"{r.integers(13, 28)}-Mar-{r.integers(25, 100)}"),
    "quarter": ("date", lambda r: f"{r.integers(2019, 2025)}Q{r.integers(1, 5)}"),
    "month": ("date", _one_of("2010-11", "2011-12", "2011-03", "2012-07")),
    "german": ("date", _one_of("Mär-24", "Okt-24", "Dez-23", "Mai-24")),
    "zoned": ("date", lambda r: f"{_day(r):%Y-%m-%d}T08:30{_one_of('+02:00', '-04:00')(r)}"),
    "hired": (
        "date",
        lambda r: f"{r.integers(45000, 45300)}" if r.random() < 0.5 else f"{_day(r, 360):%Y-%m-%d}",
    ),
    "clock": ("numeric", lambda r: f"{r.integers(24):02}:{r.integers(60):02}"),
    "race": ("numeric", lambda r: _race(int(r.integers(2200, 4800)))),
    "swim": ("numeric", lambda r: f"{'1:0' if r.random() < 0.5 else '5'}{r.uniform(0, 9):.2f}"),
}
EUROPEAN = {
    "amount": (
        "numeric",
        lambda r: f"{r.integers(1, 9)}.{r.integers(100, 999)}" + ",5" * (r.random() < 0.2),
    ),
    "rate": ("numeric", lambda r: f"{r.integers(9)},{r.integers(1, 999)}"),
    "day": ("date", lambda r: f"{_day(r):%d/%m/%Y}"),
    **{name: TEXT[name] for name in ("member", "padded", "weight", "clock")},
}
SHEET = TEXT | {
    "number": ("numeric", _or("", 0.1, lambda r: round(r.normal(50, 9), 2))),
    "coded": ("numeric", _or(-999, 0.1, lambda r: int(r.integers(18, 80)))),
    "ones": ("categorical", _one_of(1, "")),
    "binary": ("categorical", _one_of(0, 1)),
    "mixed": ("categorical", _one_of(1, 2, "many")),
    "iso": ("date", _day),
    "lap": ("numeric", lambda r: time(0, 0, 52, 10_000 * int(r.integers(99)))),
}
DECLARED = {
    "number": ("numeric", _or(np.nan, 0.1, lambda r: round(r.normal(50, 9), 2))),
    "coded": ("numeric", _or(-999.0, 0.1, lambda r: float(r.integers(18, 80)))),
    "binary": ("categorical", _one_of(0.0, 1.0)),
    "ones": ("categorical", _one_of(1.0, np.nan)),
    **{name: TEXT[name] for name in ("version", "region", "member", "band", "remark")},
}
LABELLED = DECLARED | {
    "trust": ("ordinal", _one_of(0.0, 1.0, 2.0, 3.0, 4.0, 9.0)),
    "town": ("categorical", _one_of(1.0, 2.0, 3.0)),
    "warmth": ("numeric", _or(0.0, 0.2, lambda r: float(r.integers(101)))),
}
LABELS = {
    "trust": {0: "None at all", 4: "Complete", 9: "Don't know"},
    "town": {1: "Jena", 2: "other", 3: "other"},
    "warmth": {0: "cold", 100: "warm"},
}
TIMED = {
    "seen": ("date", lambda r: float(13_900_000_000 + 86_400 * r.integers(900))),
    "at": ("numeric", lambda r: float(60 * r.integers(1440))),
    "shift": ("categorical", _one_of(21_600.0, 50_400.0, 79_230.0)),
    "lap": ("numeric", lambda r: 52 + int(r.integers(99)) / 100),
}


def write_text(path, frame, separator=","):
    frame.to_csv(path, sep=separator, index=False, quoting=csv.QUOTE_MINIMAL)


def write_sheet(path, frame):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet, lap = book.add_worksheet(), book.add_format({"num_format": "mm:ss.00"})
        for row, cells in enumerate([frame.columns, *frame.itertuples(index=False)]):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell, lap if isinstance(cell, time) else None)


def write_sav(path, frame):
    formats = {"seen": "DATE11", "at": "TIME8", "shift": "TIME8", "lap": "TIME11.2"}
    pyreadstat.write_sav(frame, path, variable_value_labels=LABELS, variable_format=formats)


def write_arrow(path, frame):
    def array(series):
        kind = DataType.float64() if series.dtype.kind == "f" else DataType.string()
        return Array([None if pd.isna(cell) else cell for cell in series], kind)

    write_parquet(ArrowTable.from_pydict({name: array(frame[name]) for name in frame}), path)


def grid(frame):
    return [list(frame.columns), *frame.itertuples(index=False)]


def write_old_sheet(path, frame):
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for row, cells in enumerate(grid(frame)):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def write_database(path, frame):
    with closing(sqlite3.connect(path)) as database:
        frame.to_sql("rows", database, index=False, if_exists="replace")


def write_dbase(path, frame):
    is_number = [series.dtype.kind == "f" for _, series in frame.items()]
    fields = [(name, "N" if n else "C", 20, 0) for name, n in zip(frame, is_number, strict=True)]
    rows = [[b"" if pd.isna(c) else str(c).encode() for c in row] for row in grid(frame)[1:]]
    path.write_bytes(dbase_bytes(fields, rows))


def write_arff(path, frame):
    kinds = {name: "numeric" if frame[name].dtype.kind == "f" else "string" for name in frame}
    head = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    rows = (("?" if pd.isna(c) or c == "" else repr(c) for c in row) for row in grid(frame)[1:])
    path.write_text(f"@relation a\n{head}@data\n" + "\n".join(map(",".join, rows)))


FORMATS = {
    "a.csv": (TEXT, write_text),
    "a.tsv": (TEXT, lambda path, frame: write_text(path, frame, "\t")),
    "european.csv": (EUROPEAN, lambda path, frame: write_text(path, frame, ";")),
    "a.xlsx": (SHEET, write_sheet),
    "a.sav": (LABELLED | TIMED, write_sav),
    "a.dta": (
        LABELLED,
        lambda path, f: pyreadstat.write_dta(f, path, variable_value_labels=LABELS),
    ),
    "a.xpt": (DECLARED, lambda path, frame: pyreadstat.write_xport(frame, path)),
    "a.parquet": (DECLARED, write_arrow),
    "a.xls": (TEXT, write_old_sheet),
    "a.ods": (TEXT, lambda path, frame: write_ods(path, grid(frame))),
    "a.dbf": (DECLARED, write_dbase),
    "a.arff": (DECLARED, write_arff),
    "a.csv.gz": (EUROPEAN, lambda path, frame: write_text(path, frame, ";")),
    "a.zip": (EUROPEAN, lambda path, frame: write_text(path, frame, ";")),
    "a.json": (DECLARED, lambda path, frame: frame.to_json(path, orient="records")),
    "a.jsonl": (DECLARED, lambda path, frame: frame.to_json(path, orient="records", lines=True)),
    "a.sqlite": (DECLARED, write_database),
}


class File:
    def __init__(self, folder, name, seed):
        self.folder, self.name, self.random = folder, name, np.random.default_rng(seed)
        self.kinds, self._write = FORMATS[name]
        drawn = {n: [draw(self.random) for _ in range(ROWS)] for n, (_, draw) in self.kinds.items()}
        self.frame = pd.DataFrame(drawn)
        self.path = self.part(np.arange(ROWS), "whole")
        self.whole = open_dataset(self.path)

    def part(self, rows, label="part"):
        path = self.folder / f"{label}-{self.name}"
        self._write(path, self.frame.iloc[rows].reset_index(drop=True))
        return path

    def slices(self):
        for size in (1, 1, 2, 5, 30):
            yield np.sort(self.random.choice(ROWS, size, replace=False))


@pytest.fixture(params=FORMATS)
def file(request, tmp_path):
    return File(tmp_path, request.param, seed=0)


def held(table):
    """Each column's type and, row by row, its value or its stray word."""

    def cells(column):
        values = column.values if column.is_ordered else map(column.format, column.values)
        strays = [column.strays.cell(row) if column.strays else "" for row in range(table.rows)]
        offsets = [None] * table.rows if column.offsets is None else column.offsets
        return list(zip(map(str, values), strays, map(str, offsets), strict=True))

    return {c.name: (c.type, c.is_tick, c.is_clock, c.duration, cells(c)) for c in table.columns}


def assert_same(table, expected):
    found, wanted = held(table), held(expected)
    assert list(found) == list(wanted)
    assert {n: (found[n], wanted[n]) for n in wanted if found[n] != wanted[n]} == {}


def loaded(*paths, like=None):
    return load(paths, {}, lambda _note: None, like and Replay(like, paths[0].parent))


def test_the_whole_has_the_types_that_were_drawn(file):
    assert {c.name: c.type for c in file.whole.table.columns} == {
        name: type for name, (type, _) in file.kinds.items()
    }


def test_a_slice_is_read_as_the_whole(file):
    treatment = treatment_of(file.whole)
    for rows in file.slices():
        assert_same(loaded(file.part(rows), like=treatment).table, file.whole.table.take(rows))


def test_a_slice_that_is_open_or_saved_is_read_anew_as_the_whole(file, tmp_path):
    def saved(dataset):
        with ZipFile(tmp_path / "table.zip", "w") as archive:
            write_table(archive, "t", dataset.source)
            return Dataset("saved", read_table(archive, "t"))

    for rows in file.slices():
        part = _opened(file.part(rows), file)
        for dataset, model in ((part, file.whole), (saved(part), saved(file.whole))):
            assert_same(treated_like(dataset, model).table, file.whole.table.take(rows))


def _opened(path, file):
    """Without the first table's help, and with no question asked."""
    return read_dataset(Request(path, ReadOptions()), left_out=list(file.kinds))


def test_a_slice_below_the_whole_repeats_its_rows(file):
    for rows in file.slices():
        expected = file.whole.table.take(np.append(np.arange(ROWS), rows))
        assert_same(loaded(file.path, file.part(rows)).table, expected)


@pytest.mark.parametrize("cuts", [[1], [2, 3, 40], [45]], ids=str)
def test_slices_one_below_the_other_are_the_whole(file, cuts):
    pieces = enumerate(np.split(np.arange(ROWS), cuts))
    first, *others = (_opened(file.part(rows, f"part{n}"), file) for n, rows in pieces)
    assert_same(with_stacked(first, others).table, file.whole.table)


def test_a_slice_is_scored_as_the_whole(file):
    """By a rule on each column in turn, through the rules' JSON."""
    whole = file.whole.table
    then = ((Item("member", "yes"),),)
    conditions = [_about_half(c) for c in whole.columns if c.type != "text" and c.name != "member"]
    stored = msgspec.json.decode(msgspec.json.encode(treatment_of(file.whole)), type=Treatment)
    for rows in file.slices():
        part = loaded(file.part(rows), like=stored).table
        for condition in conditions:
            key = ((condition,),), then
            assert count_rule(part, *key) == count_rule(whole.take(rows), *key), condition


def _about_half(column):
    if column.is_ordered:
        return Interval(
            column.name, float(np.nanmedian(column.values)), None, column.type == "date"
        )
    return Item(column.name, column.labels[0])


@pytest.mark.parametrize("key", ["version", "padded", "weight", "clock", "race", "german", "month"])
def test_a_slice_finds_its_keys_in_the_whole_and_the_whole_in_a_slice(key, tmp_path):
    file = File(tmp_path, "a.csv", seed=1)
    for rows in file.slices():
        part = _opened(file.part(rows), file)
        for ours, theirs in ((part, file.whole), (file.whole, part)):
            (match,) = with_look_up(
                ours, theirs, [(key, key)], ["number"]
            ).preparation.matches.values()
            shared = file.frame[key].isin(file.frame[key][rows])
            assert match.matched == (len(rows) if ours is part else shared.sum())
