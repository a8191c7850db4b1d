"""Thin wrappers that run NiaARM, Desbordante, pysubgroup and SubDisc. None is ever bundled."""

import time
from typing import NamedTuple

import numpy as np
import pandas as pd

from narm_core.conditions import Condition, Interval, Item
from narm_core.rules.rule import RuleKey

DEPTH = 3
BEAM_WIDTH = 20
SUBDISC_MINUTES = 0.5
"""It is stopped then, since on a numeric target it can run for many."""


class PeerRun(NamedTuple):
    rules: list[RuleKey]
    """Best first, by the peer's own fitness."""
    evaluations: int
    seconds: float
    """Of the search alone, without loading the table."""


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Floats and plain strings, the types that every peer takes."""
    return pd.DataFrame(
        {
            name: series.astype(float if series.dtype.kind in "iuf" else object)
            for name, series in frame.items()
        }
    )


def _filled(frame: pd.DataFrame) -> pd.DataFrame:
    """NiaARM and Desbordante take no missing cells, so they get medians and a label."""
    frame = _plain(frame)
    return frame.fillna(
        {name: s.median() if s.dtype == float else "missing" for name, s in frame.items()}
    )


def run_niaarm(
    frame: pd.DataFrame,
    evaluations: int = 10_000,
    seed: int = 0,
    min_support: float = 0.1,
    min_confidence: float = 0.6,
) -> PeerRun:
    """Differential evolution on support and confidence, as in NiaARM's first example."""
    from niaarm import Dataset, get_rules
    from niapy.algorithms.basic import DifferentialEvolution

    def side(features: list) -> tuple[tuple[Condition, ...]]:
        return (
            tuple(
                Item(f.name, str(f.categories[0]))
                if f.dtype == "cat"
                else Interval(f.name, float(f.min_val), float(f.max_val))
                for f in features
            ),
        )

    search = DifferentialEvolution(
        population_size=50, differential_weight=0.5, crossover_probability=0.9, seed=seed
    )
    found, seconds = get_rules(
        Dataset(_filled(frame)), search, ("support", "confidence"), max_evals=evaluations
    )
    rules = [
        (side(rule.antecedent), side(rule.consequent))
        for rule in found
        if rule.support >= min_support and rule.confidence >= min_confidence
    ]
    return PeerRun(rules, evaluations, seconds)


def run_desbordante(
    frame: pd.DataFrame,
    evaluations: int = 10_000,
    seed: int = 0,
    min_support: float = 0.1,
    min_confidence: float = 0.6,
) -> PeerRun:
    """Desbordante's DES."""
    import desbordante

    def side(ranges: dict) -> tuple[tuple[Condition, ...]]:
        return (
            tuple(
                Item(frame.columns[index], "".join(bounds.string))
                if isinstance(bounds, desbordante.nar.StringValueRange)
                else Interval(frame.columns[index], bounds.lower_bound, bounds.upper_bound)
                for index, bounds in ranges.items()
            ),
        )

    search = desbordante.nar.algorithms.DES()
    search.load_data(table=_filled(frame))
    began = time.perf_counter()
    search.execute(
        minsup=min_support,
        minconf=min_confidence,
        seed=seed,
        population_size=50,
        max_fitness_evaluations=evaluations,
    )
    seconds = time.perf_counter() - began
    found = sorted(search.get_nars(), key=lambda rule: -rule.fitness)
    rules = [(side(rule.ante), side(rule.cons)) for rule in found if rule.ante and rule.cons]
    return PeerRun(rules, evaluations, seconds)


class _Thresholds:
    """A pysubgroup constraint: minimum support and confidence."""

    is_monotone = False

    def __init__(self, min_rows: float, min_confidence: float) -> None:
        self.min_rows, self.min_confidence = min_rows, min_confidence

    def is_satisfied(self, _subgroup, statistics=None, _data=None) -> bool:
        hits = statistics.positives_count
        return hits >= self.min_rows and hits >= self.min_confidence * statistics.size_sg


def run_pysubgroup(
    frame: pd.DataFrame, target: Item, min_support: float = 0.0, min_confidence: float = 0.0
) -> PeerRun:
    """Beam search on leverage, with `x < cut` and `x ≥ cut` at each numeric column's deciles."""
    import pysubgroup as ps

    class CountedLeverage(ps.WRAccQF):
        evaluations = 0

        def evaluate(self, *arguments):
            self.evaluations += 1
            return super().evaluate(*arguments)

    def condition(selector) -> Condition:
        name = selector.attribute_name
        if isinstance(selector, ps.IntervalSelector):
            high = float(np.nextafter(selector.upper_bound, -np.inf))
            return Interval(name, float(selector.lower_bound), high)
        if frame[name].dtype == float:
            return Interval(name, selector.attribute_value, selector.attribute_value)
        return Item(name, str(selector.attribute_value))

    # It compares categories far faster than strings.
    frame = _plain(frame).apply(lambda s: s if s.dtype == float else s.astype("category"))
    began = time.perf_counter()
    selectors = [
        selector
        for selector in ps.create_selectors(frame, 10, intervals_only=False, ignore=[target.column])
        # A rule has no way to say "is missing".
        if not pd.isna(getattr(selector, "attribute_value", 0))
    ]
    quality = CountedLeverage()
    task = ps.SubgroupDiscoveryTask(
        frame,
        ps.BinaryTarget(target.column, target.value),
        selectors,
        quality,
        result_set_size=BEAM_WIDTH,
        depth=DEPTH,
        constraints=[_Thresholds(max(1, min_support * len(frame)), min_confidence)],
    )
    with np.errstate(invalid="ignore"):
        found = ps.BeamSearch(BEAM_WIDTH).execute(task).results
    seconds = time.perf_counter() - began
    rules = [
        ((tuple(map(condition, subgroup.selectors)),), ((target,),))
        for _, subgroup, _ in found
        if subgroup.selectors
    ]
    return PeerRun(rules, quality.evaluations, seconds)


def subdisc_seconds(frame: pd.DataFrame, target: Item | str) -> float:
    """Its beam search with the best numeric splits, on one thread. A name is a numeric target."""
    import pysubdisc

    if isinstance(target, str):
        # It would take a column of 0 and 1 for binary, and refuse that as a numeric target.
        table = pysubdisc.loadDataFrame(_filled(frame))
        table.makeColumnsNumeric([target])
        search = pysubdisc.singleNumericTarget(table, target)
    else:
        search = pysubdisc.singleNominalTarget(_filled(frame), target.column, target.value)
    search.searchDepth, search.numericStrategy, search.nrThreads = DEPTH, "NUMERIC_BEST", 1
    search.maximumTime = SUBDISC_MINUTES
    began = time.perf_counter()
    search.run(verbose=False)
    return time.perf_counter() - began
