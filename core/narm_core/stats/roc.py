"""How well a marker tells cases from the other rows: the ROC curve, and one bound on it."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.stats.distributions import wilson_interval
from narm_core.stats.estimates import Estimate

_TRUE_NEGATIVE, _FALSE_NEGATIVE, _FALSE_POSITIVE, _TRUE_POSITIVE = range(4)


class Roc(NamedTuple):
    """From the bound that flags no row to the one that flags all."""

    false_alarms: Floats
    sensitivity: Floats
    area: Estimate


class Accuracy(NamedTuple):
    sensitivity: Estimate
    specificity: Estimate
    positive_predictive_value: Estimate
    negative_predictive_value: Estimate


def roc_of(marker: Floats, is_case: Mask, weights: Floats, units: Ints | None = None) -> Roc:
    """For a marker that is higher in cases, of rows that hold both kinds.

    The area's interval is DeLong's (Biometrics 44, 1988). Each row's part in it is weighted, and
    summed within `units` as by Obuchowski (Biometrics 53, 1997).
    """
    level = np.unique(-marker, return_inverse=True)[1]
    cases, others = (np.bincount(level, weights * kind) for kind in (is_case, ~is_case))
    found, alarms = (np.append(0.0, np.cumsum(each)) / each.sum() for each in (cases, others))
    # The share of the other kind that a row is rightly ranked against, with a tie as a half.
    of_case, of_other = 1 - (alarms[1:] + alarms[:-1]) / 2, (found[1:] + found[:-1]) / 2
    area = float(cases @ of_case / cases.sum())
    parts = np.zeros(len(marker))
    for kind, placements, total in ((is_case, of_case, cases), (~is_case, of_other, others)):
        count = np.count_nonzero(kind if units is None else np.bincount(units[kind]))
        factor = np.sqrt(count / (count - 1)) / total.sum() if count > 1 else np.nan
        parts[kind] = weights[kind] * (placements[level[kind]] - area) * factor
    error = float(np.linalg.norm(parts if units is None else np.bincount(units, parts)))
    if not error > 1e-12:
        return Roc(alarms, found, Estimate(area))
    _, low, high = Estimate.around(area, error)
    return Roc(alarms, found, Estimate(area, max(low, 0.0), min(high, 1.0)))


def accuracy_of(
    is_flagged: Mask, is_case: Mask, weights: Floats, units: Ints | None = None
) -> Accuracy:
    """With Wilson's intervals, on the rows that the sandwich variance says they are worth."""
    cells = 2 * is_flagged.astype(np.int64) + is_case
    sums, sizes = np.bincount(cells, weights, 4), np.bincount(cells, minlength=4)
    if units is None:
        products = np.diag(np.bincount(cells, np.square(weights), 4))
    else:
        by_unit = np.bincount(4 * units + cells, weights, 4 * (units.max() + 1)).reshape(-1, 4)
        products = by_unit.T @ by_unit

    def share(right: int, wrong: int) -> Estimate:
        pair = [right, wrong]
        if not (total := float(sums[pair].sum())):
            return Estimate()
        value, spread = float(sums[right]) / total, products[np.ix_(pair, pair)]
        residuals = np.array([1 - value, -value])
        variance = float(residuals @ spread @ residuals) / total**2
        # Where no row differs from the others, Kish's effective size stands in.
        worth = value * (1 - value) / variance if variance > 0 else total**2 / float(spread.sum())
        return Estimate(value, *wilson_interval(value, min(worth, float(sizes[pair].sum()))))

    return Accuracy(
        share(_TRUE_POSITIVE, _FALSE_NEGATIVE),
        share(_TRUE_NEGATIVE, _FALSE_POSITIVE),
        share(_TRUE_POSITIVE, _FALSE_POSITIVE),
        share(_TRUE_NEGATIVE, _FALSE_NEGATIVE),
    )
