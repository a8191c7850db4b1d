"""The check that project files and profiles share: is this file ours, and can we read it?"""

from pathlib import Path

import msgspec

from narm_core.errors import InputError
from narm_core.upgrading import FORMAT
from narm_core.version import __version__


class NewerFileError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f'"{path.name}" was saved by a newer NARM Desktop than this one ({__version__}). '
            "Install the latest version to open it. The file was not changed."
        )


class _Header(msgspec.Struct):
    kind: str
    format: int


def check_header(path: Path, text: bytes, kind: str) -> int:
    """Gives the format. Reads the header alone: the rest of a newer file may have any shape."""
    header = msgspec.json.decode(text, type=_Header)
    if header.kind != kind or header.format < 1:
        raise ValueError(f"it calls itself {header.kind[:40]!r}, format {header.format}")
    if header.format > FORMAT:
        raise NewerFileError(path)
    return header.format


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(
        f'Could not read "{path}": {error.strerror or error}. '
        "Check that the file is still there and that you may read it."
    )
