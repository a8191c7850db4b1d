"""An objective of the user's own: a weighted sum of measures, such as `confidence + 2*leverage`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.compiling.kernel import inline_kernel
from narm_core.errors import InputError, suggest
from narm_core.rules.measures import MEASURES
from narm_core.table.formatting import format_number

(
    SUPPORT,
    CONFIDENCE,
    LIFT,
    LEVERAGE,
    CERTAINTY_FACTOR,
    ACCURACY,
    GAIN,
    COVERAGE,
    THEN_SUPPORT,
    IF_ONLY_SUPPORT,
    THEN_ONLY_SUPPORT,
    NEITHER_SUPPORT,
    OTHERWISE_CONFIDENCE,
    SENSITIVITY,
    REVERSE_OTHERWISE_CONFIDENCE,
    EQUIVALENCE,
    INTERESTINGNESS,
    RISK_DIFFERENCE,
    SPECIFICITY,
) = range(19)
CODES = {
    "support": SUPPORT,
    "confidence": CONFIDENCE,
    "lift": LIFT,
    "leverage": LEVERAGE,
    "certainty_factor": CERTAINTY_FACTOR,
    "accuracy": ACCURACY,
    "gain": GAIN,
    "coverage": COVERAGE,
    "then_support": THEN_SUPPORT,
    "if_only_support": IF_ONLY_SUPPORT,
    "then_only_support": THEN_ONLY_SUPPORT,
    "neither_support": NEITHER_SUPPORT,
    "otherwise_confidence": OTHERWISE_CONFIDENCE,
    "reverse_confidence": SENSITIVITY,
    "reverse_otherwise_confidence": REVERSE_OTHERWISE_CONFIDENCE,
    "equivalence": EQUIVALENCE,
    "interestingness": INTERESTINGNESS,
    "risk_difference": RISK_DIFFERENCE,
    "sensitivity": SENSITIVITY,
    "specificity": SPECIFICITY,
}
"""The measures that a search can maximise. The others are infinite for a rule without exception."""
BUILT_IN = ("gain", "quantminer", "cvnar-f1", "cvnar-f2", "pareto")
"""These objectives are no sums, although `gain` is also the name of a measure."""
EXAMPLE = "confidence + 2*leverage"
MOST_WEIGHT = 1e6
_NUMBER = r"(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?"
_TERM = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<before>{_NUMBER}) ?\*? ?)?(?P<name>[a-z_]+)"
    rf"(?: ?(?P<by>[*/]) ?(?P<after>{_NUMBER}))? ?"
)
_SIGNS = str.maketrans("×·−–", "**--")


class Terms(NamedTuple):
    codes: Ints
    weights: Floats

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> "Terms":
        codes = np.array([CODES[name] for name in weights], np.int64)
        return cls(codes, np.array(list(weights.values()), np.float64))


NO_TERMS = Terms.of({})


def plain_names(text: str) -> str:
    """In lower case, with `certainty factor` and `certainty-factor` as `certainty_factor`."""
    text = " ".join(text.lower().translate(_SIGNS).split())
    for name in sorted(MEASURES, key=len, reverse=True):
        text = re.sub(name.replace("_", "[-_ ]"), name, text) if "_" in name else text
    return text


def parse_sum(text: str) -> dict[str, float]:
    """Each measure's weight. Raises InputError."""
    plain, weights, position = plain_names(text), dict[str, float](), 0
    while position < len(plain):
        term = _TERM.match(plain, position)
        if term is None or (position and not term["sign"]):
            raise InputError(f'It is no weighted sum of measures, such as "{EXAMPLE}".')
        _check_measure(name := term["name"])
        before, after = (float((term[key] or "1").replace(",", ".")) for key in ("before", "after"))
        factor = (1 / after if after else np.inf) if term["by"] == "/" else after
        weight = before * factor * (-1 if term["sign"] == "-" else 1)
        weights[name], position = weights.get(name, 0.0) + weight, term.end()
    if not all(abs(weight) <= MOST_WEIGHT for weight in weights.values()):
        raise InputError(f"A weight can be at most {MOST_WEIGHT:,.0f}.")
    if not any(weights.values()):
        raise InputError(f'Give some measure a weight, as in "{EXAMPLE}".')
    return {name: weight for name, weight in weights.items() if weight}


