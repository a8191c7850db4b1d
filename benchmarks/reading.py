"""Opening a file: against pandas, as the rows grow, and refusals under a cap on memory."""

import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil

from benchmarks.support import Row, peak_gigabytes
from narm_core.reading.opening import open_dataset
from narm_core.table.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS

ROWS = 1_000_000
ROUNDS = 5
MEMORY_CAP = 2 * 10**9


def _write_clean(path: Path, rows: int) -> Path:
    """Ten columns: measurements, long decimals, counts and categories."""
    rng = np.random.default_rng(0)
    columns = {f"measure{n}": rng.normal(100, 20, rows).round(n) for n in range(1, 5)}
    columns |= {f"ratio{n}": rng.random(rows) for n in range(2)}
    columns |= {f"count{n}": rng.poisson(20**n, rows) for n in (1, 2)}
    columns |= {f"kind{n}": rng.choice([f"kind {k}" for k in range(n)], rows) for n in (3, 30)}
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def _usage(path: Path, by_pandas: bool) -> tuple[float, float]:
    """In a new process. Neither side pays for its imports."""
    import_module("narm_core.reading.readers.registry")
    import_module("narm_core.reading.column_types")
    import_module("narm_core.reading.cases")
    warnings.filterwarnings("ignore", "The .float_precision. argument")
    before, began = psutil.Process().memory_info().rss / 1e9, time.perf_counter()
    if by_pandas:
        pd.read_csv(path, float_precision="round_trip")
    else:
        _ = open_dataset(path).notices
    return time.perf_counter() - began, peak_gigabytes() - before


def _usage_apart(path: Path, by_pandas: bool = False) -> tuple[float, ...]:
    """Seconds, and the gigabytes that it adds at its peak."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
        runs = [process.submit(_usage, path, by_pandas).result() for _ in range(ROUNDS)]
    return tuple(map(median, zip(*runs, strict=True)))


def _speed(folder: Path) -> Iterator[Row]:
    large, small = (_write_clean(folder / f"{rows}.csv", rows) for rows in (ROWS, ROWS // 10))
    (seconds, memory), (theirs, _) = _usage_apart(large), _usage_apart(large, by_pandas=True)
    yield Row(
        f"Opening a CSV of {ROWS:,} rows and 10 columns, against `pandas.read_csv`",
        "at most 2× the time",
        f"{seconds / theirs:.2f}× ({seconds:.1f} s against {theirs:.1f})",
        seconds <= 2 * theirs,
    )
    growth = np.divide((seconds, memory), _usage_apart(small))
    yield Row(
        "The same against a tenth of the rows",
        "at most 12× the time and memory",
        f"{growth[0]:.1f}× the time, {growth[1]:.1f}× the memory ({memory:.2f} GB)",
        growth.max() <= 12,
    )


def _write_rows(path: Path, rows: int, columns: int) -> Path:
    with path.open("w") as file:
        file.write(",".join(f"c{n}" for n in range(columns)) + "\n")
        file.writelines([",".join(["1.5"] * columns) + "\n"] * rows)
    return path


def _write_swollen(path: Path) -> Path:
    """A workbook of a few megabytes whose sheet unpacks to three gigabytes."""
    pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_excel(path.with_stem("plain"), index=False)
    with (
        zipfile.ZipFile(path.with_stem("plain")) as plain,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as swollen,
    ):
        for name in plain.namelist():
            with swollen.open(name, "w", force_zip64=True) as member:
                member.write(plain.read(name))
                for _ in range(3000 if name.endswith("sheet1.xml") else 0):
                    member.write(b" " * 10**6)
    return path


def _refusal(work: str, path: Path) -> Row:
    import resource

    began = time.perf_counter()
    done = subprocess.run(
        [Path(sys.executable).with_name("narm"), "inspect", path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        check=False,
    )
    is_refused = done.returncode == 2 and any(word in done.stderr for word in ("limit", "unpack"))
    outcome = "refused" if is_refused else f"exit status {done.returncode}"
    measured = f"{outcome} in {time.perf_counter() - began:.1f} s"
    return Row(f"{work}, under a 2 GB cap", "refused", measured, is_refused)


def measure(data: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _speed(folder)
        for work, rows, columns in (
            ("Too many rows", MAX_ROWS + 1, 3),
            ("Too many columns", 100, MAX_COLUMNS + 1),
            ("Too many cells", MAX_CELLS // 50 + 1, 50),
        ):
            yield _refusal(work, _write_rows(folder / "large.csv", rows, columns))
        yield _refusal("A workbook that unpacks to 3 GB", _write_swollen(folder / "swollen.xlsx"))
