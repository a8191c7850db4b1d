"""How much rules explain on rows that their search never saw.

The run's own rules have seen every row. So the search is made again on two thirds of the rows,
and the rules that it finds are tried on the rest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narm_core.answer.comparing import Comparer
from narm_core.answer.levels import scaled, spaced_rows
from narm_core.answer.outcome import Outcome
from narm_core.answer.prediction import fit_model, is_supported
from narm_core.arrays import Floats, Ints
from narm_core.errors import InputError
from narm_core.mining import finish, mine_steps, prepare
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.table.table import Table
from narm_core.templates.adapting import adapt_scheme

_PARTS = 3
_FEWEST_HELD_OUT = 20
_MOST_ROWS = 60_000


class Explained(NamedTuple):
    share: float
    """R², and 0 where the rules do worse than the mean."""
    rows: int


def explained_on_held_out_rows(
    comparer: Comparer, settings: Settings, outcomes: Sequence[Outcome], stop: Stop | None
) -> Explained | None:
    """None where the rows are too few to be split."""
    targets = [_target(comparer, outcome) for outcome in outcomes]
    known = ~np.isnan(targets[0])
    is_held = _parts(comparer.table) == 0
    searched, held = (spaced_rows(known & rows, _MOST_ROWS) for rows in (~is_held, is_held))
    if min(len(held), len(searched)) < _FEWEST_HELD_OUT:
        return None
    first, second = comparer.table.take(searched), comparer.table.take(held)
    try:
        job = prepare(first, adapt_scheme(comparer.scheme, first)[0], settings, stop=stop)
    except InputError:
        return None
    rules = list(filter(is_supported, finish(mine_steps(job)).rules))
    missed = spread = 0.0
    for outcome, values in zip(outcomes, targets, strict=True):
        is_mean = outcome.is_mean or bool(comparer.question.adjust)
        expected = fit_model(first, rules, 0, is_mean, values[searched]).expected(second, rules)
        missed += float(np.square(values[held] - expected).sum())
        spread += float(np.square(values[held] - values[held].mean()).sum())
    return Explained(max(0.0, 1 - missed / spread), len(held)) if spread else None


def _target(comparer: Comparer, outcome: Outcome) -> Floats:
    """The outcome; with columns to adjust for, what they leave of it."""
    values, names = comparer.values(outcome), comparer.question.adjust
    adjustment = comparer.adjustment(names, ~np.isnan(values))
    known = values[adjustment.rows]
    target = np.full(len(values), np.nan)
    target[adjustment.rows] = (
        adjustment.residuals(scaled(known)) if names or outcome.is_mean else known
    )
    return target


def _parts(table: Table) -> Ints:
    return np.random.default_rng(0).permutation(table.rows) % _PARTS
