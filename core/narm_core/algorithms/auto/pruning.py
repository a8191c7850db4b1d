"""The fewest and plainest of some groups that explain as much as all of them.

A greedy search likes to join two separate causes in one rule, and then needs further rules to mend
that. Two plain rules say it better.
"""

import numpy as np

from narm_core.arrays import Floats

_RIDGE = 1e-6
_LEAST_LEFT = 1e-9


def plainest(groups: Floats, outcome: Floats, costs: Floats, weights: Floats) -> list[int]:
    """Backward elimination. Gives the groups that are kept, each adding most to those before it.

    `groups` is [group, row]; it and the outcome are centred. A group is worth keeping if it lowers
    the log of the unexplained variance by its cost. `weights` tilt the order.
    """
    gram, sums = groups @ groups.T, groups @ outcome
    gram += _RIDGE * np.diag(gram.diagonal()) + _RIDGE * np.eye(len(gram))
    total = float(outcome @ outcome)
    kept = list(range(len(groups)))
    while len(kept) > 1:
        inverse = np.linalg.inv(gram[np.ix_(kept, kept)])
        slopes = inverse @ sums[kept]
        left = max(total - slopes @ sums[kept], _LEAST_LEFT * total)
        losses = np.log1p(slopes**2 / inverse.diagonal() / left)
        if (losses >= costs[kept]).all():
            break
        del kept[int((losses - costs[kept]).argmin())]
    return [kept[n] for n in _in_order(gram[np.ix_(kept, kept)], sums[kept], weights[kept])]


def _in_order(gram: Floats, sums: Floats, weights: Floats) -> list[int]:
    order: list[int] = []
    for _ in range(len(sums)):
        gains = weights * sums * abs(sums) / gram.diagonal().clip(_RIDGE)
        gains[order] = -np.inf
        order.append(best := int(gains.argmax()))
        shares = gram[best] / max(gram[best, best], _RIDGE)
        gram, sums = gram - np.outer(shares, gram[best]), sums - shares * sums[best]
    return order
