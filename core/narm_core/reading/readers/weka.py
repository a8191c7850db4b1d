"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import compress

import arff
import numpy as np

from narm_core.errors import InputError
from narm_core.reading.collecting import as_dates, as_hours, from_array
from narm_core.reading.readers.decoding import decoded
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows
from narm_core.table.cells import Cells
from narm_core.table.formatting import to_seconds
from narm_core.table.limits import check_size

_ATTRIBUTE = re.compile(
    r"""\s*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(.*)""", re.IGNORECASE
)
_NUMERIC = re.compile(r"numeric|real|integer", re.IGNORECASE)
_KEEL_HEADER = re.compile(r"\s*@(?:inputs?|outputs?)\b", re.IGNORECASE)
_WEIGHT = re.compile(r"[,\s]\s*\{([\d.eE+-]+)\}$")
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s,'\"}}])%)*+")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_BRACE = re.compile("[{}]")
_DATE = re.compile(r"""date\b\s*(?:(["'])(.*)\1|(\S*))""", re.IGNORECASE)
_JAVA_PART = re.compile(r"'([^']*)'|([a-zA-Z])\2*|%")
_JAVA_PARTS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"}
_JAVA_LETTERS = dict(zip("yYMdDHkhmsSaEZXz", "YYmdjHHIMSfpazzZ", strict=True))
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
        return [label.strip() for label in next(rows, ())]


def read_arff(request: Request) -> list[Cells]:
    lines = re.split(r"\r\n?|\n", decoded(request, request.read()))
    start = next((i for i, line in enumerate(lines) if line.strip().lower()[:5] == "@data"), None)
    if start is None:
        raise request.damaged("it has no @data line")
    attributes = [
        _Attribute(
            re.sub(r"\\(.)", r"\1", found[1] or found[2] or found[3] or ""), _uncommented(found[4])
        )
        for found in filter(None, map(_ATTRIBUTE.match, lines[:start]))
    ]
    if nested := [a.name for a in attributes if a.type.lower().startswith("relational")]:
        raise InputError(
            f'In "{request.name}", column "{nested[0]}" holds a table in each cell. Flatten it '
            "with Weka's MultiInstanceToPropositional filter, and open the result."
        )
    data = list(filter(None, map(_uncommented, lines[start + 1 :])))
    weights = [
        found[1] if line[-1] == "}" and (found := _WEIGHT.search(line[-60:])) else ""
        for line in data
    ]
    data = [
        line[: line.rindex("{")].rstrip(", \t") if weight else line
        for line, weight in zip(data, weights, strict=True)
    ]
    if not all(data):
        raise request.damaged(f"row {data.index('') + 1:,} has a weight, but no values")
    check_size(len(data), len(attributes))
    is_keel = request.path.suffix.lower() == ".dat" or any(map(_KEEL_HEADER.match, lines[:start]))
    is_sparse = any(line.startswith("{") for line in data)
    with request.through_library():
        if is_keel and not is_sparse:
            rows: Iterable[Sequence[object]] = _keel_rows(request, data, len(attributes))
        else:
            rows = _arff_rows(data, attributes, is_sparse)
        columns = columns_from_rows(request, [a.name for a in attributes], rows, len(data))
        columns = [
            _declared(cells.without(_UNKNOWN) if is_keel else cells, attribute)
            for cells, attribute in zip(columns, attributes, strict=False)
        ]
        if columns and any(weights):
            counts = from_array("weight", np.array([float(weight or 1) for weight in weights]))
            columns.append(replace(counts, is_weight=True))
    return columns


def _uncommented(line: str) -> str:
    if "%" in line and (before := _BEFORE_COMMENT.match(line.strip())):
        return before[0].strip()
    return line.strip()


def _with_commas(line: str, width: int) -> str:
    """Weka also takes tabs and spaces between the values. Some writers leave braces unquoted."""
    if line.startswith("{") or (line.count(",") == width - 1 > 0 and not _BRACE.search(line)):
        return line
    tokens = [_requoted(token) for token in _TOKEN.findall(line)]
    return ",".join(tokens) if len(tokens) == width else line


def _requoted(token: str) -> str:
    return f"'{token}'" if token[0] not in "'\"" and _BRACE.search(token) else token


def _keel_rows(request: Request, data: Sequence[str], width: int) -> Iterator[Sequence[object]]:
    for number, row in enumerate(csv.reader(data, quotechar="'", skipinitialspace=True), 1):
        if len(row) != width:
            raise request.damaged(f"row {number:,} has {len(row)} cells in place of {width}")
        yield row


def _arff_rows(
    data: Sequence[str], attributes: Sequence[_Attribute], is_sparse: bool
) -> Iterator[Sequence[object]]:
    """The library knows no dates and cuts 2.5 to 2 in an integer, so it is told to expect text.

    A sparse row leaves out a category's first value, which the library must then know.
    """

    def type_of(labels: Sequence[str] | None) -> str:
        """Quoted anew, since the library takes endless time over a list that is ill-formed."""
        quoted = ("'" + re.sub(r"['\\]", r"\\\g<0>", label) + "'" for label in labels or ())
        return "{" + ",".join(quoted) + "}" if is_sparse and labels else "string"

    header = [f"@attribute a{at} {type_of(a.labels)}" for at, a in enumerate(attributes)]
    lines = ["@relation table", *header, "@data", *(_with_commas(row, len(header)) for row in data)]
    try:
        yield from arff.load(iter(lines), return_type=arff.DENSE_GEN)["data"]
    except arff.ArffException as error:
        # The library's own wording fails on a % in the data.
        raise ValueError(str(error.message).replace("at line %d", "in a row")) from None


def _declared(cells: Cells, attribute: _Attribute) -> Cells:
    if date := _DATE.match(attribute.type):
        pattern = date[2] or date[3]
        return _dates(cells, pattern) if pattern else replace(cells, declared="date")
    if attribute.type.lower() == "string":
        return replace(cells, declared="strings")
    if (labels := attribute.labels) is not None:
        rank = {label: position for position, label in enumerate(labels)}
        ordered = sorted(cells.words, key=lambda word: rank.get(word, len(rank)))
        return replace(cells.in_order(ordered), declared="categorical")
    return replace(cells, declared="numeric") if _NUMERIC.match(attribute.type) else cells


def _dates(cells: Cells, java_pattern: str) -> Cells:
    """A word that does not follow the pattern stays, as a stray."""

    def directive(part: re.Match[str]) -> str:
        if part[2] is None:
            return (part[1] or part[0][0]).replace("%", "%%")
        return _JAVA_PARTS.get(part[0]) or "%" + _JAVA_LETTERS.get(part[2], "%")

    pattern = _JAVA_PART.sub(directive, java_pattern)
    seconds = np.full(len(cells.words) + 1, np.nan)
    for code, word in enumerate(cells.words):
        with suppress(ValueError, re.error):
            seconds[code] = to_seconds(datetime.strptime(word, pattern).replace(tzinfo=None))
    unread = cells.without(list(compress(cells.words, ~np.isnan(seconds))))
    if not re.search("%[yYmbBdj]", pattern):
        return as_hours(unread, seconds[cells.codes] % 86_400, may_be_clock=True)
    return as_dates(unread, seconds[cells.codes])
