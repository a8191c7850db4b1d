"""The template algorithms against numpy masks, on two threads, when stopped, and in memory.

Each figure is for whole runs, with ranking, the index and the verdicts, and without compiling.
A run of one template is the hardest case, since nothing shares the cost of ranking.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from threading import Timer

import numpy as np

from benchmarks.support import Row, peak_gigabytes
from narm_core.mining import finish, mine_steps, mine_table, prepare
from narm_core.settings import Settings
from narm_core.table.table import Column, Table
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import Scheme
from narm_core.warmup import warm_up

ALGORITHMS = ("genetic", "vmo")
CASES = ((4_000, 4, 25), (100_000, 4, 35), (1_000_000, 4, 35), (1_000_000, 2, 350))
"""Rows, numeric columns, and the ratio to reach."""
ROUNDS = 15
THREADS_TARGET = 1.7
STOP_TARGET = 0.5
STOP_AFTER = (0.1, 0.25, 0.4, 0.6, 1.0)
"""Seconds: during ranking, indexing and searching."""
MEMORY_TARGET = 4


def class_table(rows: int, columns: int) -> Table:
    """Continuous columns, and a class that mostly holds in a box around a quarter of the rows."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(columns, rows))
    low, high = np.quantile(values[0], [0.1, 0.1 + 0.25 ** (1 / columns)])
    inside = ((values >= low) & (values <= high)).all(axis=0)
    hit = rng.random(rows) < np.where(inside, 0.9, 0.15)
    numeric = [Column(f"x{number}", "numeric", column) for number, column in enumerate(values)]
    return Table((*numeric, Column("kind", "categorical", hit.astype(np.int32), ("no", "yes"))))


def mask_seconds(table: Table) -> float:
    """The time that numpy masks take to count one box."""
    *columns, kind = (column.values for column in table.columns)
    hit = kind == 1
    repeats = max(10, 10_000_000 // table.rows)
    boxes = np.sort(np.random.default_rng(1).normal(size=(repeats, len(columns), 2))).tolist()
    began = time.perf_counter()
    for box in boxes:
        inside = np.ones(table.rows, bool)
        for column, (low, high) in zip(columns, box, strict=True):
            inside &= (column >= low) & (column <= high)
        np.count_nonzero(inside), np.count_nonzero(inside & hit)
    return (time.perf_counter() - began) / repeats


def candidate_seconds(table: Table, algorithm: str, seed: int) -> float:
    """The time for each candidate, in a run of the one template that holds every column."""
    columns = len(table.columns) - 1
    settings = Settings(algorithm, seed, min_numeric=columns, max_numeric=columns)
    result = mine_table(table, scheme_from_items(table, [], ["kind=yes"], []), settings, threads=1)
    assert result.templates == 1 and result.rules
    return result.search_seconds / result.evaluations


def _against_masks(rows: int, columns: int, target: int) -> Iterator[Row]:
    table = class_table(rows, columns)
    for algorithm in ALGORITHMS:
        rounds = [
            (mask_seconds(table), candidate_seconds(table, algorithm, s)) for s in range(ROUNDS)
        ]
        masks, ours = np.median(rounds, axis=0)
        yield Row(
            f"{algorithm}, {columns} numeric columns and a class, {rows:,} rows, one thread",
            f"{target}× numpy masks",
            f"{masks / ours:.1f}× ({ours * 1e6:.2f} µs a candidate against {masks * 1e6:,.0f})",
            masks / ours >= target,
        )


def _two_threads(algorithm: str) -> Row:
    table, settings = class_table(4_000, 4), Settings(algorithm)
    runs = [[mine_table(table, Scheme(), settings, threads=n) for n in (1, 2)] for _ in range(7)]
    one, two = np.median([[run.search_seconds for run in pair] for pair in runs], axis=0)
    return Row(
        f"{algorithm}, {runs[0][0].templates} templates, 4,000 rows, two threads against one",
        f"{THREADS_TARGET}×",
        f"{one / two:.2f}× ({two:.1f} s against {one:.1f})",
        one / two >= THREADS_TARGET,
    )


def _seconds_to_stop(table: Table, algorithm: str, after: float) -> float:
    job = prepare(table, Scheme(), Settings(algorithm, min_numeric=3))
    Timer(after, job.stop.request).start()
    due = time.perf_counter() + after
    assert finish(mine_steps(job)).stopped
    return time.perf_counter() - due


def _stop(algorithm: str) -> Row:
    table = class_table(1_000_000, 4)
    warm_up(algorithm)
    longest = max(_seconds_to_stop(table, algorithm, after) for after in STOP_AFTER)
    return Row(
        f"{algorithm}, 1,000,000 rows, all cores: the slowest Stop of {len(STOP_AFTER)}",
        f"under {STOP_TARGET} s",
        f"{longest:.2f} s",
        longest < STOP_TARGET,
    )


def _memory() -> Row:
    """Seven templates that between them use every column. The peak is the whole process's."""
    table = class_table(10_000_000, 9)
    scheme = scheme_from_items(table, [], ["kind=no"], required=["x0", "x1"])
    result = mine_table(table, scheme, Settings("genetic", min_numeric=3))
    peak = peak_gigabytes()
    return Row(
        f"genetic, {result.templates} templates, 10,000,000 rows × 10 columns, all cores",
        f"under {MEMORY_TARGET} GB",
        f"{peak:.1f} GB, in {result.search_seconds:.0f} s",
        peak < MEMORY_TARGET and bool(result.rules),
    )


def measure(data: Path) -> Iterator[Row]:
    for case in CASES:
        yield from _against_masks(*case)
    yield from map(_two_threads, ALGORITHMS)
    yield from map(_stop, (*ALGORITHMS, "annealing", "exact"))
    yield _memory()
