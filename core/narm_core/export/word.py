"""Blocks as a Word document, with Word's own headings and tables, so that all can be edited."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from html import escape
from itertools import count
from typing import Any, BinaryIO

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Emu, Mm, Pt, RGBColor

from narm_core.export.blocks import (
    Block,
    Grid,
    Heading,
    Illustrated,
    Line,
    Paragraph,
    Pictures,
    Section,
    Span,
    spans,
)
from narm_core.export.drawingml import PIXEL, drawing_xml
from narm_core.pictures.shapes import Drawing
from narm_core.table.words import left_to_right

_PAGE, _MARGIN = (Mm(210), Mm(297)), Mm(20)
_TEXT_WIDTH = _PAGE[0] - 2 * _MARGIN
_FONT, _MUTED, _INK, _RULE = "Calibri", "#59636e", "1F2328", "C4C9CF"
_CELL_STYLE = "Table Text"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_TITLE = 255
_ROWS_KEPT_TOGETHER = 8
_GAP, _BESIDE = 10 * PIXEL, 332 * PIXEL
_KEEP, _IN_A_CELL = "<w:keepNext/>", f'<w:pStyle w:val="{_CELL_STYLE.replace(" ", "")}"/>'
_SIGNS = {"\t": "<w:tab/>", "\r": "<w:br/>", "\n": "<w:br/>"}
_SPACING = '<w:spacing w:before="0" w:after="0" w:line="{}" w:lineRule="exact"/>'
# Two tables with nothing between them become one.
_AFTER_TABLE, _AFTER_ROW = (
    f"<w:p><w:pPr>{p}</w:pPr></w:p>" for p in (_IN_A_CELL, _SPACING.format(40))
)


def write_docx(stream: BinaryIO, title: str, sections: Iterable[Section]) -> None:
    """The text is written as XML, since the library takes ten times as long to set each cell."""
    document, numbers = _blank(title), count(1)
    parts = [
        part
        for section in sections
        for block, following in zip(section, [*section[1:], None], strict=True)
        for part in _parts(block, following, numbers)
    ]
    if parts[-1] in (_AFTER_ROW, _AFTER_TABLE):
        # Word needs a paragraph after a table, but it should not get a page to itself.
        parts[-1] = _paragraph("", _SPACING.format(20))
    document.element.body[:0] = parse_xml(f"<w:body {nsdecls('w')}>{''.join(parts)}</w:body>")
    # Packed in memory, since the archive would be left open on a stream that fails.
    document.save(packed := io.BytesIO())
    stream.write(packed.getbuffer())


def _blank(title: str) -> Any:
    document: Any = Document()
    about = document.core_properties
    about.title, about.author = _NOT_XML.sub(" ", title)[:_LONGEST_TITLE], "NARM Desktop"
    about.comments, about.created, about.modified = "", datetime.now(), datetime.now()
    page = document.sections[0]
    page.page_width, page.page_height = _PAGE
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    footer = page.footer.paragraphs[0]
    footer.alignment, page.footer_distance = WD_ALIGN_PARAGRAPH.RIGHT, _MARGIN // 2
    footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"/>'))
    styles = document.styles
    cells = styles.add_style(_CELL_STYLE, styles["Normal"].type)
    for style, size, after in ((styles["Normal"], 10, 5), (cells, 8.5, 2)):
        style.font.name, style.font.size = _FONT, Pt(size)
        style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(after), 1
    cells.paragraph_format.space_before = Pt(2)
    for name, size in (("Title", 18), ("Heading 1", 14), ("Heading 2", 11)):
        styles[name].font.size, styles[name].font.color.rgb = Pt(size), RGBColor.from_string(_INK)
        styles[name].paragraph_format.space_after = Pt(4)
    return document


def _parts(block: Block, following: Block | None, numbers: Iterator[int]) -> list[str]:
    if isinstance(block, Heading):
        style = f"Heading{block.level - 1}" if block.level > 1 else "Title"
        return [_paragraph(_runs([block.text]), f'<w:pStyle w:val="{style}"/>')]
    if isinstance(block, Paragraph):
        is_legend = isinstance(following, Grid | Pictures)
        return [_paragraph(_runs(block.line), _KEEP * is_legend)]
    if isinstance(block, Grid):
        return [_grid(block), _AFTER_TABLE]
    if isinstance(block, Illustrated):
        text = "".join(_paragraph(_runs(part.line)) for part in block.paragraphs) or _paragraph("")
        side = _paragraph(_drawn(block.drawing, numbers), f'<w:ind w:left="{_twips(_GAP)}"/>')
        return [_table([[text, side]], [_TEXT_WIDTH - _BESIDE, _BESIDE]), _AFTER_ROW]
    widths = [min(round(d.width * PIXEL) + _GAP, _TEXT_WIDTH) for d in block.drawings]
    boxes = [_paragraph(_drawn(d, numbers), _KEEP * bool(following)) for d in block.drawings]
    return [_table([boxes], widths), _AFTER_ROW]


def _paragraph(runs: str, properties: str = "") -> str:
    """The schema fixes the order of the properties, here and in a table."""
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def _runs(line: Line) -> str:
    runs = []
    for span in spans(line):
        colour = (_MUTED if span.muted else span.colour) or ""
        looks = "<w:b/>" * span.bold + f'<w:color w:val="{colour[1:].upper()}"/>' * bool(colour)
        pieces = re.split(r"([\t\r\n])", left_to_right(_NOT_XML.sub(" ", span.text)))
        text = "".join(
            _SIGNS.get(piece) or f'<w:t xml:space="preserve">{escape(piece)}</w:t>'
            for piece in filter(None, pieces)
        )
        runs.append(f"<w:r><w:rPr>{looks}</w:rPr>{text}</w:r>")
    return "".join(runs)


def _drawn(drawing: Drawing, numbers: Iterator[int]) -> str:
    drawing = drawing._replace(description=_NOT_XML.sub(" ", drawing.description))
    return f"<w:r>{drawing_xml(drawing, numbers)}</w:r>"


def _twips(width: int) -> int:
    return int(Emu(width).twips)


def _table(rows: Sequence[Sequence[str]], widths: Sequence[int], *, is_ruled: bool = False) -> str:
    """A ruled table has a header. One without lines only sets things side by side."""
    twips = list(map(_twips, widths))
    lines = "".join(
        f'<w:{edge} w:val="single" w:sz="4" w:color="{_RULE}"/>'
        for edge in ("top", "bottom", "insideH")
    )
    margin = f'w:w="{70 * is_ruled}" w:type="dxa"'
    parts = [
        '<w:tbl><w:tblPr><w:tblW w:type="auto" w:w="0"/>',
        f"<w:tblBorders>{lines}</w:tblBorders>" * is_ruled,
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left {margin}/><w:right {margin}/>',
        "</w:tblCellMar></w:tblPr><w:tblGrid>",
        *(f'<w:gridCol w:w="{width}"/>' for width in twips),
        "</w:tblGrid>",
    ]
    for at, row in enumerate(rows):
        header = "<w:tblHeader/>" * (is_ruled and not at)
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{width}"/></w:tcPr>{content}</w:tc>'
            for content, width in zip(row, twips, strict=True)
        )
        parts.append(f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{cells}</w:tr>")
    return "".join([*parts, "</w:tbl>"])


def _grid(grid: Grid) -> str:
    header, rows = [[[Span(field.title, bold=True)]] for field in grid.fields], []
    is_short = len(grid.rows) <= _ROWS_KEPT_TOGETHER
    for at, contents in enumerate((header, *grid.rows)):
        style = _IN_A_CELL + _KEEP * (not at or (is_short and at < len(grid.rows)))
        texts = (
            _runs([part for line in lines for part in ("\n", *line)][1:]) for lines in contents
        )
        rows.append(
            [
                _paragraph(text, style + '<w:jc w:val="right"/>' * field.is_figure)
                for text, field in zip(texts, grid.fields, strict=True)
            ]
        )
    return _table(rows, [int(_TEXT_WIDTH * share) for share in grid.widths()], is_ruled=True)
