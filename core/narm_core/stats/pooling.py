"""Rows that agree in every term of a regression can be fitted as one, with their weights summed."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Ints
from narm_core.stats.binning import dense


class Patterns(NamedTuple):
    """The covariate patterns of some rows."""

    of_row: Ints
    examples: Ints
    """A row of each."""


def patterns_of(arrays: Iterable[np.ndarray], rows: int) -> Patterns:
    """The distinct combinations of the arrays' values. NaN is a value like any other."""
    from pandas import factorize

    codes, size = np.zeros(rows, np.int64), 1
    for values in arrays:
        if values.dtype.kind == "f":
            values = factorize(values)[0]
        lowest = int(values.min())
        width = int(values.max()) - lowest + 1
        codes *= width
        codes += values
        codes -= lowest
        size *= width
        if size > rows:
            codes = dense(codes)
            size = int(codes.max()) + 1
    examples = np.full(size, -1)
    examples[codes] = np.arange(rows)
    is_held = examples >= 0
    return Patterns(codes if is_held.all() else (np.cumsum(is_held) - 1)[codes], examples[is_held])
