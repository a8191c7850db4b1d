"""The left side of the Run page: the algorithm, and its settings."""

from itertools import groupby

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QComboBox, QFrame, QPushButton, QScrollArea, QVBoxLayout, QWidget

from narm_core.algorithms.registry import ALGORITHMS, algorithm_named
from narm_core.settings import Settings
from narm_ui.run.choices import switched
from narm_ui.run.form import SettingsForm
from narm_ui.widgets.text import as_rich_text, heading, plain_label
from narm_ui.workspace import Workspace


class AlgorithmChooser(QComboBox):
    """Auto, then the other algorithms under the heading of their group."""

    def __init__(self) -> None:
        super().__init__(maxVisibleItems=30)
        self.setAccessibleName(self.tr("Algorithm"))
        titles = {
            "items": self.tr("Baskets and categories"),
            "template": self.tr("Best ranges for each template"),
            "free": self.tr("Without templates"),
            "baseline": self.tr("Classics, for comparison"),
        }
        model = QStandardItemModel(self)
        for group, algorithms in groupby(ALGORITHMS.values(), lambda algorithm: algorithm.group):
            if group in titles:
                model.appendRow(self._group_heading(titles[group]))
            for algorithm in algorithms:
                item = QStandardItem(algorithm.title)
                item.setData(algorithm.name, Qt.ItemDataRole.UserRole)
                item.setToolTip(as_rich_text(algorithm.advice))
                model.appendRow(item)
        self.setModel(model)

    def _group_heading(self, title: str) -> QStandardItem:
        item = QStandardItem(title)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        font = self.font()
        font.setBold(True)
        item.setFont(font)
        return item


class SetupPanel(QScrollArea):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self._workspace = workspace
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.chooser = AlgorithmChooser()
        self.advice = plain_label(wrap=True)
        self.form = self._new_form(self._settings().algorithm)
        self.reset_button = QPushButton(self.tr("Restore &defaults"))
        self.citation = plain_label(wrap=True, muted=True)
        self.citation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        title = heading(self.tr("&Algorithm"), 1)
        title.setBuddy(self.chooser)
        self._column = QVBoxLayout(content := QWidget())
        self._column.setContentsMargins(0, 0, 8, 0)
        for widget in (title, self.chooser, self.advice, self.form):
            self._column.addWidget(widget)
        self._column.addWidget(self.reset_button, 0, Qt.AlignmentFlag.AlignRight)
        self._column.addWidget(heading(self.tr("Source"), 1))
        self._column.addWidget(self.citation)
        self._column.addStretch()
        self.setWidget(content)
        self.setMinimumWidth(52 * self.fontMetrics().averageCharWidth())
        self.chooser.currentIndexChanged.connect(self._switch_algorithm)
        self.reset_button.clicked.connect(self._reset)
        workspace.settings_changed.connect(self._refresh)
        self._refresh()

    def _settings(self) -> Settings:
        return self._workspace.current.settings if self._workspace.current else Settings()

    def _new_form(self, name: str) -> SettingsForm:
        form = SettingsForm(algorithm_named(name))
        form.edited.connect(self._workspace.set_settings)
        return form

    def _refresh(self) -> None:
        settings = self._settings()
        if settings.algorithm != self.form.algorithm.name:
            self._replace_form(settings.algorithm)
        with QSignalBlocker(self.chooser):
            self.chooser.setCurrentIndex(self.chooser.findData(settings.algorithm))
        self.advice.setText(self.form.algorithm.advice)
        self.citation.setText(self.form.algorithm.citation)
        self.form.show_settings(settings)
        self.reset_button.setEnabled(settings != Settings(settings.algorithm))
        self.setEnabled(self._workspace.current is not None)

    def _replace_form(self, name: str) -> None:
        old, self.form = self.form, self._new_form(name)
        # Losing the focus commits a half-typed number, which would bring the old settings back.
        old.blockSignals(True)
        self._column.replaceWidget(old, self.form)
        old.hide()
        old.deleteLater()

    def _switch_algorithm(self) -> None:
        if name := self.chooser.currentData():
            self._workspace.set_settings(switched(self._settings(), name))

    def _reset(self) -> None:
        self._workspace.set_settings(Settings(self._settings().algorithm))
