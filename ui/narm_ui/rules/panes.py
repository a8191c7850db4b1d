"""The panes of the Rules page: side by side where there is room, and else as tabs."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QTabWidget, QToolButton, QVBoxLayout, QWidget

from narm_ui.widgets.banner import Banner

_ROOMY = QSize(66, 30)
"""In heights of a line of text."""
_LOWEST_LINE = 14
"""Icons and margins do not shrink with a smaller font."""
_LEAST = QSize(760, 350)


class Panes(QWidget):
    """`tabs` holds what is beside the list. The list, and what leads it, join it when cramped."""

    def __init__(self, bar: QWidget, banner: Banner, rules: QWidget) -> None:
        super().__init__()
        self._bar, self._banner, self._rules = bar, banner, rules
        self._lead: tuple[QWidget, str] | None = None
        self._is_narrow = self._is_short = self._opens_on_lead = False
        self.tabs, self._left = QTabWidget(), QWidget()
        self._column = QVBoxLayout(self._left)
        self._column.setContentsMargins(0, 0, 4, 0)
        self._corner = QHBoxLayout(corner := QWidget())
        self._corner.setContentsMargins(8, 0, 0, 2)
        self.tabs.setCornerWidget(corner)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.setObjectName("rules")
        for stretch, pane in ((3, self._left), (2, self.tabs)):
            splitter.addWidget(pane)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setSizes([820, 500])
        self._whole = QVBoxLayout(self)
        self._whole.addWidget(splitter, 1)
        self._arrange()

    def add_lead(self, widget: QWidget, title: str) -> None:
        self._lead = widget, title
        self._arrange()

    def start_afresh(self, *, on_lead: bool) -> None:
        """For new rules: of the tabs, show the one to read first."""
        self._opens_on_lead = on_lead
        if on_lead and self._lead is not None and self.tabs.indexOf(self._lead[0]) >= 0:
            self.tabs.setCurrentWidget(self._lead[0])
        else:
            self.reveal_rules()

    def reveal_rules(self) -> None:
        if self._is_narrow:
            self.tabs.setCurrentWidget(self._rules)

    def minimumSizeHint(self) -> QSize:
        """Not that of its panes, or it could never get small enough to turn them into tabs."""
        return _LEAST

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy = _ROOMY * max(self.fontMetrics().height(), _LOWEST_LINE)
        cramped = self.width() < roomy.width(), self.height() < roomy.height()
        if cramped != (self._is_narrow, self._is_short):
            self._is_narrow, self._is_short = cramped
            self._arrange()
        super().resizeEvent(event)

    def _arrange(self) -> None:
        narrow, was_tab = self._is_narrow, self.tabs.indexOf(self._rules) >= 0
        self._left.setVisible(not narrow)
        self._whole.setContentsMargins(*[4 if narrow else 9] * 4)
        (self._corner if narrow else self._column).insertWidget(0, self._bar)
        style = Qt.ToolButtonStyle
        for button in self._bar.findChildren(QToolButton):
            is_bare = narrow and button.menu() is None
            button.setToolButtonStyle(
                style.ToolButtonIconOnly if is_bare else style.ToolButtonTextBesideIcon
            )
        (self._whole if narrow else self._column).insertWidget(int(not narrow), self._banner)
        self._banner.say(self._banner.message.text())
        self._rules.setContentsMargins(*[3 * narrow] * 4)
        self._place(self._rules, self.tr("&List"), as_tab=narrow, stretch=1)
        if self._lead is not None:
            self._place(*self._lead, as_tab=narrow or self._is_short, stretch=0)
        if not was_tab:
            self.start_afresh(on_lead=self._opens_on_lead)

    def _place(self, widget: QWidget, title: str, *, as_tab: bool, stretch: int) -> None:
        if as_tab and self.tabs.indexOf(widget) < 0:
            self.tabs.insertTab(0, widget, title)
        elif not as_tab:
            self.tabs.removeTab(self.tabs.indexOf(widget))
            self._column.removeWidget(widget)
            self._column.insertWidget(2, widget, stretch)
            widget.show()
