"""Dates as people type them. A cell means the clock time that it shows, whatever its zone."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import compress, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.formatting import FIRST_SECOND, LAST_SECOND, to_seconds
from narm_core.table.options import DateOrder
from narm_core.table.parsing.month_names import with_english_month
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
_OFFSET = re.compile(r"([-+])(\d\d?):?(\d\d)?$")
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4}
_ZONE_HOURS |= {"CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CST": -6}
_YEAR_FIRST = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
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
_ANY_RESPELLING = re.compile("|".join(form.pattern for form, _ in _RESPELLINGS))
_DIGITS = re.compile(r"\d\d")
_NUMBER = re.compile(r"-?\d++(?:[.,](?!(?:19|20)\d\d$)\d*+)?")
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
_MOST_RETRIED = 2_000
_FEWEST_TURNED = 3
SPREADSHEET_EPOCH = to_seconds(datetime(1899, 12, 30))
_DAY_NUMBERS = (3_000, 80_000)
"""What a spreadsheet shows for the dates of 1908 to 2119 once their format is lost."""


def looks_like_date(word: str) -> bool:
    if _NUMBER.fullmatch(word) or not _DIGITS.search(word):
        return False
    word = with_english_month(_respelled(word))
    return any(form.fullmatch(word) for form in (_IN_DIGITS, _WITH_MONTH_NAME, _PERIOD))


def _respelled(word: str) -> str:
    for form, usual in _RESPELLINGS if _ANY_RESPELLING.search(word) else ():
        word = form.sub(usual, word)
    return word


def _has_foreign_months(words: Sequence[str], are_dates: bool) -> bool:
    """One name throughout, as in Set-10 and Set-11, more likely starts a code."""
    if not any(with_english_month(w) != w and not _WITH_MONTH_NAME.fullmatch(w) for w in words):
        return False
    names = {re.sub(r"[\W\d]", "", word).lower() for word in words if looks_like_date(word)}
    return are_dates or len(names) > 2 or any(len(re.findall(r"\d+", w)) > 1 for w in words)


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


def from_day_numbers(numbers: Floats) -> Floats:
    """Seconds since 1970; NaN for a number that is no spreadsheet's date."""
    is_day = (numbers >= _DAY_NUMBERS[0]) & (numbers <= _DAY_NUMBERS[1])
    seconds: Floats = np.round(np.where(is_day, numbers, np.nan) * 86_400) + SPREADSHEET_EPOCH
    return seconds


def _offset(word: str) -> float:
    """Seconds east of UTC; NaN where the word names no zone, or an unknown one."""
    if ":" not in word or (zone := _ZONE.search(word)) is None:
        return np.nan
    if parts := _OFFSET.search(zone[0]):
        return int(parts[1] + "60") * (int(parts[2]) * 60 + int(parts[3] or 0))
    return 3600 * _ZONE_HOURS.get(zone[0].strip(), np.nan)


def seconds_of(moments: NDArray[Any]) -> Floats:
    """From datetime64; NaN where missing or outside the years 1 to 9999."""
    seconds: Floats = moments.astype("datetime64[us]").astype(np.int64) / 1e6
    seconds[np.isnat(moments) | (seconds < FIRST_SECOND) | (seconds > LAST_SECOND)] = np.nan
    return seconds


