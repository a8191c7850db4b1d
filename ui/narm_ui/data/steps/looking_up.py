"""Asks for a table to look columns up in, and reports the keys that do not match."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from narm_core.table.dataset import Dataset
from narm_core.table.recipe.looking_up import guessed_keys
from narm_core.table.recipe.preparing import with_look_up
from narm_core.table.recipe.steps import LookUp
from narm_ui.data.steps.dialog import StepDialog
from narm_ui.editor import Edit
from narm_ui.opening.opener import Opener
from narm_ui.widgets.column_words import type_icon
from narm_ui.widgets.icons import icon
from narm_ui.widgets.rule_words import count_of_rows
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import named, plain_label
from narm_ui.widgets.ticks import TickDelegate
from narm_ui.worker import Worker
from narm_ui.workspace import Workspace

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class KeyRow(QWidget):
    """One column of the key, here and in the other table."""

    def __init__(self, ours: Dataset, theirs: Dataset, pair: tuple[str, str] | None) -> None:
        super().__init__()
        self.ours = named(QComboBox(), self.tr("Column of this table"))
        self.theirs = named(QComboBox(), self.tr("Column of the other table"))
        for choice, dataset, key in zip(
            (self.ours, self.theirs), (ours, theirs), pair or (None, None), strict=True
        ):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            for column in dataset.full.columns:
                choice.addItem(type_icon(column.type), dataset.shown_name(column.name), column.name)
            choice.setCurrentIndex(choice.findData(key))
        self.ours.setPlaceholderText(self.tr("in this table"))
        self.theirs.setPlaceholderText(self.tr("in the other"))
        self.remove = named(QToolButton(autoRaise=True), self.tr("Do not match on this column"))
        self.remove.setIcon(icon("close"))
        self.remove.setToolTip(self.remove.accessibleName())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.ours, plain_label("="), self.theirs, self.remove):
            layout.addWidget(widget, int(isinstance(widget, QComboBox)))

    @property
    def pair(self) -> tuple[str, str]:
        return self.ours.currentData(), self.theirs.currentData()


class LookUpDialog(StepDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Look up columns"), self.tr("the look-up"))
        self.file: Dataset | None = None
        self.keys: list[KeyRow] = []
        self.opener, self._guesser = Opener(self), Worker(self)
        self.about = plain_label(self.tr("No file is chosen yet."), wrap=True)
        self.choose = QPushButton(
            icon("folder-open"), self.tr("Choose a &file…"), autoDefault=False
        )
        self.reread = QPushButton(icon("tune"), self.tr("Reading &options…"), autoDefault=False)
        self.add_key = QPushButton(icon("plus"), self.tr("And &another column"), autoDefault=False)
        self.columns = named(QListWidget(), self.tr("Columns to add"))
        self.columns.setItemDelegate(TickDelegate(self.columns))
        self.columns.setIconSize(QSize(16, 16))
        self._key_rows = QVBoxLayout()
        self._lay_out()
        self._enable()
        self.choose.clicked.connect(self.choose_file)
        self.reread.clicked.connect(lambda: self.file and self.opener.reopen(self.file))
        self.add_key.clicked.connect(lambda: self._add_key(None))
        self.columns.itemChanged.connect(self.try_out)
        self.opener.opened.connect(self._guess_keys)
        self.opener.reopened.connect(lambda _, file: self._guess_keys(file))
        self._guesser.succeeded.connect(self._take)
        self.finished.connect(self.opener.cancel)
        self.finished.connect(self._guesser.cancel)
        self.try_out()

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        for widget in (self.about, self.choose, self.reread):
            top.addWidget(widget, int(widget is self.about))
        keys, scroller = QWidget(), QScrollArea(widgetResizable=True)
        stack = QVBoxLayout(keys)
        stack.addLayout(self._key_rows)
        stack.addWidget(self.add_key, 0, Qt.AlignmentFlag.AlignLeft)
        stack.addStretch(1)
        scroller.setWidget(keys)
        grid = QGridLayout()
        grid.addWidget(plain_label(self.tr("Find the row that has the same")), 0, 0)
        grid.addWidget(plain_label(self.tr("and add its")), 0, 1)
        grid.addWidget(scroller, 1, 0)
        grid.addWidget(self.columns, 1, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 1)
        self.body.addLayout(top)
        self.body.addLayout(grid, 1)
        resize_within_screen(self, 680, 430)

    @property
    def busy(self) -> bool:
        return super().busy or self.opener.busy or self._guesser.busy

    def open(self) -> None:
        super().open()
        self.choose_file()

    def choose_file(self) -> None:
        self.opener.choose_file()

    def _enable(self) -> None:
        for widget in (self.reread, self.add_key, self.columns):
            widget.setEnabled(self.file is not None)

    def _guess_keys(self, file: Dataset) -> None:
        ours = self.dataset.full
        self._guesser.start(lambda _: (file, guessed_keys(ours, file.full)))

    def _take(self, found: tuple[Dataset, list[tuple[str, str]]]) -> None:
        file, pairs = found
        self.file = file
        self.about.setText(f"{Path(file.path).name}: {count_of_rows(file.full.rows)}")
        self._enable()
        for row in list(self.keys):
            self._remove_key(row)
        self.columns.clear()
        for column in file.full.columns:
            item = QListWidgetItem(type_icon(column.type), column.name)
            # One of the same name most often says the same, as the year beside a date does.
            item.setCheckState(_UNTICKED if column.name in self.dataset.full.by_name else _TICKED)
            self.columns.addItem(item)
        for pair in pairs:
            self._add_key(pair)
        if not pairs:
            self._add_key(None)

    def _add_key(self, pair: tuple[str, str] | None) -> None:
        assert self.file is not None
        row = KeyRow(self.dataset, self.file, pair)
        for choice in (row.ours, row.theirs):
            choice.currentIndexChanged.connect(self._follow_keys)
        row.remove.clicked.connect(lambda: self._remove_key(row))
        self.keys.append(row)
        self._key_rows.addWidget(row)
        self._follow_keys()

    def _remove_key(self, row: KeyRow) -> None:
        self.keys.remove(row)
        row.hide()
        row.deleteLater()
        self._follow_keys()

    def _items(self) -> list[QListWidgetItem]:
        return [self.columns.item(place) for place in range(self.columns.count())]

    def _follow_keys(self) -> None:
        keys = {row.pair[1] for row in self.keys}
        for item in self._items():
            item.setHidden(item.text() in keys)
        self.try_out()

    def edit(self) -> Edit | str:
        if self.file is None:
            return self.tr("Choose a file that tells more about something here, such as each town.")
        by = [row.pair for row in self.keys]
        if not by or not all(map(all, by)):
            return self.tr("Choose the columns that hold the same values in both tables.")
        ticked = [i.text() for i in self._items() if i.checkState() == _TICKED and not i.isHidden()]
        return partial(with_look_up, file=self.file, by=by, columns=ticked)

    def describe(self, edited: Dataset) -> str:
        step = edited.edits.steps[-1]
        assert isinstance(step, LookUp)
        matched, rows = edited.preparation.matches[step].matched, count_of_rows(edited.full.rows)
        return self.tr("A match for {0:,} of {1}.").format(matched, rows)
