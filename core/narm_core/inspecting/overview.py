"""What the overview plots draw."""

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.conditions import kinds_for
from narm_core.rules.rule import Rule
from narm_core.selection.catalogue import Catalogue
from narm_core.table.table import Table

LOWER_IS_BETTER = frozenset(
    {"if_only_support", "then_only_support", "otherwise_confidence", "reverse_otherwise_confidence"}
)


def pareto_front(x: Floats, y: Floats) -> Ints:
    """The points that no other beats, where more is better; one of equal points; x descending."""
    order = np.lexsort((-y, -x))
    best_before = np.maximum.accumulate(np.concatenate([[-np.inf], y[order]]))[:-1]
    return order[y[order] > best_before]


def thinned(x: Floats, y: Floats, cells: int) -> Ints:
    """The first point in each cell of a square grid: the others would be drawn under it."""
    if not len(x):
        return np.empty(0, np.int64)
    across, up = (
        np.round((v - v.min()) / (np.ptp(v) or 1) * cells).astype(np.int64) for v in (x, y)
    )
    return np.sort(np.unique(across * (cells + 1) + up, return_index=True)[1])


def interval_entries(catalogue: Catalogue, entries: Ints, table: Table) -> dict[str, Ints]:
    """For each ordered column, those of `entries` that bound it; the most used column first."""
    listed, using = catalogue.mask(entries), {}
    for column in table.columns:
        found = [uses[column.name] for uses in catalogue.uses if column.name in uses]
        if column.is_ordered and any(listed[part].any() for part in found):
            holding = entries[catalogue.mask(np.concatenate(found))[entries]]
            if len(kinds_for(column)) > 1:
                holding = holding[[_bounds(catalogue.rules[e], column.name) for e in holding]]
            if len(holding):
                using[column.name] = holding
    return dict(sorted(using.items(), key=lambda item: -len(item[1])))


def _bounds(rule: Rule, name: str) -> bool:
    return any(condition.bounds for condition in rule.conditions if condition.column == name)
