"""The one small step of asking: which value, or high, low or past a limit; and among which rows."""

from functools import partial

from msgspec import structs
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from narm_core.conditions import Condition, Missing, among
from narm_core.conditions.interval import parse_interval
from narm_core.conditions.kind import caption
from narm_core.errors import InputError
from narm_core.rules.text import condition_text, name_in
from narm_core.summary.asking import Asking, asked_in, question_text, scheme_asking
from narm_core.table.table import Column, Table
from narm_core.table.words import left_to_right
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.question import two_values
from narm_core.templates.scheme import Question, Scheme, Toward
from narm_core.templates.space import unusable
from narm_ui.rules.axes import shortened
from narm_ui.rules.controls import Choice, row, tool_button
from narm_ui.rules.inspector.picker import ColumnPicker
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import heading, named, plain_label, without_mnemonics
from narm_ui.workspace import Workspace

_MOST_VALUES, _MOST_LEVELS = 500, 50
_NAMES_SHOWN, _LONGEST_NAME = 6, 30
_ENDS: dict[str, Toward] = {"high": "high", "low": "low"}


def _ends_of_order(column: Column | None) -> list[Condition]:
    """Such as "Good or better". An end with one value is on offer as that value."""
    if column is None or column.type != "ordinal" or len(column.labels) > _MOST_LEVELS:
        return []
    labels = column.labels
    cuts = range(1, len(labels) - 1)
    return [
        among(column, end)
        for end in (*(labels[n:] for n in cuts), *(labels[: n + 1] for n in cuts))
    ]


class ColumnList(QWidget):
    """A few columns, to add to and to take from."""

    changed = Signal()

    def __init__(self, table: Table, name: str, tip: str, chosen: tuple[str, ...]) -> None:
        super().__init__()
        self._table = table
        self.names, self._offered = chosen, list[str]()
        self._label = plain_label(wrap=True)
        self._label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._menu = QMenu(self)
        self.add = named(tool_button("plus", self.tr("Add"), tip), name)
        self.remove = tool_button("close", self.tr("Remove"), menu=self._menu)
        self.setLayout(row(self._label, self.remove, self.add, stretch=self._label))
        self.setFocusProxy(self.add)
        self.add.clicked.connect(self._pick)

    def offer(self, names: list[str]) -> None:
        self.names = tuple(name for name in self.names if name in names)
        self._offered = [name for name in names if name not in self.names]
        text = ", ".join(shortened(name, _LONGEST_NAME) for name in self.names[:_NAMES_SHOWN])
        if (more := len(self.names) - _NAMES_SHOWN) > 0:
            text = self.tr("{} and {:,} more").format(text, more)
        self._label.setText(left_to_right(text) or self.tr("nothing"))
        self.add.setEnabled(bool(self._offered))
        self.remove.setVisible(bool(self.names))
        for action in self._menu.actions():
            self._menu.removeAction(action)
            action.deleteLater()
        for name in self.names:
            self._menu.addAction(without_mnemonics(name), partial(self.toggle, name))

    def toggle(self, name: str) -> None:
        others = tuple(other for other in self.names if other != name)
        self.names = others if name in self.names else (*others, name)
        self.changed.emit()

    def _pick(self) -> None:
        picker = ColumnPicker([name_in(self._table, name) for name in self._offered], self)
        picker.picked.connect(lambda position: self.toggle(self._offered[position]))
        picker.show_under(self.add)


