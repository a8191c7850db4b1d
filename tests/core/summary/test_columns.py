"""The summary's columns that matter, and those that give the outcome away."""

import numpy as np
import pytest

from narm_core.summary.answer import answer_to
from narm_core.summary.levels import extremes
from tests.core.algorithms.auto.helpers import ifs, mine


def summary(y, *, asked=None, **columns):
    """A mask is explained as a rate."""
    then = "y=yes" if y.dtype == bool else "y"
    return answer_to(mine(columns | {"y": y}, then=then, **asked or {}).run).summary


def ranked(y, **arguments):
    return {found.column: found for found in summary(y, **arguments).findings}


def normal(count, rows=2000, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


def test_quality_shows_behind_several_measures_of_size_and_says_so():
    size, flaws, *noise = normal(6)
    flaws += size
    measures = {name: size + noise.pop() / 20 for name in ("length", "width", "weight")}
    found = ranked(size - flaws / 6 + noise.pop() / 8, flaws=flaws, **measures)
    assert next(iter(found)) in measures
    assert found["flaws"].caution.startswith(("among rows alike", "reversed by"))
    assert found["flaws"].points[0].value > found["flaws"].points[-1].value


def test_the_causes_show_behind_a_column_that_gives_the_outcome_away():
    cause, noise, blur = normal(3)
    y = cause + noise
    rules = mine({"cause": cause, "again": y + blur / 100, "y": y}, then="y")
    assert answer_to(rules.run).summary.giveaways == ("again",)
    others = [*rules[1:], *rules[0].folded, *rules.set_aside]
    assert {"cause"} in ifs(rule for rule in others if rule.verdict == "supported")


def test_a_column_that_is_clear_only_for_the_number_of_rows_does_not_matter():
    cause, slight, noise = normal(3, 40_000)
    assert list(ranked(cause + slight / 40 + noise, cause=cause, slight=slight)) == ["cause"]


def test_a_flat_chart_says_that_its_column_shows_only_beside_others():
    effort, skill, noise = normal(3, 20_000)
    effort = np.sign(effort)
    found = ranked(skill + noise, score=skill + effort, effort=effort)
    assert found["score"].caution == ""
    assert found["effort"].caution == "among rows alike in score"


def test_of_the_columns_that_rest_on_few_units_only_a_large_one_is_listed():
    unit, (noise,) = np.arange(2000) % 4, normal(1)
    large, small = unit // 2, unit % 2
    found = ranked(
        large + 0.3 * small + noise, asked={"unit": "unit"}, unit=unit, large=large, small=small
    )
    assert {name: each.is_doubtful for name, each in found.items()} == {"large": True}


def test_a_column_that_foretells_a_long_tail_gives_the_outcome_away():
    size, noise = normal(2)
    size = np.exp(2 * size)
    assert summary(size + 2 * noise, size=size).giveaways == ("size",)


def test_not_if_it_does_so_in_a_minority_of_the_rows():
    level, noise = normal(2)
    y = 2 * level + noise / 5
    part = np.where(np.arange(2000) < 900, y, np.nan)
    assert not summary(y, part=part).giveaways


def test_a_result_of_the_outcome_gives_it_away_among_rows_alike_too():
    age, noise = normal(2)
    died = age + noise > 0
    found = summary(died, asked={"adjust": "age"}, age=age, buried=died)
    assert found.giveaways == ("buried",)


def test_a_stand_in_for_the_column_adjusted_for_gives_nothing_away():
    age, noise, blur = normal(3)
    found = summary(age + noise / 8 > 0, asked={"adjust": "age"}, age=age, years=age + blur / 50)
    assert not found.giveaways


def test_a_paradox_is_listed_before_stronger_stand_ins():
    age, noise, habit, *blurs = normal(7, 4000)
    smokes = habit - age / 3 > 0
    stand_ins = {f"sign {n}": age + blur / 2 for n, blur in enumerate(blurs)}
    found = ranked(age + noise + 0.14 * smokes, age=age, **stand_ins, smokes=smokes)
    assert found["smokes"].confounder == ("age", True)


def test_an_unrelated_column_is_seldom_listed_as_a_stand_in():
    listed = []
    for seed in range(8):
        age, noise, *others = normal(32, 300, seed)
        unrelated = {f"other {n}": values for n, values in enumerate(others)}
        listed += list(ranked(age + noise, age=age, **unrelated))[1:]
    assert len(listed) <= 3


@pytest.mark.parametrize(("asked", "rows"), [({}, 130), ({"compare": "arm"}, 500)])
def test_a_small_table_gets_few_points_that_each_rest_on_enough_rows(asked, rows):
    x, noise, arm = normal(3, rows)
    points = ranked(3 * x * (arm > 0) + noise, asked=asked, x=x, arm=arm > 0)["x"].points
    assert min(point.rows for point in points) > rows / 5


def test_a_handful_of_rows_is_drawn_but_not_quoted(rng):
    kind = rng.permutation(np.repeat(np.arange(4), [100, 100, 4, 2]))
    y = np.array([1.0, 2, 9, 20])[kind] + rng.normal(0, 0.1, len(kind))
    points = ranked(y, kind=np.array(list("abcd"))[kind])["kind"].points
    assert sum(point.rows for point in points) == len(kind)
    assert [point.label for point in extremes(points)] == ["b", "a"]


def test_a_chart_shows_a_step_where_a_rule_found_it(rng):
    x = rng.permutation(1000) / 10
    points = ranked(x >= 37.5, x=x)["x"].points
    assert {point.value for point in points} == {0, 1}
    assert min(point.rows for point in points) > 60


def test_an_adjusted_rate_is_still_a_rate():
    site, kind = np.repeat([["a", "a", "b"], ["x", "y", "y"]], [100, 500, 600], axis=1)
    hits = (site == "a") & (kind == "y")
    found = ranked(hits, asked={"adjust": "site", "independent": True}, site=site, kind=kind)
    assert 0 <= min(point.value for point in found["kind"].points) < 0.01


def test_of_many_labels_the_highest_and_the_lowest_are_charted():
    codes = np.repeat(np.arange(20), np.arange(120, 20, -5))
    y = np.select([codes == 19, codes > 10], [-1.0, 3.0]) + normal(1, len(codes))[0] / 10
    points = ranked(y, town=[f"town {code}" for code in codes])["town"].points
    assert points[0].value == pytest.approx(3, abs=0.1)
    assert points[-1].value < 0.1


def test_labels_with_a_row_or_two_each_do_not_give_the_outcome_away():
    (level,), (noise,) = normal(1, 100), normal(1, 200, 1)
    pairs = np.arange(200) // 2
    assert not summary(level[pairs] + noise / 4, pair=[f"p{n}" for n in pairs]).giveaways


def test_a_column_gains_nothing_from_having_many_values():
    level, noise = normal(2, 1000)
    town = [f"town {n % 100}" for n in range(1000)]
    y = np.tile(level[:100], 10) + noise / 2
    assert not summary(y, town=town).giveaways
