"""What is still unexplained of an outcome, once the listed groups are allowed for."""

from copy import copy
from math import sqrt

import numpy as np

from narm_core.answer.adjusting import Adjustment
from narm_core.arrays import Floats, Mask

_NEGLIGIBLE = 1e-6
_ROOM_AT_A_TIME = 8


class Residuals:
    """Least squares on the groups, and on the columns to adjust for. Rows not `known` hold 0.

    Sums go through `einsum`, since BLAS would start threads of its own.
    """

    def __init__(self, amounts: Floats, known: Mask, adjustment: Adjustment | None) -> None:
        self.known = known if adjustment is None else adjustment.rows
        self.rows = max(1, int(np.count_nonzero(self.known)))
        self._adjustment = adjustment
        self._basis = self._room = np.zeros((0, len(known)))
        self.values = self._centred(amounts)
        self.crude = self.values
        self._total = self._left = max(_dot(self.values, self.values), _NEGLIGIBLE)

    @property
    def groups(self) -> int:
        return len(self._basis)

    def afresh(self) -> "Residuals":
        """The same outcome, with no group allowed for."""
        fresh = copy(self)
        fresh._basis, fresh.values, fresh._left = self._basis[:0], self.crude, self._total
        fresh._room = fresh._basis
        return fresh

    def explained_alone(self, group: Mask) -> float:
        return self._share(self._centred(group), self.crude)

    def added_by(self, contrast: Floats) -> float:
        return self._share(contrast, self.values)

    def _share(self, contrast: Floats, values: Floats) -> float:
        weight = max(_dot(contrast, contrast), _NEGLIGIBLE)
        return _dot(contrast, values) ** 2 / weight / self._total

    def _centred(self, values: Floats | Mask) -> Floats:
        if self._adjustment is not None:
            centred = np.zeros(len(values))
            centred[self.known] = self._adjustment.residuals(values[self.known])
        elif self.rows == len(values):
            centred = values - values.sum() / self.rows
        else:
            centred = (values - values.sum(where=self.known) / self.rows) * self.known
        return centred

    def contrast(self, group: Mask) -> Floats:
        """The part of the group that is new."""
        centred = self._centred(group)
        if len(self._basis):
            centred -= np.einsum("k,kn->n", np.einsum("kn,n->k", self._basis, centred), self._basis)
        return centred

    def z_score(self, contrast: Floats) -> float:
        """With the larger of the pooled and the sandwich variance, as either may be too small."""
        weight, terms = _dot(contrast, contrast), contrast * self.values
        pooled = weight * self._left / max(self.rows - self.groups - 1, 1)
        if weight < _NEGLIGIBLE or pooled < _NEGLIGIBLE:
            return 0.0
        return float(terms.sum()) / sqrt(max(pooled, _dot(terms, terms)))

    def allow_for(self, contrast: Floats) -> None:
        if (weight := _dot(contrast, contrast)) >= _NEGLIGIBLE:
            if (groups := self.groups) == len(self._room):
                self._room = np.empty((groups + _ROOM_AT_A_TIME, len(contrast)))
                self._room[:groups] = self._basis
            unit = np.divide(contrast, sqrt(weight), out=self._room[groups])
            self._basis = self._room[: groups + 1]
            self.values = self.values - _dot(unit, self.values) * unit
            self._left = _dot(self.values, self.values)


def _dot(one: Floats, other: Floats) -> float:
    return float(np.einsum("n,n->", one, other))
