"""Times of day, durations, zones, and dates that a spreadsheet has damaged."""

from datetime import date, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.conditions import Interval
from narm_core.conditions.date_part import parts_of
from narm_core.conditions.interval import bound_for, parse_bound
from narm_core.conditions.parsing import parse_condition
from narm_core.errors import InputError
from narm_core.inspecting.ruler import Ruler
from narm_core.reading.frames import from_frame
from narm_core.reading.opening import open_dataset
from narm_core.rules.scale import scale_of
from narm_core.table.recipe.editing import with_type
from narm_core.table.settling import with_way
from narm_core.table.table import Column, Table
from tests.core.reading.opening import cells, one_column, read

RACE = [*(f"{m}:56" for m in range(40, 60)), *(f"1:{m:02}:54" for m in range(13))]
LAPS = [52.3 + n / 100 for n in range(30)]


def sheet(path, values):
    book = openpyxl.Workbook()
    for row, value in enumerate(["x", *values]):
        book.active.append([value, f"k{row % 2}" if row else "k"])
    book.save(path / "a.xlsx")
    return open_dataset(path / "a.xlsx")


def seconds(column):
    return (column.values * column.seconds_per_unit).round(6).tolist()


@pytest.mark.parametrize(
    ("words", "first", "last", "shown"),
    [
        (RACE, 2456, 4374, "1:12:54"),
        ([*(f"{h}:30" for h in range(8, 20)), "14:15:20"], 30_600, 51_320, "14:15:20"),
        ([f"{m}:52.30" for m in range(1, 13)], 112.3, 772.3, "12:52.3"),
        (
            [*(f"5{n}.85" for n in range(9)), *(f"1:0{n}.05" for n in range(5))],
            50.85,
            64.05,
            "1:04.05",
        ),
        ([*(f"{h}:30:00" for h in range(10, 22)), "PT28H30M00S"], 37_800, 102_600, "28:30:00"),
        ([f"{d} days 02:03:04" for d in range(12)], 7384, 957_784, "266:03:04"),
        ([f"-0:{m}:30" for m in range(10, 22)], -630, -1290, "-0:21:30"),
    ],
)
def test_a_column_of_times_has_one_scale(words, first, last, shown):
    column = one_column(words)
    assert (seconds(column)[0], seconds(column)[-1], cells(column)[-1]) == (first, last, shown)
    assert [parse_bound(column, text) for text in cells(column)] == column.values.tolist()


def test_times_that_fit_either_scale_stay_as_typed_until_the_user_chooses():
    words = [*(f"{m}:45" for m in range(2, 14)), "1:05:00", "1:40:10"]
    dataset = read("x,k\n" + "\n".join(f"{word},a" for word in words))
    (notice,) = dataset.notices
    assert (cells(dataset.table.column("x")), notice.ways) == (words, ("minutes", "hours"))
    with pytest.raises(InputError, match="minutes and seconds"):
        with_type(dataset, "x", "numeric")
    for way, first in (("minutes", 165), ("hours", 9900)):
        chosen = with_way(dataset, "x", way)
        assert (seconds(chosen.table.column("x"))[0], chosen.notices) == (first, ())


def test_laps_keep_their_hundredths_in_every_format(tmp_path):
    frame = pd.DataFrame({"x": LAPS})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_format={"x": "TIME11.2"})
    for table in (
        sheet(tmp_path, [time(0, 0, 52, 300_000 + n * 10_000) for n in range(30)]).table,
        sheet(tmp_path, [timedelta(seconds=lap) for lap in LAPS]).table,
        open_dataset(tmp_path / "a.sav").table,
        from_frame(pd.DataFrame({"x": pd.to_timedelta(np.round(LAPS, 2), "s").round("ms")})),
    ):
        laps = table.column("x")
        assert cells(laps) == [f"{lap:.2f} s" for lap in LAPS]
        for typed in ("x>=52.45 s", "x>=52.45", "x>=0:52.45"):
            condition = parse_condition(table, typed)
            assert (condition.shown(laps), condition.rows(laps).sum()) == ("x ≥ 52.45 s", 15)
        assert [tick.text for tick in Ruler(laps).ticks(4, [])] == ["52.30 s", "52.40 s", "52.50 s"]
        assert scale_of(laps).end_labels == ("52.30 s", "52.59 s")


