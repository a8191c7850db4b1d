"""The list of rules."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent

from narm_core.results import Mark
from narm_core.selection.catalogue import SORTED_FIGURES, Origin
from narm_ui.preferences import read_preferences, update_preferences
from narm_ui.rules.browser import Browser
from narm_ui.rules.listing.model import Field, RuleModel
from narm_ui.rules.wrapping import WrappingTable

ALWAYS_SHOWN = ("star", "if", "then")
_SHOWN_AT_FIRST = {
    "rule_columns": ("support", "confidence", "lift", "verdict", "similar"),
    "answer_columns": ("covered", "level", "size", "adjusted", "verdict", "similar"),
}
_SMALLEST_FIRST = ("if", "then", "verdict", "note", "p_value")


class RuleList(WrappingTable):
    inspect_requested = Signal()

    def __init__(self, browser: Browser) -> None:
        model = RuleModel(browser)
        wordy = [model.column_of[name] for name in ("if", "then", "why", "note")]
        super().__init__("", model, wordy)
        self.setAccessibleName(self.tr("Rules"))
        self._browser, self._model = browser, model
        preferences = read_preferences()
        self._chosen = {
            kind: {*ALWAYS_SHOWN, *(getattr(preferences, kind) or at_first)}
            for kind, at_first in _SHOWN_AT_FIRST.items()
        }
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().sectionClicked.connect(self._sort_by_column)
        self.selectionModel().selectionChanged.connect(self._take_selection)
        self.clicked.connect(self._click)
        self.activated.connect(self.inspect_requested)
        browser.arranged.connect(self._follow_order)
        browser.loaded.connect(self._show_fields)
        browser.figures.effects_changed.connect(self._widen)
        browser.current_changed.connect(self._follow_current)
        self._show_fields()

    @property
    def fields(self) -> list[Field]:
        return self._model.fields

    @property
    def _kind(self) -> str:
        """An answer to a question has other columns than a list of rules about anything."""
        return "answer_columns" if self._browser.is_asked else "rule_columns"

    @property
    def chosen_fields(self) -> set[str]:
        return self._chosen[self._kind]

    @property
    def empty_fields(self) -> set[str]:
        question = self._browser.shown_scheme.question
        filled = {
            "similar": self._browser.catalogue.count(Origin.FOLDED),
            "adjusted": question.adjust and question.compare is None,
        }
        return {name for name, is_filled in filled.items() if not is_filled}

    def show_field(self, name: str, shown: bool) -> None:
        chosen = self.chosen_fields | {name} if shown else self.chosen_fields - {name}
        self._chosen[self._kind] = chosen
        update_preferences(**{self._kind: tuple(sorted(chosen))})
        self._show_fields()

    def _show_fields(self) -> None:
        shown = self.chosen_fields - self.empty_fields
        for column, field in enumerate(self.fields):
            self.setColumnHidden(column, field.name not in shown)
        self.fit_columns()

    def _widen(self) -> None:
        """Figures come after the rules. Widths that the user has set stay, where they suffice."""
        late = (self._model.column_of[name] for name in (*SORTED_FIGURES, "verdict"))
        shown = [column for column in late if not self.isColumnHidden(column)]
        if any(map(self.has_outgrown, shown)):
            self.fit_columns()

    def sort_by(self, name: str | None) -> None:
        """The best values come first. None is the run's own order."""
        self._browser.ask(sort=name, descending=name is not None and name not in _SMALLEST_FIRST)
        if name is not None and name not in self.chosen_fields:
            self.show_field(name, True)
        self._go_to_top()

    def _sort_by_column(self, column: int) -> None:
        """Clicks on one heading go: best first, the reverse, the run's own order."""
        name, query = self.fields[column].name, self._browser.query
        name = "verdict" if name == "why" else name
        if query.sort != name:
            self.sort_by(name)
        elif query.descending == (name in _SMALLEST_FIRST):
            self.sort_by(None)
        else:
            self._browser.ask(descending=not query.descending)
            self._go_to_top()

    def _go_to_top(self) -> None:
        if len(entries := self._browser.arrangement.entries) and not self._browser.drafting:
            self._browser.select(int(entries[0]))
        self.scrollToTop()

    def _follow_order(self) -> None:
        query, order = self._browser.query, Qt.SortOrder
        self.horizontalHeader().setSortIndicator(
            self._model.column_of[query.sort] if query.sort else -1,
            order.DescendingOrder if query.descending else order.AscendingOrder,
        )
        self.clearSpans()
        self.fit_columns()
        self._follow_current()

    def _follow_current(self) -> None:
        row = self._model.row_of(self._browser.current)
        if row < 0:
            self.selectionModel().clear()
        elif not self.selectionModel().isSelected(self._model.index(row, 0)):
            self.setCurrentIndex(self._model.index(row, self._model.column_of["if"]))

    def _take_selection(self) -> None:
        if ranges := self.selectionModel().selection():
            self._browser.select(self._model.entry_at(ranges.first().top()))

    def is_measured(self, row: int) -> bool:
        return self._model.entry_at(row) is not None

    def fit_row(self, row: int) -> None:
        if self.is_measured(row):
            super().fit_row(row)
        elif self.columnSpan(row, 0) == 1:
            self.setSpan(row, 0, 1, len(self.fields))
            self.setRowHeight(row, 2 * self.fontMetrics().height())

    def _click(self, index: QModelIndex) -> None:
        if (entry := self._model.entry_at(index.row())) is None:
            return
        if self.fields[index.column()].name == "star":
            self.toggle_star()
        elif self.fields[index.column()].name == "similar":
            self._unfold(entry not in self._browser.query.unfolded)

    def toggle_star(self) -> None:
        mark = self._browser.mark
        self._browser.set_mark(Mark(not mark.starred, mark.note))

    def _unfold(self, is_open: bool) -> None:
        browser = self._browser
        if browser.current is None:
            return
        head, unfolded = int(browser.catalogue.heads[browser.current]), browser.query.unfolded
        if browser.catalogue.rules[head].folded:
            if self._model.row_of(head) >= 0:
                browser.select(head)
            top = self.rowAt(0)
            browser.ask(unfolded=unfolded | {head} if is_open else unfolded - {head})
            self.scrollTo(self._model.index(top, 0), self.ScrollHint.PositionAtTop)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Space:
                self.toggle_star()
            case Qt.Key.Key_Right | Qt.Key.Key_Left:
                self._unfold(event.key() == Qt.Key.Key_Right)
            case Qt.Key.Key_Home | Qt.Key.Key_End if self._model.rowCount():
                entries = self._browser.arrangement.entries
                self._browser.select(int(entries[0 if event.key() == Qt.Key.Key_Home else -1]))
            case _:
                super().keyPressEvent(event)
