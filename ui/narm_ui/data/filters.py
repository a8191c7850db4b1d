"""The filters on the rows to be mined: asking for one, and the row of those in force."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolBar, QWidget

from narm_core.conditions import Interval
from narm_core.table.dataset import Dataset
from narm_core.table.options import RowFilter
from narm_core.table.recipe.editing import with_filter, without_filter
from narm_core.table.recipe.text import filter_text
from narm_ui.data.values_dialog import ValuesDialog
from narm_ui.editor import DatasetEditor
from narm_ui.widgets.icons import icon
from narm_ui.widgets.range_dialog import RangeDialog
from narm_ui.widgets.text import as_rich_text, without_mnemonics
from narm_ui.workspace import Workspace

_WIDEST_CHIP = 320


class FilterBar(QToolBar):
    """One button for each thing that hides rows; a click takes it away."""

    def __init__(self, workspace: Workspace, editor: DatasetEditor) -> None:
        super().__init__()
        self._workspace, self._editor = workspace, editor
        self.setAccessibleName(self.tr("Filters"))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(16, 16))

    def list_filters(self, dataset: Dataset) -> None:
        for action in self.actions():
            self.removeAction(action)
            action.deleteLater()
        for row_filter in dataset.edits.filters:
            edit = partial(without_filter, name=row_filter.column)
            text = self.tr("Using only {0}").format(filter_text(dataset, row_filter))
            self.add_chip(text, partial(self._editor.apply, edit, None))
        self.setVisible(bool(dataset.edits.filters))

    def add_chip(self, text: str, remove: Callable[[], None]) -> None:
        short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_CHIP)
        action = QAction(icon("close-circle"), text, self)
        action.setIconText(without_mnemonics(short))
        action.setToolTip(as_rich_text(self.tr("{0}\nClick to remove.").format(text)))
        action.triggered.connect(lambda: remove())
        self.addAction(action)
        if (button := self.widgetForAction(action)) is not None:
            button.setProperty("autoRaise", False)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.show()

    def ask(self, parent: QWidget, source_name: str) -> None:
        """Open the dialog for a column's filter."""
        dataset = self._workspace.study.dataset
        column = replace(dataset.column(source_name), name=dataset.shown_name(source_name))
        earlier = next(
            (kept for kept in dataset.edits.filters if kept.column == source_name),
            RowFilter(source_name),
        )
        dialog: RangeDialog | ValuesDialog
        if column.is_ordered:
            advice = self.tr("Only the rows within these bounds are used.")
            ends = earlier.low, earlier.high
            dialog = RangeDialog(parent, self.tr("Filter rows"), advice, column, ends)
        else:
            dialog = ValuesDialog(
                parent, column, [v for v in earlier.values if v in column.code_of]
            )
        dialog.chosen.connect(partial(self._set_filter, source_name))
        self._workspace.current_changed.connect(dialog.reject)
        dialog.open()

    def _set_filter(self, name: str, choice: Interval | tuple[str, ...] | None) -> None:
        if not choice:
            self._editor.apply(partial(without_filter, name=name))
            return
        if isinstance(choice, tuple):
            row_filter = RowFilter(name, values=choice)
        else:
            row_filter = RowFilter(name, *choice.bounds)
        self._editor.apply(partial(with_filter, row_filter=row_filter))
