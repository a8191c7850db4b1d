"""Candidates whose bounds, [column, LOW or HIGH], are real numbers from 0 to 1."""

from narm_core.algorithms.randomness import uniform
from narm_core.arrays import Floats, Words
from narm_core.compiling.kernel import inline_kernel
from narm_core.counting.ranks import HIGH, LOW


@inline_kernel
def copy_bounds(source: Floats, target: Floats) -> None:
    for column in range(len(source)):
        target[column, LOW], target[column, HIGH] = source[column, LOW], source[column, HIGH]


@inline_kernel
def set_interval(bounds: Floats, column: int, one: float, other: float) -> None:
    """Clipped, and in order."""
    bounds[column, LOW] = min(max(min(one, other), 0.0), 1.0)
    bounds[column, HIGH] = min(max(max(one, other), 0.0), 1.0)


@inline_kernel
def draw_bounds(random: Words, bounds: Floats) -> None:
    for column in range(len(bounds)):
        set_interval(bounds, column, uniform(random), uniform(random))
