"""How closely each two columns go together, and the families that this makes of them."""

from collections.abc import Collection, Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Floats, Ints
from narm_core.caching import once_for_each
from narm_core.stats.distributions import mean_square_quantile, z_of
from narm_core.stats.ranks import midranks
from narm_core.stats.sampling import spaced_rows
from narm_core.table.design.guess import design_of
from narm_core.table.design.model import Design
from narm_core.table.table import Column, Table

Matrix = NDArray[np.float32]

_CELLS = 2_000_000
_FEWEST_ROWS, _MOST_ROWS = 1000, 5000
_TERMS = 4000
_FEWEST_LABELS, _MOST_LABELS = 3, 30
_LEVEL = 0.05
_SHARE_OF_SANDWICH = 0.5


class Associations:
    """One measure from 0 to 1 for any two columns, on a sample of a long table.

    It is Spearman's correlation for two ordered columns, the correlation ratio for an ordered one
    and labels, and Cramér's V for two of labels: the mean squared canonical correlation of each.
    A link that chance could give in some pair of the columns counts as 0.
    """

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self.names = list(names)
        self.place = {name: place for place, name in enumerate(names)}
        size = int(np.clip(_CELLS / max(1, len(names)), _FEWEST_ROWS, _MOST_ROWS))
        rows = spaced_rows(np.ones(table.rows, bool), size)
        self._columns = [table.column(name).sample(rows) for name in names]
        self.strengths: Matrix = np.zeros((len(names), len(names)), np.float32)
        if len(names) > 1 and len(rows) > 2:
            self.strengths = _strengths(self._columns, design_of(table).take(rows))

    def sign(self, one: str, other: str) -> int:
        """1 if they rise together, -1 if one falls; 0 unless both are ordered."""
        pair = [self._columns[self.place[name]] for name in (one, other)]
        if not all(column.is_ordered or column.type == "ordinal" for column in pair):
            return 0
        return 1 if _scores(pair[0]) @ _scores(pair[1]) >= 0 else -1

    def families(self, least: float, among: Collection[str] | None = None) -> list[list[str]]:
        """By average linkage. The largest come first, and in each its most central column."""
        linked = self.strengths >= least
        allowed = np.array([among is None or name in among for name in self.names], bool)
        places = np.flatnonzero(linked[:, allowed].any(axis=1) & allowed)
        strengths, found = self.strengths[np.ix_(places, places)], []
        for members in _clusters(strengths.copy(), least):
            central = np.argsort(-strengths[np.ix_(members, members)].sum(axis=1), kind="stable")
            found.append([self.names[places[members[at]]] for at in central])
        return sorted(found, key=len, reverse=True)


_latest = once_for_each(Associations)


def associations_of(table: Table, names: Sequence[str]) -> Associations:
    return _latest(table, tuple(names))


def _strengths(columns: Sequence[Column], design: Design) -> Matrix:
    most = int(
        np.clip(_TERMS / max(1, sum(map(_is_nominal, columns))), _FEWEST_LABELS, _MOST_LABELS)
    )
    bases = [_dummies(c, most) if _is_nominal(c) else _scores(c)[None] for c in columns]
    sizes = np.array([len(basis) for basis in bases])
    starts, freedom = np.cumsum(sizes) - sizes, np.maximum(sizes - 1, 1).astype(np.float32)
    terms = np.concatenate(bases, dtype=np.float32)
    shared, leverage = np.square(terms @ terms.T), np.square(terms)
    if len(terms) > len(columns):
        shared = _sums(_sums(shared, starts, sizes).T.copy(), starts, sizes)
        leverage = _sums(leverage, starts, sizes) / freedom[:, None]
    else:
        freedom = freedom[:1]  # the same for all
    known = np.array([c.known | _is_nominal(c) for c in columns], np.float32)
    overlap, variance = np.array([[[1]], [[1 / (design.rows - 1)]]], np.float32)
    if not known.all():
        overlap = leverage @ known.T
        overlap = np.maximum(overlap * overlap.T, 1e-12)
        variance = overlap / np.maximum(known @ known.T - 1, 1)
    # Two rare things that meet in a row or two have a large correlation, but a larger variance.
    variance = np.maximum(variance, _SHARE_OF_SANDWICH * (leverage @ leverage.T))
    luck = variance * np.outer(freedom, freedom) * _design_effects(terms, starts, design)
    z = z_of(log(_LEVEL / (len(columns) * (len(columns) - 1) / 2)))
    kinds, kind = np.unique(freedom, return_inverse=True)
    bars = mean_square_quantile(np.outer(kinds, kinds), z)[kind][:, kind]
    squares = (
        (shared - luck) * (shared > luck * bars) / (overlap * np.minimum.outer(freedom, freedom))
    )
    strengths: Matrix = np.sqrt(squares.clip(0, 1), dtype=np.float32)
    np.fill_diagonal(strengths, 0)
    return np.minimum(strengths, strengths.T)


