"""The results, and the runs behind one row of them, for Qt's views."""

import textwrap

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPalette
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from narm_core.compare.comparison import Comparison, Series, Trial
from narm_core.compare.metrics import STATISTICS, Statistic
from narm_ui.widgets.grid import Index
from narm_ui.widgets.text import as_rich_text

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_FIGURES = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_HEADING_WIDTH = 9
_MARGIN = 7
_WIDEST_NAME = 190
_SPREAD_OPACITY = 0.65


class ResultsModel(QAbstractTableModel):
    """A row for each table and algorithm, and a column for each statistic."""

    series: tuple[Series, ...] = ()
    statistics: tuple[Statistic, ...] = ()
    _several_tables = False

    def show(self, comparison: Comparison) -> None:
        self.beginResetModel()
        self.series = comparison.series
        self.statistics = tuple(comparison.statistics(timings=True))
        # Worked out once, since a view asks for each cell many times to size its columns.
        self._cells = [
            [each.format_spread(series.spread(each.name)) for each in self.statistics]
            for series in self.series
        ]
        self._several_tables = len(comparison.plan.subjects) > 1
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.series)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.statistics)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> str | None:
        return self._cells[index.row()][index.column()] if role == _Role.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> str | None:
        if orientation == Qt.Orientation.Horizontal:
            statistic = self.statistics[section]
            text, tip = (
                "\n".join(textwrap.wrap(statistic.label, _HEADING_WIDTH, break_long_words=False)),
                statistic.help,
            )
        else:
            text, tip = self._row_title(self.series[section])
        texts: dict[int, str] = {_Role.DisplayRole: text, _Role.ToolTipRole: as_rich_text(tip)}
        return texts.get(role)

    def _row_title(self, series: Series) -> tuple[str, str]:
        title, details = series.variant.algorithm.title, series.variant.details
        # Elided here, since a header would take both lines for one and cut the second off.
        below = [
            QFontMetrics(QApplication.font()).elidedText(
                text, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME
            )
            for text in (details, series.table_name * self._several_tables)
            if text
        ]
        if series.failed:
            below.insert(0, self.tr("{} failed").format(series.failed))
        tip = self.tr("{} on {}. Finished runs: {}").format(
            series.variant.title, series.table_name, len(series.runs)
        )
        return f"{title}\n{', '.join(below)}".strip(), tip


class SpreadDelegate(QStyledItemDelegate):
    """Draws the spread under the mean, so that all the statistics fit side by side."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        QApplication.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        selected = QStyle.StateFlag.State_Selected in option.state
        role = QPalette.ColorRole.HighlightedText if selected else QPalette.ColorRole.Text
        lines = _lines(index)
        height = option.fontMetrics.height()
        line = option.rect.adjusted(0, 0, -_MARGIN, 0)
        line.moveTop(line.top() + (line.height() - height * len(lines)) // 2)
        line.setHeight(height)
        painter.save()
        painter.setPen(option.palette.color(role))
        for text in lines:
            painter.drawText(line, _FIGURES, text)
            painter.setOpacity(1 if selected else _SPREAD_OPACITY)
            line.translate(0, height)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = max(map(option.fontMetrics.horizontalAdvance, _lines(index)))
        return QSize(width + 2 * _MARGIN, 2 * option.fontMetrics.height() + _MARGIN)


def _lines(index: Index) -> list[str]:
    return str(index.data()).replace(" ±", "\n±").splitlines()


class RunsModel(QAbstractTableModel):
    """Each seed of one row of the results, with its value of one statistic."""

    trials: tuple[Trial, ...] = ()
    _statistic = STATISTICS["rules"]

    def show(self, series: Series, statistic: Statistic) -> None:
        self.beginResetModel()
        self.trials, self._statistic = series.trials, statistic
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.trials)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 2

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        trial = self.trials[index.row()]
        if role == _Role.TextAlignmentRole:
            return _FIGURES
        if role == _Role.ToolTipRole and trial.error:
            return as_rich_text(trial.error)
        if role != _Role.DisplayRole:
            return None
        if index.column() == 0:
            return str(trial.seed)
        if trial.run is None:
            return self.tr("failed")
        return self._statistic.format(trial.value(self._statistic.name))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> str | None:
        if orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            return self._statistic.label if section else self.tr("Seed")
        return None
