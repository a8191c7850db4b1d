"""The promise on noise, and a planted group, with a follow-up, an exposure or sampling weights."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.questions import Case, Random, has_rule, overlap, patients
from benchmarks.support import Row

TABLES = 60
_FOLLOWED = {"then": "y=yes", "follow_up": "time"}
_EXPOSED = {"then": "y", "exposure": "time"}
_WEIGHTED = {"then": "y", "weight": "drawn"}


def _followed(frame: pd.DataFrame, events: np.ndarray, ends: np.ndarray) -> Case:
    seen = np.where(events <= ends, "yes", "no")
    return frame.assign(y=seen, time=np.minimum(events, ends).round(3)), _FOLLOWED


def cases(random: Random, frame: pd.DataFrame, group: np.ndarray) -> Iterator[tuple[str, Case]]:
    """The outcome is higher in `group`, and hangs on nothing else. What is watched hangs on age."""
    rows, age = len(frame), frame["age"].to_numpy()
    risk, ends = np.where(group, 3.0, 1.0), random.exponential(age / 40)
    yield "Censoring by age", _followed(frame, random.exponential(1 / risk), ends)
    yield "A rare event", _followed(frame, random.weibull(2, rows) * 4 / risk**0.5, ends)
    whole_years = np.ceil(random.exponential(3 / risk)), np.ceil(3 * ends)
    yield "Tied times", _followed(frame, *whole_years)
    time = (random.lognormal(0, 0.7, rows) * (age / 50) ** 2 + 0.01).round(2)
    for name, frailty in (
        ("Counts", 1),
        ("Overdispersed counts", random.gamma(0.7, 1 / 0.7, rows)),
    ):
        counts = random.poisson(2 * risk * time * frailty)
        yield f"{name}, exposure by age", (frame.assign(y=counts, time=time), _EXPOSED)
    drawn = (random.lognormal(0, 0.7, rows) * np.where(age > 60, 20, 100)).round(1)
    for name, outcome in (
        ("A rate", np.where(random.random(rows) < 0.2 * risk, "yes", "no")),
        ("A skewed mean", random.lognormal(np.log(risk), 0.8)),
    ):
        yield f"{name}, weights by age", (frame.assign(y=outcome, drawn=drawn), _WEIGHTED)


def measure(data: Path) -> Iterator[Row]:
    alarms: dict[str, int] = {}
    for seed in range(TABLES):
        random, rows = np.random.default_rng(seed), (100, 300, 2000)[seed % 3]
        for name, case in cases(random, patients(random, rows), np.zeros(rows, bool)):
            alarms[name] = alarms.get(name, 0) + has_rule(case)
    for name, count in alarms.items():
        yield Row(name, "5% give a rule", f"{count} of {TABLES}", count <= 0.05 * TABLES)
    overlaps: dict[str, list[float]] = {}
    for random in map(np.random.default_rng, range(TABLES // 4)):
        frame = patients(random, 2000)
        group = ((frame["weight"] >= 75) & (frame["dose"] <= 5)).to_numpy()
        for name, case in cases(random, frame, group):
            overlaps.setdefault(name, []).append(overlap(case, group))
    for name, found in overlaps.items():
        measured = f"mean {np.mean(found):.2f}, median {np.median(found):.2f}"
        yield Row(f"A planted group: {name.lower()}", "0.8", measured, np.mean(found) >= 0.8)
