"""A project carried over to tables of chosen cells alone, with the work that is true of them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from narm_core.compare.comparison import Comparison, Trial
from narm_core.compare.plan import Subject
from narm_core.conditions import Condition, among
from narm_core.declaring import conditions_named
from narm_core.errors import InputError
from narm_core.export.disclosure import conditions_in, mined_columns
from narm_core.project.bare_table import (
    bare_dataset,
    design_choice,
    masked_text,
    numberings,
    same_cells,
)
from narm_core.project.rewriting import Rewriter, mentions
from narm_core.project.study import Project, Study, joined_marks
from narm_core.results import Mark, Result, Run
from narm_core.rules.applying import apply_rules
from narm_core.rules.rule import Rule, RuleKey
from narm_core.selection.query import Query
from narm_core.table.dataset import Dataset
from narm_core.table.options import RowFilter
from narm_core.table.table import Column
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme

_RULES_REMOVED = "Rules on columns that were left out or changed later have been removed."


@dataclass
class Losses:
    """The work that a project has and its copy lacks."""

    columns: list[str] = field(default_factory=list)
    """Those that are unticked, or not mined."""
    runs: list[Run] = field(default_factory=list)
    rules: int = 0
    """Those that the runs which stay no longer list."""
    own: list[Rule] = field(default_factory=list)
    """Rules that the user wrote, starred or noted."""
    comparisons: int = 0


def without_left_out(project: Project) -> Project:
    return carried_over(project, only_mined=False)[0]


def carried_over(project: Project, *, only_mined: bool) -> tuple[Project, Losses]:
    """Each table keeps its ticked columns, or of those only what its template or its work mines."""
    copies, losses = [_Copy(study) for study in project.studies], Losses()
    if only_mined:
        copies = [c for ticked in copies if (c := _narrowed(ticked, project, losses))]
    comparisons = {c: _comparison(c, copies) for c in project.comparisons}
    kept = tuple(filter(None, comparisons.values()))
    losses.comparisons = len(comparisons) - len(kept)
    shown = project.shown_comparison and comparisons[project.shown_comparison]
    current = next((n for n, c in enumerate(copies) if c.original is project.current_study), 0)
    studies = tuple(copy.study(losses) for copy in copies)
    return Project(studies, current, kept, shown or (kept[-1] if kept else None)), losses


def _narrowed(ticked: "_Copy", project: Project, losses: Losses) -> "_Copy | None":
    """None for a table of which nothing is mined."""
    study, table = ticked.original, ticked.original.dataset.table
    marked = (rule for rule in study.all_rules() if rule.key in study.marks)
    own = conditions_in((*study.own_rules, *study.planted, *marked))
    asked = [(study.dataset, study.scheme, set(own))]
    subjects = [s for comparison in project.comparisons for s in comparison.plan.subjects]
    asked += [(s.dataset, s.scheme, set()) for s in subjects if ticked.state(s.dataset, s.scheme)]
    for run in filter(ticked.run, study.runs):
        asked.append((run.dataset, run.scheme, set(conditions_in(run.result.rules))))
    names, conditions = set[str](), set[Condition]()
    for dataset, scheme, tested in asked:
        names.update(mined_columns(dataset.table, adapt_scheme(scheme, dataset.table)[0], tested))
        conditions.update(tested, conditions_named(scheme.question))
        conditions.update(entry.fixed for entry in scheme.columns.values() if entry.fixed)
    losses.columns += map(study.dataset.shown_name, study.dataset.edits.left_out)
    losses.columns += [name for name in table.by_name if name not in names]
    return None if names.isdisjoint(table.by_name) else _Copy(study, names, conditions)


class _Copy:
    """One study's new table: all its ticked columns, or else `names` with free text masked."""

    def __init__(
        self,
        study: Study,
        names: Collection[str] | None = None,
        conditions: Iterable[Condition] = (),
    ) -> None:
        self.original = study
        columns = [c for c in study.dataset.table.columns if names is None or c.name in names]
        self._words: dict[str, set[str]] = {
            c.name: set() for c in columns if c.type == "text" and names is not None
        }
        for condition in conditions:
            self._words.get(condition.column, set()).update(condition.labels)
        self.dataset, self.numbered = bare_dataset(
            study.dataset, map(self.shown, columns), self._words
        )
        self.now = _State(self, study.dataset, self.dataset)
        self.dataset = replace(self.dataset, notes=self.now.sentences(study.dataset.table.notes))
        self.now.dataset = self.dataset
        self._states: dict[Dataset, _State | None] = {study.dataset: self.now}

    def shown(self, column: Column) -> Column:
        words = self._words.get(column.name)
        return column if words is None or column.type != "text" else masked_text(column, words)

    def study(self, losses: Losses) -> Study:
        study = self.original
        runs = {run: copy for run in study.runs if (copy := self.run(run))}
        losses.runs += [run for run in study.runs if run not in runs]
        losses.rules += sum(len(r.result.rules) - len(c.result.rules) for r, c in runs.items())
        listed = {rule.key for rule in Study(self.dataset, runs=(*runs.values(),)).all_rules()}
        own, marks = self._own_work(listed, losses)
        copies = tuple(runs.values())
        return Study(
            dataset=self.dataset,
            scheme=self.now.scheme(study.scheme),
            settings=study.settings,
            runs=copies,
            shown_run=(study.shown_run and runs.get(study.shown_run)) or (*[None], *copies)[-1],
            own_rules=own,
            marks=marks,
            planted=self.now.rewriter.rules(study.planted),
            queries={
                run and runs[run]: self._query(query)
                for run, query in study.queries.items()
                if run is None or run in runs
            },
            other_data={
                runs[run]: self.now.rewriter.other_data(others)
                for run, others in study.other_data.items()
                if run in runs
            },
            key=study.key,
        )

    def _own_work(
        self, listed: set[RuleKey], losses: Losses
    ) -> tuple[tuple[Rule, ...], dict[RuleKey, Mark]]:
        """A marked rule whose run is lost stays as an own rule. Own rules are counted anew."""
        study, own, marks = self.original, {}, dict[RuleKey, Mark]()
        written = {rule.key for rule in study.own_rules}
        wanted = {r.key: r for r in study.all_rules() if r.key in written or r.key in study.marks}
        for old, rule in wanted.items():
            if (key := self.now.rewriter.key(old)) is None:
                losses.own.append(rule)
                continue
            if old in written or key not in listed:
                (counted,) = apply_rules([Rule(*key, rule.counts)], self.dataset.table)
                own[key := counted.key] = counted
            if old in study.marks:
                marks[key] = joined_marks(marks.get(key, Mark()), study.marks[old])
        return tuple(own.values()), marks

    def _query(self, query: Query) -> Query:
        """The words that were searched for may be any."""
        columns = tuple(c for c in query.filters.columns if c.column in self.dataset.table.by_name)
        return replace(query, filters=replace(query.filters, search="", columns=columns, only=None))

    def run(self, run: Run) -> Run | None:
        state = self.state(run.dataset, run.scheme)
        return state.run(run) if state else None

    def state(self, dataset: Dataset, scheme: Scheme) -> "_State | None":
        """None unless the copy has that table's rows, its design, and all that the scheme needs."""
        if dataset not in self._states:
            self._states[dataset] = self._state(dataset)
        state = self._states[dataset]
        return state if state and state.can_ask(scheme) else None

    def _state(self, earlier: Dataset) -> "_State | None":
        """Goes by the cells, so it does not matter which edits lie between the two."""
        copy, table = self.dataset, earlier.table
        design = design_choice(earlier.design, self.numbered)
        for filters in dict.fromkeys([(), tuple(self._filters(earlier))]):
            with suppress(InputError):
                edits = structs.replace(copy.edits, filters=filters, design=design)
                rows = copy if edits == copy.edits else replace(copy, edits=edits)
                pairs = zip(numberings(rows.design), numberings(earlier.design), strict=True)
                if rows.table.rows == table.rows and all(np.array_equal(*p, True) for p in pairs):
                    other = tuple(
                        name
                        for name, column in rows.table.by_name.items()
                        if name not in table.by_name
                        or not same_cells(self.shown(table.column(name)), column)
                    )
                    edits = structs.replace(edits, left_out=(*edits.left_out, *other))
                    return _State(self, earlier, replace(copy, edits=edits) if other else rows)
        return None

    def _filters(self, earlier: Dataset) -> Iterator[RowFilter]:
        for kept in earlier.edits.filters:
            if column := self.dataset.table.by_name.get(earlier.shown_name(kept.column)):
                values = tuple(value for value in kept.values if value in column.code_of)
                yield RowFilter(column.name, kept.low, kept.high, values)


