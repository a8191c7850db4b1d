"""The signs of a formula: arithmetic, comparisons, and, or, not and &."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from narm_core.arrays import Floats
from narm_core.errors import suggest
from narm_core.table.cells import Cells
from narm_core.table.formulas.values import (
    TRUTH_OF,
    Misuse,
    Value,
    blank,
    date,
    exact,
    most_decimals,
    number,
    of_one_kind,
    truth,
    worded,
)
from narm_core.table.parsing.times import DAY
from narm_core.table.table import MISSING_CODE

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MOST_JOINED_CHARACTERS = 500_000_000


def defined(data: Floats) -> Value:
    """An infinite result is missing at once, or 1 / 0 > 5 would hold."""
    data[np.isinf(data)] = np.nan
    return number(data)


def add(left: Value, right: Value | None = None) -> Value:
    if right is None:
        return number(left.numbers)
    if right.kind == "date":
        left, right = right, left
    if left.kind == "date":
        unit = {"hours": 3600, "seconds": 1, None: 3600 if right.is_clock else DAY}[right.duration]
        return replace(date(np.round(left.data + right.numbers * unit, 3)), offsets=left.offsets)
    return exact(left.numbers + right.numbers, most_decimals([left, right]))


def subtract(left: Value, right: Value | None = None) -> Value:
    if right is None:
        return replace(number(-left.numbers), duration=left.duration)
    if right.kind == "date" or (left.kind == "date" and right.kind == "words"):
        return days(left, right)
    if left.kind == "date":
        return add(left, subtract(right))
    return exact(left.numbers - right.numbers, most_decimals([left, right]))


def days(end: Value, start: Value) -> Value:
    return number(_seconds_between(end, start) / DAY)


def _seconds_between(end: Value, start: Value) -> Floats:
    """By the zones, where both name one; otherwise by the clock."""
    if end.offsets is None or start.offsets is None:
        return end.seconds - start.seconds
    return end.seconds - start.seconds - np.nan_to_num(end.offsets - start.offsets)


def multiply(left: Value, right: Value) -> Value:
    product = defined(left.numbers * right.numbers)
    if left.decimals is None or right.decimals is None:
        return product
    return exact(product.data, left.decimals + right.decimals)


def divide(left: Value, right: Value) -> Value:
    return defined(left.numbers / right.numbers)


def power(base: Value, exponent: Value) -> Value:
    if exponent.is_typed and exponent.numbers[0]:
        return defined(base.numbers ** exponent.numbers[0])
    # numpy holds that 1 ** NaN and NaN ** 0 are 1.
    return defined(np.where(base.known & exponent.known, base.numbers**exponent.numbers, np.nan))


def compare(sign: str, left: Value, right: Value, *, by_case: bool = False) -> Value:
    holds = COMPARISONS[sign]
    is_equality = sign in ("=", "<>")
    for one, other in ((left, right), (right, left)):
        if one.kind == "blank" and one.is_typed and is_equality:
            # [x] = "" is how a spreadsheet asks for an empty cell.
            return Value("truth", holds(other.known, False).astype(np.float64))
    kinds = {left.kind, right.kind}
    if "date" in kinds:
        sides = _seconds_between(left, right), np.zeros(1)
    elif kinds == {"words"} and is_equality:
        one, other = of_one_kind(
            [side if by_case else side.reworded(str.casefold) for side in (left, right)]
        )
        sides = one.data, other.data
    elif kinds == {"words"}:
        sides = _ranks(left, right)
    else:
        sides = _compared_numbers(left, right), _compared_numbers(right, left)
    return truth(holds(*sides), left.known & right.known)


def _compared_numbers(value: Value, other: Value) -> Floats:
    """Categories such as 1, 2 and 3 can be compared with a number."""
    if value.kind == "words" and other.kind == "number" and not value.is_ranked:
        try:
            return value.by_label(float)
        except ValueError:
            pass
    return value.numbers


def _ranks(left: Value, right: Value) -> tuple[Floats, Floats]:
    scale = next((value for value in (left, right) if value.is_ranked), None)
    if scale is None:
        raise Misuse(
            "Text has no order, so compare it with = or <>. "
            "To use < or >, make the column numeric or ordinal."
        )
    places = {label: place for place, label in enumerate(scale.labels)}
    folded = {label.casefold(): place for label, place in places.items()}
    for value in (left, right):
        for label in value.labels:
            if label.casefold() not in folded:
                advice = suggest(label, scale.labels)
                raise Misuse(f'"{label}" is not on this scale. {advice}', value)
            places.setdefault(label, folded[label.casefold()])
    return left.by_label(places.__getitem__), right.by_label(places.__getitem__)


def absent_value(left: Value, right: Value, *, by_case: bool) -> Misuse | None:
    """Text that is compared with a column which never holds it is most likely mistyped."""
    spelled = str if by_case else str.casefold
    for text, other in ((left, right), (right, left)):
        if text.is_typed and text.labels and other.column:
            word = text.labels[0]
            if spelled(word) not in map(spelled, other.labels):
                advice = suggest(word, other.labels)
                return Misuse(f'The column has no value "{word}". {advice}', text)
    return None


def every(*values: Value) -> Value:
    """No as soon as one part is no, even where another is missing."""
    truths = [value.truths for value in values]
    fails = reduce(np.logical_or, [part == 0 for part in truths])
    return Value("truth", np.where(fails, 0.0, reduce(np.minimum, truths)))


def some(*values: Value) -> Value:
    return negated(every(*map(negated, values)))


def negated(value: Value) -> Value:
    return Value("truth", 1 - value.truths)


def joined(left: Value, right: Value) -> Value:
    """A blank adds nothing, as in a spreadsheet."""
    left, right = left.words, right.words
    width = len(right.labels) + 1
    pairs = (left.data.astype(np.int64) + 1) * width + right.data + 1
    distinct, codes = np.unique(pairs, return_inverse=True)
    firsts, seconds = ("", *left.labels), ("", *right.labels)
    if len(distinct) * (max(map(len, firsts)) + max(map(len, seconds))) > _MOST_JOINED_CHARACTERS:
        raise Misuse("This makes more text than a column can hold. Join shorter texts.")
    words = [firsts[pair // width] + seconds[pair % width] for pair in distinct.tolist()]
    return worded(Cells("", codes.astype(np.int32), words).reworded(words))


def chosen(*parts: Value) -> Value:
    """Conditions and results in turn, and then what holds otherwise."""
    conditions = parts[0:-1:2]
    otherwise = parts[-1] if len(parts) % 2 else blank()
    *results, last = of_one_kind([*parts[1::2], otherwise])
    data, missing = last.data, MISSING_CODE if last.kind == "words" else np.nan
    for condition, result in reversed(list(zip(conditions, results, strict=True))):
        truths = condition.truths
        data = np.where(truths == 1, result.data, np.where(truths == 0, data, missing))
    return Value(last.kind, data, last.labels)


OPERATORS: dict[str, Callable[..., Value]] = {
    "(": lambda value: value,
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "^": power,
    "&": joined,
    "and": every,
    "or": some,
    **{sign: partial(compare, sign) for sign in COMPARISONS},
    **{word: partial(Value, "truth", np.array([TRUTH_OF[word]])) for word in ("true", "false")},
}
