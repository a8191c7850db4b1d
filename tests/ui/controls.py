"""Finds what a user can reach on screen, so that tests also cover controls added later."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QSize
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from narm_ui.worker import Worker

LAPTOP = QSize(900, 460)
"""What 1366 by 768 pixels at 150% leave to a window, without its frame and the task bar."""


def front(window):
    """The window that takes input."""
    return QApplication.activePopupWidget() or QApplication.activeModalWidget() or window


def reachable(top, kind=QWidget):
    return [
        widget
        for widget in top.findChildren(kind)
        if widget.window() is top and widget.isVisible() and widget.isEnabled()
    ]


def entries(menu):
    """The actions of a menu and of its submenus, as they are once it is open."""
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    found = []
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            submenu = next((o for o in action.associatedObjects() if _opens(action, o)), None)
            submenu = submenu or next(
                (m for m in menu.window().findChildren(QMenu) if m.menuAction() is action), None
            )
            found += entries(submenu) if submenu else [action]
    return found


def _opens(action, owner):
    return isinstance(owner, QMenu) and owner.menuAction() is action


def least_size(top):
    """A layout's least height may depend on its width, which is taken as the laptop's at most."""
    least = top.minimumSizeHint().expandedTo(top.minimumSize())
    if (layout := top.layout()) is not None and layout.hasHeightForWidth():
        least.setHeight(max(top.minimumHeight(), layout.totalMinimumHeightForWidth(LAPTOP.width())))
    return least


def fits(size):
    return size.width() <= LAPTOP.width() and size.height() <= LAPTOP.height()


def turn_event_loop():
    for _ in range(2):
        QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def settle(window, seconds, *, ignored=()):
    """Wait, for that long at most, until no worker is busy. Whether none is."""
    end = time.monotonic() + seconds
    while True:
        turn_event_loop()
        if not any(w.busy for w in window.findChildren(Worker) if w not in ignored):
            return True
        if time.monotonic() > end:
            return False
        time.sleep(0.003)
