"""The command-line options that say how a file is read and edited."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec import structs

from narm_core.errors import InputError, suggest
from narm_core.reading.opening import read_dataset
from narm_core.reading.readers.request import Request
from narm_core.reading.samples import SAMPLE_PREFIX, open_sample
from narm_core.table.arguments import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    SEPARATORS,
    parse_filters,
    split_assignment,
)
from narm_core.table.dataset import Dataset
from narm_core.table.editing import with_edits
from narm_core.table.notices import Notice
from narm_core.table.options import Edits, ReadOptions
from narm_core.table.table import COLUMN_TYPES
from narm_desktop.output import print_note

_REPEATABLE = (
    ("--missing", "TOKEN", "a further spelling of a missing cell, such as -999"),
    (
        "--not-missing",
        "TOKEN",
        "a word such as NA that is a real value in this file",
    ),
    ("--categorical", "COLUMN", "read its cells as categories, exactly as typed"),
    ("--type", "COLUMN=TYPE", f"change a column's type to one of: {', '.join(COLUMN_TYPES)}"),
    ("--missing-in", "COLUMN=TOKEN", "treat a value as missing in one column"),
    ("--leave-out", "COLUMN", "drop a column"),
    ("--filter", "COLUMN=VALUES", "keep the rows with a value (sex=F) or in a range (age=18..64)"),
    ("--rename", "COLUMN=NAME", "rename a column; the options above use its name in the file"),
)


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading",
        "What is not given is worked out from the file. Options from --missing on can be repeated.",
    )
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, by name or number")
    group.add_argument(
        "--header-row", metavar="N", type=int, help="the row with the column names; 0 for none"
    )
    group.add_argument(
        "--skip-last", metavar="N", type=int, help="how many rows at the end are notes or totals"
    )
    group.add_argument(
        "--separator", metavar="CHARACTER", help=f"one character, or: {', '.join(SEPARATORS)}"
    )
    group.add_argument(
        "--decimal",
        metavar="MARK",
        type=lambda text: DECIMAL_MARKS.get(text, text),
        help=f"the decimal mark: {' or '.join(DECIMAL_MARKS)}",
    )
    group.add_argument("--encoding", metavar="NAME", help="the code page, such as cp1250")
    group.add_argument("--dates", choices=DATE_ORDERS, help="how to read 03/04/2024")
    for option, metavar, text in _REPEATABLE:
        group.add_argument(option, metavar=metavar, action="append", default=[], help=text)


def open_from_options(path: Path, namespace: Namespace) -> Dataset:
    """Also prints, on standard error, what the user should know about the table."""
    options = ReadOptions(
        sheet=namespace.sheet,
        header_row=namespace.header_row,
        skip_last=namespace.skip_last,
        separator=(SEPARATORS | {r"\t": "\t"}).get(namespace.separator, namespace.separator),
        decimal=namespace.decimal,
        encoding=namespace.encoding,
        day_first=DATE_ORDERS.get(namespace.dates),
        missing=tuple(namespace.missing),
        not_missing=tuple(namespace.not_missing),
        categorical=tuple(namespace.categorical),
    )
    request = Request(Path(path), options)
    if str(path).startswith(SAMPLE_PREFIX):
        dataset = open_sample(str(path).removeprefix(SAMPLE_PREFIX), options)
    else:
        dataset = read_dataset(request, namespace.leave_out)
    dataset = _edited(dataset, namespace)
    for note, option in request.found.notes.items():
        print_note(f"{note} [{option}]" if option else note)
    for notice in dataset.notices:
        print_note(notice.message + _remedy(notice, dataset.source_name(notice.column)))
    return dataset


def _remedy(notice: Notice, column: str) -> str:
    if notice.fitting_type:
        return f' [--type "{column}={notice.fitting_type}"]'
    option = {
        "strays": f'--categorical "{column}" keeps the words',
        "missing code": f'--missing-in "{column}={next(iter(notice.tokens), None)}"',
        "unclear dates": f"--dates {' or '.join(DATE_ORDERS)}",
    }.get(notice.kind)
    return f" [{option}]" if option else ""


def _edited(dataset: Dataset, namespace: Namespace) -> Dataset:
    source = dataset.source
    types, missing = {}, dict[str, tuple[str, ...]]()
    for text in namespace.type:
        name, wanted = split_assignment(source, "--type", text)
        if wanted not in COLUMN_TYPES:
            raise InputError(f'--type: "{wanted}" is no type. {suggest(wanted, COLUMN_TYPES)}')
        types[name] = wanted
    for text in namespace.missing_in:
        name, token = split_assignment(source, "--missing-in", text)
        missing[name] = (*missing.get(name, ()), token)
    names = dict(split_assignment(source, "--rename", text) for text in namespace.rename)
    edits = Edits(types, missing, tuple(namespace.leave_out), names=names)
    dataset = with_edits(dataset, edits)
    # What a filter means depends on its column's type, so filters come last.
    filters = parse_filters(dataset.full, namespace.filter)
    return with_edits(dataset, structs.replace(edits, filters=filters)) if filters else dataset
