"""Which columns would only explain each other by their definition."""

import sys
from collections.abc import Iterable, Mapping
from itertools import product
from typing import TypeAlias

from narm_core.table.formulas.interpreter import function_name
from narm_core.table.formulas.neighbours import NEIGHBOURLY
from narm_core.table.formulas.syntax import Node, parse

Span: TypeAlias = tuple[str, int, int]
"""A column, and a range of distances from a row: 0 is the row itself, -1 the one before."""

_MOST_SPANS = 200


def ties(formulas: Mapping[str, str]) -> dict[str, set[str]]:
    """Two columns are tied if one is made of all the cells that the other is made of.

    So price per carat is tied to the price and to its logarithm, but tomorrow's rain is not tied
    to today's, nor are two rates tied by having one denominator.
    """
    cells: dict[str, list[Span]] = {}
    partners: dict[str, set[str]] = {}
    for name, formula in formulas.items():
        tree = parse(formula)
        for node in tree.walk():
            if node.kind == "column":
                cells.setdefault(node.word, [(node.word, 0, 0)])
        cells[name] = _cells(tree, cells)
    for name, other in product(formulas, cells):
        if name != other and (
            _within(cells[other], cells[name]) or _within(cells[name], cells[other])
        ):
            partners.setdefault(name, set()).add(other)
            partners.setdefault(other, set()).add(name)
    return partners


def _cells(node: Node, known: Mapping[str, list[Span]]) -> list[Span]:
    if node.kind == "column":
        return known[node.word]
    spans = [span for argument in node.arguments for span in _cells(argument, known)]
    if function := NEIGHBOURLY.get(function_name(node)):
        typed = [n.word for part in node.arguments[1:2] for n in part.walk() if n.kind == "number"]
        rows = int(float(typed[0].rstrip("%"))) if typed else 1
        spans = [
            (name, first + nearest, last + farthest)
            for (name, first, last), (nearest, farthest) in product(spans, function.reach(rows))
        ]
    if (end := function_name(node)) in ("first", "last") and node.arguments:
        # A group's first row is not its last.
        spans = [(f"{name}\0{end}", a, b) for name, a, b in _cells(node.arguments[0], known)]
    merged = _merged(spans)
    # Each change of a change can double them, so the gaps are given up at some point.
    return merged if len(merged) <= _MOST_SPANS else _merged(merged, gap=sys.maxsize)


def _merged(spans: Iterable[Span], gap: int = 1) -> list[Span]:
    merged: list[Span] = []
    for name, first, last in sorted(spans):
        if merged and merged[-1][0] == name and first <= merged[-1][2] + gap:
            merged[-1] = (name, merged[-1][1], max(last, merged[-1][2]))
        else:
            merged.append((name, first, last))
    return merged


def _within(inner: list[Span], outer: list[Span]) -> bool:
    return bool(inner) and all(
        any(name == other and low <= first and last <= high for other, low, high in outer)
        for name, first, last in inner
    )
