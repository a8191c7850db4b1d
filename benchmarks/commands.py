"""Whole `narm mine` processes, from the file to the last line of the answer.

They are set against gradient boosting, release 2.0.0 and each other. Every figure is the least
wall time of a few rounds, in which the two sides take turns.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.public import public
from benchmarks.release import ROOT, environment, release
from benchmarks.support import Row

ROUNDS = 3
PATIENCE = 8.0
"""No further round starts after so many seconds."""
MOST_ROWS, LONG = 1_000_000, 100_000
WIDE = "500 × 2,000"
QUESTIONS = {
    "openintro/loans_full_schema": "interest_rate",
    "AER/CPS1988": "wage",
    "ggplot2/diamonds": "price",
    "stevedata/TV16": "votetrump",
    "AER/Fertility": "work",
    "nycflights13/flights": "arr_delay",
    "stevedata/wvs_justifbribe": "f117",
    "openintro/military": "rank",
}
UNASKED = (
    "modeldata/ames",
    "ggplot2/diamonds",
    "openintro/loans_full_schema",
    "nycflights13/flights",
    WIDE,
)
WRITTEN = {
    "modeldata/ames": "Sale_Price",
    "ggplot2/diamonds": "price",
    "nycflights13/flights": "arr_delay",
}
KINDS = (
    ("survival/nafld1", "--then status=1 --leave-out case.id", "--follow-up futime"),
    ("AER/Fertility", "--then work", "--exposure age"),
    ("stevedata/gss_wages", "--then realrinc", "--weight prestg10"),
    ("ggplot2/diamonds", "--then price", "--adjust carat"),
    ("AER/Fertility", "--then work", "--compare morekids"),
)
"""A table, a plain question, and what is added to it."""

_NARM = "import sys; from narm_desktop import cli; sys.exit(getattr(cli, 'run', cli.main)())"
"""As each release's own `narm` script starts it."""
_BOOSTING = """
import sys
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
frame = pd.read_csv(sys.argv[1]).dropna(subset=sys.argv[2])
for name in frame.select_dtypes(exclude="number"):
    frame[name] = pd.factorize(frame[name])[0]
outcome = frame.pop(sys.argv[2])
HistGradientBoostingRegressor(
    max_iter=300, learning_rate=0.05, early_stopping=True, max_leaf_nodes=12
).fit(frame, outcome)
"""


class Command(NamedTuple):
    program: str
    arguments: list[str]
    source: Path = ROOT

    def seconds(self) -> float:
        began = time.perf_counter()
        words = [sys.executable, "-P", "-c", self.program, *self.arguments]
        subprocess.run(words, env=environment(self.source), check=True, capture_output=True)
        return time.perf_counter() - began


def frame_of(name: str) -> pd.DataFrame:
    """The wide table is of measurements, a tenth of which follow one of 20 hidden factors."""
    if name == WIDE:
        random = np.random.default_rng(0)
        values = random.normal(size=(500, 2000))
        values[:, :200] += np.tile(random.normal(size=(500, 20)), 10)
        return pd.DataFrame(values.round(3)).add_prefix("x")
    frame = public(name)
    if len(frame) > MOST_ROWS:
        return frame.sample(MOST_ROWS, random_state=0).sort_index()
    return frame


def file_of(name: str, folder: Path) -> Path:
    path = folder / f"{'wide' if name == WIDE else name.split('/')[1]}.csv"
    if not path.exists():
        frame_of(name).to_csv(path, index=False)
    return path


def _mine(path: Path, options: str = "", output: str = ".json", source: Path = ROOT) -> Command:
    written = ["--output", str(path.with_suffix(output))] if output else []
    return Command(_NARM, ["mine", str(path), *shlex.split(options), *written], source)


def _least(*commands: Command) -> list[float]:
    rounds = list[list[float]]()
    while len(rounds) < ROUNDS and sum(map(sum, rounds)) < PATIENCE:
        rounds.append([command.seconds() for command in commands])
    return [min(times) for times in zip(*rounds, strict=True)]


def _ratio(first: float, second: float) -> str:
    return f"{first / second:.2f}× ({first:.2f} s against {second:.2f})"


def _against_boosting(folder: Path) -> Iterator[Row]:
    long = []
    for name, outcome in QUESTIONS.items():
        path, (rows, columns) = file_of(name, folder), frame_of(name).shape
        boosting = Command(_BOOSTING, [str(path), outcome])
        ours, theirs = _least(_mine(path, f"--then {outcome}"), boosting)
        long += [ours / theirs] * (rows >= LONG)
        work = f"{name}, {rows:,} × {columns}, {outcome}, against boosting"
        yield Row(work, "at most 1×", _ratio(ours, theirs), ours <= theirs)
    mean = fmean(long)
    yield Row(f"The mean from {LONG:,} rows on", "at most 0.5×", f"{mean:.2f}×", mean <= 0.5)


def _with_no_question(folder: Path, released: Path) -> Iterator[Row]:
    gains, scalings = [], []
    for name in UNASKED:
        path = file_of(name, folder)
        one, two = (_mine(path, f"--jobs {jobs}") for jobs in (1, 2))
        old, slow, fast = _least(two._replace(source=released), one, two)
        gains.append(old / fast)
        scalings.append(slow / fast)
        measured = f"{fast:.2f} s; {slow:.2f} on one thread; release 2.0.0 {old:.2f}"
        yield Row(f"No question, {name}", "", measured, None)
    gain, scaling = fmean(gains), fmean(scalings)
    yield Row("Against release 2.0.0, mean", "3× as fast", f"{gain:.2f}×", gain >= 3)
    yield Row("Two threads against one, mean", "1.7×", f"{scaling:.2f}×", scaling >= 1.7)


def _writing(folder: Path) -> Iterator[Row]:
    endings = (".json", ".html", ".docx")
    for name, outcome in WRITTEN.items():
        path = file_of(name, folder)
        printed, *times = _least(*(_mine(path, f"--then {outcome}", e) for e in ("", *endings)))
        for ending, written in zip(endings, times, strict=True):
            work = f"{name}, {ending} against the printed table"
            yield Row(work, "at most 1.3×", _ratio(written, printed), written <= 1.3 * printed)


def _kinds(folder: Path) -> Iterator[Row]:
    for name, question, more in KINDS:
        path = file_of(name, folder)
        plain, other = _least(_mine(path, question), _mine(path, f"{question} {more}"))
        work = f"{name}, {more} against the plain question"
        yield Row(work, "at most 2×", _ratio(other, plain), other <= 2 * plain)


def measure(_data: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, release() as released:
        folder = Path(name)
        for source in (ROOT, released):
            warm_up = "from narm_core.warmup import warm_up; warm_up('auto')"
            Command(warm_up, [], source).seconds()
        yield from _against_boosting(folder)
        yield from _with_no_question(folder, released)
        yield from _writing(folder)
        yield from _kinds(folder)
