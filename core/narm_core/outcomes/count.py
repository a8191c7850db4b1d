"""A count for each unit of exposure, such as claims per policy."""

from dataclasses import dataclass
from math import log, nan

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.outcomes.outcome import Measure, Outcome, expected_from

RATE_RATIO = Measure(
    "rate_ratio",
    "Rate ratio",
    "ratio",
    "The count for each unit of exposure in these rows, divided by that in the other rows. "
    "1 means no link.",
)


@dataclass(frozen=True, eq=False)
class Count(Outcome):
    exposure: Floats

    link = "log"
    level_name = "rate"
    level_form = "amount"
    least_dispersion = 1.0

    def derivatives(self, predictor: Floats) -> tuple[Floats, Floats]:
        expected = self.exposure * expected_from(predictor, "log")
        return self.values - expected, expected

    @property
    def intercept(self) -> float:
        return log(float(np.nan_to_num(self.level(self.known))) or 1e-9)

    @property
    def measures(self) -> dict[Measure, Outcome]:
        return {RATE_RATIO: self}

    @property
    def methods(self) -> str:
        return (
            "Links were tested by score tests, and rate ratios estimated, in Poisson regressions "
            "with the log of the exposure as offset. To allow for overdispersion, each variance "
            "is the largest of the Poisson, the quasi-Poisson and the sandwich one."
        )

    def level(self, rows: Mask) -> float:
        weights = self.weights * rows
        total = float(weights @ self.exposure)
        return float(weights @ self.values) / total if total else nan

    def variance(self, model: float, sandwich: float, dispersion: float) -> float:
        return sandwich if self.is_weighted else max(sandwich, model * max(1.0, dispersion))


@dataclass(frozen=True, eq=False)
class LogMean(Count):
    """A ratio of rates or of means, by Poisson's equations with a sandwich (Zou, 2004)."""

    least_dispersion = 0.0

    @classmethod
    def of(cls, outcome: Outcome) -> "LogMean":
        ones = np.ones(len(outcome.values))
        return cls(outcome.then, outcome.name, outcome.values, outcome.weights, ones)

    def variance(self, model: float, sandwich: float, dispersion: float) -> float:
        return sandwich
