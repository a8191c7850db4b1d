"""The order of Auto's list where no column is asked about, and what it says only once."""

import numpy as np
import pytest

from benchmarks import synthetic
from tests.core.algorithms.auto.helpers import (
    drawn,
    ifs,
    links,
    mine,
    noise,
    thens,
)


def pair(rng, rows, usual, raised, share=0.5):
    """A cause, and an effect that it raises from one rate to another."""
    cause = rng.random(rows) < share
    return cause, drawn(rng, np.where(cause, raised, usual))


def unasked(columns, causes):
    """Rules from the causes alone. Noise keeps the other columns from counting as asked about."""
    rows = len(next(iter(columns.values())))
    return mine(columns | noise(np.random.default_rng(0), rows, 3), if_=causes)


def place(rules, *columns):
    return links(rules).index(set(columns))


def measures(rng, rows, count, error):
    """Of one size."""
    size = rng.normal(size=rows)
    return {f"m{n}": size + rng.normal(0, error, rows) for n in range(count)}


def shops(rng):
    """Twelve shops, each with levels of its own."""
    shop = rng.permutation(1200) // 100
    levels = {f"m{n}": rng.normal(size=12)[shop] + rng.normal(0, 0.7, 1200) for n in range(6)}
    return {"shop": np.array(list("ahkbzmuecrwp"))[shop]} | levels


def test_many_measures_of_one_size_get_only_a_few_rules(rng):
    assert 1 <= len(mine(measures(rng, 1000, 8, 0.3))) <= 3


def test_each_rule_among_measures_of_one_size_concludes_another(rng):
    for _ in range(3):
        concluded = thens(mine(measures(rng, 1000, 3, 0.3)))
        assert len(set(concluded)) == len(concluded) > 1


def test_a_copy_of_a_column_doubles_no_rules(rng):
    a, y = pair(rng, 2000, 0.2, 0.7)
    assert len(unasked({"a": a, "y": y, "code": np.where(y, "p", "q")}, "a")) == 1


def test_a_conclusion_under_another_name_is_folded(rng):
    smokes, y = rng.random(2000) < 0.5, rng.normal(size=2000)
    columns = {"y": y + 2 * smokes, "z": y + 2 * smokes + rng.normal(0, 0.1, 2000)}
    assert len(unasked(columns | {"smokes": smokes}, "smokes")) == 1


def test_a_conclusion_that_is_only_much_like_another_is_news(rng):
    smokes, y = rng.random(2000) < 0.5, rng.normal(size=2000)
    columns = {"y": y + smokes, "z": y + smokes + rng.normal(0, 0.6, 2000)}
    assert len(unasked(columns | {"smokes": smokes}, "smokes")) == 2


def test_each_class_keeps_its_best_rule(rng):
    x = rng.uniform(0, 100, 1500)
    kind = np.where(
        x > 50,
        rng.choice(list("abc"), 1500, p=[0.9, 0.05, 0.05]),
        rng.choice(list("abc"), 1500, p=[0.05, 0.85, 0.1]),
    )
    rules = unasked({"x": x, "kind": kind}, "x")
    assert {"a", "b"} <= {rule.consequent[0][0].value for rule in rules}


def test_a_class_does_not_vanish_under_a_range(rng):
    kind = rng.random(1500) < 0.3
    x = np.where(kind, rng.uniform(80, 100, 1500), rng.uniform(0, 100, 1500))
    assert "kind" in thens(mine({"kind": kind, "x": x}))


def test_a_rule_of_two_conditions_is_not_listed_again_turned_round(rng):
    a, b = rng.random((2, 3000)) < 0.5
    assert len(mine({"a": a, "b": b, "y": drawn(rng, np.where(a & b, 0.85, 0.1))})) == 1


def test_a_checkerboard_is_told_with_its_class_as_the_conclusion():
    for seed in range(4):
        frame = synthetic.checkerboard(np.random.default_rng(seed), noise=2).frame
        assert thens(mine(frame))[0] == "y"


