"""CVNAR: its fitness against its paper's Table 3, and its speed against NiaARM and Desbordante."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median

import numpy as np
import pandas as pd

from benchmarks.peers import run_desbordante, run_niaarm
from benchmarks.support import Row
from narm_core.compare.papers.bench import EVERY_COLUMN
from narm_core.compare.papers.cvnar import DATA_SETS, published_f2
from narm_core.mining import mine_table
from narm_core.reading.frames import from_frame
from narm_core.reading.opening import open_dataset
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme

SEEDS = 10
TOLERANCE = 0.15
RULES = 10

PEERS = {"desbordante": ("Desbordante's DES", run_desbordante), "niaarm": ("NiaARM", run_niaarm)}
PEER_EVALUATIONS = 2_000
ROUNDS = 3
SPEED_TARGET = 200
DES_ON_ABALONE_TARGET = 100
"""On so short a table, making offspring costs more than counting their rows."""
LONG_ROWS = 100_000


def _against_paper(data: Path, name: str) -> Row:
    table = open_dataset(data / "papers" / f"{name}.csv").table
    runs = [mine_table(table, EVERY_COLUMN, Settings("cvnar", seed)).rules for seed in range(SEEDS)]
    means = [fmean(rule.fitness for rule in rules) for rules in runs]
    fewest = min(len({rule.key for rule in rules}) for rules in runs)
    return Row(
        f"{name}: mean F2 of the ten best, {SEEDS} seeds",
        f"{published_f2(name):.3f} less {TOLERANCE}; {RULES} different rules",
        f"{fmean(means):.3f} ({min(means):.3f} to {max(means):.3f}); {fewest} rules",
        fmean(means) >= published_f2(name) - TOLERANCE and fewest == RULES,
    )


def _lengthened(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows drawn again, with a little noise so that the measurements are all different."""
    rng = np.random.default_rng(0)
    long = frame.sample(LONG_ROWS, replace=True, random_state=rng, ignore_index=True)
    for name, series in long.select_dtypes(float).items():
        long[name] = series + rng.normal(0, series.std() / 20, LONG_ROWS)
    return long


def _against_peers(name: str, frame: pd.DataFrame) -> Iterator[Row]:
    """A whole run at the defaults, with its index and verdicts; of a peer, the search alone."""
    table = from_frame(frame)
    for package, (title, run_peer) in PEERS.items():
        is_eased = (package, name) == ("desbordante", "abalone")
        target = DES_ON_ABALONE_TARGET if is_eased else SPEED_TARGET
        work = f"CVNAR against {title}, candidates a second, {name}, one thread"
        if find_spec(package) is None:
            yield Row(work, f"{target}×", f"not measured: {package} is not installed", None)
            continue
        ours, theirs = [], []
        for seed in range(ROUNDS):
            result = mine_table(table, Scheme(), Settings("cvnar", seed), threads=1)
            ours.append(result.search_seconds / result.evaluations)
            peer = run_peer(frame, PEER_EVALUATIONS, seed)
            theirs.append(peer.seconds / peer.evaluations)
        own, other = median(ours), median(theirs)
        yield Row(
            work,
            f"{target}×",
            f"{other / own:,.0f}× ({own * 1e6:.2f} µs a candidate against {other * 1e6:,.0f})",
            other / own >= target,
        )


def measure(data: Path) -> Iterator[Row]:
    for name in DATA_SETS:
        yield _against_paper(data, name)
    abalone = pd.read_csv(data / "papers" / "abalone.csv")
    yield from _against_peers("abalone", abalone)
    yield from _against_peers(f"abalone grown to {LONG_ROWS:,} rows", _lengthened(abalone))
