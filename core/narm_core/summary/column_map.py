"""The answer to "show me around": families of columns, their links, and the doubtful data."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from narm_core.inference.targets import is_asked
from narm_core.mining import space_for
from narm_core.redundancy.definitions import definitions_of
from narm_core.redundancy.families import Associations
from narm_core.results import Result, Run
from narm_core.rules.rule import columns_of
from narm_core.table.dataset import Dataset
from narm_core.table.notices import Notice
from narm_core.table.words import counted, joined, listed
from narm_core.templates.space import Space

_IN_A_FAMILY = 0.4
"""The least mean strength between the two halves of a family."""
_WORTH_A_LINK = 0.15
_LINKS_OF_A_FAMILY, _MOST_LINKS = 2, 30
_DEGREES = ((0.7, "strongly"), (0.4, "moderately"), (1e-9, "weakly"), (0.0, "in some rows"))
_NAMED, _MOST_LINES = 12, 30
_DOUBTS = {
    "strays": "words among the numbers, counted as missing",
    "codes set aside": "codes for “not known”, counted as missing",
    "missing code": "a number that may stand for “not known”",
    "maybe missing": "a word that may stand for “not known”",
    "maybe zero": "a sign that may stand for zero",
    "maybe decimals": "lists that may be numbers with a decimal comma",
    "mixed": "both numbers and words",
    "date numbers": "numbers that may be dates",
    "lists": "several values in one cell",
    "spellings": "one value in several spellings",
    "lone values": "values far from all the others",
    "counts": "numbers that may count the cases of each row",
    "till lines": "rows that may be the lines of baskets",
}
"""Other kinds of notice go by their own names."""


class Link(NamedTuple):
    one: str
    other: str
    strength: float
    """From 0 to 1; see `Associations`. It is 0 where only a rule or a definition links the two."""
    sign: int

    @property
    def text(self) -> str:
        degree = next(word for least, word in _DEGREES if self.strength >= least)
        words = {1: "rises {} with {}", -1: "falls {} as {} rises", 0: "goes {} with {}"}
        return f"{self.one} {words[self.sign].format(degree, self.other)}"


@dataclass(frozen=True)
class ColumnMap:
    families: tuple[tuple[str, ...], ...]
    """The largest first, and in each its most central column."""
    links: tuple[Link, ...]
    """For two families, the closest pair of their columns. The strongest first."""
    loose: tuple[Link, ...]
    """Each column that is in no family, with the one that it is closest to."""
    alone: tuple[str, ...]
    """Those with no clear link."""
    definitions: tuple[str, ...]
    notices: tuple[Notice, ...]

    @property
    def lead(self) -> str:
        grouped, count = sum(map(len, self.families)), len(self.families)
        columns = grouped + len(self.loose) + len(self.alone)
        if not count:
            pairs = "Some go together weakly." if self.loose else "No two are clearly linked."
            return f"The {columns:,} columns form no families. {pairs}"
        which = f"All {columns:,}" if grouped == columns else f"{grouped:,} of the {columns:,}"
        families = "one family" if count == 1 else f"{count:,} families"
        verb = "have" if self.alone[1:] else "has"
        alone = f" {len(self.alone):,} {verb} no clear link to any other."
        return f"{which} columns form {families}, within which they move together." + alone * bool(
            self.alone
        )

    @cached_property
    def family_of(self) -> dict[str, int]:
        return {name: number for number, family in enumerate(self.families) for name in family}

    def about(self, name: str) -> str:
        """A sentence on how a column, or its family, is linked to others."""
        own = self.family_of.get(name)
        links = [k for k in self.links if own in (self.family_of[k.one], self.family_of[k.other])]
        links += [link for link in self.loose if link.one == name]
        if links:
            return "; ".join(link.text for link in links[:_LINKS_OF_A_FAMILY]) + "."
        subject = name if own is None else f"The family of {name}"
        return f"{subject} has no clear link to another."

    @property
    def sections(self) -> list[tuple[str, list[str]]]:
        """Titles with their lines, for a report or a terminal. Long ones are cut short.

        A notice is told without its message, which quotes cells.
        """
        pairs = {frozenset(link[:2]): link.text for link in reversed(self.loose)}
        sections = {
            "Families of columns that move together": [*map(_named, self.families)],
            "Links between the families": [link.text for link in self.links],
            "In no family": [*reversed(pairs.values())],
            "No clear link to another column": [_named(self.alone)] * bool(self.alone),
            "True by definition": list(self.definitions),
            "Doubtful data": [f"{n.column}: {_DOUBTS.get(n.kind, n.kind)}" for n in self.notices],
        }
        return [(title, shortened(lines)) for title, lines in sections.items() if lines]

    @property
    def lines(self) -> list[str]:
        parts = ([f"{title}:", *(f"  {line}" for line in lines)] for title, lines in self.sections)
        return [self.lead, *chain.from_iterable(parts)]

    def entry(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "families": self.families,
            "links": [link._asdict() for link in self.links],
            "loose": [link._asdict() for link in self.loose],
            "alone": self.alone,
            "definitions": self.definitions,
            "doubtful": [{"column": n.column, "kind": n.kind} for n in self.notices],
        }


def _named(names: tuple[str, ...]) -> str:
    return listed(names[:_NAMED], len(names)) if names[_NAMED:] else joined(names)


def shortened(lines: list[str], most: int = _MOST_LINES) -> list[str]:
    more = len(lines) - most
    return lines[:most] + [f"and {counted(more, 'other')}"] * (more > 0)


def _is_unasked(space: Space, result: Result) -> bool:
    is_auto = result.settings.algorithm == "auto"
    return is_auto and not is_asked(space) and not space.question.columns


def has_map(run: Run) -> bool:
    """Whether it is Auto's answer to no question."""
    return _is_unasked(space_for(run.dataset.table, run.scheme, run.result.settings), run.result)