class _State:
    """An earlier or the present table, as `dataset`: the cells of the copy that it had too."""

    def __init__(self, copy: _Copy, earlier: Dataset, dataset: Dataset) -> None:
        self._earlier, self.dataset, self._numbered = earlier, dataset, copy.numbered
        kept, keys = set(dataset.table.by_name), earlier.preparation.columns
        gone = [key for key in keys if earlier.shown_name(key) not in kept]
        # A note may still have the name that a column was read with.
        self._gone = {*gone, *map(earlier.shown_name, gone)} - kept

    @cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter(self._condition, self._numbered, self._may_say)

    def can_ask(self, scheme: Scheme) -> bool:
        """Figures that were adjusted for a column, or sought with one, are untrue without it."""
        question = scheme.question
        needed = [name for name, entry in scheme.columns.items() if _is_needed(entry)]
        return self._gone.isdisjoint([*question.columns, *needed]) and all(
            self._condition(condition) == condition for condition in conditions_named(question)
        )

    def run(self, run: Run) -> Run | None:
        old = run.result
        rules, set_aside = self.rewriter.rules(old.rules), self.rewriter.rules(old.set_aside)
        if old.rules and not rules:
            return None
        result = Result(
            settings=old.settings,
            rules=rules,
            set_aside=set_aside,
            notes=self.sentences(old.notes) + (_RULES_REMOVED,) * (len(rules) < len(old.rules)),
            templates=old.templates,
            evaluations=old.evaluations,
            search_seconds=old.search_seconds,
            stopped=old.stopped,
            curve=old.curve,
        )
        return Run(self.dataset, self.scheme(run.scheme), result, run.started)

    def sentences(self, sentences: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.rewriter.text, filter(self._may_say, sentences)))

    def scheme(self, scheme: Scheme) -> Scheme:
        # Among the rows that a filter kept, these would no longer be seen to number them.
        nowhere = ColumnScheme(Placement("nowhere"))
        numbers = () if scheme.keeps_numbering else self._earlier.design.row_numbers
        columns = dict.fromkeys(numbers, nowhere) | {
            name: structs.replace(entry, fixed=entry.fixed and self._condition(entry.fixed))
            for name, entry in scheme.columns.items()
        }
        return adapt_scheme(scheme.with_columns(columns), self.dataset.table)[0]

    def _may_say(self, text: str) -> bool:
        """Not what speaks of a column that is gone, unless as the unit or the time."""
        for name in self._numbered:
            text = text.replace(f"by {name}", "").replace(f"order of {name}", "")
        return not mentions(text, self._gone)

    def _condition(self, condition: Condition) -> Condition | None:
        """It may name no column and no value that the copy lacks."""
        column = self.dataset.table.by_name.get(condition.column)
        if column is None or not condition.fits(column):
            return None
        if column.is_ordered or not condition.labels:
            return condition
        present = [label for label in condition.labels if label in column.code_of]
        named = (*condition.labels, *getattr(condition, "is_not", ()))
        is_whole = column.labels == self._earlier.table.column(column.name).labels
        if is_whole and all(label in column.code_of for label in named):
            return condition
        return among(column, present) if present else None


