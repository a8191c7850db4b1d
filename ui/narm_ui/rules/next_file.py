"""Next month's file: the same preparation and question, with what held and what is new."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from narm_core.export.blocks import Grid
from narm_core.export.files import export_sheets
from narm_core.export.tabulating import applied_sheet
from narm_core.export.trials import other_data, trial_grid, trial_sentence
from narm_core.inspecting.carrying import Retest, most_alike, try_rules
from narm_core.inspecting.sequel import Sequel, sequel_of
from narm_core.project import commands
from narm_core.project.study import Study
from narm_core.results import OtherData, Run
from narm_core.rules.applying import misfits
from narm_core.stopping import Stop
from narm_core.summary.scoring import Scores
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.parts import parts_of
from narm_core.table.recipe.replay import treated_like
from narm_core.table.recipe.text import recipe_lines
from narm_core.templates.scheme import Scheme
from narm_ui.opening.opener import Opener
from narm_ui.rules.browser import Browser
from narm_ui.rules.controls import Choice, Paragraph, Prose, led_by, row
from narm_ui.rules.exporting import Exporter
from narm_ui.rules.findings.folds import table_of
from narm_ui.warming import prepare_kernels
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.icons import icon
from narm_ui.widgets.rule_words import count_of_rows, count_of_rules
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import plain_label
from narm_ui.worker import Worker


class _Tried(NamedTuple):
    chosen: Dataset
    treated: Dataset
    retest: Retest
    other: OtherData
    grid: Grid


def _sequel(run: Run, dataset: Dataset, stop: Stop) -> Generator[None, None, Sequel]:
    for _ in prepare_kernels(run.result.settings.algorithm, stop):
        yield None
    return sequel_of(run, dataset, stop)


class TrialDialog(QDialog):
    def __init__(self, browser: Browser, exporter: Exporter, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Next month's file"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._browser, self._exporter, self._rules = browser, exporter, browser.ranked
        self._run, self._sequel, self._paragraphs = browser.run, list[Sequel](), list[Paragraph]()
        answer = browser.figures.answer
        assert answer is not None
        self._scheme = browser.shown_scheme if browser.run else Scheme()
        predicts = answer.outcomes and answer.scheme.question.compare is None
        self._outcome_column = answer.outcomes[0].columns[0] if predicts else None
        self._datasets = [study.dataset for study in browser.workspace.studies]
        self._own_dataset = browser.dataset or browser.workspace.study.dataset
        self._dataset = self._own_dataset
        """The one on which the rules were last counted, after the first table's recipe."""
        self.tables = Choice(self.tr("Other table"), 30)
        self.open_button = QPushButton(icon("folder-open"), self.tr("&Open a file…"))
        self.summary = Prose(self.tr("Summary"), most_lines=7)
        self.news, self.tabs = Prose(self.tr("What is new"), most_lines=99), QTabWidget()
        self._held, self.retest = QStackedWidget(), Retest([], [], [])
        self._answer, self._has_effects = (
            answer,
            browser.is_asked or any(r.trend for r in self._rules),
        )
        self.buttons = dialog_buttons(QDialogButtonBox.StandardButton.Close)
        role = QDialogButtonBox.ButtonRole.ActionRole
        self.export_measures = self.buttons.addButton(self.tr("Export the &figures…"), role)
        self.export_table = self.buttons.addButton(self.tr("Export its &rows…"), role)
        self.keep = self.buttons.addButton(self.tr("&Go to its findings"), role)
        self.opener, self.worker, self.miner = Opener(self), Worker(self), Worker(self)
        self.opener.like = self._own_dataset
        self._lay_out()
        self._wire()
        own = browser.workspace.study.dataset
        self._offer(most_alike(self._rules, own, [d for d in self._datasets if d is not own]))

    def begin(self) -> None:
        """It asks for the file at once, unless a table like this one is open."""
        self.open()
        if self.tables.currentIndex() < 0:
            self.opener.choose_file()

    def _lay_out(self) -> None:
        self.tabs.addTab(self._held, self.tr("What &held"))
        self.tabs.addTab(self.news, "")
        self.news.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.news.document().setDocumentMargin(8)
        self.keep.setToolTip(self.tr("Add the prepared file and its answer to the project"))
        self.tables.setPlaceholderText(self.tr("Choose a table"))
        self.export_table.setToolTip(
            self.tr("Adds a column for each rule, which says whether each row meets it")
        )
        layout = QVBoxLayout(self)
        label = plain_label(self.tr("Try {} on").format(count_of_rules(len(self._rules))))
        layout.addLayout(row(label, self.tables, self.open_button, stretch=self.tables))
        for widget in (self.summary, self.tabs, self.buttons):
            layout.addWidget(widget)
        resize_within_screen(self, 980, 560)

    def _wire(self) -> None:
        self.tables.activated.connect(self._try)
        self.open_button.clicked.connect(lambda: self.opener.choose_file())
        self.opener.opened.connect(self._add)
        self.worker.succeeded.connect(self._show)
        self.worker.failed.connect(lambda error: self.summary.set_paragraphs([str(error)]))
        self.miner.succeeded.connect(self._show_news)
        self.miner.failed.connect(lambda error: self._say_news("", [str(error)]))
        self.keep.clicked.connect(self._keep)
        for job in (self.worker, self.miner, self.opener):
            self.finished.connect(job.cancel)
        self.export_measures.clicked.connect(self._export_measures)
        self.export_table.clicked.connect(self._export_table)
        self.buttons.rejected.connect(self.reject)

    def _add(self, dataset: Dataset) -> None:
        self._datasets.append(dataset)
        self._offer(dataset)

    def _offer(self, chosen: Dataset | None) -> None:
        self.tables.offer((self._title(dataset), None) for dataset in self._datasets)
        self.tables.setCurrentIndex(self._datasets.index(chosen) if chosen else -1)
        self._try()

    def _title(self, dataset: Dataset) -> str:
        size = count_of_rows(dataset.table.rows)
        if dataset is self._own_dataset:
            return self.tr("{} ({}; the rules' own table)").format(dataset.name, size)
        return f"{dataset.name} ({size})"

    def _try(self) -> None:
        self._list(Retest([], [], []), None)
        self.miner.cancel()
        self._sequel = []
        self._say_news("", [])
        if self.tables.currentIndex() < 0:
            hint = self.tr(
                "Open a file with the same columns, to see whether the rules hold there."
            )
            self.summary.set_paragraphs([hint])
            self.open_button.setFocus()
            return
        self.summary.set_paragraphs([self.tr("Counting…")])
        rules, model = self._rules, self._own_dataset
        chosen = self._datasets[self.tables.currentIndex()]

        def work(stop: Stop) -> _Tried:
            treated = chosen if chosen.source is model.source else treated_like(chosen, model)
            retest = try_rules(rules, treated.table, self._scheme, stop)
            answer, table = self._answer, treated.table
            with_effects = self._has_effects and bool(retest.after)
            other = other_data(answer, chosen.name, table, retest.after, with_effects=with_effects)
            return _Tried(chosen, treated, retest, other, trial_grid(answer, other, rules))

        self.worker.start(work)

    def _list(self, trial: Retest, grid: Grid | None) -> None:
        self.retest = trial
        if (earlier := self._held.currentWidget()) is not None:
            self._held.removeWidget(earlier)
            earlier.deleteLater()
        if grid is not None:
            self._held.addWidget(table_of(self.tr("What held"), grid))
        for button in (self.export_measures, self.export_table):
            button.setEnabled(bool(trial.after))

    def _show(self, tried: _Tried) -> None:
        chosen, self._dataset, trial = tried.chosen, tried.treated, tried.retest
        self._list(trial, tried.grid)
        tally = led_by(trial_sentence(tried.other, self._rules), "") if trial.after else ""
        paragraphs: list[Paragraph] = [tally] * bool(tally)
        if skipped := len(self._rules) - len(trial.after):
            left_out = self.tr("{} could not be tried.").format(count_of_rules(skipped))
            paragraphs.append(led_by(left_out, self._why_skipped(trial)))
        paragraphs += self._preparation(chosen)
        self.summary.set_paragraphs(paragraphs)
        self._paragraphs = paragraphs
        if (run := self._run) is not None and chosen.source is not run.dataset.source:
            if trial.after:
                workspace = self._browser.workspace
                workspace.do(commands.add_other_data(workspace.study, run, tried.other))
            self._say_news(" …", [self.tr("Asking the same question of this file…")])
            self.miner.start(partial(_sequel, run, self._dataset))

    def _say_news(self, count: str, paragraphs: Sequence[Paragraph]) -> None:
        self.tabs.setTabText(1, self.tr("What is &new") + count)
        self.tabs.setTabEnabled(1, bool(paragraphs))
        self.news.set_paragraphs(paragraphs)
        self.keep.setEnabled(bool(self._sequel))

    def _show_news(self, sequel: Sequel) -> None:
        self._sequel, count = [sequel], len(sequel.new)
        said = self.tr("Asked the same, this file gives nothing new.")
        if count:
            said = self.tr("Asked the same, this file gives {} that the first did not.")
        said = said.format(count_of_rules(count))
        self._say_news(f" ({count:,})", sequel.sentences)
        self.summary.set_paragraphs([*self._paragraphs[:1], said, *self._paragraphs[1:]])

    def _keep(self) -> None:
        workspace, run = self._browser.workspace, self._sequel[0].run
        self.accept()
        study = Study(run.dataset, run.scheme, run.result.settings, (run,), run)
        workspace.add(study)

    def _why_skipped(self, trial: Retest) -> str:
        lacking = {condition.column for condition in misfits(self._rules, self._dataset.table)}
        if lacking - set(self._dataset.table.by_name) == lacking == {self._outcome_column}:
            return self.tr(
                'The table has no column "{}". To see what to expect of its rows, close this and '
                "choose More, What to expect of each row."
            ).format(self._outcome_column)
        return " ".join(trial.problems)

    def _preparation(self, chosen: Dataset) -> list[Paragraph]:
        treated, own = self._dataset, parts_of(chosen.edits)
        said: list[Paragraph] = [note for note in treated.notes if note not in chosen.notes]
        if steps := [line.text for line in recipe_lines(treated) if line.part not in own]:
            said.append(led_by(self.tr("Prepared like the first table."), "; ".join(steps) + "."))
        return [*said, *(remark for remark in treated.remarks if remark not in chosen.remarks)]

    def _export_measures(self) -> None:
        before, after, source = self.retest.before, self.retest.after, self._dataset.path

        def write(path: Path) -> None:
            export_sheets(path, [applied_sheet(before, after)], [source])

        name = self.tr("rules on {}").format(self._dataset.name) + ".csv"
        self._exporter.ask(self, name, [".csv", ".xlsx"], count_of_rules(len(after)), write)

    def _export_table(self) -> None:
        dataset, rules = self._dataset, self.retest.after
        self._exporter.export_rows(
            self,
            self.tr("{} with rules").format(dataset.name),
            dataset.full.rows,
            lambda: Scores(dataset, rules).whole(),
            dataset.path,
        )
