"""Columns whose codes have labels, as in SPSS, Stata and SAS."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from narm_core.table.cells import Cells, Declared
from narm_core.table.column_reading import ColumnReading
from narm_core.table.formatting import format_number
from narm_core.table.words import tidy

_MOST_UNLABELLED_LEVELS = 10
_MOST_LEVELS_OF_A_SCALE = 20


def labelled_reading(cells: Cells) -> ColumnReading | None:
    """Categories, a scale, or a measurement with a label on a few values; None without labels."""
    if cells.measure is None:
        return None
    given, used, measure = dict(cells.value_labels), cells.distinct_numbers.tolist(), cells.measure
    if not given.keys() & used:
        return None
    unknown = tuple(sorted({*cells.missing_codes, *_beside_the_scale(used, given, measure)}))
    levels = [code for code in used if code not in unknown]
    bare = [code for code in levels if code not in given]
    has_named_ends = bool(levels) and levels[0] in given and levels[-1] in given
    is_measured = len(bare) > _MOST_UNLABELLED_LEVELS or (
        2 * len(bare) > len(levels) and not has_named_ends and measure not in ("nominal", "ordinal")
    )
    if is_measured:
        return ColumnReading(cells.name, "numeric", "number", missing_codes=unknown)
    is_scale = _is_scale([given.get(code, "") for code in levels], measure, has_named_ends)
    between = [code for code in given if is_scale and levels[0] < code < levels[-1]]
    return ColumnReading(
        cells.name,
        "ordinal" if is_scale else "categorical",
        "words",
        missing_codes=unknown,
        level_codes=tuple(sorted({*used, *between})),
    )


def with_labels_applied(cells: Cells, reading: ColumnReading) -> Cells:
    """Codes become their labels, unless the reading takes them for numbers."""
    if cells.measure is None:
        return cells
    given, cells = dict(cells.value_labels), replace(cells, measure=None)
    is_label = reading.notation == "words"
    codes = sorted({*reading.level_codes, *cells.distinct_numbers.tolist()} if is_label else given)
    unknown = {*reading.missing_codes, *cells.missing_codes}
    bare = {*(reading.level_codes or codes)} - given.keys() - unknown
    numbered = not is_label or (reading.type == "ordinal" and bool(bare))
    texts = [given.get(code, "") for code in codes]
    names = distinct_labels(list(map(format_number, codes)), texts, numbered)
    cells = replace(cells, value_labels=tuple(zip(codes, names, strict=True)))
    if not is_label:
        return cells
    declared: Declared = "ordinal" if reading.type == "ordinal" else "categorical"
    return replace(cells.spelled_out().in_order(names), declared=declared)


def _is_scale(labels: Sequence[str], measure: str, has_named_ends: bool) -> bool:
    if measure == "ordinal" or (has_named_ends and not all(labels)):
        return len(labels) > 1
    if measure == "nominal" or not 3 <= len(labels) <= _MOST_LEVELS_OF_A_SCALE:
        return False
    # Codes in the order of the alphabet were given by a program, and mean nothing.
    folded = [label.casefold() for label in labels]
    return not (folded == sorted(folded) and all(label[:1].isalpha() for label in labels))


def _beside_the_scale(
    used: Sequence[float], given: Mapping[float, str], measure: str
) -> set[float]:
    """Labelled codes such as 9, 98 or -1 that a gap parts from the answers: "Don't know"."""
    if measure == "nominal":
        return set()
    codes = sorted({*used, *given})
    aside = set[float]()
    for inwards in (codes[::-1], codes):
        for count, code in enumerate(inwards[:-2], 1):
            digits = format_number(code)
            is_code = code < 0 if inwards is codes else set(digits[:-1]) <= set("789") and code > 6
            if code not in given or not is_code or digits[-1] == "0":
                break
            nearest, second = inwards[count : count + 2]
            if abs(code - nearest) > 1.5 * abs(nearest - second) and nearest >= 0:
                aside |= set(inwards[:count])
    return aside


def distinct_labels(
    codes: Sequence[str], labels: Sequence[str], numbered: bool = False
) -> list[str]:
    """A label that several codes share, or that is itself a code, gets its code in front."""
    counts = Counter(label or code for code, label in zip(codes, labels, strict=True))
    names = []
    for code, label in zip(codes, labels, strict=True):
        is_shared = counts[label] > 1
        if not label or label == code or (is_shared and not any(map(str.isalnum, label))):
            names.append(code)
        elif (is_shared or numbered) and label.split()[0].rstrip(".:)") != code:
            names.append(f"{code} {label}")
        else:
            names.append(label)
    if len(set(names)) < len(names):
        return [f"{code} {label}".strip() for code, label in zip(codes, labels, strict=True)]
    return names


def with_value_labels(cells: Cells, labels: Mapping[object, str], measure: str) -> Cells:
    """`measure` is what the file declares: "nominal", "ordinal", or anything else."""
    if cells.numbers is None:
        worded = {tidy(str(code)): tidy(label) for code, label in labels.items()}
        every = list(dict.fromkeys([*cells.words, *worded]))
        names = distinct_labels(every, [worded.get(word, "") for word in every])
        named = dict(zip(every, names, strict=True))
        missing = tuple(named.get(word, word) for word in cells.missing_words)
        cells = cells.reworded(names[: len(cells.words)])
        return replace(cells, declared="categorical", missing_words=missing)
    given = {
        float(code): tidy(text)
        for code, text in labels.items()
        if isinstance(code, int | float) and math.isfinite(code)
    }
    return replace(cells, value_labels=tuple(sorted(given.items())), measure=measure or "unknown")
