"""The mean of an amount."""

from dataclasses import dataclass, replace

import numpy as np

from narm_core.arrays import Floats
from narm_core.caching import unlocked_property
from narm_core.outcomes.outcome import Measure, Outcome, Usage
from narm_core.stats.ranks import midranks, normal_scores

_TAIL = 0.005
DIFFERENCE = Measure(
    "mean_difference",
    "Difference",
    "amount",
    "The mean in these rows, minus the mean in the other rows. 0 means no link.",
)


@dataclass(frozen=True, eq=False)
class Mean(Outcome):
    link = "identity"
    level_name = "mean"
    level_form = "amount"
    can_pool = True

    def derivatives(self, predictor: Floats) -> tuple[Floats, Floats]:
        return self.values - predictor, np.ones(len(predictor))

    @property
    def intercept(self) -> float:
        return float(np.nan_to_num(self.level(self.known)))

    @property
    def measures(self) -> dict[Measure, Outcome]:
        return {DIFFERENCE: self}

    def methods(self, usage: Usage) -> str:
        scale = "the normal scores of the outcome’s ranks" if usage.is_searched else "the outcome"
        return (
            f"Groups were compared by score tests in linear regressions of {scale}. Differences of "
            f"means{' and slopes' * usage.has_slopes} are from least squares, with sandwich (HC2) "
            "intervals."
        )

    @property
    def least_effect(self) -> float:
        return 0.06

    @unlocked_property
    def tested(self) -> Outcome:
        scores = np.zeros(len(self.values))
        scores[self.known] = normal_scores(midranks(self.values[self.known]))
        return replace(self, values=scores)

    @unlocked_property
    def tamed(self) -> Outcome:
        if not self.known.any():
            return self
        low, high = np.quantile(self.values[self.known], [_TAIL, 1 - _TAIL], method="nearest")
        values = self.values.clip(low, high) if low < high else self.values
        return replace(self, values=values / (np.abs(values).max() or 1.0))
