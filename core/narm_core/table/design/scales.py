"""A series split into time scales of 2, 4, 8… points, by Haar's wavelets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats

_CLEAR_NATS = 7.0


class Scale(NamedTuple):
    contrasts: Floats
    """[..., pair of blocks]: the difference of their means, scaled so that noise has variance 1."""
    width: int
    """The points in one pair of blocks."""


def scales_of(sums: Floats, sizes: Floats | None = None) -> Iterator[Scale]:
    """The fastest first. Along the last axis are points in time, each the sum of `sizes` rows."""
    sizes, width = np.ones(sums.shape[-1]) if sizes is None else sizes, 1
    while len(sizes) > 1:
        paired, width = len(sizes) // 2 * 2, 2 * width
        first, second = sizes[:paired:2], sizes[1:paired:2]
        early, late = sums[..., :paired:2], sums[..., 1:paired:2]
        both = first + second
        yield Scale((early * second - late * first) / np.sqrt(first * second * both), width)
        sums = np.concatenate([early + late, sums[..., paired:]], axis=-1)
        sizes = np.append(both, sizes[paired:])


def slow_share(energies: Floats, counts: Floats, tried: int = 1) -> Floats:
    """The share of the variance that slow scales clearly hold beyond what independent rows give.

    `energies` is [scale, ...], the sums of `counts` squared contrasts, the fastest scale first.
    "Clearly" allows for so many series having been `tried`.
    """
    counts = np.cumsum(counts[::-1]).reshape(-1, *[1] * (energies.ndim - 1))
    shares = np.cumsum(energies[::-1], axis=0)
    shares /= np.maximum(shares[-1], 1e-12)
    expected = counts / counts[-1]
    shares, expected, counts = np.clip(shares, expected, 1 - 1e-12)[:-1], expected[:-1], counts[-1]
    # Chernoff's bound on the tail of a beta distribution.
    nats = (counts / 2) * (
        expected * np.log(expected / shares)
        + (1 - expected) * np.log((1 - expected) / (1 - shares))
    )
    excess = np.where(nats > _CLEAR_NATS + np.log(tried), (shares - expected) / (1 - expected), 0)
    greatest: Floats = excess.max(axis=0, initial=0.0)
    return greatest
