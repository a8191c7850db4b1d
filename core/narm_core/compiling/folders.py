"""Where compiled kernels are kept, and the fingerprint that says which source they came from."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
_KEPT_SECONDS = 30 * 24 * 3600
_PREFIX, _DIGITS = "narm-", 16
"""The cache may be put in a folder that other programs use, and name by their hashes too."""


def cache_folder() -> Path:
    """The user's own folder, since installs are often read-only. NARM_CACHE_DIR overrides it."""
    return Path(os.environ.get("NARM_CACHE_DIR") or user_cache_path("narm-desktop", False))


@cache
def fingerprint(package: Path = _PACKAGE) -> str:
    """A hash of all the package's source, since a kernel can take code or constants from any.

    numba watches only a kernel's own file, and would miss a change in one that it calls.
    """
    digest = hashlib.sha256()
    start = len(package.as_posix()) + 1  # `relative_to` would take half of the time
    for name, path in sorted((path.as_posix()[start:], path) for path in package.rglob("*.py")):
        digest.update(name.encode() + b"\0" + path.read_bytes() + b"\0")
    return _PREFIX + digest.hexdigest()[:_DIGITS]


def remove_old_kernels() -> None:
    """Every change to the source leaves a folder behind."""
    for folder in cache_folder().glob(_PREFIX + "[0-9a-f]" * _DIGITS):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)
