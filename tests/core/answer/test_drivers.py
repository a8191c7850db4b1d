import numpy as np
import pytest

from narm_core.answer.comparing import Comparer
from narm_core.answer.drivers import Drivers
from narm_core.answer.outcome import Outcome
from narm_core.conditions import Interval, Item
from narm_core.table.design.model import Design
from narm_core.table.table import Table
from narm_core.templates.scheme import Question, Scheme
from tests.support import table_of

NO_QUESTION = Question()


def drivers(y, *, question=NO_QUESTION, conditions=(), unit=None, **columns):
    """A mask is explained as a rate."""
    is_mean = y.dtype != bool
    table = table_of(**columns, y=y if is_mean else np.where(y, "yes", "no"))
    units = None if unit is None else table_of(unit=unit).columns[0]
    table = Table(table.columns, design=Design(table.rows, unit=units))
    outcome = Outcome(((Interval("y", 0.0, None) if is_mean else Item("y", "yes"),),), is_mean)
    names = [name for name in columns if name not in question.columns]
    return Drivers(Comparer(table, Scheme(question=question)), [outcome], names, conditions)


def ranked(y, **arguments):
    return {driver.column: driver for driver in drivers(y, **arguments).ranked()}


def normal(count, rows=2000, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


def test_quality_shows_behind_several_measures_of_size_and_is_marked_as_reversed():
    size, flaws, *noise = normal(6)
    flaws += size
    measures = {name: size + noise.pop() / 20 for name in ("length", "width", "weight")}
    found = ranked(size - flaws / 6 + noise.pop() / 8, flaws=flaws, **measures)
    first, second = found.values()
    assert first.column in measures
    assert (second.column, second.confounder.is_reversed) == ("flaws", True)


def test_the_causes_show_behind_a_column_that_gives_the_outcome_away():
    cause, noise, blur = normal(3)
    y = cause + noise
    found = ranked(y, cause=cause, again=y + blur / 100)
    assert [(name, driver.adds) for name, driver in found.items()] == [
        ("again", True),
        ("cause", True),
    ]


def test_a_column_that_is_clear_only_for_the_number_of_rows_does_not_matter():
    cause, slight, noise = normal(3, 40_000)
    assert list(ranked(cause + slight / 18 + noise, cause=cause, slight=slight)) == ["cause"]


def test_a_flat_chart_says_that_its_column_shows_only_beside_others():
    effort, skill, noise = normal(3, 20_000)
    effort = np.sign(effort)
    found = ranked(skill + noise, score=skill + effort, effort=effort)
    assert {name: driver.is_hidden for name, driver in found.items()} == {
        "score": False,
        "effort": True,
    }


def test_of_the_columns_that_rest_on_few_units_only_a_large_one_is_listed():
    unit, (noise,) = np.arange(2000) % 4, normal(1)
    large, small = unit // 2, unit % 2
    found = ranked(large + 0.3 * small + noise, unit=unit, large=large, small=small)
    assert {name: driver.is_doubtful for name, driver in found.items()} == {"large": True}


def test_a_column_that_foretells_a_long_tail_gives_the_outcome_away():
    size, noise = normal(2)
    size = np.exp(2 * size)
    assert drivers(size + 2 * noise, size=size).giveaways == ["size"]


def test_not_if_it_does_so_in_a_minority_of_the_rows():
    level, noise = normal(2)
    y = 2 * level + noise / 5
    part = np.where(np.arange(2000) < 900, y, np.nan)
    assert not drivers(y, part=part).giveaways


def test_a_result_of_the_outcome_gives_it_away_among_rows_alike_too():
    age, noise = normal(2)
    died = age + noise > 0
    found = drivers(died, question=Question(("age",)), age=age, buried=died)
    assert found.giveaways == ["buried"]


def test_a_stand_in_for_the_column_adjusted_for_gives_nothing_away():
    age, noise, blur = normal(3)
    found = drivers(
        age + noise / 8 > 0, question=Question(("age",)), age=age, years=age + blur / 50
    )
    assert not found.giveaways


def test_a_paradox_is_listed_before_stronger_stand_ins():
    age, noise, habit, *blurs = normal(7, 4000)
    smokes = habit - age / 3 > 0
    stand_ins = {f"sign {n}": age + blur / 2 for n, blur in enumerate(blurs)}
    found = ranked(age + noise + 0.14 * smokes, age=age, **stand_ins, smokes=smokes)
    assert found["smokes"].confounder == ("age", True)


def test_a_stand_in_is_listed_only_if_its_own_link_is_clear():
    listed = []
    for seed in range(8):
        age, noise, *blurs = normal(32, 300, seed)
        faint = {f"faint {n}": age / 10 + blur for n, blur in enumerate(blurs)}
        listed += list(ranked(age + noise, age=age, **faint))[1:]
    assert len(listed) <= 2


def test_the_highest_of_many_labels_are_not_put_down_to_another_column():
    age, noise, blur = normal(3)
    town = [f"town {n}" for n in (4 * (age + blur)).round().clip(-9, 9)]
    assert drivers(age + noise, age=age, town=town).driver("town").confounder is None


@pytest.mark.parametrize(("question", "rows"), [(NO_QUESTION, 130), (Question(compare="arm"), 500)])
def test_a_small_table_gets_few_points_that_each_rest_on_enough_rows(question, rows):
    x, noise, arm = normal(3, rows)
    points = drivers(x + noise, question=question, x=x, arm=arm > 0).driver("x").points
    assert min(point.rows for point in points) > rows / 5


def test_a_handful_of_rows_is_not_quoted_and_one_or_two_are_not_drawn():
    kinds = np.repeat(list("abcd"), [100, 100, 7, 2])
    driver = drivers(np.repeat([1.0, 2, 9, 20], [100, 100, 7, 2]), kind=kinds).driver("kind")
    assert [point.label for point in driver.points] == ["c", "b", "a"]
    assert [point.label for point in driver.extremes] == ["b", "a"]


def test_a_chart_always_has_two_points_to_compare():
    kinds = np.repeat(list("ab"), [100, 3])
    assert len(drivers(np.arange(103.0), kind=kinds).driver("kind").points) == 2


def test_a_chart_shows_a_step_where_a_rule_found_it():
    x = np.arange(1000) / 10
    driver = drivers(x >= 37.5, conditions=[Interval("x", 37.5, None)], x=x).driver("x")
    assert {point.value for point in driver.points} == {0, 1}
    assert min(point.rows for point in driver.points) > 60


def test_an_adjusted_rate_is_still_a_rate():
    site, kind = np.repeat([["a", "a", "b"], ["x", "y", "y"]], [100, 500, 600], axis=1)
    hits = (site == "a") & (kind == "y")
    found = drivers(hits, question=Question(("site",)), site=site, kind=kind)
    assert min(point.value for point in found.driver("kind").points) == 0


def test_of_many_labels_the_highest_and_the_lowest_are_charted():
    codes = np.repeat(np.arange(20), np.arange(120, 20, -5))
    y = np.select([codes == 19, codes > 10], [-1.0, 3.0]) + normal(1, len(codes))[0] / 10
    points = drivers(y, town=[f"town {code}" for code in codes]).driver("town").points
    assert points[0].value == pytest.approx(3, abs=0.1)
    assert points[-1].value < 0.1


def test_labels_with_a_row_or_two_each_do_not_give_the_outcome_away():
    (level,), (noise,) = normal(1, 100), normal(1, 200, 1)
    pairs = np.arange(200) // 2
    assert not drivers(level[pairs] + noise / 4, pair=[f"p{n}" for n in pairs]).giveaways


def test_a_column_gains_nothing_from_having_many_values():
    level, noise = normal(2, 1000)
    town = [f"town {n % 100}" for n in range(1000)]
    y = np.tile(level[:100], 10) + noise / 2
    assert not drivers(y, town=town).giveaways
