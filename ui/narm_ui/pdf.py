"""The report as a PDF, set by Qt from the same sections as the HTML page."""

from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
    QTextTable,
)
from PySide6.QtSvg import QSvgRenderer

from narm_core.export.files import check_target, export_bytes
from narm_core.export.report import report_sections
from narm_core.export.tabulating import Marks
from narm_core.export.web import report_style, section_html
from narm_core.results import OtherData, Run
from narm_core.rules.rule import Rule
from narm_core.summary.answer import answer_to

_DOTS_PER_INCH = 96
_FIGURE_SHARPNESS = 4
_FOOTER_HEIGHT = 26
_GAP = 10
_LEAST_ROOM = 120


class _Part(QTextDocument):
    def loadResource(self, kind: int, address: QUrl | str) -> Any:
        """Draw a figure finely enough for print. Nothing else is ever loaded."""
        renderer = QSvgRenderer(b64decode(QUrl(address).path().partition(",")[2]))
        image = QImage(renderer.defaultSize() * _FIGURE_SHARPNESS, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            renderer.render(painter)
        self.addResource(kind, address, image)
        return image

    def row_tops(self) -> list[float]:
        """Where each row of its last table begins, the heading first."""
        cells = [
            table.cellAt(row, 0)
            for table in self.rootFrame().childFrames()[-1:]
            if isinstance(table, QTextTable)
            for row in range(table.rows())
        ]
        return [
            self.documentLayout().blockBoundingRect(cell.firstCursorPosition().block()).top()
            - cell.format().toTableCellFormat().topPadding()
            for cell in cells
        ]


class _Pages:
    """Flows parts down the pages. Only a part longer than a page is split, between its rows."""

    def __init__(self, writer: QPdfWriter, painter: QPainter) -> None:
        self._writer, self._painter = writer, painter
        self._size = QSizeF(writer.width(), writer.height() - _FOOTER_HEIGHT)
        self._font = QFont()
        self._font.setPointSizeF(8.5)
        self._number = 1
        self._used = 0.0
        self._draw_footer()

    def add(self, html: str) -> None:
        part = _Part()
        part.documentLayout().setPaintDevice(self._writer)
        part.setDefaultFont(self._font)
        part.setDocumentMargin(0)
        part.setDefaultStyleSheet(report_style())
        part.setHtml(f"<body>{html}</body>")
        part.setTextWidth(self._size.width())
        height = part.documentLayout().blockBoundingRect(part.lastBlock()).bottom()
        if self._room < (height if height <= self._size.height() else _LEAST_ROOM):
            self._turn_page()
        row_tops, top = part.row_tops(), 0.0
        while height - top > self._room:
            limit = top + self._room
            cut = max((y for y in row_tops[2:] if top < y <= limit), default=limit)
            self._draw(part, top, cut)
            self._turn_page()
            if cut in row_tops:
                self._draw(part, *row_tops[:2])
            top = cut
        self._draw(part, top, height)
        self._used += _GAP

    @property
    def _room(self) -> float:
        return self._size.height() - self._used

    def _draw(self, part: QTextDocument, top: float, bottom: float) -> None:
        context: Any = QAbstractTextDocumentLayout.PaintContext()
        context.clip = QRectF(0, top, self._size.width(), bottom - top)
        # The window may be dark; paper is not.
        context.palette = QPalette(QColor("white"))
        self._painter.save()
        self._painter.translate(0, self._used - top)
        self._painter.setClipRect(context.clip)
        part.documentLayout().draw(self._painter, context)
        self._painter.restore()
        self._used += bottom - top

    def _turn_page(self) -> None:
        self._writer.newPage()
        self._number += 1
        self._used = 0.0
        self._draw_footer()

    def _draw_footer(self) -> None:
        self._painter.setFont(self._font)
        self._painter.setPen(QColor("gray"))
        area = QRectF(0, self._size.height(), self._size.width(), _FOOTER_HEIGHT)
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        self._painter.drawText(area, corner, str(self._number))


def export_pdf(
    path: Path,
    run: Run,
    rules: Sequence[Rule],
    marks: Marks | None = None,
    trials: Sequence[OtherData] = (),
) -> None:
    """May be called from a worker thread."""
    check_target(path, [".pdf"], run.dataset.paths)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF(18, 16, 18, 12), QPageLayout.Unit.Millimeter)
    writer.setTitle(answer_to(run).question)
    writer.setCreator("NARM Desktop")
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter)
        for section in report_sections(run, rules, marks or {}, trials):
            pages.add(section_html(section))
    export_bytes(path, bytes(buffer.data().data()))
