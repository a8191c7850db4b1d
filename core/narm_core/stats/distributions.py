"""Tails and quantiles. Tails are logs, since a search compares p-values far below 1e-300."""

from collections.abc import Callable
from functools import lru_cache
from math import erfc, exp, lgamma, log, log1p, pi, sqrt
from typing import TypeVar

import numpy as np

from narm_core.arrays import Floats

Z_95 = 1.959964
Number = TypeVar("Number", float, Floats)

_TINY = 1e-300
_PRECISION = 1e-12
_MOST_TERMS = 2000


def log_choose(many: float, few: float) -> float:
    return lgamma(many + 1) - lgamma(few + 1) - lgamma(many - few + 1)


def log_normal_tail(z: float) -> float:
    return log(erfc(z / sqrt(2)) / 2) if z < 30 else -z * z / 2 - log(z * sqrt(2 * pi))


def log_chi_squared_tail(statistic: float, freedom: float) -> float:
    """The upper incomplete gamma function, by its series or by Legendre's continued fraction."""
    shape, x = freedom / 2, statistic / 2
    if x <= 0:
        return 0.0
    front = shape * log(x) - x - lgamma(shape)
    if x > shape + 1:
        return front - log(
            _fraction(x + 1 - shape, lambda n: (n * (shape - n), x + 2 * n + 1 - shape))
        )
    term = total = 1 / shape
    for n in range(1, _MOST_TERMS):
        term *= x / (shape + n)
        total += term
        if term < _PRECISION * total:
            break
    return log1p(-min(exp(front) * total, 1 - _PRECISION))


def log_f_tail(ratio: float, above: float, below: float) -> float:
    """Of the F distribution with those degrees of freedom: the incomplete beta function."""
    if ratio <= 0:
        return 0.0
    x, a, b = below / (below + above * ratio), below / 2, above / 2
    if x < (a + 1) / (a + b + 2):
        return _log_incomplete_beta(max(x, _TINY), a, b)
    return log1p(-exp(_log_incomplete_beta(max(1 - x, _TINY), b, a)))


def _log_incomplete_beta(x: float, a: float, b: float) -> float:
    def coefficients(n: int) -> tuple[float, float]:
        m = n // 2
        above = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        return x * above / ((a + n - 1) * (a + n)), 1.0

    front = a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a + 1) - lgamma(b)
    return front - log(_fraction(1.0, coefficients))


def _fraction(start: float, coefficients: Callable[[int], tuple[float, float]]) -> float:
    """start + a₁ / (b₁ + a₂ / (b₂ + …)), by Lentz's method."""
    value, upper, lower = start, start, 0.0
    for n in range(1, _MOST_TERMS):
        a, b = coefficients(n)
        upper, lower = (b + a / upper) or _TINY, 1 / ((b + a * lower) or _TINY)
        value *= upper * lower
        if abs(upper * lower - 1) < _PRECISION:
            break
    return value


@lru_cache(4096)
def student_95(freedom: float) -> float:
    """The t that a two-sided 95% interval reaches."""
    if freedom > 2000:
        return Z_95 + (Z_95**3 + Z_95) / 4 / freedom
    return root(lambda t: log(0.05) - log_f_tail(t * t, 1, freedom), Z_95, 13.0)


def root(rising: Callable[[float], float], low: float, high: float, steps: int = 22) -> float:
    """Where a rising function crosses zero, by bisection; the nearer end if it does not."""
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return (low + high) / 2


def z_of(log_tail: float) -> float:
    """The z with that upper tail, or 0 if it is a half or more."""
    return root(lambda z: log_tail - log_normal_tail(z), 0.0, sqrt(-2 * min(log_tail, 0.0)))


def mean_square_quantile(freedom: Number, z: float) -> Number:
    """Of a chi-squared variable over its degrees of freedom, at the normal quantile `z`.

    Wilson and Hilferty's approximation, for many at once.
    """
    spread = 2 / (9 * freedom)
    quantile: Number = np.maximum(1 - spread + z * spread**0.5, 0.15) ** 3
    return quantile


def wilson_interval(share: float, rows: float, z: float = Z_95) -> tuple[float, float]:
    """Wilson's interval for a share seen in that many independent rows."""
    if rows <= 0:
        return 0.0, 1.0
    pull = z**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return min(share, max(0.0, centre - reach)), max(share, min(1.0, centre + reach))
