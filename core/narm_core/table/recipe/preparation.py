"""Carries out a recipe, up to the table of every row and column.

The order is fixed, so that a recipe means the same however it was put together: tables are stacked;
the steps add their columns; and each column, as it appears, is recoded, typed, cleared of missing
values and ordered.
"""

from collections.abc import Mapping
from functools import cached_property

from narm_core.errors import InputError, suggest
from narm_core.table.conversion import blanked, converted, reordered
from narm_core.table.design.guess import chosen_design
from narm_core.table.design.model import Design, DesignChoice
from narm_core.table.formulas.interpreter import computed, needs_timeline
from narm_core.table.formulas.syntax import FormulaError
from narm_core.table.formulas.timeline import Timeline
from narm_core.table.limits import check_size
from narm_core.table.missing_codes import with_codes_restored
from narm_core.table.options import Edits, ReadOptions
from narm_core.table.recipe.counted_rows import Counting, counting, declared_counting
from narm_core.table.recipe.looking_up import Match, matching
from narm_core.table.recipe.memo import Memo
from narm_core.table.recipe.ordering import as_series, timeline_of
from narm_core.table.recipe.recoding import recoded
from narm_core.table.recipe.stacking import Stack, file_column, stacked
from narm_core.table.recipe.steps import Compute, LookUp, Split, Step
from narm_core.table.table import Column, Table
from narm_core.table.ticks import as_ticks


