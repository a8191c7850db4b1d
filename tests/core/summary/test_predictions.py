import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import narm_core
from narm_core.conditions import Interval
from narm_core.summary.answer import answer_to


def table(rows=600):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["x", "z", "y"])
    return frame.assign(y=4 * (frame.x > 0) + frame.y)


def answer(frame, **options):
    return answer_to(narm_core.mine(frame, then="y", jobs=1, **options).run)


def test_a_rule_without_an_exception_promises_no_certainty():
    frame = table(100).assign(y=lambda frame: np.where(frame.x > 0.5, "yes", "no"))
    expected = narm_core.mine(frame, then="y", jobs=1).predict(frame)["Expected rate of y = yes"]
    assert 0.005 < expected.min() < 0.2 < 0.8 < expected.max() < 0.995


def test_a_rule_that_could_be_luck_moves_no_expectation():
    run = narm_core.mine(table(), then="y", jobs=1).run
    data, first = run.dataset.table, run.result.rules[0]
    luck = structs.replace(
        first,
        antecedent=((Interval("z", 1.0, None),),),
        evidence=structs.replace(first.evidence, verdict="chance"),
    )
    (model,) = answer_to(run).models([first, luck])
    assert [term.side for term in model.terms if not term.is_weaker] == [first.antecedent]
    assert model.expected(data).std() == pytest.approx(2, abs=0.2)


def test_each_class_that_is_concluded_has_an_expected_rate():
    frame = table().assign(y=lambda frame: np.array(list("abc"))[np.digitize(frame.x, [-1, 0.3])])
    assert (
        narm_core.mine(frame, then="y", jobs=1).predict(frame).filter(like="Expected").shape[1] > 1
    )


def test_of_two_values_the_rarer_is_explained_and_of_more_each():
    frame = table()
    assert answer(frame.assign(y=np.where(frame.x > 1, "a", "b"))).outcomes[0].name == "y = a"
    classes = np.select([frame.index < 12, frame.x > 0.5], ["rare", "a"], "b")
    names = {outcome.name for outcome in answer(frame.assign(y=classes)).outcomes}
    assert names == {"y = a", "y = b", "y = rare"}


def test_a_treatment_is_compared_on_an_outcome_that_is_mostly_zero():
    frame = table(2000).assign(arm=np.tile(["drug", "control"], 1000))
    frame["y"] = (
        (frame.z > 0.3) * (1 + frame.z / 9) * np.where((frame.x > 0) & (frame.arm == "drug"), 5, 1)
    )
    counts = narm_core.mine(frame, then="y", compare="arm", jobs=1)[0].counts
    assert counts.consequent < counts.rows


def test_a_small_table_is_told_about_as_much_as_is_explained():
    assert answer(table(48)).explained.share == pytest.approx(0.8, abs=0.12)


def test_copies_of_rows_explain_no_more_than_their_originals():
    once, thrice = (answer(pd.concat([table(300)] * n)).explained.share for n in (1, 3))
    assert thrice == pytest.approx(once, abs=0.03)


def test_a_few_units_do_not_hide_what_is_explained():
    frame = table().assign(machine=np.tile(list("abc"), 200))
    frame["y"] += np.tile([-2.5, 0, 2.5], 200)
    assert answer(frame, unit="machine").explained.share > 0.3


def test_a_column_that_restates_the_outcome_does_not_count_as_explaining_it():
    frame = table().assign(y=lambda frame: frame.y + 3 * frame.z)
    explained = answer(frame[["x", "y"]].assign(twice=2 * frame.y)).explained
    assert explained.share < 0.4
