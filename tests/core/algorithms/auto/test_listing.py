"""Which rules Auto finds and lists, and which it does not."""

import numpy as np
import pandas as pd
import pytest

from narm_core.rules.text import side_text
from tests.core.algorithms.auto.helpers import (
    drawn,
    ifs,
    links,
    mine,
    noise,
    texts,
    thens,
)


def test_two_numbers_that_are_asked_about_each_keep_one_cut(rng):
    x = rng.normal(size=2000)
    columns = {"x": x, "y": x + rng.normal(size=2000), "z": x + rng.normal(size=2000)}
    rules = mine(columns, then=["y", "z"])
    assert sorted(thens(rules)) == ["y", "z"]
    assert len({end for r in rules for end in r.consequent[0][0].bounds} - {None}) <= 2


def test_the_parts_of_a_total_get_only_a_few_rules(rng):
    food, rent = rng.integers(0, 100, (2, 2000))
    assert 1 <= len(mine({"food": food, "rent": rent, "total": food + rent}, then="total")) <= 3


def test_a_small_budget_goes_to_a_few_conclusions_rather_than_to_none(rng):
    base = rng.normal(size=(500, 20))
    frame = pd.DataFrame(np.hstack([base, base + rng.normal(size=base.shape)])).add_prefix("x")
    assert mine(frame, budget=1200)


def test_a_small_budget_still_tries_the_last_column(rng):
    cause = rng.normal(size=400)
    effects = {name: values + 0.4 * cause for name, values in noise(rng, 400, 39).items()}
    assert {"cause"} in ifs(mine(effects | {"cause": cause}, budget=30_000))


def test_the_inputs_of_a_formula_do_not_hide_its_other_causes(rng):
    size, price = rng.lognormal(0, 0.5, (2, 1500))
    town = rng.random(1500) < 0.5
    columns = {
        "size": size,
        "price": price * (1 + 0.3 * town),
        "town": town,
        "other": rng.normal(size=1500),
    }
    rules = mine(columns, compute={"each": "round(price / size)"})
    assert {"town", "each"} in links(rules)


def test_a_series_is_explained_by_its_calendar_and_its_periods(rng):
    day = pd.date_range("2010-01-01", periods=3000)
    level = 3 * (day.day_of_week < 5) + 2 * np.sin(np.arange(3000) / 300) + rng.normal(0, 0.3, 3000)
    rules = mine({"day": day, "y": level}, then="y")
    assert texts(rules)[0].startswith("weekday of day")
    assert any(text.startswith("day ") for text in texts([*rules, *rules.uncertain]))


def test_what_a_rule_adds_is_judged_on_what_the_rows_are_worth(rng):
    unit, cause = np.repeat(np.arange(120), 20), rng.random(120) < 0.5
    like = {f"like{n}": (cause ^ (rng.random(120) < 0.1))[unit] for n in range(6)}
    y = (2.5 * cause + rng.normal(size=120))[unit] + rng.normal(0, 0.3, 2400)
    columns = {"unit": unit, "cause": cause[unit], "y": y} | like
    assert ifs(mine(columns, then="y", unit="unit", if_=["cause", *like])) == [{"cause"}]


def test_a_supported_rule_is_found_behind_an_uncertain_one(rng):
    walks = rng.normal(size=(7, 1000)).cumsum(axis=1)
    dose = rng.random(1000) < 0.5
    y = walks[0] / walks[0].std() + 0.3 * dose
    columns = {f"walk{n}": walks[n] for n in range(1, 7)} | {"dose": dose, "y": y}
    assert {"dose"} in ifs(mine(columns, then="y"))


def test_unasked_a_slope_is_one_gradual_rule(rng):
    x = rng.normal(size=10_000)
    (rule,) = mine({"x": x, "y": x + rng.normal(0, 0.8, 10_000)})
    assert rule.trend


def test_unasked_one_conclusion_gets_at_most_eight_rules(rng):
    flags = rng.permutation(4000) // 50 == np.arange(12)[:, None]
    causes = {f"cause{number}": flag for number, flag in enumerate(flags)}
    columns = causes | {"y": flags.any(0)} | noise(rng, 4000, 3)
    assert len(mine(columns, if_=list(causes))) == 8


def test_a_strong_slope_is_spared_the_search_for_middle_values(rng):
    x = rng.normal(size=3000)
    columns = noise(rng, 3000, 5) | {"x": x > 0}
    sloping, level = (
        mine(columns | {"y": rng.normal(size=3000) + rise * (x > 0)}, then="y").run.result
        for rise in (3, 0.5)
    )
    assert sloping.evaluations < 0.9 * level.evaluations


def test_where_nothing_is_found_only_the_nearest_misses_are_judged(rng):
    result = mine(noise(rng, 2000, 30), then="noise0").run.result
    assert not result.rules
    assert 1 <= len(result.set_aside) <= 3


