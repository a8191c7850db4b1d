"""Sums within strata, and values less a figure for their stratum."""

import numpy as np

from narm_core.arrays import Codes, Floats, Ints
from narm_core.compiling.kernel import kernel


class Strata:
    """Without codes, all the rows are one. Values are [row], or [term, row]."""

    def __init__(self, codes: Ints | Codes | None) -> None:
        self._codes = codes if codes is None else np.ascontiguousarray(codes, np.int64)
        self._count = 1 if codes is None else int(codes.max(initial=0)) + 1

    def sums(self, values: Floats, weights: Floats) -> Floats:
        if self._codes is None:
            return (values @ weights)[..., None]
        sums = np.zeros((*values.shape[:-1], self._count))
        add_up(_matrix(values), np.ascontiguousarray(weights), self._codes, np.atleast_2d(sums))
        return sums

    def subtract(self, amounts: Floats, values: Floats) -> Floats:
        """Takes each stratum's amount from its rows, in place."""
        if self._codes is None:
            values -= amounts
        else:
            take_away(_matrix(amounts), self._codes, np.atleast_2d(values))
        return values


def _matrix(values: Floats) -> Floats:
    return np.atleast_2d(np.ascontiguousarray(values))


@kernel
def add_up(values: Floats, weights: Floats, strata: Ints, sums: Floats) -> None:
    for term in range(len(values)):
        for row in range(len(strata)):
            sums[term, np.uint64(strata[row])] += weights[row] * values[term, row]


@kernel
def take_away(amounts: Floats, strata: Ints, values: Floats) -> None:
    for term in range(len(values)):
        for row in range(len(strata)):
            values[term, row] -= amounts[term, np.uint64(strata[row])]
