from math import isqrt

import numpy as np
import pytest

from narm_core.table.design.scales import haar_of, slow_share
from narm_core.view.timescales import Timeline, bend_sums, has_slow_scales, scale_sums


def case(seed: int):
    """A shuffled panel with gaps, in which every other one has rows at the same time."""
    rng = np.random.default_rng(seed)
    size = int(rng.choice([6, 40, 300, 2500]))
    points = np.cumsum(rng.random(size) < (1 if seed % 2 else 0.6))
    line = Timeline(rng.permutation(size), points, points * 3 // (points[-1] + 1))
    rows = rng.random(size) < rng.choice([0.7, 1])
    rows[line.order[[0, -1]]] = True
    return line, rows, rng.random(size) < 0.3, rng.normal(50, 3, size)


def means_at_points(line: Timeline, rows, *sides):
    kept = rows[line.order]
    _, starts, at, sizes = np.unique(line.points[kept], True, True, True)
    values = np.array([side[line.order][kept] for side in sides], float)
    return values, np.add.reduceat(values, starts, axis=1) / sizes, starts, at, sizes


def stretch_of(places, points: int):
    return places * min(points, max(32, isqrt(points))) // points


@pytest.mark.parametrize("seed", range(24))
def test_the_sums_by_scale_are_those_of_the_haar_contrasts(seed):
    line, rows, group, outcome = case(seed)
    values, means, starts, at, sizes = means_at_points(
        line, rows, group, outcome / outcome[rows].std()
    )
    haar = haar_of(len(sizes))
    a, y = haar.contrasts(means * sizes, sizes)
    terms, places = np.array([a * a, a * y, y * y]), haar.middles
    scales, counts = np.repeat(np.arange(len(haar.counts)), haar.counts), haar.counts
    if sizes.max() > 1:
        a, y = values - means[:, at]
        terms = np.hstack([np.add.reduceat([a * a, a * y, y * y], starts, axis=1), terms])
        places, scales = np.r_[np.arange(len(sizes)), places], np.r_[0 * sizes, scales + 1]
        counts = np.r_[len(at) - len(sizes), counts]
    stretches = stretch_of(places, len(sizes))
    by_stretch = np.zeros((2, len(counts), stretches.max() + 1))
    for sums, products in zip(by_stretch, terms, strict=False):
        np.add.at(sums, (scales, stretches), products)
    by_scale = [*(np.bincount(scales, t) for t in terms), counts]

    found = scale_sums(line, rows, group, outcome)
    assert found.points == len(sizes)
    np.testing.assert_allclose(found.by_scale, by_scale, atol=1e-7)
    np.testing.assert_allclose(found.by_stretch, by_stretch, atol=1e-7)


@pytest.mark.parametrize("seed", range(24))
def test_the_bends_are_products_of_second_differences_within_a_unit(seed):
    line, rows, group, outcome = case(seed)
    _, means, starts, _, _ = means_at_points(line, rows, group, outcome)
    units = line.units[rows[line.order]][starts]
    terms = np.diff(means, 2).prod(axis=0) * (units[2:] == units[:-2])
    sums, squares = bend_sums(line, rows, group.astype(float), outcome)
    if len(starts) < 32:
        assert not len(sums)
    else:
        stretches = stretch_of(np.arange(len(terms)), len(terms))
        np.testing.assert_allclose(sums, np.bincount(stretches, terms), atol=1e-7)
        assert squares == pytest.approx(np.square(terms).sum())


def test_slow_scales_are_those_that_hold_a_share():
    rng, counts = np.random.default_rng(0), haar_of(200).counts
    energies = rng.chisquare(counts, (200, len(counts)))
    found = [has_slow_scales(line.tolist(), counts.tolist(), 2.0) for line in energies]
    assert found == (slow_share(energies, counts, 2.0) > 0).tolist()
    assert 0 < sum(found) < len(found)
