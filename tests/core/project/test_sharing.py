import re
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import narm_core
from narm_core.compare.comparison import Comparison, Trial
from narm_core.compare.plan import Plan, Subject
from narm_core.conditions import Interval, Item, Missing, among
from narm_core.inference.replication import judged_as_typed
from narm_core.mining import mine_table
from narm_core.project import commands
from narm_core.project.history import History
from narm_core.project.left_out import left_out
from narm_core.project.reading import read_project
from narm_core.project.sharing import carried_over
from narm_core.project.study import Project, Study
from narm_core.project.writing import write_project
from narm_core.reading.opening import open_dataset
from narm_core.results import Mark, Run
from narm_core.rules.matching import count_rule
from narm_core.selection.query import Filters, Query
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import RowFilter
from narm_core.table.recipe import editing, preparing
from narm_core.templates.scheme import Question, Scheme, explaining
from tests.copies import for_sharing
from tests.core.project.work import rule_on
from tests.support import shared, table_of

PAY = 987654.321


def visits(name, first):
    """Everything that must not be shared has SECRET in it."""
    random, patients = np.random.default_rng(first), np.repeat(np.arange(first, first + 60), 4)
    age = np.repeat(random.integers(20, 80, 60), 4).astype(float)
    table = table_of(
        SECRET_name=[f"SECRET {(patient * 37) % 120:03}" for patient in patients],
        SECRET_pay=np.where(age > 50, PAY, 1.0),
        age=age,
        ward=[("east", "west", "north", "SECRET ward")[patient % 4] for patient in patients],
        ill=np.where((age > 50) ^ (random.random(240) < 0.1), "yes", "no").tolist(),
    )
    return Dataset(name, table, f"/SECRET/{name}.csv", notes=("Skipped the title SECRET.",))


def mined(study):
    result = mine_table(study.dataset.table, study.scheme, Settings(), threads=1)
    return Run(study.dataset, study.scheme, result)


@pytest.fixture(scope="module")
def project():
    wards = table_of(ward=["east", "west", "SECRET"], beds=[1.0, 2, 3], SECRET_head=["SECRET"] * 3)
    dataset = preparing.with_stacked(visits("january", 0), [visits("february", 60)])
    dataset = preparing.with_look_up(
        dataset, Dataset("wards", wards, "/SECRET/wards.csv"), [("ward", "ward")], ["beds"]
    )
    dataset = editing.changed(dataset, design=DesignChoice(unit="SECRET_name"))
    history = History(Project((Study(dataset, explaining("ill")),)))

    def do(command, *arguments):
        history.do(command(history.project.studies[0], *arguments))
        return history.project.studies[0]

    study = do(commands.add_run, mined(history.project.studies[0]))
    subject = Subject(study.dataset)
    trial = Trial(subject, "auto", 0, study.shown_run)
    history.do(commands.add_comparison(Comparison(Plan((subject,), ("auto",), 1), (trial,))))
    ill, ward = ((Item("ill", "yes"),),), dataset.table.column("ward")
    for condition, note in (
        (Item("ward", "SECRET ward"), "SECRET"),
        (Interval("SECRET_pay", PAY, None), "SECRET"),
        (among(ward, ["east", "SECRET ward"]), "to be shared"),
        (among(ward, ["east", "west", "north"]), ""),
    ):
        do(commands.keep_rule, rule := rule_on(dataset.table, ((condition,),), ill))
        do(commands.set_mark, rule.key, Mark(True, note))
    dataset = editing.with_filter(dataset, RowFilter("ward", values=("east", "west", "north")))
    do(commands.add_run, mined(do(commands.set_dataset, dataset)))
    do(commands.set_query, Query(Filters("SECRET"), "lift"))
    for key in ("SECRET_name", "SECRET_pay"):
        dataset = editing.with_left_out(dataset, [key])
    do(commands.add_run, mined(do(commands.set_dataset, dataset)))
    return history.project