class Preparation:
    """Raises InputError for a recipe that does not fit. Columns go by their keys."""

    def __init__(
        self,
        name: str,
        source: Table,
        others: Mapping[str, Table],
        options: ReadOptions,
        edits: Edits,
        memo: Memo,
    ) -> None:
        self._others, self._options, self._edits, self._memo = others, options, edits, memo
        self.untouched: dict[str, Column] = {}
        """Each column as it was read or made, before it was recoded or typed."""
        self.doubts: list[FormulaError] = []
        self.matches: dict[LookUp, Match] = {}
        self._columns: dict[str, Column] = {}
        self.stack = self._stack(name, source)
        self._rows = self.stack.table.rows
        for column in self.stack.table.columns:
            self._add(column)
        early, self.along_time = _by_need_of_order(edits.steps)
        keys = [*self._columns, *(key for step in edits.steps for key in step.makes)]
        check_size(self._rows, len(keys))
        for step in early:
            self._carry_out(step)
        self._before_order = dict(self._columns)
        for step in self.along_time:
            self._carry_out(step)
        self.table = Table(tuple(self._columns[key] for key in keys))

    @cached_property
    def count(self) -> str:
        """The column that counts the rows, if one does."""
        if self._edits.count is not None:
            return self._edits.count
        return next((column.name for column in self.stack.table.columns if column.is_weight), "")

    @cached_property
    def design(self) -> Design:
        """Of all the rows and columns, so that no filter and no untick can change it."""
        choice = self._edits.design
        if choice == DesignChoice() and self.counting.cases is not None:
            return Design(self._rows, is_guess=True)  # separate cases, not copies or a series
        return self.order if self.along_time and not choice.independent else self._plain_design

    @cached_property
    def order(self) -> Design:
        """What previous and next go by."""
        table, design = self._design_table, self._plain_design
        return self._memo.get(("order", design, table.columns), lambda: as_series(table, design))

    @cached_property
    def timeline(self) -> Timeline:
        return self._memo.get(("timeline", self.order), lambda: timeline_of(self.order))

    @cached_property
    def counting(self) -> Counting:
        if not self.count:
            return Counting(None, ())
        column, name = self._column(self.count), self._edits.names.get(self.count, self.count)
        if self._edits.count is None:
            return declared_counting(column, name, len(self.table.columns))
        return counting(column, name)

    @cached_property
    def _plain_design(self) -> Design:
        table, choice = self._design_table, self._edits.design
        choice.check()
        named = table.select(filter(None, (choice.unit, choice.time))).columns
        depends_on = table.columns if choice == DesignChoice() else named
        return self._memo.get(
            (choice, depends_on, self._rows), lambda: chosen_design(table, choice)
        )

    @cached_property
    def _design_table(self) -> Table:
        """A computed column follows from others, which must not pass for a unit's likeness."""
        choice = self._edits.design
        formulas = {step.column for step in self._edits.steps if isinstance(step, Compute)}
        named = {key for key in (choice.unit, choice.time) if key}
        for key in named - self._before_order.keys():
            if any(key in step.makes for step in self._edits.steps):
                raise InputError(
                    f'Column "{key}" depends on the order of the rows, so it cannot set that order.'
                )
        unseen = (formulas | {self.count}) - named
        return Table(tuple(c for key, c in self._before_order.items() if key not in unseen))

    def _other(self, name: str) -> Table:
        if name not in self._others:
            raise InputError(f'The recipe needs the table "{name}", which is not there.')
        return self._others[name]

    def _stack(self, name: str, source: Table) -> Stack:
        edits = self._edits
        if not (edits.stacked or edits.file_column):
            return Stack(source, ())
        tables = {name: source} | {other: self._other(other) for other in edits.stacked}

        def make() -> Stack:
            table, notes = stacked(tables, self._options)
            rows = {name: part.rows for name, part in tables.items()}
            added = [file_column(edits.file_column, rows)] if edits.file_column else []
            return Stack(Table((*table.columns, *added)), notes)

        return self._memo.get((tuple(tables.items()), edits.file_column, self._options), make)

    def _add(self, column: Column) -> None:
        key, edits = column.name, self._edits
        if key in self._columns:
            raise InputError(f'Another column is already called "{key}". Choose another name.')
        restored, recodes = key in edits.restored, edits.recodes.get(key, {})
        type, missing, order = edits.types.get(key), edits.missing.get(key), edits.orders.get(key)

        def make() -> Column:
            made = with_codes_restored(column) if restored else column
            made = recoded(made, recodes) if recodes else made
            made = converted(made, type, self._options) if type else made
            made = reordered(made, order) if order else made
            return blanked(made, missing) if missing else made

        self.untouched[key] = column
        self._columns[key] = self._memo.get(
            (column, restored, tuple(recodes.items()), type, missing, order, self._options), make
        )

    def _column(self, key: str) -> Column:
        if key not in self._columns:
            raise InputError(f'The table has no column "{key}". {suggest(key, self._columns)}')
        return self._columns[key]

    def _carry_out(self, step: Step) -> None:
        if isinstance(step, Compute):
            self._compute(step)
        elif isinstance(step, LookUp):
            self._look_up(step)
        else:
            self._split(step)

    def _compute(self, step: Compute) -> None:
        inputs = tuple(self._columns.get(key) for key in step.uses)
        timeline = self.timeline if needs_timeline(step.formula) else None
        result = self._memo.get(
            (step, inputs, timeline, self._rows),
            lambda: computed(
                step.column, step.formula, self._columns, self._rows, lambda: self.timeline
            ),
        )
        self.doubts += result.doubts
        self._add(result.column)

    def _look_up(self, step: LookUp) -> None:
        other = self._other(step.table)
        if not step.by:
            raise InputError(f'Choose a column by which to find the rows of "{step.table}".')
        ours = tuple(map(self._column, step.uses))
        theirs = other.select(name for _, name in step.by).columns
        match = self.matches[step] = self._memo.get((ours, theirs), lambda: matching(ours, theirs))
        wanted = [(other.column(name), key) for name, key in step.columns]
        fetched = self._memo.get(
            (match, *wanted), lambda: [match.fetched(column, key) for column, key in wanted]
        )
        for column in fetched:
            self._add(column)

    def _split(self, step: Split) -> None:
        lists = self._column(step.column)
        for column in self._memo.get((step, lists), lambda: as_ticks(lists, step.items)):
            self._add(column)


def _by_need_of_order(steps: tuple[Step, ...]) -> tuple[list[Step], list[Step]]:
    """Those that can do without the order of the rows come first, and may help to decide it."""
    early: list[Step] = []
    late: list[Step] = []
    waiting: set[str] = set()
    for step in steps:
        needs_order = isinstance(step, Compute) and needs_timeline(step.formula)
        if needs_order or not waiting.isdisjoint(step.uses):
            late.append(step)
            waiting.update(step.makes)
        else:
            early.append(step)
    return early, late
