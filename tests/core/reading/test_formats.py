import json
from datetime import date, datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from narm_core.errors import InputError
from narm_core.reading.examples import write_examples
from narm_core.reading.formats import FORMATS, format_of
from narm_core.reading.opening import open_dataset
from narm_core.reading.samples import SAMPLES, open_sample
from narm_core.table.options import ReadOptions
from tests.core.reading.opening import cells, contents, read
from tests.support import shared


def test_every_format_has_an_example_of_the_same_table(tmp_path):
    paths = write_examples(tmp_path)
    assert {format_of(path.name, path.read_bytes()) for path in paths} == set(FORMATS)
    expected = contents(open_dataset(tmp_path / "table.csv").table)
    assert expected["weight"][1][:2] == ["1.5", "1.75"]
    for path in paths:
        assert contents(open_dataset(path).table) == expected, path.name
        misnamed = path.replace(path.with_suffix(".XLS" if path.suffix == ".csv" else ".txt"))
        assert contents(open_dataset(misnamed).table) == expected, path.name


def test_files_as_real_programs_save_them():
    folder = shared("data/formats")
    for name, facts in json.loads((folder / "expected.json").read_bytes()).items():
        for sheet, shape in ({None: facts} | facts.get("sheets", {})).items():
            table = open_dataset(folder / name, ReadOptions(sheet=sheet)).table
            assert (table.rows, len(table.columns)) == (shape["rows"], shape["columns"]), name
            if "header" in shape.get("read_csv", {}):
                continue
            assert list(table.by_name) == shape["column_names"], name
            for column in table.columns:
                is_code = column.labels and all(map(str.isdecimal, column.labels))
                assert is_code or (column.type == "numeric") == (
                    column.name in shape["numeric_columns"]
                )
            if "missing_cells" in shape:
                assert sum(column.missing for column in table.columns) == shape["missing_cells"]


def test_published_tables():
    def opened(name, rows, columns):
        dataset = open_dataset(shared(f"data/real/{name}.csv"))
        assert (dataset.table.rows, len(dataset.table.columns)) == (rows, columns)
        return dataset

    adult = opened("adult-train", 32561, 15).table
    assert (adult.columns[14].labels, adult.columns[1].missing) == (("<=50K", ">50K"), 1836)
    titanic = opened("titanic", 891, 11).table
    types = [titanic.column(name).type for name in ("survived", "age", "name", "ticket")]
    assert types == ["categorical", "numeric", "text", "text"]
    penguins = opened("penguins_raw", 344, 17).table
    assert (penguins.column("Sex").missing, penguins.column("Date Egg").type) == (11, "date")
    ames = opened("AmesHousing", 2930, 82).table
    assert [ames.column(name).cell(0) for name in ("MS SubClass", "Alley")] == ["020", "NA"]
    assert "None" in ames.column("Mas Vnr Type").labels
    air = opened("AirQualityUCI", 9357, 15)
    assert [column.cell(0) for column in air.table.columns[:3]] == ["2004-03-10", "18:00", "2.6"]
    assert [column.missing_codes for column in air.table.columns[2:]] == [(-200,)] * 13
    assert [notice.kind for notice in air.notices] == ["codes set aside"]


def test_samples():
    tables = {name: open_sample(name).table for name in SAMPLES}
    assert {name: table.rows for name, table in tables.items()} == {
        "clinic": 3562,
        "penguins": 344,
        "iris": 150,
        "wine": 178,
        "planted": 2000,
        "till": 5898,
        "trial": 2400,
        "bakery": 1500,
    }
    age, bmi, diabetes = (tables["planted"].column(name) for name in ("age", "bmi", "diabetes"))
    inside = (age.values >= 50) & (age.values <= 64) & (bmi.values >= 31) & (bmi.values <= 42)
    has_it = diabetes.values == diabetes.code_of["yes"]
    assert has_it[inside].mean() > 0.85 and has_it[~inside].mean() < 0.1
    notices = [(name, n.kind) for name in SAMPLES for n in open_sample(name).notices]
    assert notices == [("till", "till lines")]


def test_cells_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["n", "flag", "day", "at", "code", 2024, "mixed"])
    book.active.append([1.5, True, date(2024, 1, 5), time(8, 30), "007", 3, 1200])
    book.active.append(["2,5", False, datetime(2024, 1, 6, 10), time(9), 120, 4, "1,300"])
    book.active.append([3.5, True, "2024-01-07", None, "033", 5, 900])
    book.save(tmp_path / "b.xlsx")
    assert contents(open_dataset(tmp_path / "b.xlsx").table) == {
        "n": ("numeric", ["1.5", "2.5", "3.5"]),
        "flag": ("categorical", ["TRUE", "FALSE", "TRUE"]),
        "day": ("date", ["2024-01-05", "2024-01-06 10:00:00", "2024-01-07"]),
        "at": ("categorical", ["08:30:00", "09:00:00", ""]),
        "code": ("categorical", ["007", "120", "033"]),
        "2024": ("numeric", ["3", "4", "5"]),
        "mixed": ("numeric", ["1200", "1300", "900"]),
    }


