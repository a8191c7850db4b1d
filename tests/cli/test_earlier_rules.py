"""Rules and filters of releases 1 and 2, on columns that are now read another way."""

import json

import pytest

ROWS = [
    (f"2024Q{n % 4 + 1}", ("Jan-24", "Feb-24")[n % 2], "x" * (n % 3 == 0), f"{8 + n % 12}:20", n)
    for n in range(24)
]


@pytest.fixture
def data(tmp_path):
    lines = [("quarter", "month", "tick", "at", "y"), *ROWS]
    (tmp_path / "a.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    return tmp_path / "a.csv"


def rows_of_if(narm, data, condition, **document):
    rule = {"if": [[condition]], "then": [[{"column": "y", "low": 5, "high": None}]]}
    (path := data.with_name("rules.json")).write_text(json.dumps(document | {"rules": [rule]}))
    return json.loads(narm("apply", path, data, "--format", "json").out)["rules"][0]["counts"]["if"]


@pytest.mark.parametrize(
    ("column", "value", "rows"),
    [("quarter", "2024Q1", 6), ("month", "Jan-24", 12), ("tick", "x", 8), ("at", "8:20", 2)],
)
def test_rules_of_release_1_apply_to_their_own_file(narm, data, column, value, rows):
    table = {"rows": 24, "columns": [{"name": column, "type": "categorical"}]}
    assert rows_of_if(narm, data, {"column": column, "value": value}, format=1, table=table) == rows


def test_a_rounded_hour_of_release_2_keeps_its_rows(narm, data):
    condition = {"column": "at", "low": None, "high": 8.3333}
    assert rows_of_if(narm, data, condition, format=2, types_read={"at": "numeric"}) == 2


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        (["quarter=2024Q1", "quarter=2024Q2"], 12),
        (["quarter=2024Q1", "quarter=2024Q3"], 12),
        (["quarter=2024Q2..2024Q4"], 18),
        (["month=Jan-24"], 12),
        (["tick=x"], 8),
        (["at=8:00..9:20"], 4),
    ],
)
def test_filters_name_values_as_the_file_writes_them(narm, data, filters, rows):
    options = [part for text in filters for part in ("--filter", text)]
    assert (
        json.loads(narm("inspect", data, *options, "--format", "json").out)["table"]["rows"] == rows
    )
