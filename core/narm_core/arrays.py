"""Short names for the array types in use, the one test for whole numbers, and aligned memory."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]
Bytes: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]

_CACHE_LINE = 64


def is_whole(values: np.ndarray) -> bool:
    """Whether none has a fraction. NaN has none."""
    return values.dtype.kind != "f" or not (values > np.floor(values)).any()


def aligned_bytes(size: int) -> Bytes:
    """Unset memory that starts at a line of the processor's cache."""
    fresh = np.empty(size + _CACHE_LINE, np.uint8)
    return fresh[-fresh.ctypes.data % _CACHE_LINE :][:size]
