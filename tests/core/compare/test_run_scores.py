import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.compare.curves import Box, convergence
from narm_core.compare.metrics import STATISTICS, Spread
from narm_core.compare.optimum import proved_optima, share_of_optimum
from narm_core.compare.run_scores import interval_width, recovery, rows_covered, score
from narm_core.conditions import Interval, Item
from narm_core.results import CurvePoint, Result
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Evidence, Rule
from narm_core.settings import Settings
from narm_core.stopping import Stop
from tests.support import table_of

TABLE = table_of(x=np.arange(11.0), y=np.arange(11.0)[::-1], k=list("aaaaabbbbbb"))
IS_A, IS_B = Item("k", "a"), Item("k", "b")


def rule(left, right, table=TABLE, **extras):
    key = (((left,),), ((right,),))
    return Rule(*key, count_rule(table, *key), **extras)


def x_in(low, high):
    return Interval("x", low, high)


def test_scores_of_two_rules_worked_by_hand():
    rules = (
        rule(x_in(0, 4), IS_A, evidence=Evidence("supported", "", 0, 0, 1)),
        rule(x_in(3, 6), IS_B, evidence=Evidence("chance", "", 1, 0, 1)),
    )
    result = Result(Settings(), rules, evaluations=70, search_seconds=0.5)
    scores = score(TABLE, result, [rules[1]], Stop())
    assert scores == pytest.approx(
        {
            "rules": 2,
            "recovery": 1,
            "top_recovery": 1,
            "supported": 0.5,
            "support": (5 + 2) / 22,
            "confidence": 0.75,
            "lift": (11 / 5 + 11 / 12) / 2,
            "leverage": (5 - 25 / 11 + 2 - 24 / 11) / 22,
            "accuracy": (11 + 5) / 22,
            "certainty_factor": (1 - 1 / 12) / 2,
            "width": 0.35,
            "covered": 7 / 11,
            "evaluations": 70,
            "seconds": 0.5,
        }
    )


def test_a_run_without_rules_has_no_measures_and_recovers_nothing():
    scores = score(TABLE, Result(Settings(), ()), [rule(x_in(0, 4), IS_A)], Stop())
    assert (scores["rules"], scores["covered"], scores["recovery"]) == (0, 0, 0)
    assert all(math.isnan(scores[name]) for name in ("support", "lift", "width", "supported"))


@pytest.mark.parametrize(
    ("bounds", "width"), [((2, 7), 0.5), ((None, 3), 0.3), ((8, None), 0.2), ((-50, 50), 1)]
)
def test_width_ends_at_the_columns_range(bounds, width):
    assert interval_width(TABLE, rule(x_in(*bounds), IS_A)) == pytest.approx(width)


@given(st.integers(0, 1000))
def test_rows_covered_equals_a_union_of_sets(seed):
    random = np.random.default_rng(seed)
    x, y = np.where(random.random((2, 80)) < 0.1, np.nan, random.integers(0, 10, (2, 80)))
    table = table_of(x=x, y=y)
    boxes = np.sort(random.integers(-3, 13, (8, 2, 2))).tolist()
    rules = [rule(x_in(*across), Interval("y", *up), table) for across, up in boxes]
    expected = {
        row
        for (left, right), (bottom, top) in boxes
        for row in range(80)
        if left <= x[row] <= right and bottom <= y[row] <= top
    }
    assert rows_covered(table, rules, Stop()) == len(expected)


def test_recovery_is_the_overlap_of_the_nearest_rule_with_the_same_conclusion():
    truth = [rule(x_in(0, 4), IS_A), rule(x_in(5, 10), IS_B)]
    found = [rule(x_in(0, 9), IS_A), rule(x_in(1, 5), IS_A), rule(IS_B, x_in(5, 10))]
    assert recovery(TABLE, truth, found, Stop()) == pytest.approx((4 / 6 + 0) / 2)


def test_a_numeric_conclusion_must_overlap_too():
    truth = [rule(x_in(0, 4), Interval("y", 6, 10))]
    found = [rule(x_in(0, 4), Interval("y", 1, 10))]
    assert recovery(TABLE, truth, found, Stop()) == 0.5


def test_a_rule_far_down_the_list_is_not_in_the_top_recovery():
    truth = rule(x_in(0, 4), IS_A)
    result = Result(Settings(), (rule(x_in(5, 10), IS_B),) * 10 + (truth,))
    scores = score(TABLE, result, [truth], Stop())
    assert (scores["recovery"], scores["top_recovery"]) == (1, 0)


def test_only_proved_templates_count_and_a_missed_one_is_zero():
    exact = [
        rule(x_in(0, 4), IS_A, fitness=0.4, optimal=True),
        rule(x_in(5, 10), IS_B, fitness=0.2, optimal=True),
        rule(IS_A, x_in(0, 4), fitness=0.9),
    ]
    found = [rule(x_in(0, 3), IS_A, fitness=0.3), rule(IS_A, x_in(0, 4), fitness=0.9)]
    assert share_of_optimum(found, proved_optima(exact)) == pytest.approx((0.75 + 0) / 2)
    assert math.isnan(share_of_optimum(found, proved_optima(exact[2:])))


def test_spread_skips_undefined_values_and_equal_values_have_none():
    assert Spread.of([1, math.nan, 2, 6]) == pytest.approx((3, statistics.stdev([1, 2, 6])))
    assert Spread.of([0.1] * 3) == (0.1, 0)
    assert STATISTICS["support"].format_spread(Spread.of([0.25, 0.35])) == "30.0% ± 7.1"
    assert STATISTICS["lift"].format_spread(Spread.of([2])) == "2.00"
    assert STATISTICS["lift"].format_spread(Spread.of([])) == "–"


def test_a_short_run_keeps_its_last_value_in_the_convergence_band():
    short = [CurvePoint(10, 1, 0), CurvePoint(20, 2, 0)]
    long = [CurvePoint(5, 3, 0), CurvePoint(10, 2, 0), CurvePoint(1000, 6, 0)]
    band = convergence([short, long, []], scaled=False)
    assert [line[0] for line in band] == pytest.approx([10, 2, 1, 3])
    assert [line[-1] for line in band] == pytest.approx([1000, 4, 2, 6])
    assert set(band.mean) == {2, 2.5, 4}
    assert convergence([short, long], scaled=True).mean[[0, -1]] == pytest.approx([0, 1])
    assert convergence([[]], scaled=False) is None


def test_whiskers_leave_out_a_far_value():
    assert Box.of([1, 2, 3, 4, 100]) == (1, 2, 3, 4, 4)
    assert Box.of([7]) == (7,) * 5
