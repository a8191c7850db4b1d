"""Uses the real window at random, and notes every exception and every dialog that is too large.

A seed fixes the choices. What they meet also depends on how far a search has got by then.
"""

import random
import sys
import traceback
from collections import Counter, deque

import numpy as np
import pandas as pd
from msgspec import structs
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QTabBar,
    QToolButton,
)

from narm_core.project.reading import read_project
from narm_core.project.writing import write_project
from narm_core.settings import Settings
from narm_ui.editor import finish_typing
from tests.copies import for_sharing
from tests.core.project.work import described
from tests.ui.controls import entries, fits, front, least_size, reachable, settle

_TEXTS = (
    *("", " ", "0", "1", "3", "-1", "0.5", "50", "1e308", "2024-02-30", "2024-01-15", "age", "a"),
    *(
        "<b>&x</b>",
        "שלום",
        "体重",
        '"',
        "[age] * 2",
        "log([age]) +",
        "next([pay])",
        "age>50",
        "x" * 200,
    ),
)
_KEYS = [
    Qt.Key.Key_Down,
    Qt.Key.Key_Up,
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Home,
    Qt.Key.Key_End,
    Qt.Key.Key_Space,
]
_KEYS += [Qt.Key.Key_Return, Qt.Key.Key_Delete, Qt.Key.Key_I, Qt.Key.Key_T, Qt.Key.Key_E]
_LEFT = Qt.MouseButton.LeftButton
_MOST_TABLES = _MOST_KEPT = 4
_CLICKS = {"mousePressEvent", "mouseReleaseEvent"}
_MOST_RULES = 5000
_BUDGET = 1000
_ACTIONS_IN_A_SEARCH = 12
_MOST_ROWS_MADE = 5000


def write_tables(folder):
    """An everyday table, one with every awkwardness, and two that are hardly tables."""
    random, rows = np.random.default_rng(0), 240
    age = random.integers(18, 90, rows)
    everyday = pd.DataFrame(
        {
            "id": np.arange(rows) // 4,
            "day": pd.date_range("2024-01-01", periods=rows).strftime("%Y-%m-%d"),
            "age": age,
            "pay": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(8, 1.5, rows)),
            "town": random.choice([f"town {n}" for n in range(16)], rows),
            "drug": random.choice(["drug", "placebo"], rows),
            "grade": random.choice(["low", "medium", "high"], rows),
            "ill": np.where(age + random.normal(0, 8, rows) > 60, "yes", "no"),
        }
    )
    awkward = everyday[["age", "ill"]].assign(
        **{
            "huge": random.choice([-1.7e308, 0.0, 1e300, 1.7e308], rows) * (age > 40),
            "tiny": 1 + age * 1e-15,
            "<b>גיל & 体重</b>": np.where(age > 50, "<i>כן</i>", "否"),
            "same": 1,
            "empty": np.nan,
            "coded": np.where(random.random(rows) < 0.1, -999, age % 7),
            "a very long name " * 8: np.where(age > 30, "a very long value " * 8, "short"),
        }
    )
    tables = {"everyday": everyday, "awkward": awkward, "one row": everyday[:1]}
    for name, table in (tables | {"one column": everyday[["age"]]}).items():
        table.to_csv(folder / f"{name}.csv", index=False)


def _rules_in(runs):
    return sum(len(run.result.rules) for run in runs)


