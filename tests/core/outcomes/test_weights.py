"""Sampling weights and counted rows; and what is said of a bad weight, exposure or follow-up."""

import struct
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import narm_core
from narm_core.errors import InputError
from narm_core.project.migrating import counted_as_before
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.recipe import editing
from narm_core.table.table import Table
from tests.support import table_of


def survey(rng, rows=1500):
    """Those with a large weight are likelier to say yes. The coin follows nothing."""
    weight, x = np.ceil(rng.lognormal(1.5, 0.8, rows)), rng.integers(0, 2, rows)
    says = rng.random(rows) < 0.1 + 0.3 * x + 0.3 * (weight > 8)
    columns = {"w": weight, "x": x, "says": says * 1, "coin": rng.integers(0, 2, rows)}
    return pd.DataFrame(columns | {f"q{n}": rng.integers(0, 4, rows) for n in range(5)})


def declaring_the_first_a_weight(frame, path):
    pyreadstat.write_sav(frame, path)
    data = path.read_bytes()
    path.write_bytes(data[:76] + struct.pack("<i", 1) + data[80:])
    return path


def weighted_rates(frame):
    return [np.average(part.says, weights=part.w) for part in (frame[frame.x == n] for n in (1, 0))]


@pytest.mark.parametrize("scale", [1, 0.137], ids=["whole", "fractions"])
def test_a_declared_weight_is_a_sampling_weight(rng, tmp_path, scale):
    frame = survey(rng).assign(w=lambda frame: frame.w * scale)
    path = declaring_the_first_a_weight(frame, tmp_path / "survey.sav")
    assert not narm_core.mine(path, then="coin=1", jobs=1)
    rules = narm_core.mine(path, then="says=1", jobs=1)
    (rule,) = rules
    assert rule.counts.rows == len(frame)
    assert rules.effect(rule).levels == pytest.approx(weighted_rates(frame))
    assert any('weighted by "w"' in note for note in rules.notes)
    with pytest.raises(InputError, match="plain counts"):
        narm_core.mine(path, then="says=1", algorithm="apriori")


def test_a_declared_weight_can_be_made_a_count_or_be_switched_off(rng, tmp_path):
    frame = survey(rng, 300)
    path = declaring_the_first_a_weight(frame, tmp_path / "survey.sav")
    for options, rows in (
        ({"count": "w"}, frame.w.sum()),
        ({"count": ""}, 300),
        ({"leave_out": "w"}, 300),
    ):
        rules = narm_core.mine(path, then="says=1", planned="x=1", **options)
        assert rules[0].counts.rows == rows
        assert not rules.effect(rules[0]).outcome.is_weighted


def declared(weights, **columns):
    *others, weight = table_of(**columns, w=weights).columns
    return Dataset("t", Table((*others, replace(weight, is_weight=True))))


def test_a_declared_weight_counts_only_the_cells_of_a_cross_table():
    cells = {"a": list("ppqq"), "b": list("xyxy")}
    frequencies = declared([20, 0, 3, 7], **cells)
    assert (frequencies.table.rows, list(frequencies.table.by_name)) == (30, ["a", "b"])
    assert editing.with_row_meaning(frequencies, DesignChoice(), "").table.rows == 4
    for people in (
        declared([20, 1, 3, 7], a=list("ppqq"), b=list("xxxy")),
        declared([20, 0.5, 3, 7], **cells),
        declared([1e9, 1, 3, 7], **cells),
        declared([2, 3] * 30, name=np.arange(60), b=list("xy") * 30),
    ):
        assert people.table.rows == people.source.rows
        assert people.table.column("w").is_weight
        assert editing.with_row_meaning(people, DesignChoice(), "").table.column("w").is_weight


def test_an_earlier_project_keeps_the_cases_that_its_rules_were_counted_on():
    people = {"a": list("ppqq"), "b": list("xxxy")}
    assert counted_as_before(declared([20, 1, 3, 7], **people)).table.rows == 31
    for weights in ([20, 0.5, 3, 7], [20, -1, 3, 7], [1e9, 1, 3, 7]):
        assert counted_as_before(declared(weights, **people)).table.rows == 4


def test_a_count_with_fractions_weights_the_rows(rng):
    frame = survey(rng).assign(w=lambda frame: frame.w / 3)
    rules = narm_core.mine(frame, then="says=1", count="w", jobs=1)
    assert rules.effect(rules[0]).levels == pytest.approx(weighted_rates(frame))
    assert any("holds fractions" in note for note in rules.notes)
    assert len(rules.predict(frame.drop(columns=["w", "says"]))) == len(frame)


def test_the_size_of_the_weights_changes_nothing(rng):
    frame = survey(rng)
    small, large = (
        narm_core.mine(frame.assign(w=frame.w * scale), then="says=1", weight="w", jobs=1)
        for scale in (1e-3, 1e6)
    )
    assert np.log(small[0].evidence.p_value) == pytest.approx(np.log(large[0].evidence.p_value))
    assert small.effect(small[0]).size() == pytest.approx(large.effect(large[0]).size())


PARTS = pytest.mark.parametrize("part", ["follow_up", "exposure", "weight"])


@PARTS
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda w: w.mask(w.index.isin([4, 9]), -2.0), "negative in 2 rows, first in row 5"),
        (lambda w: 0 * w, "above zero in no row"),
        (lambda w: np.where(w > 5, "long", "short"), "must"),
    ],
    ids=["negative", "zero", "words"],
)
def test_an_amount_that_cannot_be_one_is_refused_by_name(rng, part, spoil, message):
    frame = survey(rng, 100)
    with pytest.raises(InputError, match=f'The {part.replace("_", "-")} "w" .*{message}'):
        narm_core.mine(frame.assign(w=spoil(frame.w)), then="says=1", **{part: "w"})


@PARTS
def test_rows_that_lack_it_are_left_out_and_counted(rng, part):
    frame = survey(rng, 400).assign(w=rng.uniform(1, 9, 400))
    lacking, without = (
        narm_core.mine(each, then="says=1", planned="x=1", **{part: "w"})
        for each in (frame.assign(w=frame.w.mask(frame.index < 30)), frame[30:])
    )
    assert any(note.startswith("Left out of every test: 30 rows") for note in lacking.notes)
    assert lacking.effect(lacking[0]).size() == pytest.approx(without.effect(without[0]).size())


def test_two_dates_give_the_follow_up_and_may_not_run_backwards(rng):
    frame = survey(rng, 400).assign(w=rng.integers(1, 900, 400))
    start = pd.Timestamp("2015") + pd.to_timedelta(rng.integers(0, 999, 400), "D")
    dated = frame.drop(columns="w").assign(start=start, end=start + pd.to_timedelta(frame.w, "D"))
    asked = {"then": "says=1", "planned": "x=1", "independent": True}
    by_days = narm_core.mine(frame, follow_up="w", **asked)
    by_dates = narm_core.mine(dated, follow_up="end", follow_up_from="start", **asked)
    assert by_dates.effect(by_dates[0]).size() == pytest.approx(by_days.effect(by_days[0]).size())
    with pytest.raises(InputError, match="negative in 400 rows"):
        narm_core.mine(dated, follow_up="start", follow_up_from="end", **asked)
