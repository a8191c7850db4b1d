"""What the user should know about a column before believing rules on it."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.table.column_reading import Way
from narm_core.table.figures import lone_rows
from narm_core.table.formatting import LARGEST, format_number
from narm_core.table.guessing.codes import is_written_as_code
from narm_core.table.guessing.guess import FEW_VALUES
from narm_core.table.items import ItemColumn
from narm_core.table.missing_codes import code_word
from narm_core.table.parsing.dates import Dates, looks_like_date
from narm_core.table.parsing.numerals import is_number, read_number
from narm_core.table.parsing.times import Times, is_time
from narm_core.table.recipe.recoding import unified_spellings
from narm_core.table.table import Column, ColumnType, Table
from narm_core.table.ticks import holds_lists
from narm_core.table.words import NONE, NOT_AVAILABLE, counted, listed, quoted, spread

_ROWS_LISTED = 5
_MOST_CODES, _FEWEST_OTHERS = 3, 3
_SPANS_AWAY = 3
"""How far from the others a number must lie that is not written as codes are."""
_FIRST_VALUES = 1_000
_MOST_LABELS_COMPARED = 2_000
_MOST_COMBINATIONS, _MOST_CODED_LEVELS = 20_000, 8
_PAIR = re.compile(r"[1-9]\d?,[1-9]\d?")
_RECENT_SERIAL_DAYS = (36_526, 49_310)
"""2000 to 2034."""
_COMPACT_DATES = (1900_01_01, 2099_12_31)
NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Notice:
    kind: Literal[
        "strays",
        "codes set aside",
        "missing code",
        "mixed",
        "unclear dates",
        "date numbers",
        "lists",
        "spellings",
        "lone values",
        "counts",
        "till lines",
        "emptied",
        "maybe zero",
        "maybe missing",
        "maybe decimals",
        "unclear times",
        "swapped dates",
    ]
    column: str
    message: str
    rows: Ints
    """The cells in question, counted from 0."""
    tokens: tuple[str, ...] = ()
    """Treating these as missing in the column settles the notice; empty if that would not."""
    fitting_type: ColumnType | None = None
    """Giving the column this type settles the notice."""
    others: tuple[str, ...] = ()
    """Further columns that it is about."""
    ways: tuple[Way, ...] = ()
    """Reading the column in one of these ways settles the notice."""


@np.errstate(over="ignore", invalid="ignore")
def notices_for(table: Table, chosen_types: Collection[str] = ()) -> tuple[Notice, ...]:
    """`chosen_types` names the columns whose type the user set, which needs no remark."""
    table = Table(tuple(column for column in table.columns if not isinstance(column, ItemColumn)))
    codes = {
        c.name: list(_far_off(c)) for c in table.columns if c.type == "numeric" and not c.is_time
    }
    shared_codes = {c for found in codes.values() for c in found if _is_code_like(c) and abs(c) > 9}
    notices: list[Notice | None] = [*_codes_set_aside(table)]
    for column in table.columns:
        notices += [_strays(column), _maybe_zero(column), _maybe_missing(column)]
        if column.name in codes:
            # A code that stands out in one column is the same code at the end of another.
            shared = [end for end in column.extent if end in shared_codes]
            notices += [
                _missing_code(column, code) for code in sorted({*codes[column.name], *shared})
            ]
        if column.name not in chosen_types:
            notices += [
                _mixed(column),
                _maybe_decimals(column),
                _unclear_times(column),
                _unclear_dates(column),
                _date_numbers(column),
            ]
        notices += [_lists(column), _spellings(column)]
    noticed = {notice.column for notice in notices if notice and notice.kind == "missing code"}
    notices += [_lone_values(column) for column in table.columns if column.name not in noticed]
    return tuple(filter(None, [_counts(table), *notices]))


def _codes_set_aside(table: Table) -> Iterator[Notice]:
    """One notice for all the columns that share their codes."""
    groups = defaultdict(list)
    for column in table.columns:
        if column.strays and (words := _code_words(column) & set(_used_labels(column.strays))):
            labels = dict(column.value_labels)
            found = (code for code in column.missing_codes if code_word(column, code) in words)
            groups[tuple(_code_text(code, labels.get(code, "")) for code in found)].append(column)
    for texts, (first, *others) in groups.items():
        cells = sum(len(_stray_rows(c, _code_words(c))) for c in (first, *others))
        names = [column.name for column in (first, *others)]
        message = (
            f"{listed(texts[:_MOST_CODES], len(texts))} {'is' if len(texts) == 1 else 'are'} taken "
            f"for “not known”, and counted as missing: {counted(cells, 'cell')} in "
            f"{'columns' if others else 'column'} {quoted(names)}."
        )
        rows = _stray_rows(first, _code_words(first))
        yield Notice("codes set aside", first.name, message, rows, others=tuple(names[1:]))


def _code_text(code: float, label: str) -> str:
    number = format_number(code)
    label = label.removeprefix(number).strip()
    return f"{number} ({label})" if label else number


def _code_words(column: Column) -> set[str]:
    return {code_word(column, code) for code in column.missing_codes}


def _stray_rows(column: Column, words: Collection[str]) -> Ints:
    assert column.strays is not None
    codes = [code for code, word in enumerate(column.strays.labels) if word in words]
    return np.flatnonzero(np.isin(column.strays.values, codes))


def _strays(column: Column) -> Notice | None:
    codes = _code_words(column) | (NONE if column.type == "numeric" else set())
    words = [w for w in _used_labels(column.strays) if w not in codes] if column.strays else []
    if not words:
        return None
    rows = _stray_rows(column, set(words))
    noun = "date" if column.type == "date" else "time" if column.is_time else "number"
    if any(abs(read_number(word, ".")[0]) > LARGEST for word in words[:_ROWS_LISTED]):
        noun = f"number within ±{LARGEST:g}"
    first = ", ".join(str(row + 1) for row in rows[:_ROWS_LISTED])
    message = (
        f'Column "{column.name}" has {counted(len(rows), "cell")} with no {noun}, counted as '
        f"missing: {quoted(words)} in {'row' if len(rows) == 1 else 'rows'} {first}"
        f"{', …' if len(rows) > _ROWS_LISTED else '.'}"
    )
    return Notice("strays", column.name, message, rows, tuple(words))


def _maybe_zero(column: Column) -> Notice | None:
    if column.type != "numeric" or not column.strays:
        return None
    if not (words := sorted(NONE.intersection(_used_labels(column.strays)))):
        return None
    rows = _stray_rows(column, words)
    message = (
        f'Column "{column.name}" has {quoted(words)} in {counted(len(rows), "cell")}, counted as '
        "missing. If that means 0, read it so."
    )
    return Notice("maybe zero", column.name, message, rows, tuple(words))


def _maybe_missing(column: Column) -> Notice | None:
    """Only where it was the reading's own choice to keep the word."""
    kept = column.reading.kept if column.reading and not column.is_ordered else ()
    words = [word for word in kept if word in NOT_AVAILABLE and word in column.code_of]
    rows = (
        np.flatnonzero(np.isin(column.values, [column.code_of[w] for w in words]))
        if words
        else NO_ROWS
    )
    if not len(rows):
        return None
    message = (
        f'Column "{column.name}" has {quoted(words)} in {counted(len(rows), "row")}, kept as a '
        "value. If it means “not available”, treat it as missing."
    )
    return Notice("maybe missing", column.name, message, rows, tuple(words))