class QuestionDialog(QDialog):
    """It starts from a scheme's question; `column` is the one to explain in its place."""

    def __init__(
        self, workspace: Workspace, scheme: Scheme, column: str | None, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Ask a question"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._table = workspace, workspace.study.dataset.table
        self._base = adapt_scheme(scheme, self._table)[0]
        self._usable = [c for c in self._table.columns if unusable(c) is None]
        self._arms = [(c.name, list(values)) for c in self._usable if (values := two_values(c))]
        self._scheme = self._base
        asked = asked_in(self._table, self._base)
        if column not in (None, asked.column):
            asked = Asking(column, left_out=asked.left_out)
        self.column, self.which = Choice(self.tr("Explain"), 28), Choice(self.tr("Which values"))
        self._fixed: dict[str, Condition] = {}
        """The conclusions on offer that are no value and no limit, by their entry's data."""
        self.limit = named(QLineEdit(), self.tr("Limit"))
        alike = self.tr("List only what holds among rows alike in a column, such as age")
        self.adjust = ColumnList(self._table, self.tr("Adjust for"), alike, asked.question.adjust)
        unwanted = self.tr("Keep a column out of the rules, such as a result of the outcome")
        self.left_out = ColumnList(self._table, self.tr("Leave out"), unwanted, asked.left_out)
        self.compare = Choice(self.tr("Compare"))
        self.wording = heading(wrap=True)
        buttons = QDialogButtonBox.StandardButton
        self.buttons = dialog_buttons(buttons.Ok | buttons.Cancel)
        self.find_button = self.buttons.button(buttons.Ok)
        self._lay_out()
        names = [(caption(c), c.name) for c in self._usable]
        self.column.offer([(self.tr("Any column"), None), *names], asked.column)
        self._start(asked)
        self._wire()

    def _lay_out(self) -> None:
        self.find_button.setText(self.tr("Find rules"))
        self.compare.setToolTip(self.tr("Find the groups in which a treatment works more, or less"))
        self._form = form = QFormLayout()
        self._which_row = QWidget()
        self._which_row.setLayout(row(self.which, self.limit, stretch=self.which))
        self._which_row.setFocusProxy(self.which)
        form.addRow(self.tr("&Explain"), self.column)
        form.addRow(self.tr("&Which values"), self._which_row)
        form.addRow(self.tr("&Adjust for"), self.adjust)
        form.addRow(self.tr("&Leave out"), self.left_out)
        form.addRow(self.tr("&Compare"), self.compare)
        self.wording.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.wording.setMinimumHeight(2 * self.wording.fontMetrics().lineSpacing() + 4)
        layout = QVBoxLayout(self)
        layout.addWidget(self.wording, 1)
        layout.addLayout(form)
        layout.addWidget(self.buttons)
        self.setMinimumWidth(84 * self.fontMetrics().averageCharWidth())

    def _wire(self) -> None:
        self.column.activated.connect(lambda: self._start(Asking(self.column.currentData())))
        self.which.activated.connect(self._follow_which)
        for changed in (self.compare.activated, self.limit.textChanged):
            changed.connect(self._follow)
        for columns in (self.adjust, self.left_out):
            columns.changed.connect(self._follow)
        self.buttons.accepted.connect(self._run)
        self.buttons.rejected.connect(self.reject)

    @property
    def _explained(self) -> Column | None:
        return self._table.by_name.get(self.column.currentData())

    def _start(self, asked: Asking) -> None:
        column, question = self._explained, asked.question
        chosen: str | None = question.toward if asked.value is None else f"={asked.value}"
        bounds = asked.limit.bounds if asked.limit else None
        is_limit = bounds is not None and None in bounds
        blank = Missing(column.name) if column is not None and Missing.suits(column) else None
        given = filter(None, (*_ends_of_order(column), blank, None if is_limit else asked.limit))
        self._fixed = {f"fixed {condition}": condition for condition in given}
        if asked.limit is not None and not is_limit:
            chosen = f"fixed {asked.limit}"
        if column is not None and bounds is not None and is_limit:
            chosen, end = ("≤", bounds[1]) if bounds[0] is None else ("≥", bounds[0])
            self.limit.setText(column.format(end or 0))
        elif column is not None and not column.labels:
            self.limit.clear()
            self.limit.setPlaceholderText(" … ".join(map(column.format, column.extent)))
        fixed = [
            (self.tr("Who leaves it blank") if c == blank else condition_text(c, brief=True), key)
            for key, c in self._fixed.items()
        ]
        self.which.offer([*self._kinds(column), *fixed] if column else [], chosen)
        self._pairs = [
            (name, values[first], values[1 - first])
            for name, values in self._arms
            for first in (1, 0)
            if column is not None and name != column.name
        ]
        texts = [self.tr("{}: {} against {}").format(*pair) for pair in self._pairs]
        wanted = (
            number
            for number, (name, treated, _) in enumerate(self._pairs)
            if name == question.compare and question.treated in (None, treated)
        )
        numbered = [(text, number) for number, text in enumerate(texts)]
        self.compare.offer([(self.tr("Nothing"), None), *numbered], next(wanted, None))
        self._form.setRowVisible(self._which_row, column is not None)
        self._form.setRowVisible(self.compare, bool(self._pairs))
        self._follow()
        (self.which if column else self.column).setFocus()

    def _kinds(self, column: Column) -> list[tuple[str, str | None]]:
        limits = [(self.tr("At or above a limit"), "≥"), (self.tr("At or below a limit"), "≤")]
        if column.type == "date":
            return [(self.tr("Early and late"), None), *limits]
        if not column.labels:
            ends = [(self.tr("High values"), "high"), (self.tr("Low values"), "low")]
            return [(self.tr("High and low values"), None), *ends, *limits]
        values = [
            (self.tr("Only {} ({:,} rows)").format(label, count), f"={label}")
            for label, count in zip(column.labels, column.label_counts.tolist(), strict=True)
            if count
        ]
        return [(self.tr("Every value"), None), *values[:_MOST_VALUES]]

    def _follow_which(self) -> None:
        self._follow()
        if self.limit.isVisible():
            self.limit.setFocus()

    def _asking(self) -> Asking:
        column, kind = self._explained, self.which.currentData() or ""
        limit = self._fixed.get(kind)
        if column is not None and kind in ("≥", "≤"):
            if not (text := self.limit.text().strip()):
                raise InputError(self.tr("Type the limit."))
            limit = parse_interval(column, *((text, "") if kind == "≥" else ("", text)))
        question = Question(self.adjust.names, toward=_ENDS.get(kind))
        if (pair := self.compare.currentData()) is not None:
            compare, treated, _ = self._pairs[pair]
            question = structs.replace(question, compare=compare, treated=treated)
        value = kind[1:] if kind.startswith("=") else None
        return Asking(column.name if column else None, value, limit, question, self.left_out.names)

    def _follow(self) -> None:
        pair = self.compare.currentData()
        taken = (self.column.currentData(), None if pair is None else self._pairs[pair][0])
        free = [column.name for column in self._usable if column.name not in taken]
        self.adjust.offer(free)
        self.left_out.offer([name for name in free if name not in self.adjust.names])
        self.limit.setVisible(self.which.currentData() in ("≥", "≤"))
        try:
            self._scheme = scheme_asking(self._table, self._base, self._asking())
            text, is_sound = question_text(self._table, self._scheme), True
        except InputError as error:
            text, is_sound = str(error), False
        self.wording.setText(left_to_right(text))
        self.find_button.setEnabled(is_sound)
        QTimer.singleShot(0, self, self._grow)

    def _grow(self) -> None:
        """Qt does not make room for a label that has wrapped."""
        resize_within_screen(self, self.width(), self.heightForWidth(self.width()))

    def _run(self) -> None:
        self.accept()
        self._workspace.set_scheme(self._scheme)
        self._workspace.run_requested.emit()
