"""The panel for one column: its name, type and histogram, and what can be done with it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from narm_core.table.dataset import Dataset
from narm_core.table.editing import with_name, with_type, without_missing
from narm_core.table.table import COLUMN_TYPES, Table
from narm_core.templates.space import unusable
from narm_ui.data.histogram import Histogram
from narm_ui.data.survey import Survey
from narm_ui.editor import DatasetEditor
from narm_ui.widgets.column_words import ColumnWords, type_icon
from narm_ui.widgets.icons import icon
from narm_ui.widgets.text import plain_label


class ColumnInspector(QWidget):
    explain_requested = Signal()
    filter_requested = Signal()

    def __init__(self, editor: DatasetEditor, survey: Survey) -> None:
        super().__init__()
        self._editor, self._survey = editor, survey
        self._dataset, self._source = Dataset("", Table(())), ""
        self._words = ColumnWords(self)
        self.name = QLineEdit()
        self.type = QComboBox()
        for column_type in COLUMN_TYPES:
            self.type.addItem(type_icon(column_type), self._words.type_name(column_type))
        self.histogram = Histogram()
        self.contents = plain_label(wrap=True)
        self.also_missing = plain_label(wrap=True)
        self.restore = QPushButton(self.tr("Treat them as &values again"))
        self.filter = QPushButton(icon("filter-outline"), self.tr("Fi&lter rows…"))
        self.filter.setToolTip(self.tr("Mine only the rows with certain values in this column"))
        self.explain = QPushButton(icon("bullseye-arrow"), self.tr("E&xplain this column"))
        self.advice = plain_label(wrap=True, muted=True)
        self._lay_out()

        self.name.editingFinished.connect(self._rename)
        self.type.activated.connect(self._retype)
        self.restore.clicked.connect(
            lambda: editor.apply(partial(without_missing, name=self._source))
        )
        self.filter.clicked.connect(self.filter_requested)
        self.explain.clicked.connect(self.explain_requested)
        survey.measured.connect(self._show_contents)

    def _lay_out(self) -> None:
        self.explain.setMinimumHeight(2 * self.fontMetrics().height())
        self.histogram.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.histogram.setFixedHeight(self.histogram.minimumSizeHint().height())
        # A turn of the wheel on the way past must not change a column's type.
        self.type.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.type.wheelEvent = lambda event: event.ignore()  # type: ignore[method-assign]
        form = QFormLayout()
        form.addRow(self.tr("&Name"), self.name)
        form.addRow(self.tr("T&ype"), self.type)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 0, 0, 0)
        layout.addLayout(form)
        layout.addSpacing(6)
        for widget in (self.contents, self.histogram, self.also_missing, self.restore, self.filter):
            layout.addWidget(widget)
        layout.addSpacing(14)
        layout.addWidget(self.explain)
        layout.addWidget(self.advice)
        layout.addStretch(1)

    def inspect(self, dataset: Dataset, source_name: str) -> None:
        same_column = dataset.source is self._dataset.source and source_name == self._source
        self._dataset, self._source = dataset, source_name
        if not (same_column and self.name.isModified()):
            self.name.setText(dataset.shown_name(source_name))
            self.name.setCursorPosition(0)
        self.type.setCurrentIndex(COLUMN_TYPES.index(dataset.full.column(source_name).type))
        tokens = dataset.edits.missing.get(source_name, ())
        listed = ", ".join(tokens[:8]) + (", …" if tokens[8:] else "")
        self.also_missing.setText(self.tr("Treated as missing: {0}").format(listed))
        self.also_missing.setVisible(bool(tokens))
        self.restore.setVisible(bool(tokens))
        self._show_contents()

    def _show_contents(self) -> None:
        if self._source not in self._dataset.source.by_name:
            return
        column = self._dataset.table.by_name.get(self._dataset.shown_name(self._source))
        spread = self._survey.distributions.get(column) if column else None
        self.histogram.plot(column or self._dataset.full.column(self._source), spread)
        self.contents.setText(self._words.contents(column) if column and spread else "")
        reason = unusable(column) if column and spread else None
        self.explain.setEnabled(column is not None and reason is None)
        if column is None:
            advice = self.tr("This column is left out. Tick it in the list to use it again.")
        elif reason:
            advice = self.tr("No rule can use this column: it is {0}.").format(reason)
        else:
            advice = self.tr("Finds the rules that have this column as their conclusion.")
        self.advice.setText(advice)

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._editor.apply(partial(with_name, name=self._source, new_name=self.name.text()))

    def _retype(self, place: int) -> None:
        self._editor.apply(partial(with_type, name=self._source, type=COLUMN_TYPES[place]))
