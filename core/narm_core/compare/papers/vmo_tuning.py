"""Tables 4 and 5 and Figure 6 of the QM_VMO paper: mesh size, iterations and table size."""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from narm_core.compare.narrowing import narrowed
from narm_core.compare.papers.bench import Bench, beside, section
from narm_core.compare.recipes import PAPER_PRESETS
from narm_core.compare.run_scores import mean
from narm_core.compare.synthetic import generate
from narm_core.errors import InputError
from narm_core.mining import mine_table
from narm_core.results import Result
from narm_core.settings import Settings
from narm_core.table.table import Column, Table
from narm_core.templates.enumeration import templates
from narm_core.templates.scheme import Scheme, explaining
from narm_core.templates.space import build_space
from narm_core.templates.template import Template

DATA_SETS = ("iris", "abalone", "basketball")
_SIZES = (2, 3, 4)
_ITERATIONS = range(200, 1001, 100)
"""The paper prints three columns, but its sums of ranks only add up over these nine."""
_CHOSEN_MESH = 24
_CHOSEN_ITERATIONS = 600
_RING_GROUPS = {"1-8": 8, "9-10": 10, "11+": np.inf}
_TABLE_4 = {
    8: "1 2 4 31.4",
    12: "3 3 3 28.0",
    24: "2 1 5 25.8",
    50: "4 4 2 26.2",
    100: "5 5 1 30.8",
}
_PRINTED_ITERATIONS = (200, 300, 1000)
_TABLE_5 = {
    8: "4 2 3 4 4 17.9",
    12: "5 5 4 5 5 24.5",
    24: "1 1 1 1 3 7.9",
    50: "2 4 5 2 1 15.6",
    100: "3 3 2 3 2 13.6",
}
_MESHES = tuple(_TABLE_4)


class Task(NamedTuple):
    """One template of one table."""

    table: Table
    template: Template
    size: int


def ranks(fitness: Sequence[float]) -> list[float]:
    """1 for the highest. Equal values share the mean of their places."""
    return [
        sum(other > value for other in fitness) + (fitness.count(value) + 1) / 2
        for value in fitness
    ]


def utility(places: Sequence[float]) -> float:
    """R of Eq. 21; the lowest is best."""
    return sum(places) + stdev(places)


def sections(bench: Bench) -> Iterator[str]:
    yield _by_iterations(bench)
    made = {name: generate(preset.recipe, name) for name, preset in PAPER_PRESETS.items()}
    tasks = {name: _tasks(bench, m.dataset.table, m.scheme) for name, m in made.items()}
    yield _by_rows(tasks)
    yield _times(bench, tasks)


def _by_iterations(bench: Bench) -> str:
    iris, abalone, basketball = (bench.open(name).table for name in DATA_SETS)
    tasks = [
        *_tasks(bench, iris, explaining(iris.columns[-1].name)),
        *_tasks(bench, _with_ring_groups(abalone), explaining(abalone.columns[-1].name)),
        *_tasks(bench, basketball, Scheme()),
    ]
    fitness = [_fitness_by_mesh(tasks, iterations) for iterations in _ITERATIONS]
    shown = [_ITERATIONS.index(iterations) for iterations in _PRINTED_ITERATIONS]
    return section(
        "Table 4: mesh size against iterations",
        f"The rank of each mesh size by its mean fitness on {len(tasks)} templates of iris, "
        "abalone and basketball. R sums nine ranks, at 200, 300 and so on to 1,000 iterations.",
        ["Mesh", *(f"{count:,} iterations" for count in _PRINTED_ITERATIONS), "R", "% of best"],
        _rank_rows(fitness, shown, _TABLE_4),
    )


def _by_rows(tasks: dict[str, list[Task]]) -> str:
    fitness = [_fitness_by_mesh(some, _CHOSEN_ITERATIONS) for some in tasks.values()]
    return section(
        "Table 5: mesh size against rows",
        f"The same ranks at {_CHOSEN_ITERATIONS} iterations, on {len(next(iter(tasks.values())))} "
        "templates of each generated table.",
        ["Mesh", *tasks, "R", "% of best"],
        _rank_rows(fitness, range(len(tasks)), _TABLE_5),
    )


def _times(bench: Bench, tasks: dict[str, list[Task]]) -> str:
    def milliseconds(some: list[Task], size: int) -> float:
        runs = list(product((task for task in some if task.size == size), range(bench.seeds)))
        began = time.process_time()
        for task, seed in runs:
            _optimise(task, _CHOSEN_MESH, _CHOSEN_ITERATIONS, seed)
        return 1000 * (time.process_time() - began) / len(runs)

    return section(
        "Figure 6: time against rows",
        "Milliseconds of processor time for one template, with its index and its verdict.",
        ["Rows", *(f"{size} numeric columns" for size in _SIZES)],
        [
            [f"{some[0].table.rows:,}", *(beside(None, milliseconds(some, n), 0) for n in _SIZES)]
            for some in tasks.values()
        ],
    )


def _rank_rows(
    fitness: list[list[float]], shown: Sequence[int], published: dict[int, str]
) -> Iterator[list[str]]:
    """`fitness` has a list for each column of the table, with a value for each mesh size."""
    ranked = [ranks(column) for column in fitness]
    for row, (mesh, figures) in enumerate(published.items()):
        places = [column[row] for column in ranked]
        *printed, total = figures.split()
        share = mean([column[row] / max(column) for column in fitness if max(column) > 0])
        yield [
            str(mesh),
            *(
                beside(figure, places[column], 0 if places[column].is_integer() else 1)
                for figure, column in zip(printed, shown, strict=True)
            ),
            beside(total, utility(places), 1),
            beside(None, 100 * share, 1),
        ]


def _fitness_by_mesh(tasks: Sequence[Task], iterations: int) -> list[float]:
    """A template without a rule counts as 0."""
    return [
        fmean(
            sum(rule.fitness or 0.0 for rule in _optimise(task, mesh, iterations).rules)
            for task in tasks
        )
        for mesh in _MESHES
    ]


def _optimise(task: Task, mesh: int, iterations: int, seed: int = 0) -> Result:
    sizes = {"population": mesh, "expansion": mesh * 3 // 2, "iterations": iterations}
    scheme, settings = narrowed(task.template, Settings("vmo", seed, parameters={**sizes}))
    return mine_table(task.table, scheme, settings, threads=1)


def _tasks(bench: Bench, table: Table, scheme: Scheme) -> list[Task]:
    """The same few templates of each size on every run, drawn without a look at their rules."""
    space, tasks = build_space(table, scheme), []
    for size in _SIZES:
        settings = Settings(min_support=0.1, min_numeric=size, max_numeric=size)
        every = list(templates(space, settings))
        drawn = np.random.default_rng(size).permutation(len(every))[: bench.templates]
        tasks += [Task(table, every[position], size) for position in drawn]
    return tasks


def _with_ring_groups(abalone: Table) -> Table:
    """The measurements, and the rings in three classes. The paper does not say which three."""
    *others, rings = abalone.columns
    if rings.type != "numeric" or rings.missing:
        raise InputError("The last column of abalone.csv must hold every row's number of rings.")
    groups = np.searchsorted(list(_RING_GROUPS.values()), rings.values).astype(np.int32)
    classes = Column(rings.name, "categorical", groups, tuple(_RING_GROUPS))
    return Table((*(column for column in others if column.is_ordered), classes))
