from itertools import combinations, permutations, product
from math import exp

import pytest

from narm_core.conditions import Interval, Item
from narm_core.counting.ranks import RankCache
from narm_core.inference.multiplicity import Multiplicity
from narm_core.rules.rule import conditions_of
from narm_core.templates.items import scheme_from_items
from narm_core.templates.space import build_space
from tests.support import table_of

TABLE = table_of(
    a=[1.5, 2.5, 3.5, 4.5, 5.5, 5.5],
    b=[1.5, 2.5, 3.5, 1.5, 2.5, 3.5],
    c=list("xyzxyz"),
    d=list("ppqqpq"),
)


def conditions_on(name):
    column = TABLE.column(name)
    if column.labels:
        return [Item(name, label) for label in column.labels]
    values = sorted(set(column.values.tolist()))
    bounds = [(low, high) for low in values for high in values if low <= high]
    return [Interval(name, *pair) for pair in bounds if pair != column.extent]


def sides_from(names):
    subsets = (some for size in (1, 2, 3) for some in combinations(names, size))
    return [(side,) for some in subsets for side in product(*map(conditions_on, some))]


@pytest.mark.parametrize(
    ("then", "required"), [([], []), (["d"], []), (["c", "d"], []), ([], ["a"]), (["d"], ["b"])]
)
def test_the_shares_of_all_open_rules_add_up_to_at_most_the_level(then, required):
    space = build_space(TABLE, scheme_from_items(TABLE, [], then, required))
    multiplicity = Multiplicity(space, RankCache(TABLE))
    total = sum(
        exp(
            -multiplicity.of_shape(left, right)
            - sum(map(multiplicity.of_condition, conditions_of(left + right)))
        )
        for left in sides_from(TABLE.by_name)
        for right in sides_from(set(TABLE.by_name) - {c.column for c in left[0]})
        if space.allows(left, right)
    )
    pairs = sum(a.can_left and b.can_right for a, b in permutations(space.roles, 2))
    of_columns = pairs * exp(-multiplicity.of_columns)
    assert total > 0.08
    assert of_columns > 0.5
    assert total + of_columns <= 1 + 1e-9
