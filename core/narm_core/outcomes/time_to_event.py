"""The time until an event, which some rows had not met when they were last seen."""

from dataclasses import dataclass
from math import log
from typing import Self

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.caching import unlocked_property
from narm_core.outcomes.accompanied import Accompanied, Companion
from narm_core.outcomes.outcome import Curve, Measure, Outcome, Usage, expected_from
from narm_core.stats.binning import roundest
from narm_core.stats.fit import Fit
from narm_core.table.formatting import format_number

_HORIZON_SHARES = (0.4, 0.5, 0.7)
"""Of the rows: a level is given near the median follow-up, while enough are still at risk."""

HAZARD_RATIO = Measure(
    "hazard_ratio",
    "Hazard ratio",
    "ratio",
    "How fast the event comes in these rows, divided by how fast it comes in the other rows, "
    "among those still followed. 1 means no link.",
)


@dataclass(frozen=True, eq=False)
class TimeToEvent(Accompanied):
    """Cox's partial likelihood, with Breslow's treatment of ties. `values` mark the events."""

    times: Floats
    """The distinct lengths of follow-up, ascending."""
    places: Ints
    """Of each row's among them."""
    horizon: float
    """A round time, at which levels are given."""
    horizon_text: str

    link = "cloglog"
    level_name = "risk"
    level_form = "share"
    option, start_option, noun = "follow_up", "follow_up_from", "follow-up"
    asked_as = "how soon {then} comes"
    takes_amounts, is_observed = False, True

    @classmethod
    def of(cls, plain: Outcome, companion: Companion) -> Self:
        lengths = companion.amounts
        low, middle, high = np.quantile(lengths[plain.known] if plain.rows else 0, _HORIZON_SHARES)
        horizon = roundest(float(middle), max(float(low), 1e-9), float(high))
        times, places = np.unique(np.nan_to_num(lengths), return_inverse=True)
        words = f"by {companion.phrase(format_number(horizon))}"
        return cls(
            plain.then, plain.name, plain.values, plain.weights, times, places, horizon, words
        )

    @staticmethod
    def suitability(amounts: Floats, values: Floats) -> float:
        """Times start near zero, and differ by outcome: the event cuts them short.

        The score is the share of their variance that lies between the outcome's values.
        """
        low, middle = np.quantile(amounts, (0.01, 0.5))
        if not low < middle / 3 or np.mean(amounts == 0) > 0.1:
            return 0.0
        codes = np.unique(values, return_inverse=True)[1]
        means = np.bincount(codes, amounts) / np.bincount(codes)
        return float(means[codes].var() / amounts.var())

    def derivatives(self, predictor: Floats) -> tuple[Floats, Floats]:
        risks, _, hazards = self._hazards(predictor)
        expected = risks * np.cumsum(hazards)[self.places]
        return self.values - expected, expected

    def _hazards(self, predictor: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's relative risk; and at each time, their sum and the baseline hazard."""
        risks = expected_from(predictor, "log")
        at_risk = np.maximum(self._from_then_on(self.weights * risks), 1e-300)
        return risks, at_risk, self._at_each_time(self.weights * self.values) / at_risk

    def _at_each_time(self, amounts: Floats) -> Floats:
        return np.asarray(np.bincount(self.places, amounts, len(self.times)), np.float64)

    def _from_then_on(self, amounts: Floats) -> Floats:
        return np.cumsum(self._at_each_time(amounts)[::-1])[::-1]

    @property
    def intercept(self) -> float:
        return 0.0

    @property
    def measures(self) -> dict[Measure, Outcome]:
        return {HAZARD_RATIO: self}

    def methods(self, usage: Usage) -> str:
        intervals = "robust (Lin–Wei)" if self.is_weighted else "Wald"
        return (
            "Rows without the event were censored at the end of their follow-up. Groups were "
            "compared by score tests on martingale residuals. Hazard ratios are from Cox "
            f"regressions, with Breslow’s method for ties and {intervals} intervals; proportional "
            f"hazards were assumed and not tested. A group’s risk {self.horizon_text} is one minus "
            "the Kaplan–Meier estimate, which takes any competing event as censoring."
        ) + " Adjusted risks, and those along a trend, are the Cox model’s." * (
            usage.has_slopes or usage.has_adjusted_figures
        )

    @property
    def subject(self) -> str:
        return f"the risk of {self.name} {self.horizon_text}"

    def moving(self, name: str, *, is_up: bool) -> str:
        return f"{name} comes {'sooner' if is_up else 'later'}"

    def curve(self, rows: Mask) -> Curve:
        weights = self.weights * rows
        ending = self._at_each_time(rows & self.known)  # type: ignore[arg-type]
        held = ending > 0
        hazards = (
            self._at_each_time(weights * self.values)[held] / self._from_then_on(weights)[held]
        )
        at_risk = np.cumsum(ending[held][::-1])[::-1].astype(np.int64)
        return Curve(self.times[held], np.cumprod((1 - hazards).clip(0)), at_risk)

    def level(self, rows: Mask) -> float:
        return 1 - self.curve(rows).at(self.horizon)[0]

    @unlocked_property
    def _until_horizon(self) -> Mask:
        return self.times <= self.horizon

    def offset(self, predictor: Floats) -> float:
        return log(float(self._hazards(predictor)[2][self._until_horizon].sum()) or 1e-9)

    def information(self, contrast: Floats, fit: Fit[Outcome]) -> tuple[float, Floats]:
        """With each row set against those at risk at the time (Lin and Wei, 1989)."""
        risks, at_risk, hazards = self._hazards(fit.predictor)
        means = self._from_then_on(self.weights * risks * contrast) / at_risk
        expected = risks * np.cumsum(hazards)[self.places]
        parts = contrast * (self.values - expected) - self.values * means[self.places]
        parts += risks * np.cumsum(means * hazards)[self.places]
        spread = (self.weights * expected) @ np.square(contrast)
        return float(spread - (hazards * at_risk) @ np.square(means)), self.weights * parts

    def spreads(self, fit: Fit[Outcome]) -> Floats:
        """Not the curvature, which an early event itself makes small."""
        return np.ones(len(self.values))

    def variance(self, model: float, sandwich: float, fit: Fit[Outcome]) -> float:
        return sandwich if self.is_weighted else model