def _is_needed(entry: ColumnScheme) -> bool:
    return any(place.required for place in (entry.placement, *entry.values.values()))


def _comparison(comparison: Comparison, copies: list[_Copy]) -> Comparison | None:
    """None unless every one of its tables and runs is carried over."""
    states, subjects = {}, {}
    for old in comparison.plan.subjects:
        own = (c for c in copies if c.original.dataset.source is old.dataset.source)
        if (
            state := next(filter(None, (c.state(old.dataset, old.scheme) for c in own)), None)
        ) is None:
            return None
        planted = state.rewriter.rules(old.planted)
        states[old], subjects[old] = (
            state,
            Subject(state.dataset, state.scheme(old.scheme), planted),
        )
    trials = []
    for trial in comparison.trials:
        state = states[trial.subject]
        run, error = trial.run and state.run(trial.run), "".join(state.sentences([trial.error]))
        if trial.run and not run:
            return None
        subject = subjects[trial.subject]
        trials.append(
            Trial(subject, trial.algorithm, trial.seed, run, trial.scores, trial.curve, error)
        )
    remarks = comparison.remarks
    for state in states.values():
        remarks = state.sentences(remarks)
    plan = replace(comparison.plan, subjects=tuple(subjects.values()))
    return Comparison(plan, tuple(trials), remarks, comparison.stopped)
