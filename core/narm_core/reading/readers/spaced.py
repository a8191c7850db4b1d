"""Text whose cells are set apart by spaces, rewritten with tabs between the cells.

Lines keep their numbers. Titles and notes around the table stay whole, as one cell each.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import mode

import numpy as np

from narm_core.reading.readers.profile import COMMENT, RULED, is_value
from narm_core.table.parsing.dates import looks_like_date
from narm_core.table.words import USUALLY_MISSING, spread

_CELL = re.compile(r'"(?:[^"]|"")*"|\S+')
_LINE_END = re.compile(r"\r\n?|\n")
_MOST_PADDING = 4


def is_spaced(head: bytes) -> bool:
    """Whether most lines are rows with the same cells, of which some are numbers or dates."""
    lines = [line for line in _lines(head) if _cells(line)]
    lower_half = spread(lines[len(lines) // 2 :], 50)
    rows = list(filter(_is_row, lower_half))
    if len(lines) < 2 or 2 * len(rows) <= len(lower_half):
        return False
    if any(cell[-1] in ",;|" for row in rows for cell in _cells(row)):
        return False
    widths = [len(_cells(row)) for row in rows]
    # "12 kg" below a single name is one cell.
    if len(_cells(lines[0])) == 1 and _is_row(lines[1]) and mode(widths) < 4:
        return False
    return widths.count(mode(widths)) >= 0.8 * len(rows) or all(map(_is_aligned, rows))


def with_tabs(data: bytes) -> bytes:
    lines = _lines(data)
    start, end = _table_span(lines)
    table = [line if _cells(line) else "" for line in lines[start:end]]
    cut = ["\t".join(_cells(line)) for line in table]
    if len({line.count("\t") for line in cut if line}) > 1:
        cut = _by_position(table) or cut
    if start and _is_row(table[0]) and (mark := COMMENT.match(lines[start - 1])):
        names = _cells(lines[start - 1][mark.end() :])
        if len(names) == len(_cells(table[0])):
            lines[start - 1] = "\t".join(names)
    lines[start:end] = cut
    return "\n".join(lines).encode()


def _lines(data: bytes) -> list[str]:
    return _LINE_END.split(data.decode(errors="replace").expandtabs())


def _cells(line: str) -> list[str]:
    """None for a comment or a ruled line."""
    if COMMENT.match(line) or RULED.fullmatch(line):
        return []
    return _CELL.findall(line) if '"' in line else line.split()


def _is_aligned(line: str) -> bool:
    return "  " in line.strip()


def _is_row(line: str) -> bool:
    cells = _cells(line)
    values = sum(is_value(cell) or cell in USUALLY_MISSING for cell in cells)
    return len(cells) > 1 and values * (6 if _is_aligned(line) else 3) >= len(cells)


def _table_span(lines: Sequence[str]) -> tuple[int, int]:
    """From the column names to the last row; everything, if no line looks like a row."""
    widths = [len(_cells(line)) for line in spread(lines) if _is_row(line)]
    if not widths:
        return 0, len(lines)
    usual = mode(widths)

    def outermost_row(inwards: range) -> int:
        """The first row of the usual width, or an irregular one that adjoins it."""
        rows = (at for at in inwards if len(_cells(lines[at])) == usual and _is_row(lines[at]))
        edge = next(rows)
        # "Weather log 2023" has a number, but the names come between it and the rows.
        inner = [lines[at] for at in islice(_written(lines, range(edge + 1, len(lines))), 2)]
        if inwards.step > 0 and len(inner) == 2 and _is_title(lines[edge], *inner):
            edge = next(rows, edge)
        for at in _written(lines, reversed(range(inwards.start, edge, inwards.step))):
            if not _is_row(lines[at]):
                break
            edge = at
        return edge

    start, last = outermost_row(range(len(lines))), outermost_row(range(len(lines))[::-1])
    names = next(iter(_written(lines, reversed(range(start)))), None)
    if names is not None and (
        len(_cells(lines[names])) in (usual - 1, usual) or _is_aligned(lines[names])
    ):
        has_two_rows = names > 0 and _is_aligned(lines[names - 1]) and _cells(lines[names - 1])
        start = names - bool(has_two_rows)
    while last + 1 < len(lines) and len(_cells(lines[last + 1])) == usual:
        last += 1
    return start, last + 1


def _is_title(line: str, below: str, row: str) -> bool:
    values = [list(map(is_value, _cells(text))) for text in (line, below, row)]
    return values[0] != values[2] and len(values[1]) == len(values[2]) and not any(values[1])


def _written(lines: Sequence[str], positions: Iterable[int]) -> Iterable[int]:
    return (at for at in positions if _cells(lines[at]))


def _by_position(lines: Sequence[str]) -> list[str] | None:
    """Cut where every line has a space, which keeps empty cells and cells of several words.

    None unless the cells stand below one another.
    """
    longest, total = max(map(len, lines)), sum(map(len, lines))
    if longest * len(lines) > _MOST_PADDING * total or not any(map(_is_aligned, lines)):
        return None
    letters = np.array([line.ljust(longest) for line in lines]).view(np.uint32).reshape(-1, longest)
    used = np.flatnonzero(letters.max(axis=0) > ord(" "))
    letters[:, used[:-1][np.diff(used) > 1] + 1] = ord("\t")
    cut: list[str] = letters.view(f"U{longest}").ravel().tolist()
    cells = (cell for line in spread(cut) for cell in line.split("\t"))
    return None if any(map(is_several_cells, cells)) else cut


def is_several_cells(text: str) -> bool:
    are_values = " " in text.strip() and all(map(is_value, text.split()))
    return _is_aligned(text) or (are_values and not looks_like_date(text.strip()))
