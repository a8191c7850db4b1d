"""Every change that can be made to a project. A `History` carries them out, and takes them back.

A command names its study by any state of it, and does nothing if that study has been closed.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from narm_core.compare.comparison import Comparison, Trial
from narm_core.project.renaming import renamed_run, renamed_study
from narm_core.project.sharing import without_left_out
from narm_core.project.study import Project, Study, first_settings, is_same_search
from narm_core.results import Mark, OtherData, Run
from narm_core.rules.rule import Rule, RuleKey
from narm_core.selection.query import Query
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.scheme import Scheme


@dataclass(frozen=True)
class Command:
    title: str
    """Completes "Undo …". Empty for one that only changes what is on screen, and is no step."""
    apply: Callable[[Project], Project]
    """Gives the project itself if there is nothing to do."""
    merges: Hashable = None
    """Commands in a row that share this are one step, like the letters of a note."""


def _on_study(
    title: str, study: Study, change: Callable[[Study], Study], merges: Hashable = None
) -> Command:
    def apply(project: Project) -> Project:
        latest = project.latest(study)
        changed = latest and change(latest)
        return project if changed is None or changed is latest else project.with_study(changed)

    return Command(title, apply, merges and (study.key, merges))


def _with(study: Study, **parts: Any) -> Study:
    same = all(getattr(study, name) == part for name, part in parts.items())
    return study if same else replace(study, **parts)


def together(title: str, *commands: Command) -> Command:
    def apply(project: Project) -> Project:
        for command in commands:
            project = command.apply(project)
        return project

    return Command(title, apply)


def add_study(study: Study) -> Command:
    if study.settings == Settings() != (usual := first_settings(study.dataset)) and not study.runs:
        study = replace(study, settings=usual)

    def apply(project: Project) -> Project:
        return replace(project, studies=(*project.studies, study), current=len(project.studies))

    return Command("opening the table", apply)


def remove_study(study: Study) -> Command:
    def apply(project: Project) -> Project:
        if (position := project.position(study)) is None:
            return project
        studies = project.studies[:position] + project.studies[position + 1 :]
        if position == project.current:
            return replace(project, studies=studies, current=max(len(studies) - 1, 0))
        current = project.current - (position < project.current)
        return replace(project, studies=studies, current=current)

    return Command("closing the table", apply)


def select_study(study: Study) -> Command:
    def apply(project: Project) -> Project:
        position = project.position(study)
        if position is None or position == project.current:
            return project
        return replace(project, current=position)

    return Command("", apply)


def merge_project(other: Project) -> Command:
    """Its tables and comparisons join those that are open."""

    def apply(project: Project) -> Project:
        return replace(
            project,
            studies=project.studies + other.studies,
            current=len(project.studies) + other.current if other.studies else project.current,
            comparisons=project.comparisons + other.comparisons,
            shown_comparison=other.shown_comparison or project.shown_comparison,
        )

    return Command("restoring the work", apply)


def keep_left_out() -> Command:
    return Command("keeping what is left out", lambda p: replace(p, keeps_left_out=True))


def remove_left_out() -> Command:
    return Command("removing what is left out", without_left_out)


def set_dataset(study: Study, dataset: Dataset, title: str = "") -> Command:
    """The rest of the study follows the table's columns."""

    def change(latest: Study) -> Study:
        if dataset is latest.dataset:
            return latest
        renamed = renamed_study(latest, dataset)
        if latest.settings == first_settings(latest.dataset) != first_settings(dataset):
            renamed = replace(renamed, settings=first_settings(dataset))
        whole = renamed.intended or renamed.scheme
        scheme, _ = adapt_scheme(whole, dataset.table)
        return replace(renamed, scheme=scheme, intended=None if scheme == whole else whole)

    return _on_study(title or "the change to the table", study, change)


def set_scheme(study: Study, scheme: Scheme) -> Command:
    def change(latest: Study) -> Study:
        if scheme == latest.scheme:
            return latest
        return replace(latest, scheme=scheme, intended=_still_intended(latest, scheme))

    return _on_study("the change to the template", study, change)


def _still_intended(study: Study, scheme: Scheme) -> Scheme | None:
    """What waits for its column to come back is kept for as long as the question is the same."""
    before, intended = study.scheme, study.intended
    if intended is None or scheme == Scheme() or _asked(scheme) != _asked(before):
        return None
    waiting = {
        name: entry
        for name, entry in intended.columns.items()
        if scheme.columns.get(name) == before.columns.get(name)
    }
    return structs.replace(scheme.with_columns(waiting), question=intended.question)


def _asked(scheme: Scheme) -> tuple[object, ...]:
    concluded = {
        name
        for name, entry in scheme.columns.items()
        if any(placed.position == "right" for placed in (entry.placement, *entry.values.values()))
    }
    return concluded, scheme.others, scheme.question


def set_settings(study: Study, settings: Settings) -> Command:
    before, after = (structs.asdict(s) | s.parameters for s in (study.settings, settings))
    changed = frozenset(name for name in before | after if before.get(name) != after.get(name))
    return _on_study(
        "the change to the settings", study, lambda s: _with(s, settings=settings), changed
    )


def add_run(study: Study, run: Run, *, show: bool = True) -> Command:
    """It is sorted like the list before it. The table may have been edited since it began."""

    def change(latest: Study) -> Study:
        added = renamed_run(run, latest.dataset)
        shown = added if show else latest.shown_run
        order = latest.query
        query = Query(sort=order.sort, descending=order.descending, grouped=order.grouped)
        queries = _with_query(latest, added, query)
        return replace(latest, runs=(*latest.runs, added), shown_run=shown, queries=queries)

    return _on_study("the run", study, change)


