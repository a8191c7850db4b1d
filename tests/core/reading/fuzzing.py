"""Seeded, mangled inputs for the parsers that this project wrote."""

import base64
import gzip
import json
import random
import re
import warnings
from functools import cache
from importlib.resources import files
from io import BytesIO
from itertools import zip_longest
from pathlib import Path
from zipfile import ZipFile

import xlsxwriter
from msgspec import structs

from narm_core.errors import InputError
from narm_core.reading.opening import read_dataset
from narm_core.reading.readers.request import Request
from narm_core.table.conversion import converted
from narm_core.table.options import ReadOptions
from narm_core.table.table import COLUMN_TYPES
from narm_core.table.ticks import as_ticks, holds_lists
from tests.core.reading.writing import dbase_bytes

WORDS = [
    *("1", "-999", "2.5", "1,234", "1.234,5", "(3)", "7 %", "$5", "1E2", "1e308", "-1e308", "007"),
    *("2024-01-05", "03/04/24", "24-01-02", "Apr-22", "2016Q3", "2016-W54", "8:30", "25:61", "0"),
    *("2024/03/04 1:24 PM GMT+1", "1,3", "a;b", "18-24", "65+", "(0,5]", "22.4 b", "<5", "NA"),
    *("x", "é", "語", "Total", "# c", "?", "", "", " ", "-", "9" * 30, "1e-320", "12 kg", "٣"),
    *("4. März 24", "ene-39", "29/02/00", "12,-", "[1.5]", "~3", "101,205", "X", "20240230T250000"),
]
SIGNS = [*'"""\'\\,,;\t|\n\n\r {}%@#<>/=-.:\0', '""', "\r\n", "sep=", "@data", "@attribute "]


def _rows(rng, several=False):
    kinds = [rng.sample(WORDS, rng.choice([1, 2, 5, 20])) for _ in range(rng.randint(1, 6))]
    shapes = [
        rng.choice(["", "", "{}", "{}.5", "{}:30", "{}-9", "1/{}/20", "1/2/{}"]) for _ in kinds
    ]

    def cell(words, shape):
        return (
            shape.format(rng.randint(0, 30)) if shape and rng.random() < 0.9 else rng.choice(words)
        )

    rows = [list(map(cell, kinds, shapes)) for _ in range(rng.choice([1, 3, 8, 40]))]
    if rng.random() < 0.2:
        rows = [rng.sample(WORDS[:6], rng.randint(0, 5)) for _ in rows]
    rows = [[f"c{rng.randrange(9)}{n}" for n in range(len(kinds))], *rows]
    if rng.random() < 0.2:
        other = [[str(rng.randrange(99)) for _ in range(3)] for _ in range(rng.choice([2, 9]))]
        other.insert(0, ["u", "v", "w"])
        pairs = zip_longest(rows, other, fillvalue=[])
        beside = [[*left, *[""] * (len(kinds) + 1 - len(left)), *right] for left, right in pairs]
        return rng.choice([[*rows, [], *other], [*other, [], *rows], beside]) if several else rows
    return rows


def _mutated(rng, data):
    for _ in range(rng.choice([0, 1, 2, 5, 20])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 2, 30])
        piece = rng.choice([rng.choice(SIGNS + WORDS).encode(), data[start:end] * 2, b""])
        data = data[:start] + piece * rng.choice([1] * 30 + [3_000]) + data[end:]
    return data


def _delimited(rng):
    separator, quote = rng.choice(",;\t|~"), rng.choice(["", '"', '"', "'"])
    lines = (separator.join(quote + cell + quote for cell in row) for row in _rows(rng, True))
    return _mutated(rng, rng.choice(["\n", "\r\n", "\r"]).join(lines).encode())


def _spaced(rng):
    width = rng.choice([1, 12])
    lines = (" ".join(cell.rjust(width) for cell in row) for row in _rows(rng))
    return _mutated(rng, "\n".join(lines).encode())


def _arff(rng):
    names, *rows = _rows(rng)
    types = [
        "numeric",
        "string",
        "{1,x,'a b'}",
        "date",
        "date 'yy-MM-dd'",
        "date HH:mm",
        "real [1, 2]",
    ]
    lines = ["@relation r", *(f"@attribute {name} {rng.choice(types)}" for name in names), "@data"]
    for row in rows:
        quoted = [f"'{cell}'" for cell in row]
        sparse = "{" + ",".join(f"{n} {cell}" for n, cell in enumerate(quoted)) + "}"
        lines.append(
            rng.choice([",".join(quoted), "\t".join(quoted), sparse]) + ",{2}" * (len(rows) == 8)
        )
    return _mutated(rng, "\n".join(lines).encode())


@cache
def _example(name):
    return (files("narm_resources") / "examples" / name).read_bytes()


