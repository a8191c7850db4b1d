"""What every kind of outcome can do."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import nan
from typing import ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.caching import unlocked_property
from narm_core.rules.rule import Side, columns_of
from narm_core.stats.fit import Fit
from narm_core.stats.strata import Strata
from narm_core.table.table import Column

LinkName: TypeAlias = Literal["identity", "logit", "log", "cloglog"]
Form: TypeAlias = Literal["ratio", "share", "amount"]
"""How a figure is written: 1.43; 12% or +12 points; in the outcome's own units."""

LARGEST_PREDICTOR = 30.0


class Measure(NamedTuple):
    """One way to say by how much a group differs."""

    key: str
    """In JSON."""
    label: str
    form: Form
    meaning: str


class Usage(NamedTuple):
    """What one run did with an outcome."""

    is_searched: bool
    """Whether it was tested in its `tested` form, and beside other rules."""
    is_adjusted: bool
    """Whether every test was."""
    has_adjusted_figures: bool
    has_slopes: bool


class Curve(NamedTuple):
    """Kaplan and Meier's estimate, just after each time at which a row's follow-up ends."""

    times: Floats
    event_free: Floats
    at_risk: Ints
    """The rows that were followed at least so long."""

    def at(self, time: float) -> tuple[float, int]:
        """The share that is event-free, and the rows at risk. NaN past the last follow-up."""
        after, first = self.times.searchsorted(time, "right"), self.times.searchsorted(time)
        share = float(np.append(1.0, self.event_free)[after])
        is_past = first == len(self.times)
        return nan if is_past and share else share, 0 if is_past else int(self.at_risk[first])


def expected_from(predictor: Floats, link: LinkName) -> Floats:
    if link == "identity":
        return predictor
    if link == "logit":
        odds_against: Floats = np.exp(-predictor.clip(-LARGEST_PREDICTOR, LARGEST_PREDICTOR))
        return 1 / (1 + odds_against)
    rates: Floats = np.exp(predictor.clip(-10 * LARGEST_PREDICTOR, 10 * LARGEST_PREDICTOR))
    return rates if link == "log" else -np.expm1(-rates)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is explained, on the rows of one table."""

    then: Side
    """The conclusion of a rule about rows where it is higher."""
    name: str
    """In words, such as `death = yes`."""
    values: Floats
    """0 where it is not known."""
    weights: Floats
    """0 for the rows that take no part. Sampling weights average 1."""
    timed: Column | None = field(default=None, kw_only=True)
    """The column, if its values are times and must be written as such."""

    link: ClassVar[LinkName]
    level_name: ClassVar[str]
    """What `level` gives."""
    level_form: ClassVar[Form]
    is_literal: ClassVar[bool] = False
    """Whether it is Then as written, so that a rule's four counts say it all."""
    direction: ClassVar[int] = 1
    """0 where a group is a finding whichever way it differs."""
    least_dispersion: ClassVar[float] = 0.0
    has_trends: ClassVar[bool] = True
    can_pool: ClassVar[bool] = False
    """Whether `pooled` leaves its likelihood as it is."""

    def derivatives(self, predictor: Floats) -> tuple[Floats, Floats]:
        """Each row's gradient and curvature of the log likelihood."""
        raise NotImplementedError

    @property
    def intercept(self) -> float:
        """The predictor of a fit with no term."""
        raise NotImplementedError

    @property
    def measures(self) -> dict[Measure, "Outcome"]:
        """Each with the outcome whose regression coefficient it is. The first leads."""
        raise NotImplementedError

    def methods(self, usage: Usage) -> str:
        """For the methods of a paper: how its links were tested and measured."""
        raise NotImplementedError

    @property
    def slope(self) -> Measure:
        """What the coefficient of a term is."""
        return next(measure for measure, scale in self.measures.items() if scale is self)

    @property
    def lead(self) -> Measure:
        return next(iter(self.measures))

    @property
    def difference(self) -> Measure:
        """The measure on which effects add up, if there is one; else the leading one."""
        return next((m for m, scale in self.measures.items() if scale.is_linear), self.lead)

    @property
    def is_linear(self) -> bool:
        return self.link == "identity"

    @property
    def tested(self) -> "Outcome":
        """The outcome as it is searched and tested."""
        return self

    @property
    def tamed(self) -> "Outcome":
        """In proportion to the outcome, but for far values: for choosing the shape of a link."""
        return self

    @property
    def least_effect(self) -> float:
        """A group whose predictor is no further from that of all rows differs only slightly."""
        return 0.05

    def spreads(self, fit: "Fit[Outcome]") -> Floats:
        """In proportion to the variance of each row's gradient, as known before its outcome."""
        return fit.curvature

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_of(self.then)

    @property
    def subject(self) -> str:
        """What a level is of, such as `the rate of death = yes`."""
        return f"the {self.level_name} of {self.name}"

    def moving(self, name: str, *, is_up: bool) -> str:
        """Such as `death = yes is likelier`, given its name as shown."""
        words = ("less likely", "likelier") if self.level_form == "share" else ("lower", "higher")
        return f"{name} is {words[is_up]}"

    @unlocked_property
    def known(self) -> Mask:
        return self.weights > 0

    @unlocked_property
    def hits(self) -> Mask:
        """Where the values are 0 or 1."""
        return self.values > 0

    @unlocked_property
    def rows(self) -> int:
        """How many take part."""
        return int(np.count_nonzero(self.known))

    @unlocked_property
    def is_weighted(self) -> bool:
        return bool((self.weights != self.known).any())

    @property
    def stakes(self) -> Floats:
        """Each row's part in a level."""
        return self.weights

    def on(self, rows: Mask) -> Self:
        """The same outcome, of which only those rows take part."""
        return self if rows.all() else replace(self, weights=self.weights * rows)

    def pooled(self, groups: Strata) -> Self:
        """With one row for each group, of the group's whole weight and its mean value."""
        weights = groups.sums(self.weights, np.ones(len(self.weights)))
        values = groups.sums(self.values, self.weights) / weights.clip(1e-300)
        return replace(self, values=values, weights=weights)

    def level(self, rows: Mask) -> float:
        """Its rate or mean in some rows; NaN if there are none."""
        total = float(self.stakes @ rows)
        return float((self.weights * rows) @ self.values) / total if total else nan

    def curve(self, rows: Mask) -> Curve | None:
        """How it unfolds in some rows, if it is followed over time."""
        return None

    def offset(self, predictor: Floats) -> float:
        """What to add to a fitted predictor, for its link to give a level."""
        return 0.0

    def information(self, contrast: Floats, fit: "Fit[Outcome]") -> tuple[float, Floats]:
        """Of a term's coefficient, and each row's part in its score."""
        return float(fit.precision @ np.square(contrast)), self.weights * contrast * fit.gradient

    def variance(self, model: float, sandwich: float, fit: "Fit[Outcome]") -> float:
        """Of a score, for an interval."""
        return sandwich

    def other_scales(
        self, term: Floats, rows: Mask | None
    ) -> "Iterator[tuple[Fit[Outcome], Floats]]":
        """Further fits, each with a term that must stand out too."""
        return iter(())
