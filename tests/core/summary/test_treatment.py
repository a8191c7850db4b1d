import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import narm_core
from narm_core.conditions import Interval, Item
from narm_core.inference.analysis import Analysis
from narm_core.inference.testing import ScoreTest
from narm_core.summary import wording
from narm_core.templates.scheme import Question, explaining
from narm_core.templates.space import build_space
from tests.core.summary.helpers import effect_of
from tests.support import table_of

COMPARING = structs.replace(explaining("y"), question=Question(compare="arm"))
ROWS = 3000
X, W, NOISE = np.random.default_rng(0).normal(size=(3, ROWS))
DRAW, COIN = np.random.default_rng(1).random((2, ROWS))
ARM, ROW = COIN < 0.5, np.arange(ROWS)


def drawn(log_odds):
    return 1 / (1 + np.exp(-log_odds)) > DRAW


def trial(treated, y, **columns):
    y = np.where(y, "yes", "no") if y.dtype == bool else y
    return table_of(**{"x": X, "w": W} | columns, arm=np.where(treated, "drug", "control"), y=y)


def z_of(group, treated, y, beside=(), **columns):
    """That the treatment does more in the group. A mask is a rate."""
    is_mean = y.dtype != bool
    then = ((Interval("y", 0.0, None) if is_mean else Item("y", "yes"),),)
    fit = Analysis(build_space(trial(treated, y, **columns), COMPARING)).tested(then, is_mean)
    test = ScoreTest(fit.with_terms([rows * 1.0 for rows in beside]), group * 1.0, sign=0)
    return test.direction * test.z


@pytest.mark.parametrize(
    "y",
    [
        10 + 2 * X + 2 * ARM + NOISE / 2,
        np.exp(X / 2 + 0.6 * ARM + NOISE / 4),
        drawn(2.5 * (X > 0) + 2 * ARM - 0.5),
        np.where(X > 0, 20 + 4 * ARM, 5 + 2 * ARM) + NOISE,
    ],
    ids=["difference", "ratio", "odds", "more as a difference and less as a ratio"],
)
def test_a_group_must_stand_out_on_every_scale(y):
    assert abs(z_of(X > 0, ARM, y)) < 2.5


@pytest.mark.parametrize(
    ("group", "log_odds", "y", "x"),
    [
        (W > 0, 1.5 * X, (X + 2) * (W + 2) + NOISE, X),
        (np.abs(X + W) > 1, X + W, np.exp((X + W) / 1.5) - 3 + NOISE / 3, X),
        (
            W > 0,
            3 * (X > 0.5) - 1,
            3 * (X > 0.5) * (W > 0) + NOISE,
            np.where(X > 0.5, np.nan, COIN),
        ),
    ],
    ids=["product", "curve", "blank"],
)
def test_who_gets_a_useless_treatment_makes_no_group(group, log_odds, y, x):
    assert abs(z_of(group, drawn(log_odds), y, x=x)) < 2


def test_a_group_that_only_varies_more_seldom_stands_out():
    noises = np.random.default_rng(2).normal(size=(12, ROWS)) * np.where(W > 1, 5, 1)
    assert np.std([z_of(W > 1, ARM, noise) for noise in noises]) < 1.5


@pytest.mark.parametrize(
    "rest",
    [4 * X, 4 * np.abs(X), 999.0 * (ROW == 0)],
    ids=["a strong cause", "a bent one", "a typing error"],
)
def test_a_group_is_seen_behind(rest):
    assert z_of(W > 0.5, ARM, ARM * (W > 0.5) + rest + NOISE) > 9


def test_a_part_of_a_known_group_does_not_stand_out_beside_it():
    assert abs(z_of(W > 0.8, ARM, 2 * ARM * (W > 0.5) + NOISE, [W > 0.5])) < 2.5


def test_a_perfect_split_of_a_few_rows_is_no_surer_than_as_many_tosses():
    def z(rows):
        treated = np.where(rows > ROW, ROW % 2 == 0, ARM)
        return z_of(rows > ROW, treated, np.where(rows > ROW, treated, DRAW < 0.5))

    assert z(8) == 0
    assert 3 < z(20) < 4.8


@pytest.mark.parametrize(("elsewhere", "degree"), [(-0.03, "more"), (-0.5, "the opposite")])
def test_an_effect_is_called_the_opposite_only_if_both_are_clear(elsewhere, degree):
    treated, w, noise = ROW % 2, W[ROW // 2], NOISE[ROW // 2]
    table = trial(treated, np.where(w > 0, 1, elsewhere) * treated + noise > 0, w=w)
    effect = effect_of(table, COMPARING, Interval("w", 0.0, None), Item("y", "yes"))
    assert wording.then_text(effect) == f"arm makes {degree} difference"


def test_a_useless_treatment_that_other_columns_all_but_decide_seldom_gives_a_group():
    def is_fooled(random):
        x = random.normal(size=(3000, 3))
        need = x[:, 0] + x[:, 1]
        arm = np.where(40 * need + random.logistic(size=3000) > 0, "yes", "no")
        frame = pd.DataFrame(x, columns=list("abc")).assign(arm=arm)
        frame["y"] = need + x[:, 0] * x[:, 1] + random.normal(size=3000)
        return bool(narm_core.mine(frame, then="y", compare="arm=yes", jobs=1))

    assert sum(is_fooled(np.random.default_rng(seed)) for seed in range(12)) <= 1