def _sheets(rng):
    stream = BytesIO(_example("table.ods") if rng.random() < 0.3 else b"")
    if not stream.getvalue():
        with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
            style = book.add_format(
                {"num_format": rng.choice(["0%", "yyyy", "[h]:mm", "0", "000-0"])}
            )
            for _ in range(rng.randint(1, 2)):
                sheet = book.add_worksheet()
                for at, row in enumerate(_rows(rng, True)):
                    numbers = [float(c) if re.fullmatch(r"[0-9.]+", c) else c for c in row]
                    sheet.write_row(at, 1, numbers, style)
                sheet.set_row(2, options={"hidden": True})
                sheet.write_formula(rng.randint(0, 9), 2, "=1")
    changed = BytesIO()
    with ZipFile(stream) as old, ZipFile(changed, "w") as new:
        chosen = rng.choice(
            [n for n in old.namelist() if re.search("sheet|styles|content|book", n)]
        )
        for name in old.namelist():
            content = old.read(name)
            content = re.sub(rb' r="[A-Z]\d+"', b"", content) if rng.random() < 0.1 else content
            new.writestr(name, _mutated(rng, content) if name == chosen else content)
    return changed.getvalue()


def _dbase(rng):
    names, *rows = _rows(rng)
    fields = [(name, rng.choice("CCNFDLVI"), 4, rng.choice([0, 2])) for name in names]
    fields += [("_NullFlags", "0", 4, 5)] * rng.randint(0, 1)
    cut = [[cell.encode()[:4] for cell in [*row, *"1234567"]] for row in rows]
    data = bytearray(dbase_bytes(fields, cut, rng.choice([3, 0x30])))
    for _ in range(rng.choice([0, 1, 4])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def _parquet(rng):
    """The project itself looks into the footer, for the Arrow schema and for old timestamps."""

    def scratched(data, start=0):
        data = bytearray(data)
        for _ in range(rng.choice([0, 1, 1, 4])):
            data[rng.randrange(start, len(data))] = rng.choice([0, 1, 255, rng.randrange(256)])
        return bytes(data)

    data = Path(__file__).with_name("ordered_int96.parquet").read_bytes()
    if rng.random() < 0.5:
        schema = re.search(rb"/////[A-Za-z0-9+/=]+", data)[0]
        return data.replace(schema, base64.b64encode(scratched(base64.b64decode(schema))))
    return scratched(data, rng.choice([0, len(data) - 8 - int.from_bytes(data[-8:-4], "little")]))


def _json(rng):
    names, *rows = _rows(rng)
    inner = [None, True, 1e400, 10**400, [], [1, [2]], {"a": {}}, {"a": {"b": 1}}, "\ud800"]
    rows = [[rng.choice([cell] * 9 + inner) for cell in row] for row in rows]
    records = [dict(zip(names, row, strict=False)) for row in rows]
    columns = {name: [record.get(name) for record in records] for name in names}
    whole = [records, [names, *rows], columns, {"a": records, "columns": names, "data": rows}]
    text = rng.choice([*map(json.dumps, whole), "\n".join(map(json.dumps, records))])
    return _mutated(rng, text.encode())


def _archive(rng):
    stream = BytesIO()
    with ZipFile(stream, "w") as archive:
        for number in range(rng.randint(0, 3)):
            name = rng.choice(["a.csv", "../b.txt", "c/", "d.cpg", "..", "e:*.json", "é" * 300])
            archive.writestr(f"{number or ''}{name}", rng.choice([_delimited, _json])(rng))
    data = rng.choice([stream.getvalue(), gzip.compress(_delimited(rng), mtime=0)])
    return _mutated(rng, data) if rng.random() < 0.3 else data


def _range(rng):
    def corner():
        column = rng.choice(["", "A", "A", "B", "C", "F", "ZZZ"])
        return column + rng.choice(["", "1", "1", "2", "3", "9", "40", "999999999"])

    text = rng.choice([corner(), *[f"{corner()}:{corner()}"] * 3])
    return _mutated(rng, text.encode()).decode(errors="replace") if rng.random() < 0.1 else text


PARSERS = {
    "json": _json,
    "archive": _archive,
    "range": lambda rng: rng.choice([_delimited, _delimited, _spaced, _sheets])(rng),
    "delimited": _delimited,
    "spaced": _spaced,
    "arff": _arff,
    "sheets": _sheets,
    "dbase": _dbase,
    "parquet": _parquet,
}


def outcome(parser, seed, path):
    """Raises on anything but a sound table or a refusal."""
    rng = random.Random(f"{parser} {seed}")
    path.write_bytes(PARSERS[parser](rng))
    options = ReadOptions(
        decimal=rng.choice([None, ".", ","]),
        day_first=rng.choice([None, True, "year"]),
        header_row=rng.choice([None, None, None, 0, 2]),
        baskets=rng.choice([None] * 9 + [True]),
        skip_hidden=rng.random() < 0.5,
    )
    if parser == "range":
        options = structs.replace(
            options,
            range=_range(rng) if rng.random() < 0.9 else None,
            heading_rows=rng.choice([None, None, 0, 1, 3, 99]),
            skip_last=rng.choice([None] * 5 + [0, 2]),
        )
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        try:
            dataset = read_dataset(Request(path, options, shows_cells=True))
            assert dataset.table.rows and isinstance(dataset.notices, tuple)
            for column in dataset.table.columns[:20]:
                assert len(column.values) == dataset.table.rows
                assert isinstance(column.cell(0), str)
                assert not holds_lists(column) or as_ticks(column)
            converted(column, rng.choice(COLUMN_TYPES), options).cell(0)
        except InputError as error:
            assert str(error).strip() and not isinstance(error.__cause__, MemoryError)
            return "refusal"
    return "table"
