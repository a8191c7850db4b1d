"""The summary above the list: the question, how much is explained, and the columns that matter."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from narm_core.summary.columns import Finding
from narm_core.table.table import Table
from narm_core.table.words import left_to_right
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.editing import with_position
from narm_ui.rules.answer.charts import FindingChart, charts_of
from narm_ui.rules.answer.question import QuestionDialog
from narm_ui.rules.answer.using import UseDialog
from narm_ui.rules.browser import Browser
from narm_ui.rules.controls import row, tool_button
from narm_ui.rules.exporting import Exporter
from narm_ui.widgets.banner import Banner
from narm_ui.widgets.icons import icon
from narm_ui.widgets.text import as_rich_text, heading, plain_label

_MOST_OF_PAGE = 0.42
_SPACING = 14
_RELATIONS_SHOWN = 3


class _Charts(QScrollArea):
    """One row that scrolls sideways; or, in a tab, as many rows as it takes."""

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(self.tr("The columns that matter"))
        self.viewport().setAutoFillBackground(False)
        self.charts: list[FindingChart] = []
        self.wraps = False
        self._findings: tuple[Finding, ...] = ()

    def show_findings(self, findings: tuple[Finding, ...], table: Table) -> None:
        self.setVisible(bool(findings))
        if findings is not self._findings:
            self._findings, self.charts, sheet = findings, charts_of(findings, table), QWidget()
            for chart in self.charts:
                chart.setParent(sheet)
            self.setWidget(sheet)
            sheet.setAutoFillBackground(False)
        self._place()

    def _place(self) -> None:
        left = top = bottom = right = 0
        for chart in self.charts:
            if self.wraps and left and left + chart.width() > self.width():
                left, top = 0, bottom + _SPACING
            chart.move(left, top)
            bottom, right = max(bottom, top + chart.height()), max(right, left + chart.width())
            left += chart.width() + _SPACING
        if (sheet := self.widget()) is not None:
            sheet.resize(right, bottom)
        bar = self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(bottom + bar * (right > self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place()


class _Body(QScrollArea):
    """As tall as its content, up to its maximum height."""

    def __init__(self, *parts: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self._content = QVBoxLayout(sheet := QWidget())
        self._content.setContentsMargins(2, 0, 2, 0)
        self._content.setSpacing(3)
        for part in parts:
            self._content.addWidget(part)
        self.setWidget(sheet)
        for surface in (sheet, self.viewport()):
            surface.setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        needed = self._content.heightForWidth(self.width())
        return QSize(200, needed if needed >= 0 else self._content.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self.updateGeometry()
            # A scroll bar would wrap the text, and so keep itself needed.
            fits, bar = self.sizeHint().height() <= self.height(), Qt.ScrollBarPolicy
            self.setVerticalScrollBarPolicy(
                bar.ScrollBarAlwaysOff if fits else bar.ScrollBarAsNeeded
            )
        return super().event(event)


class AnswerPanel(QWidget):
    def __init__(self, browser: Browser, exporter: Exporter, page: QWidget) -> None:
        super().__init__()
        self._browser, self._exporter, self._page = browser, exporter, page
        self.fold = tool_button("chevron-down", self.tr("Show the summary"), bare=True)
        self.question = heading(wrap=True)
        self.ask_button = tool_button(
            "bullseye-arrow", self.tr("&Ask"), self.tr("Ask another question of this table")
        )
        self.use_button = tool_button(
            "account-search-outline",
            self.tr("Use the rules"),
            self.tr("What to expect of each row, and which rows surprise the rules"),
        )
        self.leave_out = QPushButton(self.tr("Leave out and run again"))
        self.giveaway = Banner(self.leave_out)
        self.lead, self.known = plain_label(wrap=True), plain_label(wrap=True, muted=True)
        self.charts = _Charts()
        self.body = _Body(self.giveaway, self.lead, self.charts, self.known)
        self._lay_out()
        self.fold.toggled.connect(self._fit)
        self.ask_button.clicked.connect(self._ask)
        self.use_button.clicked.connect(lambda: UseDialog(browser, exporter, self).open())
        self.leave_out.clicked.connect(self._leave_out)
        browser.figures.summary_changed.connect(self._show)
        browser.arranged.connect(self._enable)
        self._show()

    def _lay_out(self) -> None:
        self.fold.setCheckable(True)
        self.fold.setChecked(True)
        self.question.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for label in (self.question, self.lead, self.known):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        header = self.question, self.ask_button, self.use_button, self.fold
        layout.addLayout(row(*header, stretch=self.question))
        layout.addWidget(self.body)
        layout.addStretch(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Above the list it can be folded, and leaves the list most of the page."""
        self.charts.wraps = is_tab = isinstance(self.parentWidget(), QStackedWidget)
        has_body = any(not part.isHidden() for part in (self.lead, self.known))
        self.fold.setVisible(has_body and not is_tab)
        self.fold.setIcon(icon("chevron-up" if self.fold.isChecked() else "chevron-down"))
        self.body.setVisible(has_body and (is_tab or self.fold.isChecked()))
        self.body.setMaximumHeight(int(self._page.height() * (1 if is_tab else _MOST_OF_PAGE)))
        self.body.updateGeometry()
        self.setContentsMargins(*[4 * is_tab] * 4)

    def _show(self) -> None:
        figures = self._browser.figures
        answer, summary = figures.answer, figures.summary
        lead = list(figures.lead)
        if summary and summary.findings:
            lead.append(self.tr("{}, along the columns that matter:").format(summary.measure))
        unasked = self.tr("What do you want to know?")
        self.question.setText(
            left_to_right(answer.question) if answer and self._browser.run else unasked
        )
        for part, label, text in (
            (self.lead, self.lead, " ".join(lead)),
            (self.giveaway, self.giveaway.message, summary.giveaway_text if summary else ""),
            (self.known, self.known, summary.known_text(_RELATIONS_SHOWN) if summary else ""),
        ):
            label.setText(left_to_right(text))
            part.setVisible(bool(text))
        self.known.setToolTip(
            as_rich_text(summary.known_text(len(summary.known))) if summary else ""
        )
        self.charts.show_findings(summary.findings if summary else (), self._browser.table)
        self._enable()
        self._fit()

    def _enable(self) -> None:
        summary, scheme = self._browser.figures.summary, self._browser.shown_scheme
        predicts = bool(summary and summary.outcome) and scheme.question.compare is None
        self.ask_button.setEnabled(self._browser.dataset is not None)
        self.use_button.setVisible(predicts)
        self.use_button.setEnabled(len(self._browser.arrangement.lines) > 0)

    def _ask(self) -> None:
        workspace = self._browser.workspace
        scheme = self._browser.shown_scheme if self._browser.run else workspace.study.scheme
        workspace.editor.when_done(lambda: QuestionDialog(workspace, scheme, None, self).open())

    def _leave_out(self) -> None:
        workspace, summary = self._browser.workspace, self._browser.figures.summary
        table = workspace.study.dataset.table
        scheme = adapt_scheme(self._browser.shown_scheme, table)[0]
        columns = [table.by_name.get(name) for name in (summary.giveaways if summary else ())]
        workspace.set_scheme(with_position(scheme, dict.fromkeys(filter(None, columns)), "nowhere"))
        workspace.run_requested.emit()