def _maybe_decimals(column: Column) -> Notice | None:
    labels = column.labels if column.type == "categorical" and not column.value_labels else ()
    pairs = [label for label in spread(labels) if _PAIR.fullmatch(label)]
    if not pairs or not all(map(is_number, spread(labels))) or holds_lists(column):
        return None
    message = (
        f'Column "{column.name}" is kept as typed, because "{pairs[0]}" could be a list of two '
        "answers. If so, split it. If it is a fraction, make the column numeric."
    )
    return Notice("maybe decimals", column.name, message, NO_ROWS, fitting_type="numeric")


def _unclear_times(column: Column) -> Notice | None:
    sample = spread(column.labels)
    if len(sample) <= FEW_VALUES or 2 * sum(map(is_time, sample)) <= len(sample):
        return None
    if (times := Times(column.labels)).minutes_first is not None:
        return None
    message = (
        f'Column "{column.name}" is kept as typed, because "{times.short_example}" could be '
        "minutes and seconds, or hours and minutes. Choose one to mine it as times."
    )
    return Notice("unclear times", column.name, message, NO_ROWS, ways=("minutes", "hours"))


def _far_off(column: Column) -> Iterator[float]:
    """Values that repeat at either end of a column and stand alone, far from all others."""
    values, (low, high) = column.values, column.extent
    for sign, end in ((1, low), (-1, high)):
        # A few values usually show that the gap is too short, which spares the sorting.
        gaps = np.abs(values[:_FIRST_VALUES] - end)
        is_near = ((gaps > 0) & (gaps < (high - low) * _SPANS_AWAY / (_SPANS_AWAY + 1))).any()
        if (is_near and not _is_code_like(end)) or np.count_nonzero(values == end) < 2:
            continue
        inwards = np.unique(values[~np.isnan(values)])[::sign]
        # A survey can have several codes side by side, such as 97, 98 and 99.
        for count in range(min(_MOST_CODES, len(inwards) - _FEWEST_OTHERS), 0, -1):
            if _stand_apart(inwards[:count].tolist(), inwards[count:]):
                yield from inwards[:count].tolist()
                break


