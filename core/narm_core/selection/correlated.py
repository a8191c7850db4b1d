"""Groups of columns that measure much the same thing, such as a shell's length and its weights."""

from collections.abc import Sequence

import numpy as np

from narm_core.redundancy.known import Relation
from narm_core.search.encoded import View

_ROWS = 1000
_CLOSE = 0.85


def correlated_groups(view: View, relations: Sequence[Relation]) -> dict[str, str]:
    """Each grouped column's group, named after the member that the others follow in rank."""
    groups: dict[str, str] = {}
    names = [role.name for role in view.roles if role.is_searched]
    if len(names) > 1:
        matrix = np.array([_scores(view, name) for name in names], np.float32)
        close = np.abs(matrix @ matrix.T) >= _CLOSE
        sizes = close.sum(axis=1)
        for centre in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]:
            members = np.flatnonzero(close[centre])
            if len(members) > 1:
                groups |= {names[member]: names[centre] for member in members}
                close[members] = close[:, members] = False
    for relation in relations:
        if relation.kind == "copy":
            groups[relation.column] = groups.get(relation.sources[0], relation.sources[0])
    return groups


def _scores(view: View, name: str) -> np.ndarray:
    levels, below = view.ranks[name].levels, view.ranks[name].starts
    levels = levels[:: 1 + len(levels) // _ROWS]
    centred = np.where(levels < 0, 0.0, below[levels] + below[levels + 1] - below[-1])
    return centred / (np.sqrt(np.square(centred).sum()) or 1.0)
