"""Delimited text: CSV, TSV and pastes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.reading.readers.baskets import read_basket_text, read_baskets, wants_baskets
from narm_core.reading.readers.body import read_body
from narm_core.reading.readers.decoding import decoded
from narm_core.reading.readers.grid import HEAD_ROWS
from narm_core.reading.readers.header import find_header
from narm_core.reading.readers.layout import Place, chosen_cells, find_table, may_be_baskets
from narm_core.reading.readers.lines import Body, cut_to_columns
from narm_core.reading.readers.profile import Profile, Row, filled, is_value, reach
from narm_core.reading.readers.quotes import with_sound_quotes, with_usual_quotes
from narm_core.reading.readers.request import Found, Request
from narm_core.reading.readers.rows import named
from narm_core.reading.readers.separators import NO_SEPARATOR, find_separator, first_rows
from narm_core.reading.readers.spaced import with_tabs
from narm_core.reading.readers.text_grid import find_lines, row_starts, rows_of_only, text_grid
from narm_core.table import limits
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.options import ReadOptions
from narm_core.table.words import counted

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
    request.found.separator, options = separator, request.options
    top = first_rows(_head(data), separator) if options.columns else []
    is_whole = options.range is None and may_be_baskets(request, top)
    if is_whole and (baskets := _baskets(request, data, separator, chosen)) is not None:
        return baskets
    if separator == " ":
        separator, data = "\t", with_tabs(data)
    lines = find_lines(data)
    if (sound := with_sound_quotes(request, data, separator, lines.are_rows)) is not data:
        data, lines = sound, find_lines(sound)
    starts = row_starts(data, separator, lines)
    grid = text_grid(data, separator, starts)
    if options.baskets:
        cells = chosen_cells(request, grid)
        return read_baskets(request, cells.head(), cells.all_rows())
    return _read_place(request, data, separator, starts, find_table(request, grid))


def _read_place(
    request: Request, data: bytes, separator: str, starts: Ints, place: Place
) -> list[Cells]:
    rows, options = place.body, request.options
    start = int(starts[rows.top])
    if 0 in place.profile.value_columns and data.find(b"#", start) >= 0 > data.find(b'"', start):
        data = data[:start] + _without_comments(request, data[start : starts[rows.bottom]])
        starts = starts[: rows.bottom + 1]
        rows = replace(rows, fetch=text_grid(data, separator, starts).fetch)
    sample = rows.head()
    if not any(map(any, sample)) and rows.top + len(sample) >= rows.bottom:
        return []
    names = place.header.names
    if not options.range and rows.right is None:
        is_quoted = data.startswith(b'"', int(starts[max(1, request.found.header_row or 0) - 1]))
        names = _names_of_all(request, names, sample, not is_quoted or data.startswith(b'"', start))
    # Without a header, the longest row decides; with one, a longer row is a fault in the file.
    blanks = [""] * max(1, *map(len, sample))
    inside = starts[rows.top : rows.bottom + 1]
    body = Body(data, inside, separator, names or blanks, sample, rows.bottom - rows.top)
    if rows.left or rows.right is not None:
        body = replace(body, names=[*names, *blanks[len(names) :]])
        body = cut_to_columns(request, body, rows.left)
    columns = read_body(request, body)
    numbers = np.arange(rows.top, rows.bottom)
    if len(columns[0].codes) < len(numbers):
        spaces = b" \t".replace(separator.encode(), b"")
        numbers = np.setdiff1d(numbers, rows_of_only(spaces, data, starts), assume_unique=True)
    if len(columns[0].codes) != len(numbers):
        numbers = np.resize(numbers, len(columns[0].codes))  # pandas ends some odd rows elsewhere
    place = replace(place, header=replace(place.header, names=names))
    return named(request, columns, place, numbers)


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
        top = first_rows(head, separator, HEAD_ROWS + (request.options.header_row or 0))
        if wants_baskets(request, top):
            request.found.separator, request.found.excerpt = separator, dict(enumerate(top))
            data = with_sound_quotes(request, data, separator, find_lines(data).are_rows)
            return read_basket_text(request, top, data, separator)
    return None


def _utf8(request: Request) -> bytes:
    """The whole file, as pandas takes it."""
    data = request.read()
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
    """Spaces take their place, so that rows keep theirs."""
    rows, count = _COMMENT_LINE.subn(lambda line: b" " * len(line[0]), rows)
    if count:
        request.note(f"Skipped {counted(count, 'comment line')} among the rows.")
    return rows


def _head(data: bytes) -> bytes:
    """The first megabyte, in whole lines."""
    if len(data) <= _HEAD_BYTES:
        return data
    line_end = re.compile(rb"\r\n?|\n|\Z").search(data, _HEAD_BYTES)
    return data[: line_end.end() if line_end else None]


def _names_of_all(request: Request, names: Row, sample: Sequence[Row], may_shift: bool) -> Row:
    """Where every row has one cell more than there are names, the first or the last has none.

    R writes no name for its row names. They are distinct words or integers, it quotes them as it
    quotes the header, and it leaves no cell empty.
    """
    rows = [row for row in sample if any(row)]
    if (width := max(map(len, rows), default=0)) < reach(names) and len(rows) > 2:
        if all(len(row) == width for row in rows):
            request.note(
                f"There are {reach(names):,} column names, but the rows have {width:,} cells. If a "
                "name holds the separator, those after it stand over the wrong columns: put it in "
                "quotes in the file."
            )
        return names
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
    head = request.read(_HEAD_BYTES).replace(b"\x00", b"")
    separator = request.options.separator or find_separator(head)
    cut_head, cut = (with_tabs(head), "\t") if separator == " " else (head, separator)
    top = first_rows(cut_head, cut)
    profile = Profile(top)
    header = find_header(replace(request, options=ReadOptions(), found=Found()), top, profile)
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


def _blocks(request: Request) -> Iterator[bytes]:
    with request.open() as stream:
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            request.check_stop()
            yield block
