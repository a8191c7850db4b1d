"""CVNAR with several objectives against other fronts, and the speed of a weighted objective."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numba
import numpy as np

from benchmarks.random_search import own_rules
from benchmarks.support import Row
from narm_core.algorithms.fronts import USUAL_MEASURES, hypervolume, points_of
from narm_core.algorithms.job import Job
from narm_core.algorithms.population import virus
from narm_core.algorithms.population.arena import build_arena
from narm_core.algorithms.population.evaluation import new_population
from narm_core.algorithms.population.layout import preferring
from narm_core.algorithms.weighted import EXAMPLE, NO_TERMS
from narm_core.compare.papers.bench import EVERY_COLUMN
from narm_core.compare.papers.cvnar import DATA_SETS
from narm_core.mining import prepare
from narm_core.reading.opening import open_dataset
from narm_core.rules.measures import MEASURES, FourCounts
from narm_core.settings import Settings
from narm_core.table.table import Table
from narm_core.templates.scheme import explaining

SEEDS = 10
BUDGET = 50_000
RIVALS = ("mopar", "modenar")
TABLES_TO_WIN = 4
SLOWDOWN = 1.25
_ROUNDS = 5


@numba.njit
def _draw(search, drawn, terms):
    for member in range(len(drawn.fitness)):
        virus.draw_individual(search, drawn.boxes[member])
        virus.score(search, drawn.boxes[member], drawn.counts[member], 0, terms)


def _random_volume(job: Job, longest: int | None) -> float:
    """Of all the rules drawn, as CVNAR draws its patient zero or with at most so many columns."""
    arena = build_arena(job)
    layout = preferring(arena.layout, **({"longest": longest} if longest else {"left_heavy": True}))
    drawn = new_population(BUDGET, len(layout.columns), virus.FIELDS)
    _draw(arena.search(layout, "random", BUDGET), drawn, NO_TERMS)
    counts = drawn.counts.T.astype(float)
    cells = FourCounts(*counts, np.full(BUDGET, float(job.table.rows)))
    return hypervolume(np.column_stack([MEASURES[name].over(cells) for name in USUAL_MEASURES]))


def volumes(table: Table, seed: int) -> dict[str, float]:
    def job(algorithm: str, objective: str | None = None) -> Job:
        settings = Settings(algorithm, seed, objective, budget=BUDGET)
        return prepare(table, EVERY_COLUMN, settings, threads=1)

    jobs = {"cvnar": job("cvnar", "pareto")} | {name: job(name) for name in RIVALS}
    found = {n: hypervolume(points_of(own_rules(job), USUAL_MEASURES)) for n, job in jobs.items()}
    return found | {
        "random": _random_volume(jobs["cvnar"], None),
        "random pairs": _random_volume(jobs["cvnar"], 2),
    }


def _fronts(data: Path) -> Iterator[Row]:
    wins = 0
    for name in DATA_SETS:
        table = open_dataset(data / "papers" / f"{name}.csv").table
        runs = [volumes(table, seed) for seed in range(SEEDS)]
        means = {rival: fmean(run[rival] for run in runs) for rival in runs[0]}
        wins += max(means, key=means.get) == "cvnar"
        figures = ", ".join(f"{rival} {mean:.4f}" for rival, mean in means.items())
        yield Row(f"{name}: hypervolume, {SEEDS} seeds, {BUDGET:,} candidates", "", figures, None)
    yield Row(
        "Tables on which CVNAR's front has the greatest hypervolume",
        f"{TABLES_TO_WIN} of {len(DATA_SETS)}",
        f"{wins}",
        wins >= TABLES_TO_WIN,
    )


def _seconds(table: Table, algorithm: str, objective: str) -> float:
    settings = Settings(algorithm, objective=objective, budget=500_000, max_numeric=3)
    job = prepare(table, explaining("Rings"), settings, threads=1)
    began = time.process_time()
    own_rules(job)
    return time.process_time() - began


def _sums(data: Path) -> Iterator[Row]:
    table = open_dataset(data / "papers" / "abalone.csv").table
    table = table.select([*list(table.by_name)[1:5], "Rings"])
    for algorithm in ("cvnar", "vmo", "genetic", "annealing"):
        rounds = [
            [_seconds(table, algorithm, each) for each in ("leverage", EXAMPLE)]
            for _ in range(_ROUNDS)
        ]
        built_in, own = np.min(rounds, axis=0)
        yield Row(
            f"{algorithm}: time of `{EXAMPLE}` against `leverage`, abalone",
            f"at most {SLOWDOWN}×",
            f"{own / built_in:.2f}×",
            own / built_in <= SLOWDOWN,
        )


def measure(data: Path) -> Iterator[Row]:
    yield from _fronts(data)
    yield from _sums(data)
