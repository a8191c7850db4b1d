"""Numeric columns that are a weighted sum, or a product of powers, of other columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.table.table import Column

_MOST_COLUMNS = 200
_SPARE_ROWS = 15
_WORTH_A_LOOK = 0.1
"""The share of a column's variance that the others may leave, with stray rows still in."""
_EXACT = 0.002
_KEPT_SHARE = 0.95
_REFITS = 3
_LEAST_T = 6.0
_MOST_DECIMALS = 6
_RIDGE = 1e-10


class Formula(NamedTuple):
    is_product: bool
    column: str
    sources: tuple[str, ...]


def formulas_among(columns: Sequence[Column]) -> Iterator[Formula]:
    """Only what holds to the last digit that was written, in nearly every row."""
    varied = [column for column in columns if column.extent[0] < column.extent[1]]
    seen: set[frozenset[str]] = set()
    for is_product in (False, True):
        usable = [c for c in varied if not is_product or c.extent[0] >= 0][:_MOST_COLUMNS]
        tried: set[str] = set()
        for names, values, errors in _complete_blocks(usable, is_product):
            for parts, weights in _dependent_sets(values, errors):
                total = _total_among(weights)
                members = [names[part] for part in parts]
                # What failed on more rows may still hold in the few that have no gap at all.
                is_new = frozenset(members) not in seen and not tried.issuperset(members)
                if len(members) > 2 and is_new:
                    seen.add(frozenset(members))
                    yield Formula(is_product, members.pop(total), tuple(members))
            tried = set(names)


def _complete_blocks(
    columns: list[Column], is_product: bool
) -> Iterator[tuple[list[str], Floats, Floats]]:
    """Rows without a gap: in the columns that have few gaps, then in as many columns as can be."""
    known = {c: c.values > 0 if is_product else c.known for c in columns}
    by_gaps = sorted(columns, key=lambda column: -int(known[column].sum()))
    taken_before = 0
    for share in (0.5, 0.0):
        taken: list[Column] = []
        rows: Mask | None = None
        for column in by_gaps:
            fewer = known[column] if rows is None else rows & known[column]
            if fewer.sum() >= max(share * len(fewer), len(taken) + _SPARE_ROWS):
                rows = fewer
                taken.append(column)
        if rows is not None and len(taken) > max(2, taken_before):
            taken_before = len(taken)
            taken.sort(key=columns.index)
            values = np.array([column.values[rows] for column in taken]).T
            errors = np.array([_half_step(column) for column in values.T]) * np.ones_like(values)
            if is_product:
                values, errors = np.log(values), errors / np.maximum(values, errors)
            if np.abs(values).max() < 1e100:
                yield [column.name for column in taken], values, errors


def _half_step(values: Floats) -> float:
    """The most that rounding can have moved a value. Single precision is the finest assumed."""
    finest = float(np.abs(values).max()) * 1e-6
    if finest > 1e100:
        return finest
    for decimals in range(_MOST_DECIMALS + 1):
        if np.abs(np.round(values, decimals) - values).max() <= min(finest, 0.01 / 10**decimals):
            return max(0.5 / 10.0**decimals, finest)
    return max(0.5 / 10.0**_MOST_DECIMALS, finest)


def _dependent_sets(values: Floats, errors: Floats) -> Iterator[tuple[list[int], Floats]]:
    """Each column is tried against those before it that are free. Gives weights that sum to 0."""
    spread = values.std(axis=0)
    standard = (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
    products = standard.T @ standard / len(values)
    free: list[int] = []
    for column in np.flatnonzero(spread > 0).tolist():
        among = products[np.ix_(free, free)] + _RIDGE * np.eye(len(free))
        left = 1 - products[column, free] @ np.linalg.solve(among, products[free, column])
        found = _exact_fit(standard, column, free) if left < _WORTH_A_LOOK else None
        if found is not None:
            parts, weights = [*found[0], column], np.append(-found[1], 1.0)
            weights /= spread[parts]
            gaps = values[:, parts] @ weights
            allowed = errors[:, parts] @ np.abs(weights)
            if np.mean(np.abs(gaps - np.median(gaps)) <= allowed) >= _KEPT_SHARE:
                yield parts, weights
                continue
        free.append(column)


def _exact_fit(standard: Floats, column: int, free: list[int]) -> tuple[list[int], Floats] | None:
    """Least squares without the worst rows, and then without the columns that add nothing."""
    target, parts = standard[:, column], np.array(free)
    rows = np.ones(len(target), bool)
    for refit in range(_REFITS + 1):
        design = np.column_stack([standard[:, parts], np.ones(len(target))])
        kept = design[rows]
        inverse = np.linalg.inv(kept.T @ kept + _RIDGE * np.eye(len(parts) + 1))
        weights = inverse @ (kept.T @ target[rows])
        gaps = np.abs(target - design @ weights)
        left = float(np.mean(np.square(gaps[rows])))
        if refit == _REFITS:
            break
        if refit and left > _WORTH_A_LOOK / 10:
            return None
        # Only rows far off are dropped, or a part that is mostly zero would lose all its rows.
        rows = gaps <= max(4 * np.quantile(gaps, _KEPT_SHARE), 1e-6)
        if refit == _REFITS - 1:
            noise = np.sqrt(np.abs(np.diag(inverse)) * max(left, 1e-12))
            parts = parts[(np.abs(weights) > _LEAST_T * noise)[:-1]]
    is_exact = len(parts) and left <= _EXACT * target[rows].var()
    return (parts.tolist(), weights[:-1]) if is_exact else None


def _total_among(weights: Floats) -> int:
    """The one column on its side of the equation; failing that, the last."""
    for side in (weights > 0, weights < 0):
        if np.count_nonzero(side) == 1:
            return int(side.argmax())
    return len(weights) - 1
