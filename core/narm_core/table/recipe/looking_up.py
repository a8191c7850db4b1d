"""Columns from another table, for the rows that have the same key."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.table.conversion import converted
from narm_core.table.options import ReadOptions
from narm_core.table.parsing.numerals import Numerals
from narm_core.table.rereading import read_anew, reading_of
from narm_core.table.table import MISSING_CODE, Column, Table
from narm_core.table.words import counted, loosely, quoted

_NONE = -1
_EXAMPLES = 3
_MOST_KEYS_GUESSED = 6


@dataclass(frozen=True, eq=False)
class Match:
    """Which rows of two tables have the same key. A key with a missing cell matches nothing."""

    our_keys: tuple[Column, ...]
    their_keys: tuple[Column, ...]
    ours: Ints
    """For each row, the number of its key among the other table's distinct keys; else -1."""
    theirs: Ints

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.theirs + 1)[1:]

    @cached_property
    def _first_rows(self) -> Ints:
        rows = np.flatnonzero(self.theirs != _NONE)
        return rows[np.unique(self.theirs[rows], return_index=True)[1]]

    @cached_property
    def matched(self) -> int:
        return int(np.count_nonzero(self.ours != _NONE))

    @cached_property
    def repeated(self) -> Ints:
        """The keys that we use and that the other table has more than once."""
        used = np.bincount(self.ours + 1, minlength=len(self._sizes) + 1)[1:] > 0
        return np.flatnonzero(used & (self._sizes > 1))

    def fetched(self, column: Column, name: str) -> Column:
        """Rows are never multiplied: where rows with one key disagree, the cell is missing."""
        missing = np.nan if column.values.dtype.kind == "f" else MISSING_CODE
        values = np.full(len(self._sizes) + 1, missing, column.values.dtype)
        rows = column.known & (self.theirs != _NONE)
        keys, known = self.theirs[rows], column.values[rows]
        values[keys] = known
        values[keys[values[keys] != known]] = missing
        strays = self.fetched(column.strays, name) if column.strays else None
        offsets = column.offsets
        if offsets is not None:
            offsets = self.fetched(Column(name, "numeric", offsets), name).values
        fetched = replace(column, name=name, is_weight=False)
        return replace(fetched, values=values[self.ours], strays=strays, offsets=offsets)

    def report(self, other: str) -> list[str]:
        """Sentences on the keys that are unmatched or repeated."""
        sentences = []
        if unmatched := len(self.ours) - self.matched:
            sentences.append(
                f'No match in "{other}" for {unmatched:,} of {counted(len(self.ours), "row")}'
                f"{_such_as(self.our_keys, np.flatnonzero(self.ours == _NONE))}. "
                "They stay, with the new columns missing."
            )
        if len(self.repeated):
            sentences.append(
                f'"{other}" has more than one row for {counted(len(self.repeated), "key")}'
                f"{_such_as(self.their_keys, self._first_rows[self.repeated])}. "
                "Where such rows disagree, the new cell is missing."
            )
        return sentences


def _such_as(keys: Sequence[Column], rows: Ints) -> str:
    shown = (", ".join(key.cell(row) or "(missing)" for key in keys) for row in rows[:100].tolist())
    return f", such as {quoted(list(dict.fromkeys(shown))[:_EXAMPLES])}"


def matching(our_keys: Sequence[Column], their_keys: Sequence[Column]) -> Match:
    ours, theirs = _numbered(*_comparable(our_keys[0], their_keys[0]))
    for pair in zip(our_keys[1:], their_keys[1:], strict=True):
        our_part, their_part = _numbered(*_comparable(*pair))
        width = int(their_part.max(initial=0)) + 1
        ours, theirs = _numbered(_paired(ours, our_part, width), _paired(theirs, their_part, width))
    return Match(tuple(our_keys), tuple(their_keys), ours, theirs)


def check_match(match: Match, other: str) -> None:
    if not match.matched:
        ours, theirs = (
            _such_as(keys, np.arange(len(keys[0].values)))
            for keys in (match.our_keys, match.their_keys)
        )
        raise InputError(
            f'No row has a match in "{other}". This table has keys{ours}; that one has '
            f"keys{theirs}. Choose columns that hold the same values."
        )


