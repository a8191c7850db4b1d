"""What the rows of a table look like, so that titles, headers and notes stand out from them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, compress, count, filterfalse, islice, zip_longest
from statistics import median_high
from typing import TypeAlias

from narm_core.table.parsing.dates import looks_like_date
from narm_core.table.parsing.numerals import flag_of, is_number
from narm_core.table.words import USUALLY_MISSING

Row: TypeAlias = Sequence[str]
"""Tidy cells; empty where blank."""
COMMENT = re.compile(r"(?:#+|%+|//)(?:\s|$)|##")
_UNMEASURED = re.compile(r"[<>≤≥~:].*|n\.?d\.?|#.+[!?]|-?inf(?:inity)?|unknown|none", re.IGNORECASE)
RULED = re.compile(r"[\s|]*[-=:+]{3}[-=:+|\s]*")


@lru_cache(maxsize=1 << 14)
def is_value(cell: str) -> bool:
    return is_number(cell) or looks_like_date(cell) or flag_of(cell) is not None


def is_unmeasured(word: str) -> bool:
    """Whether a case could have it in place of a number: <5, n.d., #DIV/0!."""
    return _UNMEASURED.fullmatch(word) is not None


def filled(row: Row) -> int:
    return len(row) - row.count("")


def reach(row: Row) -> int:
    """How many cells there are up to the last that is filled."""
    return len(row) if row and row[-1] else max(compress(count(1), row), default=0)


def is_comment(row: Row) -> bool:
    """A cell of nothing but # or % is a column's name, if others follow it."""
    mark = COMMENT.match(row[0]) if row else None
    return mark is not None and (len(row[0]) > mark.end() or filled(row) == 1)


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def columns_of(rows: Sequence[Row]) -> list[Row]:
    return list(zip_longest(*rows, fillvalue=""))


def _holds_values(cells: Row) -> bool:
    known = list(filterfalse(USUALLY_MISSING.__contains__, cells))
    # A majority among the first half settles it.
    half = len(known) // 2 + 1
    return len(list(islice(filter(is_value, known), half))) == half


class Profile:
    def __init__(self, rows: Sequence[Row]) -> None:
        written = [row for row in rows if any(row)]
        self.rows = [row for row in written if not is_comment(row)] or written
        counts = [filled(row) for row in self.rows]
        several = [cells for cells in counts if cells > 1]
        is_list = not several or (counts[0] == 1 and len(several) * 5 < len(counts))
        self.width = 1 if is_list else median_high(several)
        """How many cells a usual row fills."""
        wide = [row for row in self.rows if self.is_wide(row)]
        self.body = wide[len(wide) // 2 :]
        """Rows that are surely below the header."""
        self.value_columns = list(compress(count(), map(_holds_values, columns_of(self.body))))
        """Those that hold numbers or dates."""

    @cached_property
    def _seen(self) -> Counter[tuple[int, str]]:
        return Counter(chain.from_iterable(map(enumerate, self.rows)))

    def _over_values(self, row: Row) -> Iterator[str]:
        return map(row.__getitem__, self.value_columns[: bisect_left(self.value_columns, len(row))])

    def is_wide(self, row: Row) -> bool:
        return 2 * filled(row) > self.width

    def values(self, row: Row) -> list[str]:
        """Its numbers and dates that stand where the table has them."""
        return list(filter(is_value, self._over_values(row)))

    def clashes(self, row: Row) -> list[str]:
        """Its words that stand where the table has numbers or dates."""
        return [
            c for c in filterfalse(is_value, self._over_values(row)) if c not in USUALLY_MISSING
        ]

    def recurring(self, row: Row) -> list[bool]:
        """For each of its words, whether another kind of row has it in the same column."""
        copies = self.rows.count(row)
        if copies > 2:
            copies = 1
        return [
            self._seen[column, cell] > copies
            for column, cell in enumerate(row)
            if cell not in USUALLY_MISSING and not is_value(cell)
        ]

    def unlike_categories(self, row: Row, names: Row) -> int | None:
        """How many of its words are alien to a column of categories; None if one belongs there.

        The text of a tick box is also all that its column holds, and counts where it has no name.
        """
        aliens = 0
        for column, cell in enumerate(row):
            if cell in USUALLY_MISSING or is_value(cell) or cell == cell_at(names, column):
                continue
            below = [word for other in self.body if (word := cell_at(other, column))]
            if set(below) == {cell} and len(below) < len(self.body):
                aliens += not cell_at(names, column)
                continue
            if self._seen[column, cell] > 1:
                return None
            is_category = len(below) >= 8 and all(self._seen[column, word] > 1 for word in below)
            aliens += is_category and column not in self.value_columns
        return aliens

    def stands_out(self, row: Row) -> bool:
        """Its words are all its own, though those of the rows below are repeated categories."""
        own = self.recurring(row)
        below = [recurs for other in self.body[-20:] for recurs in self.recurring(other)]
        return bool(own) and not any(own) and 4 * sum(below) > 3 * len(below)
