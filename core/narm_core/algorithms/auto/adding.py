"""Whether a group adds something to the rules before it."""

from math import comb, log, sqrt
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto.residuals import Residuals
from narm_core.algorithms.auto.subgroups import Lead, SearchSpace, Subgroup
from narm_core.algorithms.auto.sweeps import log_choices
from narm_core.arrays import Floats
from narm_core.evidence.links import LOG_LEVEL
from narm_core.evidence.statistics import log_normal_tail
from narm_core.view.features import SET

_LOG_DISTINCT_BOUNDS = log(8)
"""About as many conditions on one ordered feature pick clearly different rows."""


def log_level(space: SearchSpace, lead: Lead) -> float:
    """Corrected for the clearly different Ifs of this shape."""
    choices = log(comb(space.columns, min(len(lead.features), space.columns)))
    for number, member in zip(lead.features, lead.members, strict=False):
        feature = space.view.features[number]
        offered = log_choices(feature.shape, member[: feature.width].view(np.uint8))
        choices += offered if feature.shape == SET else min(offered, _LOG_DISTINCT_BOUNDS)
    return LOG_LEVEL - choices


class Addition(NamedTuple):
    """A group, set against the groups that `residuals` allow for."""

    group: Subgroup
    residuals: Residuals
    contrast: Floats
    share: float
    """Of the outcome's variance."""
    z: float

    @classmethod
    def of(cls, group: Subgroup, residuals: Residuals) -> "Addition":
        contrast = residuals.contrast(group.rows)
        z = group.sign * residuals.z_score(contrast)
        return cls(group, residuals, contrast, residuals.added_by(contrast), z)

    def log_p_at_face_value(self, factor: float = 1.0) -> float:
        return log_normal_tail(self.z / sqrt(factor))

    def log_p(self, space: SearchSpace) -> float:
        """On what the rows are worth. Of the dates that a rule names, rows are the evidence."""
        group, dependence = self.group, space.dependence
        if dependence.is_absent or any(map(dependence.names_the_time, group.conditions)):
            return self.log_p_at_face_value()
        known, values = self.residuals.known, group.sign * self.residuals.values
        return dependence.log_p(
            known, group.rows, values, self.log_p_at_face_value, group.conditions
        )
