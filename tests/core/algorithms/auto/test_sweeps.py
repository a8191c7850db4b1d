"""Auto's kernels against plain numpy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.algorithms.auto import sweeps
from narm_core.algorithms.auto.fitting import fit
from narm_core.algorithms.auto.pairs import best_pairs, cells_of
from narm_core.algorithms.auto.sweeps import BROAD, NO_FIT, WHOLE, Goal, new_scratch
from narm_core.counting.ranks import RankCache
from narm_core.stopping import Stop
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import build_space
from narm_core.view.contingency import Contingency, likelihood_ratio
from narm_core.view.encoded import Span, View
from tests.support import table_of

SEEDS = st.integers(0, 10_000)
THEN = Span(3, 1, 1)


def sample_of(seed, rows=400):
    """Two tied numeric columns and a category, with gaps, and a class that follows a band."""
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 12, (2, rows)) + 0.5
    kind = rng.choice(list("pqr"), rows)
    inside = (a > rng.integers(0, 5)) & (a < rng.integers(7, 13)) & (b > 3) & (kind != "p")
    hit = rng.random(rows) < np.where(inside, 0.9, 0.15)
    a[rng.random(rows) < 0.1] = np.nan
    table = table_of(a=a, b=b, kind=kind, y=np.where(hit, "yes", "no"))
    return View(build_space(table, Scheme()).roles, table, RankCache(table))


def meeting(grid, spans):
    return np.all([(grid.levels[c] >= lo) & (grid.levels[c] <= hi) for c, lo, hi in spans], axis=0)


def table_for(grid, conditions, within=()):
    known = (grid.levels[[span.column for span in (THEN, *conditions)]] >= 0).all(axis=0)
    known &= meeting(grid, within) if within else True
    left, right = meeting(grid, conditions) & known, meeting(grid, [THEN]) & known
    return Contingency(*(int(rows.sum()) for rows in (known, left, right, left & right)))


def score_of(kind, table):
    return table.excess if kind == BROAD else likelihood_ratio(table)


def simple_spans(grid, column):
    """Each value of a category, or each interval with an open end."""
    last = grid.widths[column] - 1
    if grid.first_item[column] >= 0:
        return [Span(column, level, level) for level in range(last + 1)]
    return [Span(column, *pair) for cut in range(last) for pair in ((0, cut), (cut + 1, last))]


@given(SEEDS, st.sampled_from([WHOLE, BROAD]))
def test_a_fit_is_counted_rightly_and_no_simple_change_improves_it(seed, kind):
    grid = sample_of(seed).grid
    start = (THEN, Span(0, 2, 9), Span(1, 5, 11), Span(2, 1, 1))
    found = fit(grid, new_scratch(grid, 10**9, Stop().flag), start, 1, Goal(kind, 3, 0.0))
    conditions = found.spans[1:]
    assert found.table == table_for(grid, conditions)
    for place, condition in enumerate(conditions):
        rest = conditions[:place] + conditions[place + 1 :]
        given_the_rest = likelihood_ratio(table_for(grid, [condition], within=rest))
        assert found.evidence[place] == pytest.approx(given_the_rest, abs=1e-6)
        for other in simple_spans(grid, condition.column):
            assert score_of(kind, table_for(grid, (*rest, other))) <= found.score + 1e-6


@given(SEEDS)
def test_a_proposal_is_its_columns_most_significant_condition(seed):
    grid, parent, columns = sample_of(seed).grid, Span(1, 3, 11), np.array([0, 2])
    found, scratch = np.full((2, 4), NO_FIT), new_scratch(grid, 10**9, Stop().flag)
    spans = np.array([THEN, parent], np.int32)
    sweeps.propose(grid, grid, spans, 1, columns, Goal(WHOLE, 1, 0.0), scratch, found)
    for column, (_, evidence, low, high) in zip(columns, found, strict=True):
        chosen, *rivals = (
            likelihood_ratio(table_for(grid, [span], within=[parent]))
            for span in (Span(column, low, high), *simple_spans(grid, column))
        )
        assert evidence == pytest.approx(chosen, abs=1e-6)
        assert chosen >= max(rivals) - 1e-6


@given(SEEDS, st.integers(0, 60))
def test_a_fit_scores_no_more_candidates_than_it_is_allowed(seed, allowed):
    grid = sample_of(seed).grid
    scratch = new_scratch(grid, allowed, Stop().flag)
    found = fit(grid, scratch, (THEN, Span(0, 2, 9), Span(1, 5, 11)), 1, Goal(WHOLE, 3, 0.0))
    assert scratch.meter[sweeps.SPENT] <= allowed
    assert found.table == table_for(grid, found.spans[1:])


@given(SEEDS)
def test_the_best_pair_of_cells_is_that_of_a_plain_scan(seed):
    sample = sample_of(seed, rows=150)
    grid, cells = sample.grid, cells_of(sample, 1e9).of_columns(np.arange(3))
    known, hits = np.arange(sample.rows) % 7 > 0, meeting(grid, [THEN])
    rows = np.array([meeting(grid, [span]) & known for span in cells.spans], float)
    count, both = rows @ rows.T, (rows * hits) @ rows.T
    rates = both.diagonal() / count.diagonal().clip(1)
    rate = np.maximum.outer(rates, rates)
    excess = (both - count * rate).clip(0) * np.not_equal.outer(cells.columns, cells.columns)
    scores = excess**2 / (count * rate * (1 - rate) + excess / 3 + 0.25)
    score, one, other = best_pairs(cells, known, hits, Stop().flag)[0]
    assert score == pytest.approx(scores.max())
    assert scores[cells.spans.index(one), cells.spans.index(other)] == pytest.approx(score)
