"""Random tables, written in each format, read back with the same values."""

import csv
from datetime import datetime, timedelta

import arff
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from narm_core.reading.opening import open_dataset
from narm_core.table.formatting import format_date, format_number, to_seconds
from tests.core.reading.opening import cells
from tests.core.reading.writing import dbase_bytes, write_ods

TYPES = {
    "whole": "numeric",
    "real": "numeric",
    "kind": "categorical",
    "band": "ordinal",
    "day": "date",
    "moment": "date",
    "remark": "text",
}
BANDS = ["<18", "18-39", "40-64", "65+"]
LETTERS = list("abcXYZ019,;'\"%{}&<-")


def random_table(seed, letters):
    """Lists of Python values, with None in the gaps."""
    random = np.random.default_rng(seed)
    rows, start = int(random.integers(40, 90)), datetime(1950, 1, 1)

    def word():
        return "w" + "".join(random.choice(letters, 5)) + random.choice(["z", " z"])

    columns = {
        "whole": random.integers(-(10**9), 10**9, rows).tolist(),
        "real": (random.normal(size=rows) * 10.0 ** random.integers(-3, 6)).round(7).tolist(),
        "kind": random.choice([word() for _ in range(3)], rows).tolist(),
        "band": random.permutation(np.resize(BANDS, rows)).tolist(),
        "day": [start + timedelta(int(n)) for n in random.integers(0, 30_000, rows)],
        "moment": [start + timedelta(0, int(n)) for n in random.integers(0, 2**31, rows)],
        "remark": [word() for _ in range(rows)],
    }
    return {
        str(name): [None if random.random() < 0.1 else value for value in columns[name]]
        for name in random.permutation(list(columns))
    }


def rows_of(table):
    return [list(table), *map(list, zip(*table.values(), strict=True))]


def frame_of(table):
    frame = pd.DataFrame(table)
    return frame.assign(**{name: frame[name].fillna("") for name in ("kind", "band", "remark")})


def as_text(separator, encoding):
    def write(table, path):
        with path.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=separator).writerows(rows_of(table))

    return write


def with_openpyxl(table, path):
    book = openpyxl.Workbook()
    for row in rows_of(table):
        book.active.append(row)
    book.save(path)


def with_xlsxwriter(table, path):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows_of(table)):
            sheet.write_row(number, 0, row)


def with_xlwt(table, path):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="dd/mm/yy hh:mm")
    sheet = book.add_sheet("Data")
    for number, row in enumerate(rows_of(table)):
        for place, value in enumerate(row):
            sheet.write(number, place, value, *[dated] * isinstance(value, datetime))
    book.save(path)


def with_readstat(write, labelled=False, **options):
    def written(table, path):
        frame, more = frame_of(table), dict(options)
        if labelled:
            frame["band"] = frame["band"].map({band: n for n, band in enumerate(BANDS)})
            more["variable_value_labels"] = {"band": dict(enumerate(BANDS))}
        write(
            frame.rename(columns=str.upper) if write is pyreadstat.write_por else frame,
            path,
            **more,
        )

    return written


def as_parquet(table, path):
    def array(name, values):
        if TYPES[name] == "date":
            seconds = [value and int(to_seconds(value)) for value in values]
            return Array(seconds, DataType.int64()).cast(DataType.timestamp("s"))
        types = {"whole": DataType.int64(), "real": DataType.float64()}
        return Array(values, types.get(name, DataType.utf8()))

    write_parquet(Table.from_pydict({n: array(n, v) for n, v in table.items()}), path)


def as_arff(table, path):
    types = [(name, "NUMERIC" if TYPES[name] == "numeric" else "STRING") for name in table]
    text = arff.dumps({"relation": "r", "attributes": types, "data": rows_of(table)[1:]})
    for name in ("day", "moment"):
        text = text.replace(f"{name} STRING", f"{name} DATE 'yyyy-MM-dd HH:mm:ss'")
    path.write_text(text, "utf-8")


def as_dbase(table, path):
    def stored(name, value):
        if name == "moment":
            clock = value and value.hour * 3600 + value.minute * 60 + value.second
            parts = (value.toordinal() + 1721425, clock * 1000) if value else (0, 0)
            return np.array(parts, "<u4").tobytes()
        text = "" if value is None else f"{value:%Y%m%d}" if name == "day" else str(value)
        return text.encode()

    kinds = {"whole": ("N", 12), "real": ("F", 20), "day": ("D", 8), "moment": ("T", 8)}
    fields = [(name, *kinds.get(name, ("C", 30)), 0) for name in table]
    path.write_bytes(dbase_bytes(fields, [list(map(stored, table, r)) for r in rows_of(table)[1:]]))


WRITERS = {
    "csv": as_text(",", "utf-8"),
    "semicolons": as_text(";", "utf-8-sig"),
    "tabs": as_text("\t", "utf-16"),
    "openpyxl": with_openpyxl,
    "xlsxwriter": with_xlsxwriter,
    "xls": with_xlwt,
    "ods": lambda table, path: write_ods(path, rows_of(table)),
    "sav": with_readstat(pyreadstat.write_sav, labelled=True),
    "zsav": with_readstat(pyreadstat.write_sav, labelled=True, compress=True),
    "por": with_readstat(pyreadstat.write_por),
    "dta": with_readstat(pyreadstat.write_dta, labelled=True),
    "xpt": with_readstat(pyreadstat.write_xport),
    "parquet": as_parquet,
    "arff": as_arff,
    "dbf": as_dbase,
}


def shown(value):
    if isinstance(value, datetime):
        return format_date(to_seconds(value))
    return format_number(value) if isinstance(value, int | float) else value or ""


def check_round_trip(kind, seed, path):
    table = random_table(seed, LETTERS if kind == "por" else [*LETTERS, *"éß語\\\n"])
    WRITERS[kind](table, path)
    found = {column.name.lower(): column for column in open_dataset(path).table.columns}
    assert list(found) == list(table)
    for name, values in table.items():
        assert found[name].type == TYPES[name], name
        if kind == "por" and name == "real":
            # The format writes numbers in base 30.
            assert np.allclose(found[name].values, np.array(values, float), 1e-12, 0, True)
        else:
            assert cells(found[name]) == list(map(shown, values)), name
    assert list(found["band"].labels) == BANDS


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", WRITERS)
def test_a_random_table_reads_back(tmp_path, kind, seed):
    check_round_trip(kind, seed, tmp_path / "table")