def _paired(first: Ints, second: Ints, width: int) -> Ints:
    return np.where((first == _NONE) | (second == _NONE), _NONE, first * width + second)


def _numbered(ours: NDArray[Any], theirs: NDArray[Any]) -> tuple[Ints, Ints]:
    """Both as positions among their distinct values. NaN, or -1 among integers, is no value."""
    import pandas as pd

    known = ~np.isnan(theirs) if theirs.dtype.kind == "f" else theirs != _NONE
    distinct = pd.Index(pd.unique(theirs[known]))
    return distinct.get_indexer(pd.Index(ours)), distinct.get_indexer(pd.Index(theirs))


def _read_like(model: Column, column: Column) -> Column:
    """Two files can show a key differently only because one has few rows: 1.10, 08:30, 72 kg."""
    if not (model.reading and column.reading) or model.reading.notation == column.reading.notation:
        return column
    # Numbers match their other spellings by value, unless that merges keys such as 1.1 and 1.10.
    if not model.is_ordered and column.is_ordered:
        numbers = Numerals(model.labels).values(".", strict=False)
        if len(np.unique(numbers)) == len(numbers) and not np.isnan(numbers).any():
            return column
        if column.written is None or model.code_of.keys().isdisjoint(
            column.written.as_shown().words
        ):
            return column
    reading = structs.replace(reading_of(model), name=column.name, missing_codes=())
    with suppress(InputError):
        anew = read_anew(Table((column,)), ReadOptions(columns=(reading,))).columns[0]
        if anew.missing <= column.missing:
            return anew
    return column


def _comparable(ours: Column, theirs: Column) -> tuple[NDArray[Any], NDArray[Any]]:
    """A number also matches its spellings, such as 007, and a word matches in any letter case."""
    theirs = _read_like(ours, theirs)
    ours = _read_like(theirs, ours) if ours.type != theirs.type else ours
    for type in ("date", "numeric"):
        if type in (ours.type, theirs.type):
            try:
                alike = [converted(column, type, ReadOptions()) for column in (ours, theirs)]
            except InputError:
                raise InputError(
                    f'Column "{ours.name}" is {ours.type} and "{theirs.name}" is {theirs.type}, so '
                    "they cannot be matched. Choose columns that hold the same values."
                ) from None
            if not any(column.strays for column in alike):
                return alike[0].values, alike[1].values
            ours, theirs = (converted(column, "text", ReadOptions()) for column in alike)
            break
    folded: dict[str, int] = {}
    for code, label in enumerate(theirs.labels):
        folded[label.casefold()] = _NONE if label.casefold() in folded else code
    codes = [theirs.code_of.get(word, folded.get(word.casefold(), _NONE)) for word in ours.labels]
    return np.array([*codes, _NONE])[ours.values], theirs.values.astype(np.int64)


def guessed_keys(ours: Table, theirs: Table) -> list[tuple[str, str]]:
    """Few columns with the same name in both that tell the other table's rows apart."""
    their_names = {loosely(name): name for name in theirs.by_name}
    pairs = [(n, their_names[loosely(n)]) for n in ours.by_name if loosely(n) in their_names]
    glance = ours.take(np.arange(0, ours.rows, 1 + ours.rows // 5_000))

    def told_apart(keys: list[tuple[str, str]]) -> int:
        try:
            match = matching(
                [glance.column(name) for name, _ in keys], [theirs.column(n) for _, n in keys]
            )
        except InputError:
            return 0
        # A namesake that means something else, such as the year a plane was built, matches little.
        return int(match.theirs.max()) + 1 if 2 * match.matched >= glance.rows else 0

    chosen: list[tuple[str, str]] = []
    distinct = 0
    while pairs and distinct < theirs.rows and len(chosen) < _MOST_KEYS_GUESSED:
        most, best = max((told_apart([*chosen, pair]), pair) for pair in pairs)
        if most <= distinct:
            break
        chosen, distinct = [*chosen, best], most
        pairs.remove(best)
    return chosen or pairs[:1]
