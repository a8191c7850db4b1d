"""The tests of a column as a whole: by its ranks, by a curve in them, or by its labels."""

from collections.abc import Iterator
from itertools import accumulate
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats
from narm_core.counting.ranks import Ranks
from narm_core.inference.testing import ScoreTest
from narm_core.outcomes.outcome import Outcome
from narm_core.stats.binning import calendar_columns
from narm_core.stats.fit import Fit
from narm_core.table.table import Column
from narm_core.terms.columns import is_graded

_SHARE_OF_RANKS = 0.8
_DEGREE = 3


class ColumnTest(NamedTuple):
    test: ScoreTest
    correction: float
    """For the column's other tests."""
    subject: str
    """The column's name, or that of a part of a date."""
    is_monotone: bool = False

    @property
    def log_p(self) -> float:
        return min(0.0, self.test.log_p() + self.correction)


def column_tests(fit: Fit[Outcome], ranks: Ranks) -> Iterator[ColumnTest]:
    column = ranks.column
    parts = calendar_columns(column)
    correction = log(1 + len(parts))
    if not is_graded(column):
        yield ColumnTest(_of_labels(fit, column), correction, column.name)
        return
    middles = ranks.middles() - 0.5
    degree = min(_DEGREE, int(np.count_nonzero(np.diff(ranks.starts))) - 1)
    has_curve = degree + bool(column.missing) > 1
    share = _SHARE_OF_RANKS if has_curve else 1.0
    yield ColumnTest(ScoreTest(fit, middles, None, 0), correction - log(share), column.name, True)
    if has_curve:
        powers = list(accumulate([middles] * degree, np.multiply))
        powers += [column.known.astype(np.float64)] if column.missing else []
        curve = ScoreTest(fit, best_mixture(fit, np.array(powers)), None, 0, len(powers))
        yield ColumnTest(curve, correction - log(1 - share), column.name)
    for part in parts:
        yield ColumnTest(_of_labels(fit, part), correction, part.name)


def best_mixture(fit: Fit[Outcome], terms: Floats) -> Floats:
    """The sum of the terms that adds most to the fit."""
    information = fit.information(terms)
    information += np.eye(len(terms)) * (1e-9 * float(fit.precision.sum()) + 1e-300)
    scores = terms @ (fit.outcome.weights * fit.gradient) / fit.dispersion**0.5
    mixture: Floats = np.linalg.solve(information, scores) @ terms
    return mixture


def _of_labels(fit: Fit[Outcome], column: Column) -> ScoreTest:
    """Each label's mean residual is the term. An empty cell is one more label."""
    codes = column.values + 1
    information = np.bincount(codes, fit.precision)
    means = np.bincount(codes, fit.outcome.weights * fit.gradient) / information.clip(1e-12)
    means /= fit.dispersion**0.5
    return ScoreTest(fit, means[codes], None, 0, max(1, int(np.count_nonzero(information)) - 1))
