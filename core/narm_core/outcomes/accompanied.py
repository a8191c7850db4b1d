"""Outcomes that need a second column beside Then's, such as a follow-up or an exposure."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.outcomes.outcome import Outcome
from narm_core.table.table import Column

_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Accompanied(Outcome):
    """The checks, the targets, the wording and the window's form all read these declarations."""

    option: ClassVar[str]
    """The field of `Question` that names the companion."""
    start_option: ClassVar[str] = ""
    """The one that names a date to count it from, if it may be a date."""
    noun: ClassVar[str]
    """What the companion is called."""
    asked_as: ClassVar[str]
    """What the question is about, with {then} and {companion}."""
    takes_amounts: ClassVar[bool]
    """Whether Then may be a number as a whole, of zero or more. Else it is an event."""
    is_observed: ClassVar[bool] = False
    """Whether the companion is part of what happened. It may then be zero, it is no unit, and no
    column that was worked out from it can explain the outcome."""

    @classmethod
    def of(cls, plain: Outcome, companion: "Companion") -> Self:
        """From Then's values on the rows that take part."""
        raise NotImplementedError

    @staticmethod
    def suitability(amounts: Floats, values: Floats) -> float:
        """Above zero for amounts that look like the companion of those values."""
        return 0.0


class Companion(NamedTuple):
    kind: type[Accompanied]
    column: Column
    start: Column | None = None

    @property
    def amounts(self) -> Floats:
        """Between dates, in days."""
        if self.start is None:
            return self.column.values
        lengths: Floats = self.column.values - self.start.values
        return lengths / _DAY if self.is_in_days else lengths

    @property
    def is_in_days(self) -> bool:
        return self.column.type == "date"

    @property
    def usable(self) -> Mask:
        return ~np.isnan(self.amounts) if self.kind.is_observed else self.amounts > 0

    def phrase(self, amount: str) -> str:
        """Such as "day 30"."""
        if self.start is None:
            return f"{self.column.name} = {amount}"
        return f"day {amount}" if self.is_in_days else f"{amount} after the start"
