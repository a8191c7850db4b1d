"""The command-line options that say how files are read, and the table that all options make."""

from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, TypeAlias

from narm_core.errors import InputError
from narm_core.reading.opening import read_dataset
from narm_core.reading.readers.request import Request
from narm_core.reading.samples import SAMPLE_PREFIX, open_sample
from narm_core.table.arguments import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    ROW_LAYOUTS,
    SEPARATORS,
)
from narm_core.table.dataset import Dataset
from narm_core.table.notices import Notice
from narm_core.table.options import ReadOptions
from narm_core.table.preparing import with_files_below
from narm_core.table.recipe.stacking import in_turn
from narm_core.table.recipe_arguments import (
    LookUpOption,
    RecipeOptions,
    with_file_options,
    with_options,
)
from narm_core.table.replay import Treatment, for_other_files, read_like, replayed
from narm_desktop.output import print_note
from narm_desktop.recipe_options import add_recipe_options, recipe_options

DATA_HELP = "a table file; several are stacked by column name"
Notes: TypeAlias = Mapping[str, str | None]
"""Sentences on how a file was read, each with the option that would change it."""


class Replay(NamedTuple):
    treatment: Treatment
    folder: Path
    """That of the saved rules."""


_REPEATABLE = (
    ("--missing", "TOKEN", "a further spelling of a missing cell, such as -999"),
    (
        "--not-missing",
        "TOKEN",
        "a word such as NA that is a real value in this file",
    ),
    ("--categorical", "COLUMN", "read its cells as categories, exactly as typed"),
)


def add_reading_options(parser: ArgumentParser) -> None:
    _add_file_options(parser)
    add_recipe_options(parser)


def _add_file_options(parser: ArgumentParser) -> None:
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
    group.add_argument(
        "--rows-are", choices=ROW_LAYOUTS, help="cases in columns, or baskets that list their items"
    )
    group.add_argument(
        "--hidden-rows", choices=("keep", "skip"), help="what to do with those that a sheet hides"
    )
    for option, metavar, text in _REPEATABLE:
        group.add_argument(option, metavar=metavar, action="append", default=[], help=text)
    for option, text in (
        ("--skip-row", "a row that is no case, counted from 1 below the column names"),
        ("--keep-row", "a row that is a case, though it looks like a total or a heading"),
    ):
        group.add_argument(option, metavar="N", type=int, action="append", default=[], help=text)


def open_from_options(
    paths: Sequence[Path], namespace: Namespace, replay: Replay | None = None
) -> Dataset:
    """Several files are stacked. Also prints what the user should know about the table."""
    given, paths = _read_options(namespace), _expanded(paths)
    options = recipe_options(namespace, _read_other)
    files = []
    for path in paths:
        read = partial(_read, path, left_out=namespace.leave_out)
        file, notes = read_like(read, replay.treatment, given) if replay else read(given)
        _print_notes(notes, f"{path.name}: " if len(paths) > 1 else "")
        files.append(file)
        given = for_other_files(given)
    dataset = with_files_below(files[0], files[1:], namespace.file_column)
    if replay:
        others = list(_looked_up(replay, paths[0].parent, options))
        dataset = replayed(with_file_options(dataset, options), replay.treatment, others)
        _print_notes(dict.fromkeys(note for note in dataset.notes if note not in files[0].notes))
    dataset = with_options(dataset, options)
    _print_notes(dict.fromkeys(dataset.remarks))
    for notice in dataset.notices:
        print_note(notice.message + _remedy(notice, dataset.source_name(notice.column)))
    return dataset


def _expanded(paths: Sequence[Path]) -> list[Path]:
    """The shells of Windows leave a pattern such as *.csv to the program."""
    expanded = []
    for path in paths:
        is_pattern = any(sign in path.name for sign in "*?") and not path.exists()
        matches = path.parent.glob(path.name) if is_pattern else ()
        expanded += in_turn(matches) or [path]
    return expanded


def _read_options(namespace: Namespace) -> ReadOptions:
    return ReadOptions(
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
        skip_rows=tuple(namespace.skip_row),
        keep_rows=tuple(namespace.keep_row),
        skip_hidden=namespace.hidden_rows == "skip",
        baskets=ROW_LAYOUTS.get(namespace.rows_are),
    )


def _read(path: Path, options: ReadOptions, left_out: Sequence[str] = ()) -> tuple[Dataset, Notes]:
    if str(path).startswith(SAMPLE_PREFIX):
        return open_sample(str(path).removeprefix(SAMPLE_PREFIX), options), {}
    request = Request(Path(path), options)
    return read_dataset(request, left_out), request.found.notes


def _read_other(path: str, assignments: Sequence[str]) -> Dataset:
    parser = ArgumentParser(exit_on_error=False, add_help=False)
    _add_file_options(parser)
    try:
        namespace, unknown = parser.parse_known_args([f"--{text}" for text in assignments])
    except ArgumentError as error:
        raise InputError(f"--look-up-with: {error}.") from error
    if unknown:
        raise InputError(f'--look-up-with: "{unknown[0][2:]}" is no reading option, as sheet=2 is.')
    file, notes = _read(Path(path), _read_options(namespace))
    _print_notes(dict.fromkeys(notes), f"{Path(path).name}: ")
    return file


def _looked_up(replay: Replay, folder: Path, options: RecipeOptions) -> Iterator[Dataset]:
    """The saved rules name such a file, but not its folder."""
    if any(isinstance(step, LookUpOption) for step in options.steps):
        return
    for name, other in replay.treatment.looked_up.items():
        file = PureWindowsPath(other.file).name
        places = (place / file for place in (folder, replay.folder, Path()))
        if path := next((place for place in places if place.is_file()), None):
            yield replace(_read(path, other.reading)[0], name=name)
        else:
            print_note(f'"{file}" is neither beside the data nor the rules. [--look-up FILE]')


def _print_notes(notes: Notes, start: str = "") -> None:
    for note, option in notes.items():
        print_note(start + (f"{note} [{option}]" if option else note))


def _remedy(notice: Notice, column: str) -> str:
    if notice.fitting_type:
        return f' [--type "{column}={notice.fitting_type}"]'
    option = {
        "strays": f'--categorical "{column}" keeps the words',
        "missing code": f'--missing-in "{column}={next(iter(notice.tokens), None)}"',
        "codes set aside": f'--restore "{column}" keeps them as values',
        "lone values": f'--missing-in "{column}={next(iter(notice.tokens), None)}"',
        "counts": f'--count "{column}"',
        "lists": f'--split "{column}"',
        "spellings": f'--recode "{column}=OLD=>NEW"',
        "unclear dates": f"--dates {' or '.join(DATE_ORDERS)}",
    }.get(notice.kind)
    return f" [{option}]" if option else ""