def contents(path, project):
    write_project(path, project)
    with ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_what_is_left_out_is_named(project):
    assert left_out(project) == (["SECRET_name", "SECRET_pay"], 120, ["wards"], [])
    assert left_out(Project((Study(visits("a", 0)),))) is None


def test_the_copy_holds_nothing_that_is_left_out(project, tmp_path):
    secrets = (b"SECRET", *(np.array(PAY, order + "f8").tobytes() for order in "<>"))
    whole = contents(tmp_path / "whole.narm", project)
    shared = contents(tmp_path / "shared.narm", for_sharing(project))
    assert [secret in whole for secret in secrets] == [True] * 3
    assert [secret in shared for secret in secrets] == [False] * 3


def test_the_copy_keeps_the_work_on_the_mined_rows(project, tmp_path):
    write_project(tmp_path / "shared.narm", for_sharing(project))
    (copy,), (study,) = read_project(tmp_path / "shared.narm").studies, project.studies
    assert list(copy.dataset.table.by_name) == list(study.dataset.table.by_name)
    assert all("SECRET_pay" in repr(rule.key) for rule in study.runs[1].result.rules)
    assert (len(copy.runs), copy.scheme) == (1, study.scheme)
    assert [r.counts for r in copy.shown_run.result.rules] == [
        rule.counts for rule in study.shown_run.result.rules
    ]
    for run in copy.runs:
        assert not copy.is_outdated(run)
        assert all(count_rule(copy.dataset.table, *r.key) == r.counts for r in run.result.rules)
    assert copy.marks[copy.own_rules[1].key].note == "to be shared"
    assert copy.own_rules[1].antecedent == ((Item("ward", "east"),),)


def test_a_unit_that_is_left_out_stays_as_numbers_and_gives_the_same_verdicts(project):
    (copy,), (study,) = for_sharing(project).studies, project.studies
    assert copy.dataset.design.unit.values[::4].tolist() == list(range(1, 91))
    before = judged_as_typed(study.shown_run.result.rules, study.dataset.table, Scheme())
    after = judged_as_typed(copy.shown_run.result.rules, copy.dataset.table, Scheme())
    assert before
    for old, new in zip(before, after, strict=True):
        assert new.evidence.verdict == old.evidence.verdict
        assert new.evidence.confidence_low == pytest.approx(old.evidence.confidence_low, abs=0.01)


def test_a_comparison_on_the_mined_table_is_shared_too(project):
    (study,) = project.studies
    subject = Subject(study.dataset)
    trials = (Trial(subject, "auto", 0, study.shown_run),)
    later = commands.add_comparison(Comparison(Plan((subject,), ("auto",), 1), trials))
    shared = for_sharing(later.apply(project))
    assert shared.comparisons == (shared.shown_comparison,)
    assert shared.datasets == (shared.studies[0].dataset,)


def test_a_rename_leaves_the_old_name_nowhere_in_a_real_run(project):
    (study,) = project.studies
    dataset = study.dataset
    for key in ("SECRET_name", "SECRET_pay"):
        dataset = editing.with_name(dataset, key, key.removeprefix("SECRET_"))
    (renamed,) = commands.set_dataset(study, dataset).apply(project).studies
    assert "SECRET_" in repr([run.result for run in study.runs])
    assert "SECRET_" not in repr([(run.result, run.scheme) for run in renamed.runs])


def worked_on(question=None):
    """One run, with a starred rule and an own rule."""
    scheme = structs.replace(explaining("ill"), question=question or Question())
    study = Study(editing.changed(visits("visits", 0), design=DesignChoice("SECRET_name")), scheme)
    run = mined(study)
    own = rule_on(study.dataset.table, ((Interval("age", 70.0, None),),), ((Item("ill", "yes"),),))
    starred = next(
        r
        for r in Study(study.dataset, runs=(run,)).all_rules()
        if r.conditions[0].column == "age" and len(r.conditions) == 2
    )
    marks = {starred.key: Mark(True, "mine")}
    return replace(study, runs=(run,), shown_run=run, own_rules=(own,), marks=marks)


