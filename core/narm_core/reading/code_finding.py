"""Finding the numbers that are plainly codes for "not known": -200, -9.99, 9999.

Such a number is written as codes are, repeats, and lies beyond a gap that the other values would
not leave. A real spike, such as many zeros or a ceiling, fails one of these.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.table.formatting import format_number
from narm_core.table.table import Column

_NINES = re.compile(r"-9+(?:\.9+)?|9{2,}(?:\.9+)?|9\.9{2,}|-999\.25")
_OTHER_CODES = re.compile(
    r"-[1-9]0{2,}|-(?:66|77|88|9[78])|-?(?:7{3,}|8{3,}|9{2,}[78])|-3276[78]|32767|65535"
    r"|-?(?:1e\+[23]0|3\.4\d*e\+38|9\.969\d*e\+36)"  # what grids of measurements are filled with
)
_COMPANIONS = re.compile(r"-[1-8]|-?(?:66+|77|88|9+[5-8])")
"""Codes only beside a plain one, as in 97, 98, 99."""
_MOST_CODES = 4
_NEIGHBOURS = 5
_MANY_VALUES = 10
_FAR, _FAR_BELOW_ZERO, _FAR_IF_KNOWN = 10, 5, 3
"""Gaps, as multiples of the widest step between the nearest other values."""


@np.errstate(all="ignore")
def find_codes(columns: Sequence[Column], real: Collection[float]) -> dict[str, list[float]]:
    """By column name. A code that is plain in one column needs less to show in the others."""
    ends = {
        column.name: [
            _distinct(column.values, step)
            for step, end in zip((1, -1), column.extent, strict=True)
            if _is_plain(end) and end not in real
        ]
        for column in columns
        if column.type == "numeric" and not column.is_weight
    }

    def codes(known: Collection[float]) -> dict[str, list[float]]:
        return {
            name: [c for end in both for c in _codes_at(*end, known) if c not in real]
            for name, both in ends.items()
        }

    found = codes({code for column in columns for code in column.missing_codes})
    known = {code for some in found.values() for code in some if _is_plain(code)}
    return {name: some for name, some in (codes(known) if known else found).items() if some}


def _distinct(values: Floats, step: int) -> tuple[Floats, Ints]:
    """The different values from one end inwards, and how often each occurs."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return distinct[::step], counts[::step]


def _is_plain(value: float) -> bool:
    text = format_number(value)
    return bool(_NINES.fullmatch(text) or _OTHER_CODES.fullmatch(text))


def _codes_at(inwards: Floats, counts: Ints, known: Collection[float]) -> list[float]:
    outer: list[float] = inwards[: min(_MOST_CODES, len(inwards) - 2)].tolist()
    for count in range(len(outer), 0, -1):
        codes = outer[:count]
        is_known = codes[0] in known
        if (
            all(_is_plain(code) or _COMPANIONS.fullmatch(format_number(code)) for code in codes)
            and (is_known or counts[:count].sum() > count)
            and _stand_apart(codes, inwards[count:], is_known)
        ):
            return codes
    return []


def _stand_apart(codes: Sequence[float], others: Floats, is_known: bool) -> bool:
    if len(others) > 2 and _is_plain(others[-1]):
        others = others[:-1]  # a code at the other end
    gap, span = abs(others[0] - codes[-1]), abs(others[-1] - others[0])
    step = np.abs(np.diff(others[:_NEIGHBOURS])).max()
    are_nines = bool(_NINES.fullmatch(format_number(codes[0])))
    if max(codes) < 0 <= others[0] < others[-1]:
        # They are the only negative values.
        is_evident = len(codes) == 1 and (is_known or (are_nines and len(others) >= _MANY_VALUES))
        return bool(is_evident or others[0] - codes[0] > _FAR_BELOW_ZERO * step)
    if (codes[0] < 0) != (codes[0] < others[0]):
        return False
    if are_nines and 2 * sum(format_number(v)[-1] == "9" for v in others[:20]) > len(others[:20]):
        return False  # prices
    if is_known and abs(codes[0]) > 9:
        return bool(gap > _FAR_IF_KNOWN * step and gap > span / 10)
    return bool(gap > _FAR * step and gap > span / 2)
