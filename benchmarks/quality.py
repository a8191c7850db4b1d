"""Auto's quality at its default settings, with NiaARM, Desbordante and pysubgroup beside it.

Everything is seeded, so the figures do not depend on the machine. NiaARM takes about half a minute
a table, so the peers see only the first of each kind. A peer that is not installed is skipped.
"""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks import dependent, peers, synthetic
from benchmarks.support import Row
from narm_core.conditions import Item
from narm_core.mining import mine_table
from narm_core.reading.frames import from_frame, to_frame
from narm_core.reading.opening import open_dataset
from narm_core.rules.matching import count_rule
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Counts, RuleKey, columns_of
from narm_core.settings import Settings
from narm_core.table.table import Table
from narm_core.templates.items import scheme_from_items

TABLES_OF_A_KIND = 10
PEER_CANDIDATES = 5000
LOW_THRESHOLDS = (0.005, 0.3)
"""A support and a confidence that every planted rule passes."""
SPLIT = ("papers/abalone.csv", "real/adult-train.csv", "real/diamonds.csv")

Miner = Callable[[pd.DataFrame, Item | None], list[RuleKey] | None]
"""Gives None where it cannot take the table. Only pysubgroup needs the target, and gets it."""


def auto_rules(table: Table, then: str | None = None) -> list[RuleKey]:
    scheme = scheme_from_items(table, [], [then] if then else [], [])
    return [rule.key for rule in mine_table(table, scheme, Settings()).rules]


def _peers(*thresholds: float) -> dict[str, Miner]:
    def subgroups(frame: pd.DataFrame, target: Item | None) -> list[RuleKey] | None:
        return peers.run_pysubgroup(frame, target).rules if target else None

    miners: dict[str, Miner] = {
        "NiaARM": lambda frame, _: peers.run_niaarm(frame, PEER_CANDIDATES, 0, *thresholds).rules,
        "Desbordante": lambda frame, _: (
            peers.run_desbordante(frame, PEER_CANDIDATES, 0, *thresholds).rules
        ),
        "pysubgroup": subgroups,
    }
    return {name: miner for name, miner in miners.items() if find_spec(name.lower())}


def read(path: Path) -> Table:
    return open_dataset(path).table


def usable_frame(table: Table) -> pd.DataFrame:
    """Without the text and the dates, which the peers do not take."""
    kept = (c.name for c in table.columns if c.type in ("numeric", "categorical"))
    return to_frame(table.select(kept))


def _with_class(frame: pd.DataFrame) -> tuple[pd.DataFrame, Item]:
    """The last column as the commonest of its labels, or as its upper half."""
    name, last = frame.columns[-1], frame.iloc[:, -1]
    if last.dtype.kind in "iuf":
        last = pd.Series(np.where(last > last.median(), "high", "low"))
    return frame.assign(**{name: last}), Item(name, last.mode()[0])


def _noise() -> Iterator[Row]:
    frames = [kind(np.random.default_rng(0)) for kind in synthetic.NOISE]
    for name, miner in _peers().items():
        given = [_with_class(f) if name == "pysubgroup" else (f, None) for f in frames]
        counts = [len(miner(*arguments)) for arguments in given]
        measured = f"{np.count_nonzero(counts)} of {len(counts)}, {median(counts):.0f} rules each"
        yield Row(f"Tables of unrelated columns that give any rule: {name}", "", measured, None)


def _planted(kind: Callable[..., synthetic.Planted]) -> Row:
    overlaps, noisy = [], 0
    for seed in range(TABLES_OF_A_KIND):
        planted = kind(np.random.default_rng(seed))
        table = from_frame(planted.frame)
        for then in ("y", None):
            rules = auto_rules(table, then)
            overlaps.append(planted.overlap(table, rules))
            noisy += sum(map(synthetic.holds_noise, rules))
    figures = [f"Auto {min(overlaps):.2f} at worst, {noisy} with noise"]
    planted = kind(np.random.default_rng(0))
    table = from_frame(planted.frame)
    for name, miner in _peers(*LOW_THRESHOLDS).items():
        rules = miner(planted.frame, planted.value and Item("y", planted.value))
        if rules is not None:
            noise = sum(map(synthetic.holds_noise, rules))
            best = planted.overlap(table, rules, len(rules))
            figures.append(f"{name} {best:.2f}, {noise} of {len(rules)}")
    return Row(
        f"Planted, {kind.__name__.replace('_', ' ')}: overlap, and rules that hold a noise column",
        "0.9; 5% of runs",
        "; ".join(figures),
        min(overlaps) >= 0.9 and noisy <= 0.05 * len(overlaps),
    )


def _small_tables(data: Path) -> Iterator[Row]:
    iris = read(data / "papers/iris.csv")
    for then in (None, "class"):
        species = {key[1] for key in auto_rules(iris, then) if columns_of(key[1]) == ("class",)}
        work = f"Iris species with a rule, {'explaining the class' if then else 'no template'}"
        yield Row(work, "3", str(len(species)), len(species) == 3)
    rules = auto_rules(read(data / "papers/basketball.csv"))
    linked = any({*columns_of(a + b)} == {"height", "assists_per_minute"} for a, b in rules)
    yield Row("Basketball links height and assists", "yes", "yes" if linked else "no", linked)


def _held_out(path: Path) -> Row:
    table = read(path)
    is_mined = np.random.default_rng(0).permutation(table.rows) < table.rows // 2
    halves = table.take(is_mined), table.take(~is_mined)
    found = {"Auto": auto_rules(halves[0])}
    for name, miner in _peers().items():
        found[name] = miner(usable_frame(halves[0]), None)
    figures = {}
    for name, rules in found.items():
        if rules:
            before, after = ([count_rule(half, *rule) for rule in rules] for half in halves)
            falls = _measured("confidence", before) - _measured("confidence", after)
            lifted = np.mean(_measured("lift", after) > 1)
            figures[name] = lifted, 100 * np.nanmedian(falls), len(rules)
    return Row(
        f"Mined on half of {path.stem}: rules with lift above 1 on the other half, "
        "and the median fall in confidence",
        "98%, 3 points",
        "; ".join(f"{n} {s:.0%} of {count}, {fall:.1f}" for n, (s, fall, count) in figures.items()),
        figures["Auto"][0] >= 0.98 and figures["Auto"][1] <= 3,
    )


def _measured(measure: str, counts: list[Counts]) -> np.ndarray:
    return np.array([MEASURES[measure].of(one) for one in counts])


def measure(data: Path) -> Iterator[Row]:
    yield from _noise()
    yield from map(_planted, (*synthetic.PLANTED, *dependent.PLANTED))
    yield from _small_tables(data)
    yield from (_held_out(data / name) for name in SPLIT)
