import argparse
import io
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from narm_core.errors import InputError
from narm_core.reading.opening import open_dataset
from narm_core.table.options import Edits, ReadOptions, RowFilter
from narm_core.table.recipe import editing
from narm_core.table.recipe.arguments import table_arguments
from narm_core.table.recipe.replay import with_fitting_edits
from narm_core.table.storage import read_table, write_table
from narm_desktop.reading_options import add_reading_options, open_from_options
from tests.core.reading.opening import cells, contents, read

TEXT = (
    "level,a=b,seen,code,day / 10,x,2024-01-05,007,45306 / <5,y,2024-02-06,012,45307 / "
    "2.5,-z,2024-03-07 10:30,120,45308 / -9,x,,007,45309 / 7,x,2024-05-09,012,45310"
)


@pytest.fixture
def dataset():
    return read(TEXT)


@pytest.mark.parametrize("name", ["level", "seen"])
@pytest.mark.parametrize("type", ["categorical", "text"])
def test_a_change_of_type_loses_nothing(dataset, name, type):
    before = dataset.table.column(name)
    changed = editing.with_type(dataset, name, type)
    assert contents(changed.table)[name] == (type, cells(before))
    assert editing.with_type(changed, name, before.type).edits == Edits()


def test_conversions(dataset):
    def as_type(name, type):
        return editing.with_type(dataset, name, type).table.column(name)

    assert as_type("level", "categorical").labels == ("-9", "2.5", "7", "10", "<5")
    assert as_type("code", "numeric").values.tolist() == [7, 12, 120, 7, 12]
    assert as_type("day", "date").cell(0) == "2024-01-15"
    assert as_type("seen", "numeric").values[0] == 45296
    for numbers, first in (("20240131 / 20231201", "2024-01-31"), ("1999 / 2004", "1999-01-01")):
        assert (
            editing.with_type(read(f"x / {numbers}"), "x", "date").table.columns[0].cell(0) == first
        )
    for name, type in (("a=b", "numeric"), ("a=b", "date"), ("level", "date")):
        with pytest.raises(InputError, match="cannot be"):
            as_type(name, type)


def test_filters_keep_rows_and_their_strays(dataset):
    by_value = editing.with_filter(dataset, RowFilter("a=b", values=("y", "-z")))
    assert cells(by_value.table.column("level")) == ["<5", "2.5"]
    both = editing.with_filter(by_value, RowFilter("level", 2.5, 7))
    assert both.kept_rows.tolist() == [False, False, True, False, False]
    assert editing.without_filter(both, "a=b").table.rows == 2


def test_a_change_of_type_keeps_the_filter_or_is_refused(dataset):
    by_range = editing.with_filter(dataset, RowFilter("level", 2.5, 7))
    by_values = editing.with_type(by_range, "level", "categorical")
    assert by_values.edits.filters == (RowFilter("level", values=("2.5", "7")),)
    assert editing.with_type(by_values, "level", "numeric").edits == by_range.edits
    with_gap = editing.with_filter(by_values, RowFilter("level", values=("2.5", "10")))
    with pytest.raises(InputError, match="Remove that filter first"):
        editing.with_type(with_gap, "level", "numeric")


def test_missing_codes_can_be_taken_back(dataset):
    blanked = editing.with_missing(dataset, "level", ["-9.0", "<5"])
    assert cells(blanked.table.column("level")) == ["10", "", "2.5", "", "7"]
    assert contents(editing.without_missing(blanked, "level").table) == contents(dataset.table)


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (Edits(names={"level": "code"}), "already called"),
        (Edits(names={"level": " "}), "needs a name"),
        (Edits(left_out=("levl",)), 'Did you mean "level"'),
        (Edits(left_out=("level", "a=b", "seen", "code", "day")), "Every column"),
        (Edits(filters=(RowFilter("level", 100),)), "No row"),
        (Edits(filters=(RowFilter("code", 1),)), "filter it by its values"),
        (Edits(filters=(RowFilter("code", values=("7",)),)), 'no value "7"'),
    ],
)
def test_an_impossible_edit_is_refused(dataset, edits, cause):
    with pytest.raises(InputError, match=cause):
        editing.with_edits(dataset, edits)


def test_edits_that_no_longer_fit_are_dropped_and_told(dataset):
    edited = with_fitting_edits(dataset, Edits(left_out=("gone", "day"), names={"level": "L"}))
    assert list(edited.table.by_name) == ["L", "a=b", "seen", "code"]
    assert '"gone"' in edited.notes[0]


def from_arguments(path, arguments):
    parser = argparse.ArgumentParser()
    add_reading_options(parser)
    return open_from_options([Path(path)], parser.parse_args(arguments))


def test_every_choice_comes_back_from_its_arguments(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(TEXT.replace(" / ", "\n").replace(",", "\t"))
    options = ReadOptions(None, 1, 0, "\t", ".", "cp1250", False, ("-200",), ("NA",), ("day",))
    filters = (
        RowFilter("level", -1.5),
        RowFilter("seen", None, 1709807400.0),
        RowFilter("a=b", values=("x", "-z")),
    )
    edits = Edits({"code": "numeric"}, {"level": ("-9",)}, ("day",), filters, {"a=b": "c=d"})
    dataset = open_dataset(path, options, edits)
    again = from_arguments(path, table_arguments(dataset)[1:])
    assert (again.options, again.edits, again.table.rows) == (options, edits, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--categorical", "specis"], 'Did you mean "species"'),
        (["--type", "species=word"], "no type"),
        (["--rename", "species"], "no equals sign"),
        (["--filter", "year=soon"], "no bound"),
        (["--filter", "year=nan"], "no bound"),
        (["--separator", "::"], "separator must be"),
        (["--decimal", "x"], "point or comma"),
        (["--header-row=-1"], "negative"),
        (["--sheet", "2"], "no sheets"),
    ],
)
def test_bad_options_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        from_arguments("sample:penguins", arguments)


def test_the_command_line_is_told_of_strays_with_a_remedy(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("Title\n" + TEXT.replace(" / ", "\n"))
    from_arguments(tmp_path / "t.csv", [])
    printed = capsys.readouterr()
    assert not printed.out
    for part in ("--header-row", '"<5" in row 2', '--categorical "level"'):
        assert part in printed.err


def stored(table, **replaced):
    first, second = io.BytesIO(), io.BytesIO()
    with ZipFile(first, "w") as archive:
        write_table(archive, "t", table)
    with ZipFile(first) as archive, ZipFile(second, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, replaced.get(name, archive.read(name)))
    return ZipFile(second)


def test_a_stored_table_comes_back(dataset):
    table = read_table(stored(dataset.table), "t")
    assert contents(table) == contents(dataset.table)
    assert all(column.values.flags.writeable for column in table.columns)


@pytest.mark.parametrize(
    "replaced",
    [
        {"t/table.json": b"{"},
        {"t/0.values": b"short"},
        {"t/0.values": np.full(5, np.inf).tobytes()},
        {"t/1.values": np.full(5, 9, np.int32).tobytes()},
        {"t/2.values": np.full(5, 1e300).tobytes()},
    ],
)
def test_a_damaged_stored_table_is_refused(dataset, replaced):
    with pytest.raises(InputError, match="damaged"):
        read_table(stored(dataset.table, **replaced), "t")
