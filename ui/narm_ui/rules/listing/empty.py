"""What stands in the list's place when it has no rule."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from narm_core.results import Result
from narm_core.selection.catalogue import Origin
from narm_ui.rules.browser import Browser
from narm_ui.rules.controls import row
from narm_ui.widgets.rule_words import count_of_rules
from narm_ui.widgets.text import heading, plain_label


class _Advice(NamedTuple):
    title: str
    text: str
    steps: dict[str, Callable[[], object]]


class EmptyList(QWidget):
    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self._steps: list[Callable[[], object]] = []
        self.title, self.text = heading(scale=1.3, wrap=True), plain_label(wrap=True)
        self.buttons = [QPushButton() for _ in range(3)]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(40, 0, 40, 0)
        layout.setSpacing(12)
        layout.addStretch(2)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addLayout(row(None, *self.buttons, None))
        layout.addStretch(3)
        for number, button in enumerate(self.buttons):
            button.clicked.connect(lambda _, number=number: self._steps[number]())
        self.setFocusProxy(self.buttons[0])

    def refresh(self) -> None:
        title, text, steps = self._advice()
        self.title.setText(title)
        self.text.setText(text)
        self._steps = list(steps.values())
        for number, button in enumerate(self.buttons):
            button.setVisible(number < len(steps))
        for button, label in zip(self.buttons, steps, strict=False):
            button.setText(label)

    def _advice(self) -> _Advice:
        browser, workspace = self._browser, self._browser.workspace
        if workspace.current is None:
            return _Advice(
                self.tr("No table is open"), self.tr("Open a table to find its rules."), {}
            )
        if hidden := browser.unfiltered_count:
            return _Advice(
                self.tr("No rule passes the filters"),
                self.tr("The search and the filters hide {}.").format(count_of_rules(hidden)),
                {self.tr("Clear filters"): browser.clear_filters},
            )
        if browser.run is None:
            return _Advice(
                self.tr("No findings yet"),
                self.tr("Ask a question of this table, and its answer will be here."),
                {self.tr("Ask a question"): partial(workspace.page_requested.emit, "ask")},
            )
        return self._after_empty_run(browser.run.result)

    def _after_empty_run(self, result: Result) -> _Advice:
        browser = self._browser
        show_page = browser.workspace.page_requested.emit
        steps: dict[str, Callable[[], object]] = {
            self.tr("Change the template"): partial(show_page, "template"),
            self.tr("Change the settings"): partial(show_page, "run"),
        }
        if browser.catalogue.count(Origin.SET_ASIDE):
            steps[self.tr("Show what was set aside")] = partial(browser.ask, set_aside=True)
        if result.stopped:
            text = self.tr("Start it again, and let it run for longer.")
            return _Advice(self.tr("The run was stopped before it had a rule"), text, steps)
        return _Advice(
            self.tr("This run found no rule to report"), "".join(result.notes[:1]), steps
        )
