"""Finding the numbers that are plainly codes for "not known": -999, -9.99, 99 beside 1 to 5.

Such a number is written as codes are, and lies beyond a gap that the other values would not leave.
If it could also be a price or a count, something else has to show that it is a code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.formatting import format_number
from narm_core.table.table import Column

_NINES = re.compile(r"-9+(?:\.9+)?|9{2,}(?:\.9+)?|9\.9{2,}|-999\.25")
_OTHER_CODES = re.compile(
    r"-[1-9]0{2,}|-(?:66|77|88|9[78])|-?(?:7{3,}|8{3,}|9{2,}[78])|-3276[78]|32767|65535"
    r"|-?(?:1e\+[23]0|3\.4\d*e\+38|9\.969\d*e\+36)"  # what grids of measurements are filled with
)
_NO_AMOUNTS = re.compile(
    r"-9+(?:\.9+)?|-999\.25|-(?:7{3,}|8{3,}|9{2,}[78])|-3276[78]|32767|65535|.*e.*"
)
_COMPANIONS = re.compile(r"-[1-8]|-?(?:66+|77|88|9+[5-8])")
"""Codes only beside a plain one, as in 97, 98, 99."""
_MOST_CODES = 4
_NEIGHBOURS = 5
_MANY_VALUES = 10
_SCALE_LENGTHS = (2, 3, 4, 5, 6, 7, 10)
_SPANS_AWAY = 100
_FEWEST_SHARED_ROWS = 3
_FAR, _FAR_BELOW_ZERO, _FAR_IF_KNOWN = 10, 5, 3
"""Gaps, as multiples of the widest step between the nearest other values."""


@np.errstate(all="ignore")
def find_codes(columns: Sequence[Column], real: Collection[float]) -> dict[str, list[float]]:
    """By column name. A code that is plain in one column needs less to show in the others."""
    numeric = [c for c in columns if c.type == "numeric" and not (c.is_weight or c.is_time)]
    ends = [
        (column.name, *_distinct(column.values, step))
        for column in numeric
        for step, end in zip((1, -1), column.extent, strict=True)
        if is_written_as_code(end) and end not in real
    ]

    def standing_apart(known: Collection[float]) -> list[list[float]]:
        return [_codes_at(inwards, counts, known) for _, inwards, counts in ends]

    declared = {code for column in columns for code in column.missing_codes}
    suspects = {code for some in standing_apart(declared) for code in some}
    found = standing_apart(declared | set(filter(is_written_as_code, suspects)))
    holders = Counter(code for some in found for code in some)
    sure = declared | {code for code, count in holders.items() if count > 1}
    for some, (_, inwards, counts) in zip(found, ends, strict=True):
        if some and _is_evident(some, inwards[len(some) :], counts[len(some) :]):
            sure.update(some)
    codes: dict[str, list[float]] = defaultdict(list)
    named = [(name, some) for some, (name, _, _) in zip(found, ends, strict=True)]
    has_code = {name for name, some in named if not sure.isdisjoint(some)}
    for name, some in named:
        if name in has_code:
            codes[name] += [code for code in some if code not in real]
    coded = [np.isin(c.values, codes[c.name]) for c in numeric if c.name in codes]
    for column in numeric if coded else ():
        low = column.extent[0]
        if low not in (*real, *codes[column.name]) and _goes_with(column, coded):
            codes[column.name].append(low)
    return {name: some for name, some in codes.items() if some}


def _is_evident(codes: Sequence[float], others: Floats, counts: Ints) -> bool:
    """Whether no price or count would be like it, or the column is a short scale."""
    if abs(codes[0] - others[0]) > _SPANS_AWAY * np.ptp(others) and abs(codes[0]) > 1000:
        return True
    if _NO_AMOUNTS.fullmatch(format_number(codes[0])) and (others.min() >= 0 or codes[0] < -100):
        return True
    levels, highest = np.sort(others), counts[others.argmax()]
    is_scale = len(levels) in _SCALE_LENGTHS and (levels == np.arange(len(levels)) + 1).all()
    # Counts thin out towards their greatest value.
    return bool((is_scale or levels.tolist() == [0, 1]) and 50 * highest >= counts.sum())


def _goes_with(column: Column, coded: Sequence[Mask]) -> bool:
    """Whether its only negative value stands in just the rows where another column has a code."""
    if not column.extent[0] < 0 < column.extent[1]:
        return False
    rows = column.values == column.extent[0]
    if not _FEWEST_SHARED_ROWS <= np.count_nonzero(rows) == np.count_nonzero(column.values < 0):
        return False
    return any(np.array_equal(rows, other) for other in coded)


def _distinct(values: Floats, step: int) -> tuple[Floats, Ints]:
    """The different values from one end inwards, and how often each occurs."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return distinct[::step], counts[::step]


def is_written_as_code(value: float) -> bool:
    text = format_number(value)
    return bool(_NINES.fullmatch(text) or _OTHER_CODES.fullmatch(text))


def _codes_at(inwards: Floats, counts: Ints, known: Collection[float]) -> list[float]:
    outer: list[float] = inwards[: min(_MOST_CODES, len(inwards) - 2)].tolist()
    for count in range(len(outer), 0, -1):
        codes = outer[:count]
        is_known = codes[0] in known
        if (
            all(
                is_written_as_code(code) or _COMPANIONS.fullmatch(format_number(code))
                for code in codes
            )
            and (is_known or counts[:count].sum() > count)
            and _stand_apart(codes, inwards[count:], is_known)
        ):
            return codes
    return []


def _stand_apart(codes: Sequence[float], others: Floats, is_known: bool) -> bool:
    if len(others) > 2 and is_written_as_code(others[-1]):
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
