"""The sums from which a score's variance, skewness and kurtosis follow."""

from typing import NamedTuple

from narm_core.arrays import Floats, Mask
from narm_core.compiling.kernel import summing_kernel


class Moments(NamedTuple):
    """Of a weighted contrast c, a gradient g and a curvature h."""

    curvature: float
    spread: float
    """Σ c²h, and then the higher powers of c."""
    cubes: float
    fourths: float
    errors: float
    """Σ g², and then the higher powers of g."""
    error_cubes: float
    error_fourths: float
    null_sandwich: float
    """Σ c²g²"""
    sandwich: float
    """The same with the term fitted."""
    magnitude: float
    """The same with the outcome's own values."""
    dispersion: float


@summing_kernel
def moments(
    rows: Mask,
    weights: Floats,
    curvatures: Floats,
    contrast: Floats,
    gradient: Floats,
    values: Floats,
    slope: float,
    unit: float,
) -> tuple[float, ...]:
    """The fields of `Moments`. The outcome is multiplied by `unit`, so that no power overflows."""
    total = c2 = c3 = c4 = g2 = g3 = g4 = null = sandwich = magnitude = seen = expected = 0.0
    for row in range(len(rows)):
        weight = weights[row] * rows[row]
        c, g, h = weight * contrast[row], unit * gradient[row], curvatures[row] * rows[row]
        total += h
        c2, c3, c4 = c2 + c**2 * h, c3 + c**3 * h, c4 + c**4 * h
        g2, g3, g4 = g2 + g**2, g3 + g**3, g4 + g**4
        null += (c * g) ** 2
        sandwich += (c * (g - unit * slope * h * contrast[row])) ** 2
        magnitude += (c * unit * values[row]) ** 2
        seen, expected = seen + (weight * g) ** 2, expected + weight**2 * h
    return total, c2, c3, c4, g2, g3, g4, null, sandwich, magnitude, seen / expected


@summing_kernel
def hc2(
    parts: Floats, contrast: Floats, precision: Floats, information: float, least: float
) -> tuple[float, float]:
    """The variance of a score from its parts, each raised for a leverage of at `least`; and the
    sum of the rows' squared shares of the information."""
    sandwich = concentration = 0.0
    for row in range(len(parts)):
        share = precision[row] * contrast[row] ** 2 * (1 / information)
        sandwich += parts[row] ** 2 / (1 - min(share + least, 0.9))
        concentration += share**2
    return sandwich, concentration
