from zipfile import ZipFile

import numpy as np
import pytest

from narm_core.compare.comparison import Comparison, Trial
from narm_core.compare.plan import Plan, Subject
from narm_core.conditions import Interval, Item, among
from narm_core.evidence.planned import judged_as_typed
from narm_core.mining import mine_table
from narm_core.project import commands
from narm_core.project.history import History
from narm_core.project.reading import read_project
from narm_core.project.sharing import for_sharing, left_out
from narm_core.project.study import Project, Study
from narm_core.project.writing import write_project
from narm_core.results import Mark, Run
from narm_core.rules.matching import count_rule
from narm_core.selection.query import Filters, Query
from narm_core.settings import Settings
from narm_core.table import editing, preparing
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import RowFilter
from narm_core.templates.scheme import explaining
from tests.core.project.work import rule_on
from tests.support import table_of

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
        ill=np.where(age + random.normal(0, 6, 240) > 50, "yes", "no").tolist(),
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
    assert left_out(project) == (["SECRET_name", "SECRET_pay"], 120, ["wards"])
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
    assert (len(copy.runs), copy.scheme) == (2, study.scheme)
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
    before = judged_as_typed(study.shown_run.result.rules, study.dataset.table)
    after = judged_as_typed(copy.shown_run.result.rules, copy.dataset.table)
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
