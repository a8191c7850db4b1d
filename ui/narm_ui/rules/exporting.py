"""Exports from the Rules page. They run off the window's thread and report what they wrote."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from narm_core.export.files import export_rules, export_table, refuse_source
from narm_core.results import Result, Run
from narm_core.stopping import Stop
from narm_core.table.table import Table
from narm_ui.rules.browser import Browser
from narm_ui.widgets.files import ask_save_path
from narm_ui.widgets.rule_words import count_of_rows, count_of_rules
from narm_ui.widgets.text import show_problem
from narm_ui.worker import Worker


class Exporter(QObject):
    def __init__(self, browser: Browser, page: QWidget) -> None:
        super().__init__(page)
        self._browser, self._page = browser, page
        self.formats = {
            ".pdf": self.tr("PDF report"),
            ".docx": self.tr("Word report"),
            ".html": self.tr("Web page report"),
            ".xlsx": self.tr("Excel workbook"),
            ".csv": self.tr("CSV"),
            ".json": self.tr("JSON"),
        }

    def export_rules(self, suffix: str) -> None:
        """The rules as they are listed now."""
        browser = self._browser
        rules = browser.listed
        if browser.dataset is None or not rules:
            show_problem(self._page, self.tr("No rule is listed, so there is nothing to export."))
            return
        study = browser.workspace.study
        run = browser.run or Run(browser.dataset, study.scheme, Result(study.settings, ()))
        marks, what = study.marks, count_of_rules(len(rules))

        def write(path: Path) -> None:
            if path.suffix.lower() == ".pdf":
                from narm_ui.pdf import export_pdf

                export_pdf(path, run, rules, marks)
            else:
                export_rules(path, run, rules, marks)

        name = self.tr("{} rules").format(run.dataset.name) + suffix
        self.ask(self._page, name, list(self.formats), what, write)

    def export_rows(
        self, parent: QWidget, name: str, rows: int, make: Callable[[], Table], source: str = ""
    ) -> None:
        """`make` is called on the worker's thread."""

        def write(path: Path) -> None:
            export_table(path, make(), [source])

        self.ask(parent, f"{name}.csv", [".csv", ".xlsx"], count_of_rows(rows), write)

    def ask(
        self,
        parent: QWidget,
        name: str,
        suffixes: list[str],
        what: str,
        write: Callable[[Path], None],
    ) -> None:
        filters = [f"{self.formats[suffix]} (*{suffix})" for suffix in suffixes]
        title = self.tr("Export {}").format(what)
        ask_save_path(parent, title, name, filters, lambda path: self._start(path, what, write))

    def _start(self, path: Path, what: str, write: Callable[[Path], None]) -> None:
        workspace = self._browser.workspace
        sources = [study.dataset.path for study in workspace.studies]
        done = self.tr("Wrote {} to {}.").format(what, path.name)

        def work(_: Stop) -> None:
            refuse_source(path, sources)
            write(path)

        def fail(error: Exception) -> None:
            workspace.announced.emit(self.tr("Nothing was written."))
            show_problem(self._page, str(error))

        # A worker for each export, so that a second one does not silence the first.
        worker = Worker(self)
        worker.succeeded.connect(lambda: workspace.announced.emit(done))
        worker.failed.connect(fail)
        worker.start(work)
        worker.busy_changed.connect(worker.deleteLater)
        workspace.announced.emit(self.tr("Writing {} to {}…").format(what, path.name))
