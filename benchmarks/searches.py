"""Whole searches of the genetic algorithm and QM_VMO, against release 2.0.0.

As a script it times one search, and uses only the public interface, so either release can serve it.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

TARGET = 1.5
ROUNDS = 3
CASES = ((4_000, 6), (100_000, 6), (1_000_000, 5))
"""Rows and numeric columns. Each template has one to three of those, and a class."""


def _seconds(source: Path, *arguments: object) -> float:
    from benchmarks.release import environment

    command = [sys.executable, "-P", __file__, *map(str, arguments)]
    return float(subprocess.check_output(command, env=environment(source)))


def measure(_data: Path) -> Iterator[tuple]:
    from benchmarks.release import ROOT, release
    from benchmarks.support import Row

    with release() as released:
        for rows, columns in CASES:
            for algorithm in ("genetic", "vmo"):
                old, new = (_seconds(s, algorithm, rows, columns) for s in (released, ROOT))
                yield Row(
                    f"{algorithm}, {rows:,} rows, {columns} numeric columns and a class",
                    f"{TARGET}× as fast",
                    f"{old / new:.2f}× ({new:.2f} s against {old:.2f})",
                    old / new >= TARGET,
                )


def _time_one(algorithm: str, rows: int, columns: int) -> float:
    """The least processor time of a run on one thread, with its ranks and verdicts."""
    import narm_core
    from narm_core.mining import mine_table

    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    chance = np.where((frame.iloc[:, :3].abs() < 1).all(axis=1), 0.9, 0.15)
    frame["kind"] = np.where(random.random(rows) < chance, "yes", "no")
    run = narm_core.mine(frame, then="kind", algorithm=algorithm, independent=True).run
    seconds = []
    for _ in range(ROUNDS):
        began = time.process_time()
        mine_table(run.dataset.table, run.scheme, run.result.settings, threads=1)
        seconds.append(time.process_time() - began)
    return min(seconds)


if __name__ == "__main__":
    print(_time_one(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
