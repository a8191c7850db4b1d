"""How much rules explain on rows that their search never saw.

The run's own rules have seen every row. So the search is made again on two thirds of the rows,
and the rules that it finds are tried on the rest.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from narm_core.answer.comparing import Comparer
from narm_core.answer.known import known_relations, relatives
from narm_core.answer.levels import quantile_levels, scaled, spaced_rows
from narm_core.answer.outcome import Outcome
from narm_core.answer.prediction import fit_model, is_supported
from narm_core.arrays import Floats, Ints
from narm_core.errors import InputError
from narm_core.mining import finish, mine_steps, prepare
from narm_core.rules.rule import columns_of
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.table.design.guess import design_of
from narm_core.table.design.model import Design
from narm_core.templates.adapting import adapt_scheme

_PARTS = 3
_FEWEST_UNITS = 15
_STRETCHES = 12
_FEWEST_HELD_OUT = 20
_MOST_ROWS = 60_000


class Explained(NamedTuple):
    share: float
    """R², and 0 where the rules do worse than the mean."""
    rows: int
    without: tuple[str, ...] = ()
    """The columns that only restate the outcome. Their rules were not counted."""


def explained_on_held_out_rows(
    comparer: Comparer, settings: Settings, outcomes: Sequence[Outcome], stop: Stop | None
) -> Explained | None:
    """None where the rows are too few to be split."""
    targets = [_target(comparer, outcome) for outcome in outcomes]
    known = ~np.isnan(targets[0])
    design = design_of(comparer.table)
    is_held = parts_of(design) == 1
    if design.originals is not None:
        known &= design.originals
    searched, held = (spaced_rows(known & rows, _MOST_ROWS) for rows in (~is_held, is_held))
    if min(len(held), len(searched)) < _FEWEST_HELD_OUT:
        return None
    table = replace(comparer.table, design=design)
    first, second = table.take(searched), table.take(held)
    try:
        job = prepare(first, adapt_scheme(comparer.scheme, first)[0], settings, stop=stop)
    except InputError:
        return None
    rules = list(filter(is_supported, finish(mine_steps(job)).rules))
    restating = relatives(known_relations(comparer.table), [outcomes[0].column])
    news = [rule for rule in rules if restating.isdisjoint(columns_of(rule.antecedent))]
    without: tuple[str, ...] = ()
    if len(news) < len(rules):
        rules = news
        without = tuple(role.name for role in job.space.roles if role.name in restating)
    missed = spread = 0.0
    for outcome, values in zip(outcomes, targets, strict=True):
        is_mean = outcome.is_mean or bool(comparer.question.adjust)
        expected = fit_model(first, rules, 0, is_mean, values[searched]).expected(second, rules)
        missed += float(np.square(values[held] - expected).sum())
        spread += float(np.square(values[held] - values[held].mean()).sum())
    return Explained(max(0.0, 1 - missed / spread), len(held), without) if spread else None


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


def parts_of(design: Design) -> Ints:
    """Rows of one unit, or close in time, give each other away, so they stay together."""
    random = np.random.default_rng(0)
    if design.units >= _FEWEST_UNITS:
        return (random.permutation(design.units) % _PARTS)[design.unit_of_row]
    if design.is_series:
        return quantile_levels(design.time_of_row, _STRETCHES) % _PARTS
    return random.permutation(design.rows) % _PARTS