def _stand_apart(codes: list[float], others: Floats) -> bool:
    nearest, farthest = float(others[0]), float(others[-1])
    gap, span = abs(nearest - codes[-1]), abs(farthest - nearest)
    if not _is_code_like(codes[0]):
        is_lone_integer = len(codes) == 1 and codes[0].is_integer()
        is_far = bool(gap > max(1, _SPANS_AWAY * span))
        return is_lone_integer and len(others) > _FEWEST_OTHERS + 1 and is_far
    if not all(_is_code_like(code) or abs(code - codes[0]) < _MOST_CODES for code in codes):
        return False
    is_lone_negative = max(codes) < 0 <= others.min() and gap > max(
        1 if codes[0].is_integer() else 0.5, 2 * span / len(others)
    )
    return bool((gap > span / 2 and gap > 1) or is_lone_negative)


def _is_code_like(value: float) -> bool:
    is_negative_code = value < 0 and (
        value.is_integer() or format_number(value) in ("-0.99", "-0.999")
    )
    return is_negative_code or is_written_as_code(value)


def _missing_code(column: Column, code: float) -> Notice | None:
    rows, token = np.flatnonzero(column.values == code), format_number(code)
    if len(rows) == len(column.values) - column.missing:
        return None
    message = (
        f'Column "{column.name}" holds {token} in {counted(len(rows), "row")}, far from its other '
        "values. If that is a code for “not known”, treat it as missing."
    )
    return Notice("missing code", column.name, message, rows, (token,))


def _mixed(column: Column) -> Notice | None:
    if column.type == "ordinal" or column.value_labels:
        return None
    if not any(map(is_number, spread(column.labels, 50))) or holds_lists(column):
        return None
    numeric = np.array([is_number(label) for label in column.labels])
    rows = np.flatnonzero(np.append(~numeric, False)[column.values])
    if not 0 < len(rows) <= column.label_counts[numeric].sum():
        return None
    words = [column.labels[code] for code in np.unique(column.values[rows])]
    message = (
        f'Column "{column.name}" mixes numbers with {counted(len(rows), "other cell")} '
        f"({quoted(words)}), so it is read as {column.type}. Make it numeric to mine it as ranges."
    )
    return Notice("mixed", column.name, message, rows, fitting_type="numeric")


def _unclear_dates(column: Column) -> Notice | None:
    if not column.labels or not all(map(looks_like_date, spread(column.labels))):
        return None
    if (word := Dates(column.labels).doubtful) is None:
        return None
    message = (
        f'Column "{column.name}" is kept as typed, because "{word}" could have the day or the '
        "month first. To mine it as dates, choose the order in the reading options."
    )
    return Notice("unclear dates", column.name, message, np.flatnonzero(column.known))


