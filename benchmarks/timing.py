"""Times Auto with no template in this or the first release: `timing.py TABLE THREADS ROUNDS`.

It runs as a script and uses only the public interface, so that either source tree can serve it.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

FIRST_RELEASE = "a8179e0"
WIDE = "wide"
_ROOT = Path(__file__).parents[1]
_PACKAGES = ("core", "resources")


@contextmanager
def first_release() -> Iterator[Path]:
    """Its source, from this repository's history."""
    command = ["git", "-C", str(_ROOT), "archive", FIRST_RELEASE, *_PACKAGES]
    archive = subprocess.run(command, check=True, capture_output=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        yield Path(folder)


def seconds(table: Path | str, threads: int, rounds: int, source: Path = _ROOT) -> float:
    """The median time of the search, in a process of its own."""
    path = os.pathsep.join(str(source / package) for package in _PACKAGES)
    command = [sys.executable, "-P", __file__, str(table), str(threads), str(rounds)]
    return float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}))


def wide_frame() -> pd.DataFrame:
    """500 rows of 2,000 measurements. A tenth of them follow one of 20 hidden factors."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 2000))
    values[:, :200] += np.tile(rng.normal(size=(500, 20)), 10)
    return pd.DataFrame(values.round(3)).add_prefix("x")


if __name__ == "__main__":
    import narm_core
    from narm_core.warmup import warm_up

    name, jobs, repeats = sys.argv[1:]
    frame = wide_frame() if name == WIDE else pd.read_csv(name)
    warm_up("auto")
    runs = (narm_core.mine(frame, jobs=int(jobs)).run for _ in range(int(repeats)))
    print(median(run.result.search_seconds for run in runs))
