"""Levels and estimates as text."""

import math
from typing import NamedTuple

from narm_core.outcomes.outcome import Measure, Outcome
from narm_core.rules.text import rate_text
from narm_core.stats.estimates import Estimate

UNKNOWN = "–"
_DIGITS = 3
_MOST_DIGITS = 9
_TIME_UNITS = ((3600, " h"), (60, " min"))


def amount(value: float, digits: int = _DIGITS) -> str:
    """To a few significant digits, but with all of those before the point."""
    if not math.isfinite(value):
        return UNKNOWN if math.isnan(value) else "∞" if value > 0 else "−∞"
    if not value:
        return "0"
    size = math.floor(math.log10(abs(value)))
    if not -6 < size < 15:
        return f"{value:.{digits}g}".replace("-", "−")
    return f"{value:,.{max(0, digits - 1 - size)}f}".replace("-", "−")


def amounts(*values: float) -> list[str]:
    """To the same decimal, which is enough to show how far apart they are."""
    finite = [value for value in values if math.isfinite(value)]
    largest = max(map(abs, finite), default=0)
    spread = max(finite) / largest - min(finite) / largest if largest else 0
    digits = min(_MOST_DIGITS, 2 - math.floor(math.log10(spread * 3))) if spread else _DIGITS
    if not 1e-4 < largest < 1e15:
        return [amount(value, max(_DIGITS, digits)) for value in values]
    decimals = max(0, max(_DIGITS, digits) - 1 - math.floor(math.log10(largest)))
    return [
        f"{value:z,.{decimals}f}".replace("-", "−") if math.isfinite(value) else amount(value)
        for value in values
    ]


def signed(value: float, digits: int = _DIGITS) -> str:
    return ("+" if value > 0 else "") + amount(value, digits)


def levels_text(outcome: Outcome, *values: float) -> list[str]:
    """Means, rates or risks."""
    if outcome.level_form == "share":
        return [UNKNOWN if math.isnan(value) else rate_text(value) for value in values]
    if (column := outcome.timed) is not None:
        return [UNKNOWN if math.isnan(value) else column.brief(value) for value in values]
    return amounts(*values)


class Figure(NamedTuple):
    """An estimate as text."""

    value: str
    interval: str

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value

    @property
    def in_full(self) -> str:
        """For the first figure of a sentence, which says what the brackets hold."""
        return f"{self.value} (95% CI {self.interval})" if self.interval else self.value


def figure(outcome: Outcome, measure: Measure, estimate: Estimate) -> Figure:
    """A difference of rates is in percentage points."""
    if math.isnan(estimate.value):
        return Figure(UNKNOWN, "")
    unit = ""
    if measure.form == "ratio":
        # A ratio near 1 keeps the digits that tell it from 1.
        is_fine = abs(estimate.value - 1) < 0.02 and estimate.high - estimate.low < 0.04
        texts = [f"{e:.{2 + is_fine}f}" if 0.1 <= e < 10 else amount(e) for e in estimate]
    elif measure.form == "share":
        texts, unit = _differences(estimate.times(100), 1, 1), " points"
    elif outcome.timed is not None:
        seconds = estimate.times(outcome.timed.seconds_per_unit)
        size, unit = next((s for s in _TIME_UNITS if abs(seconds.value) >= 2 * s[0]), (1, " s"))
        texts = _differences(seconds.times(1 / size), 2)
    else:
        texts = _differences(estimate, 2)
    return Figure(texts[0] + unit, f"{texts[1]} to {texts[2]}" if estimate.has_interval else "")


def _differences(ends: Estimate, further_digits: int, fewest_decimals: int = 0) -> list[str]:
    largest = max((abs(end) for end in ends if math.isfinite(end)), default=0)
    if not 1e-6 < largest < 1e15:
        return list(map(signed, ends))
    decimals = max(fewest_decimals, further_digits - math.floor(math.log10(largest)))
    texts = (f"{end:+,.{decimals}f}" if math.isfinite(end) else signed(end) for end in ends)
    return [text.replace("-", "−") for text in texts]
