"""Scoring gives back the user's file."""

import json
import re
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import narm_core

EXPECTED = "Expected rate of state = won"


def deals(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    size, age = rng.integers(1, 100, rows), rng.integers(10, 70, rows)
    won = rng.random(rows) < 0.05 + 0.5 * (size > 70) + 0.3 * (age > 55)
    return pd.DataFrame(
        {
            "id": [f"{number:05}" for number in rng.permutation(rows)],
            "size": size,
            "age": age,
            "fee": rng.choice(["$1.50", "$20.00", "$7.25", "n/a"], rows),
            "state": np.where(won, "won", "lost"),
        }
    )


def text_of(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.fixture
def rules(narm, tmp_path):
    deals().to_csv(tmp_path / "old.csv", index=False)
    options = ["--filter", "age=18..", "--filter", "state=won", "--filter", "state=lost"]
    options += ["--leave-out", "id", "--rename", "size=kg", "--then", "state=won", "--jobs", 1]
    assert narm("mine", tmp_path / "old.csv", *options, "--output", tmp_path / "r.json").status == 0
    return tmp_path / "r.json"


def scored(narm, rules, frame):
    frame.to_csv(data := rules.with_name("new.csv"), index=False)
    done = narm("apply", rules, data, "--rows", rules.with_name("rows.csv"))
    assert done.status == 0, done.err
    return text_of(rules.with_name("rows.csv"))


@pytest.mark.parametrize("state", ["open", "", None])
def test_every_row_returns_with_its_own_cells_and_number(narm, rules, state):
    new = deals(80, 1)
    new = new.drop(columns="state") if state is None else new.assign(state=state)
    rows = scored(narm, rules, new)
    assert rows.iloc[:, : new.shape[1]].equals(new.astype(str))
    assert rows["Row"].tolist() == [str(number) for number in range(1, 81)]
    young = new["age"] < 18
    assert (rows["Outside the filter"] == np.where(young, "age ≥ 18", "")).all()
    assert ((rows[EXPECTED] == "") == young).all()
    ranked = rows[~young].astype({"Rank": int, EXPECTED: float}).sort_values("Rank")
    assert ranked[EXPECTED].is_monotonic_decreasing


def test_any_slice_is_scored_as_the_whole_is(narm, rules):
    new = deals(80, 1).assign(state=lambda frame: frame["state"].mask(frame.index % 2 > 0, "open"))
    whole, compared = scored(narm, rules, new), [EXPECTED, "Outside the filter"]
    compared += [name for name in whole if name.startswith("Rule ")]
    for rows in ([0], [1], np.flatnonzero(new["age"] < 18)[:2], range(20, 27)):
        part = scored(narm, rules, new.iloc[list(rows)])
        assert part[compared].to_numpy().tolist() == whole.loc[rows, compared].to_numpy().tolist()


def test_rows_that_are_set_aside_keep_their_place_in_the_numbering(narm, rules):
    deals(5, 1).drop(columns="state").to_csv(data := rules.with_name("new.csv"), index=False)
    done = narm("apply", rules, data, "--skip-row", 2, "--format", "csv")
    assert sorted(pd.read_csv(StringIO(done.out))["Row"]) == [1, 3, 4, 5]


def test_the_best_rows_bring_about_the_hits_that_are_promised(narm, rules):
    deals(3000, 2).to_csv(data := rules.with_name("new.csv"), index=False)
    done = narm("apply", rules, data, "--best", 500, "--format", "csv")
    rows = pd.read_csv(StringIO(done.out))
    promised, at_random, actual = map(
        int,
        re.search(r"about (\d+) with state = won, against (\d+) .* are (\d+)", done.err).groups(),
    )
    assert rows["Rank"].tolist() == list(range(1, 501))
    assert promised == pytest.approx(rows[EXPECTED].sum(), abs=1)
    assert actual == (rows["state"] == "won").sum() == pytest.approx(promised, rel=0.15)
    assert actual > 2 * at_random
    assert "at least 1" in narm("apply", rules, data, "--best", 0).err


def test_weights_follow_their_rules_when_the_file_is_reordered(narm, rules):
    before, document = scored(narm, rules, deals(80, 1)), json.loads(rules.read_text())
    assert len(document["rules"]) > 1
    rules.write_text(json.dumps(document | {"rules": document["rules"][::-1]}))
    assert scored(narm, rules, deals(80, 1))[EXPECTED].equals(before[EXPECTED])


def test_rules_that_predict_nothing_leave_the_cell_of_an_uncounted_row_empty(narm, rules):
    document = json.loads(rules.read_text())
    rules.write_text(json.dumps({"format": 1, "rules": document["rules"]}))
    new = deals(80, 1).rename(columns={"size": "kg"})
    rows = scored(narm, rules, new.assign(state=new["state"].mask(new.index % 2 > 0, "")))
    standings = rows.filter(like="Rule 1:").iloc[:, 0]
    assert set(standings[1::2]) == {""}
    assert "" not in set(standings[::2])


def test_python_predicts_every_row_under_a_filter_and_for_each_group():
    rules = narm_core.mine(deals(), then="state=won", filter="age=18..", jobs=1)
    new = deals(50, 1).drop(columns="state").set_axis(range(100, 150))
    assert rules.predict(new)[EXPECTED].isna().equals(new["age"] < 18)
    best = rules.best(new, 5)
    assert best["id"].tolist() == new["id"][rules.predict(new)["Rank"].nsmallest(5).index].tolist()
    assert best.attrs["outlook"].startswith("In the best 5 rows, expect about")
    twice = pd.concat([deals()] * 2)
    grouped = narm_core.mine(twice, group_by="id", then="state=won", jobs=1)
    assert grouped.predict(twice)["id"].tolist() == deals()["id"].tolist()
