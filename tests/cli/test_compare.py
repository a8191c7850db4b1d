import csv
import json

import pytest

from narm_core.compare.recipes import Recipe
from narm_core.compare.synthetic import generate
from narm_core.reading.opening import open_dataset

QUICK = ("--algorithm", "vmo", "--algorithm", "cvnar", "--seeds", 2, "--budget", 5000)


@pytest.fixture
def data(narm, tmp_path):
    path = tmp_path / "made.csv"
    truth = path.with_suffix(".json")
    assert narm("generate", path, "--rows", 300, "--unrelated", 0, "--truth", truth).status == 0
    return path


def test_a_generated_file_reads_back_as_the_table_that_the_window_makes(data):
    made = generate(Recipe(rows=300, unrelated=0), "").dataset.table
    for column, read in zip(made.columns, open_dataset(data).table.columns, strict=True):
        assert list(map(read.format, read.values)) == list(map(column.format, column.values))


def test_the_truth_file_holds_the_counts_of_its_rules(narm, data):
    applied = narm("apply", data.with_suffix(".json"), data, "--format", "json")
    (rule,) = json.loads(applied.out)["rules"]
    assert rule["counts"] == rule["before"]["counts"]
    assert rule["confidence"] > 0.8


@pytest.mark.parametrize("form", ["table", "csv"])
def test_two_runs_print_the_same_bytes_on_any_number_of_threads(narm, data, form):
    first, second = (narm("compare", data, *QUICK, "--format", form, "--jobs", n) for n in (1, 2))
    assert (first.status, first.err) == (0, "")
    assert first.out == second.out
    assert "cvnar" in first.out


def test_timings_are_in_json_and_behind_an_option(narm, data):
    assert "Time (s)" in narm("compare", data, *QUICK, "--timings").out
    results = json.loads(narm("compare", data, *QUICK, "--format", "json").out)["results"]
    assert [run["seconds"] > 0 for result in results for run in result["runs"]] == [True] * 4


def test_the_truth_gives_recovery_and_the_options_reach_every_run(narm, data):
    options = ("--then", "outcome=A", "--min-confidence", 0.7, "--truth", data.with_suffix(".json"))
    vmo, cvnar = json.loads(narm("compare", data, *QUICK, *options, "--format", "json").out)[
        "results"
    ]
    assert vmo["mean"]["recovery"] > 0.7
    assert vmo["mean"]["rules"] == 1
    assert [run["settings"]["min_confidence"] for run in cvnar["runs"]] == [0.7, 0.7]


def test_several_tables_go_to_one_file(narm, data, tmp_path):
    target = tmp_path / "out.csv"
    run = narm("compare", data, data, *QUICK, "--no-optimum", "--output", target)
    rows = list(csv.DictReader(target.read_text("utf-8-sig").splitlines()))
    assert (run.status, run.out) == (0, "")
    assert [(row["table"][-3:], row["algorithm"]) for row in rows] == [
        (number, algorithm) for number in ("(1)", "(2)") for algorithm in ("vmo", "cvnar")
    ]
    assert "optimum_mean" not in rows[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--algorithm", "vmp"), 'Did you mean "vmo"'),
        (("--seeds", 0), "number of seeds"),
        (("--jobs", 0), "number of jobs"),
        (("--then", "outcom"), 'Did you mean "outcome"'),
        (("--output", "out.pdf"), ".tex"),
        (("--truth", "a.json", "--truth", "b.json"), "once for each table"),
        (("--leave-out", "x1", "--leave-out", "x2"), "two usable columns"),
    ],
)
def test_bad_input_is_status_2_with_its_cause(narm, data, options, message):
    run = narm("compare", data, *QUICK, *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_generate_and_reproduce_refuse_bad_input_and_write_nothing(narm, tmp_path):
    assert "noise level" in narm("generate", tmp_path / "a.csv", "--noise", 20).err
    assert ".json" in narm("generate", tmp_path / "a.csv", "--truth", tmp_path / "a.csv").err
    assert "lacks abalone.csv" in narm("reproduce", tmp_path).err
    assert list(tmp_path.iterdir()) == []
