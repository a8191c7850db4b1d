import math

import pytest

from narm_core.rules.measures import MEASURES, sorted_by
from narm_core.rules.rule import Counts, Rule
from narm_core.rules.thresholds import meets

# 200 rows, of which 100 are judged: 30 meet both sides, 10 only If, 20 only Then, 40 neither.
COUNTS = Counts(rows=100, antecedent=40, consequent=50, both=30, total=200)
BY_HAND = {
    "support": 0.15,
    "confidence": 0.75,
    "lift": 1.5,
    "leverage": 0.05,
    "certainty_factor": 0.5,
    "accuracy": 0.35,
    "conviction": 2.0,
    "gain": 0.25,
    "coverage": 0.2,
    "then_support": 0.25,
    "if_only_support": 0.05,
    "then_only_support": 0.1,
    "neither_support": 0.2,
    "otherwise_confidence": 1 / 3,
    "reverse_confidence": 0.6,
    "reverse_otherwise_confidence": 0.2,
    "equivalence": 0.7,
    "interestingness": 0.75 * 0.6 * 0.85,
    "risk_ratio": 2.25,
    "odds_ratio": 6.0,
    "risk_difference": 5 / 12,
    "sensitivity": 0.6,
    "specificity": 0.8,
}


@pytest.mark.parametrize("name", MEASURES)
def test_each_measure_equals_its_worked_value(name):
    assert MEASURES[name].of(COUNTS) == pytest.approx(BY_HAND[name])


def test_certainty_factor_is_scaled_by_the_base_rate_when_negative():
    assert MEASURES["certainty_factor"].of(Counts(100, 40, 80, 24, 100)) == pytest.approx(-0.25)
    assert MEASURES["certainty_factor"].of(Counts(100, 40, 100, 40, 100)) == 0


def test_undefined_measures_are_shown_as_such():
    confidence, conviction = MEASURES["confidence"], MEASURES["conviction"]
    assert math.isnan(confidence.of(Counts(10, 0, 5, 0, 10)))
    assert confidence.format(math.nan) == "–"
    assert conviction.format(conviction.of(Counts(10, 5, 5, 5, 10))) == "∞"


def test_rounding_never_claims_certainty():
    shown = [MEASURES["confidence"].format(share) for share in (1 / 11, 0.9999, 1)]
    assert shown == ["9.1%", "99.990%", "100.0%"]


def test_a_rule_exactly_on_a_threshold_is_kept():
    assert meets(Counts(25, 25, 7, 7, 25), 0.28, 0.28)
    assert not meets(Counts(25, 25, 6, 6, 25), 0.28, 0)
    assert not meets(Counts(25, 25, 6, 6, 25), 0, 0.28)


def test_a_rule_without_rows_meets_no_threshold():
    assert not meets(Counts(2, 1, 1, 0, 2), 0, 0)


def test_sorting_is_best_first_with_undefined_values_last():
    none, weak, strong = (Rule((), (), Counts(9, n, 5, b, 9)) for n, b in ((0, 0), (4, 1), (4, 3)))
    assert sorted_by([none, weak, strong], "confidence") == [strong, weak, none]
