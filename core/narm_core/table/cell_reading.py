"""Cells to a column, by a ColumnReading. No cell's value depends on the other cells."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from narm_core.table import words as spelling
from narm_core.table.bands import band_order
from narm_core.table.cells import Cells, cells_of
from narm_core.table.column_reading import ColumnReading
from narm_core.table.conversion import blanked, converted
from narm_core.table.missing_codes import with_codes_missing, with_codes_restored
from narm_core.table.options import ReadOptions
from narm_core.table.parsing.dates import Dates, from_day_numbers
from narm_core.table.parsing.numerals import Numerals, flag_of, is_number, read_number
from narm_core.table.parsing.times import HOUR, Times
from narm_core.table.table import Column, with_origin
from narm_core.table.ticks import DENIALS, MARKS, TICK_LABELS
from narm_core.table.value_labels import with_labels_applied

_MOST_WORDS_KEPT = 100_000
_OF_CATEGORIES = spelling.ALWAYS_MISSING | spelling.NOT_AVAILABLE | spelling.DASHES


@dataclass(frozen=True, eq=False)
class Parsed:
    """A column's cells, with its words in each notation, parsed when first asked for."""

    cells: Cells
    """Without the spellings of a missing cell, flags and unit."""
    first_year: int | None = None
    are_dates: bool = False

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals(self.cells.words)

    @cached_property
    def times(self) -> Times:
        return Times(self.spelled.words)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.spelled.words, self.first_year, self.are_dates)

    @cached_property
    def spelled(self) -> Cells:
        """A bare number is a word like any other, unless the file declares a date or a time."""
        return self.cells if self.cells.notation else self.cells.spelled_out()


def blanks_of(cells: Cells, reading: ColumnReading, options: ReadOptions) -> frozenset[str]:
    """Its words that stand for a missing cell."""
    usual = spelling.USUALLY_MISSING
    if reading.notation == "words":
        is_declared = cells.declared in ("strings", "categorical", "ordinal")
        usual = frozenset() if is_declared else _OF_CATEGORIES
    usual = usual.union(reading.blanks, cells.missing_words).difference(
        reading.kept, options.not_missing
    )
    return usual.intersection(cells.words)


def bare(cells: Cells, reading: ColumnReading) -> Cells:
    """Without the flags and the unit of its numbers."""
    if not (reading.flags or reading.unit) or reading.notation == "time":
        return cells

    def number_in(word: str) -> str:
        if (flag := flag_of(word)) and reading.flags in ("letters", flag.kind):
            return flag.number
        number = word.removesuffix(reading.unit).rstrip()
        return number if is_number(number) else word

    return cells.reworded(list(map(number_in, cells.words)))


def read_column(written: Cells, reading: ColumnReading, options: ReadOptions) -> Column:
    return finished(written, values_of(written, reading, options), reading, options)


def values_of(
    written: Cells, reading: ColumnReading, options: ReadOptions, parsed: Parsed | None = None
) -> Column:
    """In the reading's notation, with missing codes still values. `parsed` spares parsing again."""
    cells = with_labels_applied(written, reading)
    if parsed is None or reading.notation in ("words", "tick"):
        cells = cells.without(blanks_of(cells, reading, options))
        if cells.notation not in (None, reading.notation):
            cells = cells.as_shown()
        parsed = Parsed(bare(cells, reading), reading.first_year, are_dates=True)
    if reading.symbols and "" not in reading.symbols and parsed.cells.spellings:
        parsed = Parsed(parsed.spelled)
    if reading.notation == "tick":
        return _ticks(parsed.spelled, reading)
    if reading.notation == "date":
        column = _dates(parsed, reading)
    elif reading.notation == "time":
        column = _times(parsed, reading)
    elif reading.notation == "number":
        strict = options.decimal is not None
        numbers = parsed.numerals.values(reading.decimal or ".", strict, reading.symbols)
        column = parsed.cells.as_ordered("numeric", numbers)
    else:
        column = _labels(parsed.spelled.without(options.missing), reading)
        if not column.value_labels:
            return column
    return blanked(column, options.missing) if options.missing else column


def finished(
    written: Cells, column: Column, reading: ColumnReading, options: ReadOptions
) -> Column:
    """With its missing codes and its type, and with all that is needed to read it anew."""
    values, blanks = column, blanks_of(written, reading, options)
    column = with_codes_missing(
        replace(column, reading=reading), codes_of(written, reading, options)
    )
    if column.type != reading.type:
        column = converted(column, reading.type, options)
        if reading.levels:
            order = list(dict.fromkeys([*reading.levels, *column.labels]))
            codes = cells_of(replace(column, strays=None)).in_order(order).codes
            column = replace(column, values=codes, labels=tuple(order))
    if reading.is_tick:
        column = replace(column, is_tick=len(column.labels) == 2)
    if column.missing or reading.tick_mark:
        column = replace(column, blank_words=tuple(sorted(blanks.union(options.missing))))
    return with_origin(replace(column, reading=reading), _compact(written, values, blanks))


