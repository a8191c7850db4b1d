"""Which order previous and next go by, where the user has not said all."""

import numpy as np
import pandas as pd
import pytest

from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.recipe.editing import with_row_meaning
from narm_core.table.recipe.preparing import with_computed
from tests.support import table_of

DAYS = pd.date_range("2024-01-01", periods=120)


def previous(unit=None, time=None, **columns):
    """For each row the place of its previous row, or -1; and the note on the order."""
    x = np.random.default_rng(0).normal(size=len(next(iter(columns.values()))))
    dataset = Dataset("t", table_of(**columns, x=x))
    dataset = with_row_meaning(dataset, DesignChoice(unit, time), "")
    dataset = with_computed(dataset, "new", "previous(x)")
    places = pd.Index(x).get_indexer(dataset.table.column("new").values)
    return places.tolist(), dataset.remarks[0]


def after(rows, distance=1):
    return [-1] * distance + list(range(rows - distance))


def test_the_date_of_an_export_is_no_time():
    places, note = previous(exported=[None, *[DAYS[0]] * 9])
    assert places == after(10) and "order of the file" in note


def test_a_date_of_birth_is_no_time_but_the_date_of_a_visit_is():
    patient, born = list("aaabbbccc"), [*DAYS[[9, 5]].repeat(3), None, None, None]
    assert previous("patient", patient=patient, born=born)[0] == [-1, 0, 1, -1, 3, 4, -1, 6, 7]
    places, _ = previous("patient", patient=patient, born=born, visit=DAYS[8::-1])
    assert places == [1, 2, -1, 4, 5, -1, 7, 8, -1]


def test_a_row_without_a_time_has_no_neighbour():
    assert previous(day=[DAYS[1], None, DAYS[0], DAYS[2]])[0] == [2, -1, -1, 0]


@pytest.mark.parametrize("stations", [["Ulm", "Kiel"], [7, 12], [48.4, 54.3]])
def test_stations_are_told_apart_though_one_day_was_entered_twice(stations):
    day, station = [*DAYS.repeat(2), DAYS[-1]], [*stations * 120, stations[1]]
    places, note = previous(day=day, station=station)
    assert places == [*after(240, 2), 239] and "In 1 rows the time is that of" in note


def test_one_day_entered_twice_makes_no_two_series():
    assert previous(day=[*DAYS, DAYS[-1]], sky=["wet", "dry"] * 60 + ["wet"])[0] == after(121)


def test_a_chosen_time_gets_no_unit_unasked():
    assert previous(time="day", day=DAYS.repeat(2), station=["Ulm", "Kiel"] * 120)[0] == after(240)


@pytest.mark.parametrize(
    "other",
    [
        lambda rng: rng.choice(["cash", "card"], 480),
        lambda rng: [f"receipt {n}" for n in rng.permutation(480)],
        lambda rng: rng.integers(5, 250, 480),
        lambda rng: rng.integers(5, 250, 480) / 10,
        lambda rng: DAYS[0] + pd.to_timedelta(rng.integers(0, 250, 480) // 25, "D"),
    ],
)
def test_what_differs_between_the_sales_of_a_day_is_no_unit(other):
    for seed in range(4):
        places, note = previous(day=DAYS.repeat(4), other=other(np.random.default_rng(seed)))
        assert places == after(480) and "several series" in note


@pytest.mark.parametrize("kinds", [[1, 12, 24], range(100, 124)])
def test_other_numbers_beside_a_date_are_no_hours(kinds):
    size = np.random.default_rng(0).choice(kinds, 600)
    assert previous(day=DAYS[:20].repeat(30), size=size)[0] == after(600)


def test_an_hour_is_not_added_to_a_time_that_has_it():
    at = pd.date_range("2024-01-01", periods=96, freq="h").repeat(2)
    assert previous(at=at, hour=at.hour, station=["Ulm", "Kiel"] * 96)[0] == after(192, 2)


def test_the_hour_of_a_days_peak_is_no_part_of_its_time():
    peak = np.random.default_rng(0).permutation([*range(24)] * 4 + [np.nan] * 24)
    assert previous(day=DAYS, peak=peak)[0] == after(120)


def test_the_hours_of_the_day_are_units_only_by_choice():
    at = pd.date_range("2024-01-01", periods=960, freq="h")
    rng = np.random.default_rng(0)
    load, heat = rng.normal(size=(2, 24))[:, at.hour] + rng.normal(0, 0.1, (2, 960))
    columns = {"day": at.normalize(), "hour": at.hour, "load": load, "heat": heat}
    assert previous(**columns)[0] == after(960)
    assert previous("hour", "day", **columns)[0] == after(960, 24)


def test_a_blank_hour_does_not_hide_the_others():
    at = pd.date_range("2024-01-01", periods=96, freq="h")[::-1]
    places, _ = previous(day=at.normalize(), hour=[None, *at.hour[1:]])
    assert places == [-1, *range(2, 96), -1]
