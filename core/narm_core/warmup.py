"""Mines a tiny table, so that an algorithm's kernels are ready before they are needed."""

import sys

import numpy as np

from narm_core.algorithms.fronts import PARETO
from narm_core.algorithms.registry import algorithm_named
from narm_core.compiling.kernel import UNCOMPILED
from narm_core.design.scores import Cause, Scores
from narm_core.design.series import Series, halve
from narm_core.design.units import Grouping, Units
from narm_core.inference.moments import hc2
from narm_core.inference.testing import ScoreTest
from narm_core.mining import mine_table
from narm_core.outcomes.mean import Mean
from narm_core.outcomes.outcome import Outcome
from narm_core.settings import Settings
from narm_core.stats.fit import Fit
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
    _warm_up_verdicts()


def _warm_up_verdicts() -> None:
    """Units, strata and series have kernels of their own."""
    rows, values, codes = np.arange(_ROWS), np.sin(np.arange(_ROWS)), np.zeros(_ROWS, np.int32)
    scores, chosen = Scores(rows >= 0, values, values, values), np.ones(1, bool)
    Units([Grouping("", codes, False, True)]).design_effect(scores, chosen, ~chosen)
    ScoreTest(Fit[Outcome](Mean((), "", values, np.ones(_ROWS)), (), rows % 2), values).log_p()
    series = Series(rows, 0 * rows, rows.astype(np.float64), Cause())
    hc2(values, values, values, 1.0, 0.0)
    halve(values, np.empty(1))
    list(series.routes(scores, is_time=False, is_fixed=False))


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