@dataclass(frozen=True, eq=False)
class Dates:
    """The distinct words of one column, read with the day, the month and the year first."""

    words: Sequence[str]
    first_year: int | None = None
    """Of the hundred that years of two digits stand for. None leaves it to the words."""
    are_dates: bool = False
    """Whether that is known, so that even a single 2010-11 or Set-10 is one."""

    @cached_property
    def _plain(self) -> list[str]:
        """In spellings that strptime reads. A sample shows which changes the words call for."""
        words = list(self.words)
        if any(_respelled(word) != word for word in spread(words)):
            words = list(map(_respelled, words))
        if _has_foreign_months(spread(words), self.are_dates):
            words = list(map(with_english_month, words))
        if any(":" in word and _ZONE.search(word) for word in spread(words)):
            words = [_ZONE.sub("", word) if ":" in word else word for word in words]
        if any(map(_WITH_MONTH_NAME.fullmatch, spread(words))):
            words = list(map(_plainly, words))
        if any(map(_PERIOD.fullmatch, spread(words))):
            words = list(map(_period_start, words))
        return words

    @cached_property
    def _parsed(self) -> dict[DateOrder, tuple[Floats, Mask]]:
        """The seconds in any century, and which words leave the century open."""
        count = len(self.words)
        unread = np.full(count, np.nan), np.zeros(count, np.bool_)
        if not self.are_dates and all(map(_is_year_span, self.words)):
            return dict.fromkeys(_ORDERS, unread)
        texts = np.array(self._plain, object)
        settled = _parsed(texts, _ONE_WAY, *unread)
        by_order = {order: _parsed(texts, _numeric_formats(order), *settled) for order in _ORDERS}
        left = np.flatnonzero(np.isnan(np.fmin.reduce([found for found, _ in by_order.values()])))
        if 0 < 2 * len(left) < count and len(left) <= _MOST_RETRIED:
            # A rare form escapes the sample, but not a sample of the words that are left.
            rare = Dates([self.words[at] for at in left.tolist()], are_dates=True)._parsed
            for order, (seconds, is_short) in by_order.items():
                seconds[left], is_short[left] = rare[order]
        return by_order

    def first_year_for(self, order: DateOrder) -> int | None:
        """None where every year has four digits."""
        seconds, is_short = self._parsed[order]
        if self.first_year or not is_short.any():
            return self.first_year
        years = seconds[is_short].astype("datetime64[s]").astype("datetime64[Y]").astype(np.int64)
        return _first_year(np.unique((years + 1970) % 100))

    @cached_property
    def offsets(self) -> Floats | None:
        """Of each word, in seconds east of UTC; None if no word has one."""
        if all(math.isnan(_offset(word)) for word in spread(self.words, 2_000)):
            return None
        return np.array(list(map(_offset, self.words)), np.float64)

    @cached_property
    def turned(self) -> Mask:
        """The dates that a spreadsheet has probably read with day and month the wrong way round.

        It converts 03/02/2023, wrongly, and leaves 13/01/2023 as text. Then no converted date has a
        day above 12, and none that is left as text could be read both ways.
        """
        day, month = self.values(True), self.values(False)
        typed = self.readable & ~self._is_converted
        turned: Mask = self._may_be_turned
        is_split = typed.any() and (np.isnan(day) != np.isnan(month))[typed].all()
        return turned & bool(is_split and np.count_nonzero(turned) >= _FEWEST_TURNED)

    @cached_property
    def _is_converted(self) -> Mask:
        return np.array([_YEAR_FIRST.match(word) is not None for word in self.words], np.bool_)

    @property
    def _may_be_turned(self) -> Mask:
        converted = list(compress(self.words, self._is_converted))
        turned = self._is_converted.copy()
        is_possible = all(word[8:10] <= "12" for word in converted)
        turned[self._is_converted] = [is_possible and w[5:7] != w[8:10] for w in converted]
        return turned

    def turned_back(self, order: DateOrder) -> Floats:
        turned, seconds = self._may_be_turned, self.values(order).copy()
        words = [f"{w[:4]}-{w[8:10]}-{w[5:7]}{w[10:]}" for w in compress(self.words, turned)]
        seconds[turned] = Dates(words, are_dates=True).values(order)
        return seconds

    @cached_property
    def _by_order(self) -> dict[DateOrder, Floats]:
        words = self._plain
        by_order = {o: _in_century(*self._parsed[o], self.first_year_for(o)) for o in _ORDERS}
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
    def depend_on_order(self) -> bool:
        day, *others = self._by_order.values()
        return not all(np.array_equal(day, other, equal_nan=True) for other in others)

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


def _parsed(
    texts: NDArray[Any], date_formats: Sequence[str], seconds: Floats, is_short: Mask
) -> tuple[Floats, Mask]:
    """With the gaps in `seconds` filled, by one format after another as the words call for them."""
    import pandas as pd

    used: set[str] = set()
    seconds, is_short = seconds.copy(), is_short.copy()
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
    return seconds, is_short


def _in_century(seconds: Floats, is_short: Mask, first: int | None) -> Floats:
    import pandas as pd

    seconds = seconds.copy()
    if first is not None and is_short.any():
        moments = pd.DatetimeIndex((seconds[is_short] * 1e6).round().astype("datetime64[us]"))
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
