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
CASES = (
    *((rows, 6, 1, 3) for rows in (4_000, 100_000)),
    (1_000_000, 5, 1, 3),
    *((rows, 5, 4, 4) for rows in (4_000, 100_000)),
    (1_000_000, 4, 4, 4),
)
"""Rows, numeric columns, and the fewest and most of those in a template, beside a class."""


def _seconds(source: Path, *arguments: object) -> float:
    from benchmarks.release import environment

    command = [sys.executable, "-P", __file__, *map(str, arguments)]
    return float(subprocess.check_output(command, env=environment(source)))


def measure(_data: Path) -> Iterator[tuple]:
    from benchmarks.release import ROOT, release
    from benchmarks.support import Row

    with release() as released:
        for rows, columns, fewest, most in CASES:
            for algorithm in ("genetic", "vmo"):
                case = (algorithm, rows, columns, fewest, most)
                old, new = (_seconds(s, *case) for s in (released, ROOT))
                yield Row(
                    f"{algorithm}, {rows:,} rows, up to {most} of {columns} numeric columns",
                    f"{TARGET}× as fast",
                    f"{old / new:.2f}× ({new:.2f} s against {old:.2f})",
                    old / new >= TARGET,
                )


def _time_one(algorithm: str, rows: int, columns: int, fewest: int, most: int) -> float:
    """The least processor time of a run on one thread, with its ranks and verdicts."""
    import narm_core
    from narm_core.mining import mine_table

    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    chance = np.where((frame.iloc[:, :3].abs() < 1).all(axis=1), 0.9, 0.15)
    frame["kind"] = np.where(random.random(rows) < chance, "yes", "no")
    widths = {"min_numeric": fewest, "max_numeric": most}
    run = narm_core.mine(frame, then="kind", algorithm=algorithm, independent=True, **widths).run
    seconds = []
    for _ in range(ROUNDS):
        began = time.process_time()
        mine_table(run.dataset.table, run.scheme, run.result.settings, threads=1)
        seconds.append(time.process_time() - began)
    return min(seconds)


if __name__ == "__main__":
    print(_time_one(sys.argv[1], *map(int, sys.argv[2:])))
