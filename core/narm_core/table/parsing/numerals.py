"""Numbers as people type them: 1,234.5 and 1.234,5, $12, 7 %, (3.5) and 3.5-."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.table.questions import UnclearFile

MARKS = (".", ",")
LARGEST_EXACT_INTEGER = 2**53

_CURRENCIES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN|CZK"
_CURRENCY = rf"(?:US|[RAC])?[$€£¥₹₩₽₺₪₫฿]|{_CURRENCIES}|Fr\.|Rs\.?|Rp\.?|kr\.?"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN_SIGNS = _FULL_WIDTH | str.maketrans("−–’\xa0\u202f\u2009", "--'   ")
_NO_GROUPING = str.maketrans("", "", " '.,")


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d*"
    return re.compile(
        rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>%|{_CURRENCY})? ?(?P<inner>[-+(])?"
        rf"(?=[{mark}]?\d)(?P<whole>{whole})"
        # The dash of a price such as 12,- stands for no cents, and is no minus.
        rf"(?:[{mark}](?:--?|(?P<fraction>\d*)))?(?P<power>[eE][-+]?\d+)?"
        rf" ?(?P<after>%|{_CURRENCY}|zł|Kč|Ft|TL|руб\.?|円|元|원)?(?P<close>[-)])?",
        re.ASCII,
    )


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
PLAIN = {
    mark: re.compile(rf"[-+]?(?:\d++(?:[{mark}]\d*+)?|[{mark}]\d++)(?:[eE][-+]?\d+)?", re.ASCII)
    for mark in MARKS
}
"""Numbers without grouping or unit, by decimal mark."""
_FLAGGED = re.compile(
    r"(?P<before>[*~≈] ?|ca\. ?|c\. |\[(?=[^ ]*\]$))?(?P<number>[-+−]?\d[\d.,]*+|:)"
    r"(?P<after> ?(?:[*#†‡?\]¹²³⁴ᵃᵇᶜᵈᵉᵖʳ]{1,3}|[(\[][a-zA-Z]{1,2}[)\]]|\[\d\])| \d?\)"
    r"| [bcdefnprsuzEFPR]{1,3}|(?:(?<=[.,]\d)|(?<=[.,]\d\d))(?:[eprEPR]| ?[AIJQUX])"
    r"|(?(before)|(?!)))"
)
"""The letters are those of statistical offices and laboratories. No k, M or g is among them."""
_ALSO_UNITS = re.compile(r" (?:[cdsF]|[nu]s|sec)|[ (\[]+(?:[dghmsCFK]|[ckm][gml]|lb)[)\]]")


class Flag(NamedTuple):
    number: str
    mark: str
    kind: Literal["marks", "letters"]
    """Letters are those that could be a unit: 7 d, 97.8 F."""


def flag_of(word: str) -> Flag | None:
    if (parts := _FLAGGED.fullmatch(word)) is None:
        return None
    may_be_unit = parts["number"] != ":" and _ALSO_UNITS.fullmatch(parts["after"])
    mark = (parts["before"] or "") + parts["after"]
    return Flag(parts["number"], mark, "letters" if may_be_unit else "marks")


def read_number(word: str, mark: str) -> tuple[float, str]:
    """The value and the unit (a currency, % or nothing); NaN for anything but a finite number."""
    if PLAIN[mark].fullmatch(word):
        value, unit = float(word.replace(mark, ".")), ""
    elif parts := _GRAMMARS[mark].fullmatch(
        word if word.isascii() else word.translate(_PLAIN_SIGNS)
    ):
        signs = "".join(parts[name] or "" for name in ("open", "sign", "inner", "close"))
        if signs not in ("", "+", "-", "()"):
            return math.nan, ""
        whole = parts["whole"].translate(_NO_GROUPING)
        value = float(f"{whole}.{parts['fraction'] or ''}{parts['power'] or ''}")
        value = -value if signs in ("-", "()") else value
        unit = parts["before"] or parts["after"] or ""
    else:
        return math.nan, ""
    return (value if math.isfinite(value) else math.nan), unit


def is_number(word: str) -> bool:
    return not (math.isnan(read_number(word, ".")[0]) and math.isnan(read_number(word, ",")[0]))


def mark_shown_by(plain: Iterable[str]) -> str | None:
    """`Numerals.shown_mark` for words that are all plain with one mark: the first proof."""
    for word in plain:
        if "." in word or "," in word:
            point, comma = (math.isnan(read_number(word, mark)[0]) for mark in MARKS)
            if point != comma:
                return "," if point else "."
    return None


@dataclass(frozen=True, eq=False)
class Numerals:
    """The distinct words of one column, read with either decimal mark."""

    words: Sequence[str]

    @cached_property
    def _with_point(self) -> list[tuple[float, str]]:
        return [read_number(word, ".") for word in self.words]

    @cached_property
    def _with_comma(self) -> list[tuple[float, str]]:
        return [
            read_number(word, ",") if "," in word or "." in word or not word.isascii() else same
            for word, same in zip(self.words, self._with_point, strict=True)
        ]

    @cached_property
    def _by_mark(self) -> dict[str, Floats]:
        readings = {".": self._with_point, ",": self._with_comma}
        return {m: np.array([value for value, _ in readings[m]], np.float64) for m in MARKS}

    @cached_property
    def readable(self) -> Mask:
        return ~(np.isnan(self._by_mark["."]) & np.isnan(self._by_mark[","]))

    @cached_property
    def _two_ways(self) -> Mask:
        mask: Mask = np.abs(self._by_mark["."] - self._by_mark[","]) > 0
        return mask

    @cached_property
    def shown_mark(self) -> str | None:
        """The decimal mark that the words themselves prove, as 2,5 and 1,234.5 do."""
        point, comma = (np.count_nonzero(~np.isnan(self._by_mark[mark])) for mark in MARKS)
        return None if point == comma else "." if point > comma else ","

    @property
    def doubtful(self) -> str | None:
        """A word such as 1,234 whose value nothing in the column settles."""
        if self.shown_mark or not self._two_ways.any():
            return None
        return self.words[int(self._two_ways.argmax())]

    @property
    def has_bare_integers(self) -> bool:
        return bool((self._by_mark["."] == self._by_mark[","]).any())

    def values(self, mark: str, strict: bool, symbols: Collection[str] | None = None) -> Floats:
        """Unless `strict`, a word that only the other mark can read, 2,5 among 1.5, is read too.

        Only numbers with one of `symbols` are on the scale. None leaves it to these words.
        """
        values = self._by_mark[mark].copy()
        if not strict:
            values = np.where(np.isnan(values), np.fmax(*self._by_mark.values()), values)
        if symbols := symbols or self.symbols_on_scale:
            values[[symbol not in symbols for symbol in self._symbols]] = np.nan
        return values

    @cached_property
    def _symbols(self) -> list[str]:
        return [a or b for (_, a), (_, b) in zip(self._with_point, self._with_comma, strict=True)]

    @cached_property
    def symbols_on_scale(self) -> tuple[str, ...] | None:
        """€5 among dollars, or 15% among fractions, is not; None if no word has a symbol."""
        seen = Counter(filter(None, self._symbols))
        if not seen:
            return None
        usual = seen.most_common(1)[0][0]
        is_bare = np.array([not symbol for symbol in self._symbols]) & self.readable
        bare = np.abs(np.fmin(*self._by_mark.values())[is_bare])
        if usual == "%" and (bare <= 1).all() and (bare % 1 > 0).any():
            return ("",) if len(bare) >= seen["%"] else ("%",)
        return ("", usual)


def decimal_question(column: str, word: str) -> UnclearFile:
    small, large = sorted(abs(read_number(word, mark)[0]) for mark in MARKS)
    point, comma = (small, large) if "." in word else (large, small)
    return UnclearFile(
        f'In column "{column}", "{word}" could be {point:g} (with a decimal point) or '
        f"{comma:g} (with a decimal comma), and nothing else in the file shows which.",
        "decimal",
        "Choose with --decimal point or --decimal comma.",
    )