def edited(study, edit, *arguments, **changes):
    dataset = edit(study.dataset, *arguments, **changes)
    return commands.set_dataset(study, dataset).apply(Project((study,))).studies[0]


def test_removing_keeps_the_work_from_before_a_computed_column_or_another_columns_recode(tmp_path):
    study = edited(worked_on(), preparing.with_computed, "double", "[age] * 2")
    study = edited(study, editing.changed, recodes={"ward": {"SECRET ward": "south"}})
    study = edited(study, editing.with_left_out, ["SECRET_name"])
    removed = commands.remove_left_out().apply(Project((study,)))
    assert b"SECRET " not in contents(tmp_path / "removed.narm", removed)
    (copy,) = read_project(tmp_path / "removed.narm").studies
    assert copy.runs[0].result.rules == study.runs[0].result.rules
    assert (copy.marks, copy.own_rules) == (study.marks, study.own_rules)
    assert list(copy.runs[0].dataset.table.by_name) == ["SECRET_pay", "age", "ill"]
    assert list(copy.dataset.table.by_name) == ["SECRET_pay", "age", "ward", "ill", "double"]


def test_removing_does_not_switch_the_question_off():
    study = edited(worked_on(), editing.with_left_out, ["SECRET_name"])
    removed = commands.remove_left_out().apply(Project((study,), keeps_left_out=False))
    assert removed.studies[0].dataset.edits.left_out == ("unit number",)
    assert left_out(removed) is None
    assert not removed.keeps_left_out
    later = edited(removed.studies[0], editing.with_left_out, ["ward"])
    assert left_out(Project((later,))).columns == ["ward"]


def test_replaced_values_are_asked_about():
    study = edited(worked_on(), editing.changed, recodes={"ward": {"SECRET ward": "south"}})
    assert left_out(Project((study,))) == ([], 0, [], ["ward"])


def test_a_run_on_fewer_rows_stays_and_one_on_more_is_named_and_leaves_its_stars():
    wide = worked_on()
    narrow = edited(wide, editing.with_filter, RowFilter("ward", values=("east", "west")))
    narrow = replace(narrow, runs=(*narrow.runs, mined(narrow)))
    kept = RowFilter("ward", values=("east", "west", "north"))
    study = edited(narrow, editing.changed, filters=(kept,))
    removed, losses = carried_over(Project((study,)), only_mined=False)
    (copy,) = removed.studies
    assert (losses.runs, losses.own) == ([study.runs[0]], [])
    assert copy.runs[0].result.rules == study.runs[1].result.rules
    assert (copy.runs[0].dataset.table.rows, copy.dataset.table.rows) == (120, 180)
    assert list(copy.marks.values()) == [Mark(True, "mine")]
    assert set(copy.marks) <= {rule.key for rule in copy.all_rules()}
    assert all(r.counts == count_rule(copy.dataset.table, *r.key) for r in copy.own_rules)


def test_a_run_that_was_adjusted_for_a_column_goes_with_that_column(tmp_path):
    study = worked_on()
    asked = structs.replace(study.scheme, question=Question(adjust=("SECRET_pay",)))
    study = replace(
        study, scheme=asked, runs=(mined(replace(study, scheme=asked)),), shown_run=None
    )
    assert for_sharing(Project((study,))).studies[0].runs[0].scheme.question == asked.question
    study = edited(study, editing.with_left_out, ["SECRET_pay"])
    copy, losses = carried_over(Project((study,)), only_mined=True)
    assert (copy.studies[0].runs, losses.runs) == ((), [*study.runs])
    assert b"SECRET_pay" not in contents(tmp_path / "copy.narm", copy)


