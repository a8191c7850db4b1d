"""Where a range ends, and which values a set names."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import synthetic
from narm_core.conditions import DatePart, Interval
from narm_core.reading.frames import from_frame
from narm_core.rules.text import side_text
from tests.core.algorithms.auto.helpers import (
    drawn,
    first_condition,
    mine,
    noise,
    texts,
    thens,
)


def moments(rng, rows, days):
    return pd.to_datetime("2022-01-01") + pd.to_timedelta(rng.integers(0, days * 86_400, rows), "s")


def towns(codes):
    return np.array([a + b for a in "BDFHKLMN" for b in "aeiouyæøåä"])[codes]


def test_a_spell_begins_with_a_day_and_not_at_an_hour(rng):
    at = moments(rng, 5000, 700)
    y = drawn(rng, np.where(at >= "2023-03-14 13:27", 0.99, 0.01))
    assert first_condition(mine({"at": at, "y": y}, then="y", independent=True)).low % 86_400 == 0


def test_a_value_is_shown_as_it_is_or_with_digits_enough_to_know_it(rng):
    dose = rng.choice([1 / 3, 2.49, 5], 900)
    rules = mine({"dose": dose, "y": dose + rng.normal(size=900)}, then="y")
    ends = {
        end for head in rules for r in (head, *head.folded) for end in r.antecedent[0][0].bounds
    }
    assert ends - {None}
    assert all(
        min(abs(end / value - 1) for value in (1 / 3, 2.49, 5)) < 0.01 for end in ends - {None}
    )


def test_a_third_is_not_shown_as_another_number(rng):
    dose = rng.choice([0, 1 / 3, 2 / 3, 1], 900)
    rules = mine({"dose": dose, "y": drawn(rng, np.where(dose > 0.5, 0.7, 0.1))}, then="y")
    assert first_condition(rules).low == pytest.approx(2 / 3, rel=0.01)


def test_no_second_bound_trims_a_few_rows_of_a_long_table(rng):
    x = rng.random(20_000)
    y = drawn(rng, np.where((x > 0.6) & (x < 0.992), 0.9, 0.1))
    assert first_condition(mine({"x": x, "y": y}, then="y")).high is None


def test_the_halves_of_a_number_share_one_round_cut(rng):
    a = rng.random(2000) < 0.5
    y = (100 + 10 * (a - 0.5) + rng.normal(0, 10, 2000)).round(1)
    rules = [mine({"a": a, "y": y}, then="y", toward=way)[0] for way in ("high", "low")]
    assert {side_text(rule.consequent) for rule in rules} == {"y ≥ 100", "y ≤ 100"}


def test_the_halves_of_a_count_share_no_rows(rng):
    a = rng.random(2000) < 0.5
    columns = {"a": a, "y": rng.poisson(4 + 2 * a)}
    rules = [mine(columns, then="y", toward=way)[0] for way in ("high", "low")]
    assert sum(rule.counts.consequent for rule in rules) == 2000


def test_a_conclusion_is_cut_at_a_round_number(rng):
    y = rng.uniform(0, 100, 20_000)
    rules = mine({"a": drawn(rng, np.where(y > 70.3, 0.8, 0.1)), "y": y})
    every = [rule for head in rules for rule in (head, *head.folded)]
    assert {side_text(r.consequent) for r in every if thens([r]) == ["y"]} <= {"y ≥ 70", "y ≤ 70"}


def test_a_thin_tail_is_found(rng):
    x = rng.normal(size=6000)
    rules = mine(
        {"x": x, "y": drawn(rng, np.where(x > 2.6, 0.9, 0.2))} | noise(rng, 6000, 3), then="y"
    )
    assert first_condition(rules).low == pytest.approx(2.6, abs=0.1)


def test_one_rare_value_among_a_few_is_found(rng):
    for x in rng.choice(12, (8, 1000), p=[0.098] * 5 + [0.01, 0.01] + [0.098] * 5):
        assert (
            texts(mine({"x": x, "y": drawn(rng, np.where(x == 6, 1, 0.03))}, then="y"))[0]
            == "x = 6"
        )


def test_a_few_months_are_told_by_their_dates(rng):
    at = moments(rng, 1500, 120).normalize()
    y = drawn(rng, np.where(at >= "2022-04-01", 0.7, 0.2))
    assert isinstance(
        first_condition(mine({"at": at, "y": y}, then="y", independent=True)), Interval
    )


def test_the_last_of_two_numbers_is_named_and_not_made_a_bound(rng):
    a = rng.integers(0, 3, 500)
    assert texts(mine({"a": a, "y": drawn(rng, 0.1 + 0.5 * (a == 2))}, then="y")) == ["a = 2"]


def test_a_time_of_day_is_told_by_its_hours(rng):
    minute = rng.integers(0, 1440, 2000)
    clock = [f"{m // 60:02}:{m % 60:02}" for m in minute]
    rules = mine({"at": clock, "y": drawn(rng, np.where(minute >= 17.5 * 60, 0.8, 0.1))}, then="y")
    assert all(isinstance(c, DatePart) for rule in rules for c in rule.antecedent[0])


def test_values_that_add_next_to_nothing_do_not_lengthen_a_set(rng):
    town = np.where(
        rng.random(20_000) < 0.98, rng.integers(0, 8, 20_000), rng.integers(8, 20, 20_000)
    )
    rules = mine(
        {"town": towns(town), "y": drawn(rng, np.where((town < 2) | (town > 13), 0.8, 0.1))},
        then="y",
    )
    assert len(first_condition(rules).labels) == 2


def test_a_value_that_the_other_conditions_rule_out_is_not_named(rng):
    town = rng.integers(0, 10, 3000)
    a = (rng.random(3000) < 0.5) & (town < 9)
    y = drawn(rng, np.where(a & (town > 2), 0.8, 0.05))
    rules = mine({"a": a, "town": towns(town), "y": y}, then="y", independent=True)
    assert texts(rules)[0] == "a = yes and town is not in {Ba, Be, Bi}"


def test_rare_values_are_not_named_by_luck(rng):
    town = np.where(rng.random(1000) < 0.8, rng.integers(0, 12, 1000), rng.integers(12, 60, 1000))
    rules = mine({"town": towns(town), "y": drawn(rng, np.where(town < 4, 0.45, 0.1))}, then="y")
    assert set(first_condition(rules).labels) == set(towns(np.arange(4)))


def test_a_set_names_no_value_of_which_it_is_untrue(rng):
    town = rng.integers(0, 12, 4000)
    a = drawn(rng, np.where(town == 3, 0.02, 0.6))
    y = 3 * a + (town < 4) + rng.normal(size=4000)
    rules = mine({"a": a, "town": towns(town), "y": y}, then="y", independent=True)
    assert y[town == 3].mean() < y.mean()
    assert "town in {Ba, Be, Bi}" in texts(rules)


def test_a_set_is_chosen_again_once_the_other_conditions_are_known(rng):
    town, a = rng.integers(0, 30, 4000), rng.random(4000) < 0.3
    y = drawn(rng, np.where(a & (town < 10), 0.95, 0.3) + 0.3 * (~a & (town > 26)))
    rules = mine({"town": towns(town), "a": a, "y": y}, then="y", require="town", independent=True)
    assert set(first_condition(rules).labels) == set(towns(np.arange(10)))


def test_no_second_bound_cuts_off_a_few_rows_by_luck(rng):
    for x, w in rng.normal(size=(8, 2, 600)):
        y = drawn(rng, np.where((x > -0.5) & (w > 0), 0.55, 0.2))
        rules = mine({"x": x, "w": w, "y": y}, then="y")
        assert rules
        assert all(None in c.bounds for rule in rules for c in rule.antecedent[0])


@pytest.mark.parametrize("seed", [101, 103])
def test_the_edge_of_a_group_that_holds_a_rare_class_is_drawn_tight(seed):
    truth = synthetic.rare_class(np.random.default_rng(seed), noise=2)
    assert truth.overlap(from_frame(truth.frame), [mine(truth.frame, then="y")[0].key]) >= 0.93
