"""Operations that become single machine instructions inside a kernel (see `backend`)."""

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats

LANES = 32


def popcount(word: np.uint64) -> int:
    """The number of bits set."""
    return int(word).bit_count()


def lowest_bit(word: np.uint64) -> int:
    """The position of the lowest bit set, in a word that is not zero."""
    return (int(word) & -int(word)).bit_length() - 1


def is_set(flag: Bytes) -> bool:
    """Whether `Stop.flag` is set. It is read afresh each time, never hoisted out of a loop."""
    return bool(flag[0])


def lanes_between(numbers: Codes, start: int, low: int, high: int) -> np.uint64:
    """A bit for each of LANES numbers from `start` on that is in [low, high). All must exist."""
    lanes = numbers[start : start + LANES]
    return np.uint64(np.packbits((lanes >= low) & (lanes < high), bitorder="little").view("<u4")[0])


def add_lanes(sums: Floats, start: int, amounts: tuple[float, ...]) -> None:
    """Adds the amounts to as many sums from `start` on. All must exist."""
    sums[start : start + len(amounts)] += amounts
