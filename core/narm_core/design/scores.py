"""What a design is told of a test, and what it answers."""

from typing import Literal, NamedTuple

from narm_core.arrays import Floats, Mask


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

    @property
    def statistic(self) -> float:
        """The chi-squared, were the rows independent and alike in their spread."""
        spread = float(self.contrast @ self.contrast) * float(self.gradient @ self.gradient)
        return float(self.rows.sum()) * float(self.contrast @ self.gradient) ** 2 / (spread or 1)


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
