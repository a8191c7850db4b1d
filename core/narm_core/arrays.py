"""Short names for the array types in use, and the one test for whole numbers."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]
Bytes: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]


def is_whole(values: np.ndarray) -> bool:
    """Whether none has a fraction. NaN has none."""
    return values.dtype.kind != "f" or not (values > np.floor(values)).any()
