"""Quotes that do not follow the rules of CSV, rewritten so that they do. Lines keep their numbers.

A lone quote, as in a ditto mark or "too long, would swallow every line up to the next one.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from statistics import mode

from narm_core.reading.readers.profile import Profile, cell_at, is_value
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.separators import NO_SEPARATOR, all_rows, find_separator, first_rows
from narm_core.table.words import USUALLY_MISSING, counted, listed

_LINE = re.compile(rb"[^\r\n]+")
_LINE_REST = re.compile(rb"[^\r\n]*")
_CLOSING = re.compile(rb'(?:[^"]++|"")*+"')
_ESCAPE = re.compile(rb'\\(["\\])')
_QUOTED_LINE = re.compile(rb'(?m)^"((?:[^"\r\n]|"")*+)"[;,]*(?=\r?$)')
_SINGLY_QUOTED_NAMES = re.compile(rb"'[^'\r\n]*+'(?:[,;\t|] ?'[^'\r\n]*+')+[\r\n]")
_SINGLY_QUOTED = re.compile(rb"(?m)(?:^|(?<=[,;\t|]) ?)'((?:[^'\r\n]|''|'(?![,;\t|\r\n]|\Z))*+)'")
_HEAD_BYTES = 1 << 20
_LINES_COMPARED = 200
_LINES_LISTED = 5


def with_usual_quotes(request: Request, data: bytes) -> bytes:
    """For files that quote with apostrophes, or that quote each line as a whole.

    A spreadsheet saves the latter after it has opened a CSV file into one column.
    """
    if _SINGLY_QUOTED_NAMES.match(data):
        return _SINGLY_QUOTED.sub(
            lambda cell: b'"%b"' % cell[1].replace(b"''", b"'").replace(b'"', b'""'), data
        )

    def unwrapped(lines: bytes) -> bytes:
        return _QUOTED_LINE.sub(lambda line: line[1].replace(b'""', b'"'), lines)

    if not _QUOTED_LINE.match(data):
        return data
    lines = data[:_HEAD_BYTES].splitlines()[:_LINES_COMPARED]
    if len(lines) < 3 or not all(map(_QUOTED_LINE.match, filter(None, lines[:-1]))):
        return data
    head = unwrapped(b"\n".join(lines[:-1]))
    separator = find_separator(head)
    widths = {len(row) for row in all_rows(head, separator) if row}
    is_prose = b", " in lines[0]  # one column, as in "City, State"
    if separator in (NO_SEPARATOR, " ") or len(widths) > 1 or is_prose:
        return data
    request.note("Each line is in quotes as a whole, and was split into cells all the same.")
    return unwrapped(data)


def with_sound_quotes(request: Request, data: bytes, separator: str, are_paired: bool) -> bytes:
    """`are_paired`: each line closes the quotes that it opens, which spares most files the work."""
    text = _Text(data, separator.encode())
    if b"\\" in data and b'\\"' in data and text.has_backslash_escapes():
        data = _ESCAPE.sub(lambda escape: b'""' if escape[1] == b'"' else b"\\", data)
        text = _Text(data, separator.encode())
    elif are_paired and b'"%b"%b' % (text.separator, text.separator) not in data[: 1 << 16]:
        return data
    pieces, done, numbers, line = [], 0, [], 1
    for start, end, cells in text.lines_with_stray_quotes(request):
        line += len((data[done:start] + b".").splitlines()) - 1
        numbers.append(f"{line:,}")
        pieces += [data[done:start], text.separator.join(map(_quoted, cells))]
        done = end
    if numbers:
        request.note(
            f"Read a quote as a plain character on {counted(len(numbers), 'line')} where it opens "
            f"no quoted cell: {listed(numbers[:_LINES_LISTED], len(numbers))}."
        )
    return b"".join([*pieces, data[done:]])


def _quoted(cell: bytes) -> bytes:
    bare = cell.strip(b" ")
    if not bare.startswith(b'"') or _CLOSING.fullmatch(bare, 1):
        return cell
    return b'"' + bare.replace(b'"', b'""') + b'"'


class _Text:
    def __init__(self, data: bytes, separator: bytes) -> None:
        self.data, self.separator = data, separator
        self._sign = sign = re.escape(separator)
        self._cell = re.compile(
            rb'(?:^|%b)( *"(?:[^"]|"")*+" *(?=%b|$)|[^%b]*)' % (sign, sign, sign)
        )
        # The cells of a line up to a quote that the line does not close.
        self._opening = re.compile(
            rb'(?:(?: *+"(?:[^"\r\n]|"")*+"|(?! *"))[^%b\r\n]*+%b)*+'
            rb' *+"(?=(?:[^"\r\n]|"")*+(?:[\r\n]|\Z))' % (sign, sign)
        )

    def has_backslash_escapes(self) -> bool:
        """In "C:\\" the backslash is a letter; the lines show which reading leaves whole cells."""

        def count_whole(inside: bytes) -> int:
            cell = rb'(?: *"(?:%b)*+" *|[^"%b]*+)' % (inside, self._sign)
            row = re.compile(rb"%b(?:%b%b)*+" % (cell, self._sign, cell))
            return sum(row.fullmatch(line) is not None for line in lines)

        near = max(0, self.data.rfind(b"\n", 0, self.data.find(b'\\"')))
        escaped = (line[0] for line in _LINE.finditer(self.data, near) if b'\\"' in line[0])
        lines = list(islice(escaped, _LINES_COMPARED))
        if count_whole(rb'[^"\\]|\\.') <= count_whole(rb'[^"]|""'):
            return False
        # A line from the middle of a cell proves nothing in a file that keeps the rules.
        cell = rb'(?: *"(?:[^"]++|"")*+" *|[^"%b\r\n]*+)' % self._sign
        return not re.fullmatch(rb"%b(?:[%b\r\n]%b)*+" % (cell, self._sign, cell), self.data)

    @cached_property
    def _width(self) -> int:
        """By the rules of CSV, unless the lines agree only where no quote counts."""
        head = self.data[:_HEAD_BYTES]
        rows = first_rows(head, self.separator.decode(), _LINES_COMPARED)
        lines = (line[0] for line in islice(_LINE.finditer(head), _LINES_COMPARED))
        quoted = [len(row) for row in rows if len(row) > 1] or [1]
        plain = [line.count(self.separator) + 1 for line in lines if self.separator in line]
        return plain[0] if len(set(plain)) == 1 < len(set(quoted)) else mode(quoted)

    @cached_property
    def _value_columns(self) -> Sequence[int]:
        lines = (line[0] for line in islice(_LINE.finditer(self.data), _LINES_COMPARED))
        return Profile([_words(row) for row in map(self._as_row, lines) if row]).value_columns

    def _as_row(self, line: bytes) -> list[bytes] | None:
        """Its cells, if it is a whole row by itself."""
        for cells in (self._cell.findall(line), line.split(self.separator)):
            if len(cells) == self._width:
                return cells
        return None

    def lines_with_stray_quotes(self, request: Request) -> Iterator[tuple[int, int, list[bytes]]]:
        at = 0
        while (quote := self.data.find(b'"', at)) >= 0:
            request.check_stop()
            start = max(at, *(self.data.rfind(end, at, quote) + 1 for end in (b"\n", b"\r")))
            at = self._line_end(quote)
            line, opening = self.data[start:at], self._opening.match(self.data, start)
            if opening is None:
                # Two ditto marks in a line look like one quoted cell.
                cells = line.split(self.separator)
                if cells.count(b'"') > 1 and self._as_row(line) == cells:
                    yield start, at, cells
                continue
            closing = _CLOSING.match(self.data, opening.end())
            if (row := self._as_row(line)) and self._is_stray(row, at, closing):
                yield start, at, row
            elif closing is None:
                return
            else:
                at = self._record_end(closing.end())

    def _line_end(self, at: int) -> int:
        rest = _LINE_REST.match(self.data, at)
        return rest.end() if rest else at

    def _record_end(self, at: int) -> int:
        """From the end of a quoted cell; further cells may span lines too."""
        while self.data.startswith(self.separator, at) and (
            opening := self._opening.match(self.data, at + 1)
        ):
            closing = _CLOSING.match(self.data, opening.end())
            at = closing.end() if closing else len(self.data)
        return self._line_end(at)

    def _is_stray(self, row: list[bytes], line_end: int, closing: re.Match[bytes] | None) -> bool:
        """Of a quote in a line that is a whole row without it."""
        if closing is None:
            # On the last line, the file may have been cut short inside the cell.
            return b'"' in row or _LINE.search(self.data, line_end) is not None
        after = self.data[closing.end() : closing.end() + 80].lstrip(b" ")[:1]
        if after not in (b"", b"\r", b"\n", self.separator):
            return True
        spanned = _LINE.finditer(self.data, line_end, self._line_end(closing.end()))
        rows = [self._as_row(line[0]) for line in islice(spanned, _LINES_COMPARED)]
        whole = [_words(cells) for cells in rows if cells]
        if len(whole) < 0.9 * len(rows) or (len(row) == 1 and b'"' not in row):
            return False
        if self.separator == b"\t":
            return True  # nobody types just so many tabs into each line of a cell
        if b'"' in row or not self._value_columns:
            return b'"' in row or len(whole) > 3
        cells = [cell_at(other, at) for other in whole for at in self._value_columns]
        known = [cell for cell in cells if cell not in USUALLY_MISSING]
        return sum(map(is_value, known)) >= max(2, 0.8 * len(known))


def _words(cells: Sequence[bytes]) -> list[str]:
    return [cell.strip(b' "').decode(errors="replace") for cell in cells]
