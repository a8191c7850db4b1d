"""Auto's speed and memory: against pysubgroup and NiaARM, on long and wide tables, and compiling.

Times are of whole searches on one thread, without reading the file or compiling.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks import peers
from benchmarks.quality import read, usable_frame
from benchmarks.support import Row, peak_gigabytes
from narm_core.conditions import Item
from narm_core.mining import mine_table
from narm_core.results import Result
from narm_core.rules.rule import columns_of
from narm_core.settings import Settings
from narm_core.table.table import Column, Table
from narm_core.templates.items import scheme_from_items
from narm_core.warmup import warm_up

UNTEMPLATED = ("papers/abalone.csv", "real/diamonds.csv", "real/AmesHousing.csv")
TARGETS = {
    "real/adult-train.csv": Item("Column 15", ">50K"),
    "real/diamonds.csv": Item("cut", "Ideal"),
}
ROUNDS = 3


class Usage(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of the whole process, the table included."""
    found: bool
    """Whether the planted rule came first."""

    def __str__(self) -> str:
        missed = "" if self.found else ", planted rule missed"
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB{missed}"


def _mined(table: Table, *then: str) -> Result:
    return mine_table(table, scheme_from_items(table, [], list(then), []), Settings(), threads=1)


def _against_pysubgroup(path: Path, target: Item) -> Row:
    table = read(path)
    frame, then = usable_frame(table), f"{target.column}={target.value}"
    runs = [(_mined(table, then), peers.run_pysubgroup(frame, target)) for _ in range(ROUNDS)]
    ours = median(result.search_seconds for result, _ in runs)
    theirs = median(run.seconds for _, run in runs)
    return Row(
        f"Auto against pysubgroup's beam search, {path.stem}, {then}",
        "no slower",
        f"{theirs / ours:.1f}× as fast ({ours:.2f} s against {theirs:.2f})",
        ours <= theirs,
    )


def _against_niaarm(path: Path) -> Row:
    table = read(path)
    ours, theirs = _mined(table).search_seconds, peers.run_niaarm(usable_frame(table)).seconds
    return Row(
        f"Auto with no template, {path.stem}",
        "before NiaARM has scored 10,000 candidates",
        f"{theirs / ours:.1f}× as fast ({ours:.1f} s against {theirs:.1f})",
        ours <= theirs,
    )


def planted_table(rows: int, columns: int) -> Table:
    """Continuous columns, and a class `y` that follows a box on the first two."""
    rng = np.random.default_rng(0)
    numbers = [Column(f"x{n}", "numeric", rng.normal(size=rows)) for n in range(columns - 1)]
    inside = (np.abs(numbers[0].values - 0.2) < 0.6) & (numbers[1].values > -0.1)
    hits = rng.random(rows) < np.where(inside, 0.85, 0.15)
    return Table((*numbers, Column("y", "categorical", hits.astype(np.int32), ("no", "yes"))))


def _usage(rows: int, columns: int, then: tuple[str, ...], rounds: int) -> Usage:
    warm_up("auto")
    results = [_mined(planted_table(rows, columns), *then) for _ in range(rounds)]
    return Usage(
        median(result.search_seconds for result in results),
        peak_gigabytes(),
        any(
            columns_of(a + b) == ("x0", "x1", "y") for a, b in (r.key for r in results[0].rules[:1])
        ),
    )


def _usage_apart(rows: int, columns: int, *then: str, rounds: int = 1) -> Usage:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_usage, rows, columns, then, rounds).result()


def _scaling() -> Iterator[Row]:
    small, large = (_usage_apart(rows, 10, "y", rounds=ROUNDS) for rows in (10**5, 10**6))
    growth = large.seconds / small.seconds
    yield Row(
        "Auto with a target, 10 columns, from 100,000 to 1,000,000 rows",
        "at most 15× the time, under 1.5 GB",
        f"{growth:.1f}× (from {small} to {large})",
        growth <= 15 and large.gigabytes < 1.5 and large.found,
    )
    for rows, columns in ((10**7, 10), (5000, 500)):
        for then in (("y",), ()):
            usage = _usage_apart(rows, columns, *then)
            work = f"Auto with {'a target' if then else 'no template'}, {rows:,} × {columns}"
            yield Row(work, "under 6 GB", str(usage), usage.gigabytes < 6 and usage.found)


def _compiling() -> Row:
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in ("empty", "filled"):
            began = time.perf_counter()
            command = [sys.executable, "-m", "narm_core.warmup", "auto"]
            subprocess.run(command, env=os.environ | {"NARM_CACHE_DIR": folder}, check=True)
            seconds.append(time.perf_counter() - began)
    measured = f"{seconds[0]:.1f} s against {seconds[1]:.1f}"
    return Row("Auto's first run against a later one, in a new process", "", measured, None)


def measure(data: Path) -> Iterator[Row]:
    warm_up("auto")
    if find_spec("pysubgroup"):
        yield from (_against_pysubgroup(data / name, item) for name, item in TARGETS.items())
    if find_spec("niaarm"):
        yield from (_against_niaarm(data / name) for name in UNTEMPLATED)
    yield from _scaling()
    yield _compiling()
