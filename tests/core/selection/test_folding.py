"""Whether one rule goes under another."""

import numpy as np

from narm_core.conditions import Interval, Item
from narm_core.selection.distinct import distinct
from tests.sample_run import rule_on
from tests.support import table_of

YES = Item("y", "yes")


def is_folded(a, b, y):
    """Whether `b → y` goes under `a → y`."""
    table = table_of(
        **{n: np.where(rows, "yes", "no") for n, rows in {"a": a, "b": b, "y": y}.items()}
    )
    first, second = (rule_on(table, [Item(name, "yes")], [YES]) for name in "ab")
    head = distinct([first, second], table).rules[0]
    assert head.key == first.key
    return head.folded == (second,)


def blurred(rng, rows, share):
    return rows ^ (rng.random(len(rows)) < share)


def test_a_loose_stand_in_is_folded(rng):
    a = rng.random(2000) < 0.5
    assert is_folded(a, blurred(rng, a, 0.35), blurred(rng, a, 0.15))


def test_a_stand_in_is_folded_on_a_long_table_though_a_trace_of_its_link_is_left(rng):
    a = rng.random(40_000) < 0.5
    b = blurred(rng, a, 0.3)
    assert is_folded(a, b, rng.random(40_000) < 0.1 + 0.7 * a + 0.04 * b)


def test_a_stand_in_is_folded_on_a_short_table_where_what_is_left_could_be_luck(rng):
    cell = np.arange(300)
    a = cell % 2 == 0
    b = a ^ (cell // 2 % 3 == 0)
    assert is_folded(a, b, cell // 6 < 3 + 30 * a + 6 * b)


def test_a_cause_that_keeps_a_clear_part_of_its_link_is_listed(rng):
    a = rng.random(10_000) < 0.5
    b = blurred(rng, a, 0.3)
    assert not is_folded(a, b, rng.random(10_000) < 0.1 + 0.5 * a + 0.17 * b)


def test_a_weak_cause_of_its_own_is_listed(rng):
    cell = np.arange(200)
    a, b = cell % 2 == 0, cell % 4 < 2
    assert not is_folded(a, b, cell // 4 < 5 + 25 * a + 10 * b)


def test_a_near_copy_is_folded_though_it_adds_something(rng):
    a = rng.random(10_000) < 0.5
    b = blurred(rng, a, 0.15)
    assert is_folded(a, b, rng.random(10_000) < 0.1 + 0.4 * a + 0.3 * b)


def test_rules_that_are_alike_only_in_the_few_rows_that_both_know_are_both_listed(rng):
    a, row = rng.random(2000) < 0.5, np.arange(2000)
    y, labels = np.where(blurred(rng, a, 0.2), "yes", "no"), np.where(a, "yes", "no")
    table = table_of(
        a=np.where(row < 1100, labels, None), b=np.where(row >= 900, labels, None), y=y
    )
    rules = [rule_on(table, [Item(name, "yes")], [YES]) for name in "ab"]
    assert len(distinct(rules, table).rules) == 2


def test_a_fragment_of_a_rule_turned_round_is_folded(rng):
    x = rng.uniform(0, 100, 2000)
    table = table_of(x=x, y=np.where(blurred(rng, x >= 50, 0.1), "yes", "no"))
    whole = rule_on(table, [Interval("x", 50, None)], [YES])
    piece = rule_on(table, [YES], [Interval("x", 90, None)])
    assert [rule.key for rule in distinct([piece, whole], table).rules] == [whole.key]


def test_each_of_two_classes_keeps_a_rule(rng):
    x = rng.uniform(0, 100, 500)
    table = table_of(x=x, y=np.where(blurred(rng, x >= 50, 0.1), "yes", "no"))
    halves = {"yes": Interval("x", 50, None), "no": Interval("x", None, 50)}
    rules = [rule_on(table, [half], [Item("y", value)]) for value, half in halves.items()]
    assert len(distinct(rules, table).rules) == 2
