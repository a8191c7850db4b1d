"""Carries a new name of a column through all the work, so that nothing else changes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from msgspec import structs

from narm_core.errors import InputError
from narm_core.project.study import Study, same_state
from narm_core.results import Result, Run
from narm_core.rules.rule import Rule, RuleKey, Side
from narm_core.rules.text import condition_text
from narm_core.selection.query import Query
from narm_core.table.dataset import Dataset
from narm_core.table.editing import with_edits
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
    return _renamed_side(key[0], names), _renamed_side(key[1], names)


def renamed_rules(rules: tuple[Rule, ...], names: Names) -> tuple[Rule, ...]:
    return tuple(_renamed_rule(rule, names) for rule in rules)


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
    quoted = {f'"{old}"': f'"{new}"' for old, new in names.items()}
    return structs.replace(
        result,
        rules=renamed_rules(result.rules, names),
        set_aside=renamed_rules(result.set_aside, names),
        notes=tuple(_reworded(note, quoted) for note in result.notes),
    )


def _renamed_side(side: Side, names: Names) -> Side:
    return tuple(
        tuple(c.renamed(names[c.column]) if c.column in names else c for c in part) for part in side
    )


def _renamed_rule(rule: Rule, names: Names) -> Rule:
    if rule.folded:
        rule = structs.replace(rule, folded=renamed_rules(rule.folded, names))
    if not any(condition.column in names for condition in rule.conditions):
        return rule
    left, right = renamed_key(rule.key, names)
    renamed = structs.replace(rule, antecedent=left, consequent=right)
    if (evidence := rule.evidence) is None:
        return renamed
    pairs = zip(rule.conditions, renamed.conditions, strict=True)
    texts = {condition_text(old): condition_text(new) for old, new in pairs}
    evidence = structs.replace(
        evidence,
        explanation=_reworded(evidence.explanation, texts),
        simpler=_reworded(evidence.simpler, texts),
    )
    return structs.replace(renamed, evidence=evidence)


def _reworded(text: str, phrases: Mapping[str, str]) -> str:
    """In one pass and the longest first, so that no phrase is replaced twice or in part."""
    found = sorted((phrase for phrase in phrases if phrase in text), key=len, reverse=True)
    if not found:
        return text
    return re.sub("|".join(map(re.escape, found)), lambda match: phrases[match[0]], text)
