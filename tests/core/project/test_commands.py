import random
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from narm_core.compare.comparison import Comparison, Trial
from narm_core.compare.plan import Plan, Subject
from narm_core.conditions import Interval, Item
from narm_core.errors import InputError
from narm_core.project import commands, history
from narm_core.project.history import History
from narm_core.project.reading import read_project
from narm_core.project.study import Project, Study
from narm_core.project.writing import write_project
from narm_core.results import Mark, Result, Run
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Evidence
from narm_core.selection.query import ColumnFilter, Filters, Query, RangeFilter
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import RowFilter
from narm_core.table.recipe import editing
from narm_core.table.recipe.preparing import with_computed
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.editing import with_explained, with_fixed, with_position
from narm_core.templates.scheme import Scheme, explaining
from tests.core.project.work import described, rule_on
from tests.support import table_of


def people():
    table = table_of(
        age=np.arange(30.0), dose=np.arange(30.0) % 4, town=["Ulm", "Kiel", "Bonn"] * 10
    )
    return Dataset("people", table)


def condition_on(column):
    if column.type == "numeric":
        return Interval(column.name, None, float(np.nanmedian(column.values)))
    return Item(column.name, column.labels[0])


def any_rule(table, chance):
    left, right = (((condition_on(chance.choice(table.columns)),),) for _ in range(2))
    return rule_on(table, left, right)


def any_run(study, chance):
    rules = tuple(any_rule(study.dataset.table, chance) for _ in range(3))
    result = Result(study.settings, rules, search_seconds=chance.random())
    return Run(study.dataset, study.scheme, result, "2026")


def any_edit(dataset, chance):
    key = chance.choice(list(dataset.full.by_name))
    return chance.choice(
        [
            lambda: editing.with_name(dataset, key, chance.choice(["a", "b", "age", "town"])),
            lambda: editing.with_left_out(dataset, [key], key not in dataset.edits.left_out),
            lambda: editing.with_type(dataset, key, chance.choice(["numeric", "categorical"])),
            lambda: editing.with_filter(dataset, RowFilter(key, low=chance.uniform(0, 20))),
            lambda: editing.without_filter(dataset, key),
            lambda: with_computed(dataset, "made", f"[{dataset.shown_name(key)}] * 2"),
            lambda: editing.changed(dataset, design=DesignChoice(unit=key)),
            lambda: editing.with_missing(dataset, key, ["3"]),
        ]
    )()


def any_comparison(study, chance):
    subject = Subject(study.dataset, study.scheme)
    trials = (
        Trial(subject, "auto", 0, any_run(study, chance), {"rules": 3.0}),
        Trial(subject, "auto", 1, None, error="It failed."),
    )
    return Comparison(Plan((subject,), ("auto",), 2), trials)


def any_command(project, chance):
    if not project.studies:
        return commands.add_study(Study(people()))
    study, pick = chance.choice(project.studies), chance.choice
    table = study.dataset.table
    column = pick(table.columns)
    rule = pick([*study.all_rules(), any_rule(table, chance)])
    filters = Filters(
        pick(["", "u"]), (ColumnFilter(column.name, "if"),), (RangeFilter("lift", 1.0, None),)
    )
    position = pick(["left", "right", "nowhere"])
    choices = [
        lambda: pick([commands.add_study(Study(people())), commands.remove_study(study)]),
        lambda: commands.select_study(study),
        lambda: pick([commands.keep_left_out(), commands.remove_left_out()]),
        *[lambda: commands.set_dataset(study, any_edit(study.dataset, chance))] * 5,
        lambda: commands.set_scheme(study, with_position(study.scheme, {column: None}, position)),
        lambda: commands.set_scheme(study, with_explained(study.scheme, table, {column: None})),
        lambda: commands.set_settings(study, Settings(seed=chance.randrange(3))),
        lambda: commands.add_run(study, any_run(study, chance), show=pick([True, False])),
        lambda: commands.set_mark(study, rule.key, Mark(pick([True, False]), pick(["", "n"]))),
        lambda: commands.keep_rule(study, any_rule(table, chance), pick([None, rule.key])),
        lambda: commands.delete_rule(study, rule.key),
        lambda: commands.set_query(study, Query(filters, pick([None, "lift"]))),
        lambda: commands.add_comparison(any_comparison(study, chance)),
    ]
    if study.runs:
        choices += [
            lambda: commands.show_run(study, pick(study.runs)),
            lambda: commands.remove_run(study, pick(study.runs)),
        ]
    if project.comparisons:
        choices += [
            lambda: commands.show_comparison(pick(project.comparisons)),
            lambda: commands.remove_comparison(pick(project.comparisons)),
            lambda: commands.show_trial(project, pick(project.comparisons).trials[0]),
        ]
    return pick(choices)()


def assert_sound(project):
    for study in project.studies:
        assert adapt_scheme(study.scheme, study.dataset.table)[0] == study.scheme
        assert {study.shown_run, *study.queries} <= {None, *study.runs}
        for run in study.runs:
            for rule in run.result.rules:
                assert count_rule(run.dataset.table, *rule.key) == rule.counts


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_can_be_saved_at_any_point_and_undone_to_its_start(seed, tmp_path):
    chance, path = random.Random(seed), tmp_path / "walk.narm"
    walk = History(Project((Study(people()),)))
    start, steps = described(walk.project), []
    for _ in range(80):
        before, revision = described(walk.project), walk.revision
        try:
            walk.do(any_command(walk.project, chance))
        except InputError:
            assert described(walk.project) == before
        walk.end_step()
        now = described(walk.project)
        if walk.revision is not revision:
            steps.append((before, now))
        if steps and chance.random() < 0.1:
            walk.undo()
            now = steps.pop()[0]
            assert described(walk.project) == now
        assert_sound(walk.project)
        write_project(path, walk.project)
        assert described(read_project(path)) == now
    assert len(steps) > 25
    for before, _ in reversed(steps):
        walk.undo()
        assert described(walk.project) == before
    assert (walk.undo_title, described(walk.project)) == ("", start)
    for _, after in steps:
        walk.redo()
        assert described(walk.project) == after


