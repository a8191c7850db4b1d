import json
import subprocess
import sys

import pandas as pd
import pytest

from narm_core.conditions import Interval
from narm_core.export.command import command_arguments
from narm_core.export.document import read_rules
from narm_core.mining import mine_table
from narm_core.reading.frames import to_frame
from narm_core.reading.opening import open_dataset
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from tests.support import awkward_table, naive_counts


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "my table.csv"
    to_frame(awkward_table()).to_csv(path, index=False)
    return path


def written(tmp_path, text):
    (tmp_path / "t.csv").write_text(text.replace(" / ", "\n"))
    return tmp_path / "t.csv"


def test_inspect_prints_the_format_and_the_table_alone(narm, data):
    document = json.loads(narm("inspect", data, "--format", "json").out)
    assert list(document) == ["format", "table"]
    assert document["table"]["rows"] == 300
    assert document["table"]["columns"][0] == {"name": "tied", "type": "numeric", "missing": 0}


@pytest.mark.parametrize("algorithm", ["auto", "vmo", "cvnar"])
def test_the_json_gives_counts_that_a_hand_filter_confirms(narm, data, algorithm):
    done = narm("mine", data, "--algorithm", algorithm, "--then", "kind", "--format", "json")
    document, frame = json.loads(done.out), pd.read_csv(data)
    assert document["settings"]["algorithm"] == algorithm
    assert document["rules"]
    for rule in document["rules"]:
        (conditions,), ((conclusion,),) = rule["if"], rule["then"]
        rows = known = frame.dropna(subset=[c["column"] for c in [*conditions, conclusion]])
        for condition in conditions:
            low, high = (condition[end] for end in ("low", "high"))
            rows = rows if low is None else rows[rows[condition["column"]] >= low]
            rows = rows if high is None else rows[rows[condition["column"]] <= high]
        then, both = ((part["kind"] == conclusion["value"]).sum() for part in (known, rows))
        assert rule["counts"] == {"rows": len(known), "if": len(rows), "then": then, "both": both}
        assert rule["support"] == both / 300


@pytest.mark.parametrize("form", ["table", "csv"])
def test_two_runs_print_the_same_bytes(narm, data, form):
    first, second = (narm("mine", data, "--format", form, "--jobs", jobs) for jobs in (1, 2))
    assert first.out.count("\n") > 1
    assert first.out == second.out
    assert "constant" in first.err


def test_sort_orders_by_a_measure(narm, data):
    done = narm("mine", data, "--algorithm=vmo", "--then=kind", "--sort=lift", "--format=json")
    lifts = [rule["lift"] for rule in json.loads(done.out)["rules"]]
    assert len(set(lifts)) > 2
    assert lifts == sorted(lifts, reverse=True)


def test_finding_no_rule_is_no_error(narm, tmp_path):
    done = narm("mine", written(tmp_path, "x,y / 1.5,2 / 2.5,4 / 3.5,3 / 4.5,9"))
    assert (done.status, done.out) == (0, "")
    assert "No rule" in done.err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--then", "knid"], '"kind"'),
        (["--then", "kind=medium"], "medium"),
        (["--min-support", "10"], "from 0 to 1"),
        (["--min-confidence", "nan"], "from 0 to 1"),
        (["--min-support", "lots"], "--min-support"),
        (["--algorithm", "magic"], "magic"),
        (["--algorithm", "vmo", "--objective", "cvnar-f1"], "gain, quantminer, leverage"),
        (["--algorithm", "vmo", "--set", "iterations=0.5"], "whole number"),
        (["--algorithm", "vmo", "--min-numeric", "5"], "numeric"),
        (["--algorithm", "cvnar", "--or-left", "1"], "template algorithm"),
        (["--set", "colour=red"], "colour"),
        (["--set", "effort"], "NAME=VALUE"),
        (["--if", "constant", "--then", "kind"], "constant"),
        (["--jobs", "0"], "at least 1"),
        (["--seed", "-1"], "seed"),
        (["--sort", "beauty"], "lift"),
        (["--output", "rules.doc"], ".xlsx"),
        (["--profile", "absent.json"], "absent.json"),
    ],
)
def test_bad_options_get_status_2_and_a_message_that_names_the_cause(narm, data, arguments, named):
    done = narm("mine", data, *arguments)
    assert (done.status, done.out) == (2, "")
    assert named in done.err


@pytest.mark.parametrize("content", [None, b"", bytes(range(256)) * 9])
def test_a_missing_empty_or_binary_file_is_named(narm, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    done = narm("mine", tmp_path / "bad.csv")
    assert done.status == 2
    assert "bad.csv" in done.err


def test_output_never_replaces_the_data(narm, data):
    before = data.read_bytes()
    assert narm("mine", data, "--output", data).status == 2
    assert data.read_bytes() == before


def test_the_copied_command_repeats_the_run(narm, data, tmp_path):
    dataset = open_dataset(data)
    fixed = ColumnScheme(Placement("left", required=True), fixed=Interval("tied", -1.0, None))
    scheme = Scheme({"kind": ColumnScheme(Placement("right")), "tied": fixed}, "left", max_left=2)
    settings = Settings("genetic", 7, "gain", 0.05, or_left=1, parameters={"generations": 9})
    result = mine_table(dataset.table, scheme, settings)
    narm(*command_arguments(Run(dataset, scheme, result)), "--output", tmp_path / "r.json")
    assert result.rules
    assert [r.key for r in read_rules(tmp_path / "r.json")] == [r.key for r in result.rules]


def test_apply_counts_the_same_rules_on_other_data(narm, data, tmp_path):
    rules, other, table = tmp_path / "r.json", tmp_path / "other.csv", awkward_table(seed=1)
    to_frame(table).to_csv(other, index=False)
    narm("mine", data, "--output", rules)
    narm("apply", rules, other, "--output", tmp_path / "new.json", "--rows", tmp_path / "rows.csv")
    before, after = read_rules(rules), read_rules(tmp_path / "new.json")
    assert before
    assert [rule.key for rule in after] == [rule.key for rule in before]
    assert all(rule.counts == naive_counts(table, rule) for rule in after)
    marked = pd.read_csv(tmp_path / "rows.csv").iloc[:, len(table.columns)]
    assert (marked == "holds").sum() == after[0].counts.both
    assert "(lift before)" in narm("apply", rules, other).out


def test_apply_names_a_missing_column(narm, data, tmp_path):
    narm("mine", data, "--then", "kind", "--output", tmp_path / "r.json")
    needed = read_rules(tmp_path / "r.json")[0].conditions[0].column
    done = narm("apply", tmp_path / "r.json", data, "--leave-out", needed)
    assert done.status == 2
    assert f'"{needed}"' in done.err


def test_algorithms_lists_each_parameter(narm):
    assert "ga-pso" in narm("algorithms").out
    assert "iterations" in narm("algorithms", "vmo").out


def test_the_command_line_loads_no_qt_and_writes_utf_8():
    program = (
        "import sys; from narm_desktop.cli import main; sys.stdout.reconfigure(encoding='cp1252');"
        "main(['mine', 'sample:iris']); sys.exit('PySide6' in sys.modules)"
    )
    assert "≤" in subprocess.check_output([sys.executable, "-c", program]).decode()
