"""`narm-desktop --self-test`: takes the real window through every reader, algorithm and export."""

import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QEventLoop, QTimer

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.export.files import RULE_SUFFIXES, export_rules
from narm_core.project.reading import read_project
from narm_core.project.writing import write_project
from narm_core.reading.examples import write_examples
from narm_core.results import Run
from narm_core.rules.matching import count_rule
from narm_core.settings import Settings
from narm_core.table.recipe.preparing import with_computed
from narm_core.templates.scheme import explaining
from narm_ui.help.viewer import show_help
from narm_ui.main_window import MainWindow
from narm_ui.pdf import export_pdf

# Long enough for an old processor to compile an algorithm.
_PATIENCE_MILLISECONDS = 180_000
_POLL_MILLISECONDS = 20
_SETTLE_MILLISECONDS = 300
_BUDGET = 50_000


def _expect(holds: object, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)


def pause(milliseconds: int) -> None:
    """Lets the window go on meanwhile."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class _SelfTest:
    def __init__(self, window: MainWindow, folder: Path) -> None:
        self._window, self._workspace, self._folder = window, window.workspace, folder
        self.errors: list[BaseException] = []
        """Those raised in slots and workers, which never reach the check that caused them."""

    def checks(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "show the first screen", partial(self._photograph, "start")
        for path in write_examples(self._folder):
            yield f"read {path.name}", partial(self._read, path)
        yield "mine with apriori", self._mine_categories
        yield "open a sample", self._open_sample
        yield "compute a column", self._compute
        for name in reversed([*ALGORITHMS]):
            if ALGORITHMS[name].group != "items":
                yield f"mine with {name}", partial(self._mine, name)
        for page in self._window.commands.pages:
            yield f"show the {page} page", partial(self._show_page, page)
        for suffix in (*RULE_SUFFIXES, ".pdf"):
            yield f"export {suffix}", partial(self._export, suffix)
        yield "save and reopen a project", self._round_trip_project
        yield "open the manual", self._open_manual

    def _wait_for(self, condition: Callable[[], object]) -> None:
        deadline = QDeadlineTimer(_PATIENCE_MILLISECONDS)
        while not (condition() or self.errors):
            _expect(not deadline.hasExpired(), "the window never answered")
            pause(_POLL_MILLISECONDS)

    def _open(self, opening: Callable[[], None]) -> None:
        before = self._workspace.current
        opening()
        self._wait_for(lambda: self._workspace.current is not before)

    def _read(self, path: Path) -> None:
        self._open(partial(self._window.open_path, path))
        first, table = self._workspace.studies[0].dataset.table, self._workspace.study.dataset.table
        _expect(table.rows == first.rows > 0, "its rows differ from those of the other formats")
        types = [[column.type for column in each.columns] for each in (first, table)]
        _expect(types[0] == types[1], "its columns differ from those of the other formats")

    def _open_sample(self) -> None:
        self._open(partial(self._window.tables.open_sample, "iris"))
        self._workspace.set_scheme(explaining("species"))

    def _compute(self) -> None:
        table = with_computed(self._workspace.study.dataset, "two", "round(7 / 4)").table
        _expect(table.column("two").extent == (2, 2), "its values are wrong")

    def _shown_run(self) -> Run:
        run = self._workspace.study.shown_run
        if run is None:
            raise AssertionError("there is no run")
        return run

    def _mine_categories(self) -> None:
        self._open(partial(self._window.tables.open_sample, "penguins"))
        self._mine("apriori")

    def _mine(self, name: str) -> None:
        self._workspace.set_settings(Settings(name, budget=None if name == "auto" else _BUDGET))
        self._workspace.run_requested.emit()
        self._wait_for(lambda: not self._window.runner.busy)
        run = self._shown_run()
        _expect(run.result.settings.algorithm == name, self._window.runner.problem or "no run")
        _expect(run.result.rules, "it found no rule")
        for rule in run.result.rules:
            _expect(rule.counts == count_rule(run.dataset.table, *rule.key), "a count is wrong")

    def _show_page(self, name: str) -> None:
        _expect(self._window.show_page(name).isVisible(), "the page is hidden")
        self._photograph(name)

    def _photograph(self, name: str) -> None:
        pause(_SETTLE_MILLISECONDS)
        _expect(self._window.grab().save(str(self._folder / f"{name}.png")), "no screenshot")

    def _export(self, suffix: str) -> None:
        run, path = self._shown_run(), self._folder / f"rules{suffix}"
        (export_pdf if suffix == ".pdf" else export_rules)(path, run, run.result.rules)
        _expect(path.stat().st_size, "the file is empty")

    def _round_trip_project(self) -> None:
        path = self._folder / "project.narm"
        write_project(path, self._workspace.project)
        reopened = read_project(path).studies[-1].runs[-1]
        _expect(reopened.result.rules == self._shown_run().result.rules, "the rules changed")

    def _open_manual(self) -> None:
        viewer = show_help(self._window, "tutorial")
        _expect(viewer.view.toPlainText().startswith("Tutorial"), "the page is missing")
        viewer.close()


def run_self_test(window: MainWindow, folder: Path) -> int:
    """Prints a line for each check, also to self-test.txt in `folder`. Gives the exit status."""
    folder.mkdir(parents=True, exist_ok=True)
    test, passed, failed = _SelfTest(window, folder), 0, 0
    earlier_hook, sys.excepthook = sys.excepthook, lambda _, error, __: test.errors.append(error)
    with (folder / "self-test.txt").open("w", encoding="utf-8") as log:

        def report(line: str) -> None:
            for stream in (sys.stdout, log):
                print(line, file=stream, flush=True)

        for title, check in test.checks():
            try:
                check()
            except Exception as error:
                test.errors.append(error)
            report(f"{'FAILED' if test.errors else 'ok':6} {title}")
            for problem in test.errors:
                report("".join(traceback.format_exception(problem)))
            passed, failed = (passed, failed + 1) if test.errors else (passed + 1, failed)
            test.errors.clear()
        report(f"self-test: {passed} passed, {failed} failed")
    sys.excepthook = earlier_hook
    return 1 if failed else 0
