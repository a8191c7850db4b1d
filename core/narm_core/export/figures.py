"""The report's plots, as SVG that both browsers and Qt can draw."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from narm_core.arrays import Ints, Mask
from narm_core.conditions import Condition
from narm_core.rules.matching import rule_rows
from narm_core.rules.measures import MEASURES, cells_of
from narm_core.rules.rule import Rule, columns_of
from narm_core.rules.scale import scale_of
from narm_core.rules.text import condition_text
from narm_core.summary.columns import Finding
from narm_core.table.table import Table
from narm_core.table.words import left_to_right

VERDICT_COLOURS = {
    "supported": "#009e73",
    "uncertain": "#56b4e9",
    "chance": "#e69f00",
    "trivial": "#8c8c8c",
    "redundant": "#cc79a7",
}
MEETING, OTHER_ROWS, INSIDE = "#2a8ccc", "#c4c9cf", "#fbe9c0"
_INK, _GRID = "#30363d", "#e3e6ea"
_LONGEST_TITLE, _LONGEST_LEVEL = 36, 14
_LETTER = 7.4
"""Pixels for one, in the widest of the usual fonts. The reader's font is not known."""
IN_A_ROW = 3


class Figure(NamedTuple):
    svg: str
    width: int
    height: int
    description: str


def _figure(shapes: Sequence[str], width: int, height: int, description: str) -> Figure:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11">'
    )
    return Figure("".join([opening, *shapes, "</svg>"]), width, height, description)


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'
    )


def _dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3.5" fill="{colour}" fill-opacity="0.75"/>'


def _words(x: float, y: float, text: str, anchor: str = "start") -> str:
    shown = escape(left_to_right("".join(sign if sign.isprintable() else " " for sign in text)))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{_INK}">{shown}</text>'


def _ends(text: str) -> Ints:
    """Where each sign ends, in letters. Chinese, Japanese and Korean signs are twice as wide."""
    return np.cumsum([1 + (east_asian_width(sign) in "WF") for sign in text])


def _fitted(text: str, letters: int) -> str:
    ends = _ends(text)
    return text if (ends <= letters).all() else text[: int(ends.searchsorted(letters))] + "…"


def finding_figures(findings: Sequence[Finding]) -> list[Figure]:
    """A bar for each level of each column, all on one scale. A row has one height."""
    labels = [_fitted(p.label, _LONGEST_LEVEL) for found in findings for p in found.points]
    left = 4 + _LETTER * max((_ends(label)[-1] for label in labels if label), default=0)
    reach, step, width = 156 - left, 15, 200
    values = [p.value for found in findings for p in found.points]
    low, high = np.nanmin([0, *values]), np.nanmax([0, *values])
    zero = left + reach * (-low / ((high - low) or 1))
    figures = []
    for number, finding in enumerate(findings):
        title = finding.column + (f" ({finding.about})" if finding.about else "")
        shapes = [_words(0, 11, _fitted(title, _LONGEST_TITLE - 2))]
        shapes.append(_box(0, 15, width - 8, 1, _GRID))
        for row, (point, text) in enumerate(zip(finding.points, finding.values, strict=True)):
            top, length = (
                20 + row * step,
                reach * np.nan_to_num(point.value / (high - low or 1)),
            )
            shapes += [
                _words(left - 4, top + 10, _fitted(point.label, _LONGEST_LEVEL), "end"),
                _box(min(zero, zero + length), top + 1, max(abs(length), 0.5), step - 4, MEETING),
                _words(max(zero, zero + length) + 3, top + 10, text.removesuffix(" points")),
            ]
        beside = findings[number - number % IN_A_ROW :][:IN_A_ROW]
        height = 24 + step * max(len(found.points) for found in beside)
        figures.append(_figure(shapes, width, height, f"{finding.column}: {finding.span}"))
    return figures


def overview(rules: Sequence[Rule]) -> Figure:
    """Support against confidence, one dot for each rule."""
    left, top, width, height = 44, 26, 490, 170
    cells = cells_of(rules)
    support, confidence = (
        np.nan_to_num(MEASURES[name].over(cells)) for name in ("support", "confidence")
    )
    reach = next(end for end in (0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1) if end >= support.max())
    shapes = [
        _words(0, 11, "Confidence: how often the rule is right"),
        _words(
            left + width / 2, top + height + 34, "Support: the share of rows it holds in", "middle"
        ),
    ]
    for share in np.linspace(0, 1, 5):
        x, y = left + share * width, top + (1 - share) * height
        shapes += [_box(left, y, width, 1, _GRID), _words(left - 8, y + 4, f"{share:.0%}", "end")]
        shapes += [_box(x, top, 1, height, _GRID)]
        shapes += [_words(x, top + height + 16, f"{share * reach:.0%}", "middle")]
    verdicts = [rule.evidence.verdict if rule.evidence else "" for rule in rules]
    xs, ys = left + support / reach * width, top + (1 - confidence) * height
    colours = [VERDICT_COLOURS.get(verdict, MEETING) for verdict in verdicts]
    # Dots on the same pixel are drawn once, and the first rules last, on top.
    shapes += reversed(dict.fromkeys(map(_dot, xs, ys, colours)))
    for row, verdict in enumerate(name for name in VERDICT_COLOURS if name in verdicts):
        x, y = left + width + 22, top + 6 + 18 * row
        shapes += [_dot(x, y, VERDICT_COLOURS[verdict]), _words(x + 10, y + 4, verdict)]
    return _figure(shapes, 640, top + height + 42, "Support against confidence for each rule")


def interval_figures(table: Table, rule: Rule) -> list[Figure]:
    """Each interval of a rule over its column's histogram, split by the rule's other side."""
    known, meets_if, meets_then = rule_rows(table, *rule.key)
    by_column: dict[str, list[Condition]] = {}
    for condition in rule.conditions:
        if condition.bounds:
            by_column.setdefault(condition.column, []).append(condition)
    concluded = columns_of(rule.consequent)
    return [
        _histogram(table, intervals, known, meets_if if name in concluded else meets_then)
        for name, intervals in by_column.items()
        if table.column(name).extent[0] < table.column(name).extent[1]
    ]


def _histogram(table: Table, intervals: list[Condition], known: Mask, other_side: Mask) -> Figure:
    top, width, height = 18, 200, 52
    stretches = [interval.bounds for interval in intervals if interval.bounds]
    bounds = [bound for stretch in stretches for bound in stretch]
    scale = scale_of(table.column(intervals[0].column), bounds)
    shapes = [
        _box(start * width, top, max((end - start) * width, 2), height, INSIDE)
        for start, end in map(scale.shares_of, stretches)
    ]
    everyone, hits = (np.bincount(scale.bar_of_row[rows]) for rows in (known, other_side))
    unit, step = (height - 4) / everyone.max(initial=1), width / scale.bars
    for counts, colour in ((everyone, OTHER_ROWS), (hits, MEETING)):
        for position, bar in enumerate(counts * unit):
            shapes.append(_box(position * step + 0.5, top + height - bar, step - 1, bar, colour))
    title = " or ".join(map(condition_text, dict.fromkeys(intervals)))
    first, last = scale.end_labels
    shapes += [
        _box(0, top + height, width, 1, _INK),
        _words(0, 11, _fitted(title, _LONGEST_TITLE)),
        _words(0, top + height + 14, first),
        _words(width, top + height + 14, last, "end"),
    ]
    return _figure(shapes, width + 1, top + height + 20, title)
