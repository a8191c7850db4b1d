"""What the table's owner already knows: copies, recodes, and totals with their parts.

All of it is told from the values of a sample of the rows. A few rows may break a relation, as
typing errors do, but a link that is merely strong is not one: that may be the finding.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from narm_core.answer.formulas import formulas_among
from narm_core.answer.levels import is_measured, midranks, spaced_rows
from narm_core.arrays import Codes, Floats
from narm_core.table.table import Column, Table
from narm_core.table.words import listed

_SAMPLE = 2000
_CELLS_COMPARED = 4e8
_FEWEST_ROWS = 200
_LEAST_EVIDENCE = 15
"""Differences between neighbours that unrelated columns would show."""
_STRAY_SHARE = 0.02
_EVIDENCE_FOR_A_BAND = 5
_MOST_CODES = 50
_IN_STEP = 0.99
_NAMES_SHOWN = 6
_DAY = 86_400


class Relation(NamedTuple):
    kind: Literal["copy", "recode", "total", "product"]
    column: str
    sources: tuple[str, ...]
    """The columns from which `column` can be worked out."""

    @property
    def columns(self) -> frozenset[str]:
        return frozenset((self.column, *self.sources))

    @property
    def text(self) -> str:
        sources = listed(self.sources[:_NAMES_SHOWN], len(self.sources))
        return {
            "copy": f"{self.column} says the same as {sources}",
            "recode": f"{self.column} follows from {sources}",
            "total": f"{self.column} adds up from {sources}",
            "product": f"{self.column} is a product or ratio of {sources}",
        }[self.kind]


_KNOWN: WeakKeyDictionary[Table, tuple[Relation, ...]] = WeakKeyDictionary()


def known_relations(table: Table) -> tuple[Relation, ...]:
    """Worked out once for each table."""
    if table not in _KNOWN:
        _KNOWN[table] = tuple(_relations(table))
    return _KNOWN[table]


def relatives(relations: Sequence[Relation], names: Collection[str]) -> set[str]:
    """The other columns that are bound to any of `names` by definition.

    Two parts of one total are not: how they go together is a matter of fact.
    """
    found: set[str] = set()
    for relation in relations:
        if relation.column in names:
            found.update(relation.sources)
        elif not relation.columns.isdisjoint(names):
            found.add(relation.column)
    for relation in relations:
        if relation.kind == "copy" and not relation.columns.isdisjoint(found):
            found |= relation.columns
    return found - set(names)


def restates(relations: Sequence[Relation], left: Collection[str], right: Collection[str]) -> bool:
    """Whether a rule between these columns leans on a definition."""
    used = {*left, *right}
    return not relatives(relations, right).isdisjoint(left) or any(
        len(relation.columns & used) > 2 and not relation.columns.isdisjoint(right)
        for relation in relations
    )


def _relations(table: Table) -> Iterator[Relation]:
    usable = [column for column in table.columns if column.type != "text"]
    size = int(np.clip(_CELLS_COMPARED / max(1, len(usable)) ** 2, _FEWEST_ROWS, _SAMPLE))
    # Shuffled, so that rows are neighbours only through the column by which they are sorted.
    rows = np.random.default_rng(0).permutation(spaced_rows(np.ones(table.rows, bool), size))
    columns = [column.take(rows) for column in usable]
    if len(rows) < _LEAST_EVIDENCE or len(columns) < 2:
        return
    follows = _Dependence(columns).matrix()
    copied: set[int] = set()
    for first, second in np.argwhere(np.triu(follows & follows.T)).tolist():
        if second not in copied:
            copied.add(second)
            yield Relation("copy", columns[second].name, (columns[first].name,))
    for source, target in np.argwhere(follows & ~follows.T).tolist():
        if copied.isdisjoint((source, target)):
            yield Relation("recode", columns[target].name, (columns[source].name,))
    numbers = [c for n, c in enumerate(columns) if c.type == "numeric" and n not in copied]
    for is_product, column, sources in formulas_among(numbers):
        yield Relation("product" if is_product else "total", column, sources)


class _Dependence:
    """Sort the rows by one column. Another follows from it if it then hardly ever changes."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._codes = np.array([_codes(column.values, column.known) for column in columns]).T.copy()
        counts = [np.bincount(codes[codes >= 0]) for codes in self._codes.T]
        self._levels = np.array([len(count) for count in counts])
        self._is_labelled = np.array([not is_measured(column) for column in columns])
        self._unlike = np.array([1 - np.square(c / max(1, c.sum())).sum() for c in counts])
        """The chance that two rows differ."""

    def matrix(self) -> np.ndarray:
        """[source, target]"""
        follows = np.array([self._following(number) for number in range(len(self._columns))])
        np.fill_diagonal(follows, False)
        return follows

    def _following(self, number: int) -> np.ndarray:
        source, codes = self._columns[number], self._codes[:, number]
        if not is_measured(source):
            return self._constant_within(codes)
        follows = self._in_bands_or_in_step(number)
        # Numbers that stand for labels, in any order.
        coded = self._is_labelled & (self._levels == self._levels[number])
        if coded.any() and self._levels[number] <= _MOST_CODES:
            follows |= coded & self._constant_within(codes)
        if source.type == "date":
            for part in _date_parts(source.values[source.known]):
                codes = np.full(len(codes), -1, np.int32)
                codes[source.known] = part
                follows |= self._constant_within(codes)
        return follows

    def _neighbours(self, codes: Codes, *, alike: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each column's steps between neighbouring rows, and where both cells are known."""
        order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
        before, after = order[:-1], order[1:]
        if alike:
            same = codes[before] == codes[after]
            before, after = before[same], after[same]
        first, second = self._codes[before], self._codes[after]
        known = (first >= 0) & (second >= 0)
        return (second - first) * known, known

    def _constant_within(self, codes: Codes) -> np.ndarray:
        steps, known = self._neighbours(codes, alike=True)
        expected = known.sum(axis=0) * self._unlike
        strays = np.count_nonzero(steps, axis=0)
        constant: np.ndarray = (expected >= _LEAST_EVIDENCE) & (strays <= _STRAY_SHARE * expected)
        return self._varying(codes, constant)

    def _varying(self, codes: Codes, follows: np.ndarray) -> np.ndarray:
        """A column that is constant wherever the source is known does not follow from it."""
        for target in np.flatnonzero(follows):
            values = self._codes[(codes >= 0) & (self._codes[:, target] >= 0), target]
            follows[target] = len(values) - np.bincount(values).max() >= _LEAST_EVIDENCE / 2
        return follows

    def _in_bands_or_in_step(self, number: int) -> np.ndarray:
        codes = self._codes[:, number]
        steps, known = self._neighbours(codes, alike=False)
        expected, edges = known.sum(axis=0) * self._unlike, self._levels - 1
        changes = np.count_nonzero(steps, axis=0)
        follows: np.ndarray = changes - edges <= _STRAY_SHARE * expected
        follows &= expected >= np.maximum(_LEAST_EVIDENCE, _EVIDENCE_FOR_A_BAND * edges)
        rises = np.count_nonzero(steps > 0, axis=0)
        one_way = np.minimum(rises, changes - rises) <= _STRAY_SHARE * changes
        one_way &= (changes >= _LEAST_EVIDENCE) & ~self._is_labelled
        for target in np.flatnonzero(one_way & ~follows):
            both = (codes >= 0) & (self._codes[:, target] >= 0)
            ranks = [midranks(values[both] * 1.0) for values in (codes, self._codes[:, target])]
            follows[target] = np.abs(np.corrcoef(ranks)).min() >= _IN_STEP
        return self._varying(codes, follows)


def _codes(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    codes = np.full(len(values), -1, np.int16)
    codes[known] = np.unique(values[known], return_inverse=True)[1]
    return codes


def _date_parts(seconds: Floats) -> Iterator[np.ndarray]:
    """The hour, the weekday, the month and the day of the month."""
    days = (seconds // _DAY).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    yield seconds % _DAY // 3600
    yield days.astype(np.int64) % 7
    yield months.astype(np.int64) % 12
    yield (days - months).astype(np.int64)
