"""The column, or the order of the file, along which measured columns wander."""

import numpy as np

from narm_core.arrays import Floats
from narm_core.table.design.glance import Glance
from narm_core.table.design.scales import haar_of, slow_share
from narm_core.table.design.sorting import unexplained_by_sorting
from narm_core.table.table import Column

_FEWEST_TIMES = 16
_SLIGHTLY, _COMMONLY, _STRONGLY = 0.05, 0.2, 0.6
_CLEAR_NATS = 7.0
_STRETCHES = 8
_MOST_WITNESSES = 16
_EVEN = 0.9


def time_column(glance: Glance, listed: Glance) -> Column | None:
    """A date if one will do, else a number. `listed` has the rows in the order of the file."""
    times = [c for c in glance.columns if len(glance.levels[c].sizes) >= _FEWEST_TIMES]
    for kind, wandering in (("date", _along_a_date), ("numeric", _along_a_number)):
        found = [(wandering(glance, c), c) for c in times if c.type == kind]
        amount, column = max(found, key=lambda entry: entry[0], default=(0, None))
        if amount and column is not None and (kind == "date" or not _is_a_trend(listed, column)):
            return column
    return None


def sole_date(glance: Glance) -> Column | None:
    """A date of each row's own along which the table wanders. Its months are then no units."""
    for date in (c for c in glance.columns if c.type == "date"):
        order, sizes, _ = glance.levels[date]
        is_own = len(sizes) == glance.rows >= _FEWEST_TIMES and glance.measured
        if is_own and np.median(_wandering(glance.scores[:, order])) >= _STRONGLY:
            return date
    return None


def wanders_in_order(listed: Glance) -> bool:
    """Many tables keep some trace of how they were collected. In a series it is the rule."""
    if listed.rows < _FEWEST_TIMES or len(listed.measured) < 2:
        return False
    left, measure = unexplained_by_sorting(listed)
    amounts = _wandering(left)
    # Rows that were sorted by an amount are not in order of time, whatever they were before.
    may_be_time = measure is None or listed.levels[measure].evenness >= _EVEN
    is_common = np.count_nonzero(amounts) >= min(2, len(listed.measured) - 1) and may_be_time
    return bool((is_common and amounts.mean() >= _COMMONLY) or np.sum(amounts >= _STRONGLY) >= 2)


def _along_a_date(glance: Glance, date: Column) -> float:
    return float(_wandering(glance.scores[:, glance.levels[date].order]).sum())


def _along_a_number(glance: Glance, number: Column) -> float:
    """Any measure has columns that rise, fall or jump with it. Along time they wander all the way.

    So each stretch loses its own trend, and a column must still wander in most stretches.
    """
    levels = glance.levels[number]
    measures = [c.is_ordered and c is not number for c in glance.measured]
    length = len(levels.order) // _STRETCHES
    if length < _FEWEST_TIMES or levels.evenness < _EVEN or number.name in glance.row_numbers:
        return 0.0
    scores = glance.scores[np.flatnonzero(measures)[:_MOST_WITNESSES]]
    stretches = scores[:, levels.order[: length * _STRETCHES]].reshape(-1, _STRETCHES, length)
    place = np.linspace(-1, 1, length)
    stretches -= (stretches @ place)[..., None] * place / (place @ place)
    amounts = np.median(_wandering(stretches), axis=1)
    return float(amounts.sum()) if np.count_nonzero(amounts) >= min(2, len(amounts)) else 0.0


def _is_a_trend(listed: Glance, number: Column) -> bool:
    """A measure that mostly rises looks like a clock, but the file's own order is the smoother."""
    (number,) = (column for column in listed.columns if column.name == number.name)
    scores = listed.scores_without(number)
    along, as_listed = (
        np.abs(np.diff(s)) for s in (scores[:, listed.levels[number].order], scores)
    )
    return bool(as_listed.mean() < _EVEN * along.mean())


def _wandering(series: Floats) -> Floats:
    """For each series along the last axis, its share of slow variance; 0 where that is slight."""
    haar = haar_of(series.shape[-1])
    shares = slow_share(haar.energies(haar.contrasts(series)), haar.counts, _CLEAR_NATS)
    return np.where(shares >= _SLIGHTLY, shares, 0.0)