def test_the_steps_of_a_trend_name_no_value_that_was_filtered_out(tmp_path):
    rng, steps = np.random.default_rng(0), ("SECRET", "b", "c", "d", "e")
    number = rng.integers(0, 5, 500)
    grades = pd.Categorical.from_codes(number, steps, ordered=True)
    frame = pd.DataFrame({"grade": grades, "y": number + rng.normal(size=500)})
    (rule,) = rules = narm_core.mine(frame, then="y")
    assert (rule.trend.steps, "SECRET" in rule.antecedent[0][0].labels) == (steps, False)
    marks = {rule.key: Mark(starred=True)}
    study = Study(rules.run.dataset, runs=(rules.run,), own_rules=(rule,), marks=marks)
    write_project(tmp_path / "copy.narm", for_sharing(Project((study,))))
    (run,) = read_project(tmp_path / "copy.narm").studies[0].runs
    assert run.result.rules[0].trend == rule.trend
    edits = structs.replace(study.dataset.edits, filters=(RowFilter("grade", values=steps[1:]),))
    study = replace(study, dataset=replace(study.dataset, edits=edits))
    assert b"SECRET" not in contents(tmp_path / "copy.narm", for_sharing(Project((study,))))


def test_of_free_text_the_copy_holds_only_what_a_rule_tests(tmp_path):
    study = worked_on()
    words = [None if row % 3 else f"SECRET {row}" for row in range(240)]
    text = replace(table_of(remark=words).columns[0], type="text")
    table = replace(study.dataset.source, columns=(*study.dataset.source.columns[2:], text))
    rule = rule_on(table, ((Missing("remark"),),), ((Item("ill", "yes"),),))
    dataset = editing.with_left_out(Dataset("visits", table), ["ward"])
    copy = for_sharing(Project((Study(dataset, own_rules=(rule,)),)))
    assert copy.studies[0].own_rules == (rule,)
    assert b"SECRET" not in contents(tmp_path / "copy.narm", copy)


def test_the_titanics_copy_has_no_passengers_name(tmp_path):
    study = Study(open_dataset(shared("data/real/titanic.csv")))
    assert b"Braund" in contents(tmp_path / "whole.narm", Project((study,)))
    copy, losses = carried_over(Project((study,)), only_mined=True)
    assert losses.columns == ["name", "ticket", "cabin"]
    assert b"Braund" not in contents(tmp_path / "copy.narm", copy)


ASKED = [
    {"adjust": "asked"},
    {"compare": "asked"},
    {"follow_up": "asked"},
    {"exposure": "asked"},
    {"weight": "asked"},
    {"planned": "asked>=2 and age>=50"},
]


@pytest.mark.parametrize("asked", ASKED, ids=lambda asked: next(iter(asked)))
def test_a_column_that_the_question_names_is_renamed_shared_and_missed(asked, tmp_path):
    random = np.random.default_rng(0)
    age = random.integers(20, 80, 400)
    frame = pd.DataFrame(
        {
            "age": age,
            "asked": random.integers(1, 3 if "compare" in asked else 9, 400),
            "unmined": random.normal(size=400),
            "ill": (age + random.normal(0, 9, 400) > 55).astype(int),
        }
    )
    then = "ill" if "exposure" in asked else "ill=1"
    run = narm_core.mine(frame, if_="age", then=then, jobs=1, **asked).run
    study = Study(run.dataset, run.scheme, runs=(run,), shown_run=run)
    study = edited(study, editing.with_name, "asked", "SECRET")
    write_project(tmp_path / "copy.narm", for_sharing(Project((study,))))
    (copy,) = read_project(tmp_path / "copy.narm").studies
    assert list(copy.dataset.table.by_name) == ["age", "SECRET", "ill"]
    assert copy.runs[0].scheme.question == study.scheme.question != run.scheme.question
    assert repr(copy.runs[0].result.rules) == repr(study.runs[0].result.rules)
    study = edited(study, editing.with_left_out, ["asked"])
    without, losses = carried_over(Project((study,)), only_mined=True)
    assert losses.runs == [*study.runs]
    assert not re.search(b"SECRET|asked", contents(tmp_path / "without.narm", without))
