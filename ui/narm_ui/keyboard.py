"""In every window, Tab follows the order of reading, and a ring shows where it has got to."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen, QWindow
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QPushButton,
    QScrollArea,
    QTextBrowser,
    QWidget,
)

_STEPS = {Qt.Key.Key_Tab.value: 1, Qt.Key.Key_Backtab.value: -1}


def _in_reading_order(widgets: list[QWidget]) -> list[QWidget]:
    """By recursive XY-cuts: what lies above a gap comes first, or else what lies left of one."""
    for start, end in ((QRect.top, QRect.bottom), (QRect.left, QRect.right)):
        widgets = sorted(widgets, key=lambda widget, start=start: start(widget.geometry()))  # type: ignore[misc]
        reach = -(2**31)
        for place, (before, after) in enumerate(pairwise(widgets), 1):
            reach = max(reach, end(before.geometry()))
            if start(after.geometry()) > reach:
                return _in_reading_order(widgets[:place]) + _in_reading_order(widgets[place:])
    return widgets


def _stops(parent: QWidget) -> Iterator[QWidget]:
    shown = (c for c in parent.children() if isinstance(c, QWidget) and c.isVisible())
    for widget in _in_reading_order([child for child in shown if not child.isWindow()]):
        takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isEnabled()
        if takes_tab and widget.focusProxy() is None:
            yield widget
        if not isinstance(widget, QAbstractItemView):
            yield from _stops(widget)


def _tab_from(focused: QWidget, step: int) -> bool:
    """Qt's own order is that in which the widgets were made. False where Qt should go on.

    That is among the links of a page, in a cell's editor, and under a list of completions.
    """
    stops = list(_stops(focused.window()))
    is_covered = QApplication.activePopupWidget() not in (None, focused.window())
    if focused not in stops or isinstance(focused, QTextBrowser) or is_covered:
        return False
    target = stops[(stops.index(focused) + step) % len(stops)]
    target.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    target.setFocus(Qt.FocusReason.TabFocusReason)
    for area in target.window().findChildren(QScrollArea):
        if area is not target and area.isAncestorOf(target):
            area.ensureWidgetVisible(target)
    return True


class _Ring(QWidget):
    """The style draws none on a list, a text, a plot or a default button."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(owner.size())
        owner.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        elif event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().link(), 2))
            painter.drawRect(self.rect().adjusted(1, 1, -1, -1))


class Keyboard(QObject):
    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._is_tabbing = False
        application.focusWindowChanged.connect(self._watch)
        application.focusChanged.connect(self._mark)

    def _watch(self, window: QWindow | None) -> None:
        if window is not None:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self._is_tabbing = False
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            step, focused = _STEPS.get(event.key()), QApplication.focusWidget()
            if step and focused and not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier:
                self._is_tabbing = True
                return _tab_from(focused, -1 if event.modifiers() else step)
        return False

    def _mark(self, _: QWidget | None, widget: QWidget | None) -> None:
        if self._is_tabbing and isinstance(widget, QAbstractScrollArea | QPushButton):
            _Ring(widget)
