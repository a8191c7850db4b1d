"""Random small tables and schemes."""

import numpy as np

from narm_core.conditions import Interval
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from tests.support import table_of

POSITIONS = ["both", "both", "left", "right", "nowhere"]


def random_table(rng, rows=80):
    """Common and very rare values, gaps, and three numeric columns."""
    skewed = [0.55, 0.3, 0.08, 0.02, 0.05]
    labels = np.array(["a", "b", "c", "d", None], object)
    columns = {f"k{i}": rng.choice(labels, rows, p=skewed) for i in range(4)}
    for i in range(3):
        columns[f"x{i}"] = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(0, 40, rows))
    return table_of(**{name: columns[name] for name in rng.permutation(list(columns))})


def random_scheme(rng, table):
    def placement():
        return Placement(str(rng.choice(POSITIONS)), bool(rng.random() < 0.12))

    columns = {}
    for column in table.columns:
        values = {label: placement() for label in column.labels if rng.random() < 0.2}
        fixed = None
        if column.is_ordered and rng.random() < 0.3:
            low, high = [(20.0, None), (None, 0.0), (3.5, 30.0), (7.0, 7.0)][rng.integers(4)]
            fixed = Interval(column.name, low, high)
        if rng.random() < 0.7:
            columns[column.name] = ColumnScheme(placement(), values, fixed)
    limits = [[None, None, 1, 2][rng.integers(4)] for _ in range(2)]
    return Scheme(columns, str(rng.choice(POSITIONS)), *limits)
