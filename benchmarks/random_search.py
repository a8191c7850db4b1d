"""Each population search against random search, on its own objective and with the same budget.

Random search draws every candidate as the algorithm draws its first population, so the difference
is what selection and breeding add. Nothing here is timed: a repeat prints the same figures.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
from msgspec import structs

from benchmarks.support import Row
from narm_core.algorithms import earmga, gar, genar, modenar
from narm_core.algorithms.job import Job, Step
from narm_core.algorithms.population import bins, epidemic, swarm, virus
from narm_core.algorithms.population.arena import build_arena
from narm_core.algorithms.population.evaluation import is_over, new_population
from narm_core.algorithms.population.layout import preferring
from narm_core.algorithms.population.pareto import front_members, new_rated
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.algorithms.template_search.fitness import score
from narm_core.algorithms.template_search.problem import Problem
from narm_core.algorithms.template_search.state import SearchState
from narm_core.algorithms.weighted import NO_TERMS
from narm_core.compare.papers.bench import EVERY_COLUMN
from narm_core.compare.papers.cvnar import DATA_SETS
from narm_core.compare.run_scores import interval_width
from narm_core.mining import prepare
from narm_core.reading.opening import open_dataset
from narm_core.rules.rule import Rule
from narm_core.settings import Settings
from narm_core.table.table import Table
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme

SEEDS = 5
BUDGET = 50_000
TEMPLATES_BUDGET = 300_000
"""About 20,000 for each of a table's templates, which is near their algorithms' own length."""
_BATCH = 200
_VOLUME_POINTS = 20_000


def _steps(job: Job, search: Callable[[Job], Iterator[Step]] | None = None) -> list[Step]:
    return list((search or ALGORITHMS[job.settings.algorithm].search)(job))


def own_rules(job: Job) -> list[Rule]:
    steps = _steps(job)
    return [*(steps[-1].listing or ()), *(rule for step in steps for rule in step.added)]


def random_boxes(job: Job) -> list[Rule]:
    """Each bound at a uniform position of its sorted column."""

    def optimise(_: Job, problem: Problem, state: SearchState) -> None:
        rng, axes = np.random.default_rng(state.random), problem.axes
        boxes = np.empty((state.allowance, len(axes.levels), 2), np.int32)
        for column, levels in enumerate(axes.levels):
            starts = axes.starts[column, : levels + 1]
            positions = np.sort(rng.integers(starts[-1], size=(len(boxes), 2)))
            boxes[:, column] = np.searchsorted(starts, positions, "right") - 1
        score(problem, state, boxes, np.empty(len(boxes)))

    search = ALGORITHMS[job.settings.algorithm].search
    search = replace(search, optimiser=replace(search.optimiser, optimise=optimise))
    return [rule for step in _steps(job, search) for rule in step.added]


@numba.njit
def _draw_individuals(search, drawn, best, keys, terms):
    while not is_over(search):
        virus.draw_individual(search, drawn.boxes[0])
        drawn.fitness[0] = virus.score(search, drawn.boxes[0], drawn.counts[0], 0, terms)
        epidemic.update_best(drawn, 1, best, keys)


def random_individuals(job: Job) -> list[Rule]:
    arena = build_arena(job)
    search = arena.search(preferring(arena.layout, left_heavy=True), "random", BUDGET)
    genes, wanted = len(arena.layout.columns), job.whole("rules")
    drawn, best = (new_population(size, genes, virus.FIELDS) for size in (1, wanted))
    _draw_individuals(search, drawn, best, np.zeros(wanted, np.uint64), NO_TERMS)
    return arena.rules(search.layout, best)


@numba.njit
def _draw_chromosomes(search, cut, population, work, sides):
    while not is_over(search):
        earmga.draw_rule(search, cut, work.boxes[0], sides)
        # The start has one bin in each set, which would leave random search few rules to find.
        for at in range(work.boxes.shape[2]):
            bins.draw_set(search, cut, work.boxes[0], at, 0.5)
        earmga.score(search, cut, work, 0)
        earmga.admit(work, 0, population)


def random_chromosomes(job: Job) -> list[Rule]:
    arena, length = build_arena(job), job.whole("length")
    cut, layout = (
        bins.cut_into_bins(arena, job.whole("bins")),
        earmga.with_length(arena.layout, length),
    )
    population, work = (
        new_population(n, length, bins.FIELDS) for n in (job.whole("population"), 1)
    )
    search = arena.search(layout, "random", BUDGET)
    _draw_chromosomes(search, cut, population, work, layout.fallback.copy())
    return bins.rules_of(arena, cut, population)


def random_itemsets(job: Job) -> list[Rule]:
    """The best of GAR's or GENAR's starting populations."""
    arena = build_arena(job)
    module = gar if job.settings.algorithm == "gar" else genar
    layout = arena.layout if module is gar else genar.concluding_last(arena.layout)
    search, weights, best = arena.search(layout, "random", BUDGET), module.weights_of(arena), []
    while not search.is_over:
        drawn = new_population(_BATCH, len(layout.columns))
        module.breed(search, weights, drawn, 0, drawn, 0.0)
        best += arena.rules(layout, drawn.take(drawn.ranking()[:1]))
    return best


def random_front(job: Job) -> list[Rule]:
    """All the starting rules that none dominates, however many they are."""
    arena = build_arena(job)
    search, genes = arena.search(arena.layout, "random", BUDGET), len(arena.layout.columns)
    front = None
    while not search.is_over:
        if job.settings.algorithm == "modenar":
            drawn = new_rated(_BATCH, genes, modenar.OBJECTIVES)
            modenar.start(search, modenar.tuning_of(arena), drawn, np.zeros(_BATCH, np.uint64))
        else:
            particles = swarm.new_swarm(_BATCH, genes)
            swarm.scatter(search, swarm.flight_of(job), particles)
            drawn = particles.rated
        drawn = drawn.joined(front) if front else drawn
        front = drawn.take(front_members(drawn))
    return arena.rules(arena.layout, front.members)


def best_fitness(_: Job, rules: list[Rule]) -> float:
    return max((rule.fitness for rule in rules), default=0.0)


def mean_fitness(job: Job, rules: list[Rule]) -> float:
    """Over the places in the list; an empty one counts as 0."""
    places = job.whole("rules" if job.settings.algorithm == "cvnar" else "population")
    return sum(rule.fitness for rule in rules) / places


def summed_fitness(_: Job, rules: list[Rule]) -> float:
    return sum(rule.fitness for rule in rules)


def hypervolume(job: Job, rules: list[Rule]) -> float:
    """The share of the unit cube of objectives that some rule dominates, by fixed random points."""
    front = np.array([_objectives(job, rule) for rule in rules])
    points = np.random.default_rng(0).random((front.shape[1], _VOLUME_POINTS))
    dominated = np.zeros(_VOLUME_POINTS, bool)
    for objectives in front:
        dominated |= (objectives[:, None] >= points).all(axis=0)
    return float(dominated.mean())


def _objectives(job: Job, rule: Rule) -> list[float]:
    _, antecedent, consequent, both, total = rule.counts
    confidence = both / antecedent
    brevity = np.log1p(len(rule.consequent[0])) / np.log1p(len(rule.conditions))
    if job.settings.algorithm == "modenar":
        return [both / total, confidence, brevity, 1 - interval_width(job.table, rule)]
    return [confidence, brevity, confidence * both / consequent * (1 - both / total)]


class Contest(NamedTuple):
    random_search: Callable[[Job], list[Rule]]
    value: Callable[[Job, list[Rule]], float]
    meaning: str
    settings: Settings = Settings(budget=BUDGET)


_TEMPLATES = Contest(
    random_boxes,
    summed_fitness,
    "fitness, summed over the templates",
    Settings(budget=TEMPLATES_BUDGET, max_numeric=4),
)
_FRONT = Contest(random_front, hypervolume, "hypervolume")
CONTESTS = {
    "vmo": _TEMPLATES,
    "genetic": _TEMPLATES,
    "annealing": _TEMPLATES,
    "cvnar": Contest(random_individuals, mean_fitness, "mean F2 of the ten best"),
    "gar": Contest(
        random_itemsets,
        best_fitness,
        "fitness of the first itemset",
        Settings(budget=BUDGET, min_confidence=0.0, parameters={"itemsets": 1}),
    ),
    "genar": Contest(
        random_itemsets,
        best_fitness,
        "fitness of the first rule",
        Settings(budget=BUDGET, parameters={"rules": 1}),
    ),
    "modenar": _FRONT,
    "earmga": Contest(random_chromosomes, mean_fitness, "mean fitness of the population"),
    "mopar": _FRONT,
    "ga-pso": _FRONT,
}


def _scheme(table: Table, algorithm: str) -> Scheme:
    """For a template algorithm, up to three of the first four columns explain the last."""
    if not ALGORITHMS[algorithm].uses_templates:
        return EVERY_COLUMN
    *others, last = (column.name for column in table.columns)
    columns = dict.fromkeys(others[:4], ColumnScheme(Placement("left")))
    columns[last] = ColumnScheme(Placement("right"))
    return Scheme(columns, others="nowhere", keeps_numbering=True)


def duel(table: Table, algorithm: str, seed: int) -> tuple[float, float]:
    """The algorithm's value, and that of random search."""
    contest = CONTESTS[algorithm]
    settings = structs.replace(contest.settings, algorithm=algorithm, seed=seed)
    job = prepare(table, _scheme(table, algorithm), settings, threads=1)
    return contest.value(job, own_rules(job)), contest.value(job, contest.random_search(job))


def measure(data: Path) -> Iterator[Row]:
    tables = [open_dataset(data / "papers" / f"{name}.csv").table for name in DATA_SETS]
    for algorithm, contest in CONTESTS.items():
        values = np.array([[duel(t, algorithm, seed) for seed in range(SEEDS)] for t in tables])
        by_table = values.mean(axis=1)
        own, random = by_table.mean(axis=0)
        behind = [name for name, pair in zip(DATA_SETS, by_table, strict=True) if pair[0] < pair[1]]
        leads = np.sign(np.round(values[..., 0] - values[..., 1], 12))
        won, tied, lost = (np.count_nonzero(leads == lead) for lead in (1, 0, -1))
        yield Row(
            f"{algorithm}: {contest.meaning}",
            "a higher mean, and more runs won than lost",
            f"{own:.3f} against {random:.3f}; {won} won, {tied} tied, {lost} lost"
            + (f"; behind on {', '.join(behind)}" if behind else ""),
            own > random and won > lost,
        )
