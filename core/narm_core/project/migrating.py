"""Migrations that need the whole project. Those of one record are in `narm_core.upgrading`."""

from dataclasses import replace

from narm_core.project.renaming import new_names, renamed_key, renamed_rules, renamed_run
from narm_core.project.study import Project, Study
from narm_core.results import Mark
from narm_core.rules.rule import Rule, RuleKey, columns_of
from narm_core.table.dataset import Dataset


def migrated(project: Project, format: int) -> Project:
    if format == 1:
        return replace(project, studies=tuple(map(_under_one_set_of_names, project.studies)))
    return project


def _under_one_set_of_names(study: Study) -> Study:
    """In format 1, runs, marks and own rules kept the column names that they were made with."""
    now = study.dataset
    runs = {run: renamed_run(run, now) for run in study.runs}
    marks: dict[RuleKey, Mark] = {}
    for old_key, mark in study.marks.items():
        key = renamed_key(old_key, new_names(_made_on(study, old_key), now))
        marks[key] = _joined(marks.get(key, Mark()), mark)
    own: dict[RuleKey, Rule] = {}
    for rule in study.own_rules:
        (renamed,) = renamed_rules((rule,), new_names(_made_on(study, rule.key), now))
        own.setdefault(renamed.key, renamed)
    return replace(
        study,
        runs=tuple(runs.values()),
        shown_run=study.shown_run and runs[study.shown_run],
        marks=marks,
        own_rules=tuple(own.values()),
        planted=renamed_rules(study.planted, now.edits.names),
    )


def _made_on(study: Study, key: RuleKey) -> Dataset:
    """The newest state of the table that had the rule's columns; at last, the table as read."""
    as_read = Dataset("", study.dataset.source)
    columns = set(columns_of(key[0] + key[1]))
    for dataset in (study.dataset, *(run.dataset for run in reversed(study.runs))):
        if columns <= set(map(dataset.shown_name, dataset.full.by_name)):
            return dataset
    return as_read if columns <= set(as_read.source.by_name) else study.dataset


def _joined(one: Mark, other: Mark) -> Mark:
    """One rule could be marked twice, before and after a rename."""
    notes = dict.fromkeys(filter(None, (one.note, other.note)))
    return Mark(one.starred or other.starred, " / ".join(notes))
