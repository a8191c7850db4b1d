"""Small regressions, by iteratively reweighted least squares."""

from typing import Literal, TypeAlias

import numpy as np

from narm_core.arrays import Floats

Link: TypeAlias = Literal["identity", "logit", "log"]

_STEPS = 25
_SETTLED = 1e-6
_FARTHEST = 30.0
_LONGEST_STEP = 4.0


def expected_from(predictor: Floats, link: Link) -> Floats:
    if link == "identity":
        return predictor
    odds: Floats = np.exp(predictor.clip(-_FARTHEST, _FARTHEST))
    return odds if link == "log" else odds / (1 + odds)


def slopes_at(expected: Floats, link: Link) -> Floats:
    """How fast the expected value moves with the predictor."""
    if link == "identity":
        return np.ones_like(expected)
    return expected if link == "log" else expected * (1 - expected)


def coefficients(design: Floats, values: Floats, link: Link, ridge: float = 1e-6) -> Floats:
    """The design is [term, row]. Its first term is the constant, which is not shrunk."""
    penalty = np.diag([1e-9, *[ridge] * (len(design) - 1)])
    found = np.zeros(len(design))
    for _ in range(1 if link == "identity" else _STEPS):
        expected = expected_from(found @ design, link)
        curvature = (design * slopes_at(expected, link)) @ design.T + penalty
        step = np.linalg.solve(curvature, design @ (values - expected) - penalty @ found)
        longest = float(np.abs(step @ design).max())
        found += step if link == "identity" else step * min(1, _LONGEST_STEP / (longest or 1))
        if longest < _SETTLED:
            break
    return found
