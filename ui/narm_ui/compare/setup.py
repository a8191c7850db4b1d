"""The choices that make a comparison."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.compare.plan import DEFAULT_ALGORITHMS, DEFAULT_SEEDS, MAX_SEEDS, Plan, Subject
from narm_core.compare.variants import Variant
from narm_core.errors import InputError
from narm_core.project.study import Study
from narm_core.settings import Settings
from narm_ui.compare.sweep import SweepDialog
from narm_ui.run.wording import RunWording
from narm_ui.widgets.text import as_rich_text, show_problem
from narm_ui.widgets.ticks import TickDelegate
from narm_ui.workspace import Workspace

_DEFAULT_BUDGET = 100_000
_FIRST_SWEPT = "vmo"
_INDENT = 20
_MAX_BUDGET = 2_000_000_000


class TickList(QListWidget):
    """A list of rows with tick boxes."""

    def __init__(self, least_rows: int) -> None:
        super().__init__()
        self.setItemDelegate(TickDelegate(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight((least_rows + 1) * self.fontMetrics().lineSpacing())

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def add(self, text: str, tip: str, ticked: bool) -> None:
        item = QListWidgetItem(text)
        item.setToolTip(as_rich_text(tip))
        item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.addItem(item)

    def ticked(self) -> list[int]:
        rows = range(self.count())
        return [row for row in rows if self.item(row).checkState() == Qt.CheckState.Checked]


class SetupPanel(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._listed: list[Study] = []
        self.algorithms = TickList(6)
        self.tables = TickList(2)
        self.seeds = QSpinBox(minimum=1, maximum=MAX_SEEDS, value=DEFAULT_SEEDS)
        self.equal_budget = QCheckBox(self.tr("Equal &budget"))
        self.budget = QSpinBox(minimum=100, maximum=_MAX_BUDGET, value=_DEFAULT_BUDGET)
        self.same_thresholds = QCheckBox(self.tr("Same thresholds"))
        self.min_support = QDoubleSpinBox(maximum=100, decimals=1, value=10, suffix="%")
        self.min_confidence = QDoubleSpinBox(maximum=100, decimals=1, value=60, suffix="%")
        self.objective = QComboBox()
        self.prove = QCheckBox(self.tr("Measure against the proved &optimum"))
        self.prove.setChecked(True)

        self.variants_button = QPushButton(self.tr("Add varia&nts"))
        self.variants_button.setMenu(menu := QMenu(self))
        self.sweep_action = menu.addAction(self.tr("&Vary one setting…"), self._ask_for_sweep)
        self.run_page_action = menu.addAction(
            self.tr("With the settings of the &Run page"), self._add_own
        )
        self._variants = list(ALGORITHMS)

        for name, algorithm in ALGORITHMS.items():
            self.algorithms.add(algorithm.title, algorithm.advice, name in DEFAULT_ALGORITHMS)
        self._explain()
        self._lay_out()
        self._connect()
        self._list_tables()
        self._follow_algorithms()

    def chosen_algorithms(self) -> tuple[str, ...]:
        return tuple(self._variants[row] for row in self.algorithms.ticked())

    def add_variants(self, texts: Sequence[str], *, alone: bool) -> None:
        """They are ticked; if `alone`, nothing else is."""
        ticked = {*texts, *(() if alone else self.chosen_algorithms())}
        for text in texts:
            if text not in self._variants:
                self._variants.append(text)
                self.algorithms.add(title := Variant.parse(text).title, title, True)
        for row, text in enumerate(self._variants):
            state = Qt.CheckState.Checked if text in ticked else Qt.CheckState.Unchecked
            self.algorithms.item(row).setCheckState(state)
        self.algorithms.scrollToItem(self.algorithms.item(self._variants.index(texts[-1])))
        self._follow_algorithms()
        self.changed.emit()

    def _ask_for_sweep(self) -> None:
        row = self.algorithms.currentRow()
        name = Variant.parse(self._variants[row]).algorithm.name if row >= 0 else _FIRST_SWEPT
        dialog = SweepDialog(name, self)
        dialog.accepted.connect(lambda: self.add_variants(dialog.variants, alone=True))
        dialog.open()

    def _add_own(self) -> None:
        study = self._workspace.current
        try:
            self.add_variants(
                [Variant.of(study.settings if study else Settings()).text], alone=False
            )
        except InputError as error:
            show_problem(self, str(error))

    def chosen_studies(self) -> list[Study]:
        latest = (self._workspace.project.latest(self._listed[row]) for row in self.tables.ticked())
        return [study for study in latest if study]

    def plan(self) -> Plan:
        """Its subjects are in the order of `chosen_studies`. Raises InputError."""
        same = self.same_thresholds.isChecked()
        shared = Settings(
            budget=self.budget.value() if self.equal_budget.isChecked() else None,
            min_support=self.min_support.value() / 100 if same else None,
            min_confidence=self.min_confidence.value() / 100 if same else None,
            objective=self.objective.currentData(),
        )
        subjects = tuple(Subject(s.dataset, s.scheme, s.planted) for s in self.chosen_studies())
        algorithms = self.chosen_algorithms()
        return Plan(subjects, algorithms, self.seeds.value(), shared, self.prove.isChecked())

    def _explain(self) -> None:
        self.budget.setAccessibleName(self.tr("Candidates in each run"))
        self.budget.setGroupSeparatorShown(True)
        self.budget.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        for widget, tip in (
            (
                self.variants_button,
                self.tr("Set an algorithm against itself, with other settings."),
            ),
            (self.seeds, self.tr("How often each algorithm is run, with other random choices.")),
            (self.budget, self.tr("How many candidate rules each run may try.")),
            (
                self.equal_budget,
                self.tr("Let every run try the same number of candidate rules."),
            ),
            (
                self.same_thresholds,
                self.tr("One minimum support and confidence for all, in place of their own."),
            ),
            (self.objective, self.tr("What the search maximises, for those that offer a choice.")),
            (
                self.prove,
                self.tr(
                    "Also run the exact search, to see how near the template algorithms come to "
                    "the best possible rules. On a large table this takes a while."
                ),
            ),
        ):
            widget.setToolTip(as_rich_text(tip))

    def _lay_out(self) -> None:
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for text, ticks, stretch in (
            (self.tr("&Algorithms"), self.algorithms, 4),
            (self.tr("Tab&les, each with its template"), self.tables, 1),
        ):
            label = QLabel(text)
            label.setBuddy(ticks)
            column.addWidget(label)
            column.addWidget(ticks, stretch)
            if ticks is self.algorithms:
                column.addWidget(self.variants_button)
        form = QFormLayout()
        form.addRow(self.tr("See&ds"), self.seeds)
        form.addRow(self.equal_budget, self.budget)
        form.addRow(self.same_thresholds)
        for text, field in (
            (self.tr("Minimum support"), self.min_support),
            (self.tr("Minimum confidence"), self.min_confidence),
        ):
            label = QLabel(text, indent=_INDENT)
            label.setEnabled(False)
            label.setBuddy(field)
            self.same_thresholds.toggled.connect(label.setEnabled)
            form.addRow(label, field)
        form.addRow(self.tr("Ob&jective"), self.objective)
        form.addRow(self.prove)
        column.addLayout(form)

    def _connect(self) -> None:
        for switch, field in (
            (self.equal_budget, self.budget),
            (self.same_thresholds, self.min_support),
            (self.same_thresholds, self.min_confidence),
        ):
            field.setEnabled(False)
            switch.toggled.connect(field.setEnabled)
        self.algorithms.itemChanged.connect(self._follow_algorithms)
        for signal in (self.algorithms.itemChanged, self.tables.itemChanged):
            signal.connect(self.changed)
        self.seeds.valueChanged.connect(self.changed)
        self._workspace.studies_changed.connect(self._list_tables)

    def _list_tables(self) -> None:
        """A table that was just opened takes the tick, as it does the rest of the window."""
        studies = self._workspace.studies
        known = [study.key for study in self._listed]
        opened = [study for study in studies if study.key not in known]
        if self._workspace.current in opened:
            opened = [self._workspace.study]
        ticked = opened[:1] or self.chosen_studies()
        self._listed = list(studies)
        self.tables.clear()
        for study, name in zip(studies, self._workspace.table_names, strict=True):
            self.tables.add(name, name, study in ticked)
        for row in self.tables.ticked()[:1]:
            self.tables.setCurrentRow(row)
        self.changed.emit()

    def _follow_algorithms(self) -> None:
        """Offer only what the ticked algorithms can use."""
        chosen = [Variant.parse(text).algorithm for text in self.chosen_algorithms()]
        earlier = self.objective.currentData()
        self.objective.clear()
        self.objective.addItem(self.tr("Each its own"))
        for name in dict.fromkeys(name for algorithm in chosen for name in algorithm.objectives):
            self.objective.addItem(RunWording().objective(name)[0], name)
        self.objective.setCurrentIndex(max(0, self.objective.findData(earlier)))
        self.objective.setEnabled(self.objective.count() > 1)
        self.prove.setEnabled(any(algorithm.uses_templates for algorithm in chosen))