def _sums(lines: Matrix, starts: Ints, sizes: Ints) -> Matrix:
    """Of each column's lines. `reduceat` takes several times as long."""
    sums = lines[starts]
    for step in range(1, int(sizes.max())):
        sums[sizes > step] += lines[starts[sizes > step] + step]
    return sums


def _is_nominal(column: Column) -> bool:
    return column.type == "categorical" and int(np.count_nonzero(column.label_counts)) > 2


def _scores(column: Column) -> Floats:
    """Centred ranks of length 1, with 0 for a blank."""
    scores = np.zeros(column.rows)
    if column.known.any():
        ranks = midranks(column.values[column.known].astype(np.float64))
        scores[column.known] = ranks - ranks.mean()
    return scores / (float(np.linalg.norm(scores)) or 1.0)


def _dummies(column: Column, most: int) -> Floats:
    """Scaled so that their squares sum to a projection. A blank is a label, and so are all the rare
    ones together."""
    codes = column.values + 1
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[: most - 1]
    # With fewer rows, two labels would be expected to meet in less than one.
    fewest = column.rows**0.5
    dummies = codes == common[: max(1, int(np.sum(counts[common] >= fewest))), None]
    rest = ~dummies.any(axis=0)
    if rest.sum() >= (fewest if len(dummies) > 1 else 1):
        dummies = np.vstack([dummies, rest])
    else:
        dummies[-1] |= rest
    shares = dummies.mean(axis=1, keepdims=True)
    scaled: Floats = (dummies - shares) / np.sqrt(shares * column.rows)
    return scaled


def _design_effects(terms: Matrix, starts: Ints, design: Design) -> Matrix | float:
    """Kish's for units, Bartlett's for a series; from how alike each column's neighbours are."""
    if design.unit is None and not design.is_series:
        return 1.0 if design.originals is None else design.rows / max(1, design.originals.sum())
    lined_up, units = terms[:, design.order], design.unit_of_row[design.order]
    together = units[1:] == units[:-1]
    products = (lined_up[:, 1:] * lined_up[:, :-1]) @ together.astype(np.float32)
    alike = np.add.reduceat(products, starts) / np.add.reduceat(
        np.square(terms).sum(1), starts
    ).clip(1e-9)
    alike = (alike * design.rows / max(1, together.sum())).clip(0, 1)
    both, size = np.outer(alike, alike), float(np.square(np.bincount(units)).sum() / design.rows)
    effects: Matrix = (
        1 + (size - 1) * both
        if design.unit is not None
        else np.minimum((1 + both) / (1 - both + 1e-6), size)
    )
    return effects


def _clusters(strengths: Matrix, least: float) -> list[list[int]]:
    """Merges while the mean strength is at least `least`, by the nearest-neighbour chain."""
    members = {place: [place] for place in range(len(strengths))}
    np.fill_diagonal(strengths, -np.inf)
    chain: list[int] = []
    done = []
    while members:
        chain = chain or [next(iter(members))]
        last, nearest = chain[-1], int(strengths[chain[-1]].argmax())
        if strengths[last, nearest] < least:
            done.append(members.pop(chain.pop()))
        elif len(chain) > 1 and strengths[last, chain[-2]] >= strengths[last, nearest]:
            kept, chain = chain[-2], chain[:-2]
            own, other = len(members[kept]), len(members[last])
            mean = (own * strengths[kept] + other * strengths[last]) / (own + other)
            strengths[kept] = strengths[:, kept] = mean
            members[kept] += members.pop(last)
        else:
            chain.append(nearest)
            continue
        strengths[last] = strengths[:, last] = -np.inf
    return [sorted(cluster) for cluster in done if len(cluster) > 1]
