"""Rules judged under a design that is chosen, not guessed."""

from dataclasses import replace

import numpy as np

from narm_core.conditions import Interval, Item
from narm_core.inference.replication import judged_as_typed
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Counts, Rule
from narm_core.table.design.guess import chosen_design
from narm_core.table.design.model import DesignChoice
from narm_core.templates.scheme import Scheme, explaining
from tests.support import table_of

ROWS = 600


def _judged(table, conditions, conclusion, scheme, choice):
    rule = Rule((conditions,), ((conclusion,),), Counts(0, 0, 0, 0, 0))
    table = (
        replace(table, design=chosen_design(table, choice)) if choice != DesignChoice() else table
    )
    return judged_as_typed([rule], table, scheme)[0].evidence


def verdict(frame, conditions, conclusion, **design):
    conditions = conditions if isinstance(conditions, tuple) else (conditions,)
    return _judged(from_frame(frame), conditions, conclusion, Scheme(), DesignChoice(**design))


def p_value(group, outcome, in_order=False, **design):
    """Uncorrected, that the outcome is higher in the group. `design` has a `unit` or a `time`."""
    table = table_of(group=np.where(group, "in", "out"), y=outcome, **design)
    names = (name if name in design else None for name in ("unit", "time"))
    choice = DesignChoice(*names, in_order, independent=not (design or in_order))
    high = Interval("y", float(np.median(outcome)), None)
    return _judged(table, (Item("group", "in"),), high, explaining("y"), choice).plain_p_value


def false_alarms(draw, level, tries=100, **design):
    """As a multiple of the level."""
    rng = np.random.default_rng(0)
    return np.mean([p_value(*draw(rng), **design) <= level for _ in range(tries)]) / level
