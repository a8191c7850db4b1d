"""Working memory that one template hands on to the next."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from narm_core.arrays import Bytes, aligned_bytes


class Scratch(threading.local):
    """Each thread has its own. Fresh pages cost a long table's search a sixth of its time."""

    def __init__(self) -> None:
        self._buffers: dict[str, Bytes] = {}

    def empty(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """It starts at a line of the cache, and overwrites the array that last had this name."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if name not in self._buffers or len(self._buffers[name]) < size:
            self._buffers.pop(name, None)
            self._buffers[name] = aligned_bytes(size)
        return self._buffers[name][:size].view(dtype).reshape(shape)
