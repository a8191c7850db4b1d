"""What the window remembers between starts. Losing it is never an error."""

import logging
import os
from pathlib import Path
from typing import Any, Literal

import msgspec
from platformdirs import user_data_path

from narm_core.atomic import replacing
from narm_core.errors import InputError

USER_FOLDER_VARIABLE = "NARM_USER_DIR"
RECENT_FILES = 8
_log = logging.getLogger(__name__)


class Preferences(msgspec.Struct, frozen=True, omit_defaults=True):
    theme: Literal["system", "light", "dark"] = "system"
    recent_files: tuple[str, ...] = ()
    folder: str = ""
    """Where a file was last opened or saved."""
    rule_columns: tuple[str, ...] | None = None
    """The columns chosen for the list of rules."""
    answer_columns: tuple[str, ...] | None = None
    """The same, where one column is explained."""
    opened: dict[str, bool] = {}
    """The parts of the Findings page that the user has opened or closed."""
    layouts: dict[str, bytes] = {}
    """Qt's own record of the window's geometry and of each splitter."""


def user_folder() -> Path:
    """Holds the preferences, the log, and the copies of unsaved work."""
    return Path(os.environ.get(USER_FOLDER_VARIABLE) or user_data_path("narm-desktop", False))


def _path() -> Path:
    return user_folder() / "preferences.json"


def read_preferences() -> Preferences:
    try:
        return msgspec.json.decode(_path().read_bytes(), type=Preferences)
    except (OSError, ValueError, msgspec.DecodeError):
        return Preferences()


def update_preferences(**changes: Any) -> None:
    """Reads afresh, so that two copies of the program keep each other's changes."""
    try:
        text = msgspec.json.encode(msgspec.structs.replace(read_preferences(), **changes))
        user_folder().mkdir(0o700, parents=True, exist_ok=True)
        with replacing(_path()) as stream:
            stream.write(text)
    except (OSError, InputError, UnicodeError) as error:
        _log.warning("The preferences were not saved: %s", error)


def remember_file(path: Path) -> None:
    path = path.absolute()
    recent = dict.fromkeys([str(path), *read_preferences().recent_files])
    update_preferences(recent_files=tuple(recent)[:RECENT_FILES], folder=str(path.parent))


def is_opened(part: str, *, at_first: bool = False) -> bool:
    return read_preferences().opened.get(part, at_first)


def remember_opened(part: str, is_open: bool) -> None:
    update_preferences(opened=read_preferences().opened | {part: is_open})


def last_folder() -> Path:
    return Path(read_preferences().folder or Path.home())
