"""A rectangle of cells, written as spreadsheets do: A5:F120."""

import re
from typing import NamedTuple

from narm_core.errors import InputError

_CORNER = r"\$?([A-Z]{0,3})\$?([0-9]{0,9})"
_RANGE = re.compile(rf"{_CORNER}(?::{_CORNER})?")


class CellRange(NamedTuple):
    """Counted from 0. `bottom` and `right` lie just outside it; None reaches to the end."""

    top: int = 0
    left: int = 0
    bottom: int | None = None
    right: int | None = None

    def holds(self, row: int, column: int) -> bool:
        is_past = row >= (self.bottom or row + 1) or column >= (self.right or column + 1)
        return row >= self.top and column >= self.left and not is_past

    def __str__(self) -> str:
        end = f"{column_letters(self.right - 1) if self.right else ''}{self.bottom or ''}"
        return f"{column_letters(self.left)}{self.top + 1}{':' * bool(end)}{end}"


def parse_range(text: str) -> CellRange:
    """Also A5:F and A5, which run to the end, B:F for whole columns and 5:120 for whole rows."""
    found = _RANGE.fullmatch("".join(text.split()).upper())
    left, top, right, bottom = found.groups("") if found else ("",) * 4
    rows = [int(digits) for digits in (top or "1", bottom) if digits]
    if not (left or top) or min(rows) < 1:
        raise InputError(
            f'"{text[:40]}" is no range of cells. Give the first and the last cell, as in A5:F120.'
        )
    columns = [column_number(letters) + 1 for letters in (left or "A", right) if letters]
    return CellRange(
        min(rows) - 1,
        min(columns) - 1,
        max(rows) if bottom else None,
        max(columns) if right else None,
    )


def without_last_row(text: str | None) -> str | None:
    """The range for another file of the same layout, which may have more rows."""
    return None if text is None else str(parse_range(text)._replace(bottom=None))


def column_letters(column: int) -> str:
    """A for 0, and AA for 26."""
    higher, last = divmod(column, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1
