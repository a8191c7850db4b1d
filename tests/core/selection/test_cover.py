import numpy as np

from narm_core.conditions import Interval, Item
from narm_core.selection.cover import implies, smallest_set
from narm_core.stopping import Stop
from tests.sample_run import rule_on
from tests.support import table_of

TABLE = table_of(x=np.arange(120.0), k=["a"] * 100 + ["b"] * 20)
A = Item("k", "a")


def cover_of(spans, share=1.0, verdict="supported"):
    rules = [rule_on(TABLE, [Interval("x", *map(float, span))], [A], verdict) for span in spans]
    return smallest_set(TABLE, dict(enumerate(rules)), ((A,),), share, Stop())


def test_it_takes_the_greatest_gain_and_stops_at_the_aim():
    spans = [(0, 9), (0, 59), (10, 64), (60, 89), (90, 104)]
    assert cover_of(spans, 0.9) == (((1, 60), (3, 30)), 100, 90, 0)
    assert cover_of(spans, 1.0) == (((1, 60), (3, 30), (4, 10)), 100, 100, 5)


def test_a_pick_that_later_ones_replace_is_dropped():
    assert [pick.entry for pick in cover_of([(20, 79), (0, 49), (50, 99)]).picks] == [1, 2]


def test_of_equal_gains_the_rule_with_fewer_exceptions_wins():
    assert cover_of([(0, 119), (0, 99)]).picks == ((1, 100),)


def test_trivial_and_chance_rules_are_not_used():
    assert cover_of([(0, 119)], verdict="trivial") == ((), 100, 0, 0)
    assert cover_of([(0, 50)], verdict="chance").picks == ()


def test_a_narrower_conclusion_serves_a_wider_one():
    wide, narrow = ((Interval("y", 5.0, None),),), ((Interval("y", 6.0, 9.0), A),)
    assert implies(narrow, wide)
    assert not implies(wide, narrow)
    assert not implies((*narrow, (A,)), wide)


def test_a_rule_that_adds_less_than_one_percent_is_not_taken():
    table = table_of(x=np.arange(400.0), k=["a"] * 300 + ["b"] * 100)
    rules = [rule_on(table, [Interval("x", *span)], [A]) for span in ((0.0, 199.0), (200.0, 201.0))]
    assert smallest_set(table, dict(enumerate(rules)), ((A,),), 1.0, Stop()).picks == ((0, 200),)
