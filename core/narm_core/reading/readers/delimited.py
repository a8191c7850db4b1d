"""Delimited text: CSV, TSV and pastes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from narm_core.errors import InputError
from narm_core.reading.readers.baskets import read_baskets, wants_baskets
from narm_core.reading.readers.body import read_body
from narm_core.reading.readers.decoding import decoded
from narm_core.reading.readers.footer import count_footer
from narm_core.reading.readers.header import find_header
from narm_core.reading.readers.lines import Body
from narm_core.reading.readers.profile import Profile, Row, filled, is_value
from narm_core.reading.readers.quotes import with_sound_quotes, with_usual_quotes
from narm_core.reading.readers.request import Found, Request
from narm_core.reading.readers.rows import named
from narm_core.reading.readers.separators import (
    NO_SEPARATOR,
    Records,
    all_rows,
    find_separator,
    split_records,
)
from narm_core.reading.readers.spaced import with_tabs
from narm_core.table import limits
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.words import counted

HEAD_ROWS = 300
_HEAD_BYTES = 1 << 20
_TAIL_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 20
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_COMMENT_LINE = re.compile(rb"(?m)^#+ [^\r\n]*")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")


def read_delimited(request: Request) -> list[Cells]:
    if request.size > limits.MAX_CELLS:
        _refuse_oversized(request)
    data = _utf8(request)
    separator = request.options.separator
    if line := _SEPARATOR_LINE.match(data):
        # The line stays, empty, so that rows keep the numbers they have in an editor.
        separator, data = separator or line[1].decode(), b"\n" + data[line.end() :]
    data = with_usual_quotes(request, data)
    chosen, separator = separator, separator or find_separator(_head(data))
    request.found.separator = separator
    if (baskets := _baskets(request, data, separator, chosen)) is not None:
        return baskets
    if separator == " ":
        separator, data = "\t", with_tabs(data)
    data = with_sound_quotes(request, data, separator)
    top = _first_records(request, _head(data), separator)
    request.found.first_rows = top.rows
    check_size(0, max(map(filled, top.rows), default=0))
    profile = Profile(top.rows)
    header = find_header(request, top.rows, profile)
    start = top.starts[header.first_data_row]
    if 0 in profile.value_columns and data.find(b"#", start) >= 0 > data.find(b'"', start):
        data = data[:start] + _without_comments(request, data[start:])
        top = _first_records(request, _head(data), separator)
    bottom = _last_records(data, start, separator, request.options.skip_last or 0)
    end = bottom.starts[len(bottom.rows) - count_footer(request, bottom.rows, profile)]
    sample = [row for row, at in zip(top.rows, top.starts, strict=False) if start <= at < end]
    if not any(map(any, sample)) and end <= top.starts[-1]:
        return []
    if not header.names and not any(sample):
        raise InputError(
            f'"{request.name}" has no table in its first {len(top.rows):,} lines. '
            "Delete the empty lines above it."
        )
    is_quoted = data.startswith(b'"', top.starts[max(0, (request.found.header_row or 1) - 1)])
    names = _names_of_all(
        request, header.names, sample, not is_quoted or data.startswith(b'"', start)
    )
    # Without a header, the longest row decides; with one, a longer row is a fault in the file.
    width = max(len(names), 0 if names else max(map(len, sample)))
    body = Body(data, start, end, separator, names or [""] * width, sample)
    return named(request, read_body(request, body), replace(header, names=names))


def _baskets(request: Request, data: bytes, found: str, chosen: str | None) -> list[Cells] | None:
    """Rows of many lengths can hide their separator, so others are tried too."""
    head, signs = _head(data), [found]
    if chosen is None and found == NO_SEPARATOR:
        signs = [sign for sign in ",;\t|" if sign.encode() in head]
        # Sentences, unlike baskets, keep bringing new words.
        words = head.split()
        is_stock = 4 * len(set(words)) < len(words) or all(map(bytes.isdigit, words))
        signs = signs or [" " if is_stock else found]
    for separator in signs:
        top = _first_records(request, head, separator).rows
        if wants_baskets(request, top):
            request.found.separator, request.found.first_rows = separator, top
            data = with_sound_quotes(request, data, separator)
            return read_baskets(request, top, all_rows(data, separator))
    return None


def _utf8(request: Request) -> bytes:
    """The whole file, as pandas takes it."""
    with request.open() as stream:
        data = stream.read()
    if request.options.encoding or not data.isascii():
        data = decoded(request, data).encode(errors="replace")
    sample = data[:_TAIL_BYTES]
    # Fixed-width exports pad their cells with zero bytes, so those count for less.
    if len(_CONTROL.findall(sample)) + sample.count(0) / 10 > len(sample) / 30:
        raise InputError(
            f'"{request.name}" is a binary file, in no format that can be opened. Save its table '
            "as CSV or .xlsx. If it is text after all, choose its encoding in the reading options."
        )
    if request.found.encoding == "cp1252" and not request.options.encoding:
        request.note(
            "The file is read as Windows-1252 (Western European). "
            "If letters look wrong, choose its encoding.",
            "--encoding NAME",
        )
    return data.replace(b"\x00", b"").rstrip(b"\x1a")


def _without_comments(request: Request, rows: bytes) -> bytes:
    """Their lines stay, empty, so that rows keep their numbers."""
    rows, count = _COMMENT_LINE.subn(b"", rows)
    if count:
        request.note(f"Skipped {counted(count, 'comment line')} among the rows.")
    return rows


def _head(data: bytes) -> bytes:
    """The first megabyte, in whole lines."""
    if len(data) <= _HEAD_BYTES:
        return data
    line_end = re.compile(rb"\r\n?|\n|\Z").search(data, _HEAD_BYTES)
    return data[: line_end.end() if line_end else None]


def _last_records(data: bytes, first: int, separator: str, at_least: int) -> Records:
    """The rows near the end, from a line start that is outside quotes."""
    size = _TAIL_BYTES
    while True:
        start = first
        if len(data) - size > first:
            breaks = re.compile(rb"\r\n?|\n").finditer(data, len(data) - size)
            starts = (line.end() for line in islice(breaks, 100))
            start = next((at for at in starts if data.count(b'"', at) % 2 == 0), len(data))
        records = split_records(data[start:], separator)
        if start == first or sum(map(any, records.rows)) > at_least + 5:
            return Records(records.rows, [start + offset for offset in records.starts])
        size *= 8


def _names_of_all(request: Request, names: Row, sample: Sequence[Row], may_shift: bool) -> Row:
    """Where every row has one cell more than there are names, the first or the last has none.

    R writes no name for its row names. They are distinct words or integers, it quotes them as it
    quotes the header, and it leaves no cell empty.
    """
    rows = [row for row in sample if any(row)]
    if min(len(names), len(rows)) < 2 or not all(len(row) == len(names) + 1 for row in rows):
        return names
    if not any(row[-1] for row in rows):
        return names
    firsts = {row[0] for row in rows}
    are_names = len(firsts) == len(rows) and all(w.isdecimal() or not is_value(w) for w in firsts)
    is_shifted = may_shift and are_names and all(row[-1] for row in rows)
    request.note(
        "The rows have one cell more than there are names, so the "
        f"{'first' if is_shifted else 'last'} column is taken to have none. If another name is "
        "missing, add it in the file."
    )
    return ["", *names] if is_shifted else [*names, ""]


def _refuse_oversized(request: Request) -> None:
    """Counts the lines in a stream, so that a large file past the limits is never held whole."""
    with request.open() as stream:
        head = stream.read(_HEAD_BYTES).replace(b"\x00", b"")
    separator = request.options.separator or find_separator(head)
    cut_head, cut = (with_tabs(head), "\t") if separator == " " else (head, separator)
    top = _first_records(request, cut_head, cut).rows
    profile = Profile(top)
    header = find_header(replace(request, found=Found()), top, profile)
    width = max(profile.width, filled(header.names))
    check_size(0, width)
    try:
        lines, line_end = 0, ord("\n" if b"\n" in head else "\r")
        for block in _blocks(request):
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == line_end))
            check_size(lines, width)
    except InputError:
        # Empty lines and line breaks inside quotes are no rows; it takes longer to tell.
        rows = -sum(map(any, top[: header.first_data_row]))
        inside, unfinished = 0, b""
        for block in _blocks(request):
            pieces = block.split(b'"')
            outside = b"q".join(pieces[inside::2]).translate(None, b"\x00 " + separator.encode())
            inside = (inside + len(pieces) - 1) % 2
            *whole, last = (unfinished + outside).replace(b"\r", b"\n").split(b"\n")
            rows, unfinished = rows + len(whole) - whole.count(b""), last[:1]
            check_size(rows + len(unfinished), width)


def _first_records(request: Request, head: bytes, separator: str) -> Records:
    return split_records(head, separator, HEAD_ROWS + (request.options.header_row or 0))


def _blocks(request: Request) -> Iterator[bytes]:
    with request.open() as stream:
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            request.check_stop()
            yield block
