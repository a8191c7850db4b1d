"""Blocks as HTML: one self-contained page, whose sections the window also sets as a PDF."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from narm_core.export.blocks import Grid, Section, on_single_lines, spans
from narm_core.pictures.svg import svg_of
from narm_core.table.words import left_to_right


@cache
def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader("narm_core.export", "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(
        spans=spans,
        shown=left_to_right,
        kind=lambda block: type(block).__name__,
        address=lambda drawing: (
            "data:image/svg+xml;base64," + b64encode(svg_of(drawing).encode()).decode()
        ),
    )
    return pages


def report_style() -> str:
    return _pages().get_template("report.css").render()


def section_html(section: Section) -> Markup:
    macros: Any = _pages().get_template("blocks.html").module
    return Markup(macros.section(section))


def page_html(title: str, sections: Iterable[Section]) -> str:
    page = _pages().get_template("report.html")
    return page.render(title=title, style=Markup(report_style()), parts=map(section_html, sections))


def pasted_html(grid: Grid) -> str:
    """A table for the clipboard. A spreadsheet is told that its cells are text, not formulas."""
    style = f'{report_style()}td, th {{ mso-number-format: "\\@"; }}'
    head = f'<head><meta charset="utf-8"><style>{style}</style></head>'
    return f"<html>{head}<body>{section_html([on_single_lines(grid)])}</body></html>"
