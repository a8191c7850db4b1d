"""What a report is made of. The web page, the PDF and the Word file all set the same blocks."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from narm_core.pictures.shapes import BREAK, Drawing, Text

_LETTERS_IN_A_LINE, _LONGEST_UNBROKEN, _PADDING = 100, 18, 3


class Span(NamedTuple):
    text: str
    bold: bool = False
    muted: bool = False
    colour: str = ""


Line: TypeAlias = Sequence[Span | str]
GridCell: TypeAlias = Sequence[Line]


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    line: Line


class Field(NamedTuple):
    title: str
    share: float
    """Of the table's width, beside the other columns' shares."""
    is_figure: bool = False


class Grid(NamedTuple):
    fields: Sequence[Field]
    rows: Sequence[Sequence[GridCell]]

    def widths(self) -> list[float]:
        """As shares of the page. No figure or condition is broken; the rest goes by `share`."""
        least = []
        for at, field in enumerate(self.fields):
            texts = (field.title, *(plain_text(row[at]) for row in self.rows))
            longest = max(len(word) for text in texts for word in BREAK.split(text))
            least.append((min(longest, _LONGEST_UNBROKEN) + _PADDING) / _LETTERS_IN_A_LINE)
        whole = sum(field.share for field in self.fields)
        wanted = [max(0, f.share / whole - low) for f, low in zip(self.fields, least, strict=True)]
        spare = max(0, 1 - sum(least)) / (sum(wanted) or 1)
        widths = [low + spare * more for low, more in zip(least, wanted, strict=True)]
        return [width / sum(widths) for width in widths]


class Pictures(NamedTuple):
    """Side by side."""

    drawings: Sequence[Drawing]


class Illustrated(NamedTuple):
    """Paragraphs, with a drawing to their right."""

    paragraphs: Sequence[Paragraph]
    drawing: Drawing


Block: TypeAlias = Heading | Paragraph | Grid | Pictures | Illustrated
Section: TypeAlias = Sequence[Block]
"""Blocks that are best kept on one page."""


def spans(line: Line) -> list[Span]:
    return [Span(part) if isinstance(part, str) else part for part in line]


def paragraph(*line: Span | str) -> Paragraph:
    return Paragraph(line)


def remark(text: str) -> Paragraph:
    return paragraph(Span(text, muted=True))


def cell(first: str, *details: str) -> GridCell:
    """A cell whose further lines are set fainter. Empty lines are dropped."""
    return [[first], *([Span(text, muted=True)] for text in details if text)]


def plain_text(content: GridCell) -> str:
    return " ".join("".join(span.text for span in spans(line)) for line in content)


def own_words(block: Block) -> str:
    """All that can be read in it."""
    if isinstance(block, Heading):
        return block.text
    if isinstance(block, Paragraph):
        return plain_text([block.line])
    if isinstance(block, Grid):
        cells = (plain_text(part) for row in block.rows for part in row)
        return " ".join((*(field.title for field in block.fields), *cells))
    if isinstance(block, Illustrated):
        return " ".join([*map(own_words, block.paragraphs), own_words(Pictures([block.drawing]))])
    shapes = (shape for drawing in block.drawings for shape in drawing.shapes)
    return " ".join(shape.text for shape in shapes if isinstance(shape, Text))


def on_single_lines(grid: Grid) -> Grid:
    """A spreadsheet would give each line of a cell a row of its own."""
    rows = [[cell(" ".join(plain_text(part).split())) for part in row] for row in grid.rows]
    return Grid(grid.fields, rows)
