"""A drawing: four kinds of shape, which Qt, SVG and Word can all set.

Lengths are in pixels for letters of `FONT_SIZE`, from the top left corner.
"""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias
from unicodedata import combining, east_asian_width

from narm_core.table.words import left_to_right

FONT_SIZE, LINE = 11, 15
BREAK = re.compile(r"(?<![=≤≥<≠]) (?![=≤≥<≠] |rows?\))")
"""A space at which a line may end: not one beside an operator, or in "(9 rows)"."""
Ink: TypeAlias = Literal["text", "muted", "grid", "main", "wash", "other", "second"]
"""A colour's role: `main` is for the rule's rows, `other` for the rest, `wash` is a pale `main`."""
ON_PAPER: dict[Ink, str] = {
    "text": "#1f2328",
    "muted": "#59636e",
    "grid": "#dde1e6",
    "main": "#1f74b5",
    "wash": "#b9d7ee",
    "other": "#9aa1a9",
    "second": "#d55e00",
}
Anchor: TypeAlias = Literal["start", "middle", "end"]
Spot: TypeAlias = tuple[float, float]
Ruler: TypeAlias = Callable[[str], float]
"""The width of a text."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    ink: Ink


class Stroke(NamedTuple):
    spots: Sequence[Spot]
    ink: Ink
    width: float = 1.0
    is_dashed: bool = False


class Dots(NamedTuple):
    spots: Sequence[Spot]
    ink: Ink
    radius: float


class Text(NamedTuple):
    x: float
    y: float
    """The middle of its line."""
    text: str
    anchor: Anchor = "start"
    ink: Ink = "text"
    is_bold: bool = False


Shape: TypeAlias = Box | Stroke | Dots | Text


class Drawing(NamedTuple):
    width: float
    height: float
    shapes: Sequence[Shape]
    description: str


def usual_width(text: str) -> float:
    """As in the widest of the usual fonts, since the reader's font is not known."""
    return FONT_SIZE * sum(map(_ems, text))


def _ems(sign: str) -> float:
    if combining(sign):
        return 0.0
    if east_asian_width(sign) in "WF" or sign in "mwMW%…@∞":
        return 1.0
    if sign in "=<>≤≥≠+−":
        return 0.84
    return 0.35 if sign in " .,:;'()[]fijlrt" else 0.74 if sign.isupper() else 0.63


class Sheet:
    """Collects shapes, and fits text into the room that there is."""

    def __init__(self, width: float, ruler: Ruler) -> None:
        self.width, self.ruler = width, ruler
        self.shapes: list[Shape] = []
        self.top = 0.0
        """Where the free part of the sheet begins."""

    def add(self, *shapes: Shape) -> None:
        self.shapes += [
            shape._replace(text=left_to_right(_printable(shape.text)))
            if isinstance(shape, Text)
            else shape
            for shape in shapes
            if isinstance(shape, Box) or (shape.text if isinstance(shape, Text) else shape.spots)
        ]

    def widest(self, texts: Sequence[str]) -> float:
        return max(map(self.ruler, texts), default=0.0)

    def fitted(self, text: str, room: float) -> str:
        if self.ruler(text := _printable(text)) <= room:
            return text
        text = text[: max(1, int(room / 2))]
        while text and self.ruler(f"{text}…") > room:
            text = text[:-1]
        return f"{text.rstrip()}…"

    def wrapped(self, text: str, room: float, most: int = 3) -> list[str]:
        lines: list[str] = []
        for word in filter(None, BREAK.split(_printable(text))):
            if lines and (len(lines) == most or self.ruler(f"{lines[-1]} {word}") <= room):
                lines[-1] += f" {word}"
            elif self.ruler(word) > room and " " in word and len(lines) + 2 <= most:
                lines += word.split(" ", 1)
            else:
                lines.append(word)
        return [self.fitted(line, room) for line in lines]

    def write(
        self, text: str, ink: Ink = "text", *, left: float = 0.0, is_bold: bool = False
    ) -> None:
        """A short paragraph, below what is there."""
        for line in self.wrapped(text, (self.width - left) / (1.12 if is_bold else 1)):
            self.add(Text(left, self.top + LINE / 2, line, "start", ink, is_bold))
            self.top += LINE


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(s if s.isprintable() else " " for s in text)
