import numpy as np
import pandas as pd

import narm_core
from narm_core.reading.frames import from_frame
from narm_core.table.calendar_ties import calendar_ties

PARTS = {"year", "month", "named", "weekday", "yday", "leap", "hour"}


def log():
    rng = np.random.default_rng(0)
    at = pd.Timestamp("2023-06-01") + pd.to_timedelta(rng.integers(0, 360 * 24, 1500), "h")
    return pd.DataFrame(
        {
            "at": at,
            "year": at.year,
            "month": at.month,
            "named": at.day_name(),
            "weekday": (at.day_of_week + 1) % 7 + 1,
            "yday": at.day_of_year,
            "leap": at.day_of_year + (~at.is_leap_year & (at.month > 2)),
            "hour": at.hour,
            "weather": rng.integers(0, 30, 367)[at.day_of_year],
            "price": rng.integers(1, 13, 13)[at.month],
            "busy": np.where(rng.random(1500) < 0.1 + 0.6 * (at.day_of_week > 4), "yes", "no"),
        }
    )


def test_only_the_parts_of_a_date_are_tied_to_it_and_to_each_other():
    tied = calendar_ties(from_frame(log()))
    assert tied["at"] == PARTS
    assert tied["month"] == PARTS - {"month"} | {"at"}
    assert set(tied) == PARTS | {"at"}


def test_a_date_is_never_explained_by_its_own_parts():
    rules = narm_core.mine(log())
    assert any(c.column == "busy" for rule in rules for c in rule.conditions)
    for rule in (*rules, *(member for head in rules for member in head.folded)):
        left, right = ({c.column for part in side for c in part} for side in rule.key)
        assert not (left & {"at", *PARTS} and right & {"at", *PARTS})


def ties_of(at, other):
    return set(calendar_ties(from_frame(pd.DataFrame({"at": at, "other": other}))).get("at", ()))


def test_a_clock_is_tied_to_its_moment():
    at = log()["at"]
    assert ties_of(at, at.dt.strftime("%H:%M")) == {"other"}


def test_what_follows_a_part_of_the_date_by_chance_is_not_tied():
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=5000)
    years, weeks = (pd.date_range("1960-01-01", periods=60, freq=step) for step in ("YS", "7D"))
    for at, other in {
        "a rare count": (days, np.where(np.arange(5000) == 7, 3, 0)),
        "a code beside years": (years, rng.integers(1, 3, 60)),
        "whole weeks of leave": (weeks, 7 * rng.integers(0, 4, 60)),
        "a score beside weeks": (weeks, rng.integers(1, 6, 60)),
        "a phase of a trial": (days[:60], np.where(days[:60].month == 1, "before", "after")),
        "seven towns": (days[:200], rng.choice(list("abcdefg"), 200)),
        "a site for each visit": (days[5:360:31].repeat(2), np.repeat(list("abcdefghijkl"), 2)),
        "a few runs": (days[:5], range(1, 6)),
    }.values():
        assert ties_of(at, other) == set()