def test_the_first_sheet_with_a_table_is_opened(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "b.xlsx"
    sheets = {"Hello": [["Just a greeting"]], "Notes": [["by", "Ann"], ["on", "Monday"]]}
    sheets |= {name: [[name, "b"], [1, 2]] for name in ("Secret", "Data", "More")}
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Secret"].sheet_state = "hidden"
    book.save(path)
    dataset = open_dataset(path)
    assert dataset.table.columns[0].name == "Data" and '"More"' in dataset.notes[0]
    for choice in ("More", "more", "6"):
        assert open_dataset(path, ReadOptions(sheet=choice)).table.columns[0].name == "More"
    with pytest.raises(InputError, match='Did you mean "More"'):
        open_dataset(path, ReadOptions(sheet="Mor"))


def test_arff():
    header = (
        "% remark\n@RELATION r\n@attribute 'the size' integer\n@attribute k {z, 'a, b', None}\n"
    )
    dense = header + "@attribute d date 'yyyy-MM-dd'\n@data\n2.5,'a, b',2024-01-05\n% x\n?,None,?\n"
    assert contents(read(dense.encode()).table) == {
        "the size": ("numeric", ["2.5", ""]),
        "k": ("categorical", ["a, b", "None"]),
        "d": ("date", ["2024-01-05", ""]),
    }
    sparse = read((header + "@data\n{0 5}\n{1 None}\n{}\n{0 ?}\n").encode()).table
    assert list(map(cells, sparse.columns)) == [["5", "0", "0", ""], ["z", "None", "z", "z"]]
    weighted = read((header + "@data\n5,z,{2}\n6,None,{0.5}\n").encode())
    weights = weighted.source.columns[-1]
    assert weights.is_weight and cells(weights) == ["2", "0.5"]
    with pytest.raises(InputError, match="damaged"):
        read((header + "@data\n1,z\n2\n").encode())


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"mood": [3.0, 1, 9, 2] * 4, "age": [99.0, *range(20, 35)]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "s.sav",
        variable_value_labels={"mood": {1: "low", 3: "high", 9: "refused"}, "age": {99: "old"}},
        missing_ranges={"mood": [9]},
    )
    dataset = open_dataset(tmp_path / "s.sav")
    mood, age = dataset.table.columns
    assert mood.labels == ("1 low", "2", "3 high") and mood.missing == 4
    assert (age.type, age.missing, age.cell(0)) == ("numeric", 1, "99")
    assert "99 (old)" in dataset.notices[-1].message


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(tmp_path, version):
    frame = pd.DataFrame(
        {
            "x": np.array([5.1, np.nan], np.float32),
            "k": pd.Categorical(["b", "a"]),
            "d": pd.to_datetime(["2024-01-05", None]),
        }
    )
    frame.to_stata(
        tmp_path / "s.dta", write_index=False, version=version, convert_dates={"d": "td"}
    )
    assert contents(open_dataset(tmp_path / "s.dta").table) == {
        "x": ("numeric", ["5.1", ""]),
        "k": ("categorical", ["b", "a"]),
        "d": ("date", ["2024-01-05", ""]),
    }


def test_parquet_with_gaps(tmp_path):
    def array(values, first, then=None):
        return Array(values, first).cast(then or first)

    long, text = DataType.int64(), DataType.utf8()
    columns = {
        "f": array([5.1, None], DataType.float32()),
        "i": array([5, None], long),
        "b": array([True, None], DataType.bool()),
        "k": array(["a", None], text, DataType.dictionary(DataType.int32(), text)),
        "t": array([86_400_000, None], long, DataType.timestamp("ms")),
        "z": array([86_400_000, None], long, DataType.timestamp("ms", tz="Europe/Oslo")),
        "d": array([1, None], DataType.int32(), DataType.date32()),
    }
    write_parquet(Table.from_pydict(columns), tmp_path / "p.parquet")
    table = open_dataset(tmp_path / "p.parquet").table
    assert [column.cell(0) for column in table.columns] == [
        *("5.1", "5", "True", "a", "1970-01-02", "1970-01-02 01:00:00", "1970-01-02")
    ]
    assert [column.missing for column in table.columns] == [1] * 7


def test_merged_cells_errors_and_uncalculated_formulas(tmp_path):
    book = openpyxl.Workbook()
    rows = [["group", "n", "x"], ["A", 1, 2.5], [None, 2, "#DIV/0!"], [None, 3, "=1+1"]]
    for row in [[], *rows, [None, 4, 3.5], ["B", 5, 4.5]]:
        book.active.append([None, *row])
    book.active.merge_cells("B3:B5")
    book.save(tmp_path / "b.xlsx")
    dataset = open_dataset(tmp_path / "b.xlsx")
    assert cells(dataset.table.column("group")) == ["A", "A", "A", "", "B"]
    assert cells(dataset.table.column("x")) == ["2.5", "", "", "3.5", "4.5"]
    assert '("D4", "D5")' in dataset.notes[0]
