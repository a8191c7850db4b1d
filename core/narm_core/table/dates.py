"""Dates as people type them. A time zone is ignored: a cell means the clock time that it shows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.formatting import FIRST_SECOND, LAST_SECOND
from narm_core.table.month_names import with_english_month
from narm_core.table.options import DateOrder
from narm_core.table.questions import UnclearFile
from narm_core.table.words import spread

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_CLOCK = r"(?:T|,? +)\d\d?:\d\d.{0,20}"
_IN_DIGITS = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\3\d\d)"
    rf"(?:{_CLOCK})?|(?:19|20)\d\d-[01]\d",
    re.ASCII,
)
_WITH_MONTH_NAME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<date>{_DAY}[-/ ]?{_MONTH},?[-/ ]?\d\d(?:\d\d)?|{_MONTH}[-/ ](?:{_DAY},?[-/ ])?\d{{4}}"
    rf"|\d{{4}}[-/ ]{_MONTH}(?:[-/ ]\d\d?)?|{_MONTH}(?:-| ?'|(?:19|20))\d\d)"
    rf"(?P<clock>{_CLOCK})?",
    re.IGNORECASE | re.ASCII,
)
_PERIOD = re.compile(
    r"(?P<year>(?:1[6-9]|20)\d\d)[- ]?(?:Q(?P<quarter>[1-4])|M(?P<month>\d\d?)|W(?P<week>\d\d))"
    r"|Q(?P<quarter_first>[1-4])[- /](?P<year_last>(?:1[6-9]|20)\d\d)",
    re.IGNORECASE | re.ASCII,
)
_DATE_PART = re.compile(r"\d+|(?<![a-z])(?!st|nd|rd|th)[a-z]{3}", re.IGNORECASE)
_ZONE = re.compile(
    r"(?<=\d) ?(?:Z|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|UTC|GMT|(?<= )[A-Z]{1,3}[SDE]T)$"
    r"|(?<=[AP]M) (?:(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|[A-Z]{3,4})$"
)
_SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d(?!\d)")
_TIME = re.compile(
    r"(?P<hours>\d{1,6})(?::|\.(?=\d\d\.))(?P<minutes>[0-5]\d)"
    r"(?:(?::|(?<=\.\d\d)\.)(?P<seconds>[0-5]\d(?:\.\d+)?))?(?: ?(?P<half>[AP])M)?",
    re.IGNORECASE | re.ASCII,
)
_RESPELLINGS = tuple(
    (re.compile(form), usual)
    for form, usual in (
        (r"^(\d{4})[年년.] ?(\d\d?)[月월.] ?(\d\d?)[日일.](?= |$)", r"\1-\2-\3"),
        (r"^(\d{4})[年년] ?(\d\d?)[月월]$", r"\1-\2-01"),
        (r"^(0?[1-9]|1[0-2])[-/.]((?:19|20)\d\d)$", r"\2-\1-01"),
        (r"^((?:19|20)\d\d)/([01]\d)$", r"\1-\2"),
        (r"^(\d\d?)\. (\d\d?)\. (?=\d{4})", r"\1.\2."),
        (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
        (r"^(\d\d/?[A-Za-z]{3}/?\d{2,4}):(?=\d\d:)", r"\1 "),
        (r"^\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d:\d\d) (?:\S+ )?(\d{4})$", r"\2 \1 \4 \3"),
        (r"(?<=\d{4}) at (?=\d)", " "),
        (r"(?<=\d\d) (\d\d?)\.(\d\d)\.(\d\d)(?!\d)", r" \1:\2:\3"),
        (r"(?<=\d{4}) (\d\d?)\.(\d\d)$", r" \1:\2"),
        (r"(?<=:\d\d:\d\d),(?=\d)", "."),
        (r"(?<=\d )a\. ?m\.", "AM"),
        (r"(?<=\d )p\. ?m\.", "PM"),
    )
)
"""2024年3月4日, 2024년 3월, 03/2024, 2024/03, 4. 3. 2024, 20240304T083000, 04MAR24:08:30:00,
Mon Mar 4 08:30:00 2024, and the clocks "at 8:30", 08.30.00, 8.30, 08:30:00,5 and 8:30 a.m."""
_DIGITS = re.compile(r"\d\d")
_YEAR_SPAN = re.compile(r"\d\d(\d\d)[-/](\d\d)")

_ONE_WAY = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%Y %b %d", "%b %Y", "%Y %b", "%b %y"),
)
_TIMES: tuple[str, ...] = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p")
_TIMES += ("%I:%M:%S.%f %p",)
_TIME_ENDINGS = ("", *(gap + time for gap in (" ", "T", ", ") for time in _TIMES))
_ORDERS: tuple[DateOrder, ...] = (True, False, "year")
_MOST_FORMATS = 12
_FIRST_YEAR_OF_LAST_CENTURY = 2040
"""A two-digit year stands for one of 1940 to 2039, unless that tears its column apart."""
_NEAR_YEARS, _FAR_YEARS = 5, 15


def looks_like_date(word: str) -> bool:
    if not _DIGITS.search(word):
        return False
    word = with_english_month(_respelled(word))
    return any(form.fullmatch(word) for form in (_IN_DIGITS, _WITH_MONTH_NAME, _PERIOD))


def _respelled(word: str) -> str:
    for form, usual in _RESPELLINGS:
        word = form.sub(usual, word)
    return word


def _has_foreign_months(words: Sequence[str]) -> bool:
    """One name throughout, as in Set-10 and Set-11, more likely starts a code."""
    names = {re.sub(r"[\W\d]", "", word).lower() for word in words if looks_like_date(word)}
    has_days = any(len(re.findall(r"\d+", word)) > 1 for word in words)
    are_new = any(with_english_month(w) != w and not _WITH_MONTH_NAME.fullmatch(w) for w in words)
    return are_new and (has_days or len(names) > 2)


def _period_start(word: str) -> str:
    """Turns 2016Q3, 2016M07 and 2016-W27 into the first day of each."""
    if (parts := _PERIOD.fullmatch(word)) is None:
        return word
    year = int(parts["year"] or parts["year_last"])
    if parts["week"]:
        with suppress(ValueError):
            return datetime.fromisocalendar(year, int(parts["week"]), 1).date().isoformat()
        return word
    month = parts["month"] or 3 * int(parts["quarter"] or parts["quarter_first"]) - 2
    return f"{year}-{month}-01"


def _plainly(word: str) -> str:
    """Turns "Mon, 1st Sept. 2024" into "1 Sep 2024"."""
    parts = _WITH_MONTH_NAME.fullmatch(word)
    return " ".join(_DATE_PART.findall(parts["date"])) + (parts["clock"] or "") if parts else word


def hours_of(word: str) -> float:
    """A time of day or a duration, 8:30 being 8.5; NaN for anything else."""
    if (parts := _TIME.fullmatch(word)) is None:
        return np.nan
    hours, minutes, seconds = (float(parts[name] or 0) for name in ("hours", "minutes", "seconds"))
    if half := parts["half"]:
        hours = hours % 12 + 12 * (half in "Pp")
    return round(hours + minutes / 60 + seconds / 3600, 4)


def seconds_of(moments: NDArray[Any]) -> Floats:
    """From datetime64; NaN where missing or outside the years 1 to 9999."""
    seconds: Floats = moments.astype("datetime64[us]").astype(np.int64) / 1e6
    seconds[np.isnat(moments) | (seconds < FIRST_SECOND) | (seconds > LAST_SECOND)] = np.nan
    return seconds


@dataclass(frozen=True, eq=False)
class Dates:
    """The distinct words of one column, read with the day, the month and the year first."""

    words: Sequence[str]

    @cached_property
    def _by_order(self) -> dict[DateOrder, Floats]:
        words = self.words
        if all(map(_is_year_span, words)):
            return dict.fromkeys(_ORDERS, np.full(len(words), np.nan))
        if any(_respelled(word) != word for word in spread(words)):
            words = list(map(_respelled, words))
        if _has_foreign_months(spread(words)):
            words = list(map(with_english_month, words))
        if any(":" in word and _ZONE.search(word) for word in spread(words)):
            words = [_ZONE.sub("", word) if ":" in word else word for word in words]
        if any(map(_WITH_MONTH_NAME.fullmatch, spread(words))):
            words = list(map(_plainly, words))
        if any(map(_PERIOD.fullmatch, spread(words))):
            words = list(map(_period_start, words))
        texts = np.array(words, object)
        settled = _parsed(texts, _ONE_WAY, np.full(len(words), np.nan))
        by_order = {
            order: _parsed(texts, _numeric_formats(order), settled.copy()) for order in _ORDERS
        }
        # The choice of the year says nothing of 25.03.2024, which is read as it allows.
        has_long_year = np.isnan(by_order["year"]) & ~np.array(
            list(map(has_short_year, words)), bool
        )
        either = np.where(np.isnan(by_order[True]), by_order[False], by_order[True])
        is_clear = has_long_year & ~(np.abs(by_order[True] - by_order[False]) > 0)
        by_order["year"][is_clear] = either[is_clear]
        return by_order

    @cached_property
    def readable(self) -> Mask:
        unread: Mask = np.isnan(np.fmin.reduce(list(self._by_order.values())))
        return ~unread

    @cached_property
    def may_start_with_year(self) -> str | None:
        """A word such as 24-01-31, where the dates lie closer together if that is their year."""
        day, month, year = (self._by_order[order][self.readable] for order in _ORDERS)
        others = [dates for dates in (day, month) if not np.isnan(dates).any()]
        if not others or not len(year) or np.isnan(year).any():
            return None
        if 2 * np.ptp(year) >= min(map(np.ptp, others)):
            return None
        return next(filter(has_short_year, self.words), None)

    @cached_property
    def shown_order(self) -> DateOrder | None:
        """What comes first, if the words themselves prove it, as 25/03/2024 and 85-03-12 do."""
        day, month, year = (~np.isnan(self._by_order[order]) for order in _ORDERS)
        if year.sum() > max(day.sum(), month.sum()) and not ((day | month) & ~year).any():
            return "year"
        only_day, only_month = bool((day & ~month).any()), bool((month & ~day).any())
        return None if only_day == only_month else only_day

    @property
    def doubtful(self) -> str | None:
        """A word such as 03/04/2024 whose value nothing in the column settles."""
        two_ways = np.abs(self._by_order[True] - self._by_order[False]) > 0
        if self.shown_order is not None or not two_ways.any():
            return None
        word = self.words[int(two_ways.argmax())]
        # Where dates are written with dots, the day comes first.
        return None if word[:3].count(".") and not self._needs_month_first else word

    @property
    def _needs_month_first(self) -> bool:
        return bool((np.isnan(self._by_order[True]) & self.readable).any())

    def values(self, day_first: DateOrder) -> Floats:
        return self._by_order[day_first]


def has_short_year(word: str) -> bool:
    return _SHORT_YEAR.match(word) is not None


def order_question(column: str, word: str) -> UnclearFile:
    parts, options = "the day or the month", "--dates day-first or --dates month-first"
    if has_short_year(word):
        parts, options = (
            "the day, the month or the year",
            "--dates day-first, month-first or year-first",
        )
    return UnclearFile(
        f'In column "{column}", the date "{word}" could have {parts} first, '
        "and the other dates do not settle which.",
        "day_first",
        f"Choose with {options}.",
        answers=2 + has_short_year(word),
    )


def _is_year_span(word: str) -> bool:
    """2010-11 as a school or fiscal year."""
    span = _YEAR_SPAN.fullmatch(word)
    return span is not None and (int(span[1]) + 1) % 100 == int(span[2])


def _numeric_formats(day_first: DateOrder) -> list[str]:
    if day_first == "year":
        return [gap.join(("%y", "%m", "%d")) for gap in "/-."]
    start = ("%d", "%m") if day_first else ("%m", "%d")
    return [gap.join((*start, year)) for gap in "/-." for year in ("%Y", "%y")]


def _parsed(texts: NDArray[Any], date_formats: Sequence[str], seconds: Floats) -> Floats:
    """Fills the gaps in `seconds`, with one format after another as the words call for them."""
    import pandas as pd

    used: set[str] = set()
    is_short = np.zeros(len(texts), np.bool_)
    while len(used) < _MOST_FORMATS:
        unread = np.flatnonzero(np.isnan(seconds))
        format = _next_format(texts[unread[:: max(1, len(unread) // 50)]], date_formats, used)
        if format is None:
            break
        used.add(format)
        # pandas would read these two words as the present moment.
        unread = unread[(texts[unread] != "now") & (texts[unread] != "today")]
        moments = pd.to_datetime(texts[unread], format=format, errors="coerce")
        is_short[unread] = "%y" in format and moments.notna()
        seconds[unread] = seconds_of(moments.to_numpy())
    if is_short.any():
        moments = pd.DatetimeIndex((seconds[is_short] * 1e6).round().astype("datetime64[us]"))
        first = _first_year(np.unique(moments.year % 100))
        moments = moments.where(moments.year >= first, moments + pd.DateOffset(years=100))
        moments = moments.where(moments.year < first + 100, moments - pd.DateOffset(years=100))
        seconds[is_short] = seconds_of(moments.to_numpy())
    return seconds


def _first_year(short_years: Ints) -> int:
    """Of the hundred that they stand for. Births of 25 to 99 run on, with none in 2025 to 2039."""
    gaps = np.diff(short_years, prepend=short_years[-1] - 100)
    usual = _FIRST_YEAR_OF_LAST_CENTURY % 100
    gap_at_usual = gaps[np.searchsorted(short_years, usual) % len(gaps)]
    if gap_at_usual > _NEAR_YEARS or gaps.max() < _FAR_YEARS:
        return 1900 + usual
    start, end = (int(short_years[gaps.argmax() - back]) for back in (0, 1))
    # Years that end before the sixties can be due dates.
    return start + (2000 if start < end < 60 else 1900)


def _may_be_date(word: str) -> bool:
    """Also "Apr 22", which "Apr-22" has become by now."""
    return looks_like_date(word) or looks_like_date(word.replace(" ", "-"))


def _next_format(words: NDArray[Any], date_formats: Sequence[str], used: set[str]) -> str | None:
    for word in filter(_may_be_date, words):
        signs = set(re.findall(r"[-/.]", word[:7]))
        dates = [format for format in date_formats if signs <= set(format)]
        for date, ending in product(dates, _TIME_ENDINGS):
            if ending.count(":") == word.count(":") and date + ending not in used:
                with suppress(ValueError):
                    datetime.strptime(re.sub(r"(?<=\.\d{6})\d+", "", word), date + ending)
                    return date + ending
    return None
