import numpy as np
import pytest

from narm_core.conditions import Interval, Item
from narm_core.templates.scheme import ColumnScheme, Placement, Question, Scheme
from tests.core.summary.helpers import effect_of
from tests.support import table_of

YES = Item("group", "yes")


def mark(condition=YES, *, adjust=(), left_out=(), **columns):
    """Of the rule that y is higher under the condition."""
    if "group" in columns:
        columns["group"] = np.where(columns["group"], "yes", "no")
    table = table_of(**columns)
    places = {"y": "right"} | dict.fromkeys(left_out, "nowhere")
    entries = {name: ColumnScheme(Placement(place)) for name, place in places.items()}
    scheme = Scheme(entries, "left", question=Question(adjust))
    high = Interval("y", float(np.median(columns["y"])), None)
    return effect_of(table, scheme, condition, high).confounder


def draws(seed=0, rows=2000):
    """A cause, a group that goes with it, and two columns of noise."""
    cause, blur, noise, other = np.random.default_rng(seed).normal(size=(4, rows))
    return cause, cause + blur > 0, noise, other


@pytest.mark.parametrize(
    ("own", "expected"),
    [(1.5, None), (0.4, ("age", False)), (-0.1, ("age", False)), (-0.4, ("age", True))],
)
def test_a_mark_says_how_much_of_the_link_is_left(own, expected):
    age, group, noise, _ = draws(rows=8000)
    assert mark(age=age, group=group, y=age + own * group + 1.2 * noise) == expected


def test_a_link_that_is_only_gone_is_seldom_called_reversed():
    marks = []
    for seed in range(40):
        age, group, noise, _ = draws(seed, 200)
        marks.append(mark(age=age, group=group, y=age + 2.2 * noise))
    assert marks.count(("age", True)) <= 3 < marks.count(("age", False))


def test_a_column_that_leaves_no_rows_to_compare_is_not_named():
    age, _, noise, other = draws(rows=4000)
    assert mark(age=age, group=age + other / 12 > 0, y=age + 1.2 * noise) is None


def test_a_column_that_few_rows_have_does_not_speak_for_all():
    age, group, noise, other = draws()
    asked = other > 0
    y = np.where(asked, 2 * age, 0.6 * group) + 1.5 * noise
    assert mark(age=np.where(asked, age, np.nan), group=group, y=y) is None


def test_the_outcome_measured_again_explains_no_link():
    for seed in range(6):
        _, group, noise, other = draws(seed, 600)
        y = group + noise
        assert mark(again=y + other / 20, group=group, y=y) is None
        assert mark(again=y + other / 20, group=group, y=np.exp(2 * y)) is None


def test_nor_does_it_where_an_adjustment_hides_that_it_is_the_outcome_again():
    age, _, noise, other = draws()
    group = other > 0
    y = age + group + noise
    again = y + np.random.default_rng(1).normal(0, 0.1, len(y))
    assert mark(adjust=("age",), age=age, again=again, group=group, y=y) is None


def test_a_column_that_gives_the_outcome_away_is_named_if_it_turns_a_link_round():
    size, is_flawed, noise, _ = draws()
    assert mark(size=size, group=is_flawed, y=size - is_flawed / 2 + noise / 4) == ("size", True)


def test_only_the_stronger_of_two_stand_ins_is_named():
    age, _, noise, other = draws()
    columns = {"age": age, "years": age + other / 2, "y": age + noise}
    assert mark(Interval("years", 0.0, None), **columns) == ("age", False)
    assert mark(Interval("age", 0.0, None), **columns) is None


def test_stronger_columns_that_take_nothing_from_a_link_do_not_hide_the_one_that_does():
    age, group, noise, _ = draws()
    others = dict(zip("abcd", np.random.default_rng(1).normal(size=(4, len(age))), strict=True))
    y = age + 1.3 * sum(others.values()) + noise
    assert mark(**others, age=age, group=group, y=y) == ("age", False)


def test_a_column_that_was_left_out_or_only_numbers_the_rows_is_not_named():
    age, group, noise, _ = draws()
    assert mark(left_out=("age",), age=age, group=group, y=age + noise) is None
    order = age.argsort()
    assert mark(id=np.arange(len(age)) + 1, group=group[order], y=(age + noise)[order]) is None


def test_a_part_is_not_explained_by_its_total():
    food, _, noise, rent = np.round(np.multiply(draws(), 100))
    columns = {"food": food, "rent": rent, "spent": food + rent, "y": food + rent + 1.5 * noise}
    assert mark(Interval("food", 0.0, None), **columns) is None


def test_a_link_with_a_total_is_not_explained_by_one_of_its_parts():
    food, group, rent, fuel = draws()
    food, rent, fuel = np.round(100 * np.array([food, rent, fuel]))
    assert mark(food=food, rent=rent, fuel=fuel, group=group, y=food + rent + fuel) is None


def test_a_band_of_a_cause_is_not_explained_by_a_stand_in_for_that_cause():
    age, _, noise, other = draws()
    assert mark(age=age, years=age + other / 2, group=age > 0, y=age + noise) is None


def test_a_cause_is_seldom_put_down_to_its_own_echo_in_a_small_table():
    marks = []
    for seed in range(100):
        _, group, noise, other = draws(seed, 200)
        marks.append(mark(echo=(group + other / 4 > 0.5), group=group, y=group / 2 + noise))
    assert sum(map(bool, marks)) <= 1
