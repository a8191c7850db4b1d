"""What the table's owner already knows: copies, recodes, and totals with their parts.

All of it is told from the values of a sample of the rows. A few rows may break a relation, as
typing errors do, but a link that is merely strong is not one: that may be the finding.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from narm_core.caching import once_for_each
from narm_core.redundancy.formulas import formulas_among
from narm_core.redundancy.recodes import LEAST_EVIDENCE, Recodes
from narm_core.stats.ranks import midranks
from narm_core.stats.sampling import spaced_rows
from narm_core.table.design.guess import design_of
from narm_core.table.table import Column, Table
from narm_core.table.words import listed

_SAMPLE = 2000
_CELLS_COMPARED = 4e8
_FEWEST_ROWS = 200
_NAMES_SHOWN = 6
_IN_STEP = 0.95


Kind: TypeAlias = Literal["copy", "recode", "blanks", "total", "product", "growth"]


class Relation(NamedTuple):
    kind: Kind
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
            "growth": f"{self.column} and {sources} only both grow, or shrink, with time",
            "recode": f"{self.column} follows from {sources}",
            "blanks": f"{self.column} follows from whether {sources} is known",
            "total": f"{self.column} adds up from {sources}",
            "product": f"{self.column} is a product or ratio of {sources}",
        }[self.kind]


@once_for_each
def known_relations(table: Table) -> tuple[Relation, ...]:
    return tuple(_relations(table))


def relatives(relations: Sequence[Relation], names: Collection[str]) -> set[str]:
    """The other columns that are bound to any of `names` by definition.

    Two parts of one total are not: how they go together is a matter of fact.
    """
    found: set[str] = set()
    for relation in (relation for relation in relations if relation.kind != "growth"):
        if relation.column in names:
            found.update(relation.sources)
        elif not relation.columns.isdisjoint(names):
            found.add(relation.column)
    for relation in relations:
        if relation.kind == "copy" and not relation.columns.isdisjoint(found):
            found |= relation.columns
    return found - set(names)


def tied_to(table: Table, names: Collection[str]) -> frozenset[str]:
    """The columns that a formula of the recipe, or the calendar, ties to any of `names`."""
    return frozenset().union(*(table.column(n).tied for n in names if n in table.by_name))


def restating(table: Table, names: Collection[str]) -> set[str]:
    """The names, and every column that is bound to them, whether that was found or declared."""
    return {*names, *relatives(known_relations(table), names), *tied_to(table, names)}


def recodes_in(table: Table) -> list[tuple[str, str]]:
    """Each source with a column that is only bands of it, or a copy. A copy is there both ways."""
    pairs = [(r.kind, r.sources[0], r.column) for r in known_relations(table)]
    recodes = [(source, column) for kind, source, column in pairs if kind in ("copy", "recode")]
    return recodes + [(column, source) for kind, source, column in pairs if kind == "copy"]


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
    # Most items of a shop are in none of these baskets, and pairs of them would take gigabytes.
    sampled = (column.take(rows) for column in usable)
    columns = [
        c for c in sampled if c.is_ordered or c.missing or c.label_counts.max(initial=0) < len(rows)
    ]
    if len(rows) < LEAST_EVIDENCE or len(columns) < 2:
        return
    recodes = Recodes(columns)
    follows = recodes.matrix()
    pairs, copied = np.argwhere(follows).tolist(), set[int]()
    for first, second in pairs:
        if first < second and follows[second, first] and second not in copied:
            copied.add(second)
            pair = table.column(columns[first].name), table.column(columns[second].name)
            kind: Kind = "growth" if _only_both_grow(table, *pair) else "copy"
            yield Relation(kind, pair[1].name, (pair[0].name,))
    for source, target in pairs:
        if not follows[target, source] and copied.isdisjoint((source, target)):
            yield Relation("recode", columns[target].name, (columns[source].name,))
    for source, target in recodes.told_by_blanks():
        yield Relation("blanks", columns[target].name, (columns[source].name,))
    numbers = [c for n, c in enumerate(columns) if c.type == "numeric" and n not in copied]
    for is_product, column, sources in formulas_among(numbers):
        yield Relation("product" if is_product else "total", column, sources)


def _only_both_grow(table: Table, one: Column, other: Column) -> bool:
    """Whether two series rise or fall with time, though their steps do not go together."""
    design = design_of(table)
    if not (design.is_series and one.type == other.type == "numeric"):
        return False
    rows = design.order[(one.known & other.known)[design.order]][:_SAMPLE]
    pair = np.array([one.values[rows], other.values[rows]])
    if len(rows) < LEAST_EVIDENCE or not np.ptp(np.diff(pair), axis=1).all():
        return False
    with_time = np.corrcoef(midranks(pair[0]), np.arange(len(rows)))[0, 1]
    # A copy may be the other's logarithm.
    first, second = ([s, np.log(s)] if s.min() > 0 else [s] for s in pair)
    with np.errstate(invalid="ignore", divide="ignore"):
        steps = np.corrcoef(np.diff(first), np.diff(second))[: len(first), len(first) :]
    return bool(abs(with_time) > _IN_STEP and np.nanmax(np.abs(steps)) < _IN_STEP)