def test_a_cause_of_high_values_leads_a_weaker_cause_of_middle_ones(rng):
    a, b = rng.random(3000) < 0.4, rng.random(3000) < 0.04
    y = np.where(b, rng.normal(0.2, 0.3, 3000), 0.6 * a + rng.normal(size=3000))
    assert ifs(mine({"a": a, "b": b, "y": y}, then="y"))[0] == {"a"}


def test_a_group_that_crowds_the_very_middle_is_found(rng):
    a = rng.random(2000) < 0.3
    y = np.where(a, rng.normal(0, 0.15, 2000), rng.normal(size=2000))
    rule, *_ = mine({"a": a, "y": y} | noise(rng, 2000, 4), then="y")
    assert ifs([rule]) == [{"a"}]
    assert None not in rule.consequent[0][0].bounds


def test_a_middle_range_stays_beside_rules_for_high_values(rng):
    a, b, c = rng.random((3, 3000)) < 0.3
    y = np.where(a, rng.normal(0.3, 0.15, 3000), 0.5 * b + 0.5 * c + rng.normal(size=3000))
    rules = mine({"a": a, "b": b, "c": c, "y": y}, then="y")
    assert len(rules) > 1
    assert any(None not in rule.consequent[0][0].bounds for rule in rules)


def test_an_or_must_add_the_rows_that_the_user_asks_for(rng):
    x = rng.uniform(0, 100, 2000)
    columns = {"x": x, "y": ((x >= 10) & (x < 40)) | ((x >= 70) & (x < 75))}
    rules = mine(columns, then="y=yes", or_left=1, or_support=0.1)
    assert [len(rule.antecedent) for rule in rules] == [1, 1]


def test_a_cross_of_two_narrow_bands_is_found(rng):
    a, b = rng.random((2, 1500))
    y = drawn(rng, np.where((abs(a - 0.5) < 0.25) == (abs(b - 0.5) < 0.25), 0.8, 0.2))
    assert ifs(mine({"a": a, "b": b, "y": y} | noise(rng, 1500, 30), then="y"))[:1] == [{"a", "b"}]


def test_two_categories_that_matter_only_together_are_found(rng):
    a, b = rng.random((2, 2000)) < 0.5
    rules = mine(
        {"a": a, "b": b, "y": drawn(rng, np.where(a == b, 0.8, 0.2))} | noise(rng, 2000, 25),
        then="y",
    )
    assert ifs(rules)[:1] == [{"a", "b"}]


def test_a_rare_class_of_a_long_table_gets_its_rule(rng):
    x, w = rng.random((2, 150_000))
    inside = (x > 0.9) & (w < 0.1)
    rules = mine(
        {"x": x, "w": w, "y": drawn(rng, np.where(inside, 0.015, 0.0001))}, then="y", effort="quick"
    )
    assert ifs(rules)[:1] == [{"x", "w"}]


def test_no_rule_rests_on_a_sliver_of_its_conclusion(rng):
    a = np.arange(20_000) < 12
    y = a | (rng.random(20_000) < 0.25)
    frame = pd.DataFrame({"a": a, "y": y, "x": rng.random(20_000)}).sample(frac=1, random_state=rng)
    assert not mine(frame, then="y")


def test_no_rule_rests_on_two_rows(rng):
    place = rng.permutation(5000)
    assert not mine({"a": place < 2, "y": place < 4}, then="y=yes")
    assert mine({"a": place < 3, "y": place < 4}, then="y=yes")


def test_a_minimum_confidence_is_met_on_a_table_too_long_to_fit_whole(rng):
    x = rng.random(210_000)
    columns = {"x": x, "y": drawn(rng, x)}
    assert all(
        mine(columns, then="y=yes", min_confidence=least, effort="quick")
        for least in (0.8, 0.85, 0.9, 0.95)
    )


def test_a_minimum_confidence_that_only_two_conditions_reach_is_reached(rng):
    flags = rng.random((4, 4000)) < 0.5
    columns = dict(zip("abcd", flags, strict=True)) | {"y": drawn(rng, 0.04 + 0.23 * flags.sum(0))}
    assert ifs(mine(columns, then="y=yes", min_confidence=0.9)) == [set("abcd")]


def test_a_rule_on_what_is_ticked_leads_its_mirror_image(rng):
    tea = rng.random(2000) < 0.4
    rules = mine({"tea": np.where(tea, "x", None), "y": rng.normal(size=2000) - tea}, then="y")
    assert rules[0].counts.antecedent == tea.sum()


def test_of_a_group_and_its_mirror_image_the_exception_is_listed(rng):
    a = rng.random(2000) < 0.2
    assert texts(mine({"a": a, "y": rng.normal(size=2000) - a}, then="y")) == ["a = yes"]


