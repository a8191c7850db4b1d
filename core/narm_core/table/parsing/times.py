"""Times of day and durations as people type them: 8:30 pm, 1:12:54, 1:52.30, 52.30 s, PT28H30M."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from narm_core.arrays import Floats, Mask

HOUR, DAY = 3600, 86_400
TIME_STEPS: tuple[float, ...] = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)
TIME_STEPS += (
    15,
    30,
    60,
    120,
    300,
    600,
    900,
    1800,
    *(hours * HOUR for hours in (1, 2, 3, 6, 12, 24)),
)
"""Round lengths of time, in seconds."""
_TIME = re.compile(
    r"(?P<minus>[-−])?(?:(?P<days>\d{1,5}) days?,? )?(?P<first>\d{1,6})"
    r"(?::|\.(?=\d\d\.[0-5]\d(?!\d)))"
    r"(?P<second>[0-5]\d)(?:(?::|(?<=\.\d\d)\.)(?P<third>[0-5]\d))?(?:[.,](?P<fraction>\d{1,9}))?"
    r"(?: ?(?P<half>[AP])M)?",
    re.IGNORECASE | re.ASCII,
)
_ISO_DURATION = re.compile(
    r"(-)?P(?:(\d{1,5})D)?T(?=\d)(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,9}(?:\.\d{1,9})?)S)?",
    re.ASCII,
)
_SECONDS = re.compile(r"(-?\d{1,9}(?:[.,]\d{1,9})?) ?s", re.ASCII)
_BARE_SECONDS = re.compile(r"(\d\d?(?:[.,]\d{1,9})?)", re.ASCII)
_SHORT = re.compile(r"[-−]?\d+:\d\d")
_MORNING = 9 * HOUR
_NEAR, _FAR = 2, 8
"""Ratios of medians. 8 is halfway, in logarithms, between hours and minutes."""


def seconds_in(word: str, minutes_first: bool = False, bare_seconds: bool = False) -> float:
    """NaN for anything but a time. 5:30 starts with hours unless `minutes_first`; 5:30.2 never."""
    if parts := _TIME.fullmatch(word):
        first, second = int(parts["first"]), int(parts["second"])
        fraction = float(f"0.{parts['fraction'] or 0}")
        if parts["half"]:
            first = first % 12 + 12 * (parts["half"] in "Pp")
        if not (parts["third"] or parts["half"]) and (parts["fraction"] or minutes_first):
            seconds = first * 60 + second + fraction
        else:
            seconds = first * HOUR + second * 60 + int(parts["third"] or 0) + fraction
        days = int(parts["days"] or 0) * DAY
        # As Python writes it, the sign of "-1 day, 23:00:00" belongs to the days alone.
        return round(
            (seconds - days if days else -seconds) if parts["minus"] else days + seconds, 6
        )
    if parts := _ISO_DURATION.fullmatch(word):
        sizes = zip(parts.groups()[1:], (DAY, HOUR, 60, 1), strict=True)
        return round(sum(float(n or 0) * size for n, size in sizes) * (-1 if parts[1] else 1), 6)
    parts = _SECONDS.fullmatch(word) or (_BARE_SECONDS.fullmatch(word) if bare_seconds else None)
    return float(parts[1].replace(",", ".")) if parts else math.nan


def is_time(word: str) -> bool:
    return bool(_TIME.fullmatch(word) or _ISO_DURATION.fullmatch(word))


def could_be_clock(seconds: Floats, *, is_written_so: bool = False) -> bool:
    """Times that all lie in the small hours are more likely durations."""
    latest = np.fmax.reduce(seconds, initial=0)
    return bool(latest <= DAY and not (seconds < 0).any() and (is_written_so or latest >= _MORNING))


@dataclass(frozen=True, eq=False)
class Times:
    """The distinct words of one column."""

    words: Sequence[str]

    @cached_property
    def _hours_first(self) -> Floats:
        return np.array(list(map(seconds_in, self.words)), np.float64)

    @cached_property
    def _is_short(self) -> Mask:
        return np.array([_SHORT.fullmatch(word) is not None for word in self.words], np.bool_)

    @cached_property
    def _has_halves(self) -> bool:
        return any(word[-2:].lower() in ("am", "pm") and is_time(word) for word in self.words)

    @cached_property
    def has_bare_seconds(self) -> bool:
        """Whether the times are such as 1:02.30, beside which 59.80 is seconds."""
        split = [re.fullmatch(r"[0-2]:\d\d[.,]\d+", word) is not None for word in self.words]
        return 2 * sum(split) > int(np.count_nonzero(~np.isnan(self._hours_first)))

    def seconds(self, minutes_first: bool, bare_seconds: bool = False) -> Floats:
        if bare_seconds:
            return np.array([seconds_in(word, minutes_first, True) for word in self.words])
        return np.where(self._is_short & minutes_first, self._hours_first / 60, self._hours_first)

    @cached_property
    def minutes_first(self) -> bool | None:
        """What 55:56 starts with: whichever puts it near the times like 1:12:54; None in doubt."""
        short = self._hours_first[self._is_short]
        long = self._hours_first[~self._is_short & ~np.isnan(self._hours_first)]
        if not len(short) or not len(long) or self._has_halves:
            return False
        ratio = np.median(np.abs(short)) / max(1.0, float(np.median(np.abs(long))))
        if ratio > _FAR or long.max() <= DAY < short.max() < 60 * HOUR:
            return True
        return False if ratio < _NEAR and short.max() <= max(DAY, _NEAR * long.max()) else None

    @property
    def short_example(self) -> str:
        """A word such as 5:30; empty if there is none."""
        return next(compress(self.words, self._is_short), "")

    def are_clock(self, minutes_first: bool) -> bool:
        is_padded = any(re.match(r"0[1-9]:", word) for word in self.words)
        is_padded = is_padded and not (self._hours_first % 60 > 0).any()
        return not minutes_first and could_be_clock(
            self._hours_first, is_written_so=self._has_halves or is_padded
        )
