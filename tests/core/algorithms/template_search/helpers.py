"""What the tests of the template algorithms share."""

import numpy as np

from narm_core.algorithms.randomness import seeded
from narm_core.conditions import Interval
from narm_core.mining import mine_table
from narm_core.settings import Settings
from narm_core.templates.items import scheme_from_items
from tests.support import naive_counts

TEMPLATE_ALGORITHMS = ("vmo", "genetic", "annealing", "exact")
OBJECTIVES = ("gain", "quantminer", "leverage")


def stream():
    return seeded(0, "test")


def mined(table, algorithm, if_=(), then=(), **settings):
    scheme = scheme_from_items(table, if_, then)
    return mine_table(table, scheme, Settings(algorithm, **settings), threads=1)


def plain_fitness(table, rule, objective, confidence=0.6):
    """The published formula, from a recount."""
    rows, antecedent, consequent, both, total = naive_counts(table, rule)
    if objective == "leverage":
        return (both - antecedent * consequent / rows) / total
    fitness = (both - confidence * antecedent) / total
    for interval in rule.conditions:
        if isinstance(interval, Interval):
            values = table.column(interval.column).values
            values = values[~np.isnan(values)]
            fitness *= 1 - (interval.high - interval.low) / np.ptp(values)
            if objective == "quantminer":
                fitness *= 1 - np.mean((values >= interval.low) & (values <= interval.high))
    return fitness