def test_the_rarer_class_leads_even_from_most_of_the_rows(rng):
    a = rng.random(3000) < 0.75
    assert texts(mine({"a": a, "y": drawn(rng, np.where(a, 0.45, 0.25))}, then="y")) == ["a = yes"]


def test_each_of_three_codes_gets_a_rule(rng):
    kind = rng.integers(1, 4, 1500)
    columns = {f"is{code}": drawn(rng, np.where(kind == code, 0.8, 0.2)) for code in (1, 2, 3)}
    rules = mine(columns | {"kind": kind}, then="kind")
    assert {side_text(rule.consequent) for rule in rules} == {"kind = 1", "kind = 2", "kind = 3"}


def test_unasked_what_is_not_ticked_is_never_concluded(rng):
    age = rng.uniform(20, 80, 2000)
    tea = drawn(rng, np.where(age > 35, 0.8, 0.2))
    rules = mine({"age": age, "tea": np.where(tea, "x", None)})
    every = [rule for head in rules for rule in (head, *head.folded)]
    assert {rule.counts.consequent for rule in every if thens([rule]) == ["tea"]} == {tea.sum()}


def test_a_count_that_is_mostly_zero_is_still_told_as_high_or_low(rng):
    a = rng.random(2000) < 0.2
    rules = mine({"a": a, "y": rng.poisson(np.where(a, 0.1, 0.8))}, then="y")
    assert side_text(rules[0].consequent) == "y ≤ 0"


def test_a_cause_of_only_the_highest_values_gets_a_cut_of_its_own(rng):
    a = rng.random(3000) < 0.3
    y = rng.normal(size=3000)
    y = np.where(a & (y > 0.3), y + 2, y)
    assert ifs(mine({"a": a, "y": y}, then="y", min_confidence=0.0))[:1] == [{"a"}]


def test_unasked_a_minimum_confidence_is_met_by_a_wider_conclusion(rng):
    a = rng.random(3000) < 0.2
    y = rng.normal(size=3000) + a * np.where(rng.random(3000) < 0.5, 5, 0.5)
    every = [
        r for head in mine({"a": a, "y": y}, min_confidence=0.75) for r in (head, *head.folded)
    ]
    assert any(thens([r]) == ["y"] and r.counts.antecedent == a.sum() for r in every)
    assert all(r.counts.both >= 0.75 * r.counts.antecedent for r in every)


def test_the_exception_is_listed_beside_other_rules_too(rng):
    a, b = rng.random(2000) < 0.2, rng.random(2000) < 0.5
    assert sorted(
        texts(mine({"a": a, "b": b, "y": rng.normal(size=2000) - a + b / 2}, then="y"))
    ) == ["a = yes", "b = yes"]


def test_a_group_that_lacks_the_rarer_class_is_told_by_the_rows_that_have_it(rng):
    a, b = rng.random(4000) < 0.1, rng.random(4000) < 0.3
    rules = mine({"a": a, "b": b, "y": drawn(rng, (0.38 + 0.15 * b) * ~a)}, then="y")
    assert {side_text(rule.consequent) for rule in rules} == {"y = yes"}
    assert "a = no" in texts(rules)[0]


def test_a_group_that_is_high_is_not_told_as_a_middle_range_for_lacking_the_very_highest(rng):
    a = rng.random(4000) < 0.2
    y = np.where(a, rng.uniform(60, 94, 4000), rng.uniform(0, 100, 4000))
    assert mine({"a": a, "y": y}, then="y")[0].consequent[0][0].high is None


def test_each_of_five_causes_mostly_gets_a_plain_rule(rng):
    plain = 0
    for x in rng.normal(size=(12, 5, 800)):
        y = np.array([1, 0.8, 0.6, 0.5, 0.4]) @ (x > 0) + rng.normal(0, 0.7, 800)
        rules = mine(dict(zip("abcde", x, strict=True)) | {"y": y} | noise(rng, 800, 5), then="y")
        plain += sorted(ifs(rules), key=min) == [{name} for name in "abcde"]
    assert plain >= 10


@pytest.mark.parametrize(
    ("rows", "shared", "seed"), [(400, 0, 117), (400, 0, 153), (400, 0, 141), (800, 1, 157)]
)
def test_a_few_rules_hold_most_of_a_smooth_sum_of_causes(rows, shared, seed):
    """Causes that share a part work against one another, and so hide one another."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 6)) + shared * rng.normal(size=(rows, 1))
    truth = x @ (-0.75 if shared else 0.75) ** np.arange(6)
    truth /= truth.std()
    causes = {f"x{number}": column for number, column in enumerate(x.T)}
    rules = mine(causes | {"y": truth + rng.normal(0, 0.5, rows)}, then="y")
    assert len(rules) <= 8
    assert np.var(truth - rules.predict(pd.DataFrame(causes))["Expected y"]) < 0.1
