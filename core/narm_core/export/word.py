"""Blocks as a Word document, with Word's own headings and tables, so that all can be edited."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Any, BinaryIO

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from narm_core.export.blocks import (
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


def write_docx(stream: BinaryIO, title: str, sections: Iterable[Section]) -> None:
    document, numbers = _blank(title), count(1)
    for section in sections:
        for block, following in zip(section, [*section[1:], None], strict=True):
            if isinstance(block, Heading):
                _write(document.add_heading(level=block.level - 1), [block.text])
            elif isinstance(block, Paragraph):
                _write(paragraph := document.add_paragraph(), block.line)
                is_legend = isinstance(following, Grid | Pictures)
                paragraph.paragraph_format.keep_with_next = is_legend or None
            elif isinstance(block, Grid):
                _add_table(document, block)
            elif isinstance(block, Illustrated):
                text, side = _add_row(document, [_TEXT_WIDTH - _BESIDE, _BESIDE])
                for at, part in enumerate(block.paragraphs):
                    _write(text.add_paragraph() if at else text.paragraphs[0], part.line)
                side.paragraphs[0].paragraph_format.left_indent = _GAP
                _draw(side, block.drawing, numbers)
            else:
                widths = [min(round(d.width * PIXEL) + _GAP, _TEXT_WIDTH) for d in block.drawings]
                for box, drawing in zip(_add_row(document, widths), block.drawings, strict=True):
                    box.paragraphs[0].paragraph_format.keep_with_next = bool(following) or None
                    _draw(box, drawing, numbers)
    if not (last := document.paragraphs[-1]).text:
        # Word needs it after a table, but it should not get a page to itself.
        last.paragraph_format.space_before = last.paragraph_format.space_after = 0
        last.paragraph_format.line_spacing = Pt(1)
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
    footer._p.append(_element("fldSimple", instr="PAGE"))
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


def _write(paragraph: Any, line: Line) -> None:
    for span in spans(line):
        run = paragraph.add_run(left_to_right(_NOT_XML.sub(" ", span.text)))
        run.bold = span.bold or None
        if colour := _MUTED if span.muted else span.colour:
            run.font.color.rgb = RGBColor.from_string(colour[1:].upper())


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): text for name, text in attributes.items()})


def _draw(box: Any, drawing: Drawing, numbers: Iterator[int]) -> None:
    drawing = drawing._replace(description=_NOT_XML.sub(" ", drawing.description))
    box.paragraphs[0].add_run()._r.append(parse_xml(drawing_xml(drawing, numbers)))


def _new_table(document: Any, rows: int, widths: Sequence[int], margin: int) -> Any:
    """`margin` is that of each cell's sides, in twentieths of a point."""
    table = document.add_table(rows, len(widths))
    table.autofit = False
    margins = _element("tblCellMar")
    for edge in ("left", "right"):
        margins.append(_element(edge, w=str(margin), type="dxa"))
    # The schema fixes the order of a table's properties.
    table._tbl.tblPr.find(qn("w:tblLayout")).addnext(margins)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for row in table.rows:
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
    return table


def _add_row(document: Any, widths: Sequence[int]) -> Sequence[Any]:
    """The cells of a table without lines, which only sets things side by side."""
    boxes: Sequence[Any] = _new_table(document, 1, widths, 0).rows[0].cells
    for box, width in zip(boxes, widths, strict=True):
        box.width = width
    # Two tables with nothing between them become one.
    spacer = document.add_paragraph().paragraph_format
    spacer.space_after, spacer.line_spacing = 0, Pt(2)
    return boxes


def _add_table(document: Any, grid: Grid) -> None:
    widths = [int(_TEXT_WIDTH * share) for share in grid.widths()]
    table = _new_table(document, 1 + len(grid.rows), widths, 70)
    borders = _element("tblBorders")
    for edge in ("top", "bottom", "insideH"):
        borders.append(_element(edge, val="single", sz="4", color=_RULE))
    table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(borders)
    style = document.styles[_CELL_STYLE].style_id
    header = [[[Span(field.title, bold=True)]] for field in grid.fields]
    is_short = len(grid.rows) <= _ROWS_KEPT_TOGETHER
    for row, contents in zip(table.rows, (header, *grid.rows), strict=True):
        if contents is header:
            row._tr.trPr.append(_element("tblHeader"))
        is_kept = contents is header or (is_short and contents is not grid.rows[-1])
        for box, lines, field, width in zip(row.cells, contents, grid.fields, widths, strict=True):
            box.width, paragraph = width, box.paragraphs[0]
            paragraph._p.style = style
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if field.is_figure else None
            paragraph.paragraph_format.keep_with_next = is_kept or None
            _write(paragraph, [part for line in lines for part in ("\n", *line)][1:])
    document.add_paragraph(style=_CELL_STYLE)
