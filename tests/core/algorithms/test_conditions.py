"""The published algorithms with ordered columns, and with fixed conditions of every kind."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.conditions.parsing import parse_condition
from narm_core.mining import mine_table
from narm_core.reading.frames import from_frame
from narm_core.settings import Settings
from narm_core.table.table import Table
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import explaining
from tests.every_kind import messy_dataset
from tests.support import naive_counts

PUBLISHED = [
    name for name, algorithm in ALGORITHMS.items() if algorithm.group not in ("auto", "items")
]
SCALE = ["never", "seldom", "at times", "often", "mostly", "always"]
CODES = [1, 2, 4, 5, 8, 9]


def quick(name):
    return Settings(name, min_support=0.01, min_confidence=0.0, budget=3_000)


@pytest.mark.parametrize("name", PUBLISHED)
def test_an_ordered_column_gives_the_rules_of_its_codes(name):
    rng = np.random.default_rng(0)
    level = rng.integers(0, 6, 300)
    frame = pd.DataFrame({"x": rng.normal(size=300), "y": level + rng.normal(size=300)})
    coded = from_frame(frame.assign(q=np.take(CODES, level)))
    *others, scale = from_frame(
        frame.assign(q=pd.Categorical.from_codes(level, SCALE, ordered=True))
    ).columns
    labelled = Table((*others, replace(scale, value_labels=tuple(zip(CODES, SCALE, strict=True)))))
    ours, theirs = (mine_table(t, explaining("y"), quick(name)).rules for t in (labelled, coded))
    assert [rule.counts for rule in ours] == [rule.counts for rule in theirs]
    assert any(c.labels for rule in ours for c in rule.conditions)
    assert all(rule.counts == naive_counts(labelled, rule) for rule in ours[:20])


@pytest.mark.parametrize("name", PUBLISHED)
@pytest.mark.parametrize(
    ("fixed", "then"),
    [
        ("town!=Ulm", "health>=Good"),
        ("level is missing", "month of day=May..Sep"),
        ("hour of at=18..5", "town is missing"),
    ],
)
def test_a_fixed_condition_of_any_kind_is_used_as_given(name, fixed, then):
    table = messy_dataset().table
    scheme = scheme_from_items(table, [fixed, "dose_µg"], [then], [fixed])
    rules = mine_table(table, scheme, quick(name)).rules
    assert rules
    for rule in rules[:10]:
        assert all(parse_condition(table, fixed) in part for part in rule.antecedent)
        assert rule.consequent == ((parse_condition(table, then),),)
        assert rule.counts == naive_counts(table, rule)
