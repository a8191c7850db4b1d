"""The Prepare menu, and the way to each step's dialog."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from narm_core.export.files import export_table
from narm_core.table.design.model import DesignChoice
from narm_core.table.formulas.syntax import bracketed
from narm_core.table.options import Edits
from narm_core.table.recipe.preparing import free_name, with_split
from narm_core.table.recipe.replay import treated_like
from narm_core.table.recipe.reshaping import with_grouped
from narm_core.table.recipe.steps import Compute, Group, Reshape, Unpivot
from narm_ui.data.steps.computing import ComputeDialog
from narm_ui.data.steps.dialog import StepDialog
from narm_ui.data.steps.grouping import GroupDialog
from narm_ui.data.steps.lookahead import LookaheadDialog, can_look_ahead
from narm_ui.data.steps.looking_up import LookUpDialog
from narm_ui.data.steps.ordering import OrderDialog, can_order
from narm_ui.data.steps.recoding import RecodeDialog
from narm_ui.data.steps.row_meaning import RowMeaningDialog
from narm_ui.data.steps.stacking import StackDialog
from narm_ui.data.steps.unpivoting import UnpivotDialog
from narm_ui.widgets.files import ask_save_path
from narm_ui.widgets.icons import icon
from narm_ui.widgets.rule_words import count_of_rows
from narm_ui.widgets.text import without_mnemonics
from narm_ui.worker import Worker
from narm_ui.workspace import Workspace

_LONGEST_NAME = 30
_MEAN_OF = 7


def can_change(part: Edits) -> bool:
    """Whether a step has a dialog to go back to."""
    has_dialog = any(isinstance(step, Compute | Reshape) for step in part.steps)
    return bool(has_dialog or part.recodes or part.orders or part.filters) or _is_row_meaning(part)


def _is_row_meaning(part: Edits) -> bool:
    return part.count is not None or part.design != DesignChoice()


class StepMenu(QMenu):
    def __init__(self, workspace: Workspace, page: QWidget) -> None:
        super().__init__(page)
        self._workspace, self._page = workspace, page
        self.key = ""
        """The column that is selected on the page."""
        self.in_time = QMenu(self)
        self.models = QMenu(self.tr("Prepare like &another table"), self)
        self.aboutToShow.connect(self.fill)

    def fill(self) -> None:
        dataset, key = self._workspace.study.dataset, self.key
        column = dataset.full.column(key)
        name = without_mnemonics(dataset.shown_name(key)[:_LONGEST_NAME])
        is_number = column.type in ("numeric", "ordinal") or set(column.labels) == {"0", "1"}
        self.clear()
        self.addAction(icon("function"), self.tr("&Computed column…"), lambda: self.compute())
        self._fill_in_time(name, is_number=is_number)
        ahead = self.in_time.addAction(self.tr("&Happens within the next…"), self.look_ahead)
        ahead.setEnabled(can_look_ahead(column))
        self.addSeparator()
        self.addAction(self.tr("&Recode {0}…").format(name), partial(self.recode, key))
        if can_order(column):
            self.addAction(
                self.tr("&Order the values of {0}…").format(name), partial(self.order, key)
            )
        if column.type in ("categorical", "text") and key not in dataset.replaced:
            self.addAction(
                self.tr("Sp&lit the lists in {0}").format(name), partial(self.split, key)
            )
        self.addSeparator()
        self.addAction(icon("group"), self.tr("&Group rows…"), lambda: self.group())
        self.addAction(
            icon("table-pivot"), self.tr("&Turn columns into rows…"), lambda: self.unpivot()
        )
        self.addAction(icon("counter"), self.tr("Cou&nted rows…"), self.ask_count)
        self.addAction(icon("table-row-plus-after"), self.tr("&Stack files below…"), self.stack)
        look_up = self.tr("Look &up columns in another file…")
        self.addAction(icon("table-column-plus-after"), look_up, self.look_up)
        self.addSeparator()
        self._fill_models()
        self.addAction(icon("export"), self.tr("&Export the prepared table…"), self.export)

    def _fill_in_time(self, name: str, *, is_number: bool) -> None:
        menu = self.in_time
        menu.clear()
        menu.setTitle(self.tr("&Previous, next or change of {0}").format(name))
        menu.setIcon(icon("clock-outline"))
        for text, naming, formula, is_possible in (
            (self.tr("&Previous value…"), self.tr("previous {0}"), "previous({0})", True),
            (self.tr("&Next value…"), self.tr("next {0}"), "next({0})", True),
            (self.tr("&Change…"), self.tr("change in {0}"), "change({0})", is_number),
            (
                self.tr("&Moving mean…"),
                self.tr("moving mean of {0}"),
                f"moving_mean({{0}}, {_MEAN_OF})",
                is_number,
            ),
        ):
            menu.addAction(text, partial(self._derive, naming, formula)).setEnabled(is_possible)
        self.addMenu(menu)

    def _fill_models(self) -> None:
        workspace, menu = self._workspace, self.models
        menu.clear()
        for study, name in zip(workspace.studies, workspace.table_names, strict=True):
            if study is not workspace.study and study.dataset.edits != Edits():
                edit = partial(treated_like, model=study.dataset)
                menu.addAction(
                    without_mnemonics(name[:_LONGEST_NAME]),
                    partial(
                        workspace.editor.apply, edit, None, self.tr("the other table's recipe")
                    ),
                )
        if not menu.isEmpty():
            self.addMenu(menu)

    def _derive(self, naming: str, formula: str) -> None:
        dataset = self._workspace.study.dataset
        name, taken = (
            dataset.shown_name(self.key),
            list(map(dataset.shown_name, dataset.full.by_name)),
        )
        self.compute(free_name(naming.format(name), taken), formula.format(bracketed(name)))

    def _open(self, make: Callable[[Workspace, QWidget], StepDialog]) -> None:
        """On the table as it is once a name that was just typed has taken effect."""
        self._workspace.editor.when_done(lambda: make(self._workspace, self._page).open())

    def compute(self, name: str = "", formula: str = "") -> None:
        self._open(partial(ComputeDialog, name=name, formula=formula))

    def change_formula(self, key: str) -> None:
        self._open(partial(ComputeDialog, key=key))

    def recode(self, key: str) -> None:
        self._open(partial(RecodeDialog, key=key))

    def order(self, key: str) -> None:
        self._open(partial(OrderDialog, key=key))

    def split(self, key: str) -> None:
        self._workspace.editor.apply(partial(with_split, name=key), title=self.tr("the split"))

    def look_ahead(self) -> None:
        key = self.key
        self._open(
            lambda work, page: LookaheadDialog(work, page, work.study.dataset.shown_name(key))
        )

    def group(self, earlier: Group | None = None) -> None:
        self._open(partial(GroupDialog, earlier=earlier))

    def group_lines(self, order: str, item: str) -> None:
        """At once, as the notice on till lines offers."""
        edit = partial(with_grouped, by=[order], items=[item])
        self._workspace.editor.apply(edit, title=self.tr("grouping the rows"))

    def unpivot(self, earlier: Unpivot | None = None) -> None:
        self._open(partial(UnpivotDialog, earlier=earlier))

    def ask_row_meaning(self) -> None:
        self._open(RowMeaningDialog)

    def ask_count(self) -> None:
        self._open(partial(RowMeaningDialog, for_count=True))

    def stack(self) -> None:
        self._open(StackDialog)

    def look_up(self) -> None:
        self._open(LookUpDialog)

    def change(self, part: Edits) -> None:
        for step in part.steps:
            if isinstance(step, Group):
                self.group(step)
            elif isinstance(step, Unpivot):
                self.unpivot(step)
            else:
                self.change_formula(step.makes[0])
        for key in part.recodes:
            self.recode(key)
        for key in part.orders:
            self.order(key)
        if _is_row_meaning(part):
            self.ask_row_meaning()

    def export(self) -> None:
        name = self.tr("{0} prepared").format(self._workspace.study.dataset.name) + ".csv"
        filters = [self.tr("CSV") + " (*.csv)", self.tr("Excel workbook") + " (*.xlsx)"]
        ask_save_path(
            self._page,
            self.tr("Export the prepared table"),
            name,
            filters,
            lambda path: self._workspace.editor.when_done(partial(self._write, path)),
        )

    def _write(self, path: Path) -> None:
        workspace = self._workspace
        table = workspace.study.dataset.table
        sources = [path for dataset in workspace.project.datasets for path in dataset.paths]
        done = self.tr("Wrote {0} to {1}.").format(count_of_rows(table.rows), path.name)
        worker = Worker(self._page)
        worker.succeeded.connect(lambda: workspace.announced.emit(done))
        worker.ended.connect(worker.deleteLater)
        worker.start(lambda _: export_table(path, table, sources))
