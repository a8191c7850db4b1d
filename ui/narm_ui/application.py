"""The QApplication: its name, look and language, and how it shares the interpreter with workers."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QEvent, QLibraryInfo, QLocale, QObject, Qt, QTranslator
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from narm_core.version import __version__
from narm_ui.garbage import GarbageCollector
from narm_ui.keyboard import Keyboard
from narm_ui.preferences import read_preferences
from narm_ui.theme import keep_legible, set_theme

NAME = "NARM Desktop"
_RESOURCES = files("narm_resources")
_SWITCH_SECONDS = 0.0005


def create_application() -> QApplication:
    """The one application, created on the first call."""
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    # macOS also sends each file argument as an event. Qt drops those that it finds in this list.
    application = QApplication(sys.argv)
    application.setApplicationName(NAME)
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("narm-desktop")
    application.setWindowIcon(QIcon(str(_RESOURCES / "icons" / "narm-desktop.svg")))
    application.setStyle("Fusion")
    set_theme(read_preferences().theme)
    application.styleHints().colorSchemeChanged.connect(
        keep_legible, Qt.ConnectionType.QueuedConnection
    )
    install_translations(application, QLocale(), str(_RESOURCES / "translations"))
    # A repaint takes the interpreter's lock hundreds of times, and waits this long for each.
    sys.setswitchinterval(_SWITCH_SECONDS)
    GarbageCollector(application)
    Keyboard(application)
    # pyqtgraph imports its parts on this thread while numba imports the whole on a worker's.
    # Python breaks that deadlock by failing one of them.
    import_module("colorama")
    return application


def install_translations(owner: QObject, locale: QLocale, folder: str) -> list[QTranslator]:
    """Qt's own words are translated only along with ours, so no dialog mixes two languages."""
    qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    installed = []
    for name, place in (("narm", folder), ("qtbase", qt_folder)):
        translator = QTranslator(owner)
        if not translator.load(locale, name, "_", place):
            break
        QApplication.installTranslator(translator)
        installed.append(translator)
    return installed


class FileOpenFilter(QObject):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self, open_path: Callable[[Path], None], parent: QObject) -> None:
        super().__init__(parent)
        self._open_path = open_path

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._open_path(Path(event.file()))
            return True
        return False
