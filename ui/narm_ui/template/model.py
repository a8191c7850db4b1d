"""The tree of columns and values. It only shows a scheme; the page changes it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractItemModel, QItemSelectionRange, QModelIndex, QObject, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication

from narm_core.conditions import Missing
from narm_core.conditions.kind import caption
from narm_core.rules.text import condition_text, percent
from narm_core.table.table import Column, Table
from narm_core.templates.editing import Targets, placements
from narm_core.templates.scheme import Placement, Position, Scheme
from narm_core.templates.space import unusable
from narm_ui.widgets.column_words import ColumnWords, type_icon
from narm_ui.widgets.grid import ROOT, Index
from narm_ui.widgets.icons import icon
from narm_ui.widgets.rule_words import count_of_rows
from narm_ui.widgets.text import as_rich_text

NAME, INFORMATION, POSITION, REQUIRED, CONDITION = SECTIONS = range(5)
_Role = Qt.ItemDataRole
_TOP_LEVEL = 0
_BRANCH_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_LEAF_FLAGS = _BRANCH_FLAGS | Qt.ItemFlag.ItemNeverHasChildren


class Branch(NamedTuple):
    """A column, with those of its values that pass the search."""

    column: Column
    values: Sequence[str]
    usable: bool

    @property
    def is_narrowed(self) -> bool:
        return 0 < len(self.values) < len(self.column.labels)


def can_be_fixed(column: Column) -> bool:
    return unusable(column, Missing(column.name)) is None


class SchemeModel(QAbstractItemModel):
    """The internal id of a value is its column's row plus one."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.branches: list[Branch] = []
        self._scheme = Scheme()
        self._placements: dict[str, set[Placement]] = {}
        self._opened: set[int] = set()
        """The branches whose values a view has read. Only those need to hear of a change."""
        self._words = ColumnWords(self)
        self.position_names: dict[Position, str] = {
            "left": self.tr("If"),
            "right": self.tr("Then"),
            "both": self.tr("Both sides"),
            "nowhere": self.tr("Nowhere"),
        }

    def show(self, table: Table, scheme: Scheme, search: str) -> None:
        """List the columns and values whose names hold `search`."""
        wanted = search.strip().casefold()
        branches = []
        for column in table.columns:
            fixed = scheme.column(column.name).fixed
            usable = unusable(column, fixed) is None
            values: Sequence[str] = column.labels if usable and fixed is None else ()
            if wanted in f"{column.name}\n{column.title}".casefold() or (
                values := [value for value in values if wanted in value.casefold()]
            ):
                branches.append(Branch(column, values, usable))
        self.beginResetModel()
        self.branches, self._scheme, self._placements = branches, scheme, {}
        self._opened = set()
        self.endResetModel()

    def set_scheme(self, scheme: Scheme) -> None:
        opened, self._opened = self._opened, set()
        self._scheme, self._placements = scheme, {}
        for row in opened:
            self._announce(self.index(row, NAME), len(self.branches[row].values))
        if self.branches:
            self._announce(ROOT, len(self.branches))

    def _announce(self, parent: QModelIndex, rows: int) -> None:
        if rows:
            last = self.index(rows - 1, CONDITION, parent)
            self.dataChanged.emit(self.index(0, POSITION, parent), last)

    def locate(self, index: Index) -> tuple[Branch, str | None]:
        """The column of a row, and its value unless it is the column's own row."""
        if (owner := index.internalId()) == _TOP_LEVEL:
            return self.branches[index.row()], None
        branch = self.branches[owner - 1]
        return branch, branch.values[index.row()]

    def targets(self, blocks: Iterable[QItemSelectionRange]) -> Targets:
        """What a selection stands for. Values that the search hides are never part of it."""
        whole: dict[Column, Sequence[str] | None] = {}
        parts: dict[Column, list[str]] = {}
        for block in blocks:
            rows = slice(block.top(), block.bottom() + 1)
            if (parent := block.parent()).isValid():
                branch = self.branches[parent.row()]
                parts.setdefault(branch.column, []).extend(branch.values[rows])
            else:
                whole |= {
                    branch.column: branch.values if branch.is_narrowed else None
                    for branch in self.branches[rows]
                    if branch.usable
                }
        return {**parts, **whole}

    def placements_at(self, index: Index) -> set[Placement]:
        """Empty for a column that no rule can use."""
        (column, _, usable), value = self.locate(index)
        entry = self._scheme.column(column.name)
        if value is not None:
            self._opened.add(index.internalId() - 1)
            return {entry.placement_of(value)}
        if column.name not in self._placements:
            self._placements[column.name] = placements(entry, column) if usable else set()
        return self._placements[column.name]

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        owner = parent.row() + 1
        rows = self.branches[owner - 1].values if owner else self.branches
        exists = 0 <= row < len(rows) and column in SECTIONS
        return self.createIndex(row, column, owner) if exists else ROOT

    def parent(self, index: Index) -> QModelIndex:  # type: ignore[override]
        owner = index.internalId()
        return ROOT if owner == _TOP_LEVEL else self.createIndex(owner - 1, NAME, _TOP_LEVEL)

    def rowCount(self, parent: Index = ROOT) -> int:
        if (row := parent.row()) < 0:
            return len(self.branches)
        is_column = parent.internalId() == _TOP_LEVEL and parent.column() == NAME
        return len(self.branches[row].values) if is_column else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(SECTIONS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        return _BRANCH_FLAGS if index.internalId() == _TOP_LEVEL else _LEAF_FLAGS

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if role == _Role.DisplayRole:
            return (
                self.tr("Column / value"),
                self.tr("Information"),
                self.tr("Position in the rule"),
                self.tr("Must be present"),
                self.tr("Condition"),
            )[section]
        if role == _Role.ToolTipRole:
            return {
                POSITION: self.tr("If is the condition of a rule, and Then is its outcome."),
                REQUIRED: self.tr(
                    "Every rule holds each ticked column, and one of a column's ticked values."
                ),
                CONDITION: self.tr(
                    "The search finds the best bounds or values, unless you fix them."
                ),
            }.get(section)
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self._text(index)
        if role == _Role.CheckStateRole and index.column() == REQUIRED:
            return self._tick(index)
        if role == _Role.DecorationRole:
            branch, value = self.locate(index)
            if index.column() == NAME and value is None:
                return type_icon(branch.column.type)
            return icon("pencil-outline") if self.has_condition(index) else None
        if role == _Role.ForegroundRole and self._is_muted(index):
            return QApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
        if role == _Role.ToolTipRole and index.column() in (NAME, INFORMATION):
            branch, value = self.locate(index)
            name = value or f"{branch.column.name}\n{branch.column.title}".strip()
            return as_rich_text(f"{name}\n{self._information(branch.column, value)}")
        if role == _Role.ToolTipRole and self.has_condition(index):
            return as_rich_text(self._text(index))
        return None

    def has_condition(self, index: Index) -> bool:
        branch, value = self.locate(index)
        return index.column() == CONDITION and value is None and can_be_fixed(branch.column)

    def _text(self, index: Index) -> str:
        (column, _, _), value = self.locate(index)
        section = index.column()
        if section == NAME:
            return caption(column) if value is None else value
        if section == INFORMATION:
            return self._information(column, value)
        if section == POSITION:
            names = {self.position_names[placed.position] for placed in self.placements_at(index)}
            return self.tr("Mixed") if len(names) > 1 else "".join(names)
        if not self.has_condition(index):
            return ""
        fixed = self._scheme.column(column.name).fixed
        if fixed is None:
            return "" if unusable(column) else self.tr("Automatic")
        text = condition_text(fixed, Table((column,)), brief=True)
        return text.removeprefix(caption(column)).replace(f" of {caption(column)}", "", 1).strip()

    def _information(self, column: Column, value: str | None) -> str:
        if value is not None:
            rows = int(column.label_counts[column.code_of[value]])
            return f"{count_of_rows(rows)} · {percent(rows / len(column.values))}"
        if reason := unusable(column, self._scheme.column(column.name).fixed):
            return self.tr("Not used: {0}").format(reason)
        return self._words.contents(column)

    def _tick(self, index: Index) -> Qt.CheckState | None:
        """No box at all for a row that is nowhere."""
        ticks = {p.required for p in self.placements_at(index) if p.position != "nowhere"}
        if len(ticks) != 1:
            return Qt.CheckState.PartiallyChecked if ticks else None
        return Qt.CheckState.Checked if ticks.pop() else Qt.CheckState.Unchecked

    def _is_muted(self, index: Index) -> bool:
        if index.column() == CONDITION:
            return self._scheme.column(self.locate(index)[0].column.name).fixed is None
        unused = all(placed.position == "nowhere" for placed in self.placements_at(index))
        return unused or index.column() == INFORMATION
