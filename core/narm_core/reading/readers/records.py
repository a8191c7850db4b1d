"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeAlias

from narm_core.errors import InputError
from narm_core.reading.collecting import as_text
from narm_core.reading.readers.decoding import decoded
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size

Record: TypeAlias = dict[str, Any]
_DEEPEST_TABLE, _LONGEST_INTEGER = 3, 300
_NESTING = frozenset({dict, list})
_WRITTEN = re.compile(r"\S")
_LONE_HALF = re.compile(r"(?i)\\(?:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)")
"""Of an emoji that was cut in two. No file can be saved with it."""


def read_json(request: Request) -> list[Cells]:
    text = _LONE_HALF.sub(lambda m: m[0] if m[1] else "\ufffd", decoded(request, request.read()))
    try:
        tables = dict(_tables(_document(request, text)))
        if not tables:
            raise InputError(
                f'"{request.name}" is JSON without a list of records, such as '
                '[{"age": 31}, {"age": 45}]. Save its table as CSV or .xlsx.'
            )
        names, longest = list(tables), max(tables, key=lambda name: len(tables[name]))
        chosen = request.wanted_part(names, "table") or request.tell_part(names, longest, "table")
        records = [r if _is_flat(r) else dict(_fields(r)) for r in tables[chosen]]
    except RecursionError as error:
        raise InputError(f'"{request.name}" is JSON that is nested too deeply.') from error
    columns = list(dict.fromkeys(chain.from_iterable(records)))
    check_size(len(records), len(columns))
    rows = (list(map(record.get, columns)) for record in records)
    return columns_from_rows(request, columns, rows, len(records))


def _document(request: Request, text: str) -> object:
    """The values of JSON Lines come as one list."""
    decoder = json.JSONDecoder(parse_int=lambda n: n if n[_LONGEST_INTEGER:] else int(n))
    values, at = list[object](), 0
    try:
        while start := _WRITTEN.search(text, at):
            request.progress(at / len(text))
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
            check_size(len(values), 1)
    except json.JSONDecodeError as error:
        raise InputError(
            f'"{request.name}" is no valid JSON ({error}). It may be cut short; if not, correct it.'
        ) from error
    return values[0] if len(values) == 1 and not _is_flat(values[0]) else values


def _is_flat(value: object) -> bool:
    return isinstance(value, dict) and _NESTING.isdisjoint(map(type, value.values()))


def _tables(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Record]]]:
    """Lists of records or of rows, and sets of columns, each under the keys that lead to it."""
    name = ".".join(path) or "records"
    if isinstance(value, dict) and _are_all(list, [value.get("columns"), value.get("data")]):
        value = [value["columns"], *value["data"]]
    if isinstance(value, list) and _are_all(dict, value):
        yield name, value
    elif isinstance(value, list) and _are_all(list, value):
        has_names = _are_all(str, value[0]) and len(set(value[0])) == max(map(len, value))
        names = value[0] if has_names else [f"Column {n + 1}" for n in range(max(map(len, value)))]
        yield name, [dict(zip(names, row, strict=False)) for row in value[has_names:]]
    elif isinstance(value, dict) and (columns := _columns(value)):
        keys = dict.fromkeys(chain.from_iterable(columns.values()))
        check_size(len(keys), len(columns))
        if all(str(key).isdecimal() for key in keys):
            yield name, [{n: cells.get(key) for n, cells in columns.items()} for key in keys]
        else:
            yield name, [{"key": key, **record} for key, record in columns.items()]
    elif isinstance(value, dict) and len(path) < _DEEPEST_TABLE:
        for key, inner in value.items():
            yield from _tables(inner, (*path, key))


def _columns(value: Record) -> dict[str, dict[Any, Any]]:
    """If each key has a list of plain values of one length, or plain values under keys."""
    parts = list(value.values())
    if _are_all(list, parts) and len(set(map(len, parts))) == 1:
        value = {name: dict(enumerate(cells)) for name, cells in value.items()}
    return value if all(map(_is_flat, value.values())) else {}


def _are_all(kind: type, values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _fields(record: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    """An inner record gives columns such as address.town, and a list the cell a; b."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, "; ".join(map(as_text, value))
        else:
            yield prefix + key, value
