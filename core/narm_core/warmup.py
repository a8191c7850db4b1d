"""Mines a tiny table, so that an algorithm's kernels are ready before they are needed."""

import sys
from dataclasses import replace

import numpy as np

from narm_core.algorithms.fronts import PARETO
from narm_core.algorithms.registry import algorithm_named
from narm_core.compiling.kernel import UNCOMPILED
from narm_core.evidence.dependence import Dependence
from narm_core.mining import mine_table
from narm_core.settings import Settings
from narm_core.table.design.model import Design
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import Scheme, explaining

_ROWS = 120
_BUDGET = 20_000


def warm_up(algorithm_name: str) -> None:
    """Compile the algorithm's kernels, or load them if they are cached."""
    if UNCOMPILED:
        return
    settings = Settings(algorithm_name, budget=_BUDGET)
    table = _tiny_table()
    if algorithm_named(algorithm_name).group == "items":
        parts = (np.arange(_ROWS) % 12 // 5).astype(np.int32)
        table = Table((*table.columns, Column("part", "categorical", parts, ("a", "b", "c"))))
    mine_table(table, Scheme(), settings, threads=1)
    if algorithm_named(algorithm_name).uses_templates:
        with_or = Settings(algorithm_name, budget=_BUDGET, or_left=1, rules_per_template=2)
        mine_table(table, explaining("kind"), with_or, threads=1)
    if PARETO in algorithm_named(algorithm_name).objectives:
        front = Settings(algorithm_name, objective=PARETO, budget=_BUDGET)
        mine_table(table, Scheme(), front, threads=1)
    _warm_up_series(table)


def _warm_up_series(table: Table) -> None:
    """The verdicts on a series have kernels of their own."""
    series = Dependence(replace(table, design=Design(table.rows, in_order=True)))
    rows, values = np.ones(table.rows, bool), table.column("x").values
    series.inflation(rows, values > 0, values)
    series.log_p_in_step(rows, values, values)


def _tiny_table() -> Table:
    """Related columns with a few gaps, so that the search and the verdicts all have work."""
    random = np.random.default_rng(0)
    hidden = random.normal(size=_ROWS)
    x, y, z = (hidden + random.normal(0, spread, _ROWS) for spread in (0.1, 0.4, 0.8))
    z[::17] = np.nan
    return Table(
        (
            Column("x", "numeric", x),
            Column("y", "numeric", y),
            Column("z", "numeric", z),
            Column("kind", "categorical", (hidden > 0).astype(np.int32), ("low", "high")),
        )
    )


if __name__ == "__main__":
    warm_up(sys.argv[1])
