import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.answer.verdicts import judge_for
from narm_core.conditions import Interval, Item
from narm_core.counting.ranks import RankCache
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule
from narm_core.templates.scheme import Question, Scheme
from narm_core.templates.space import build_space
from tests.support import table_of

ROW = np.arange(2000)
X = (ROW * 37 % 2000) / 20


def verdict(rate, *conditions, spare=0):
    """Among rows alike in site. The rates are met as nearly as can be, with no noise."""
    order = np.argsort(rate, kind="stable")
    hits = np.zeros(len(ROW), bool)
    hits[order] = np.diff(np.cumsum(rate[order]).round(), prepend=0) > 0
    random = np.random.default_rng(0)
    table = table_of(
        x=X,
        kind=np.where(ROW < 1000, "a", "b"),
        site=random.choice(["c", "d"], len(ROW)),
        y=np.where(hits, "yes", "no"),
        **{f"spare {n}": random.random(len(ROW)) for n in range(spare)},
    )
    judge = judge_for(build_space(table, Scheme(question=Question(("site",)))), RankCache(table))
    key = (conditions,), ((Item("y", "yes"),),)
    return judge.evidence(Rule(*key, count_rule(table, *key))).verdict


@pytest.mark.parametrize(("gain", "expected"), [(0.1, "redundant"), (0.125, "supported")])
def test_a_condition_earns_its_place_against_the_columns_but_not_every_bound(gain, expected):
    rate = np.where(ROW < 1000, 0.45 + gain * (X >= 50), 0.05)
    assert verdict(rate, Item("kind", "a"), Interval("x", 50.0, None), spare=17) == expected


def test_a_bound_near_the_grid_is_not_charged_for_every_value():
    assert verdict(0.45 + 0.1 * (X >= 50), Interval("x", 50.05, None)) == "supported"


def visits():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(30), 30)
    age, late = random.uniform(20, 90, 30)[patient], np.arange(900) % 30 >= 15
    y = age / 10 + 3 * (patient % 2) + late + random.normal(size=900)
    return pd.DataFrame(
        {"patient": [f"P{n}" for n in patient], "age": age, "male": patient % 2, "late": 1 * late}
    ).assign(y=y)


@pytest.mark.parametrize(("adjust", "column", "size"), [("age", "male", 3), ("patient", "late", 1)])
def test_patients_are_compared_in_strata_of_several_and_visits_within_one(adjust, column, size):
    rules = narm_core.mine(visits(), if_=column, then="y", adjust=adjust, unit="patient", jobs=1)
    key = ((Item(column, "1"),),), ((Interval("y", 7.0, None),),)
    rule = Rule(*key, count_rule(rules.run.dataset.table, *key))
    difference = rules.effect(rule).adjusted.mean_difference
    assert difference.value == pytest.approx(size, abs=0.25)
    assert [found.conditions[0].column for found in rules] == [column]
