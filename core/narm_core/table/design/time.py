"""The column, or the order of the file, along which measured columns wander."""

import numpy as np

from narm_core.arrays import Floats
from narm_core.table.design.glance import Glance
from narm_core.table.design.identifiers import is_years
from narm_core.table.design.scales import haar_of, slow_share
from narm_core.table.design.sorting import detrended, sorting_of
from narm_core.table.table import Column

_FEWEST_TIMES = 16
_SLIGHTLY, _COMMONLY, _STRONGLY = 0.05, 0.2, 0.6
_CLEAR_NATS, _HINT_NATS = 7.0, 3.0
_STRETCHES = 8
_MOST_WITNESSES = 16
_EVEN = 0.9
_IRREGULAR = 2
_UNDONE = -0.15
_ROUNDING = 0.005
"""A recode of a measure climbs in steps, which leave this much of its variance."""


def time_column(glance: Glance, listed: Glance) -> Column | None:
    """A date if one will do, else a number. `listed` has the rows in the order of the file."""
    times = [c for c in glance.columns if len(glance.levels[c].sizes) >= _FEWEST_TIMES]
    dates = [column for column in times if column.type == "date" or is_years(column)]
    numbers = [column for column in times if column.type == "numeric"]
    for columns, wandering in ((dates, _along_a_date), (numbers, _along_a_number)):
        found = [(wandering(glance, column), column) for column in columns]
        amount, column = max(found, key=lambda entry: entry[0], default=(0, None))
        if amount and column is not None and (column in dates or not _is_a_trend(listed, column)):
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
    keys, is_fine, left = sorting_of(listed)
    others = [place for place in range(len(left)) if place not in keys]
    if _all_grow(listed, others, keys[-1] if is_fine else None):
        return True
    amounts, hints = (_wandering(left[others], nats) for nats in (_CLEAR_NATS, _HINT_NATS))
    if np.count_nonzero(hints) >= max(2, len(others) / 2):
        amounts = hints
    if np.count_nonzero(amounts) < min(2, len(left) - 1):
        return False
    # A survey that was taken place by place has its places in runs. Measures tell a series.
    measures = amounts[[_is_a_measure(listed, place) for place in others]]
    is_strong = np.sum(amounts >= _STRONGLY) >= 2 and measures.max(initial=0) >= _STRONGLY
    # Rows that were sorted by an amount are not in order of time, whatever they were before.
    if is_fine and listed.levels[listed.measured[keys[-1]]].evenness < _EVEN:
        return bool(is_strong)
    is_common = len(measures) > 0 and measures.mean() >= _COMMONLY
    return bool(is_strong or is_common or amounts.mean() >= _STRONGLY)


def _all_grow(listed: Glance, places: list[int], key: int | None) -> bool:
    """Whether two slow measures move in steps that the next step does not undo.

    Series that all grow look like a sorted file. But there a measure scatters about its trend,
    which gives successive steps a correlation of minus a half.
    """
    is_slow, carry_on = _wandering(listed.scores) >= _STRONGLY, 0
    for place in (p for p in places if is_slow[p] and _is_a_measure(listed, p)):
        steps = _steps(listed.measured[place])
        if key is not None and listed.measured[key].is_ordered:
            if np.allclose(np.abs(listed.scores[place]), np.abs(listed.scores[key])):
                continue
            # The gaps of a sorted amount are wide in its tails, and so are those of its likes.
            of_key = _steps(listed.measured[key])
            steps -= of_key * (steps @ of_key) / (of_key @ of_key)
        ascending = np.sort(steps)
        ranks = ascending.searchsorted(steps) + ascending.searchsorted(steps, "right") - len(steps)
        carry_on += bool(ranks[1:] @ ranks[:-1] > _UNDONE * (ranks @ ranks))
    return carry_on >= 2


def _steps(column: Column) -> Floats:
    values = np.log(column.values) if column.extent[0] > 0 else column.values
    return np.nan_to_num(np.diff(values))


def _is_a_measure(listed: Glance, place: int) -> bool:
    levels = listed.levels[column := listed.measured[place]]
    has_many_values = levels.evenness * len(levels.sizes) >= _FEWEST_TIMES
    mostly_moves = np.count_nonzero(np.diff(listed.scores[place])) > listed.rows / 2
    return bool(column.is_ordered and has_many_values and mostly_moves)


def _along_a_date(glance: Glance, date: Column) -> float:
    """Much rises or falls with a date of birth, so irregular dates need more than a trend."""
    scores = glance.scores_without(date)[:, glance.levels[date].order]
    # The year, or a switch that is thrown once, only restates the date.
    steps = np.diff(scores)
    is_one_way = (steps >= 0).all(axis=1) | (steps <= 0).all(axis=1)
    scores = scores[
        ~(is_one_way & (np.count_nonzero(steps, axis=1) < scores.shape[1] / _FEWEST_TIMES))
    ]
    gaps = np.diff(np.unique(date.values[date.known]))
    if gaps.mean() < _IRREGULAR * np.quantile(gaps, 0.25):
        return float(_wandering(scores).sum())
    left = detrended(
        scores, np.ones(scores.shape[1] - 1, bool), np.linspace(-1, 1, scores.shape[1])
    )
    return float(_wandering(left) @ (left.var(axis=1) > _ROUNDING))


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
    is_more_than_steps = stretches.var(axis=2).mean(axis=1) > _ROUNDING
    amounts = np.median(_wandering(stretches), axis=1) * is_more_than_steps
    return float(amounts.sum()) if np.count_nonzero(amounts) >= min(2, len(amounts)) else 0.0


def _is_a_trend(listed: Glance, number: Column) -> bool:
    """A measure that mostly rises looks like a clock, but the file's own order is the smoother."""
    (number,) = (column for column in listed.columns if column.name == number.name)
    scores = listed.scores_without(number)
    along, as_listed = (
        np.abs(np.diff(s)) for s in (scores[:, listed.levels[number].order], scores)
    )
    return bool(as_listed.mean() < _EVEN * along.mean())


def _wandering(series: Floats, nats: float = _CLEAR_NATS) -> Floats:
    """For each series along the last axis, its share of slow variance; 0 where that is slight."""
    haar = haar_of(series.shape[-1])
    shares = slow_share(haar.energies(haar.contrasts(series)), haar.counts, nats)
    return np.where(shares >= _SLIGHTLY, shares, 0.0)
