"""A test's scores, summed over the units of every grouping in one pass."""

import numpy as np

from narm_core.arrays import Codes, Floats, Ints, Mask, aligned_bytes
from narm_core.compiling.kernel import kernel
from narm_core.compiling.primitives import add_lanes
from narm_core.design.scores import Scores
from narm_core.stats.distributions import mean_square_quantile

_LANES = 8
"""The sums of a unit fill one line of the processor's cache, and are added to at once."""
_FEWEST_STEPS = _STRETCHES = 8
_CAP, _CAPPED_MEAN, _CAPPED_REACH = 4.0, 0.92, 1.75
"""A chi-squared variable that is capped at 4 has that mean. Of n overlapping differences, nine
means in ten are at most that reach over √n above it."""


class Tally:
    """Each figure has an entry for each grouping."""

    def __init__(self, scores: Scores, places: Codes, starts: Ints) -> None:
        """`places` [row, grouping] number all the units, those of a grouping from its start on."""
        figures = np.empty((7, len(starts) - 1))
        room = aligned_bytes(8 * _LANES * int(starts[-1])).view(np.float64)
        room.fill(0)
        products = tally_units(
            places, starts, scores.rows, scores.contrast, scores.residuals, room, figures
        )
        self._sums, self._starts = room.reshape(-1, _LANES), starts
        units, self._sizes, between, rough, contrasts, sandwich, leverages = figures
        squares, spread = float(scores.residuals @ scores.residuals), scores.spread or 1.0
        self.scores, self.units = scores, units
        self.told = between / (squares or 1.0)
        """The share of the residuals that lies between units."""
        self.at_most = contrasts / spread
        """The design effect, were a unit's residuals all the same."""
        self.sandwich = sandwich / (products or 1.0)
        """The cluster-robust design effect."""
        self.resting_on = spread**2 / np.maximum(leverages, 1e-300)
        """The effective number of units."""
        # What a perfect fit leaves is rounding, however alike.
        within = np.maximum(squares - between, 1e-9 * scores.variation + 1e-300)
        freedom = np.maximum(units - 1 - scores.freedom, 1)
        expected = freedom * within / np.maximum(scores.size - units, 1)
        # Successive differences overlap, and so are worth two thirds of their number.
        self.ratios = np.array(
            [[between / expected, freedom], [rough / expected, np.maximum(freedom * 2 / 3, 1)]]
        )
        """F and its degrees of freedom: between all units, and between neighbouring ones."""

    def is_rough_throughout(self, grouping: int) -> bool:
        """Whether neighbouring units differ all along, and not just by a slope or at a few steps.

        Their differences are taken from the median one, and each counts for so much at most.
        Each is set against the spread within the units near by, since that may change along them.
        """
        sums = self._sums[self._starts[grouping] : self._starts[grouping + 1]]
        sizes, totals, squares = sums[sums[:, 0] > 0].T[[0, 1, 5]]
        if len(steps := np.diff(totals / sizes)) < _FEWEST_STEPS:
            return True
        reach, at = len(steps) // _STRETCHES + 2, np.arange(len(sizes))
        summed = np.cumsum(
            np.pad([squares - totals**2 / sizes, sizes - 1, squares, sizes], ((0, 0), (1, 0))),
            axis=1,
        )
        within, freedom, whole, rows = (
            summed[:, np.minimum(at + reach + 1, len(sizes))] - summed[:, np.maximum(at - reach, 0)]
        )
        errors = np.maximum((within + whole / rows) / (freedom + 1) / sizes, 1e-300)
        ratios = np.minimum(np.square(steps - np.median(steps)) / (errors[1:] + errors[:-1]), _CAP)
        return bool(ratios.mean() > _CAPPED_MEAN + _CAPPED_REACH / len(steps) ** 0.5)

    def kish(self, by_neighbours: Mask, z: float) -> Floats:
        """The design effect, with the intraclass correlation at its estimate's quantile `z`."""
        ratio, freedom = np.where(by_neighbours, self.ratios[1], self.ratios[0])
        ratio, rows = ratio / mean_square_quantile(freedom, z) if z else ratio, self.scores.size
        rows_each = np.maximum((rows - self._sizes / rows) / np.maximum(self.units - 1, 1), 1)
        correlation = np.maximum(ratio - 1, 0) / np.maximum(ratio + rows_each - 1, 1e-9)
        factors: Floats = 1 + correlation * np.maximum(self.at_most - 1, 0)
        return factors


@kernel
def tally_units(
    places: Codes,
    starts: Ints,
    rows: Mask,
    contrast: Floats,
    residuals: Floats,
    room: Floats,
    figures: Floats,
) -> float:
    """Sums of squares over each grouping's units, into `figures`. Returns that of the products."""
    products = 0.0
    for row in range(len(rows)):
        if rows[row]:
            one, other = contrast[row], residuals[row]
            products += (one * other) ** 2
            amounts = 1.0, other, one, one * other, one * one, other * other, 0.0, 0.0
            for grouping in range(len(starts) - 1):
                add_lanes(room, _LANES * places[row, grouping], amounts)
    for grouping in range(len(starts) - 1):
        units = sizes = between = rough = contrasts = sandwich = leverages = 0.0
        last_size = last_mean = 0.0
        for unit in range(starts[grouping], starts[grouping + 1]):
            sums = room[_LANES * unit : _LANES * (unit + 1)]
            size = sums[0]
            if size > 0:
                mean = sums[1] / size
                units, sizes, between = units + 1, sizes + size**2, between + size * mean**2
                rough += (mean - last_mean) ** 2 * size * last_size / (size + last_size)
                contrasts, sandwich = contrasts + sums[2] ** 2, sandwich + sums[3] ** 2
                leverages, last_size, last_mean = leverages + sums[4] ** 2, size, mean
        found = units, sizes, between, rough, contrasts, sandwich, leverages
        for number in range(len(found)):
            figures[number, grouping] = found[number]
    return products
