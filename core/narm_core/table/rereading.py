"""Reading the cells of an open table anew, without its file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import structs

from narm_core.table.cells import Cells, cells_of, joined
from narm_core.table.column_reading import ColumnReading
from narm_core.table.guessing.columns import typed_columns
from narm_core.table.items import ItemColumn
from narm_core.table.missing_codes import with_codes_restored
from narm_core.table.options import ReadOptions
from narm_core.table.table import Column, Table
from narm_core.table.words import USUALLY_MISSING, loosely


def reading_of(column: Column) -> ColumnReading:
    """For a column of an earlier format's project, as much as the column itself tells."""
    if column.reading:
        return structs.replace(column.reading, name=column.name)
    if column.tick_mark:
        return ColumnReading(
            column.name, "categorical", "tick", tick_mark=column.tick_mark, is_tick=True
        )
    return ColumnReading(column.name, column.type, missing_codes=column.missing_codes)


def readings_of(table: Table) -> tuple[ColumnReading, ...]:
    return tuple(map(reading_of, table.columns))


def written_cells(column: Column) -> Cells:
    """As its file had them, as far as that is still known."""
    if column.written is not None:
        return replace(column.written, name=column.name)
    if column.tick_mark:
        marks = ["", column.tick_mark, *column.labels[2:]]
        return replace(cells_of(column).reworded(marks), title=column.title)
    cells = replace(cells_of(with_codes_restored(column)), is_weight=column.is_weight)
    declared = "categorical" if column.value_labels and column.type == "text" else column.type
    return replace(cells, declared=declared, is_tick=column.is_tick)


def read_anew(table: Table, options: ReadOptions) -> Table:
    """With the columns that `options.columns` name read by those. Raises UnclearFile."""
    records = {loosely(reading.name): reading for reading in options.columns}
    records |= {reading.name: reading for reading in options.columns}
    asked = {name for name, _ in options.read_as}

    def differs(column: Column) -> bool:
        record = records.get(column.name) or records.get(loosely(column.name))
        if isinstance(column, ItemColumn) or record is None:
            return column.name in asked
        return (
            structs.replace(record, name=column.name) != reading_of(column) or column.name in asked
        )

    cells = [written_cells(column) for column in table.columns if differs(column)]
    anew = {column.name: column for column in typed_columns(cells, options)}
    if not anew:
        return table
    return replace(table, columns=tuple(anew.get(c.name, c) for c in table.columns))


def _has_text(cells: Cells) -> bool:
    return cells.numbers is None and not USUALLY_MISSING.issuperset(cells.words)


def _is_short_text(cells: Cells) -> bool:
    """Whether a reader made its few numbers of text, which prints back as it was."""
    return bool(cells.spellings) and len(cells.distinct_numbers) <= len(cells.spellings)


def read_together(parts: Iterable[Sequence[Column]], options: ReadOptions) -> dict[str, Column]:
    """Each list of namesakes as the one column of a long file, where that changes no file's values.

    Files that declare different things, or prove different ways of writing, are left out.
    """
    wholes, hints = [], {}
    for columns in parts:
        if any(column.written is None for column in columns):
            continue
        cells = list(map(written_cells, columns))
        if any(map(_has_text, cells)):
            cells = [c.spelled_out() if _is_short_text(c) else c for c in cells]
        filled = [part for part in cells if part.filled_count] or cells
        kinds = {(c.declared, c.notation, c.duration, c.value_labels, c.measure) for c in filled}
        readings = [column.reading for column in columns if column.reading]
        ways = [{getattr(r, way) for r in readings} - {None} for way in ("decimal", "day_first")]
        if readings and max(map(len, (kinds, *ways))) == 1:
            whole = joined(cells)
            codes = {code for part in cells for code in part.missing_codes}
            spellings = [word for part in cells for word in part.spellings]
            wholes.append(
                replace(
                    filled[0],
                    name=cells[0].name,
                    codes=whole.codes,
                    words=whole.words,
                    numbers=whole.numbers,
                    offsets=whole.offsets,
                    missing_codes=tuple(sorted(codes)),
                    spellings=spellings,
                )
            )
            hints[cells[0].name] = readings
    typed = typed_columns(wholes, options, may_ask=lambda _name: False, hints=hints)
    return {column.name: column for column in typed}