class Work:
    """A history of one study, with a run whose rule is starred and is the user's own too."""

    def __init__(self):
        dataset = people()
        evidence = Evidence("redundant", "no better", 0.1, 0, 1, beside=("age",))
        sides = ((Interval("age", None, 9.0),),), ((Item("town", "Ulm"),),)
        self.rule = rule_on(dataset.table, *sides, evidence=evidence)
        scheme = with_fixed(explaining("town"), "age", Interval("age", 5.0, None))
        self.run = Run(dataset, scheme, Result(Settings(), (self.rule,)))
        self.history = History(Project((Study(dataset, scheme, planted=(self.rule,)),)))
        self.do(commands.add_run, self.run)
        self.do(commands.keep_rule, self.rule)
        self.do(commands.set_mark, self.rule.key, Mark(True, "ask"))
        self.do(commands.set_query, Query(Filters(columns=(ColumnFilter("age", "if"),))))

    @property
    def study(self):
        return self.history.project.studies[0]

    def do(self, command, *arguments):
        self.history.do(command(self.study, *arguments))

    def edit(self, edit, *arguments):
        self.do(commands.set_dataset, edit(self.study.dataset, *arguments))


@pytest.fixture
def work():
    return Work()


def test_everything_follows_a_rename(work):
    work.edit(editing.with_name, "age", "years")
    study = work.study
    (rule,) = study.shown_run.result.rules
    assert rule.antecedent == ((Interval("years", None, 9.0),),)
    assert rule.evidence.beside == ("years",)
    assert study.marks == {rule.key: Mark(True, "ask")}
    assert study.own_rules == study.planted == (rule,)
    assert study.query.filters.columns == (ColumnFilter("years", "if"),)
    assert study.scheme == study.shown_run.scheme
    assert study.scheme.columns["years"].fixed == Interval("years", 5.0, None)
    assert study.shown_run.dataset is study.dataset


def test_names_can_be_swapped_and_given_back(work):
    before = described(work.study)
    for key, name in [("age", "x"), ("town", "age"), ("age", "town")]:
        work.edit(editing.with_name, key, name)
    assert [c.column for c in work.study.own_rules[0].conditions] == ["town", "age"]
    assert_sound(work.history.project)
    for key, name in [("age", "x"), ("town", "town"), ("age", "age")]:
        work.edit(editing.with_name, key, name)
    after = described(work.study)
    assert [after[part] for part in ("runs", "marks", "own_rules")] == [
        before[part] for part in ("runs", "marks", "own_rules")
    ]


def test_a_run_that_ends_after_a_rename_gets_the_new_name(work):
    work.edit(editing.with_name, "age", "years")
    work.do(commands.add_run, work.run)
    assert work.study.shown_run.result.rules[0].key in work.study.marks
    assert not work.study.is_outdated(work.study.shown_run)


@pytest.mark.parametrize(
    ("edit", "key", "there", "back"),
    [
        (editing.with_left_out, ["town"], True, False),
        (editing.with_left_out, ["age"], True, False),
        (editing.with_type, "age", "categorical", "numeric"),
    ],
)
def test_the_template_comes_back_with_its_column(work, edit, key, there, back):
    scheme = work.study.scheme
    work.edit(edit, key, there)
    assert work.study.scheme != scheme
    assert work.study.is_outdated(work.study.shown_run)
    work.do(commands.set_scheme, structs.replace(work.study.scheme, max_left=2))
    work.edit(edit, key, back)
    assert work.study.scheme == structs.replace(scheme, max_left=2)
    assert not work.study.is_outdated(work.study.shown_run)


def test_a_new_question_forgets_the_conclusion_that_was_left_out(work):
    work.edit(editing.with_left_out, ["town"], True)
    work.do(commands.set_scheme, explaining("dose"))
    work.edit(editing.with_left_out, ["town"], False)
    assert work.study.scheme == explaining("dose")


def test_typing_is_one_step_until_it_is_saved(work):
    for note in ("a", "ab", "abc"):
        work.do(commands.set_mark, work.rule.key, Mark(True, note))
    saved = work.history.revision
    work.history.end_step()
    work.do(commands.set_mark, work.rule.key, Mark(True, "abcd"))
    work.history.undo()
    assert work.history.revision is saved
    work.history.undo()
    assert work.study.marks[work.rule.key].note == "ask"


def test_a_command_that_changes_nothing_is_no_step(work):
    work.history.undo()
    work.do(commands.set_scheme, work.study.scheme)
    work.history.do(commands.set_scheme(replace(work.study, key=object()), Scheme()))
    assert work.history.redo_title == "the change to the list's filters"


def test_old_steps_are_forgotten_when_their_tables_weigh_too_much(work, monkeypatch):
    monkeypatch.setattr(history, "_MOST_BYTES", 1500)
    for low in range(1, 9):
        work.edit(editing.with_filter, RowFilter("age", low=low))
    while work.history.undo_title:
        work.history.undo()
    assert work.study.dataset.edits.filters == (RowFilter("age", low=5),)
