"""Migrations that need the whole project. Those of one record are in `narm_core.upgrading`."""

from contextlib import suppress
from dataclasses import replace

from narm_core.errors import InputError
from narm_core.project.left_out import left_out
from narm_core.project.renaming import new_names, renamed_key, renamed_rules, renamed_run
from narm_core.project.study import Project, Study, joined_marks
from narm_core.results import Mark
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule, RuleKey, columns_of
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.editing import changed


def counted_as_before(dataset: Dataset) -> Dataset:
    """Formats 1 and 2 counted the rows by any whole weight that a file declared, and the counts
    of their rules are of those cases."""
    if dataset.edits.count is None and (weight := dataset.preparation.weight):
        with suppress(InputError):
            counted = changed(dataset, count=weight)
            return dataset if counted.preparation.weight else counted
    return dataset


def migrated(project: Project, format: int) -> Project:
    if format == 1:
        return replace(project, studies=tuple(map(_under_one_set_of_names, project.studies)))
    if format == 2 and project.keeps_left_out and left_out(project) is None:
        # Removing what was left out set this too, though the user had agreed to nothing.
        return replace(project, keeps_left_out=False)
    return project


def _under_one_set_of_names(study: Study) -> Study:
    """In format 1, runs, marks and own rules kept the column names that they were made with.

    A name may since have gone to another column, so a mark follows each rule that it stood on.
    """
    now = study.dataset
    runs = {run: renamed_run(run, now) for run in study.runs}
    new_keys: dict[RuleKey, list[RuleKey]] = {}
    for old, new in runs.items():
        before, after = (Study(now, runs=(run,)).all_rules() for run in (old, new))
        for rule, renamed in zip(before, after, strict=True):
            new_keys.setdefault(rule.key, []).append(renamed.key)
    own: dict[RuleKey, Rule] = {}
    for rule in study.own_rules:
        (renamed,) = renamed_rules((rule,), new_names(_counted_on(study, rule), now))
        own.setdefault(renamed.key, renamed)
        new_keys.setdefault(rule.key, []).append(renamed.key)
    marks: dict[RuleKey, Mark] = {}
    for old_key, mark in study.marks.items():
        guess = renamed_key(old_key, new_names(_having_columns(study, old_key)[0], now))
        for key in new_keys.get(old_key, [guess]):
            marks[key] = joined_marks(marks.get(key, Mark()), mark)
    return replace(
        study,
        runs=tuple(runs.values()),
        shown_run=study.shown_run and runs[study.shown_run],
        marks=marks,
        own_rules=tuple(own.values()),
        planted=renamed_rules(study.planted, now.edits.names),
    )


def _counted_on(study: Study, rule: Rule) -> Dataset:
    """The state of the table that gives the rule its stored counts, if one does."""
    states = _having_columns(study, rule.key)
    for dataset in states:
        with suppress(InputError):
            if count_rule(dataset.table, *rule.key) == rule.counts:
                return dataset
    return states[0]


def _having_columns(study: Study, key: RuleKey) -> list[Dataset]:
    """The states of the table that had the rule's columns, newest first; else the present one."""
    columns = set(columns_of(key[0] + key[1]))
    earlier = (run.dataset for run in reversed(study.runs))
    states = dict.fromkeys((study.dataset, *earlier, Dataset("", study.dataset.source)))
    having = [d for d in states if columns <= set(map(d.shown_name, d.full.by_name))]
    return having or [study.dataset]
