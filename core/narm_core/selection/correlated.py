"""Groups of columns that measure much the same thing, such as a shell's length and its weights."""

import numpy as np

from narm_core.view.encoded import View

_ROWS = 2000
_CLOSE = 0.85
_SMALLEST_GROUP = 3


def correlated_groups(sample: View) -> dict[str, str]:
    """Each column's group, named after the member that the others correlate with in rank."""
    kin = {role.name: role.name for role in sample.roles}
    numeric = [role for role in sample.roles if role.is_searched]
    if len(numeric) < _SMALLEST_GROUP:
        return kin
    scores = []
    for role in numeric:
        levels, below = sample.levels(role)[:: 1 + sample.rows // _ROWS], sample.rows_below(role)
        centred = np.where(levels < 0, 0.0, below[levels] + below[levels + 1] - below[-1])
        scores.append(centred / (np.linalg.norm(centred) or 1.0))
    matrix = np.array(scores, np.float32)
    close = np.abs(matrix @ matrix.T) >= _CLOSE
    for centre in np.argsort(-close.sum(axis=1), kind="stable"):
        members = np.flatnonzero(close[centre])
        if len(members) >= _SMALLEST_GROUP:
            kin |= {numeric[member].name: numeric[centre].name for member in members}
            close[members] = close[:, members] = False
    return kin
