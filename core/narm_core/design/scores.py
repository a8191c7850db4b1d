"""What a design is told of a test, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.caching import unlocked_property

_FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class Scores:
    """A term against an outcome, row by row. All are 0 outside `rows`."""

    rows: Mask
    contrast: Floats
    """What the fit leaves of the term, times the row's weight."""
    gradient: Floats
    """What the fit leaves of the outcome."""
    residuals: Floats
    """What is left with the term fitted too."""
    freedom: int = 1
    """How many numbers were fitted to make the term."""
    held: tuple[Floats, ...] = ()
    """What the fit's other terms explain of the term, and of the outcome. Both sides share those
    terms, which a design must take out again when it compares rows in another way."""
    chi_squared: float = 0.0
    """The test's own, where it is not the `statistic`."""

    @classmethod
    def levelled(
        cls, rows: Mask, series: Sequence[Floats], spreads: Floats, freedom: int = 1, chi: float = 0
    ) -> "Scores":
        """The same sum of products, from rows that are about alike in their spread, as Pearson's
        residuals are. The `series` are the contrast, gradient and residuals, and any held."""
        if spreads.min() < spreads.max():
            spread = np.sqrt(spreads * (np.count_nonzero(rows) / (spreads @ rows or 1)) + _FLOOR)
            factors = spread, *(1 / spread,) * 2
            series = list(map(np.multiply, series, factors * 2))
        return cls(rows, series[0], series[1], series[2], freedom, tuple(series[3:]), chi)

    @unlocked_property
    def size(self) -> int:
        return int(np.count_nonzero(self.rows))

    @unlocked_property
    def spread(self) -> float:
        return float(self.contrast @ self.contrast)

    @unlocked_property
    def variation(self) -> float:
        return float(self.gradient @ self.gradient)

    @unlocked_property
    def statistic(self) -> float:
        """The chi-squared, were the rows independent and alike in their spread."""
        score = float(self.contrast @ self.gradient)
        return self.size * score**2 / (self.spread * self.variation or 1)


class Cause(NamedTuple):
    """Why rows are worth less than their number."""

    kind: Literal["", "units", "series", "copies"] = ""
    column: str = ""
    """Within which they are alike, or along which."""
    units: int = 0


class Route(NamedTuple):
    """One way for a link to pass. Each has its own share of the level."""

    design_effect: float
    """The rows that are worth one."""
    share: float
    cause: Cause = Cause()
