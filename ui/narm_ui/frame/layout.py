"""Remembers the window's place and size, and the sizes in every splitter that has a name."""

from PySide6.QtWidgets import QSplitter, QWidget

from narm_ui.preferences import read_preferences, update_preferences
from narm_ui.widgets.sizing import resize_within_screen

_WINDOW = "window"
_FIRST_SIZE = (1366, 860)


def restore_window(window: QWidget) -> None:
    if not window.restoreGeometry(read_preferences().layouts.get(_WINDOW, b"")):
        resize_within_screen(window, *_FIRST_SIZE)


def restore_splitters(page: QWidget) -> None:
    layouts = read_preferences().layouts
    for name, splitter in _named_splitters(page).items():
        if name in layouts:
            splitter.restoreState(layouts[name])


def remember_layout(window: QWidget) -> None:
    states = {
        name: splitter.saveState()
        for name, splitter in _named_splitters(window).items()
        if any(splitter.sizes())
    }
    states[_WINDOW] = window.saveGeometry()
    fresh = {name: bytes(state.data()) for name, state in states.items()}
    update_preferences(layouts=read_preferences().layouts | fresh)


def _named_splitters(widget: QWidget) -> dict[str, QSplitter]:
    return {s.objectName(): s for s in widget.findChildren(QSplitter) if s.objectName()}
