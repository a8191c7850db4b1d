"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from narm_core.reading.readers.decoding import decoded
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size

_ATTRIBUTE = re.compile(
    r"""\s*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(.*)""", re.IGNORECASE
)
_NUMERIC = re.compile(r"numeric|real|integer", re.IGNORECASE)
_KEEL_HEADER = re.compile(r"\s*@(?:inputs?|outputs?)\b", re.IGNORECASE)
_WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")
_UNKNOWN = ("?", "<null>")


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str

    @property
    def labels(self) -> list[str] | None:
        if not self.type.startswith("{"):
            return None
        listed = self.type[1:].rpartition("}")[0]
        quote = '"' if listed.lstrip().startswith('"') else "'"
        rows = csv.reader([listed], quotechar=quote, escapechar="\\", skipinitialspace=True)
        return [label.strip() for label in next(rows)]


def read_arff(request: Request) -> list[Cells]:
    with request.open() as stream:
        lines = re.split(r"\r\n?|\n", decoded(request, stream.read()))
    start = next((i for i, line in enumerate(lines) if line.strip().lower()[:5] == "@data"), None)
    if start is None:
        raise request.damaged("it has no @data line")
    attributes = [
        _Attribute(
            re.sub(r"\\(.)", r"\1", found[1] or found[2] or found[3] or ""), found[4].strip()
        )
        for found in filter(None, map(_ATTRIBUTE.match, lines[:start]))
    ]
    data = [line for line in map(str.strip, lines[start + 1 :]) if line and line[0] != "%"]
    if any(line[-1] == "}" and _WEIGHT.search(line) for line in data):
        data = [_WEIGHT.sub("", line) for line in data]
        request.note("The rows have weights, which are ignored: each row counts once.")
    check_size(len(data), len(attributes))
    is_keel = request.path.suffix.lower() == ".dat" or any(map(_KEEL_HEADER.match, lines[:start]))
    is_sparse = any(line[0] == "{" for line in data)
    with request.through_library():
        if is_keel and not is_sparse:
            rows: Iterable[Sequence[object]] = _keel_rows(request, data, len(attributes))
        else:
            rows = _arff_rows(data, attributes, is_sparse)
        columns = columns_from_rows(request, [a.name for a in attributes], rows, len(data))
    return [_declared(cells, a) for cells, a in zip(columns, attributes, strict=False)]


def _keel_rows(request: Request, data: Sequence[str], width: int) -> Iterator[Sequence[object]]:
    for number, row in enumerate(csv.reader(data, quotechar="'", skipinitialspace=True), 1):
        if len(row) != width:
            raise request.damaged(f"row {number:,} has {len(row)} cells in place of {width}")
        yield row


def _arff_rows(
    data: Sequence[str], attributes: Sequence[_Attribute], is_sparse: bool
) -> Iterable[Sequence[object]]:
    """The library knows no dates and cuts 2.5 to 2 in an integer, so it is told to expect text.

    A sparse row leaves out a category's first value, which the library must then know.
    """
    import arff

    header = [
        f"@attribute a{position} {attribute.type if is_sparse and attribute.labels else 'string'}"
        for position, attribute in enumerate(attributes)
    ]
    lines = ["@relation table", *header, "@data", *data]
    rows: Iterable[Sequence[object]] = arff.load(iter(lines), return_type=arff.DENSE_GEN)["data"]
    return rows


def _declared(cells: Cells, attribute: _Attribute) -> Cells:
    cells = cells.without(_UNKNOWN)
    if (labels := attribute.labels) is not None:
        rank = {label: position for position, label in enumerate(labels)}
        ordered = sorted(cells.words, key=lambda word: rank.get(word, len(rank)))
        return replace(cells.in_order(ordered), declared="categorical")
    return replace(cells, declared="numeric") if _NUMERIC.match(attribute.type) else cells
