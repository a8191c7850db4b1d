"""How near the template algorithms come to the true optimum of each template."""

from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace

from benchmarks.brute_force import Shape, best_fitness
from benchmarks.support import Row
from narm_core.conditions import Item
from narm_core.mining import mine_table
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Rule
from narm_core.settings import Settings
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import Scheme, explaining

CLASS_TABLES = ("iris", "wine", "glass", "bupa")
HEURISTICS = ("vmo", "genetic", "annealing")
SEEDS = range(5)
QUANTMINER_REACHES = {1: 24, 2: 85}
"""Of its iris sample's 24 and 120 templates with so many numeric columns."""

Outline = tuple[frozenset[str], frozenset[str]]


def outline(rule: Rule) -> Outline:
    """The rule's template: on each side, its numeric columns and its class value."""
    left, right = (
        frozenset(c.value if isinstance(c, Item) else c.column for c in side[0])
        for side in rule.key
    )
    return left, right


def read_classes(path: Path) -> pd.DataFrame:
    """A table of numeric columns and, last, a class."""
    frame = pd.read_csv(path)
    return frame.iloc[:, :-1].astype(float).assign(kind="kind " + frame.iloc[:, -1].astype(str))


def optima(
    frame: pd.DataFrame, objective: str, columns: int, any_side: bool = False
) -> dict[Outline, float | None]:
    """By brute force, for templates with the class in Then, or else with everything anywhere."""
    found, everywhere = {}, np.ones(len(frame), bool)
    classes = [(value,) for value in frame["kind"].unique()] + [()] * any_side
    for values, names in product(classes, combinations(frame.columns[:-1], columns)):
        parts = frozenset(names + values)
        choices = [left for n in range(1, len(parts)) for left in combinations(parts, n)]
        holds = frame["kind"].isin(values).to_numpy()
        for left in map(frozenset, choices if any_side else [names]):
            sides = left, parts - left
            shape = Shape(
                *([frame[name].to_numpy() for name in names if name in side] for side in sides),
                *(holds if side.intersection(values) else everywhere for side in sides),
                everywhere,
            )
            found[sides] = best_fitness(shape, objective, 0.1, 0.6, hits_only=True)
    return found


def _fitness(frame: pd.DataFrame, scheme: Scheme, settings: Settings) -> dict[Outline, float]:
    rules = mine_table(from_frame(frame), scheme, settings).rules
    return {outline(rule): rule.fitness for rule in rules}


def shares_of_optimum(
    frame: pd.DataFrame, best: dict[Outline, float | None], settings: Settings
) -> list[float]:
    """For each class template that has a rule; one that the search missed counts as 0."""
    found = _fitness(frame, explaining("kind"), settings)
    return [found.get(key, 0.0) / optimum for key, optimum in best.items() if optimum]


def optima_reached(
    frame: pd.DataFrame, best: dict[Outline, float | None], settings: Settings
) -> int:
    """A template that has no rule is reached by giving none. Optima may be given rounded."""
    found = _fitness(frame, Scheme(), settings)
    return sum(
        key not in found if optimum is None else abs(found.get(key, -1) / optimum - 1) < 1e-4
        for key, optimum in best.items()
    )


def with_columns(
    algorithm: str, columns: int, seed: int = 0, objective: str | None = None
) -> Settings:
    return Settings(algorithm, seed, objective, min_numeric=columns, max_numeric=columns)


def _mean_share(
    frame: pd.DataFrame, best: dict[Outline, float | None], algorithm: str, columns: int
) -> float:
    runs = [with_columns(algorithm, columns, seed, "gain") for seed in SEEDS]
    return float(np.mean([shares_of_optimum(frame, best, settings) for settings in runs]))


def _class_rules(frames: dict[str, pd.DataFrame]) -> Iterator[Row]:
    best = {name: optima(frame, "gain", 2) for name, frame in frames.items()}
    for algorithm in (*HEURISTICS, "exact"):
        shares = {name: _mean_share(frames[name], best[name], algorithm, 2) for name in frames}
        mean, least = np.mean(list(shares.values())), {"vmo": 0.97, "exact": 1}.get(algorithm)
        yield Row(
            f"{algorithm}: mean share of the best gain, two numeric columns and a class",
            f"{least}" if least else "",
            f"{mean:.3f} ({', '.join(f'{name} {share:.3f}' for name, share in shares.items())})",
            mean >= least - 1e-9 if least else None,
        )


def _longer_rules(frame: pd.DataFrame, columns: int) -> Row:
    """Too many boxes for brute force, so the exact search gives the optima."""
    exact = replace(with_columns("exact", columns, 0, "gain"), parameters={"nodes": 10**12})
    best: dict[Outline, float | None] = dict(_fitness(frame, explaining("kind"), exact))
    return Row(
        f"mean share of the best gain, {columns} of wine's first six columns and a class",
        "",
        ", ".join(f"{name} {_mean_share(frame, best, name, columns):.3f}" for name in HEURISTICS),
        None,
    )


def _against_quantminer(data: Path) -> Iterator[Row]:
    frame = read_classes(data / "formats" / "quantminer_iris.csv")
    for columns, target in QUANTMINER_REACHES.items():
        best = optima(frame, "quantminer", columns, any_side=True)
        for renew in (True, False):
            runs = [with_columns("genetic", columns, seed) for seed in SEEDS]
            runs = [replace(settings, parameters={"renew_copies": renew}) for settings in runs]
            reached = [optima_reached(frame, best, settings) for settings in runs]
            yield Row(
                f"genetic{'' if renew else ', copies kept'}: optima reached, iris, "
                f"{len(best)} templates with {columns} numeric",
                f"{target}, as QuantMiner",
                f"{min(reached)} to {max(reached)} over {len(SEEDS)} seeds",
                min(reached) >= target,
            )


def _proofs(frame: pd.DataFrame) -> Iterator[Row]:
    table = from_frame(frame)
    scheme = scheme_from_items(table, [], [], required=["kind"])
    for objective in ("leverage", "gain", "quantminer"):
        result = mine_table(table, scheme, Settings("exact", objective=objective, max_numeric=4))
        proved = sum(rule.optimal for rule in result.rules)
        yield Row(
            f"exact, {objective}: rules proved best, iris, {result.templates} class templates",
            "all",
            f"{proved} of {len(result.rules)}",
            proved == len(result.rules) and not result.notes,
        )


def measure(data: Path) -> Iterator[Row]:
    frames = {name: read_classes(data / "papers" / f"{name}.csv") for name in CLASS_TABLES}
    yield from _class_rules(frames)
    yield from (_longer_rules(frames["wine"].iloc[:, [*range(6), -1]], n) for n in (3, 4))
    yield from _against_quantminer(data)
    yield from _proofs(frames["iris"])
