"""Auto's kernels against plain numpy."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from narm_core.algorithms.auto.subgroups import SubgroupSearch, search_space
from narm_core.conditions import Interval, Item
from narm_core.counting.ranks import rank
from narm_core.inference.analysis import Analysis
from narm_core.mining import prepare
from narm_core.search import sweeps
from narm_core.search.bounds import Wanted, fitted_range
from narm_core.search.features import CYCLE, RANGE, SET
from narm_core.search.pairs import best_pairs
from narm_core.settings import Settings
from narm_core.templates.scheme import explaining
from tests.support import table_of

SEEDS = st.integers(0, 10_000)
quick = settings(max_examples=15)


def plain_nats(values, group, sign=1):
    share, centred = group.mean(), values - values.mean()
    excess = sign * centred[group].sum()
    if excess <= 0 or group.all():
        return -1
    spread = centred.var() * group.sum() * (1 - share)
    lean = sign * (centred**3).mean() / centred.var() * (1 - 2 * share) * excess / 4
    return excess**2 / (2 * (spread + max(lean, -spread / 4)))


def entries_of(hits):
    entries = np.empty(len(hits), np.int64)
    sweeps.pack(hits - hits.mean(), hits, np.ones(len(hits), bool), entries)
    return entries


def swept(shape, bins, hits, width, sign):
    entries = entries_of(hits)
    values = (entries >> 36).astype(float)
    base = sweeps.baseline(float(sign), int(entries.sum()), (values**2).sum(), (values**3).sum())
    histogram = np.zeros(width + 1, np.int64)
    np.add.at(histogram, bins, entries)
    tally = sweeps.Tally(np.zeros(width + 1, np.int64), np.zeros(width, np.int32), np.zeros(width))
    member = np.zeros(width, np.uint8)
    score, total = sweeps.best_condition(base, shape, histogram, member + 1, tally, member)
    assert total == entries[member[bins] == 1].sum()
    return score, member == 1


def open_ranges(width):
    return [set(part) for cut in range(1, width) for part in (range(cut), range(cut, width))]


def bands(width):
    return [set(range(*ends)) for ends in combinations(range(1, width), 2)]


def arcs(width):
    return [
        {(s + n) % width for n in range(size)} for s in range(width) for size in range(1, width)
    ]


def subsets(width):
    return [set(part) for size in range(1, width) for part in combinations(range(width), size)]


@quick
@pytest.mark.parametrize(
    ("shape", "offered"), [(RANGE, open_ranges), (RANGE, bands), (CYCLE, arcs), (SET, subsets)]
)
@given(SEEDS, st.sampled_from([1, -1]))
def test_the_sweep_finds_the_best_condition_of_each_shape(shape, offered, seed, sign):
    rng, width = np.random.default_rng(seed), 8
    choices = offered(width)
    bins = rng.integers(0, width, 1500)
    inside = np.isin(bins, list(choices[rng.integers(len(choices))]))
    hits = rng.random(1500) < 0.5 + sign * np.where(inside, 0.3, -0.3)
    scores = [plain_nats(hits * 1.0, np.isin(bins, list(c)), sign) for c in choices]
    score, member = swept(shape, bins, hits, width, sign)
    assert set(np.flatnonzero(member)) == choices[np.argmax(scores)]
    assert 0.85 * max(scores) < score <= 1.001 * max(scores)


def test_a_value_of_few_rows_is_not_named_by_luck():
    bins = np.repeat(np.arange(12), [200] * 11 + [1])
    hits = np.where(bins < 3, np.arange(len(bins)) % 2, np.arange(len(bins)) % 5) == 0
    assert hits[-1]
    assert np.flatnonzero(swept(SET, bins, hits, 12, 1)[1]).tolist() == [0, 1, 2]


def searching(seed, rows=500):
    """Two tied numeric columns and a category, with gaps, and a class that follows a box."""
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 12, (2, rows)) + 0.5
    kind = rng.choice(list("pqrs"), rows)
    inside = (a > rng.integers(0, 5)) & (a < rng.integers(7, 13)) & (b > 3) & (kind > "p")
    hit = rng.random(rows) < np.where(inside, 0.9, 0.15)
    a[rng.random(rows) < 0.1] = np.nan
    table = table_of(a=a, b=b, kind=kind, y=np.where(hit, "yes", "no"))
    job = prepare(table, explaining("y"), Settings())
    space = search_space(job, Analysis(job.space, job.ranks), 1, 1)
    return space, hit


def rows_of(view, feature, member):
    condition = view.features[feature].condition(member[: view.features[feature].width])
    return condition.rows(view.table.column(condition.column))


@quick
@given(SEEDS)
def test_every_rule_of_the_beam_is_scored_rightly_and_the_best_beats_any_single_cut(seed):
    space, hits = searching(seed)
    fit = space.analysis.tested(((Item("y", "yes"),),))
    leads = SubgroupSearch(space, fit, hits, (0.85, 1.0), 8).leads()
    for lead in leads:
        pairs = zip(lead.features, lead.members, strict=False)
        group = np.all([rows_of(space.view, *pair) for pair in pairs], axis=0)
        assert lead.nats == pytest.approx(plain_nats(hits * 1.0, group, lead.sign), rel=1e-3)
    b = space.view.table.column("b").values
    assert leads[0].nats >= 0.999 * max(plain_nats(hits * 1.0, b > cut) for cut in range(1, 12))


def unpacked(words, rows):
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little")[..., :rows] == 1


@quick
@given(SEEDS)
def test_the_bitmaps_hold_the_rows_of_the_earlier_bins(seed):
    grid = searching(seed)[0].view.grid
    for bins, (start, end) in zip(grid.by_feature, pairwise(grid.first), strict=True):
        expected = bins < np.arange(end - start)[:, None]
        assert (unpacked(grid.below[start:end], len(bins)) == expected).all()


@quick
@given(SEEDS)
def test_each_slice_is_paired_with_its_best_partner(seed):
    space, hits = searching(seed)
    view, slices = space.view, space.slices
    is_open, stop = np.ones(len(view.features), np.uint8), np.zeros(1, np.uint8)
    scores, _ = best_pairs(slices, view.bitmap(hits | True), view.bitmap(hits), is_open, stop)
    rows = unpacked(slices.bitmaps, len(hits))
    last, expected = rows[-1], np.zeros(2)
    for other in rows[slices.columns != slices.columns[-1]]:
        for side, meets in enumerate((~hits, hits)):
            rate = max(meets[last].mean(), meets[other].mean())
            count = (last & other).sum()
            excess = max((meets & last & other).sum() - count * rate, 0)
            score = excess**2 / (count * rate * (1 - rate) + excess / 3 + 0.25)
            expected[side] = max(expected[side], score)
    assert scores[:, -1] == pytest.approx(expected)


def fitted(x, hits):
    column = table_of(x=x).column("x")
    ranks, rows = rank(column), np.ones(len(x), bool)
    levels = (1, len(ranks.values))
    return fitted_range(ranks, levels, rows, entries_of(hits), Wanted(1.0, 3.0, 0.0))


@quick
@given(SEEDS)
def test_a_round_bound_is_all_but_as_good_as_the_best(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 100, 400)
    hits = rng.random(400) < np.where(x > rng.uniform(20, 80), 0.75, 0.25)
    best = max(plain_nats(hits * 1.0, x >= cut) for cut in x)
    assert plain_nats(hits * 1.0, x >= fitted(x, hits).low) >= 0.949 * best


def test_a_band_is_refined_where_it_lies_and_not_across_a_gap():
    x = np.arange(1000.0)
    hits = ((x >= 100) & (x < 150)) | ((x >= 300) & (x < 600))
    ranks, rows = rank(table_of(x=x).column("x")), np.ones(1000, bool)
    band = fitted_range(ranks, (95, 155), rows, entries_of(hits), Wanted(1.0, 3.0, 0.0))
    assert band.bounds == pytest.approx((100, 150), abs=1)


def test_a_bound_is_round_on_a_slope_and_exact_at_a_step():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, 20_000)
    slopes = [fitted(part, rng.random(1000) < part / 100).low for part in x.reshape(20, 1000)]
    assert sum(low in (40, 45, 50, 55, 60) for low in slopes) >= 15
    assert fitted(x, x >= 47.3) == Interval("x", 47.3, None)
