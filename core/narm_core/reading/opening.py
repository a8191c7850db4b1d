"""Opening a file or a paste."""

import errno
from collections.abc import Collection
from functools import partial
from pathlib import Path

from narm_core.errors import InputError
from narm_core.reading.formats import ARCHIVE, TEXT
from narm_core.reading.readers.request import Request
from narm_core.reading.row_choices import offer_in
from narm_core.table.dataset import Dataset
from narm_core.table.limits import check_size
from narm_core.table.options import Edits, ReadOptions
from narm_core.table.recipe.editing import with_edits

_NO_OPTIONS, _NO_EDITS = ReadOptions(), Edits()


def open_dataset(
    path: Path, options: ReadOptions = _NO_OPTIONS, edits: Edits = _NO_EDITS
) -> Dataset:
    """Raises InputError, or its kind UnclearFile where a reading option would help."""
    return with_edits(read_dataset(Request(Path(path), options), edits.left_out), edits)


def read_dataset(request: Request, left_out: Collection[str] = ()) -> Dataset:
    """Without edits, and with progress and Stop. No question is asked about a column left out."""
    # The readers bring in pandas, which the first window should not wait for.
    from narm_core.reading.cases import table_of_cases
    from narm_core.reading.column_types import typed_table
    from narm_core.reading.readers.baskets import Baskets
    from narm_core.reading.readers.registry import read_columns

    _check_options(request.options)
    try:
        columns = read_columns(request)
        if not columns or not len(columns[0].codes):
            raise InputError(
                f'"{request.name}" has no rows of data. Check that it was saved completely.'
            )
        check_size(len(columns[0].codes), len(columns))
        typed = partial(
            typed_table,
            options=request.options,
            separator=request.found.separator if request.found.format is TEXT else None,
            may_ask=lambda name: name not in left_out,
            checkpoint=request.check_stop,
            note=request.note,
        )
        first = columns[0]
        table = (
            first.table if isinstance(first, Baskets) else table_of_cases(request, columns, typed)
        )
    except OSError as error:
        raise _unreadable(request, error) from error
    except MemoryError as error:
        raise InputError(
            f'"{request.name}" does not fit in this computer\'s memory. '
            "Save a copy with fewer rows or columns."
        ) from error
    path = "" if request.content is not None else str(request.path.resolve())
    # Doubts about where the table is come first, since they need an answer.
    notes = tuple(sorted(request.found.notes, key=lambda note: offer_in(note) != "range"))
    name = Path(request.path.stem) if request.path.suffix in ARCHIVE.suffixes[1:] else request.path
    aside = tuple(row.number for row in request.found.rows_aside)
    return Dataset(name.stem, table, path, request.options, notes=notes, rows_aside=aside)


def _check_options(options: ReadOptions) -> None:
    if options.decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark must be point or comma, not "{options.decimal}".')
    separator = options.separator
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise InputError(
            "The separator must be comma, semicolon, tab, pipe, space or one plain character, "
            f'not "{separator}".'
        )
    if min(options.header_row or 0, options.skip_last or 0, options.heading_rows or 0) < 0:
        raise InputError("The header row and the numbers of rows cannot be negative.")


def _unreadable(request: Request, error: OSError) -> InputError:
    path = request.path
    if error.errno == errno.ENOENT:
        return InputError(f'There is no file "{path}". Check its name and folder.')
    if error.errno == errno.EACCES:
        return InputError(
            f'"{path}" is locked, or you may not read it. '
            "Close it in the program that has it open, or open a copy."
        )
    return InputError(f'Could not read "{path}": {error.strerror or error}. Try a copy of it.')
