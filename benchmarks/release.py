"""Runs this source tree and release 2.0.0 side by side."""

import io
import os
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RELEASE = "9e20f77"
CHECKOUT = "NARM_RELEASE"
"""The environment variable through which `--release` reaches each topic's process."""
ROOT = Path(__file__).parents[1]
_PACKAGES = ("core", "resources", "ui")


@contextmanager
def release() -> Iterator[Path]:
    """Its source: the checkout that was given, or else a copy from this repository's history."""
    if given := os.environ.get(CHECKOUT):
        yield Path(given)
        return
    command = ["git", "-C", str(ROOT), "archive", RELEASE, "narm_desktop", *_PACKAGES]
    archive = subprocess.run(command, check=True, capture_output=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        yield Path(folder)


def environment(source: Path) -> dict[str, str]:
    """For a Python process that imports the product from that tree, and keeps its bytecode."""
    folders = (source, *(source / package for package in _PACKAGES))
    path = os.pathsep.join(map(str, folders))
    return os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}
