"""What a reader is given, and what it reports back."""

import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError, suggest
from narm_core.reading.formats import Format
from narm_core.stopping import Stop
from narm_core.table.cell_range import CellRange
from narm_core.table.options import ReadOptions
from narm_core.table.questions import UnclearFile
from narm_core.table.words import quoted

Reason: TypeAlias = Literal["heading", "total", "statistic", "hidden", "chosen"]
_OWN_FAULTS = (AttributeError, TypeError, NotImplementedError)


@dataclass(frozen=True)
class RowAside:
    """A row that is taken for no case."""

    number: int
    """Counted from 1 below the column names, without empty rows."""
    reason: Reason
    text: str


@dataclass
class Found:
    """What was worked out about a file. It is filled in as far as the reading gets."""

    format: Format | None = None
    sheets: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    skip_last: int | None = None
    baskets: bool = False
    heading_rows: int = 0
    """How many of the first rows hold units or the wording of questions."""
    hidden_rows: Sequence[int] = ()
    """Those that a sheet hides, counted from 0 as the reader's columns have them."""
    rows_aside: Sequence[RowAside] = ()
    doubtful: Sequence[int] = ()
    """The numbers of the rows that count as cases, but do not look like the others."""

    # In a text file or a sheet, where rows are counted from 0:
    area: CellRange | None = None
    heading_height: int = 0
    tables: Sequence[CellRange] = ()
    """If there are several."""
    file_rows: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """The place of each row of the reader's columns."""
    odd_rows: Sequence[int] = ()
    excerpt: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """The cells as they are there, if the request asks for them."""

    notes: dict[str, str] = field(default_factory=dict)
    """Sentences for the user, each with the command-line option that would change the matter."""
    fraction_read: float = 0.0


@dataclass(frozen=True, eq=False)
class Request:
    path: Path
    options: ReadOptions
    content: bytes | None = None
    """Text to read in place of the file, such as a paste. `path` then only names it."""
    stop: Stop = field(default_factory=Stop)
    found: Found = field(default_factory=Found)
    shows_cells: bool = False

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.content is None else len(self.content)

    def open(self) -> BinaryIO:
        if self.content is not None:
            return BytesIO(self.content)
        if not stat.S_ISREG(self.path.stat().st_mode):
            kind = "a folder" if self.path.is_dir() else "not an ordinary file"
            raise InputError(f'"{self.path}" is {kind}. Choose a file that holds a table.')
        return self.path.open("rb")

    def read(self, most: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(most)

    def note(self, sentence: str, option: str = "") -> None:
        self.found.notes[sentence] = option

    def wanted_part(self, names: Sequence[str], noun: str) -> str | None:
        """The sheet or table that the user chose by its name or number."""
        self.found.sheets, wanted = names, self.options.sheet
        if wanted is None:
            return None
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        self.found.sheet = wanted if wanted in names else known.get(wanted.casefold())
        if self.found.sheet is None:
            cause = f'"{self.name}" has no {noun} "{wanted}".'
            raise UnclearFile(cause, "sheet", suggest(wanted, names))
        return self.found.sheet

    def tell_part(self, names: Sequence[str], chosen: str, noun: str) -> str:
        """Notes which sheet or table was chosen for the user."""
        self.found.sheet = chosen
        if others := [name for name in names if name != chosen]:
            self.note(
                f'This is {noun} "{chosen}". The file also has {quoted(others, 6)}.', "--sheet NAME"
            )
        return chosen

    def check_stop(self) -> None:
        if self.stop.requested:
            raise InputError(f'Reading "{self.name}" was cancelled.')

    def progress(self, fraction: float) -> None:
        self.check_stop()
        self.found.fraction_read = fraction

    def damaged(self, cause: str) -> InputError:
        return InputError(
            f'"{self.name}" is damaged or cut short ({cause}). Save or download it again.'
        )

    def wrong_encoding(self) -> UnclearFile:
        encoding = self.options.encoding or self.found.encoding or "UTF-8"
        return UnclearFile(
            f'The text in "{self.name}" cannot be read in the encoding {encoding}.',
            "encoding",
            "Name its code page, as in --encoding cp1252.",
        )

    def library_failed(self, cause: object) -> InputError:
        """That proves nothing about the file, so the user is told how to find out."""
        detail = " ".join(str(cause).split())[:160].rstrip(".") or type(cause).__name__
        is_own = isinstance(cause, _OWN_FAULTS)
        return InputError(
            f'The library that reads "{self.name}" failed on it ({detail}). Open it in the program '
            "that made it, and save the table as CSV or .xlsx."
            + ("" if is_own else " If that program fails too, it is damaged or cut short.")
        )

    @contextmanager
    def through_library(self) -> Iterator[None]:
        """Whatever a library raises on this file, a Rust panic included, becomes a refusal."""
        try:
            yield
        except (InputError, MemoryError, ImportError, PermissionError, KeyboardInterrupt):
            raise
        except BaseException as error:
            self.check_stop()
            raise self.library_failed(error) from error