def remove_run(study: Study, run: Run) -> Command:
    def change(latest: Study) -> Study:
        runs = tuple(other for other in latest.runs if other is not run)
        shown = latest.shown_run
        if shown is run:
            shown = runs[-1] if runs else None
        others = {kept: tried for kept, tried in latest.other_data.items() if kept is not run}
        queries = _with_query(latest, run, Query())
        return _with(latest, runs=runs, shown_run=shown, queries=queries, other_data=others)

    return _on_study("deleting the run", study, change)


def show_run(study: Study, run: Run) -> Command:
    return _on_study("", study, lambda s: _with(s, shown_run=run) if run in s.runs else s)


def add_other_data(study: Study, run: Run, other: OtherData) -> Command:
    """It takes the place of an earlier trial on a file of that name."""

    def change(latest: Study) -> Study:
        kept = [each for each in latest.other_data.get(run, ()) if each.name != other.name]
        others = latest.other_data | {run: (*kept, other)}
        return _with(latest, other_data=others) if run in latest.runs else latest

    return _on_study("trying the rules on another file", study, change)


def set_query(study: Study, query: Query) -> Command:
    """For the list that is shown. It must not name entries, which shift with the user's rules."""

    def change(latest: Study) -> Study:
        return _with(latest, queries=_with_query(latest, latest.shown_run, query))

    old, new = study.query.filters, query.filters
    if old == new:
        return _on_study("the change to the list", study, change)
    is_typed = replace(old, search=new.search, ranges=new.ranges) == new
    merges = (study.shown_run, old.search == new.search, len(new.ranges)) if is_typed else None
    return _on_study("the change to the list's filters", study, change, merges)


def _with_query(study: Study, run: Run | None, query: Query) -> dict[Run | None, Query]:
    return {run: q for run, q in (study.queries | {run: query}).items() if q != Query()}


def set_mark(study: Study, key: RuleKey, mark: Mark) -> Command:
    def change(latest: Study) -> Study:
        marks = latest.marks | {key: mark}
        return _with(latest, marks={key: mark for key, mark in marks.items() if mark != Mark()})

    if mark.note == study.marks.get(key, Mark()).note:
        return _on_study("the star", study, change)
    return _on_study("the note", study, change, key)


def keep_rule(study: Study, rule: Rule, replacing: RuleKey | None = None) -> Command:
    """Add one of the user's own rules. It takes over the mark of one that it replaces."""

    def change(latest: Study) -> Study:
        others = [own for own in latest.own_rules if own.key not in (rule.key, replacing)]
        marks = latest.marks
        if replacing in marks:
            marks = marks | {rule.key: marks.get(rule.key, marks[replacing])}
        kept = replace(latest, own_rules=(rule, *others), marks=marks)
        return _without_orphan_mark(kept, replacing)

    return _on_study("keeping your rule", study, change)


def delete_rule(study: Study, key: RuleKey) -> Command:
    def change(latest: Study) -> Study:
        others = tuple(own for own in latest.own_rules if own.key != key)
        return _without_orphan_mark(_with(latest, own_rules=others), key)

    return _on_study("deleting your rule", study, change)


def _without_orphan_mark(study: Study, key: RuleKey | None) -> Study:
    if key not in study.marks or any(rule.key == key for rule in study.all_rules()):
        return study
    return replace(study, marks={other: m for other, m in study.marks.items() if other != key})


def note_verdicts(study: Study, judged: Sequence[Rule]) -> Command:
    """The user's own rules, once they have been judged. That is not the user's doing."""
    by_key = {rule.key: rule for rule in judged}
    return _on_study(
        "", study, lambda s: _with(s, own_rules=tuple(by_key.get(r.key, r) for r in s.own_rules))
    )


def add_comparison(comparison: Comparison) -> Command:
    def apply(project: Project) -> Project:
        comparisons = (*project.comparisons, comparison)
        return replace(project, comparisons=comparisons, shown_comparison=comparison)

    return Command("the experiment", apply)


def remove_comparison(comparison: Comparison) -> Command:
    def apply(project: Project) -> Project:
        if comparison not in project.comparisons:
            return project
        others = tuple(other for other in project.comparisons if other is not comparison)
        shown = project.shown_comparison
        if shown is comparison:
            shown = others[-1] if others else None
        return replace(project, comparisons=others, shown_comparison=shown)

    return Command("deleting the experiment", apply)


def show_comparison(comparison: Comparison) -> Command:
    def apply(project: Project) -> Project:
        is_new = comparison in project.comparisons and comparison is not project.shown_comparison
        return replace(project, shown_comparison=comparison) if is_new else project

    return Command("", apply)


def show_trial(project: Project, trial: Trial) -> Command:
    """A comparison's run joins the runs of its table, which is opened again if it was closed."""
    subject, run = trial.subject, trial.run
    assert run is not None
    title = "adding the experiment's run"
    candidates = [
        *(study for study in project.studies if subject.dataset in study.datasets),
        *(study for study in project.studies if study.dataset.source is subject.dataset.source),
    ]
    if not candidates:
        study = Study(subject.dataset, subject.scheme, planted=subject.planted)
        return together(title, add_study(study), add_run(study, run))
    study = candidates[0]
    if known := next((other for other in study.runs if is_same_search(other, run)), None):
        return together("", select_study(study), show_run(study, known))
    return together(title, select_study(study), add_run(study, run))
