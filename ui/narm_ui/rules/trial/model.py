"""Rules with their measures on two tables, side by side."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from narm_core.inference.wording import explanation
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Rule
from narm_core.table.table import Table
from narm_ui.widgets.grid import ROOT, Index
from narm_ui.widgets.rule_words import side_lines, true_for, verdict_icon, verdict_name
from narm_ui.widgets.text import as_rich_text

Role = Qt.ItemDataRole
_COMPARED = ("confidence", "support", "lift")
_COLUMNS = (
    ("if", False),
    ("then", False),
    *((name, is_new) for name in _COMPARED for is_new in (False, True)),
    ("verdict", True),
)


class TrialModel(QAbstractTableModel):
    def __init__(self, parent: QObject, table: Table) -> None:
        """`table` lends its variable labels."""
        super().__init__(parent)
        self._table = table
        self.before: Sequence[Rule] = ()
        self.after: Sequence[Rule] = ()

    def set_rules(self, before: Sequence[Rule], after: Sequence[Rule]) -> None:
        self.beginResetModel()
        self.before, self.after = before, after
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.after)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        name, is_new = _COLUMNS[section]
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter if name == "verdict" else _alignment(name)
        if role == Role.ToolTipRole and name in MEASURES:
            return as_rich_text(MEASURES[name].help)
        if role != Role.DisplayRole:
            return None
        if name in ("if", "then"):
            return self.tr("If") if name == "if" else self.tr("Then")
        title = MEASURES[name].label if name in MEASURES else self.tr("Verdict")
        return (self.tr("{}\nnew") if is_new else self.tr("{}\nold")).format(title)

    def data(self, index: Index, role: int = 0) -> Any:
        name, is_new = _COLUMNS[index.column()]
        rule = (self.after if is_new else self.before)[index.row()]
        if role == Role.TextAlignmentRole:
            return _alignment(name)
        if name == "verdict":
            return _verdict_data(rule, role)
        if role != Role.DisplayRole:
            return None
        if name not in MEASURES:
            return side_lines(rule.antecedent if name == "if" else rule.consequent, self._table)
        text = MEASURES[name].format(MEASURES[name].of(rule.counts))
        return f"{text}\n{true_for(rule.counts)}" if name == "confidence" else text


def _verdict_data(rule: Rule, role: int) -> Any:
    if (evidence := rule.evidence) is None:
        return None
    match role:
        case Role.DisplayRole:
            return verdict_name(evidence.verdict)
        case Role.DecorationRole:
            return verdict_icon(evidence.verdict)
        case Role.ToolTipRole:
            return as_rich_text(explanation(rule))
    return None


def _alignment(name: str) -> Qt.AlignmentFlag:
    across = Qt.AlignmentFlag.AlignRight if name in MEASURES else Qt.AlignmentFlag.AlignLeft
    return across | Qt.AlignmentFlag.AlignVCenter
