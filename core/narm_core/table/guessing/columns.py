"""A reading for every column of a table, and the columns that it gives.

A column that does not show how it is written follows the other columns of its file.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs

from narm_core.arrays import Floats
from narm_core.table import words as spelling
from narm_core.table.bands import band_order
from narm_core.table.cell_reading import codes_of, finished, values_of
from narm_core.table.cells import Cells
from narm_core.table.column_reading import ColumnReading, ColumnType
from narm_core.table.guessing.codes import find_codes
from narm_core.table.guessing.guess import FEW_VALUES, Guess, guess_at, letters_are_flags
from narm_core.table.guessing.ticks import basket_items, tick_marks
from narm_core.table.missing_codes import with_codes_missing
from narm_core.table.options import DateOrder, ReadOptions
from narm_core.table.parsing.dates import has_short_year, order_question
from narm_core.table.parsing.numerals import MARKS, Numerals, decimal_question, read_number
from narm_core.table.parsing.times import HOUR, could_be_clock
from narm_core.table.questions import UnclearFile
from narm_core.table.table import Column
from narm_core.table.value_labels import labelled_reading, with_labels_applied

_MOST_LABELS_OF_A_SMALL_TABLE = 20
_TRUTH_WORDS = ({"true", "false"}, {"yes", "no"}, {"x"})
_CAPITALS = re.compile(r"[A-Z]{2,6}")


def typed_columns(
    columns: Sequence[Cells],
    options: ReadOptions,
    *,
    separator: str | None = None,
    may_ask: Callable[[str], bool] = lambda _name: True,
    checkpoint: Callable[[], None] = lambda: None,
    hints: Mapping[str, Sequence[ColumnReading]] | None = None,
) -> list[Column]:
    """By `options.columns` where those name them, and else by their values.

    Raises UnclearFile for an ambiguous column, or, where it may not ask, leaves it as typed.
    `hints` are the readings of the files that a column was put together from, first to last.
    """
    typist = _Typist(columns, options, separator, checkpoint, hints or {})
    readings, values = [], []
    for cells, guess in zip(columns, typist.guesses, strict=True):
        checkpoint()
        try:
            reading = typist.reading(cells, guess)
        except UnclearFile:
            if may_ask(cells.name):
                raise
            reading = typist.as_words(cells)
        readings.append(reading)
        is_parsed = guess.fits(reading)
        values.append(values_of(cells, reading, options, guess.parsed if is_parsed else None))

    real = set(Numerals(options.not_missing).values(".", strict=False).tolist())
    declared = [codes_of(*pair, options) for pair in zip(columns, readings, strict=True)]
    codes = find_codes(list(map(with_codes_missing, values, declared)), real)
    typed = []
    for cells, column, reading in zip(columns, values, readings, strict=True):
        if cells.name not in typist.settled:
            recorded = (
                typist.records[cells.name].missing_codes if cells.name in typist.records else ()
            )
            found = {*reading.missing_codes, *recorded, *codes.get(cells.name, ())}
            reading = structs.replace(reading, missing_codes=tuple(sorted(found)))
            if _is_zero_or_one(with_codes_missing(column, codes_of(cells, reading, options))):
                reading = structs.replace(reading, type="categorical", levels=("0", "1"))
        typed.append(finished(cells, column, reading, options))

    def amend(changes: dict[str, dict[str, object]]) -> None:
        for place, cells in enumerate(columns):
            if cells.name in changes and cells.name not in typist.settled:
                reading = structs.replace(
                    typed[place].reading or readings[place], **changes[cells.name]
                )
                if reading.notation == "tick":
                    values[place] = values_of(cells, reading, options)
                typed[place] = finished(cells, values[place], reading, options)

    tick = {"type": "categorical", "notation": "tick", "is_tick": True, "levels": ()}
    known = [name for name, (first, *_) in typist.hints.items() if first.tick_mark]
    marks = tick_marks(typed, {*options.categorical, *typist.never_ticks}, known)
    amend({name: tick | {"tick_mark": mark} for name, mark in marks.items()})
    amend({c.name: {"is_tick": True, "levels": c.labels} for c in basket_items(typed)})
    return typed


@dataclass(frozen=True, eq=False)
class _Typist:
    columns: Sequence[Cells]
    options: ReadOptions
    separator: str | None
    checkpoint: Callable[[], None]
    hints: Mapping[str, Sequence[ColumnReading]]

    @cached_property
    def records(self) -> dict[str, ColumnReading]:
        exact = {reading.name: reading for reading in self.options.columns}
        names = {cells.name for cells in self.columns}
        loose = {spelling.loosely(name): r for name, r in exact.items() if name not in names}
        return {
            cells.name: structs.replace(record, name=cells.name)
            for cells in self.columns
            if (record := exact.get(cells.name) or loose.get(spelling.loosely(cells.name)))
            and (cells.name not in self.options.categorical or record.notation == "words")
            and not (record.notation == "words" and self._way(cells.name))
        }

    @cached_property
    def guesses(self) -> list[Guess]:
        letters = letters_are_flags(self.columns)
        return [
            guess_at(cells, self.options, letters, self.records.get(cells.name))
            for cells in self.columns
        ]

    @cached_property
    def settled(self) -> set[str]:
        """The columns that are read by their record."""
        return {g.cells.name for g in self.guesses if g.follows_record}

    @property
    def never_ticks(self) -> list[str]:
        """Those that another table read as something else, with blanks missing."""
        return [name for name, r in self.records.items() if r.type != "categorical" or r.as_typed]

    @cached_property
    def _ordered(self) -> list[tuple[Cells, Guess]]:
        pairs = []
        for cells, guess in zip(self.columns, self.guesses, strict=True):
            self.checkpoint()
            if guess.notation != "words" and guess.cells.filled_count:
                pairs.append((cells, guess))
        return pairs

    @cached_property
    def _shown_marks(self) -> set[str]:
        return {mark for _, guess in self._ordered if (mark := guess.shown_mark)}

    @cached_property
    def _disproved(self) -> set[str]:
        """Of decimal mark and order of dates, what this file plainly writes unlike the first."""
        return {
            field
            for _, guess in self._ordered
            for field, shown in (("decimal", guess.shown_mark), ("day_first", guess.shown_order))
            if guess.record and None is not shown != getattr(guess.record, field) is not None
        }

    @cached_property
    def _gap_words(self) -> Collection[str]:
        """How this file writes a missing number; "" for an empty cell."""
        seen = set[str]()
        for cells, _ in self._ordered:
            seen |= spelling.USUALLY_MISSING.intersection([*cells.words, *cells.spellings])
            if cells.filled_count < len(cells.codes):
                seen.add("")
        return seen

    def reading(self, cells: Cells, guess: Guess) -> ColumnReading:
        if guess.record and guess.follows_record:
            return self._as_recorded(guess.record, guess)
        if guess.notation == "number" and not self._are_lists(guess):
            reading = self._as_numbers(cells, guess)
        elif guess.notation == "date" and (order := self._order(guess)) is not None:
            reading = structs.replace(
                guess.start,
                type="date",
                notation="date",
                day_first=order if guess.dates.depend_on_order else None,
                first_year=guess.dates.first_year_for(order),
                day_numbers=guess.has_day_numbers,
                swapped=self._way(cells.name) == "swapped",
            )
        elif guess.notation == "time" and (times := self._as_times(guess)):
            reading = times
        else:
            return self.as_words(cells, guess.record)
        blanks = spelling.USUALLY_MISSING.intersection(cells.words).difference(reading.kept)
        is_label = cells.name in self.options.categorical
        return structs.replace(
            reading, type="categorical" if is_label else reading.type, blanks=tuple(sorted(blanks))
        )

    def _hinted(self, guess: Guess, field: str) -> Any:
        values = (getattr(reading, field) for reading in self.hints.get(guess.cells.name, ()))
        return next((value for value in values if value is not None), None)

    def _way(self, name: str) -> str | None:
        return dict(self.options.read_as).get(name)

    def _as_recorded(self, record: ColumnReading, guess: Guess) -> ColumnReading:
        if record.notation == "number":
            mark = None if "decimal" in self._disproved else record.decimal
            return structs.replace(
                record, decimal=self.options.decimal or mark or self._mark(guess)
            )
        way = self._way(record.name)
        if record.notation == "date":
            order = None if "day_first" in self._disproved else record.day_first
            if guess.dates.depend_on_order and (
                order is None or self.options.day_first is not None
            ):
                order = self._order(guess)
            swapped = record.swapped or way == "swapped"
            return structs.replace(record, day_first=order, swapped=swapped)
        if record.notation == "time" and record.minutes_first is None:
            record = structs.replace(record, minutes_first=guess.times.minutes_first or None)
        if record.notation == "time" and way in ("minutes", "hours"):
            return structs.replace(record, minutes_first=way == "minutes")
        return record

    def _as_numbers(self, cells: Cells, guess: Guess) -> ColumnReading:
        mark = self._mark(guess)
        values = guess.numerals.values(mark or ".", strict=False)
        kept = spelling.NONE.intersection(cells.words)
        if kept:
            # Among counts that never say 0, "none" may. It stays in view, with a notice.
            numbers = np.append(values[~np.isnan(values)], guess.cells.distinct_numbers)
            kept = (
                kept if len(numbers) and ((numbers > 0) & (numbers % 1 == 0)).all() else frozenset()
            )
        return structs.replace(
            guess.start,
            notation="number",
            decimal=mark,
            symbols=guess.numerals.symbols_on_scale,
            kept=tuple(sorted(kept)),
        )

    def _as_times(self, guess: Guess) -> ColumnReading | None:
        """None where 5:30 could start with hours or with minutes, and so stays as typed."""
        cells, is_old = guess.cells, guess.record is not None and guess.record.notation is None
        reading = ColumnReading(cells.name, "numeric", "time", duration=cells.duration)
        if cells.notation:
            is_few = cells.is_clock and len(cells.distinct_numbers) <= FEW_VALUES and not is_old
            has_seconds = cells.is_clock and not _are_whole(cells.distinct_numbers * 60)
            type: ColumnType = "categorical" if is_few else "numeric"
            reading = structs.replace(reading, type=type, has_seconds=has_seconds)
            return structs.replace(
                reading,
                rounded=is_old and cells.is_clock and _are_whole(cells.distinct_numbers * HOUR),
            )
        way = self._way(cells.name)
        minutes = way == "minutes" if way in ("minutes", "hours") else guess.times.minutes_first
        if minutes is None:
            return None
        is_clock = guess.times.are_clock(minutes) or (
            is_old
            and not minutes
            and could_be_clock(guess.times.seconds(False), is_written_so=True)
        )
        return structs.replace(
            reading,
            duration=None if is_clock else "hours",
            has_seconds=is_clock and not _are_whole(guess.times.seconds(False) / 60),
            minutes_first=minutes if guess.times.short_example else None,
            unit="s" if guess.times.has_bare_seconds else "",
            rounded=is_old and not minutes and _are_whole(guess.times.seconds(False)),
        )

    def as_words(self, written: Cells, record: ColumnReading | None = None) -> ColumnReading:
        reading = labelled_reading(written) or ColumnReading(written.name, "categorical", "words")
        cells = with_labels_applied(written, reading).as_shown().without(self.options.missing)
        as_typed = cells.name in self.options.categorical
        if cells.declared in ("categorical", "ordinal"):
            is_open = cells.declared == "categorical" and not (cells.value_labels or as_typed)
            bands = tuple(band_order(cells.words) or ()) if is_open else ()
            type = "categorical" if as_typed else "ordinal" if bands else cells.declared
            return structs.replace(reading, type=type, notation="words", levels=bands)
        present = spelling.USUALLY_MISSING.intersection(cells.words)
        blanks = set() if cells.declared == "strings" else self._missing_labels(cells, present)
        cells = cells.without(blanks)
        reading = structs.replace(
            reading, blanks=tuple(sorted(blanks)), kept=tuple(sorted(present - blanks))
        )
        is_free = len(cells.words) > max(_MOST_LABELS_OF_A_SMALL_TABLE, cells.filled_count / 2)
        is_text = record.type == "text" if record else is_free or cells.declared == "text"
        if is_text and not as_typed:
            return structs.replace(reading, type="text")
        if not as_typed and (order := band_order(cells.words)):
            return structs.replace(reading, type="ordinal", levels=tuple(order))
        if record and record.type == "ordinal":
            return structs.replace(reading, type="ordinal")
        return structs.replace(
            reading, levels=() if cells.declared == "strings" else _truths(cells)
        )

    def _are_lists(self, guess: Guess) -> bool:
        """1,4 is no fraction in a file that writes its fractions with a point."""
        is_open = not (self.options.decimal or guess.record)
        return is_open and guess.may_be_lists and "." in self._shown_marks

    def _mark(self, guess: Guess) -> str | None:
        """None where no cell has one."""
        if mark := self.options.decimal or guess.shown_mark or self._hinted(guess, "decimal"):
            return mark
        word = guess.numerals.doubtful
        if word is None:
            parsed = "".join(set(guess.cells.spellings) - spelling.USUALLY_MISSING)
            return next((mark for mark in MARKS if mark in parsed), None)
        if guess.cells.number_count:
            return _mark_by_size(word, guess.cells)
        # Semicolons hint at a decimal comma. Without them, 1.234 is the ordinary way to write a
        # fraction, and 1,234 beside 567 the ordinary way to write a count.
        if "." in word and self.separator == ",":
            return "."
        if len(self._shown_marks) == 1:
            return min(self._shown_marks)
        if self.separator != ";" and ("." in word or self._counts_are_grouped()):
            return "."
        raise decimal_question(guess.cells.name, word)

    def _counts_are_grouped(self) -> bool:
        return any(
            guess.notation == "number"
            and "," in (guess.numerals.doubtful or "")
            and guess.numerals.has_bare_integers
            for _, guess in self._ordered
        )

    def _order(self, guess: Guess) -> DateOrder | None:
        """None for 03/04/05 throughout, which need not be dates at all and so stay as typed."""
        if guess.cells.declared == "date":
            return True
        if self.options.day_first is not None:
            return self.options.day_first
        hinted: DateOrder | None = self._hinted(guess, "day_first")
        if hinted is not None:
            return hinted
        if guess.dates.may_start_with_year:
            raise order_question(guess.cells.name, guess.dates.may_start_with_year)
        word = guess.dates.doubtful
        if word is None:
            return True if guess.shown_order is None else guess.shown_order
        elsewhere = {other.shown_order for _, other in self._ordered} - {None, "year"}
        if len(elsewhere) == 1:
            return elsewhere.pop()
        if has_short_year(word) and not guess.record:
            return None
        raise order_question(guess.cells.name, word)

    def _missing_labels(self, cells: Cells, present: frozenset[str]) -> set[str]:
        """NA, None and a dash can be categories. The column and its file show whether they are."""
        if not present:
            return set()
        others = [word for word in spelling.spread(cells.words) if word not in present]
        folded = {word.casefold() for word in others}
        missing = set(present & spelling.ALWAYS_MISSING)
        are_truths = folded <= _TRUTH_WORDS[0]
        if any(folded <= pair for pair in _TRUTH_WORDS) or self._na_is_gap(cells, others):
            missing |= spelling.NOT_AVAILABLE
        missing |= {word for word in spelling.NONE if are_truths or word in self._gap_words}
        if not any(word.startswith("+") for word in others):
            missing |= spelling.DASHES
        return (missing & present).difference(self.options.not_missing)

    def _na_is_gap(self, cells: Cells, others: Sequence[str]) -> bool:
        words = spelling.NOT_AVAILABLE.intersection(cells.words)
        if not words:
            return False
        count = cells.word_counts[cells.words.index(min(words))]
        is_common = count > 2 and 2 * count * len(cells.words) > cells.filled_count
        are_capitals = len(others) > 1 and all(map(_CAPITALS.fullmatch, others))
        if are_capitals and (is_common or 2 * sum(len(w) == 2 for w in others) > len(others)):
            return False
        if (
            count > 2
            and self._gap_words == {""}
            and spelling.ALWAYS_MISSING.isdisjoint(cells.words)
        ):
            return False
        elsewhere = (other for other in self.columns if other.name != cells.name)
        return (
            not is_common
            or len(others) < 2
            or len(others) > _MOST_LABELS_OF_A_SMALL_TABLE
            or all(word[0].isdigit() for word in others)
            or band_order(others) is not None
            or not words.isdisjoint(self._gap_words)
            or (not self._gap_words and any(not words.isdisjoint(c.words) for c in elsewhere))
        )


def _are_whole(numbers: Floats) -> bool:
    return not (numbers.round(3) % 1 > 0).any()


def _mark_by_size(word: str, cells: Cells) -> str:
    """In a sheet, text such as 1,234 is of the size of the real numbers around it."""
    assert cells.numbers is not None
    usual = np.log1p(np.nanmedian(np.abs(cells.numbers)))
    return min(MARKS, key=lambda mark: abs(np.log1p(abs(read_number(word, mark)[0])) - usual))


def _is_zero_or_one(column: Column) -> bool:
    if column.type != "numeric" or column.extent != (0, 1) or column.is_time or column.is_weight:
        return False
    has_words = column.strays and len(column.strays.labels) > len(column.missing_codes)
    return not (has_words or ((column.values > 0) & (column.values < 1)).any())


def _truths(cells: Cells) -> tuple[str, ...]:
    """TRUE, True and true are one value, under the spelling that is used most."""
    folded = [word.casefold() for word in spelling.spread(cells.words)]
    if not any(set(folded) <= pair for pair in _TRUTH_WORDS):
        return ()
    usual = {folded[code]: cells.words[code] for code in np.argsort(cells.word_counts).tolist()}
    return tuple(sorted(usual.values(), key=spelling.natural))
