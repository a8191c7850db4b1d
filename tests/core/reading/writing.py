"""Writing the formats for which the tests have no library."""

import struct
from datetime import datetime
from xml.sax.saxutils import escape
from zipfile import ZipFile


def dbase_bytes(fields, rows, version=3):
    """Fields are (name, type, width, flags), and cells are bytes."""
    widths = [width for _, _, width, _ in fields]
    sizes = (len(rows), 33 + 32 * len(fields), 1 + sum(widths))
    parts = [struct.pack("<4BI2H20x", version, 124, 1, 1, *sizes)]
    for name, type, width, flags in fields:
        parts.append(struct.pack("<11sc4x3B13x", name.encode(), type.encode(), width, 0, flags))
    parts.append(b"\r")
    parts += [b" " + b"".join(map(bytes.ljust, row, widths)) for row in rows]
    return b"".join([*parts, b"\x1a"])


def write_ods(path, rows, hidden=()):
    """A cell is a word, a number, a moment, None, or a fraction in a list for a percentage.

    A pair is a word and the number of rows that it spans.
    """

    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        if isinstance(value, tuple):
            return cell(value[0]).replace(" ", f' table:number-rows-spanned="{value[1]}" ', 1)
        if isinstance(value, str):
            inside = f'"string"><text:p>{escape(value)}</text:p></table:table-cell'
        elif isinstance(value, datetime):
            inside = f'"date" office:date-value="{value.isoformat()}"/'
        elif isinstance(value, list):
            inside = f'"percentage" office:value="{value[0]}"/'
        else:
            inside = f'"float" office:value="{value}"/'
        return f"<table:table-cell office:value-type={inside}>"

    collapsed = ' table:visibility="collapse"'
    body = "".join(
        f"<table:table-row{collapsed * (n in hidden)}>{''.join(map(cell, row))}</table:table-row>"
        for n, row in enumerate(rows)
    )
    with ZipFile(path, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            '<office:document-content><office:spreadsheet><table:table table:name="Data">'
            f"{body}</table:table></office:spreadsheet></office:document-content>",
        )
