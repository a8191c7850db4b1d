"""A template's rules: their bounds and fitness, OR, and several rules for one template."""

from itertools import combinations

import numpy as np
import pytest

from narm_core.conditions import Interval
from narm_core.rules.matching import rule_rows
from tests.core.algorithms.template_search.helpers import (
    OBJECTIVES,
    TEMPLATE_ALGORITHMS,
    mined,
    plain_fitness,
)
from tests.support import awkward_table, naive_counts, table_of

pytestmark = pytest.mark.parametrize("algorithm", TEMPLATE_ALGORITHMS)

BANDS = [(12, 27), (66, 83)]


def banded(bands=BANDS, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 100, 1500).round(2)
    inside = np.any([(x >= low) & (x <= high) for low, high in bands], axis=0)
    return table_of(x=x, kind=np.where(inside ^ (rng.random(len(x)) < noise), "yes", "no"))


def spans(side):
    return np.array([(interval.low, interval.high) for (interval,) in side])


def covered(table, rule):
    _, left, right = rule_rows(table, *rule.key)
    return left & right


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_bounds_are_tight_and_the_fitness_is_that_of_those_bounds(algorithm, objective):
    table = awkward_table(rows=120)
    rules = mined(table, algorithm, objective=objective, max_numeric=2, budget=100_000).rules
    assert len(rules) > 50
    for rule in rules:
        assert rule.counts == naive_counts(table, rule)
        assert rule.fitness == pytest.approx(plain_fitness(table, rule, objective), abs=1e-12)
        for interval in (c for c in rule.conditions if isinstance(c, Interval)):
            values = table.column(interval.column).values[covered(table, rule)]
            assert (interval.low, interval.high) == (values.min(), values.max())


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("noise", [0.0, 0.05])
def test_two_bands_give_two_alternatives_though_three_ors_are_allowed(algorithm, objective, noise):
    table = banded(noise=noise)
    (rule,) = mined(table, algorithm, then=["kind=yes"], or_left=3, objective=objective).rules
    assert spans(rule.antecedent) == pytest.approx(np.array(BANDS), abs=1)
    assert rule.counts == naive_counts(table, rule)
    assert not rule.optimal


def test_no_more_alternatives_are_added_than_allowed(algorithm):
    table = banded([(2, 14), (42, 54), (85, 97)])
    for ors in range(3):
        (rule,) = mined(table, algorithm, then=["kind=yes"], or_left=ors).rules
        assert len(rule.antecedent) == ors + 1


def test_an_alternative_must_bring_its_own_support(algorithm):
    table = banded([(10, 30), (80, 84)])
    for share, alternatives in ((0.02, 2), (0.06, 1)):
        (rule,) = mined(table, algorithm, then=["kind=yes"], or_left=2, or_support=share).rules
        assert len(rule.antecedent) == alternatives


def test_then_takes_alternatives_too(algorithm):
    bands = [(5, 30), (80, 90)]
    table = banded(bands)
    (rule,) = mined(table, algorithm, if_=["kind=yes"], or_right=3, objective="leverage").rules
    assert spans(rule.consequent) == pytest.approx(np.array(bands), abs=1)
    assert rule.counts == naive_counts(table, rule)


def test_with_or_on_both_sides_every_alternative_is_needed_and_the_thresholds_hold(algorithm):
    table = awkward_table(rows=200)
    rules = mined(table, algorithm, or_left=2, or_right=2, max_numeric=2, budget=400_000).rules
    assert any(len(rule.antecedent) > 1 for rule in rules)
    for rule in rules:
        assert rule.counts == naive_counts(table, rule)
        assert rule.counts.both >= max(20, 0.6 * rule.counts.antecedent - 1e-9)
        for at, side in enumerate(rule.key):
            for fewer in combinations(side, len(side) - 1) if len(side) > 1 else ():
                _, left, right = rule_rows(table, fewer, rule.key[1 - at])
                assert np.count_nonzero(left & right) < rule.counts.both


def test_further_rules_of_a_template_cover_other_rows_and_have_their_own_counts(algorithm):
    table = banded()
    rules = mined(table, algorithm, then=["kind=yes"], rules_per_template=5).rules
    found = np.concatenate([spans(rule.antecedent) for rule in rules])
    assert np.sort(found, axis=0) == pytest.approx(np.array(BANDS), abs=1)
    assert [rule.counts for rule in rules] == [naive_counts(table, rule) for rule in rules]
    assert [rule.optimal for rule in rules] == [algorithm == "exact", False]


def test_further_rules_share_at_most_half_of_their_rows_with_a_better_one(algorithm):
    table = awkward_table()
    settings = {"rules_per_template": 10, "min_support": 0.03, "min_numeric": 2}
    rules = mined(table, algorithm, ["tied"], ["tiny"], objective="gain", **settings).rules
    assert len(rules) > 1
    for one, other in combinations([covered(table, rule) for rule in rules], 2):
        assert np.count_nonzero(one & other) <= max(one.sum(), other.sum()) / 2
