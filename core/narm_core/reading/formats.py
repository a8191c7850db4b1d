"""The kinds of file that can be opened. A file is known by its first bytes, not by its name."""

import re
from dataclasses import dataclass

from narm_core.errors import InputError


@dataclass(frozen=True)
class Format:
    label: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A pattern for the start of the file."""


WORKBOOK = Format(
    "Excel and OpenDocument", (".xlsx", ".xlsm", ".xls", ".ods"), rb"PK\x03\x04|\xd0\xcf\x11\xe0"
)
ARCHIVE = Format("Compressed", (".zip", ".gz", ".bz2", ".xz"), rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ")
JSON = Format(
    "JSON",
    (".json", ".jsonl", ".ndjson"),
    rb"(?:\xef\xbb\xbf)?(?:\s|(?://|```)[^\r\n]*+)*+"
    rb'(?:(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*+"\s*:|\[\s*\[\s*["\d-])',
)
SQLITE = Format("SQLite", (".sqlite", ".sqlite3", ".db"), rb"SQLite format 3\x00")
ARFF = Format(
    "Weka and KEEL",
    (".arff", ".dat"),
    rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@(?i:relation|attribute)\s",
)
SPSS = Format("SPSS", (".sav", ".zsav", ".por"), rb"\$FL[23]|.{456,480}SPSSPORT")
SAS = Format(
    "SAS", (".sas7bdat", ".xpt"), rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB(?:RARY|V8)"
)
STATA = Format("Stata", (".dta",), rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\x00\x01]")
PARQUET = Format("Parquet", (".parquet",), rb"PAR[1E][\x00-\x08\x15-\x1f]")
DBF = Format(
    "dBase",
    (".dbf",),
    rb"[\x02-\x05\x30-\x32\x43\x63\x83\x8b\xcb\xf5\xfb]"
    rb".[\x00-\x0c][\x00-\x1f]...[\x00-\x08]....\x00\x00",
)
TEXT = Format("Delimited text", (".csv", ".tsv", ".txt", ".tab", ".data"), rb"")

FORMATS = (WORKBOOK, ARFF, SPSS, STATA, SAS, PARQUET, DBF, JSON, SQLITE, ARCHIVE, TEXT)
FILE_PATTERNS = tuple(f"*{suffix}" for format in FORMATS for suffix in format.suffixes)

_SAVE_AS_TABLE = "Save the table in it as CSV or .xlsx, and open that."
_FOR_R = (
    'a file of R. In R, run {}write.csv({}, "table.csv", row.names = FALSE), and open table.csv.'
)
_NO_TABLES = (
    (
        rb"7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd|.{257}ustar(?:\x0000|  \x00)",
        "an archive. Unpack it first.",
    ),
    (rb"[XB]\n[\x00-\x03]{4}|A\n[23]\n\d{6}\n\d{6}\n", _FOR_R.format("", 'readRDS("{name}")')),
    (rb"RD[XAB][23]\n[XAB]\n", _FOR_R.format('load("{name}"), then for its table x ', "x")),
    (rb"%PDF-", f"a PDF document. {_SAVE_AS_TABLE}"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture, not a table."),
    (rb"\x00{12}\xc2\xea\x81\x63", "a SAS catalog. Open the .sas7bdat file beside it."),
    (rb"\*\*COMPRESSED\*\*", f"made by SAS's PROC CPORT, which only SAS reads. {_SAVE_AS_TABLE}"),
    (rb".{8}ENCRYPTED", "encrypted. Save a copy without a password, and open that."),
    (
        rb"(?:\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table|meta|head>)",
        f"a web page or XML. {_SAVE_AS_TABLE}",
    ),
)


def format_of(name: str, start: bytes) -> Format:
    if not start.strip():
        raise InputError(f'"{name}" is empty. Check that it was saved or copied completely.')
    for signature, what in _NO_TABLES:
        if re.match(signature, start, re.DOTALL):
            raise InputError(f'"{name}" is ' + what.replace("{name}", name))
    return next(format for format in FORMATS if re.match(format.signature, start, re.DOTALL))
