"""Links tested under a design that is chosen, not guessed."""

from dataclasses import replace
from math import log

import numpy as np
import pandas as pd

from narm_core.evidence.dependence import Dependence
from narm_core.evidence.planned import judged_as_typed
from narm_core.evidence.statistics import Shift
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Counts, Rule
from narm_core.table.design.guess import chosen_design
from narm_core.table.design.model import DesignChoice

ROWS = 600


def dependence_of(rows=ROWS, in_order=False, **columns):
    table = from_frame(pd.DataFrame({"x": np.arange(rows) / 7, **columns}))
    choice = DesignChoice(*(n if n in columns else None for n in ("unit", "time")), in_order)
    return Dependence(replace(table, design=chosen_design(table, choice)))


def log_p(dependence, group, outcome):
    rows = np.ones(len(group), bool)
    return dependence.log_p(rows, group, outcome * 1.0, Shift(outcome * 1.0).test(group))


def false_alarms(dependence, draw, level, tries=300):
    """As a multiple of the level."""
    rng = np.random.default_rng(0)
    return np.mean([log_p(dependence, *draw(rng)) <= log(level) for _ in range(tries)]) / level


def verdict(frame, conditions, conclusion, **design):
    conditions = conditions if isinstance(conditions, tuple) else (conditions,)
    rule, table = Rule((conditions,), ((conclusion,),), Counts(0, 0, 0, 0, 0)), from_frame(frame)
    table = replace(table, design=chosen_design(table, DesignChoice(**design)))
    return judged_as_typed([rule], table)[0].evidence
