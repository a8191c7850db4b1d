"""The state that the list, the inspector and the plots share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from narm_core.inference.replication import judged_as_typed
from narm_core.inspecting.carrying import fitting, recounted
from narm_core.project import commands
from narm_core.project.study import Study, is_same_search
from narm_core.results import Mark, OtherData, Result, Run
from narm_core.rules.rule import Rule, RuleKey
from narm_core.selection.catalogue import SORTED_FIGURES, Catalogue, Origin, run_index
from narm_core.selection.query import Filters, Query, arrange, on_offer
from narm_core.summary.answer import answer_to
from narm_core.table.dataset import Dataset
from narm_core.table.table import Table
from narm_core.templates.scheme import Scheme
from narm_ui.rules.figures import Figures
from narm_ui.worker import Worker
from narm_ui.workspace import Workspace

_CELLS_AT_ONCE = 100_000
"""Of rows times rules. With more, the effects to sort by are worked out on a worker."""


class Browser(QObject):
    """The shown run's rules and the user's own, as filtered and sorted, and the current one."""

    loaded = Signal()
    """The catalogue is new."""
    arranged = Signal()
    marks_changed = Signal()
    current_changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.run: Run | None = None
        self.dataset: Dataset | None = None
        self._run_index = run_index()
        self.catalogue = Catalogue(self._run_index)
        self.figures = Figures(self)
        self.query = Query()
        self.marks: dict[int, Mark] = {}
        self.arrangement = arrange(self.catalogue, self.query, self.marks)
        self.current: int | None = None
        self.drafting = False
        """While the inspector has changes that were not kept, no rule is selected unasked."""
        self.is_inspecting = False
        """Whether the current rule's details are on screen."""
        self.own_problems: list[str] = []
        """Why some of the user's rules cannot be counted on this table."""
        self._study: Study | None = None
        self._own: tuple[Rule, ...] = ()
        self._judging, self._sorting = Worker(self), Worker(self)
        self._sorting.succeeded.connect(lambda: self._arrange(self.current))
        self._judging.succeeded.connect(self._take_verdicts)
        workspace.runs_changed.connect(self.follow_workspace)
        workspace.dataset_changed.connect(self.follow_workspace)
        workspace.annotations_changed.connect(self.follow_workspace)

    @property
    def table(self) -> Table:
        return self.dataset.table if self.dataset else Table(())

    @property
    def rule(self) -> Rule | None:
        return None if self.current is None else self.catalogue.rules[self.current]

    @property
    def is_own(self) -> bool:
        return self.current is not None and bool(self.catalogue.origins[self.current] == Origin.OWN)

    @property
    def mark(self) -> Mark:
        return Mark() if self.current is None else self.marks.get(self.current, Mark())

    @property
    def listed(self) -> list[Rule]:
        return [self.catalogue.rules[entry] for entry in self.arrangement.entries.tolist()]

    @property
    def ranked(self) -> list[Rule]:
        """As listed, but whether or not similar rules are unfolded."""
        folded = arrange(self.catalogue, replace(self.query, unfolded=frozenset()), self.marks)
        return [self.catalogue.rules[entry] for entry in folded.entries.tolist()]

    @property
    def shown_scheme(self) -> Scheme:
        return self.run.scheme if self.run else Scheme()

    @property
    def is_by_auto(self) -> bool:
        return self.run is None or self.run.result.settings.algorithm == "auto"

    @property
    def is_published(self) -> bool:
        """Whether the rules are listed as a published algorithm gives them."""
        return self.run is not None and not (self.is_by_auto or self.run.result.settings.fold)

    @property
    def is_asked(self) -> bool:
        """Whether the rules answer a question about an outcome, so that their effects lead."""
        answer = self.figures.answer
        return self.is_by_auto and answer is not None and answer.is_to_a_question

    @property
    def outcome_name(self) -> str:
        """Of the one column that Auto explains; else empty."""
        answer = self.figures.answer
        role = answer.analysis.space.explained if answer and self.run and self.is_by_auto else None
        return role.name if role else ""

    @property
    def reported_run(self) -> Run | None:
        """Before any run, the user's own rules stand in an empty one."""
        if self.run is None and self.dataset is not None and self._study is not None:
            return Run(self.dataset, Scheme(), Result(self._study.settings, ()))
        return self.run

    @property
    def other_data(self) -> tuple[OtherData, ...]:
        study = self.workspace.current
        return study.other_data.get(self.run, ()) if study and self.run else ()

    @property
    def unfiltered_count(self) -> int:
        return int(on_offer(self.catalogue, self.query, self.marks).sum())

    def select(self, entry: int | None) -> None:
        if entry != self.current:
            self.current = entry
            self.current_changed.emit()

    def ask(self, **changes: Any) -> None:
        """Change fields of the query."""
        if (query := replace(self.query, **changes)) != self.query:
            self.query = query
            self._arrange(self.current)
            if self.workspace.current is not None:
                self.workspace.do(commands.set_query(self.workspace.study, _lasting(self.query)))

    def filter(self, **changes: Any) -> None:
        self.ask(filters=replace(self.query.filters, **changes))

    def clear_filters(self) -> None:
        self.ask(filters=Filters())

    def set_mark(self, mark: Mark) -> None:
        if self.rule is not None and mark != self.mark:
            self.workspace.set_mark(self.rule.key, mark)

    def keep(self, rule: Rule, replacing: RuleKey | None) -> None:
        """Add one of the user's rules, and show it. It takes over the mark of one it replaces."""
        self.workspace.do(commands.keep_rule(self.workspace.study, rule, replacing))
        entry = self.catalogue.entry_of(rule.key)
        if entry not in self.arrangement.lines:
            self.clear_filters()
        self.select(entry)

    def delete(self, key: RuleKey) -> None:
        self.workspace.do(commands.delete_rule(self.workspace.study, key))

    def follow_workspace(self) -> None:
        study = self.workspace.current
        run = study.shown_run if study else None
        dataset = run.dataset if run else study.dataset if study else None
        earlier, self._study = self._study, study
        same_study = self.workspace.is_current(earlier) or earlier is study
        if not same_study or (run, dataset) != (self.run, self.dataset):
            is_renamed = same_study and run and self.run and is_same_search(run, self.run)
            selected = self.current if is_renamed else None
            self.run, self.dataset = run, dataset
            reported = self.reported_run
            self.figures.follow(answer_to(reported) if reported else None)
            self.query = study.query if study else Query()
            self.current, self.drafting = None, False
            listed = (run.result.rules, run.result.set_aside) if run else ((), ())
            self._run_index = run_index(*listed, self.table)
            self._load_own()
            if selected in self.arrangement.entries:
                self.select(selected)
        elif study is not None and earlier is not None:
            if study.query not in (earlier.query, _lasting(self.query)):
                self.query = replace(study.query, unfolded=self.query.unfolded)
                self._arrange(self.current)
            if study.own_rules != self._own:
                self._load_own()
            elif study.marks is not earlier.marks:
                self.marks = self.catalogue.marks_by_entry(study.marks)
                self._follow_marks()

    def _follow_marks(self) -> None:
        """Only the star filter acts at once: a rule should not run off while it is annotated."""
        self.marks_changed.emit()
        if self.query.filters.starred_only:
            self._arrange(self.current)

    def _load_own(self) -> None:
        """The user's rules may have been written on another version of the table."""
        self._own = self._study.own_rules if self._study else ()
        table = self.table
        fit, self.own_problems = fitting(self._own, table)
        own = [rule for rule in (recounted(rule, table) for rule in fit) if rule.counts.both]
        if len(own) < len(fit):
            self.own_problems.append(self.tr("It holds for no row of this table."))
        if self.run is not None:
            # A stored verdict may be the answer to another run's question.
            own = [structs.replace(rule, evidence=None) for rule in own]
        self._load(own)
        self._judging.cancel()
        if unjudged := [rule for rule in own if rule.evidence is None]:
            scheme = self.shown_scheme if self.run else Scheme()
            self._judging.start(lambda _: judged_as_typed(unjudged, table, scheme))

    def _take_verdicts(self, judged: list[Rule]) -> None:
        by_key = {rule.key: rule for rule in judged}
        listed = self.catalogue.rules[: self.catalogue.count(Origin.OWN)]
        self._own = tuple(by_key.get(rule.key, rule) for rule in self._own)
        self.workspace.do(commands.note_verdicts(self.workspace.study, judged))
        self._load([by_key.get(rule.key, rule) for rule in listed])

    def _load(self, own: Sequence[Rule]) -> None:
        old, rule = self.catalogue, self.rule
        answer = self.figures.answer
        figure = (lambda r, name: answer.passing_effect(r).figure(name)) if answer else None
        self.catalogue = catalogue = Catalogue(self._run_index, own, figure)
        self.marks = catalogue.marks_by_entry(self._study.marks if self._study else {})
        shift = len(catalogue) - len(old)
        self.query = replace(
            self.query,
            filters=replace(self.query.filters, only=None),
            unfolded=frozenset(entry + shift for entry in self.query.unfolded),
        )
        self._arrange(catalogue.entry_of(rule.key) if rule else None, is_new=True)

    def _arrange(self, wanted: int | None, *, is_new: bool = False) -> None:
        query, catalogue = self.query, self.catalogue
        self._sorting.cancel()
        is_slow = self.table.rows * len(catalogue) > _CELLS_AT_ONCE
        if (field := query.sort or "") in SORTED_FIGURES and is_slow and not catalogue.has(field):
            self._sorting.start(lambda _: catalogue.values(field))
            query = replace(query, sort=None)
        self.arrangement = arrange(catalogue, query, self.marks)
        entries, before = self.arrangement.entries, self.current
        if wanted is None or wanted not in entries:
            wanted = int(entries[0]) if len(entries) and not self.drafting else None
        self.current = wanted
        self.arranged.emit()
        if is_new:
            self.loaded.emit()
        if is_new or wanted != before:
            self.current_changed.emit()


def _lasting(query: Query) -> Query:
    """What the project keeps of it. The rest names entries, which shift with the user's rules."""
    return replace(query, filters=replace(query.filters, only=None), unfolded=frozenset())