def map_of(run: Run) -> ColumnMap | None:
    space = space_for(run.dataset.table, run.scheme, run.result.settings)
    return map_in(run.dataset, space, run.result)


def map_in(dataset: Dataset, space: Space, result: Result) -> ColumnMap | None:
    """Of the columns that a run used, but for those that may only number the rows."""
    if not _is_unasked(space, result):
        return None
    table = dataset.table
    definitions = definitions_of(table, list(space.by_name))
    found, names = definitions.associations, [n for n in space.by_name if n not in space.numbering]
    families = found.families(_IN_A_FAMILY, set(names))
    grouped = {name for family in families for name in family}
    places = [found.place[name] for name in names]
    closest = [
        _closest(found, [found.place[name]], places) for name in names if name not in grouped
    ]
    # A rule or a definition may hold what does not show in the columns as wholes.
    relations = (r for r in definitions.relations if r.kind != "growth")
    pairs: list[tuple[str, ...]] = [(r.column, r.sources[0]) for r in relations]
    pairs += [p for rule in reversed(result.rules) for p in product(*map(columns_of, rule.key))]
    partners = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
    closest = [k if k.strength else Link(k.one, partners.get(k.one, ""), 0.0, 0) for k in closest]
    loose = [link for link in closest if link.other]
    return ColumnMap(
        tuple(map(tuple, families)),
        tuple(_links(found, families)),
        tuple(sorted(loose, key=lambda link: -link.strength)),
        tuple(link.one for link in closest if not link.other),
        tuple(definitions.texts(table)),
        tuple(
            replace(notice, column=used[0])
            for notice in dataset.notices
            if (used := [n for n in (notice.column, *notice.others) if n in space.by_name])
        ),
    )


def _closest(found: Associations, some: list[int], others: list[int]) -> Link:
    block = found.strengths[np.ix_(some, others)]
    row, column = np.unravel_index(block.argmax(), block.shape)
    one, other = found.names[some[row]], found.names[others[column]]
    strength = round(float(block[row, column]), 3)
    return Link(one, other, strength, found.sign(one, other) if strength else 0)


def _links(found: Associations, families: list[list[str]]) -> list[Link]:
    """Each family's few strongest."""
    if len(families) < 2:
        return []
    places = [[found.place[name] for name in family] for family in families]
    order, sizes = np.concatenate(places), np.array(list(map(len, places)))
    starts = np.cumsum(sizes) - sizes
    best = np.maximum.reduceat(found.strengths[np.ix_(order, order)], starts)
    best = np.maximum.reduceat(best, starts, axis=1)
    np.fill_diagonal(best, 0)
    nearest = np.argsort(-best, axis=1, kind="stable")[:, :_LINKS_OF_A_FAMILY].tolist()
    pairs = sorted({(min(a, b), max(a, b)) for a, each in enumerate(nearest) for b in each})
    pairs = sorted((p for p in pairs if best[p] >= _WORTH_A_LINK), key=lambda pair: -best[pair])
    return [_closest(found, places[a], places[b]) for a, b in pairs[:_MOST_LINKS]]
