"""From the cells of a file to a Table: names, missing cells and types.

A column that does not show how it is written follows the other columns of its file.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from narm_core.reading.code_finding import find_codes
from narm_core.reading.guessing import FEW_VALUES, Guess, without_flags, without_unit
from narm_core.reading.tick_finding import with_ticks
from narm_core.table import words as spelling
from narm_core.table.bands import band_order
from narm_core.table.cells import Cells, Declared, cells_of
from narm_core.table.conversion import blanked, converted
from narm_core.table.dates import has_short_year, order_question
from narm_core.table.missing_codes import with_codes_missing
from narm_core.table.numerals import MARKS, Numerals, decimal_question, read_number
from narm_core.table.options import DateOrder, ReadOptions
from narm_core.table.questions import UnclearFile
from narm_core.table.table import Column, ColumnType, Table

_MOST_LABELS_OF_A_SMALL_TABLE = 20
_TRUTH_WORDS = ({"true", "false"}, {"yes", "no"}, {"x"})
_SHORT_CODE = re.compile(r"[A-Z]{2,3}")
_HOURS_OF_A_DAY = 24
_YEARS = (1800, 2100)
_UNNAMED = re.compile(r"|Unnamed: \d+")


def typed_table(
    columns: Sequence[Cells],
    options: ReadOptions,
    *,
    separator: str | None = None,
    may_ask: Callable[[str], bool] = lambda _name: True,
    checkpoint: Callable[[], None] = lambda: None,
    note: Callable[[str], None] = lambda _sentence: None,
) -> Table:
    """Raises UnclearFile for an ambiguous column, or, where it may not ask, leaves it as typed."""
    names = distinct_names([cells.name for cells in columns])
    named = [
        replace(
            cells,
            name=name,
            title="" if cells.title == name else cells.title,
            declared=_declared(cells, name, columns, options),
        ).without(options.missing)
        for cells, name in zip(columns, names, strict=True)
    ]
    unflagged = list(map(without_flags, named))
    named = [cells for cells, _ in unflagged]
    if flagged := {cells.name: words[0] for cells, words in unflagged if words}:
        note(
            f"Left off the marks after numbers, as in {spelling.quoted([*flagged.values()][:1])}"
            f", in {'columns' if len(flagged) > 1 else 'column'} {spelling.quoted(flagged)}."
        )
    typist = _Typist(named, options, separator, checkpoint)
    typed = []
    for cells, guess in zip(named, typist.guesses, strict=True):
        checkpoint()
        try:
            typed.append(typist.column(cells, guess))
        except UnclearFile:
            if may_ask(cells.name):
                raise
            typed.append(typist.labelled(cells))
    real = set(Numerals(options.not_missing).values(".", strict=False).tolist())
    typed = [
        with_codes_missing(column, set(cells.missing_codes) - real)
        for column, cells in zip(typed, named, strict=True)
    ]
    codes = find_codes(typed, real)
    typed = [with_codes_missing(column, codes.get(column.name, ())) for column in typed]
    typed = list(map(_with_zero_and_one_as_labels, typed))
    typed = [_with_blank_words(*pair, options) for pair in zip(typed, columns, strict=True)]
    return Table(tuple(with_ticks(typed, options.categorical)))


def distinct_names(names: Sequence[str]) -> list[str]:
    """A blank name becomes "Column 3", and a repeated one "age (2)"."""
    tidied = [" ".join(spelling.tidy(name).split()) for name in names]
    taken, result = set(tidied), dict[str, None]()
    for position, name in enumerate(tidied, 1):
        if not name or name in result:
            stem, copy = name or f"Column {position}", 1
            name = stem
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
        result[name] = None
    return list(result)


def _declared(
    cells: Cells, name: str, columns: Sequence[Cells], options: ReadOptions
) -> Declared | None:
    if name in options.categorical and cells.declared != "date":
        kept: dict[object, Declared] = {"ordinal": "categorical", "categorical": "categorical"}
        return "strings" if cells.declared == "strings" else kept.get(cells.declared, "labels")
    is_index = cells is columns[0] and len(columns) > 1 and all(c.name for c in columns[1:])
    return "text" if _is_row_counter(cells, is_index) else cells.declared


def _is_row_counter(cells: Cells, is_index: bool) -> bool:
    """The unnamed row numbers that R and pandas write, also of rows filtered or shuffled."""
    numbers = cells.numbers
    if numbers is None or len(numbers) < 3 or not _UNNAMED.fullmatch(cells.name):
        return False
    if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
        return True
    if not is_index or not (numbers % 1 == 0).all():
        return False
    rising = np.sort(numbers)
    are_years = _YEARS[0] <= rising[0] and rising[-1] <= _YEARS[1]
    return bool(rising[0] >= 0 and not are_years and np.diff(rising).all())


@dataclass(frozen=True, eq=False)
class _Typist:
    columns: Sequence[Cells]
    options: ReadOptions
    separator: str | None
    checkpoint: Callable[[], None]

    @cached_property
    def guesses(self) -> list[Guess]:
        missing = spelling.USUALLY_MISSING.difference(self.options.not_missing)
        has_comma = self.options.decimal == ","
        return [Guess(without_unit(cells.without(missing)), has_comma) for cells in self.columns]

    @cached_property
    def _ordered(self) -> list[tuple[Cells, Guess]]:
        pairs = []
        for cells, guess in zip(self.columns, self.guesses, strict=True):
            self.checkpoint()
            if guess.type and guess.cells.filled_count:
                pairs.append((cells, guess))
        return pairs

    @cached_property
    def _gap_words(self) -> Collection[str]:
        """How this file writes a missing number; "" for an empty cell."""
        seen = set[str]()
        for cells, _ in self._ordered:
            seen |= spelling.USUALLY_MISSING.intersection([*cells.words, *cells.spellings])
            if cells.filled_count < len(cells.codes):
                seen.add("")
        return seen

    def column(self, cells: Cells, guess: Guess) -> Column:
        if cells.is_clock or (cells.declared == "date" and cells.numbers is not None):
            # The reader went by the file's own format, so a word that is left does not follow it.
            type: ColumnType = "numeric" if cells.is_clock else "date"
            column = guess.cells.as_ordered(type, np.full(len(guess.cells.words), np.nan))
            if cells.is_clock and len(np.unique(column.values[column.known])) <= FEW_VALUES:
                return converted(column, "categorical", self.options)
        elif guess.type == "numeric" and not guess.cells.words:
            column = guess.cells.as_ordered("numeric", np.zeros(0))
        elif guess.type == "numeric":
            mark, strict = self._mark(guess), self.options.decimal is not None
            column = guess.cells.as_ordered("numeric", guess.numerals.values(mark, strict=strict))
        elif guess.type == "date" and (order := self._order(guess)) is not None:
            column = guess.date_cells.as_ordered("date", guess.dates.values(order))
        elif guess.hours is not None:
            column = guess.cells.as_ordered("numeric", guess.hours)
            column = replace(column, is_clock=column.extent[1] <= _HOURS_OF_A_DAY)
        else:
            return self.labelled(cells)
        if self.options.missing:
            column = blanked(column, self.options.missing)
        if cells.name in self.options.categorical:
            return cells_of(column).spelled_out(column.type).as_labels("categorical")
        return column

    def labelled(self, cells: Cells) -> Column:
        cells = cells.spelled_out().without(self.options.missing)
        as_typed = cells.name in self.options.categorical
        if cells.declared in ("categorical", "ordinal"):
            is_open = cells.declared == "categorical" and not (cells.value_labels or as_typed)
            if is_open and (bands := band_order(cells.words)):
                return cells.in_order(bands).as_labels("ordinal")
            column = cells.as_labels(cells.declared)
            is_coded = cells.value_labels and self.options.missing
            return blanked(column, self.options.missing) if is_coded else column
        if cells.declared != "strings":
            cells = _with_one_spelling_of_truth(cells.without(self._missing_labels(cells)))
        is_free = len(cells.words) > max(_MOST_LABELS_OF_A_SMALL_TABLE, cells.filled_count / 2)
        if (is_free or cells.declared == "text") and not as_typed:
            return cells.as_labels("text")
        if not as_typed and (bands := band_order(cells.words)):
            return cells.in_order(bands).as_labels("ordinal")
        return cells.in_order(sorted(cells.words, key=spelling.natural)).as_labels("categorical")

    def _mark(self, guess: Guess) -> str:
        if mark := self.options.decimal or guess.shown_mark:
            return mark
        word = guess.numerals.doubtful
        if word is None:
            return "."
        if guess.cells.number_count:
            return _mark_by_size(word, guess.cells)
        elsewhere = {other.shown_mark for _, other in self._ordered} - {None}
        # Semicolons hint at a decimal comma. Without them, 1.234 is the ordinary way to write a
        # fraction, and 1,234 beside 567 the ordinary way to write a count.
        if "." in word and self.separator == ",":
            return "."
        if len(elsewhere) == 1:
            return elsewhere.pop() or "."
        if self.separator != ";" and ("." in word or self._counts_are_grouped()):
            return "."
        raise decimal_question(guess.cells.name, word)

    def _counts_are_grouped(self) -> bool:
        return any(
            guess.type == "numeric"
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
        if guess.dates.may_start_with_year:
            raise order_question(guess.cells.name, guess.dates.may_start_with_year)
        word = guess.dates.doubtful
        if word is None:
            return True if guess.dates.shown_order is None else guess.dates.shown_order
        elsewhere = {g.dates.shown_order for _, g in self._ordered if g.type == "date"}
        elsewhere -= {None, "year"}
        if len(elsewhere) == 1:
            return elsewhere.pop()
        if has_short_year(word):
            return None
        raise order_question(guess.cells.name, word)

    def _missing_labels(self, cells: Cells) -> set[str]:
        """NA, None and a dash can be categories; the column and its file show whether they are."""
        present = spelling.USUALLY_MISSING.intersection(cells.words)
        if not present:
            return set()
        others = [word for word in spelling.spread(cells.words) if word not in present]
        missing = set(present & spelling.ALWAYS_MISSING)
        are_codes = sum(len(word) == 2 for word in others) * 2 > len(others) > 1 and all(
            map(_SHORT_CODE.fullmatch, others)
        )
        gaps_are_blank = self._gap_words == {""} and not missing
        is_common = "NA" in present and cells.word_counts[cells.words.index("NA")] > 2
        if not are_codes and not (gaps_are_blank and is_common):
            missing |= spelling.NOT_AVAILABLE
        are_truths = {word.casefold() for word in others} <= _TRUTH_WORDS[0]
        missing |= {word for word in spelling.NONE if are_truths or word in self._gap_words}
        if not any(word.startswith("+") for word in others):
            missing |= spelling.DASHES
        return missing.difference(self.options.not_missing)


def _mark_by_size(word: str, cells: Cells) -> str:
    """In a sheet, text such as 1,234 is of the size of the real numbers around it."""
    assert cells.numbers is not None
    usual = np.log1p(np.nanmedian(np.abs(cells.numbers)))
    return min(MARKS, key=lambda mark: abs(np.log1p(abs(read_number(word, mark)[0])) - usual))


def _with_blank_words(column: Column, cells: Cells, options: ReadOptions) -> Column:
    usual = spelling.USUALLY_MISSING.intersection(chain(cells.words, cells.spellings))
    words = usual.union(options.missing).difference(column.labels, options.not_missing)
    return replace(column, blank_words=tuple(sorted(words))) if column.missing else column


def _with_zero_and_one_as_labels(column: Column) -> Column:
    if column.type != "numeric" or column.extent != (0, 1) or column.is_clock or column.is_weight:
        return column
    has_words = column.strays and len(column.strays.labels) > len(column.missing_codes)
    if has_words or ((column.values > 0) & (column.values < 1)).any():
        return column
    return converted(column, "categorical", ReadOptions())


def _with_one_spelling_of_truth(cells: Cells) -> Cells:
    """TRUE, True and true are one value, under the spelling that is used most."""
    folded = [word.casefold() for word in spelling.spread(cells.words)]
    if not any(set(folded) <= pair for pair in _TRUTH_WORDS):
        return cells
    usual = {folded[code]: cells.words[code] for code in np.argsort(cells.word_counts).tolist()}
    return cells.reworded([usual[word] for word in folded])