def _check_measure(name: str) -> None:
    if name in MEASURES and name not in CODES:
        raise InputError(f"The measure {name} can be infinite. Use lift or certainty_factor.")
    if name not in CODES:
        raise InputError(f'There is no measure "{name}". {suggest(name, CODES)}')


def sum_text(weights: Mapping[str, float]) -> str:
    """As `parse_sum` reads it, and never the name of a built-in objective that is no measure."""
    terms = (
        f"{'-' if weight < 0 else '+'} "
        + f"{format_number(abs(weight))}*" * (abs(weight) != 1)
        + name
        for name, weight in weights.items()
    )
    text = re.sub(r"^- ", "-", " ".join(terms).removeprefix("+ "))
    return f"1*{text}" if text in BUILT_IN else text


@lru_cache(maxsize=16)
def coded(objective: str, built_in: tuple[str, ...]) -> tuple[int, Terms]:
    """Its place among the built-in objectives; for a sum, the place after them and its terms."""
    if objective in built_in:
        return built_in.index(objective), NO_TERMS
    return len(built_in), Terms.of(parse_sum(objective))


@inline_kernel
def _share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0


@inline_kernel
def measure(code: int, rows: float, given: float, then: float, both: float, total: float) -> float:  # noqa: C901
    """As in `rules.measures`, from the rows of If (`given`) and Then. An undefined share is 0."""
    if code == SUPPORT:
        return both / total
    if code == CONFIDENCE:
        return _share(both, given)
    if code == LIFT:
        return _share(both * rows, given * then)
    if code == LEVERAGE:
        return (both - given * then / rows) / total
    neither = rows - given - then + both
    if code == CERTAINTY_FACTOR:
        rise = both * rows - given * then
        return _share(rise, given * (rows - then if rise > 0 else then))
    if code == ACCURACY:
        return (both + neither) / total
    if code == GAIN:
        return _share(both, given) - then / rows
    if code == COVERAGE:
        return given / total
    if code == THEN_SUPPORT:
        return then / total
    if code == IF_ONLY_SUPPORT:
        return (given - both) / total
    if code == THEN_ONLY_SUPPORT:
        return (then - both) / total
    if code == NEITHER_SUPPORT:
        return neither / total
    if code == OTHERWISE_CONFIDENCE:
        return _share(then - both, rows - given)
    if code == SENSITIVITY:
        return _share(both, then)
    if code == REVERSE_OTHERWISE_CONFIDENCE:
        return _share(given - both, rows - then)
    if code == EQUIVALENCE:
        return (both + neither) / rows
    if code == INTERESTINGNESS:
        return _share(both * both, given * then) * (1 - both / total)
    if code == RISK_DIFFERENCE:
        return both / given - (then - both) / (rows - given) if 0 < given < rows else 0.0
    return _share(neither, rows - then)


@inline_kernel
def weighted_sum(terms: Terms, rows: int, given: int, then: int, both: int, total: int) -> float:
    value = 0.0
    for term in range(len(terms.codes)):
        value += terms.weights[term] * measure(
            terms.codes[term], float(rows), float(given), float(then), float(both), float(total)
        )
    return value


@inline_kernel
def compressed(value: float) -> float:
    """In the same order, but above -1, so that a rule which misses a threshold stays below it."""
    return value if value >= 0 else value / (1 - value)


def expanded(fitness: float | Floats) -> Floats:
    """The inverse of `compressed`. A penalty, which is -1 or less, stays as it is."""
    return np.asarray(fitness / (1 + np.where((fitness < 0) & (fitness > -1), fitness, 0.0)))
