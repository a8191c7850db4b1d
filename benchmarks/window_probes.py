"""Drives the real window for `benchmarks.window`, and prints what it sees as lines of JSON."""

import json
import resource
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from itertools import cycle, islice

import numpy as np
from PySide6.QtCore import Qt, QTimer

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.project.study import Study
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import explaining
from narm_desktop.window import main
from narm_ui.application import create_application
from narm_ui.main_window import MainWindow
from narm_ui.run.runner import Stage

Script = Iterator[None]
"""Yields whenever it waits, so that the application's own event loop runs."""

_ROWS = 1_000_000
# Once while the index is being built, and once in the middle of the search.
_STOP_AFTER_SECONDS = (0.2, 3.0)
_SHOWING_SECONDS = 0.5
_RUNS, _SETTLING_RUNS = 200, 20


def _report(**facts: object) -> None:
    print(json.dumps(facts), flush=True)


def _until(condition: Callable[[], object]) -> Generator[None, None, float]:
    """Gives the longest time for which the event loop did not come round."""
    longest, last = 0.0, time.perf_counter()
    while not condition():
        yield
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    return longest


def _seconds(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() >= end


def _open_iris(window: MainWindow) -> Script:
    window.start_page.cards["iris"].click()
    yield from _until(lambda: window.workspace.current)


def first_rules(window: MainWindow) -> Script:
    yield from _until(window.windowHandle().isExposed)
    window.repaint()
    _report()
    yield from _open_iris(window)
    window.workspace.run_requested.emit()
    pause = yield from _until(lambda: window.runner.stage in (Stage.SEARCHING, Stage.IDLE))
    yield from _until(lambda: not window.runner.busy)
    assert window.pages.currentWidget().browser.listed
    window.repaint()
    _report(pause=pause)


def _large_table() -> Dataset:
    random = np.random.default_rng(0)
    hidden = random.normal(size=_ROWS)
    numbers = [
        Column(f"x{n}", "numeric", hidden + random.normal(0, 1 + n, _ROWS)) for n in range(9)
    ]
    label = Column("label", "categorical", (hidden > 0.5).astype(np.int32), ("no", "yes"))
    sides = (numbers.pop().values > 0).astype(np.int32)
    side = Column("side", "categorical", sides, ("left", "right"))
    return Dataset("large", Table((*numbers, side, label)))


def under_load(window: MainWindow) -> Script:
    runner = window.runner
    window.workspace.add(Study(_large_table()))
    for page in ("rules", "run"):
        window.show_page(page)
    for name in ALGORITHMS:
        window.workspace.set_settings(Settings(name))
        pauses, stops = [], [0.0]
        for seconds in _STOP_AFTER_SECONDS:
            window.workspace.run_requested.emit()
            yield from _until(lambda: runner.stage in (Stage.SEARCHING, Stage.IDLE))
            due = _seconds(seconds)
            pauses.append((yield from _until(lambda due=due: due() or not runner.busy)))
            asked = time.perf_counter()
            runner.stop()
            pauses.append((yield from _until(lambda: not runner.busy)))
            stops.append(time.perf_counter() - asked)
            assert not runner.problem, runner.problem
            pauses.append((yield from _until(_seconds(_SHOWING_SECONDS))))
        _report(algorithm=name, pause=max(pauses), stop=max(stops))


def many_runs(window: MainWindow) -> Script:
    yield from _open_iris(window)
    window.workspace.set_scheme(explaining("species"))
    for number, name in enumerate(islice(cycle(("auto", "vmo", "cvnar")), _RUNS), 1):
        window.workspace.set_settings(Settings(name, seed=number, budget=50_000))
        window.workspace.run_requested.emit()
        yield from _until(lambda: not window.runner.busy)
        if number in (_SETTLING_RUNS, _RUNS):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
            _report(runs=len(window.workspace.study.runs), megabytes=megabytes)


def _drive(probe: Callable[[MainWindow], Script]) -> int:
    application = create_application()

    def script() -> Script:
        (window,) = (w for w in application.topLevelWidgets() if isinstance(w, MainWindow))
        try:
            yield from probe(window)
        except Exception:
            traceback.print_exc()
            application.exit(1)
        window.close_without_asking()

    steps = script()
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: next(steps, None))
    timer.start()
    return main([])


if __name__ == "__main__":
    sys.exit(_drive({p.__name__: p for p in (first_rules, under_load, many_runs)}[sys.argv[1]]))
