"""What a project holds beyond what is mined, and the copy of it that holds nothing else."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.compare.comparison import Comparison
from narm_core.compare.plan import Subject
from narm_core.conditions import Condition, among
from narm_core.project.rewriting import Rewriter, mentions
from narm_core.project.study import Project, Study, same_state
from narm_core.results import Run
from narm_core.selection.query import Filters
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import Edits
from narm_core.table.preparing import free_name
from narm_core.table.table import MISSING_CODE, Column, Table
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.scheme import Scheme

_RULES_REMOVED = "Rules on columns that were left out later have been removed from this run."


class LeftOut(NamedTuple):
    """What a project's file would hold although it is not mined."""

    columns: list[str]
    rows: int
    tables: list[str]
    """Those that columns are looked up in, or that only earlier runs and comparisons rest on."""


def left_out(project: Project) -> LeftOut | None:
    datasets = [study.dataset for study in project.studies]
    columns = [dataset.shown_name(key) for dataset in datasets for key in dataset.edits.left_out]
    rows = sum(int(np.count_nonzero(~dataset.kept_rows)) for dataset in datasets)
    mined = {table for dataset in datasets for table in _stacked(dataset)}
    parts = [part for dataset in project.datasets for part in (dataset, *dataset.others)]
    tables = list(dict.fromkeys(part.name for part in parts if part.source not in mined))
    return LeftOut(columns, rows, tables) if columns or rows or tables else None


def _stacked(dataset: Dataset) -> list[Table]:
    return [dataset.source, *(dataset.other(name).source for name in dataset.edits.stacked)]


def for_sharing(project: Project) -> Project:
    """Each table as it is mined, and the work that was done on just those rows and values."""
    copies = [_Copy(study) for study in project.studies]
    comparisons = {c: _comparison(c, copies) for c in project.comparisons}
    kept = tuple(filter(None, comparisons.values()))
    shown = project.shown_comparison and comparisons[project.shown_comparison]
    studies = tuple(copy.study() for copy in copies)
    return Project(
        studies=studies,
        current=project.current,
        comparisons=kept,
        shown_comparison=shown or (kept[-1] if kept else None),
        # All that is left out now is a numbering, which is nothing to ask about.
        keeps_left_out=any(study.dataset.edits.left_out for study in studies),
    )


class _Copy:
    """One study, carried over to a table of its mined cells alone."""

    def __init__(self, study: Study) -> None:
        self._study, self._original = study, study.dataset
        self.dataset, numbered = _mined_only(study.dataset)
        names = {d.shown_name(key) for d in study.datasets for key in d.full.by_name}
        self._gone = names - set(self.dataset.table.by_name) - set(numbered)
        self._rewriter = Rewriter(self._condition, numbered)
        self.dataset = replace(self.dataset, notes=self.sentences(study.dataset.table.notes))

    def study(self) -> Study:
        study, rewriter = self._study, self._rewriter
        runs = {run: self.run(run) for run in study.runs if self.carries(run.dataset)}
        copy = Study(
            dataset=self.dataset,
            scheme=self._scheme(study.scheme),
            settings=study.settings,
            runs=tuple(runs.values()),
            shown_run=next((new for old, new in runs.items() if old is study.shown_run), None),
            own_rules=rewriter.rules(study.own_rules),
            planted=rewriter.rules(study.planted),
            queries={
                run and runs[run]: replace(query, filters=Filters())
                for run, query in study.queries.items()
                if run is None or run in runs
            },
            key=study.key,
        )
        listed = {rule.key for rule in copy.all_rules()}
        marks = ((rewriter.key(key), mark) for key, mark in study.marks.items())
        return replace(
            copy,
            shown_run=copy.shown_run or (copy.runs[-1] if copy.runs else None),
            marks={key: mark for key, mark in marks if key and key in listed},
        )

    def carries(self, dataset: Dataset) -> bool:
        """Whether what was found on it holds here too: it differs only in the columns ticked."""
        ticked_alike = structs.replace(dataset.edits, left_out=self._original.edits.left_out)
        return same_state(replace(dataset, edits=ticked_alike), self._original)

    def run(self, run: Run) -> Run:
        old, rewriter = run.result, self._rewriter
        rules, set_aside = rewriter.rules(old.rules), rewriter.rules(old.set_aside)
        notes = self.sentences(old.notes) + (_RULES_REMOVED,) * (len(rules) < len(old.rules))
        result = structs.replace(old, rules=rules, set_aside=set_aside, notes=notes)
        return Run(self.dataset, self._scheme(run.scheme), result, run.started)

    def subject(self, subject: Subject) -> Subject:
        planted = self._rewriter.rules(subject.planted)
        return Subject(self.dataset, self._scheme(subject.scheme), planted)

    def sentences(self, sentences: Iterable[str]) -> tuple[str, ...]:
        """Without those that speak of a column which is gone."""
        return tuple(self._rewriter.text(s) for s in sentences if not mentions(s, self._gone))

    def _scheme(self, scheme: Scheme) -> Scheme:
        columns = {
            name: structs.replace(entry, fixed=entry.fixed and self._condition(entry.fixed))
            for name, entry in scheme.columns.items()
        }
        return adapt_scheme(scheme.with_columns(columns), self.dataset.table)[0]

    def _condition(self, condition: Condition) -> Condition | None:
        """It may name no column and no value that the copy lacks."""
        column = self.dataset.table.by_name.get(condition.column)
        if column is None or not condition.fits(column):
            return None
        if column.is_ordered or not condition.labels:
            return condition
        present = [label for label in condition.labels if label in column.code_of]
        is_whole = column.labels == self._original.table.column(column.name).labels
        if is_whole and len(present) == len(condition.labels):
            return condition
        return among(column, present) if present else None