class RandomUser:
    """Reads and writes files in `folder` alone."""

    def __init__(self, window, folder, seed):
        self.window, self.folder, self.chance = window, folder, random.Random(seed)
        self.done = Counter()
        self.faults = {}
        """The report of each different fault, by where it was raised."""
        self._recent = deque(maxlen=12)
        self._searching_for = 0
        write_tables(folder)
        window.runner.finished.connect(lambda: self.done.update(["(runs)"]))
        window.workspace.comparisons_changed.connect(self._count_comparisons)
        self._comparisons = set()

    def act(self, actions):
        hook, sys.excepthook = sys.excepthook, self._note_exception
        try:
            for _ in range(actions):
                try:
                    self._step()
                except Exception:
                    self._note_exception(*sys.exc_info())
            self._check_saving()
            self._check_undoing()
        finally:
            sys.excepthook = hook

    def _check_saving(self):
        project, path = self.window.workspace.project, self.folder / ".check.narm"
        try:
            write_project(path, project)
            saved, opened = described(project), described(read_project(path))
            if saved != opened:
                words = zip(repr(saved).split(), repr(opened).split(), strict=False)
                raise AssertionError([pair for pair in words if pair[0] != pair[1]][:3])
            write_project(path, for_sharing(project))
            read_project(path)
        except Exception:
            self._note_exception(*sys.exc_info())

    def _check_undoing(self):
        """A page that wrote to the project while it refreshed would make Redo impossible."""
        workspace = self.window.workspace
        busy = any(worker.busy for worker in (*workspace.searches, workspace.editor.worker))
        if busy or front(self.window) is not self.window:
            return
        finish_typing()
        settle(self.window, 2)
        history, revision, steps = workspace.history, workspace.history.revision, 0
        while history.undo_title and steps < 5:
            workspace.undo()
            settle(self.window, 0)
            steps += 1
        for _ in range(steps):
            workspace.redo()
        if history.revision is not revision:
            self._note_fault("undo", f"Redo did not lead back, but to {history.undo_title}.\n")

    def _count_comparisons(self):
        self._comparisons |= set(self.window.workspace.comparisons)
        self.done["(comparisons)"] = len(self._comparisons)

    def _note_exception(self, kind, error, trace):
        place = traceback.extract_tb(trace)[-1][:2] if trace else ()
        self._note_fault((kind, *place), "".join(traceback.format_exception(kind, error, trace)))

    def _note_fault(self, key, report):
        self.faults.setdefault(key, f"{report}After: {'; '.join(self._recent)}")

    def _log(self, kind, what=""):
        self.done[kind] += 1
        self._recent.append(f"{kind} {what}"[:70])

    def _step(self):
        top = front(self.window)
        if top is self.window and (others := self._other_windows()):
            top = self.chance.choice([top, *others])
        if isinstance(top, QFileDialog):
            self._choose_file(top)
        elif isinstance(top, QMenu):
            top.close()
            self._trigger(top)
        elif top is self.window:
            self._use_window()
        else:
            self._check_size(top)
            self._close(top) if self.chance.random() < 0.07 else self._use_control(top)
        self._let_work_go_on()

    def _other_windows(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def _let_work_go_on(self):
        """Searches go on for a few actions, and are stopped if they are still not done."""
        searches = self.window.workspace.searches
        self._searching_for = self._searching_for + 1 if any(w.busy for w in searches) else 0
        if self._searching_for and self.chance.random() < 0.3:
            settle(self.window, 0.7)
        if self._searching_for > _ACTIONS_IN_A_SEARCH:
            for worker in searches:
                worker.stop()
        settle(self.window, self.chance.choice([0, 0.5, 0.5, 0.5]), ignored=searches)

    def _check_size(self, top):
        if not fits(size := least_size(top)):
            report = f'"{top.windowTitle()}" needs {size.width()} by {size.height()} pixels.\n'
            self._note_fault(type(top), report)

    def _use_window(self):
        window, roll = self.window, self.chance.random()
        self._check_size(window)
        if self._keep_quick():
            return
        if roll < (0.01 if window.workspace.current else 0.6):
            path = self._any_file()
            self._log("drop", path.name)
            window.open_path(path)
        elif roll < 0.05:
            self._trigger(window.menuBar())
        elif roll < 0.09:
            commands = window.commands
            action = self.chance.choice([commands.undo] * 3 + [commands.redo, commands.find_rules])
            self._log("shortcut", action.text())
            action.trigger()
        elif roll < 0.095 and window.workspace.current:
            self._log("compare")
            page = window.show_page("compare")
            page.setup.seeds.setValue(self.chance.choice([1, 2]))
            page.setup.equal_budget.setChecked(True)
            page.setup.budget.setValue(_BUDGET)
            page.start_button.click()
        elif roll < 0.105:
            self._log("resize")
            window.resize(self.chance.randrange(700, 1500), self.chance.randrange(400, 900))
        elif roll < 0.125 and window.workspace.current:
            self._ask(window.show_page("ask"))
        elif roll < 0.19 or not window.workspace.current:
            self._use_control(window)
        else:
            self._use_control(window, window.pages.currentWidget())

    def _ask(self, page):
        """Single actions would seldom fill in a whole question."""
        self._log("ask")
        settle(page, 1)
        page.questions.setCurrentRow(self.chance.randrange(max(1, page.questions.count())))
        page.form.planned.setPlainText(self.chance.choice(["", "age>50", "age<30\ndrug=drug"]))
        for box in page.findChildren(QComboBox):
            if box.isVisible() and (box.currentIndex() < 0 or self.chance.random() < 0.3):
                self._pick(box)
        settle(page, 1)
        page.go.click()

    def _keep_quick(self):
        """Large tables, long searches and piles of old results would only slow each step."""
        workspace = self.window.workspace
        large = [s for s in workspace.studies if s.dataset.table.rows > _MOST_ROWS_MADE]
        if large or len(workspace.studies) > _MOST_TABLES:
            self._log("close table")
            workspace.remove((large or workspace.studies)[0])
            return True
        runs = workspace.study.runs if workspace.current else ()
        if len(runs) > _MOST_KEPT or _rules_in(runs) > _MOST_RULES:
            self._log("delete run")
            workspace.remove_run(runs[0])
            return True
        settings = workspace.study.settings if workspace.current else Settings()
        if settings.algorithm != "auto" and not settings.budget and self.chance.random() < 0.5:
            self._log("budget")
            workspace.set_settings(structs.replace(settings, budget=_BUDGET))
            return True
        compared = [t.run for c in workspace.comparisons for t in c.trials if t.run]
        if len(workspace.comparisons) > _MOST_KEPT or _rules_in(compared) > _MOST_RULES:
            self._log("delete comparison")
            workspace.remove_comparison(workspace.comparisons[0])
            return True
        return False

    def _any_file(self):
        everyday = [self.folder / "everyday.csv"] * 3 + [self.folder / "awkward.csv"] * 2
        files = sorted(path for path in self.folder.iterdir() if path.name[0] != ".")
        return self.chance.choice(everyday if self.chance.random() < 0.6 else files)

    def _choose_file(self, dialog):
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        path = self.folder / f"out {self.done.total()}" if saving else self._any_file()
        self._log("file", path.name)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept() if self.chance.random() < 0.9 else dialog.reject()

    def _close(self, dialog):
        self._log("close", type(dialog).__name__)
        dialog.close()

    def _trigger(self, menu):
        actions = [action for action in entries(menu) if action is not self.window.commands.quit]
        action = self.chance.choice(actions) if actions else None
        self._log("menu", action and action.text())
        if action:
            action.trigger()

    def _use_control(self, top, within=None):
        choices = [
            (use, widget)
            for widget in reachable(top)
            if (within is None or within.isAncestorOf(widget)) and (use := self._use_of(widget))
        ]
        if not choices:
            # A page has no control while it looks through a new table.
            self._close(top) if top is not self.window else settle(top, 1)
            return
        weights = [4 if use == self._use_view else 1 for use, _ in choices]
        ((use, widget),) = self.chance.choices(choices, weights)
        name = widget.accessibleName() or getattr(widget, "text", str)()
        self._log(use.__name__.lstrip("_"), f"{type(widget).__name__} {name}")
        widget.setFocus()
        use(widget)

    def _use_of(self, widget):
        if isinstance(widget.parent(), QAbstractSpinBox | QComboBox | QTabBar):
            return None
        for kind, use in (
            (QAbstractButton, self._press),
            (QComboBox, self._pick),
            (QAbstractSpinBox, self._spin),
            (QLineEdit | QPlainTextEdit, self._type),
            (QTabBar, self._turn_tab),
            (QHeaderView | QGraphicsView | QSlider, self._drag),
            (QAbstractItemView, self._use_view),
        ):
            if isinstance(widget, kind):
                return use
        ours = (kind for kind in type(widget).__mro__ if kind.__module__.startswith("narm_ui"))
        return self._drag if any(_CLICKS & vars(kind).keys() for kind in ours) else None

    def _press(self, button):
        # Clicking a button that has a menu would wait for the menu to close.
        menu = button.menu() if isinstance(button, QPushButton | QToolButton) else None
        self._trigger(menu) if menu else button.click()

    def _pick(self, box):
        rows = [n for n in range(box.count()) if box.model().index(n, 0).flags() & Qt.ItemIsEnabled]
        if rows:
            box.setCurrentIndex(row := self.chance.choice(rows))
            box.activated.emit(row)

    def _spin(self, box):
        most = min(box.maximum(), _MOST_ROWS_MADE) if hasattr(box, "maximum") else None
        if most is not None and self.chance.random() < 0.3:
            box.setValue(self.chance.choice([box.minimum(), most]))
        else:
            box.stepBy(self.chance.choice([-1, 1]))

    def _type(self, field):
        if not field.isReadOnly():
            field.selectAll()
            QTest.keyClick(field, Qt.Key.Key_Delete)
            text = self.chance.choice(_TEXTS)
            field.insert(text) if isinstance(field, QLineEdit) else field.insertPlainText(text)
            if self.chance.random() < 0.6:
                QTest.keyClick(field, Qt.Key.Key_Return)

    def _turn_tab(self, tabs):
        if enabled := [
            n for n in range(tabs.count()) if tabs.isTabEnabled(n) and tabs.isTabVisible(n)
        ]:
            tabs.setCurrentIndex(self.chance.choice(enabled))

    def _point_in(self, widget):
        return QPoint(*(self.chance.randrange(max(1, side)) for side in widget.size().toTuple()))

    def _drag(self, widget):
        surface = widget.viewport() if hasattr(widget, "viewport") else widget
        start = self._point_in(surface)
        end = self.chance.choice([start, self._point_in(surface)])
        QTest.mousePress(surface, _LEFT, pos=start)
        QTest.mouseMove(surface, end)
        QTest.mouseRelease(surface, _LEFT, pos=end)

    def _use_view(self, view):
        surface, roll = view.viewport(), self.chance.random()
        point = self._point_in(surface)
        point.setY(point.y() // self.chance.choice([1, 3]))
        if roll < 0.5:
            keys = self.chance.choice([Qt.NoModifier] * 4 + [Qt.ShiftModifier, Qt.ControlModifier])
            QTest.mouseClick(surface, _LEFT, keys, point)
        elif roll < 0.57:
            QTest.mouseDClick(surface, _LEFT, pos=point)
        elif roll < 0.67:
            view.customContextMenuRequested.emit(point)
        else:
            QTest.keyClick(view, self.chance.choice(_KEYS))
