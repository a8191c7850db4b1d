"""What the window reads, and the reading itself as work for another thread. No Qt in here."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from narm_core.errors import InputError
from narm_core.reading.formats import TEXT, format_of
from narm_core.reading.opening import read_dataset
from narm_core.reading.readers.request import Found, Request
from narm_core.stopping import Stop
from narm_core.table.dataset import Dataset
from narm_core.table.options import Edits, ReadOptions
from narm_core.table.recipe.replay import read_like, treatment_of, with_fitting_edits

_PREVIEW_BYTES = 1 << 18


@dataclass(frozen=True, eq=False)
class Source:
    """A file or a paste, with the user's choices so far."""

    path: Path
    content: bytes | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    edits: Edits = field(default_factory=Edits)
    replaces: Dataset | None = None
    """The open table that is being read anew."""
    like: Dataset | None = None
    """A table whose reading options hold where `options` say nothing."""


class Reading:
    """One attempt. The window may look at `found` while it runs, and after it fails."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.found = Found()

    def read(self, stop: Stop) -> Dataset:
        source = self.source

        def attempt(options: ReadOptions) -> tuple[Dataset, None]:
            return self._read(
                Request(source.path, options, source.content, stop, self.found, True)
            ), None

        if source.like is None:
            return attempt(source.options)[0]
        return read_like(attempt, treatment_of(source.like), source.options)[0]

    def read_with_preview(self, stop: Stop) -> Generator[Dataset, None, Dataset]:
        """Of a long text file, first yields the table that its beginning makes."""
        # Whatever is wrong, the reading of the whole file will say so.
        with suppress(InputError, OSError):
            request = Request(self.source.path, self.source.options, self.source.content, stop)
            with request.open() as stream:
                start = stream.read(_PREVIEW_BYTES)
            if request.size > 4 * _PREVIEW_BYTES and format_of(request.name, start) is TEXT:
                yield self._read(replace(request, content=start.rpartition(b"\n")[0]))
        return self.read(stop)

    def _read(self, request: Request) -> Dataset:
        edits = self.source.edits
        dataset = read_dataset(request, edits.left_out)
        if earlier := self.source.replaces:
            dataset = replace(dataset, others=earlier.others)
        dataset = with_fitting_edits(dataset, edits)
        _ = dataset.notices  # worked out here, so that the window need not wait for them
        return dataset
