"""What every algorithm that finds bounds must do. Apriori has its brute-force twin instead."""

import numpy as np
import pytest

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.conditions import Interval, Item
from narm_core.errors import InputError
from narm_core.mining import finish, mine_steps, mine_table, prepare
from narm_core.rules.rule import columns_of, conditions_of
from narm_core.settings import Settings
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme, explaining
from tests.support import awkward_table, naive_counts, table_of

pytestmark = pytest.mark.parametrize(
    "name", [name for name, algorithm in ALGORITHMS.items() if algorithm.group != "items"]
)

TABLE = awkward_table()
BUDGET = 60_000
RECOUNTED = 40


def short(name, **changes):
    return Settings(name, budget=None if name == "auto" else BUDGET, **changes)


def check_counts(table, rules):
    for rule in rules[:: max(1, len(rules) // RECOUNTED)]:
        assert rule.counts == naive_counts(table, rule)


def test_rules_are_distinct_counted_rightly_and_judged(name):
    result = mine_table(TABLE, Scheme(), short(name))
    assert result.rules
    assert len({rule.key for rule in result.rules}) == len(result.rules)
    check_counts(TABLE, result.rules)
    for rule in result.rules:
        assert rule.counts.both > 0
        assert not set(columns_of(rule.antecedent)) & set(columns_of(rule.consequent))
        assert 0 <= rule.evidence.p_value <= 1
        confidence = rule.counts.both / rule.counts.antecedent
        assert rule.evidence.confidence_low <= confidence <= rule.evidence.confidence_high
    assert result.evaluations > 0
    assert result.curve


def test_a_constant_column_is_left_out_and_the_user_is_told(name):
    result = mine_table(TABLE, Scheme(), short(name))
    assert all(c.column != "constant" for rule in result.rules for c in rule.conditions)
    assert any("constant" in note for note in result.notes)


def test_one_seed_gives_one_result_on_any_number_of_threads(name):
    one, three = (mine_table(TABLE, Scheme(), short(name, seed=5), threads=n) for n in (1, 3))
    assert (one.rules, one.evaluations) == (three.rules, three.evaluations)


def test_thresholds_are_obeyed(name):
    result = mine_table(
        TABLE, explaining("kind"), short(name, min_support=0.04, min_confidence=0.8)
    )
    assert result.rules
    for rule in result.rules:
        assert rule.counts.both >= 12
        assert 5 * rule.counts.both >= 4 * rule.counts.antecedent


def test_positions_requirements_and_size_limits_are_obeyed(name):
    scheme = Scheme(
        {
            "kind": ColumnScheme(Placement("nowhere"), {"high": Placement("right")}),
            "gappy": ColumnScheme(Placement("left", required=True)),
            "tiny": ColumnScheme(Placement("nowhere")),
        },
        others="left",
        max_left=2,
    )
    rules = mine_table(TABLE, scheme, short(name)).rules
    assert rules
    for rule in rules:
        assert rule.consequent == ((Item("kind", "high"),),)
        assert "gappy" in columns_of(rule.antecedent)
        assert "tiny" not in columns_of(rule.antecedent)
        assert all(len(alternative) <= 2 for alternative in rule.antecedent)


def test_one_condition_a_side_is_accepted(name):
    rules = mine_table(TABLE, Scheme(max_left=1, max_right=1), short(name)).rules
    assert rules
    assert all(len(columns_of(side)) == 1 for rule in rules for side in rule.key)


def test_a_fixed_bound_is_used_as_given(name):
    fixed = Interval("tied", 1.0, None)
    scheme = Scheme({"tied": ColumnScheme(Placement("right"), fixed=fixed)}, others="left")
    rules = mine_table(TABLE, scheme, short(name, min_confidence=0.3)).rules
    assert rules
    assert all(conditions_of(rule.consequent) == (fixed,) for rule in rules)
    check_counts(TABLE, rules)


def test_the_numeric_range_is_obeyed(name):
    rules = mine_table(TABLE, Scheme(), short(name, min_numeric=2, max_numeric=2)).rules
    assert rules
    for rule in rules:
        assert len({c.column for c in rule.conditions if isinstance(c, Interval)}) == 2


def test_stop_ends_the_run_early_with_right_counts(name):
    table = awkward_table(rows=3000)
    job = prepare(table, Scheme(), Settings(name, budget=None if name == "auto" else 10**9))
    if name == "auto":
        job.stop.request()
    result = finish(mine_steps(job), lambda _: job.stop.request())
    assert result.stopped
    assert result.evaluations < 10**9
    check_counts(table, result.rules[:5])


def test_one_row_gets_a_message(name):
    with pytest.raises(InputError, match="two usable columns"):
        mine_table(table_of(a=[1.5], b=[2.5]), Scheme(), short(name))


@pytest.mark.parametrize(
    "columns",
    [
        {"a": [1.5, 0.5], "b": [0.5, 1.5]},
        {"a": [1.5, 2.5, np.nan, np.nan], "b": [np.nan, np.nan, 1.5, 2.5]},
        {"a": [-1e150, 0.5, 1e150], "b": [5e-324, 1e-320, 0.0]},
    ],
    ids=["two rows", "never known together", "extreme values"],
)
def test_tiny_tables_give_no_empty_or_miscounted_rule(name, columns):
    table = table_of(**columns)
    result = mine_table(table, Scheme(), short(name, min_support=0.0))
    assert not result.stopped
    assert all(rule.counts.both > 0 for rule in result.rules)
    assert all(np.isfinite(rule.fitness or 0) for rule in result.rules)
    check_counts(table, result.rules)


def test_the_declaration_is_complete(name):
    algorithm = ALGORITHMS[name]
    assert algorithm.advice
    assert algorithm.citation
    for parameter in algorithm.parameters:
        assert parameter.help
        assert parameter.checked(str(parameter.default)) == parameter.default
    with pytest.raises(InputError, match="It takes"):
        algorithm.resolve(Settings(name, objective="fame"))