def _date_numbers(column: Column) -> Notice | None:
    """Many values in the narrow span of some dates suggest them."""
    if column.type != "numeric":
        return None
    low, high = column.extent
    if _RECENT_SERIAL_DAYS[0] <= low <= high <= _RECENT_SERIAL_DAYS[1]:
        kind, fits = "a spreadsheet's day numbers", (column.values % 10 > 0).sum() > 20
    elif _COMPACT_DATES[0] <= low <= high <= _COMPACT_DATES[1]:
        month_and_day = np.divmod(column.values[column.known] % 10_000, 100)
        kind = f"dates such as {format_number(low)}"
        fits = all(
            np.isin(part, np.arange(1, last + 1)).all()
            for part, last in zip(month_and_day, (12, 31), strict=True)
        )
    else:
        return None
    message = f'Column "{column.name}" may hold {kind}. If so, make it a date column.'
    return (
        Notice("date numbers", column.name, message, NO_ROWS, fitting_type="date") if fits else None
    )


def _lists(column: Column) -> Notice | None:
    if not holds_lists(column):
        return None
    example = min(spread(column.labels), key=lambda label: (label.isalnum(), abs(len(label) - 20)))
    message = (
        f'Column "{column.name}" holds lists, such as {quoted([example])}. To find rules about '
        "their items, split it into a yes/no column for each."
    )
    return Notice("lists", column.name, message, NO_ROWS)


def _spellings(column: Column) -> Notice | None:
    if column.type != "categorical" or len(column.labels) > _MOST_LABELS_COMPARED:
        return None
    if not (unified := unified_spellings(column)):
        return None
    usual = next(iter(unified.values()))
    twins = sorted(
        [usual, *(label for label, same in unified.items() if same == usual)],
        key=column.code_of.__getitem__,
    )
    message = (
        f'Column "{column.name}" has values that differ only in spelling ({quoted(twins)}). '
        "They count as different values until they are unified."
    )
    rows = np.flatnonzero(np.isin(column.values, [column.code_of[label] for label in unified]))
    return Notice("spellings", column.name, message, rows)


def _lone_values(column: Column) -> Notice | None:
    if not len(rows := lone_rows(column)):
        return None
    tokens = tuple(map(column.format, np.unique(column.values[rows])))
    others = np.delete(column.values, rows)
    low, high = (column.format(end(others)) for end in (np.nanmin, np.nanmax))
    message = (
        f'Column "{column.name}" holds {listed(tokens[:_MOST_CODES], len(tokens))} in '
        f"{counted(len(rows), 'row')}, though all the others lie from {low} to {high}. "
        "If that cannot be right, treat it as missing."
    )
    return Notice("lone values", column.name, message, rows, tokens)


def _counts(table: Table) -> Notice | None:
    """A table of frequencies has each combination of its categories once, and one whole number."""
    columns = [column for column in table.columns if column.type != "text"]
    if table.rows > _MOST_COMBINATIONS or len(columns) < 3:
        return None
    if sum(len(np.unique(c.values)) > _MOST_CODED_LEVELS for c in columns[:9] if c.is_ordered) > 2:
        return None  # only the counts and the row numbers have many values
    if columns[0].type == "numeric" and (np.diff(columns[0].values) == 1).all():
        del columns[0]  # row numbers
    sizes = {column: len(np.unique(column.values)) for column in columns}
    numeric = [column for column in reversed(columns) if column.type == "numeric"]
    if (counts := max(numeric, key=sizes.__getitem__, default=None)) is None:
        return None
    factors = [column for column in columns if column is not counts]
    if len(factors) < 2 or any(c.is_ordered and sizes[c] > _MOST_CODED_LEVELS for c in factors):
        return None
    # Combinations without a case are often left out.
    if math.prod(sizes[column] for column in factors) > 1.5 * table.rows:
        return None
    combinations = np.unique([column.values for column in factors], axis=1)
    are_whole = ((counts.values >= 0) & (counts.values % 1 == 0)).all()
    if combinations.shape[1] < table.rows or not are_whole or counts.values.sum() <= table.rows:
        return None
    # The measurements of a designed experiment lie closer together than frequencies do.
    if counts.values.std() < counts.values.mean() / 3:
        return None
    message = (
        f'Each combination of the other columns has one row, so "{counts.name}" may say how many '
        "cases it stands for. If so, count the rows by it."
    )
    return Notice("counts", counts.name, message, NO_ROWS)


def _used_labels(column: Column) -> list[str]:
    return [column.labels[code] for code in np.flatnonzero(column.label_counts)]
