"""The shape of one column's link: a trend, two that meet at a turn, or a threshold."""

from collections.abc import Sequence
from math import log

import numpy as np

from narm_core.algorithms.auto.subgroups import Subgroup
from narm_core.arrays import Floats
from narm_core.inference.testing import ScoreTest
from narm_core.outcomes.outcome import Outcome
from narm_core.stats.fit import Fit
from narm_core.terms.trends import CUT, INNER_END, Scale, Shape, clipped, deviance, shapes_of

_WORTH_AN_END = 0.02
"""Of the gain. In a long table any end is beyond luck, but it must also be worth the reading."""
_SHARP, _NEARLY_AS_WELL = 0.5, 0.85
_LONG_STEP = 30.0
"""Past this chi-squared, the score of a rate or a hazard says little of the deviance."""


def best_shape(
    scale: Scale,
    fits: Sequence[Fit[Outcome]],
    sign: int,
    step: Subgroup | None,
) -> Shape | None:
    """None where the `step` is better than any trend. `fits` are the outcome's on each scale."""
    ranks, column, shapes = scale.ranks, scale.ranks.column, shapes_of(scale, fits, sign)
    # Rows with an empty cell are compared by neither, unless the step is about them.
    rows = column.known if step and step.conditions[0].needs_known else None
    tests = (
        [ScoreTest(fit, step.rows.astype(np.float64), rows, step.sign) for fit in fits]
        if step
        else []
    )
    of_step = float(deviance(np.array([[t.gain] for t in tests]), fits[0])[0]) if tests else 0.0
    fit = fits[0]
    is_sharp = of_step > _SHARP * fit.outcome.rows and not fit.outcome.is_linear
    if not fit.outcome.is_linear and max(of_step, *(shape.gain for shape in shapes)) > _LONG_STEP:

        def refitted(terms: list[Floats]) -> float:
            return fit.gain_of(np.array(terms, np.float64)) / fit.dispersion

        least = 0.7 * max(shape.gain for shape in shapes)
        shapes = [
            s._replace(gain=refitted([clipped(column, t.low, t.high) for t in s.trends]))
            for s in shapes
            if s.gain >= least or not s.inner_ends
        ]
        if step and of_step >= least:
            blank = step.rows[column.known].mean() if rows is not None else step.rows
            of_step = refitted([np.where(column.known, step.rows, blank)])

    def merit(shape: Shape) -> float:
        cost = max(INNER_END, _WORTH_AN_END * shape.gain)
        return shape.gain - shape.inner_ends * cost

    best = max(shapes, key=merit)
    bounds = step.conditions[0].bounds if step else None
    cuts = 1.5 if bounds and None not in bounds and bounds[0] != bounds[1] else 1.0
    cost = min(CUT, 1 + 2 * log(len(ranks.values) - 1))
    # A trend so steep that a cut does nearly as well is a threshold.
    of_step /= _NEARLY_AS_WELL if is_sharp else 1.0
    is_step = step is not None and of_step - cuts * cost > merit(best)
    return None if is_step or best.gain <= 0 else best
