"""The notes on the run that is shown, in a tab of their own."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy

from narm_ui.rules.browser import Browser
from narm_ui.rules.controls import Prose


class RunNotes(Prose):
    counted = Signal(int)

    def __init__(self, browser: Browser) -> None:
        super().__init__("", most_lines=3)
        self._browser = browser
        self.setAccessibleName(self.tr("Notes on this run"))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.document().setDocumentMargin(8)
        browser.loaded.connect(self._follow)

    def _follow(self) -> None:
        run, notes = self._browser.run, []
        if run is not None and run.result.stopped:
            notes.append(self.tr("This run was stopped early, so rules may be missing."))
        notes += run.result.notes if run else ()
        self.set_paragraphs(notes)
        self.counted.emit(len(notes))
