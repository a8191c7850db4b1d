"""Trying a file in a process of its own.

One wrong byte can crash the libraries for Parquet, SPSS, Stata and SAS, and would take the user's
unsaved work with it. This module imports little, so that the process starts quickly.
"""

import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from narm_core.table.limits import check_size

if TYPE_CHECKING:
    from narm_core.reading.readers.request import Request

TRIAL_OPTION = "--try-file"
"""With this, a packaged program calls `main` in place of its own."""
_POLL_SECONDS = 0.05
_ROWS_TRIED = 1_000
_CELLS_AT_A_TIME = 500_000


def try_apart(request: "Request", reader: str) -> None:
    """Refuses a file that crashes the reader. Its ordinary errors show when it reads in earnest."""
    # -P keeps the working directory, which holds the user's files, off the import path.
    program = [TRIAL_OPTION] if getattr(sys, "frozen", False) else ["-P", "-m", __name__]
    silence = subprocess.DEVNULL
    with ExitStack() as stack:
        path = request.path
        if request.content is not None:
            path = Path(stack.enter_context(TemporaryDirectory(prefix="narm-")), "table")
            path.write_bytes(request.content)
        command = [sys.executable, *program, reader, str(path)]
        child = stack.enter_context(
            subprocess.Popen(command, stdin=silence, stdout=silence, stderr=silence)
        )
        try:
            while child.poll() is None:
                request.check_stop()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
        finally:
            child.kill()
    # Status 1 is an error of Python's own, which says nothing about the file.
    if child.returncode not in (0, 1):
        raise request.library_failed("it crashed")


def main(reader: str, path: str) -> None:
    """`reader` is "read_parquet", or the name of one of pyreadstat's functions."""
    with suppress(BaseException), Path(path).open("rb") as stream:
        if reader == "read_parquet":
            _try_parquet(path)
            return
        import pyreadstat

        if reader == "read_sas7bcat":
            pyreadstat.read_sas7bcat(path)
        else:
            options = {"user_missing": True} if reader == "read_sav" else {}
            getattr(pyreadstat, reader)(
                stream,
                disable_datetime_conversion=True,
                row_limit=_ROWS_TRIED,
                output_format="dict",
                **options,
            )


def _try_parquet(path: str) -> None:
    from arro3.io import read_parquet

    rows, width = 0, len(read_parquet(path).schema.names)
    check_size(0, width)
    for batch in read_parquet(path, batch_size=_CELLS_AT_A_TIME // max(1, width)):
        rows += batch.num_rows
        check_size(rows, width)


if __name__ == "__main__":
    main(*sys.argv[1:])
