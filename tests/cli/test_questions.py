import io
import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.questions import patients


@pytest.fixture
def files(narm, tmp_path):
    random = np.random.default_rng(0)
    frame = patients(random, 800)[["age", "glasses", "weight"]]
    frame["bp"] = (
        100 + frame.age / 2 + 15 * (frame.weight > 85) + random.normal(0, 6, 800)
    ).round()
    frame.loc[5, "bp"] = 230
    frame.to_csv(tmp_path / "old.csv", index=False)
    narm("mine", tmp_path / "old.csv", "--then", "bp", "--output", tmp_path / "r.json")
    return frame, tmp_path / "old.csv", tmp_path / "r.json"


def test_mine_leads_with_the_answer_and_adjusts(narm, files):
    done = narm("mine", files[1], "--then", "bp", "--adjust", "age", "--toward", "high")
    assert "What goes with high bp, among rows alike in age?" in done.err
    header, *lines = done.out.splitlines()
    assert "adjusted" in header
    assert lines
    assert all("weight" in line and line.endswith("bp is higher") for line in lines)


@pytest.mark.parametrize("outcome", [{}, {"bp": ""}], ids=["absent", "empty"])
def test_apply_ranks_rows_whose_outcome_is_not_known(narm, files, tmp_path, outcome):
    frame, _, rules = files
    frame.drop(columns="bp").assign(**outcome).to_csv(tmp_path / "new.csv", index=False)
    done = narm(
        "apply", rules, tmp_path / "new.csv", "--format", "csv", "--rows", tmp_path / "s.csv"
    )
    ranked, written = pd.read_csv(io.StringIO(done.out)), pd.read_csv(tmp_path / "s.csv")
    assert ranked["Expected bp"].is_monotonic_decreasing
    assert (written["Expected bp"][ranked.Row - 1].to_numpy() == ranked["Expected bp"]).all()
    assert written["Expected bp"].corr(frame.bp) > 0.7


def test_apply_lists_surprises(narm, files):
    done = narm("apply", files[2], files[1], "--surprises", "2", "--format", "json")
    first, _ = json.loads(done.out)["rows"]
    assert (first["Row"], first["bp"]) == (6, 230)


def test_a_model_of_format_2_that_does_not_fit_its_rules_is_refused(narm, files):
    stored = json.loads(files[2].read_text("utf-8"))
    model = {"outcome": 0, "is_mean": True, "intercept": 1, "rules": [0, 9], "weights": [1, 2]}
    files[2].write_text(json.dumps(stored | {"format": 2, "models": [model]}), "utf-8")
    done = narm("apply", files[2], files[1], "--surprises", "2")
    assert done.status == 2
    assert "export again" in done.err
