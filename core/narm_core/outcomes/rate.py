"""The rate at which rows meet a conclusion."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from narm_core.arrays import Floats
from narm_core.outcomes.count import LogMean
from narm_core.outcomes.mean import Mean
from narm_core.outcomes.outcome import Form, Measure, Outcome, expected_from
from narm_core.rules.measures import MEASURES

LEAST_RISE = 0.05
"""As a share of the rate or of its absence's, whichever is the smaller."""


def _measure(key: str, form: Form) -> Measure:
    return Measure(key, MEASURES[key].label, form, MEASURES[key].help)


RISK_RATIO, ODDS_RATIO = _measure("risk_ratio", "ratio"), _measure("odds_ratio", "ratio")
RISK_DIFFERENCE = _measure("risk_difference", "share")
RISK_MEASURES = RISK_RATIO, ODDS_RATIO, RISK_DIFFERENCE


@dataclass(frozen=True, eq=False)
class Rate(Outcome):
    link = "logit"
    level_name = "rate"
    level_form = "share"
    is_literal = True

    def derivatives(self, predictor: Floats) -> tuple[Floats, Floats]:
        chances = expected_from(predictor, "logit")
        return self.values - chances, chances * (1 - chances)

    @cached_property
    def _rate(self) -> float:
        return float(np.clip(np.nan_to_num(self.level(self.known)), 1e-9, 1 - 1e-9))

    @property
    def intercept(self) -> float:
        return log(self._rate / (1 - self._rate))

    @property
    def measures(self) -> dict[Measure, Outcome]:
        linear = Mean(self.then, self.name, self.values, self.weights)
        return {RISK_RATIO: LogMean.of(self), ODDS_RATIO: self, RISK_DIFFERENCE: linear}

    @property
    def methods(self) -> str:
        return (
            "Links were tested by Fisher’s exact test where four counts suffice, and otherwise by "
            "score tests in a logistic regression. Unadjusted risk ratios, odds ratios and risk "
            "differences have the intervals of Katz, Woolf and Newcombe; adjusted or weighted "
            "ones are from Poisson, logistic and linear regressions with sandwich intervals."
        )

    @property
    def least_effect(self) -> float:
        return LEAST_RISE / max(self._rate, 1 - self._rate)
