"""The log file, and the dialog for an error that nobody foresaw."""

import faulthandler
import logging
import os
import platform
import shutil
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QUrl, Signal, qVersion
from PySide6.QtGui import QDesktopServices, QFontDatabase
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from narm_core.errors import InputError
from narm_core.version import __version__
from narm_ui.preferences import user_folder
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.text import heading, named, plain_label, show_problem

_LOG_BYTES = 1_000_000
_log = logging.getLogger(__name__)


def log_path() -> Path:
    return user_folder() / "narm-desktop.log"


def _copy_and_empty(log: str, older: str) -> None:
    """Windows cannot rename a log that faulthandler or a second window holds open."""
    shutil.copyfile(log, older)
    os.truncate(log, 0)


def start_logging() -> None:
    """Without a folder to write in, the program runs without a log."""
    with suppress(OSError):
        user_folder().mkdir(0o700, parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            log_path(), "a", _LOG_BYTES, 1, encoding="utf-8", errors="backslashreplace"
        )
        handler.rotator = _copy_and_empty
        handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(name)s: %(message)s"))
        logging.getLogger().addHandler(handler)
        # A crash in machine code leaves Python no chance to log it.
        faulthandler.enable(log_path().open("a"))


def report_for(error: BaseException) -> str:
    return (
        f"NARM Desktop {__version__}, Python {platform.python_version()}, Qt {qVersion()}\n"
        f"{platform.platform()}\n\n{''.join(traceback.format_exception(error))}"
    )


class ErrorReporter(QObject):
    """Takes the errors that no code has handled, from any thread. The program carries on."""

    _raised = Signal(object)

    def __init__(self, window: QWidget, protect_work: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._protect_work = window, protect_work
        self._dialog: ErrorDialog | None = None
        # Queued, since the error may have come in the middle of painting.
        self._raised.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._take
        threading.excepthook = lambda raised: self._raised.emit(raised.exc_value)

    def _take(self, _: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        self._raised.emit(error)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, InputError):
            show_problem(self._window, str(error))
            return
        report = report_for(error)
        _log.error("%s", report)
        if self._dialog is None:
            self._dialog = ErrorDialog(self._window)
        if not self._dialog.isVisible():
            self._dialog.report.setPlainText(report)
            # Not modal: an error that comes back again and again must not block saving.
            self._dialog.show()
            self._protect_work()


class ErrorDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Unexpected error"))
        self.report = named(QPlainTextEdit(readOnly=True), self.tr("Error report"))
        self.report.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = dialog_buttons(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        action = QDialogButtonBox.ButtonRole.ActionRole
        self.copy_button = buttons.addButton(self.tr("&Copy report"), action)
        self.copy_button.clicked.connect(self._copy)
        advice = self.tr(
            "Your work is still open, and you can carry on or save it. To get the fault fixed, "
            "send this report to the developers. Nothing is sent by itself."
        )
        layout = QVBoxLayout(self)
        layout.addWidget(heading(self.tr("Something went wrong")))
        layout.addWidget(plain_label(advice, wrap=True))
        layout.addWidget(self.report)
        if log_path().is_file():
            where = self.tr("It is also in {0}").format(log_path())
            layout.addWidget(plain_label(where, wrap=True, muted=True))
            buttons.addButton(self.tr("Open &log"), action).clicked.connect(_open_log)
        layout.addWidget(buttons)
        self.resize(680, 420)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.report.toPlainText())


def _open_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(log_path()))
