from math import exp

import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import Interval, Item
from narm_core.counting.ranks import rank
from narm_core.inference.grid import on_the_grid
from narm_core.inference.replication import judged_as_typed
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Counts, Rule
from narm_core.table.table import Column
from narm_core.templates.scheme import Scheme


def every_range(values):
    distinct = np.unique(values).tolist()
    return [Interval("x", low, high) for low in distinct for high in distinct if low <= high]


@pytest.mark.parametrize("decimals", [1, 6])
def test_the_shares_of_the_grids_ranges_add_up_to_at_most_one(decimals):
    values = np.random.default_rng(0).exponential(size=150).round(decimals)
    ranks, shares = rank(Column("x", "numeric", values)), {}
    for moved, choices in (on_the_grid(each, ranks) for each in every_range(values)):
        shares[moved] = max(shares.get(moved, 0), exp(-choices))
    assert 0.3 < sum(shares.values()) <= 1


def test_the_grids_range_has_nearly_the_same_rows():
    column = Column("x", "numeric", np.random.default_rng(0).normal(size=150))
    for interval in every_range(column.values)[::7]:
        rows, moved = interval.rows(column), on_the_grid(interval, rank(column))[0].rows(column)
        assert (rows ^ moved).sum() <= 1 + rows.sum() / 4


def test_a_link_is_supported_that_a_correction_for_every_bound_would_lose():
    place = np.arange(20_000)
    is_high = place >= 10_000
    x = np.random.default_rng(0).random(20_000) + is_high
    frame = pd.DataFrame({"x": x, "y": np.where(place % 1000 < 100 + 22 * is_high, "yes", "no")})
    rule = Rule(((Interval("x", 1.0, None),),), ((Item("y", "yes"),),), Counts(0, 0, 0, 0, 0))
    table = from_frame(frame.sample(frac=1, random_state=0))
    found = judged_as_typed([rule], table, Scheme())[0].evidence
    assert found.verdict == "supported"
    assert found.plain_p_value * 4 * len(frame) * 4 > 0.05
