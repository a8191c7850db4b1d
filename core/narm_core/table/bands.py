"""Labels that are plainly bands of numbers: 18-24, 25-34, 35+."""

import re
from collections.abc import Sequence
from itertools import pairwise

_MOST_BANDS, _LONGEST_LABEL = 100, 80
_NUMBER = re.compile(
    r"(?:(?<![^(\[,;<>=≤≥])[-−]|(?<=[,;] )-|^-|(?<=[a-z] )-)?"
    r"(?:[1-9]\d{0,2}(?:[,.' ]\d{3})+(?!\d)|\d+(?:\.\d+)?(?:e[-+]\d+)?)"
)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")
_INTERVAL = re.compile(r"[(\[](.+), ?(.+)[)\]]")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:[,.' ]\d{3})+")
_LINK = re.compile(r"\W*[-–—~]\W*|\S* \D+ \W*|\w?\.\.+|[^\W\d]{2,3}|_")
"""What stands between the ends of a band: a dash, or a word such as "to" in any language."""


def band_order(labels: Sequence[str]) -> list[str] | None:
    """The labels from the lowest band to the highest; None unless all of them are bands."""
    if not 3 <= len(labels) <= _MOST_BANDS or max(map(len, labels)) > _LONGEST_LABEL:
        return None
    ends = {label: _ends(label) for label in labels}
    if not all(ends.values()):
        return None
    places = {label: _place(label, ends) for label in labels}
    ordered = sorted(labels, key=places.__getitem__)
    if any(ends[a][-1] > ends[b][0] or places[a] == places[b] for a, b in pairwise(ordered)):
        return None
    ranges = sum(len(pair) == 2 for pair in ends.values())
    # A lone number with words, such as "under 18" or "4 or more", is open, and so at an end.
    inner = [label for label in ordered[1:-1] if len(ends[label]) == 1]
    if ranges:
        is_plain = all(map(_NUMBER.fullmatch, inner)) or ranges >= len(inner)
    else:
        is_plain = all(map(_NUMBER.fullmatch, inner)) and sum(map(_is_open, ordered)) > 0
        is_plain &= all(_NUMBER.fullmatch(label) or _is_open(label) for label in ordered)
    return ordered if is_plain else None


def _is_open(label: str) -> bool:
    return bool(re.search(r"[<>≤≥+]|\d [^\W\d]+ \w|^[^\W\d]+ .*\d$", label))


def _place(label: str, ends: dict[str, tuple[float, ...]]) -> tuple[float, float, int]:
    """An open band lies beyond its number: <18 before 18, and >65 after 65."""
    is_lowest = ends[label][0] == min(pair[0] for pair in ends.values())
    side = 0 if _NUMBER.fullmatch(label) else -1 if is_lowest else 1
    return ends[label][0], ends[label][-1], side


def _ends(label: str) -> tuple[float, ...]:
    """One number or a rising pair; nothing for any other label."""
    if interval := _INTERVAL.fullmatch(label):
        try:
            low, high = map(float, interval.groups())
        except ValueError:
            return ()
        return (low, high) if low < high else ()
    label = _DECIMAL_COMMA.sub(".", label)
    found = list(_NUMBER.finditer(label))
    ends = tuple(_value(number[0].replace("−", "-")) for number in found)
    if len(found) == 2:
        is_band = ends[0] < ends[1] and _LINK.fullmatch(label[found[0].end() : found[1].start()])
        return ends if is_band else ()
    return ends if len(found) == 1 else ()


def _value(number: str) -> float:
    return float(re.sub(r"[,.' ]", "", number) if _GROUPED.fullmatch(number) else number)
