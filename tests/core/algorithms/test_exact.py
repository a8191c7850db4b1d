"""The exact search against brute force."""

from importlib.resources import files
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.brute_force import Shape, best_fitness
from narm_core.algorithms.template_search.regions import split
from narm_core.mining import mine_table
from narm_core.reading.frames import from_frame
from narm_core.settings import Settings
from narm_core.templates.items import scheme_from_items
from tests.core.algorithms.template_search.helpers import OBJECTIVES, mined, plain_fitness
from tests.support import naive_counts, table_of

SHAPES = [(left, right) for left in range(4) for right in range(4) if 1 <= left + right <= 3]


def small_table(seed, width):
    """Loosely related columns with ties and gaps, at scales from 1e-9 to 1e12, and two classes."""
    rng = np.random.default_rng(seed)
    rows, levels = int(rng.integers(8, 60)), (40, 16, 7)[width - 1]
    hidden = rng.normal(size=rows)
    columns = {}
    for name in "xyz"[:width]:
        steps = np.cumsum(rng.exponential(size=levels)) * rng.choice([1e-9, -1, 1e12])
        noisy = hidden + rng.normal(0, rng.uniform(0.2, 2), rows)
        columns[name] = steps[np.argsort(np.argsort(noisy)) * levels // rows]
        columns[name][2:][rng.random(rows - 2) < 0.1] = np.nan
    for name in "ab":
        columns[name] = np.where(hidden + rng.normal(size=rows) > -0.5, "yes", "no").astype(object)
        columns[name][2:][rng.random(rows - 2) < 0.05] = None
        columns[name][:2] = "yes", "no"
    return columns


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(("left", "right"), SHAPES)
@given(
    seed=st.integers(0, 10**6),
    support=st.sampled_from([0, 0.1, 0.25]),
    confidence=st.sampled_from([0, 0.6, 0.8, 1]),
    starts=st.sampled_from([0, 8]),
)
def test_it_equals_brute_force(objective, left, right, seed, support, confidence, starts):
    columns = small_table(seed, left + right)
    table, names = table_of(**columns), "xyz"[: left + right]
    sides, meeting, known = [], [], np.ones(table.rows, bool)
    for numeric, name, coin in ((names[:left], "a", seed % 2), (names[left:], "b", seed % 3 == 0)):
        has_item = coin or not numeric
        sides.append([*numeric, *[f"{name}=yes"] * has_item])
        meeting.append(columns[name] == "yes" if has_item else np.ones(table.rows, bool))
        known &= table.column(name).known if has_item else True
    shape = Shape(
        *([columns[n] for n in part] for part in (names[:left], names[left:])), *meeting, known
    )
    expected = best_fitness(shape, objective, support, confidence)

    scheme = scheme_from_items(table, *sides, required=sides[0] + sides[1])
    settings = Settings("exact", 0, objective, support, confidence, parameters={"starts": starts})
    rules = mine_table(table, scheme, settings, threads=1).rules
    assert len(rules) == (expected is not None)
    for rule in rules:
        assert rule.optimal
        assert rule.counts == naive_counts(table, rule)
        assert rule.fitness == pytest.approx(expected, abs=1e-12)
        assert plain_fitness(table, rule, objective, confidence) == pytest.approx(
            expected, abs=1e-12
        )


def test_splitting_a_region_loses_no_box_and_repeats_none():
    pending, boxes = [np.array([[[0, 4], [0, 4]], [[0, 2], [0, 2]]], np.int32)], []
    while pending:
        region = pending.pop()
        if (region[..., 0] == region[..., 1]).all():
            boxes.append(tuple(map(tuple, region[..., 0].tolist())))
        else:
            pending += [region, np.empty_like(region)]
            split(*pending[-2:])
    intervals = [[(low, end - 1) for low, end in combinations(range(n + 1), 2)] for n in (5, 3)]
    assert sorted(boxes) == sorted(product(*intervals))


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_class_template_of_iris_is_proved(objective):
    table = from_frame(pd.read_csv(files("narm_resources") / "samples" / "iris.csv"))
    result = mined(table, "exact", then=["species"], objective=objective, max_numeric=4)
    assert result.templates == 45
    assert len(result.rules) > 40
    assert all(rule.optimal for rule in result.rules)
    assert not any("limit" in note for note in result.notes)


def test_a_search_that_runs_out_of_nodes_keeps_its_best_rule_and_claims_no_proof():
    rng = np.random.default_rng(0)
    x, y, z = rng.normal(size=(3, 2000))
    table = table_of(x=x, y=y, z=z, kind=np.where(x + y + z + rng.normal(size=2000) > 0, "a", "b"))
    result = mined(table, "exact", then=["kind=a"], min_numeric=3, parameters={"nodes": 2000})
    (rule,) = result.rules
    assert result.evaluations == 2000
    assert not rule.optimal
    assert rule.counts == naive_counts(table, rule)
    assert any("a better rule may exist" in note for note in result.notes)
