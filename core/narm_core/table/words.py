"""Cells as text: tidying them, and the spellings of a missing cell."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence

from narm_core.table.parsing.numerals import PLAIN

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\u200b\u2060\ufeff]")
_FORMULA_TEXT = re.compile(r'="(.*)"')
_RIGHT_TO_LEFT_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = re.compile(f"{_RIGHT_TO_LEFT_LETTER}(?:[ _\u200c-]*{_RIGHT_TO_LEFT_LETTER})*")
_QUOTED_LENGTH = 40

ALWAYS_MISSING = frozenset(
    {"", "?", ".", "..", "NaN", "nan", "NAN", "NaT", "\\N", "<NA>", "<null>", "(null)", "(blank)"}
    | {"N/A", "n/a", "N/a", "n.a.", "N.A.", "#N/A", "#NA", "#NULL!", "null", "NULL", "Null"}
)
DASHES = frozenset({"-", "--", "---", "–", "—"})
NOT_AVAILABLE = frozenset({"NA", "na"})
NONE = frozenset({"None", "none", "NONE"})
USUALLY_MISSING = (
    ALWAYS_MISSING
    | DASHES
    | NOT_AVAILABLE
    | NONE
    | {":", "Na", "missing", "Missing", "MISSING", "..."}
)
"""Missing among numbers and dates. Among categories, some of them can be real values."""


def tidy(word: str) -> str:
    """Without surrounding spaces and invisible marks, and with one spelling of each accent."""
    word = unicodedata.normalize("NFC", _INVISIBLE.sub("", word)).strip().replace("\r\n", "\n")
    # Exports write ="007" to stop Excel from dropping the zeros.
    return formula[1] if (formula := _FORMULA_TEXT.fullmatch(word)) else word


def tidy_all(words: Sequence[str]) -> list[str]:
    text = "".join(words)
    has_marks = "\x00" in text or "\x1a" in text or "\x1b" in text or "\r" in text or '="' in text
    if text.isascii() and not has_marks:
        return list(map(str.strip, words))
    return list(map(tidy, words))


def spread(words: Sequence[str], count: int = 200) -> Sequence[str]:
    """About `count` words from all over a list, for a quick look at a long one."""
    return words[:: max(1, len(words) // count)]


def loosely(name: str) -> str:
    """Names that differ only in letter case or spacing are the same name."""
    return "".join(name.casefold().replace("_", " ").split())


def natural(word: str) -> tuple[float, str, str]:
    """A key that sorts numbers by size, then words by alphabet."""
    return float(word) if PLAIN["."].fullmatch(word) else math.inf, word.casefold(), word


def quoted(words: Collection[str], most: int = 3) -> str:
    """The first few words, for a message."""
    shown = [
        f'"{word[:_QUOTED_LENGTH]}…"' if len(word) > _QUOTED_LENGTH else f'"{word}"'
        for word in list(words)[:most]
    ]
    return " ".join(listed(shown, len(words)).split())


def listed(shown: Sequence[str], total: int) -> str:
    """The first few of so many things, and the number of the others."""
    more = total - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def left_to_right(text: str) -> str:
    """For display: Hebrew or Arabic words no longer carry the signs and numbers beside them along.

    Invisible marks are added, so this is not for text that a program reads.
    """
    return text if text.isascii() else _RIGHT_TO_LEFT.sub("\u200e\\g<0>\u200e", text)


def joined(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
