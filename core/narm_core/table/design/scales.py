"""A series split into time scales of 2, 4, 8… points, by Haar's wavelets."""

from functools import lru_cache

import numpy as np

from narm_core.arrays import Floats, Ints


class Haar:
    """The pairs of neighbouring blocks of a series of so many points, the narrowest first."""

    def __init__(self, points: int) -> None:
        halves = 1 << np.arange((points - 1).bit_length())
        middles = [np.arange(half, points, 2 * half) for half in halves]
        self.counts: Ints = np.array([len(each) for each in middles])
        """The pairs at each scale."""
        self.middles: Ints = np.concatenate(middles)
        reach = np.repeat(halves, self.counts)
        self._starts, self._ends = self.middles - reach, np.minimum(self.middles + reach, points)
        self._even = self._weights(np.arange(points + 1.0))

    def _weights(self, rows_before: Floats) -> tuple[Floats, Floats]:
        early, late = self._block_sums(rows_before)
        scale = np.sqrt(early * late * (early + late))
        return late / scale, early / scale

    def _block_sums(self, running: Floats) -> tuple[Floats, Floats]:
        middle = running.take(self.middles, -1)
        return middle - running.take(self._starts, -1), running.take(self._ends, -1) - middle

    def contrasts(self, sums: Floats, sizes: Ints | None = None) -> Floats:
        """Each pair's difference of means, scaled so that independent rows keep their variance.

        Along the last axis are the points in time, each the sum of `sizes` rows.
        """
        early, late = self._block_sums(_running(sums))
        of_early, of_late = self._even if sizes is None else self._weights(_running(sizes))
        return early * of_early - late * of_late

    def energies(self, contrasts: Floats) -> Floats:
        """[..., scale]: the sums of squares."""
        return np.add.reduceat(np.square(contrasts), np.cumsum(self.counts) - self.counts, -1)


haar_of = lru_cache(4)(Haar)


def _running(values: Floats | Ints) -> Floats:
    running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, -1, out=running[..., 1:])
    return running


def slow_share(energies: Floats, counts: Ints, nats: float) -> Floats:
    """The share of the variance that the slow scales hold beyond what independent rows give them.

    It is 0 unless the evidence for it reaches `nats`.
    """
    shares, expected = np.cumsum(energies[..., ::-1], -1), np.cumsum(counts[::-1]) / counts.sum()
    shares, expected = shares[..., :-1] / np.maximum(shares[..., -1:], 1e-12), expected[:-1]
    shares = np.clip(shares, expected, 1 - 1e-12)
    # Chernoff's bound on the tail of a beta distribution.
    surprise = expected * np.log(expected / shares)
    surprise += (1 - expected) * np.log((1 - expected) / (1 - shares))
    excess = np.where(surprise * counts.sum() / 2 > nats, (shares - expected) / (1 - expected), 0)
    greatest: Floats = excess.max(axis=-1, initial=0.0)
    return greatest
