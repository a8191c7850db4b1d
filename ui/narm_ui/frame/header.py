"""The row above the pages: their tabs, the current table, and the button that leads on."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QHBoxLayout, QTabBar, QToolButton, QWidget

from narm_ui.frame.commands import Commands
from narm_ui.rules.controls import Choice
from narm_ui.widgets.buttons import main_button
from narm_ui.widgets.text import as_rich_text, named
from narm_ui.workspace import Workspace

_LINE_ALPHA = 60


def _icon_button(action: QAction) -> QToolButton:
    button = named(QToolButton(autoRaise=True), action.iconText())
    button.setDefaultAction(action)
    return button


class Header(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace, self._commands = workspace, commands
        self.setMinimumHeight(round(1.8 * self.fontMetrics().height()) + 8)
        self.tabs = self._build_tabs(list(commands.pages.values()))
        self.tables = Choice(self.tr("Current table"), 8)
        self.tables.setMaximumWidth(16 * self.fontMetrics().height())
        self.tables.activated.connect(self._select)
        self._page = ""
        self._steps = [_icon_button(action) for action in (commands.undo, commands.redo)]
        self.run_button = main_button()
        self.run_button.clicked.connect(lambda: self._run_action().trigger())
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 9, 0)
        row.addWidget(self.tabs, 0, Qt.AlignmentFlag.AlignBottom)
        row.addLayout(layout := QHBoxLayout(), 1)
        layout.setContentsMargins(0, 3, 0, 5)
        layout.setSpacing(3)
        layout.addStretch(1)
        for button in self._steps:
            layout.addWidget(button)
        layout.addSpacing(6)
        layout.addWidget(self.tables, 100)
        layout.addSpacing(4)
        layout.addWidget(self.run_button)
        workspace.studies_changed.connect(self._list_tables)
        workspace.dataset_changed.connect(self._list_tables)
        commands.stop.enabledChanged.connect(self._label_run_button)
        self._label_run_button()

    def mark_page(self, name: str) -> None:
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(list(self._commands.pages).index(name))
        self.tabs.blockSignals(False)
        self._page = name
        for button in self._steps:
            button.setVisible(name not in ("ask", "rules"))
        self._label_run_button()

    def paintEvent(self, event: QPaintEvent) -> None:
        """The line on which the tabs stand."""
        line = self.palette().color(QPalette.ColorRole.WindowText)
        line.setAlpha(_LINE_ALPHA)
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 2, self.width(), 1, line)

    def _build_tabs(self, actions: list[QAction]) -> QTabBar:
        tabs = named(QTabBar(drawBase=False, expanding=False), self.tr("Pages"))
        tabs.setUsesScrollButtons(False)
        for action in actions:
            index = tabs.addTab(action.icon(), action.iconText() + "  ")
            tabs.setTabToolTip(index, action.toolTip())
        tabs.currentChanged.connect(lambda index: actions[index].trigger())
        return tabs

    def _run_action(self) -> QAction:
        commands = self._commands
        if commands.stop.isEnabled():
            return commands.stop
        return commands.pages["ask"] if self._page == "data" else commands.find_rules

    def _label_run_button(self) -> None:
        """The other pages have their own way on."""
        action = self._run_action()
        is_asking = action is self._commands.pages["ask"]
        self.run_button.setVisible(
            action is not self._commands.find_rules or self._page == "template"
        )
        self.run_button.setText(self.tr("Ask a question") if is_asking else action.iconText())
        self.run_button.setIcon(QIcon(action.icon().pixmap(64, QIcon.Mode.Selected)))
        self.run_button.setToolTip(action.toolTip())

    def _list_tables(self) -> None:
        self.tables.clear()
        self.tables.addItems(self._workspace.table_names)
        self.tables.setVisible(self.tables.count() > 1)
        for index, study in enumerate(self._workspace.studies):
            dataset = study.dataset
            whereabouts = as_rich_text(dataset.credit or dataset.path or dataset.name)
            self.tables.setItemData(index, whereabouts, Qt.ItemDataRole.ToolTipRole)
            if study is self._workspace.current:
                self.tables.setCurrentIndex(index)

    def _select(self, index: int) -> None:
        self._workspace.select(self._workspace.studies[index])
