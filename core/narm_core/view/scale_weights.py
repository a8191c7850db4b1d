"""The arithmetic of `evidence.series`, compiled: in Python it kept a second thread waiting."""

import math
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats
from narm_core.compiling.kernel import kernel
from narm_core.view.timescales import AA, AY, PAIRS, YY, ScaleSums


class Caution(NamedTuple):
    """Scales with few pairs of blocks lean on the last rate of growth of the variance."""

    enough_pairs: float
    prior_pairs: float
    most_growth: float
    slow_nats: float
    """The evidence that a side needs to count as slow."""


class Weighed(NamedTuple):
    are_slow: bool
    inflation: float
    """From what the link leaves of the outcome, and with no growth."""
    cautious_inflation: float
    """From the whole outcome."""
    variance: float
    """Expected of the score, in which each scale is divided by the outcome's variance at it."""
    scores: Floats
    """By stretch of time."""


def weighed(sums: ScaleSums, caution: Caution) -> Weighed:
    by_scale, by_stretch = sums.by_scale.copy(), sums.by_stretch.copy()
    room, scores = np.empty((2, by_scale.shape[1])), np.zeros(by_stretch.shape[2])
    return Weighed(*weigh_scales(by_scale, by_stretch, *caution, room, scores), scores)


@kernel
def _total(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


@kernel
def _is_slow(energies: Floats, counts: Floats, nats: float) -> bool:
    """Whether `scales.slow_share` is above 0."""
    total, pairs, energy, count = max(_total(energies), 1e-12), _total(counts), 0.0, 0.0
    for scale in range(len(counts) - 1, 0, -1):
        energy, count = energy + energies[scale], count + counts[scale]
        share, expected = min(energy / total, 1 - 1e-12), count / pairs
        surprise = expected * math.log(expected / max(share, expected))
        surprise += (1 - expected) * math.log((1 - expected) / (1 - max(share, expected)))
        if surprise * pairs / 2 > nats:
            return True
    return False


@kernel
def _bartlett(
    by_scale: Floats, energies: Floats, lean: tuple[float, ...], jumps: float, variances: Floats
) -> float:
    """His factor, or what the stretches show where both sides jump at the same places."""
    (enough, prior, most), counts, sure, weighed = lean, by_scale[PAIRS], 2, 0.0
    for scale in range(len(counts)):
        sure = max(sure, scale + 1) if counts[scale] >= enough else sure
    for scale in range(len(counts)):
        variances[scale] = energies[scale] / counts[scale]
        if scale >= sure:
            last, before = variances[scale - 1], variances[scale - 2]
            growth = min(max(last / before, 1.0), most) if before else 1.0
            blended = (energies[scale] + prior * growth * last) / (counts[scale] + prior)
            variances[scale] = max(variances[scale], blended)
        weighed += by_scale[AA, scale] * variances[scale]
    plain = _total(by_scale[AA]) * _total(energies) / max(_total(counts), 1.0)
    return max(1.0, max(weighed, jumps) / (plain if plain else 1.0))


@kernel
def weigh_scales(
    by_scale: Floats,
    by_stretch: Floats,
    enough: float,
    prior: float,
    growth: float,
    nats: float,
    room: Floats,
    scores: Floats,
) -> tuple[bool, float, float, float]:
    aa, ay, yy, counts = by_scale[AA], by_scale[AY], by_scale[YY], by_scale[PAIRS]
    left, variances, jumps, variance = room[0], room[1], 0.0, 0.0
    slope = _total(ay) / _total(aa) if _total(aa) else 0.0
    for stretch in range(len(scores)):
        jump = 0.0
        for scale in range(len(counts)):
            jump += by_stretch[AY, scale, stretch] - slope * by_stretch[AA, scale, stretch]
        jumps += jump * jump
    for scale in range(len(counts)):
        left[scale] = max(yy[scale] - 2 * slope * ay[scale] + slope * slope * aa[scale], 0.0)
    inflation = _bartlett(by_scale, left, (enough, prior, 1.0), jumps, variances)
    cautious = _bartlett(by_scale, yy, (enough, prior, growth), jumps, variances)
    for scale in range(len(counts)):
        quiet = 1 / variances[scale] if variances[scale] > 1e-9 else 0.0
        variance += aa[scale] * quiet
        for stretch in range(len(scores)):
            scores[stretch] += by_stretch[AY, scale, stretch] * quiet
    are_slow = _is_slow(aa, counts, nats) and _is_slow(yy, counts, nats)
    return are_slow, inflation, cautious, variance