def codes_of(written: Cells, reading: ColumnReading, options: ReadOptions) -> set[float]:
    real = {read_number(word, ".")[0] for word in options.not_missing}
    return {*reading.missing_codes, *written.missing_codes} - real


def with_values_restored(column: Column, options: ReadOptions) -> Column:
    """Its missing codes are values, and words such as `NA` are categories or stay in view."""
    if column.written is not None and (reading := column.reading) and reading.notation != "tick":
        kept = (*reading.kept, *sorted(blanks_of(column.written, reading, options)))
        if kept != reading.kept:
            column = read_column(column.written, structs.replace(reading, kept=kept), options)
    return with_codes_restored(column)


def _compact(written: Cells, column: Column, blanks: Collection[str]) -> Cells:
    """The cells as written, in the column's own arrays where those have them all."""
    if not column.is_ordered:
        is_same = written.numbers is None and len(written.words) == len(column.labels)
        is_same = is_same and not (blanks or written.declared)
        is_same = is_same and column.code_of.keys() >= set(written.words)
        return cells_of(column) if is_same else written
    if len(written.words) <= _MOST_WORDS_KEPT:
        return written
    # A million dates as text would take ten times the memory of their values.
    unread = written.in_order([*sorted(blanks), *(column.strays.labels if column.strays else ())])
    return replace(cells_of(column), codes=unread.codes, words=unread.words, declared=column.type)


def _labels(cells: Cells, reading: ColumnReading) -> Column:
    if reading.levels:
        usual = {level.casefold(): level for level in reading.levels}
        usual |= dict(zip(reading.levels, reading.levels, strict=True))
        cells = cells.reworded([usual.get(w) or usual.get(w.casefold(), w) for w in cells.words])
        order = list(dict.fromkeys([*reading.levels, *cells.words]))
        if reading.type == "ordinal":
            cells = cells.in_order(band_order(order) or order)
        else:
            cells = cells.in_order(sorted(order, key=spelling.natural))
    elif reading.type != "text" and cells.declared not in ("categorical", "ordinal"):
        cells = cells.in_order(sorted(cells.words, key=spelling.natural))
    return cells.as_labels(reading.type)


def _ticks(cells: Cells, reading: ColumnReading) -> Column:
    """A word that is neither a tick nor a denial stays, as a third value."""

    def answer(word: str) -> str:
        folded = re.sub(r"[.,]0+$", "", word).casefold()
        if folded == reading.tick_mark.casefold() or folded in MARKS or word == reading.tick_mark:
            return TICK_LABELS[1]
        return TICK_LABELS[0] if folded in DENIALS else word

    cells = cells.reworded(list(map(answer, cells.words)))
    cells = cells.in_order(list(dict.fromkeys([*TICK_LABELS, *cells.words])))
    mark = reading.tick_mark
    says_more = len(mark) > 1 and mark.casefold() not in {*MARKS, cells.name.casefold()}
    title = cells.title or (mark if says_more else "")
    codes, labels = np.maximum(cells.codes, 0), tuple(cells.words)
    return Column(cells.name, "categorical", codes, labels, title=title, tick_mark=mark)


def _dates(parsed: Parsed, reading: ColumnReading) -> Column:
    cells = parsed.spelled
    if cells.numbers is not None:
        # The reader went by the file's own format, so a word that is left does not follow it.
        return cells.as_ordered("date", np.full(len(cells.words), np.nan))
    order = True if reading.day_first is None else reading.day_first
    seconds = parsed.dates.turned_back(order) if reading.swapped else parsed.dates.values(order)
    if reading.day_numbers:
        seconds = np.fmax(seconds, from_day_numbers(Numerals(cells.words).values(".", False)))
    column = cells.as_ordered("date", seconds)
    offsets = parsed.dates.offsets
    return (
        column
        if offsets is None
        else replace(column, offsets=np.append(offsets, np.nan)[cells.codes])
    )


def _times(parsed: Parsed, reading: ColumnReading) -> Column:
    cells, unit = parsed.spelled, 1 if reading.duration == "seconds" else HOUR
    if cells.numbers is None:
        seconds = parsed.times.seconds(bool(reading.minutes_first), reading.unit == "s")
    else:
        seconds = np.full(len(cells.words), np.nan)
        if (own := 1 if cells.duration == "seconds" else HOUR) != unit:
            cells = replace(cells, numbers=(cells.numbers * own).round(6) / unit)
    cells = replace(cells, is_clock=not reading.duration, duration=reading.duration)
    column = cells.as_ordered("numeric", seconds / unit)
    return replace(column, values=column.values.round(4)) if reading.rounded else column