@given(st.floats(0.6, 1.3), st.booleans(), st.sampled_from(["times", "quotients"]))
def test_a_bound_as_shown_keeps_the_same_rows(bound, is_low, kind):
    column = _COLUMNS[kind]
    text = bound_for(column, bound, is_low=is_low)
    ends = [(b, None) if is_low else (None, b) for b in (bound, parse_bound(column, text))]
    one, other = (Interval("x", *pair).rows(column) for pair in ends)
    assert (one == other).all()
    assert len(text) <= 11


_COLUMNS = {
    "times": one_column(RACE),
    "quotients": Column("x", "numeric", np.random.default_rng(0).uniform(0.6, 1.3, 5000)),
}


def test_hours_that_an_earlier_format_rounded_are_shown_and_typed_as_times():
    column = Column("x", "numeric", np.array([8.3333, 9.1667, 17.5]), is_clock=True)
    assert cells(column) == ["08:20", "09:10", "17:30"]
    assert parse_condition(Table((column,)), "x>=8:20").rows(column).all()


def test_offsets_are_kept_beside_the_local_times():
    words = [
        "2024-03-04T10:00+01:00",
        "2024-03-04 12:00:00 -0530",
        "2024-03-04T08:00Z",
        "2024-03-05",
    ]
    column = one_column(words)
    assert cells(column)[:2] == ["2024-03-04 10:00:00", "2024-03-04 12:00:00"]
    np.testing.assert_array_equal(column.offsets, [3600, -19_800, 0, np.nan])
    zoned = pd.to_datetime(["2024-01-15 17:13", "2024-07-15 17:13"]).tz_localize("America/New_York")
    (column,) = from_frame(pd.DataFrame({"x": zoned})).columns
    assert (cells(column)[0], column.offsets.tolist()) == (
        "2024-01-15 17:13:00",
        [-18_000, -14_400],
    )


def test_dates_that_a_spreadsheet_half_swapped_are_noticed_and_swapped_back(tmp_path):
    days = [date(2023, 1, 1) + timedelta(5 * n) for n in range(60)]
    damaged = [date(d.year, d.day, d.month) if d.day <= 12 else f"{d:%d/%m/%Y}" for d in days]
    dataset = sheet(tmp_path, damaged)
    (notice,) = dataset.notices
    assert f"{sum(12 >= d.day != d.month for d in days)} cells" in notice.message
    mended = with_way(dataset, "x", *notice.ways)
    assert (cells(mended.table.column("x")), mended.notices) == (list(map(str, days)), ())
    assert (
        sheet(tmp_path, [d if n % 2 else f"{d:%d/%m/%Y}" for n, d in enumerate(days)]).notices == ()
    )


@pytest.mark.parametrize("every", [2, 3, 20])
def test_dates_among_day_numbers_are_all_dates(tmp_path, every):
    days = [date(2023, 1, 1) + timedelta(5 * n) for n in range(60)]
    mixed = [(d - date(1899, 12, 30)).days if n % every else d for n, d in enumerate(days)]
    dataset = sheet(tmp_path, mixed)
    assert cells(dataset.table.column("x")) == list(map(str, days))
    assert "spreadsheet's days" in dataset.notes[0]


def test_months_have_no_weekday():
    assert parts_of(one_column(["2024Q1", "2024Q2", "2024Q4"])) == ["month"]
    assert "weekday" in parts_of(one_column(["2024-01-01", "2024-04-02"]))


@pytest.mark.parametrize("form", ["%d.%m.%Y", "%d.%m.%y"])
def test_many_dates_with_dots_are_no_times(form):
    days = [date(2024, 2, day) for day in range(10, 25)]
    assert cells(one_column([day.strftime(form) for day in days])) == list(map(str, days))
