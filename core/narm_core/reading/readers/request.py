"""What a reader is given, and what it reports back."""

import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias

from narm_core.errors import InputError
from narm_core.reading.formats import Format
from narm_core.stopping import Stop
from narm_core.table.options import ReadOptions

Reason: TypeAlias = Literal["heading", "total", "statistic", "hidden", "chosen"]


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
    first_rows: Sequence[Sequence[str]] = ()
    """The top of a text file or a sheet, as it is there."""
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

    def note(self, sentence: str, option: str = "") -> None:
        self.found.notes[sentence] = option

    def check_stop(self) -> None:
        if self.stop.requested:
            raise InputError(f'Reading "{self.name}" was cancelled.')

    def progress(self, fraction: float) -> None:
        self.check_stop()
        self.found.fraction_read = fraction

    def damaged(self, cause: object) -> InputError:
        detail = " ".join(str(cause).split())[:160].rstrip(".")
        return InputError(
            f'"{self.name}" is damaged or cut short ({detail}). Save or download it again.'
        )

    @contextmanager
    def through_library(self) -> Iterator[None]:
        """Whatever a library raises on this file, a Rust panic included, means it is damaged."""
        try:
            yield
        except (InputError, MemoryError, ImportError, PermissionError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise self.damaged(error) from error
