"""What a design is told of a test, and what it answers."""

from typing import Literal, NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask

_FLOOR = 0.02


class Scores(NamedTuple):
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

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.rows))

    @property
    def statistic(self) -> float:
        """The chi-squared, were the rows independent and alike in their spread."""
        spread = float(self.contrast @ self.contrast) * float(self.gradient @ self.gradient)
        return self.size * float(self.contrast @ self.gradient) ** 2 / (spread or 1)


def levelled(scores: Scores, curvature: Floats) -> Scores:
    """With the same sum of products, but rows that are about alike in their spread, as Pearson's
    residuals are."""
    if curvature[0] == curvature.min() == curvature.max():
        return scores
    spread = np.sqrt(curvature / (curvature @ scores.rows / max(1, scores.size)) + _FLOOR)
    gradient, residuals = scores.gradient / spread, scores.residuals / spread
    held = (scores.held[0] * spread, scores.held[1] / spread) if scores.held else ()
    return Scores(
        scores.rows,
        scores.contrast * spread,
        gradient,
        residuals,
        scores.freedom,
        held,
        scores.chi_squared,
    )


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
