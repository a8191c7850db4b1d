"""A table's rows as the user gave them, for handing back with what the rules say of each."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.cells import Cells
from narm_core.table.dataset import Dataset
from narm_core.table.items import ItemColumn
from narm_core.table.options import RowFilter
from narm_core.table.parsing.numerals import PLAIN
from narm_core.table.recipe.filtering import passing
from narm_core.table.recipe.preparing import free_name
from narm_core.table.recipe.stacking import file_column
from narm_core.table.recipe.text import filter_text
from narm_core.table.recipe.ties import ties
from narm_core.table.rereading import written_cells
from narm_core.table.table import MISSING_CODE, Column, ColumnType, Table

_AS_TYPED = re.compile(r"^(0\d|\+)|^\d{16}")


@dataclass(frozen=True, eq=False)
class UserRows:
    """Every row once, whatever the filters and the counts say."""

    dataset: Dataset
    outcomes: Collection[str] = ()
    """The shown names of the columns to be predicted."""

    @cached_property
    def table(self) -> Table:
        """What the rules read. An outcome that its own filter turns down is not known yet."""
        dataset, columns = self.dataset, dict(self.dataset.full.by_name)
        for kept in self._filters:
            if dataset.shown_name(kept.column) in self.outcomes:
                column = columns[kept.column]
                blank = np.nan if column.is_ordered else MISSING_CODE
                values = np.where(passing(column, kept), column.values, blank)
                columns[kept.column] = replace(column, values=values.astype(column.values.dtype))
        return Table(tuple(_named(c, dataset.shown_name(key)) for key, c in columns.items()))

    @cached_property
    def exclusions(self) -> Column:
        """For each row, the first filter that it fails; missing where the rules speak of it."""
        dataset, codes = self.dataset, np.full(self.dataset.full.rows, MISSING_CODE, np.int32)
        keys = set(map(dataset.source_name, self.outcomes))
        tied = ties(dataset.formulas)
        inputs = {other for key in keys for other in tied.get(key, ())}
        labels: dict[str, int] = {}
        for kept in (kept for kept in self._filters if kept.column not in keys):
            column = dataset.full.column(kept.column)
            fails = ~passing(column, kept) & (codes == MISSING_CODE)
            if kept.column in inputs:
                # What the outcome is computed from is as unknown as the outcome.
                fails &= column.known
            codes[fails] = labels.setdefault(filter_text(dataset, kept), len(labels))
        return Column("Outside the filter", "categorical", codes, tuple(labels))

    @cached_property
    def is_included(self) -> Mask:
        return ~self.exclusions.known

    @property
    def cases(self) -> Ints:
        """How many each row stands for."""
        cases = self.dataset.preparation.counting.cases
        return np.ones(self.dataset.full.rows, np.int64) if cases is None else cases

    @cached_property
    def places(self) -> tuple[Column, ...]:
        """Each row's number, from 1 below the column names; before it its file, if of several."""
        dataset = self.dataset
        if dataset.is_reshaped:
            return (Column("Row", "numeric", np.arange(dataset.full.rows) + 1.0),)
        files = [dataset, *map(dataset.other, dataset.edits.stacked)]
        numbers = Column("Row", "numeric", np.concatenate(list(map(_row_numbers, files))))
        if len(files) == 1:
            return (numbers,)
        return file_column("File", {file.name: file.source.rows for file in files}), numbers

    @cached_property
    def own(self) -> Table:
        """The file's columns with its own names and cells; then those that the recipe adds."""
        dataset = self.dataset
        if dataset.is_reshaped:
            return self.table
        read = dataset.preparation.stack.table
        columns = {column.name: _as_written(column) for column in read.columns}
        for key, column in dataset.full.by_name.items():
            if key not in read.by_name and key not in dataset.edits.left_out:
                name = free_name(dataset.shown_name(key), columns)
                columns[name] = _named(column, name)
        return Table(tuple(columns.values()))

    @property
    def _filters(self) -> tuple[RowFilter, ...]:
        dataset = self.dataset
        unmet = (kept for kept in dataset.unmet if kept.column in dataset.full.by_name)
        return (*dataset.last_filters, *unmet)


def _named(column: Column, name: str) -> Column:
    return column if column.name == name else replace(column, name=name)


def _row_numbers(file: Dataset) -> Floats:
    numbers = np.arange(1, file.source.rows + len(file.rows_aside) + 1, dtype=np.float64)
    return numbers[~np.isin(numbers, file.rows_aside)][: file.source.rows]


def _as_written(column: Column) -> Column:
    """A cell that is more than a plain number, such as 007 or $5, stays a word."""
    # A sheet has no place for a file's labels beside its codes, and the labels say more.
    if isinstance(column, ItemColumn) or (column.value_labels and not column.is_ordered):
        return column
    cells = written_cells(column)
    bare = Cells(column.name, cells.codes, cells.words, cells.numbers)
    if cells.numbers is None and column.type != "numeric":
        return bare.as_labels("text")
    if cells.notation:
        bare = replace(bare, is_clock=cells.is_clock, duration=cells.duration)
        kind: ColumnType = "date" if cells.notation == "date" else "numeric"
        return bare.as_ordered(kind, np.full(len(cells.words), np.nan))
    return bare.as_ordered("numeric", np.array(list(map(_plain_number, cells.words))))


def _plain_number(word: str) -> float:
    is_plain = PLAIN["."].fullmatch(word) and not _AS_TYPED.search(word)
    return float(word) if is_plain else np.nan
