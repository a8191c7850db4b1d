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
