"""Carries a new name of a column through all the work, so that nothing else changes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from msgspec import structs

from narm_core.errors import InputError
from narm_core.project.rewriting import Rewriter
from narm_core.project.study import Study, same_state
from narm_core.results import Result, Run
from narm_core.rules.rule import Rule, RuleKey
from narm_core.selection.query import Query
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.editing import with_edits
from narm_core.templates.adapting import rename_columns

Names: TypeAlias = Mapping[str, str]
"""The new name of each column that gets one."""


def new_names(earlier: Dataset, later: Dataset) -> dict[str, str]:
    """Columns are matched by their keys, which no rename changes."""
    keys = [key for key in earlier.full.by_name if key in later.full.by_name]
    pairs = ((earlier.shown_name(key), later.shown_name(key)) for key in keys)
    return {old: new for old, new in pairs if old != new}


def renamed_study(study: Study, dataset: Dataset) -> Study:
    """The study under the names of `dataset`, which becomes its table."""
    names = new_names(study.dataset, dataset)
    if not names:
        return replace(study, dataset=dataset)
    aligned = {old: _named_like(old, dataset) for old in dict.fromkeys(study.datasets)}
    runs = {run: _moved(run, aligned[run.dataset]) for run in study.runs}
    return replace(
        study,
        dataset=dataset,
        scheme=rename_columns(study.scheme, names),
        intended=study.intended and rename_columns(study.intended, names),
        queries={run and runs[run]: _renamed_query(q, names) for run, q in study.queries.items()},
        other_data={runs[r]: _renamer(names).other_data(o) for r, o in study.other_data.items()},
        runs=tuple(runs.values()),
        shown_run=study.shown_run and runs[study.shown_run],
        own_rules=renamed_rules(study.own_rules, names),
        marks={renamed_key(key, names): mark for key, mark in study.marks.items()},
        planted=renamed_rules(study.planted, names),
    )


def renamed_run(run: Run, dataset: Dataset) -> Run:
    """A run on another state of the table, under the names of `dataset`."""
    return _moved(run, _named_like(run.dataset, dataset))


def renamed_key(key: RuleKey, names: Names) -> RuleKey:
    return _renamer(names).key(key) or key


def renamed_rules(rules: tuple[Rule, ...], names: Names) -> tuple[Rule, ...]:
    return _renamer(names).rules(rules)


def _renamed_query(query: Query, names: Names) -> Query:
    columns = (c._replace(column=names.get(c.column, c.column)) for c in query.filters.columns)
    return replace(query, filters=replace(query.filters, columns=tuple(columns)))


def _named_like(dataset: Dataset, model: Dataset) -> Dataset:
    if changed := new_names(dataset, model):
        shown = {key: dataset.shown_name(key) for key in dataset.full.by_name}
        wanted = {key: changed.get(name, name) for key, name in shown.items()}
        names = {key: name for key, name in wanted.items() if key != name}
        try:
            dataset = with_edits(dataset, structs.replace(dataset.edits, names=names))
        except InputError:
            # It had another column of that name, which the table has lost since.
            return dataset
    return model if same_state(dataset, model) else dataset


def _moved(run: Run, dataset: Dataset) -> Run:
    if not (names := new_names(run.dataset, dataset)):
        return run
    scheme, result = rename_columns(run.scheme, names), _renamed_result(run.result, names)
    return replace(run, dataset=dataset, scheme=scheme, result=result)


def _renamed_result(result: Result, names: Names) -> Result:
    renamer = _renamer(names)
    return structs.replace(
        result,
        rules=renamer.rules(result.rules),
        set_aside=renamer.rules(result.set_aside),
        notes=tuple(map(renamer.text, result.notes)),
    )


def _renamer(names: Names) -> Rewriter:
    return Rewriter(lambda c: c.renamed(names.get(c.column, c.column)), names)
