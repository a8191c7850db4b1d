"""Runs over many templates: categorical rules, fixed bounds, the budget and the count of work."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.algorithms.estimate import estimated_seconds
from narm_core.conditions import Interval, Item
from narm_core.counting import subset_index
from narm_core.mining import finish, mine_steps, prepare
from narm_core.rules.rule import Rule
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme
from tests.core.algorithms.template_search.helpers import TEMPLATE_ALGORITHMS, mined
from tests.support import awkward_table, naive_counts, table_of


def categorical_table(seed):
    rng = np.random.default_rng(seed)
    labels = np.array(["p", "q", "r", None])
    return table_of(**{name: rng.choice(labels, 40, p=[0.55, 0.3, 0.1, 0.05]) for name in "abcd"})


def every_categorical_rule(table):
    for size in (2, 3):
        for columns in combinations(table.columns, size):
            for items in product(*([Item(c.name, v) for v in c.labels] for c in columns)):
                for left in (part for n in range(1, size) for part in combinations(items, n)):
                    right = tuple(item for item in items if item not in left)
                    yield Rule((left,), (right,), None)


def said(rule):
    return tuple(frozenset(side[0]) for side in rule.key)


@given(st.integers(0, 10_000), st.sampled_from([0, 2, 7]), st.sampled_from([0, 5, 6]))
def test_categorical_rules_are_complete_above_the_thresholds(seed, fewest, tenths):
    table, expected = categorical_table(seed), {}
    for rule in every_categorical_rule(table):
        counts = _, antecedent, _, both, _ = naive_counts(table, rule)
        if both >= max(fewest, 1) and 10 * both >= tenths * antecedent:
            expected[said(rule)] = counts
    thresholds = {"min_support": fewest / 40, "min_confidence": tenths / 10}
    rules = mined(table, "genetic", min_numeric=0, **thresholds).rules
    assert len(rules) == len(expected)
    assert {said(rule): rule.counts for rule in rules} == expected


def test_categorical_mixed_and_numeric_rules_come_from_one_run():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    table = table_of(x=x, y=-x, a=np.where(x > 0, "p", "q"), b=np.where(x > 0.3, "r", "s"))
    kinds = {
        frozenset(map(type, rule.conditions))
        for rule in mined(table, "annealing", min_numeric=0).rules
    }
    assert kinds == {frozenset(k) for k in ([Item], [Interval], [Item, Interval])}


@pytest.mark.parametrize("algorithm", TEMPLATE_ALGORITHMS)
def test_fixed_bounds_are_kept_on_either_side_while_the_rest_is_searched(algorithm):
    table = awkward_table()
    rules = mined(table, algorithm, ["gappy>=0.25", "tiny"], ["tied=0..9"], min_numeric=0).rules
    assert len(rules) == 3
    for rule in rules:
        assert rule.consequent == ((Interval("tied", 0, 9),),)
        assert all(
            c == Interval("gappy", 0.25, None) for c in rule.conditions if c.column == "gappy"
        )
        assert rule.counts == naive_counts(table, rule)


@pytest.mark.parametrize("algorithm", ["vmo", "genetic", "annealing"])
@pytest.mark.parametrize("budget", [7, 1001, 50_003])
def test_a_budget_is_spent_exactly(algorithm, budget):
    result = mined(awkward_table(), algorithm, then=["kind=high"], budget=budget)
    assert result.evaluations == budget
    assert any("untried" in note for note in result.notes) == (budget < result.templates)


@pytest.mark.parametrize(
    ("algorithm", "parameters", "evaluations"),
    [
        ("annealing", {}, 4 * 1001),
        ("genetic", {"mutation": 0, "renew_copies": False}, 250 + 100 * 125),
        ("genetic", {"mutation": 1}, 250 + 100 * 250),
    ],
)
def test_only_candidates_that_were_scored_count(algorithm, parameters, evaluations):
    result = mined(awkward_table(), algorithm, ["tiny"], ["kind=high"], parameters=parameters)
    assert result.evaluations == evaluations


def test_a_templates_rule_does_not_depend_on_the_other_templates():
    table = awkward_table()
    (alone,) = mined(table, "annealing", ["tiny", "gappy"], ["kind=low"], min_numeric=2).rules
    assert alone.key in {rule.key for rule in mined(table, "annealing", then=["kind"]).rules}


def test_a_stop_while_the_index_is_built_leaves_it_unused(monkeypatch):
    job = prepare(awkward_table(), Scheme(), Settings("exact", min_numeric=3), threads=1)
    added = []
    monkeypatch.setattr(subset_index, "_add_column", lambda *_: added.append(job.stop.request()))
    result = finish(mine_steps(job))
    assert (len(added), result.evaluations, result.rules, result.stopped) == (1, 0, (), True)


def test_the_estimate_grows_with_the_work_and_falls_with_threads():
    def seconds(algorithm="vmo", rows=300, templates=100, threads=1, **settings):
        job = prepare(
            awkward_table(rows=rows), Scheme(), Settings(algorithm, **settings), threads=threads
        )
        return estimated_seconds(job, templates)

    assert seconds(templates=0) == 0
    assert seconds(templates=200) == 2 * seconds() == 4 * seconds(threads=2)
    assert seconds(max_numeric=0) < seconds("annealing") < seconds() < seconds(rows=50_000)
    assert seconds() < min(seconds(or_left=2), seconds(parameters={"iterations": 1200}))