def _comparison(comparison: Comparison, copies: list[_Copy]) -> Comparison | None:
    """None unless every one of its tables is carried over."""
    owners = {}
    for subject in comparison.plan.subjects:
        if (owner := next((c for c in copies if c.carries(subject.dataset)), None)) is None:
            return None
        owners[subject] = owner
    subjects = {subject: owner.subject(subject) for subject, owner in owners.items()}
    trials = tuple(
        replace(
            trial,
            subject=subjects[trial.subject],
            run=trial.run and owners[trial.subject].run(trial.run),
            error="".join(owners[trial.subject].sentences([trial.error])),
        )
        for trial in comparison.trials
    )
    remarks = comparison.remarks
    for owner in owners.values():
        remarks = owner.sentences(remarks)
    plan = replace(comparison.plan, subjects=tuple(subjects.values()))
    return replace(comparison, plan=plan, trials=trials, remarks=remarks)


def _mined_only(dataset: Dataset) -> tuple[Dataset, dict[str, str]]:
    """With no recipe and no path, yet judged as before; and the new names of the numberings.

    A unit or a time that is left out stays as a mere numbering, which is left out too.
    """
    table, design = dataset.table, dataset.design
    columns = [_bare(column, table) for column in table.columns]
    numbered = {}
    for column, numbers, title in (
        (design.unit, _by_first_appearance(design.unit_of_row), "unit number"),
        (design.time, np.unique(design.time_of_row, return_inverse=True)[1], "place in time"),
    ):
        if column is not None and column.name not in table.by_name:
            numbered[column.name] = name = free_name(title, table.by_name)
            columns.append(Column(name, "numeric", np.where(column.known, numbers + 1.0, np.nan)))
    choice = design.choice if design.originals is None else DesignChoice()
    unit, time = (name and numbered.get(name, name) for name in (choice.unit, choice.time))
    edits = Edits(
        left_out=tuple(numbered.values()), design=structs.replace(choice, unit=unit, time=time)
    )
    return Dataset(
        dataset.name, Table(tuple(columns)), edits=edits, credit=dataset.credit
    ), numbered


def _by_first_appearance(units: np.ndarray) -> np.ndarray:
    """Numbers in the order of the values would give away where a name stands in the alphabet."""
    _, first, inverse = np.unique(units, return_index=True, return_inverse=True)
    numbers: np.ndarray = np.argsort(np.argsort(first))[inverse]
    return numbers


def _bare(column: Column, table: Table) -> Column:
    """Built anew, so that it has nothing but its cells: no stray word, and no unused label."""
    values, labels = column.values, column.labels
    if not (column.is_ordered or column.is_tick):
        used = column.label_counts > 0
        values = np.append(np.cumsum(used) - 1, MISSING_CODE).astype(np.int32)[values]
        labels = tuple(label for label, is_used in zip(labels, used, strict=True) if is_used)
    return Column(
        column.name,
        column.type,
        values,
        labels,
        title=column.title,
        is_tick=column.is_tick,
        is_clock=column.is_clock,
        tied=column.tied.intersection(table.by_name),
    )
