"""One small table in a file of every format, with which an installed copy tests its readers."""

from importlib.resources import files
from pathlib import Path


def write_examples(folder: Path) -> list[Path]:
    """Each file opens as 12 rows of `size` and `weight` (numeric) and `kind` (categorical)."""
    paths = []
    for example in (files("narm_resources") / "examples").iterdir():
        paths.append(folder / example.name)
        paths[-1].write_bytes(example.read_bytes())
    return sorted(paths)
