"""Files as each format wrote them. They are never written again: a new format adds its own."""

from dataclasses import replace
from pathlib import Path

from narm_core.conditions import Interval, Item
from narm_core.project.migrating import migrated
from narm_core.project.profile import read_profile
from narm_core.project.reading import read_project
from narm_core.project.renaming import renamed_key
from narm_core.project.study import Project, Study
from narm_core.project.writing import write_project
from narm_core.results import Mark, Result, Run
from narm_core.rules.matching import count_rule
from narm_core.rules.text import rule_text
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.editing import changed
from narm_core.templates.scheme import Scheme
from narm_core.upgrading import FORMAT, FROM_FORMAT_2
from tests.core.project.work import described, first_format_project, rich_project, rule_on
from tests.support import table_of

STORED = Path(__file__).with_name("stored")


def test_a_project_of_format_1_opens_whole():
    project = read_project(STORED / "format-1.narm")
    assert described(project) == described(migrated(first_format_project(), 1))


def test_the_work_of_format_1_catches_up_with_a_rename():
    study = read_project(STORED / "format-1.narm").studies[1]
    (rule,) = study.runs[0].result.rules
    assert rule_text(rule) == "years ≤ 21 or years ≥ 64 => Größe = klein"
    assert rule.counts == count_rule(study.runs[0].dataset.table, *rule.key)
    assert study.runs[0].dataset.table.rows == 6
    assert study.marks == {rule.key: Mark(True, "ask Zoë")}
    assert study.planted == rule.folded
    assert [rule_text(own) for own in study.own_rules] == ["seen ≥ 2024-02-29 => Größe = klein"]


def test_a_rule_that_format_1_marked_under_two_names_keeps_both_marks():
    project = first_format_project()
    study = project.studies[1]
    (key,) = study.marks
    later = renamed_key(key, {"age": "years"})
    project = project.with_study(replace(study, marks=study.marks | {later: Mark(note="done")}))
    assert migrated(project, 1).studies[1].marks == {later: Mark(True, "ask Zoë / done")}


def test_a_star_stays_on_its_rule_where_format_1_gave_its_columns_name_to_another():
    before = Dataset("t", table_of(a=[1.0, 2, 3, 4], b=[9.0, 1, 1, 1], y=list("nnyy")))
    after = changed(before, names={"a": "old a", "b": "a"})
    found, own, later = (
        rule_on(dataset.table, ((Interval("a", low, None),),), ((Item("y", "y"),),))
        for dataset, low in ((before, 3.0), (before, 2.0), (after, 1.0))
    )
    runs = (Run(before, Scheme(), Result(Settings(), (found,))),)
    marks = {found.key: Mark(True), own.key: Mark(note="own"), later.key: Mark(note="later")}
    old = Study(after, runs=runs, own_rules=(own, later), marks=marks)
    (study,) = migrated(Project((old,)), 1).studies
    assert {rule_text(rule): study.marks.get(rule.key) for rule in study.all_rules()} == {
        "old a ≥ 3 => y = y": Mark(True),
        "old a ≥ 2 => y = y": Mark(note="own"),
        "a ≥ 1 => y = y": Mark(note="later"),
    }


def test_a_project_of_format_2_is_asked_again_if_it_agreed_to_keep_nothing():
    project = Project((Study(Dataset("t", table_of(a=[1.0]))),), keeps_left_out=True)
    assert not migrated(project, 2).keeps_left_out


def test_a_profile_of_format_1_opens_whole():
    profile, study = read_profile(STORED / "format-1.narm-profile"), rich_project().studies[1]
    assert (profile.scheme, profile.settings) == (study.scheme, study.settings)


def test_a_project_and_a_profile_of_format_2_open_whole():
    project, profile = rich_project(), read_profile(STORED / "format-2.narm-profile")
    project = project.with_study(replace(project.studies[1], other_data={}))
    assert described(read_project(STORED / "format-2.narm")) == described(project)
    (run,) = project.studies[2].runs
    assert (profile.scheme, profile.settings) == (run.scheme, run.result.settings)


def test_a_project_that_release_2_mined_opens_whole_and_is_saved_whole(tmp_path):
    project = read_project(STORED / "format-2-full.narm")
    (study,), (comparison,) = project.studies, project.comparisons
    (run,), (own,), table = study.runs, study.own_rules, study.dataset.table
    assert {"income", "bmi", "region"} <= set(table.by_name)
    assert "room" not in table.by_name
    assert (study.dataset.design.unit.name, study.dataset.design.time.name) == ("patient", "visit")
    assert run.scheme.question.adjust == ("age",)
    assert len(run.result.rules) == 3
    assert all(rule.evidence.verdict for rule in run.result.rules)
    assert all(rule.counts == count_rule(table, *rule.key) for rule in run.result.rules)
    assert len(own.antecedent) == 2
    assert sum(mark.starred for mark in study.marks.values()) == 2
    assert sum(bool(mark.note) for mark in study.marks.values()) == 2
    assert set(study.marks) <= {rule.key for rule in study.all_rules()}
    assert comparison.trials
    assert all(trial.run for trial in comparison.trials)
    write_project(tmp_path / "again.narm", project)
    assert described(read_project(tmp_path / "again.narm")) == described(project)


def test_an_upgrade_reaches_each_record_of_an_earlier_format_and_no_other(monkeypatch, tmp_path):
    def seeds(project):
        trials = [trial.run for trial in project.comparisons[0].trials]
        runs = [*project.studies[0].runs, *trials]
        return {project.studies[0].settings.seed, *(run.result.settings.seed for run in runs)}

    write_project(tmp_path / "new.narm", read_project(STORED / "format-2-full.narm"))
    monkeypatch.setitem(FROM_FORMAT_2, "Settings", lambda fields: fields | {"seed": 77})
    assert seeds(read_project(STORED / "format-2-full.narm")) == {77}
    assert read_profile(STORED / "format-1.narm-profile").settings.seed == 77
    assert 77 not in seeds(read_project(tmp_path / "new.narm"))
    assert described(read_project(STORED / "format-2.narm").studies[2].marks) == described(
        rich_project().studies[2].marks
    )


def test_a_project_and_a_profile_of_format_3_open_whole():
    new, old = (read_project(STORED / f"format-{number}.narm") for number in (3, 2))
    assert described(new) == described(old)
    new, old = (read_profile(STORED / f"format-{number}.narm-profile") for number in (3, 2))
    assert new == old


def test_each_format_has_its_stored_file():
    assert all((STORED / f"format-{number}.narm").is_file() for number in range(1, FORMAT + 1))
