"""The columns of one set of rows: as read, or as a step has grouped or unpivoted them."""

from collections.abc import Collection
from functools import cached_property

from narm_core.table.design.guess import chosen_design
from narm_core.table.design.model import Design, DesignChoice
from narm_core.table.formulas.timeline import Timeline
from narm_core.table.items import ItemColumn
from narm_core.table.recipe.memo import Memo
from narm_core.table.recipe.ordering import as_series, timeline_of
from narm_core.table.table import Column, Table, column_in


class Stage:
    """Preparation fills `columns`, and calls `settle` once those that can set the order are in."""

    def __init__(self, rows: int, memo: Memo, panel: DesignChoice | None = None) -> None:
        self.rows, self._memo = rows, memo
        self._panel = panel
        """What the rows are by the way they were made."""
        self.columns: dict[str, Column] = {}
        self.is_along_time = False
        """Whether a formula has used the order of these rows."""
        self._choice, self._seen = DesignChoice(), Table(())

    @property
    def table(self) -> Table:
        return Table(tuple(self.columns.values()))

    def column(self, key: str) -> Column:
        return column_in(self.columns, key)

    def settle(self, choice: DesignChoice, unseen: Collection[str]) -> None:
        """The `unseen` columns follow from others, and must not pass for a unit's likeness."""
        named = (choice.unit, choice.time)
        seen = (
            column
            for key, column in self.columns.items()
            if key in named or not (key in unseen or isinstance(column, ItemColumn))
        )
        self._choice, self._seen = choice, Table(tuple(seen))

    @cached_property
    def design(self) -> Design:
        table, choice, panel = self._seen, self._choice, self._panel
        choice.check()
        if not table.columns:
            return Design(self.rows, in_order=choice.in_order, is_guess=choice == DesignChoice())
        if choice == DesignChoice() and panel and panel.unit:
            unit, time = self.column(panel.unit), self.column(panel.time or panel.unit)
            ordered = time if time.type not in ("categorical", "text") else None
            return self._memo.get(
                ("panel", unit, time), lambda: Design(self.rows, unit, ordered, is_guess=True)
            )
        named = table.select(filter(None, (choice.unit, choice.time))).columns
        depends_on = table.columns if choice == DesignChoice() else named
        return self._memo.get((choice, depends_on, self.rows), lambda: chosen_design(table, choice))

    @cached_property
    def order(self) -> Design:
        """What previous and next go by."""
        table, design = self._seen, self.design
        return self._memo.get(("order", design, table.columns), lambda: as_series(table, design))

    @cached_property
    def timeline(self) -> Timeline:
        return self._memo.get(("timeline", self.order), lambda: timeline_of(self.order))
