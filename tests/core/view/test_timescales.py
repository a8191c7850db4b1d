from math import isqrt

import numpy as np
import pytest

from narm_core.table.design.scales import haar_of, slow_share
from narm_core.view.scale_weights import Caution, weighed
from narm_core.view.timescales import Timeline, bend_sums, scale_sums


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


def variances_of(energies, counts, most: float):
    variances = energies / counts
    for scale in range(max(2, np.flatnonzero(np.r_[True, counts >= 16])[-1]), len(counts)):
        growth = np.clip(variances[scale - 1] / (variances[scale - 2] or np.inf), 1, most)
        blended = (energies[scale] + 2 * growth * variances[scale - 1]) / (counts[scale] + 2)
        variances[scale] = max(variances[scale], blended)
    return variances


@pytest.mark.parametrize("seed", range(24))
def test_the_scales_are_weighed_as_in_numpy(seed):
    line, rows, group, outcome = case(seed)
    if seed % 3:
        walks = np.random.default_rng(seed).normal(size=(2, len(rows))).cumsum(axis=1)
        group[line.order], outcome[line.order] = walks[0] > np.median(walks[0]), walks[1]
    sums = scale_sums(line, rows, group, outcome)
    (aa, ay, yy, counts), slope = sums.by_scale, sums.by_scale[1].sum() / sums.by_scale[0].sum()
    jumps = np.square((sums.by_stretch[1] - slope * sums.by_stretch[0]).sum(axis=0)).sum()
    factors = [
        max(aa @ variances_of(left, counts, most), jumps) * counts.sum() / aa.sum() / left.sum()
        for left, most in ((yy - 2 * slope * ay + slope**2 * aa, 1), (yy, 8))
    ]
    quiet = 1 / variances_of(yy, counts, 8)

    found = weighed(sums, Caution(16.0, 2.0, 8.0, 2.0))
    assert found.are_slow == slow_share(np.array([aa, yy]), counts, 2.0).all()
    np.testing.assert_allclose(found[1:4], [*np.maximum(factors, 1), aa @ quiet])
    np.testing.assert_allclose(found.scores, quiet @ sums.by_stretch[1], atol=1e-9)
