"""No cell that is left out, unmined, filtered, recoded or looked up in leaves the program."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.compare.comparison import Comparison, Trial
from narm_core.compare.exporting import COMPARISON_SUFFIXES, export_comparison
from narm_core.compare.plan import Plan, Subject
from narm_core.export.disclosure import _FIELDS, _ONLY_NAMES, Disclosure, conditions_in
from narm_core.export.files import RULE_SUFFIXES, export_notes, export_rules, export_table
from narm_core.project.left_out import left_out
from narm_core.project.profile import profile_of, write_profile
from narm_core.project.reading import read_project
from narm_core.project.sharing import without_left_out
from narm_core.project.study import Project, Study
from narm_core.project.writing import write_project
from narm_core.results import Mark
from narm_core.summary.answer import answer_to
from narm_core.table.options import Edits
from narm_core.table.recipe.replay import treatment_of
from narm_desktop.cli import main
from tests.copies import for_sharing
from tests.markers import NUMBERS, markers_in, planted

EVERY_KIND = {
    *("UNIT", "SERIAL", "TEXT", "PAY", "LEFT", "UNMINED", "OUTLIER", "STRAY", "RECODED", "UNUSED"),
    *("BLANKED", "LEVEL", "FILTERED", "LOOKED", "LOOKEDROW", "LOOKEDCELL", "FOLDER"),
}
TICKED = {"UNIT", "SERIAL", "TEXT", "UNMINED"}


@pytest.mark.parametrize("seed", range(9))
def test_no_marker_leaves_in_any_kind_of_output(seed, tmp_path):
    run = planted(seed, tmp_path).run
    rules = (*run.result.rules, *run.result.set_aside)
    marks = {rule.key: Mark(True, "seen") for rule in rules[:2]}
    study = Study(run.dataset, run.scheme, runs=(run,), shown_run=run, marks=marks)
    subject = Subject(run.dataset, run.scheme)
    comparison = Comparison(Plan((subject,), ("auto",), 1), (Trial(subject, "auto", 0, run),))
    project = Project((study,), comparisons=(comparison,))

    def found(name, write, *arguments):
        write(tmp_path / name, *arguments)
        return markers_in((tmp_path / name).read_bytes())

    assert found("whole.narm", write_project, project) == EVERY_KIND
    assert found("shared.narm", write_project, for_sharing(project)) == set()
    (copy,) = read_project(tmp_path / "shared.narm").studies
    assert [r.counts for r in copy.runs[0].result.rules] == [r.counts for r in run.result.rules]
    assert len(copy.marks) == len(marks)
    assert found("p.narm-profile", write_profile, profile_of(study)) == set()
    for suffix in set(RULE_SUFFIXES) - {".json"}:
        assert found(f"rules{suffix}", export_rules, run, rules, marks) == set(), suffix
    for suffix in COMPARISON_SUFFIXES:
        assert found(f"compared{suffix}", export_comparison, comparison, True) == set(), suffix

    # These two are the table as the user sees it, with every column that is ticked.
    assert found("removed.narm", write_project, without_left_out(project)) <= TICKED
    assert found("table.xlsx", export_table, run.dataset.table, []) <= TICKED

    used = {
        run.dataset.source_name(c.column)
        for c in conditions_in(answer_to(run).with_weaker_terms(rules))
    }
    used.update(run.scheme.question.columns)
    needed = {"RECODED"} if "doctor" in used else set()
    needed |= {"LEVEL"} if "grade" in used and run.dataset.edits.orders else set()
    assert found("rules.json", export_rules, run, rules, marks) == needed
    assert bool(needed) == any("holds values" in n for n in export_notes(".json", run, rules))


def test_a_rules_file_lacks_nothing_where_nothing_is_hidden():
    frame = pd.DataFrame(
        {"x": np.arange(60) % 7, "y": np.arange(60) % 7 > 3, "z": np.arange(60) % 4}
    )
    run = narm_core.mine(frame, type="z=categorical", compute="w=[x] * 2", filter="x=1..").run
    assert Disclosure(run.dataset, run.scheme).for_rules_file() == treatment_of(run.dataset)


def test_each_field_of_a_recipe_is_known_to_hold_values_or_names():
    assert {*_FIELDS, *_ONLY_NAMES} == set(Edits.__struct_fields__)


@pytest.fixture
def clinic(tmp_path):
    random = np.random.default_rng(0)
    doctor = random.choice(["Smith", "Jones"], 300)
    frame = pd.DataFrame(
        {
            "id": [f"P{number:03}" for number in np.repeat(np.arange(60), 5)],
            "doctor": doctor,
            "sex": random.choice(["F", "M"], 300),
            "kg": random.normal(70, 9, 300).round(),
            "ill": np.where((doctor == "Smith") ^ (random.random(300) < 0.1), "yes", "no"),
        }
    )
    frame.to_csv(tmp_path / "clinic.csv", index=False)
    return tmp_path / "clinic.csv"


RECODES = ["--recode", "doctor=Smith=>D1", "--recode", "doctor=Jones=>D2"]


def report(clinic, **options):
    narm_core.mine(clinic, then="ill=yes", output=clinic.with_suffix(".html"), **options)
    return clinic.with_suffix(".html").read_text("utf-8")


def test_a_default_report_prints_no_patients_id(clinic):
    assert "P00" not in report(clinic)
    assert "P00" not in report(clinic, unit="id", filter={"id": [f"P{n:03}" for n in range(40)]})


def test_a_report_tells_every_step_and_withholds_only_the_values(clinic):
    text = report(
        clinic,
        leave_out=["id", "kg"],
        filter={"id": [f"P{n:03}" for n in range(40)], "sex": "F"},
        recode={"doctor": {"Smith": "D1", "Jones": "D2"}},
        compute={"stone": "[kg] / 6.35"},
    )
    assert not any(word in text for word in ("P00", "Smith", "Jones"))
    for told in ("Recode values of doctor", "chosen values of id", "sex = F", "[kg] / 6.35"):
        assert told in text
    assert text.count("doctor=…") == text.count("id=…") == 1
    assert "stands for values that were replaced or left out" in text


def test_a_rules_file_keeps_the_recodes_it_needs_says_so_and_works(clinic, tmp_path, capsys):
    rules, asked = str(tmp_path / "r.json"), ["mine", str(clinic), "--then=ill=yes", *RECODES]
    assert main([*asked, "--recode=sex=F=>woman", "--output", rules]) == 0
    assert 'holds values of "doctor" that you replaced' in capsys.readouterr().err
    assert list(json.loads((tmp_path / "r.json").read_bytes())["recipe"]["recodes"]) == ["doctor"]
    assert main(["apply", rules, str(clinic), "--format=json"]) == 0
    (rule,) = json.loads(capsys.readouterr().out)["rules"]
    assert rule["counts"] == rule["before"]["counts"]


def test_python_is_told_too(clinic, tmp_path, caplog):
    narm_core.mine(clinic, then="ill", recode="doctor=Smith=>D1", output=tmp_path / "r.json")
    assert '"doctor"' in caplog.text


def test_a_filter_that_is_withheld_is_named_on_writing_and_on_applying(clinic, tmp_path, capsys):
    filters = [f"--filter=id=P{number:03}" for number in range(30)]
    rules = str(tmp_path / "r.json")
    for arguments in (
        ["mine", str(clinic), "--then=ill=yes", "--leave-out=id", *filters, "--output", rules],
        ["apply", rules, str(clinic)],
    ):
        assert main(arguments) == 0
        assert "chosen values of id" in capsys.readouterr().err
    assert "P00" not in (tmp_path / "r.json").read_text("utf-8")


def test_a_profile_names_the_recode_it_lacks_and_works_once_that_is_given(clinic, tmp_path):
    recode = {"doctor": {"Smith": "D1", "Jones": "D2"}}
    first = narm_core.mine(clinic, recode=recode, compute='first=[doctor] = "D1"', then="ill=yes")
    study = Study(first.run.dataset, first.run.scheme)
    write_profile(path := tmp_path / "p.narm-profile", profile_of(study))
    assert "Smith" not in path.read_text("utf-8")
    assert any("Recode values of doctor" in n for n in narm_core.mine(clinic, profile=path).notes)
    assert list(narm_core.mine(clinic, profile=path, recode=recode)) == list(first)


def test_a_profiles_template_names_no_value_that_a_filter_hides(clinic):
    ids = [f"P{number:03}" for number in range(3)]
    run = narm_core.mine(clinic, if_=["sex", f"id in {{{', '.join(ids)}}}"], then="ill").run
    hiding = narm_core.mine(clinic, filter={"id": ids[1:]}).run.dataset
    profile = profile_of(replace(Study(hiding), scheme=run.scheme))
    assert profile.scheme.columns["id"].fixed.labels == ("P001", "P002")
    assert "P000" not in repr(profile)


def test_grouped_rows_give_away_nothing_of_the_lines_they_were_made_from(tmp_path):
    random = np.random.default_rng(0)
    lines = pd.DataFrame(
        {
            "order": [f"MARKORDER{number}" for number in np.repeat(np.arange(200), 3)],
            "product": random.choice(["tea", "milk", "jam", "bread", "MARKRECODED"], 600),
            "clerk": random.choice(["MARKCLERKa", "MARKCLERKb"], 600),
            "payer": random.choice(["MARKLEFTa", "MARKLEFTb", "MARKLEFTc"], 600),
            "price": random.integers(1, 9, 600),
        }
    )
    run = narm_core.mine(
        lines,
        recode="product=MARKRECODED=>pills",
        filter={"payer": ["MARKLEFTa", "MARKLEFTb"]},
        leave_out="payer",
        group_by="order",
        items="product",
        per_group="total=sum([price])",
        then="total",
    ).run
    study = Study(run.dataset, run.scheme, runs=(run,))
    found = left_out(Project((study,)))
    assert (found.columns, found.values) == (["payer", "clerk"], ["product"])
    assert found.rows == (lines.payer == "MARKLEFTc").sum()
    write_project(tmp_path / "copy.narm", for_sharing(Project((study,))))
    write_profile(tmp_path / "p.narm-profile", profile_of(study))
    for suffix in RULE_SUFFIXES:
        export_rules(tmp_path / f"rules{suffix}", run, run.result.rules)
    for path in tmp_path.iterdir():
        allowed = {"RECODED"} if path.suffix == ".json" else set()
        assert markers_in(path.read_bytes()) == allowed, path.name


@pytest.mark.parametrize("units", [12, 150])
def test_identifiers_stay_out_though_the_outcome_differs_by_them(units, tmp_path):
    random, unit = np.random.default_rng(units), np.repeat(np.arange(units), 600 // units)
    x, level = random.normal(size=600), random.normal(size=units)[unit]
    frame = pd.DataFrame(
        {
            "who": [f"MARKUNIT{number:03}" for number in unit],
            "serial": NUMBERS["SERIAL"] + random.permutation(600),
            "kind": np.where(level > 0, "MARKLEFTa", "MARKLEFTb"),
            "x": x,
            "y": x + 2 * level + random.normal(size=600),
        }
    )
    rules = narm_core.mine(frame, then="y", leave_out="kind")
    study = Study(rules.run.dataset, rules.run.scheme, runs=(rules.run,))
    write_project(tmp_path / "copy.narm", for_sharing(Project((study,))))
    for suffix in RULE_SUFFIXES:
        rules.export(tmp_path / f"rules{suffix}")
    assert rules
    assert not any(markers_in(path.read_bytes()) for path in tmp_path.iterdir())
