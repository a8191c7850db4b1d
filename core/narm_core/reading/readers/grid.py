"""The cells of a text file or a sheet, in the rows and columns that a spreadsheet shows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from narm_core.arrays import Ints
from narm_core.reading.readers.profile import Row, filled, is_comment
from narm_core.table.cell_range import CellRange

HEAD_ROWS = 300
_ROWS_AT_A_TIME, _HEAD_CELLS, _MOST_COMMENTS = 30, 100_000, 2_000
_ROWS_SHOWN, _CELLS_SHOWN = 1_000, 200_000


def sample(rows: Iterable[Row], most: int) -> list[Row]:
    """The first rows. Comments do not count, so that a long licence cannot hide the table."""
    first, comments, cells = [], 0, 0
    for row in rows:
        first.append(row)
        comments += is_comment(row) and comments < _MOST_COMMENTS
        cells += filled(row)
        if len(first) - comments >= (most if cells < _HEAD_CELLS else min(most, _ROWS_AT_A_TIME)):
            break
    return first


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows and columns are counted from 0 in the whole file, also where it is cropped."""

    fetch: Callable[[int, int], list[Row]]
    gaps: Ints
    """The empty rows, rising."""
    bottom: int
    top: int = 0
    left: int = 0
    right: int | None = None

    def cropped(self, area: CellRange) -> "Grid":
        """Also without the empty rows at either end."""
        bottom = min(self.bottom, self.bottom if area.bottom is None else area.bottom)
        top, bottom = self._written(area.top, 1), self._written(bottom - 1, -1) + 1
        return replace(self, top=top, bottom=max(top, bottom), left=area.left, right=area.right)

    def between(self, top: int, bottom: int) -> "Grid":
        return self.cropped(CellRange(top, self.left, bottom, self.right))

    def _written(self, row: int, step: int) -> int:
        """The nearest row in that direction that is no gap."""
        at = int(np.searchsorted(self.gaps, row))
        if at == len(self.gaps) or self.gaps[at] != row:
            return row
        ahead = self.gaps[at::step]
        return row + step * int(np.count_nonzero(ahead == row + step * np.arange(len(ahead))))

    def rows(self, start: int, stop: int) -> list[Row]:
        start, stop = max(start, 0), min(stop, self.bottom)
        first = max(start, self.top)
        rows = self.fetch(start, stop)[first - start :] if first < stop else []
        return [row[self.left : self.right] for row in rows]

    def all_rows(self) -> Iterator[Row]:
        # Every crop asks for the same stretches, so that `fetch` can keep them.
        for start in range(self.top - self.top % _ROWS_AT_A_TIME, self.bottom, _ROWS_AT_A_TIME):
            yield from self.rows(start, start + _ROWS_AT_A_TIME)

    def head(self, most: int = HEAD_ROWS) -> list[Row]:
        return sample(self.all_rows(), most)

    def excerpt(self, edges: Iterable[int]) -> dict[int, Row]:
        """All rows of a short file; of a long one, those near its ends and near these rows."""
        width = max([1, *map(len, self.head(_ROWS_AT_A_TIME))])
        most = max(100, min(_ROWS_SHOWN, _CELLS_SHOWN // width))
        reach = most if self.bottom <= most else most // 20
        rows: dict[int, Row] = {}
        for edge in sorted({0, reach, self.bottom, *edges}):
            start = max(0, edge - reach, next(reversed(rows), -1) + 1)
            rows |= dict(enumerate(self.rows(start, edge + reach), start))
        return rows
