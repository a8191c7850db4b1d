"""The functions that give one value for the rows of a group."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.formulas.operators import divide
from narm_core.table.formulas.values import Value, exact, number


@dataclass(frozen=True, eq=False)
class Groups:
    of_row: Ints
    """Each row's group, from 0; -1 for a row that is in none."""
    count: int

    def sizes(self, rows: Mask) -> Ints:
        """How many of these rows each group has."""
        return np.bincount(self.of_row[rows] + 1, minlength=self.count + 1)[1:]

    def first_rows(self, rows: Ints) -> Ints:
        """For each group, its first among these rows, in the order given; else -1."""
        places = np.full(self.count + 1, len(rows))
        np.minimum.at(places, self.of_row[rows], np.arange(len(rows)))
        firsts: Ints = np.append(rows, -1)[places[:-1]]
        return firsts


def _reduced(groups: Groups, values: Floats, how: str) -> Floats:
    """By pandas' function of that name. NaN for a group with no value."""
    import pandas as pd

    used = ~np.isnan(values) & (groups.of_row >= 0)
    found = pd.Series(values[used]).groupby(groups.of_row[used], sort=False).agg(how)
    results = np.full(groups.count, np.nan)
    results[found.index] = found.to_numpy()
    return results


def _count(groups: Groups, value: Value | None = None) -> Value:
    sizes = groups.sizes(groups.of_row >= 0 if value is None else value.known)
    return number(sizes.astype(np.float64))


def _distinct(groups: Groups, value: Value) -> Value:
    values = np.where(value.known, value.data, np.nan)
    return number(np.nan_to_num(_reduced(groups, values, "nunique")))


def _sum(groups: Groups, value: Value) -> Value:
    return exact(_reduced(groups, value.numbers, "sum"), value.decimals)


def _mean(groups: Groups, value: Value) -> Value:
    return divide(_sum(groups, value), _count(groups, value))


def _median(groups: Groups, value: Value) -> Value:
    decimals = None if value.decimals is None else value.decimals + 1
    return exact(_reduced(groups, value.numbers, "median"), decimals)


def _sort_keys(value: Value) -> Floats:
    if value.kind == "date" or value.is_ranked:
        return np.where(value.known, value.data, np.nan)
    return value.numbers


def _extreme(how: str, groups: Groups, value: Value) -> Value:
    found = _reduced(groups, _sort_keys(value), how)
    if value.is_ranked:
        return replace(value, data=np.nan_to_num(found, nan=-1).astype(np.int32))
    return Value("date" if value.kind == "date" else "number", found)


def _holds(how: str, groups: Groups, test: Value) -> Value:
    return Value("truth", _reduced(groups, test.truths, how))


def _end(direction: int, groups: Groups, value: Value, order: Value | None = None) -> Value:
    rows = np.flatnonzero(value.known if order is None else value.known & order.known)
    if order is not None:
        rows = rows[np.argsort(_sort_keys(order)[rows], kind="stable")]
    return value.take(groups.first_rows(rows[::direction]))


class Aggregate(NamedTuple):
    usage: str
    meaning: str
    apply: Callable[..., Value]
    """It passes over missing cells."""
    arguments: tuple[int, ...] = (1,)


AGGREGATES = {
    aggregate.usage.partition("(")[0]: aggregate
    for aggregate in (
        Aggregate("count(value)", "How many rows, or how many have a value", _count, (0, 1)),
        Aggregate("sum(number)", "The sum", _sum),
        Aggregate("mean(number)", "The mean", _mean),
        Aggregate("median(number)", "The middle one", _median),
        Aggregate("min(number)", "The least, or the earliest date", partial(_extreme, "min")),
        Aggregate("max(number)", "The greatest, or the latest date", partial(_extreme, "max")),
        Aggregate("first(value, order)", "The first value", partial(_end, 1), (1, 2)),
        Aggregate("last(value, order)", "The last value", partial(_end, -1), (1, 2)),
        Aggregate("distinct(value)", "How many different values", _distinct),
        Aggregate("any(test)", "Whether it holds in any row", partial(_holds, "max")),
        Aggregate("all(test)", "Whether it holds in every row", partial(_holds, "min")),
    )
}
