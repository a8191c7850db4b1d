"""Writing a file so that a failure or a crash leaves the earlier one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from narm_core.errors import InputError

_ANYONE_WRITES = 0o222


def _is_read_only(path: Path) -> bool:
    """Renaming onto a file asks only for the folder's permission, so the file's is checked here."""
    try:
        return not (path.stat().st_mode & _ANYONE_WRITES and os.access(path, os.W_OK))
    except OSError:
        return False


def new_folder(parent: Path) -> Path:
    """Like `tempfile.mkdtemp`, which on Windows retries for hours where writing is denied."""
    folder = parent / secrets.token_hex(6)
    folder.mkdir(0o700, parents=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only once all of them are on disk."""
    target = path.resolve()
    if _is_read_only(target):
        raise InputError(f'"{path}" is read-only. Choose another name, or allow writing to it.')
    draft = target.with_name(f".{secrets.token_hex(6)}.narm-part")
    try:
        with draft.open("xb") as stream:
            with suppress(OSError):
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f'Could not write "{path}": {error.strerror or error}. '
            "Close it if another program has it open, or choose another folder."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