def test_of_two_rules_nearly_as_strong_the_shorter_leads(rng):
    cell = rng.permutation(2400)
    a, b, c = cell % 2 == 0, cell // 2 % 2 == 0, cell // 4 % 4 == 0
    luck = (cell // 16 + 0.5) / 150
    y, z = luck < np.where(a & b, 0.807, 0.1), (luck * 7) % 1 < np.where(c, 0.8, 0.1)
    rules = unasked({"a": a, "b": b, "c": c, "y": y, "z": z}, ["a", "b", "c"])
    assert ifs(rules)[:2] == [{"c"}, {"a", "b"}]


def test_no_one_conclusion_fills_the_top(rng):
    kind = rng.integers(0, 5, 3000)
    told = np.where(rng.random(3000) < 0.6, kind, rng.integers(0, 5, 3000))
    c, z = pair(rng, 3000, 0.28, 0.7)
    labels = np.array(list("abcde"))
    rules = unasked({"kind": labels[kind], "told": labels[told], "c": c, "z": z}, ["kind", "c"])
    assert place(rules, "c", "z") <= 3


def test_no_one_cause_fills_the_top(rng):
    cause = rng.random(3000) < 0.5
    effects = {f"y{n}": drawn(rng, np.where(cause, 0.8, 0.2)) for n in range(6)}
    c, z = pair(rng, 3000, 0.23, 0.77)
    assert place(unasked({"cause": cause, "c": c, "z": z} | effects, ["cause", "c"]), "c", "z") <= 4


def test_lists_of_the_units_names_do_not_fill_the_top(rng):
    c, z = pair(rng, 1200, 0.3, 0.7)
    assert place(mine(shops(rng) | {"c": c, "z": z}, unit="shop"), "c", "z") <= 2


def test_guessed_units_are_named_once_for_each_conclusion_and_stated_ones_never(rng):
    columns = shops(rng)
    assert not any("shop" in link for link in links(mine(columns, unit="shop")))
    rules = mine(columns)
    named = [
        then for then, columns in zip(thens(rules), ifs(rules), strict=True) if "shop" in columns
    ]
    assert len(named) == len(set(named)) > 3


@pytest.mark.parametrize(
    ("rows", "in_half", "in_few", "order"),
    [
        pytest.param(12_000, (0.39, 0.61), (0.47, 0.8, 0.07), "ca", id="a small rise follows"),
        pytest.param(12_000, (0.25, 0.75), (0.35, 0.95, 0.12), "ac", id="a clear rise leads"),
        pytest.param(12_000, (0.35, 0.65), (0.001, 0.12, 0.1), "ca", id="far less rare leads"),
        pytest.param(20_000, (0.35, 0.65), (0.003, 0.5, 0.01), "ca", id="a rare Then leads"),
    ],
)
def test_a_link_in_half_the_rows_against_one_in_few(rng, rows, in_half, in_few, order):
    a, y = pair(rng, rows, *in_half)
    c, z = pair(rng, rows, *in_few)
    rules = unasked({"a": a, "y": y, "c": c, "z": z}, ["a", "c"])
    assert ifs(rules) == [{name} for name in order]


def test_a_link_is_told_in_the_direction_that_is_more_often_right(rng):
    wet, slips = pair(rng, 3000, 0.005, 0.3, share=0.2)
    rule, *_ = mine({"wet": wet, "slips": slips})
    assert rule.counts.both > 0.8 * rule.counts.antecedent


def test_a_slight_link_is_left_out_beside_a_far_better_one(rng):
    a, b = rng.random((2, 6000)) < 0.5
    columns = {"a": a, "b": b, "y": drawn(rng, 0.1 + 0.5 * a + 0.15 * b)}
    assert ifs(unasked(columns, ["a", "b"])) == [{"a"}]


def test_a_clear_link_in_few_rows_is_listed_beside_a_far_better_one(rng):
    a, b = rng.random(6000) < 0.4, rng.random(6000) < 0.02
    columns = {"a": a, "b": b, "y": drawn(rng, np.where(a | b, 0.85, 0.1))}
    assert set.union(*ifs(unasked(columns, ["a", "b"]))) == {"a", "b"}


def test_two_measures_that_all_but_agree_follow_a_looser_link(rng):
    c, z = pair(rng, 2000, 0.15, 0.85)
    assert links(mine(measures(rng, 2000, 2, 0.1) | {"c": c, "z": z}))[0] == {"c", "z"}


def test_a_number_that_nearly_tells_a_class_leads_a_looser_link(rng):
    c, z = pair(rng, 2000, 0.17, 0.83)
    kind = rng.integers(1, 4, 2000)
    rules = mine({"x": 4 * kind + rng.normal(size=2000), "kind": kind, "c": c, "z": z})
    assert links(rules)[0] == {"x", "kind"}


def test_a_slope_is_ranked_by_its_correlation_and_told_once(rng):
    x = rng.normal(size=3000)
    c, z = pair(rng, 3000, 0.3, 0.7)
    rules = mine({"x": x, "y": x + rng.normal(0, 0.9, 3000), "c": c, "z": z})
    assert links(rules) == [{"x", "y"}, {"c", "z"}]


def test_every_value_that_was_asked_about_gets_its_rule(rng):
    kind = rng.integers(0, 30, 1500)
    rules = mine(
        {"x": kind + rng.random(1500), "kind": np.char.add("k", kind.astype(str))},
        then="kind",
        effort="quick",
    )
    assert len({rule.consequent for rule in rules}) == 30


def test_a_link_between_two_columns_is_told_once(rng):
    a, y = pair(rng, 500, 0.2, 0.7)
    assert len(mine({"a": a, "y": y})) == 1
