import numpy as np

from narm_core.algorithms.population.arena import build_arena
from narm_core.algorithms.population.evaluation import UNLIMITED
from narm_core.conditions import Interval
from narm_core.mining import prepare
from narm_core.settings import Settings
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from tests.support import table_of

FREE_SEARCHES = ("cvnar", "gar", "genar", "modenar", "earmga", "mopar", "ga-pso")


def opened(table, algorithm, scheme=None, **settings):
    """An arena, and a search of it that has no budget."""
    arena = build_arena(prepare(table, scheme or Scheme(), Settings(algorithm, **settings)))
    return arena, arena.search(arena.layout, 0, UNLIMITED)


def linked_table(rows=200, columns=4, seed=0):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=rows)
    return table_of(**{f"x{n}": hidden + rng.normal(0, 0.6, rows) for n in range(columns)})


def mixed_table(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=rows)
    band = np.array([*"pqrs"], object)[np.digitize(hidden, [-1, 0, 1])]
    band[rng.random(rows) < 0.1] = None
    return table_of(
        a=np.round(hidden * 3),
        b=np.where(rng.random(rows) < 0.2, np.nan, hidden + rng.normal(0, 0.3, rows)),
        band=band,
        c=rng.normal(size=rows) - hidden,
        kind=rng.choice([*"uvw"], rows),
    )


def random_scheme(table, rng):
    """A scheme and its numeric limits, with every kind of restriction now and then."""

    def placement(required):
        position = rng.choice(["both", "left", "right", "nowhere"], p=[0.5, 0.2, 0.2, 0.1])
        return Placement(str(position), bool(rng.random() < required))

    columns = {
        column.name: ColumnScheme(
            placement(0.2),
            {label: placement(0.1) for label in column.labels if rng.random() < 0.4},
            Interval(column.name, 0.0, None) if column.is_ordered and rng.random() < 0.2 else None,
        )
        for column in table.columns
    }
    max_left, max_right = ([None, None, 1, 2][choice] for choice in rng.integers(0, 4, 2))
    fewest, most = [(None, None), (None, None), (0, 1), (2, 2), (1, 3), (3, 3)][rng.integers(6)]
    scheme = Scheme(columns, max_left=max_left, max_right=max_right)
    return scheme, {"min_numeric": fewest, "max_numeric": most}


def rows_of(table, rule):
    """The rows that meet a rule that has only ANDs of intervals."""
    inside = np.ones(table.rows, bool)
    for condition in rule.conditions:
        values = table.column(condition.column).values
        inside &= (values >= condition.low) & (values <= condition.high)
    return inside


def widths_of(table, rule):
    return np.array(
        [(c.high - c.low) / np.ptp(table.column(c.column).values) for c in rule.conditions]
    )
