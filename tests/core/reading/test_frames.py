from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from narm_core.reading.frames import from_frame, to_frame
from tests.core.reading.opening import contents


@pytest.mark.parametrize(
    ("values", "type", "cells"),
    [
        ([True, False, True], "categorical", ["True", "False", "True"]),
        (pd.array([True, None, False]), "categorical", ["True", "", "False"]),
        ([0, 1, 1], "categorical", ["0", "1", "1"]),
        ([0.0, 1.0, np.nan], "categorical", ["0", "1", ""]),
        (pd.array([5, None, 7]), "numeric", ["5", "", "7"]),
        (pd.array([5.1, None, 7], "Float32"), "numeric", ["5.1", "", "7"]),
        (np.array([5.1, 0.3, 7], np.float32), "numeric", ["5.1", "0.3", "7"]),
        ([Decimal("1.10"), None, Decimal(3)], "numeric", ["1.1", "", "3"]),
        ([1.5, np.inf, 3], "numeric", ["1.5", "inf", "3"]),
        ([1.5, "<1", 3], "numeric", ["1.5", "<1", "3"]),
        (["1.5", "2", None], "numeric", ["1.5", "2", ""]),
        ([2**60, 2**60 + 1, 5], "categorical", [str(2**60), str(2**60 + 1), "5"]),
        (
            pd.to_datetime(["2024-01-05", None, "1900-01-01"]),
            "date",
            ["2024-01-05", "", "1900-01-01"],
        ),
        (pd.to_datetime(["2024-01-05 10:00+02:00"] * 3), "date", ["2024-01-05 10:00:00"] * 3),
        ([date(2024, 1, 5), None, date(1583, 1, 1)], "date", ["2024-01-05", "", "1583-01-01"]),
        (pd.to_timedelta([90, None, 3], "s"), "numeric", ["0:01:30", "", "0:00:03"]),
        (pd.Categorical([3, None, 1], [3, 2, 1]), "categorical", ["3", "", "1"]),
        (["03/04/2024"] * 3, "categorical", ["03/04/2024"] * 3),
        ([[1], {"a": 2}, None], "categorical", ["[1]", "{'a': 2}", ""]),
        ([None] * 3, "numeric", [""] * 3),
    ],
)
def test_a_frame_is_typed_as_a_file_is(values, type, cells):
    table = from_frame(pd.DataFrame({"x": values}))
    assert contents(table) == {"x": (type, cells)}
    flags = table.columns[0].values.flags
    assert flags.writeable and flags.c_contiguous


def test_names_are_made_distinct_and_a_named_index_is_a_column():
    frame = pd.DataFrame([[1, 2, 3]], pd.Index([9], name="id"), ["a", "a", 5])
    assert list(from_frame(frame).by_name) == ["id", "a", "a (2)", "5"]


def test_the_table_does_not_follow_later_changes_of_the_frame():
    frame = pd.DataFrame({"x": [1.5, 2.5], "k": pd.Categorical(["b", "a"], ["b", "a"])})
    table, before = from_frame(frame), frame.copy()
    frame.loc[0, "x"] = 9
    pd.testing.assert_frame_equal(to_frame(table), before)
