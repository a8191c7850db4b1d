"""An open table: what was read, how, and the recipe that the user has prepared it by."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from narm_core.arrays import Ints, Mask
from narm_core.errors import InputError, suggest
from narm_core.table.calendar_ties import calendar_ties
from narm_core.table.design.guess import design_of
from narm_core.table.design.identifiers import numbers_the_rows
from narm_core.table.design.model import Design
from narm_core.table.items import ItemColumn
from narm_core.table.notices import Notice, notices_for
from narm_core.table.options import Edits, ReadOptions, RowFilter
from narm_core.table.recipe.counted_rows import check_cases
from narm_core.table.recipe.filtering import check_any_pass, passing_all
from narm_core.table.recipe.memo import Memo
from narm_core.table.recipe.ordering import order_note
from narm_core.table.recipe.preparation import Preparation
from narm_core.table.recipe.steps import Compute, Group, Reshape, Split
from narm_core.table.recipe.ties import ties
from narm_core.table.recipe.till_lines import till_notice
from narm_core.table.table import Column, Table
from narm_core.table.value_notices import reading_notices


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows of `full` that are mined, each as often as it has cases. Known by its identity."""

    places: Ints


@dataclass(frozen=True, eq=False)
class Dataset:
    """Immutable: an edit (see `editing`) gives a new Dataset that shares `source`.

    The recipe is always applied to `source`, so each of its steps can be taken back without loss.
    It knows a column by its key: the name that it was read or made with, whatever it is called now.
    """

    name: str
    source: Table
    """The table as read, before any edit."""
    path: str = ""
    """The file it was read from; "sample:iris" for a sample; else empty."""
    options: ReadOptions = field(default_factory=ReadOptions)
    edits: Edits = field(default_factory=Edits)
    credit: str = ""
    notes: tuple[str, ...] = ()
    """Sentences on how the file was read, such as which lines were skipped."""
    others: tuple["Dataset", ...] = ()
    """The files that the recipe stacks or looks columns up in, as read. Their names differ."""
    rows_aside: tuple[int, ...] = ()
    """The numbers of the file's rows that are no cases, from 1 below the column names."""
    unmet: tuple[RowFilter, ...] = ()
    """Filters of another table's recipe that were not taken over, since no row here passes."""
    memo: Memo = field(default_factory=Memo, repr=False, compare=False)

    @cached_property
    def preparation(self) -> Preparation:
        others = {other.name: other.source for other in self.others}
        return Preparation(self.name, self.source, others, self.options, self.edits, self.memo)

    @cached_property
    def full(self) -> Table:
        """Every row, and every column under its key, with the user's values and types."""
        edits = self.edits
        for named in (
            *(self.options.categorical, edits.types, edits.missing, edits.restored),
            *(edits.recodes, edits.orders, edits.left_out, edits.names),
            [row_filter.column for row_filter in edits.filters],
        ):
            for key in named:
                self.column(key)  # refuses a name that the table lacks
        return self.preparation.table

    def column(self, key: str) -> Column:
        """One of `full`, or one that is used up, with the rows that it had then."""
        return self.preparation.column(key)

    @cached_property
    def used_up(self) -> tuple[str, ...]:
        """The keys that `full` lacks, since rows were grouped or columns turned into rows."""
        return tuple(key for key in self.preparation.columns if key not in self.full.by_name)

    @property
    def is_reshaped(self) -> bool:
        """Whether `full` has other rows than were read."""
        return any(isinstance(step, Reshape) for step in self.edits.steps)

    @cached_property
    def last_filters(self) -> tuple[RowFilter, ...]:
        """Those that act on `full`. One on a used-up column has acted before that was used up."""
        return tuple(kept for kept in self.edits.filters if kept.column in self.full.by_name)

    @cached_property
    def kept_rows(self) -> Mask:
        """Which rows of `full` pass the filters."""
        return passing_all(self.full.by_name, self.last_filters, self.full.rows)

    @cached_property
    def replaced(self) -> frozenset[str]:
        """The keys that are not mined since a step has used them up: a count, or a split list."""
        lists = [step.column for step in self.edits.steps if isinstance(step, Split)]
        return frozenset([self.preparation.count, *lists]) - {"", self.preparation.weight}

    @cached_property
    def table(self) -> Table:
        """The table to mine. Raises InputError if the edits leave nothing of it."""
        unused = self.replaced.union(self.edits.left_out)
        columns = [column for column in self.full.columns if column.name not in unused]
        if unused and not columns:
            raise InputError("Every column is left out. Keep at least one.")
        if self.last_filters:
            check_any_pass(self.kept_rows)
        self._check_shown_names()
        tied = {
            key: partners & self.full.by_name.keys()
            for key, partners in ties(self.formulas).items()
        }
        design, rows = self.preparation.design, self._mined_rows(len(columns))
        if left_out := tuple(c for c in self.full.columns if c.name in self.edits.left_out):
            others = tuple(self._shown(column, set()) for column in left_out)
            design = self.memo.get((design, others), partial(replace, design, left_out=others))
        if rows is not None:
            numbers = tuple(self.shown_name(c.name) for c in columns if self._numbers_the_rows(c))
            columns = [self.memo.get((c, rows), partial(c.take, rows.places)) for c in columns]
            take = partial(design.take, rows.places, numbers)
            design = self.memo.get((design, rows, numbers), take)
        for key, family in calendar_ties(_without_items(columns)).items():
            tied[key] = tied.get(key, set()) | family
        shown = tuple(self._shown(column, tied.get(column.name, set())) for column in columns)
        return Table(shown, self._as_shown(design), self.preparation.counting.notes)

    @cached_property
    def formulas(self) -> dict[str, str]:
        """By key, those of computed columns and of the summaries of groups."""
        return {
            each.column: each.formula
            for step in self.edits.steps
            for each in (step.summaries if isinstance(step, Group) else [step])
            if isinstance(each, Compute)
        }

    @property
    def design(self) -> Design:
        """Of the rows that are mined."""
        return design_of(self.table)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """About `table`: they use its column names and row numbers."""
        edits = self.edits
        chosen = [*edits.types, *edits.orders, *self.options.categorical]
        # What is odd in a computed column is better mended in its inputs.
        formulas = set(map(self.shown_name, self.formulas))
        table = _without_items(c for c in self.table.columns if c.name not in formulas)
        restored = set(map(self.shown_name, edits.restored))
        lines = None if self.is_reshaped or self.preparation.count else till_notice(table)
        found = notices_for(table, [self.shown_name(name) for name in chosen])
        as_read = {self.shown_name(key): c for key, c in self.preparation.untouched.items()}
        as_read = {name: column for name, column in as_read.items() if name in table.by_name}
        answered = set(self.options.not_missing)

        def is_settled(notice: Notice) -> bool:
            are_values = notice.column in restored or answered.issuperset(notice.tokens or [""])
            return notice.kind in ("missing code", "maybe missing") and are_values

        every = filter(None, [lines, *found, *reading_notices(as_read, self.options, restored)])
        return tuple(notice for notice in every if not is_settled(notice))

    @cached_property
    def remarks(self) -> tuple[str, ...]:
        """Sentences on what the steps met with, such as keys that have no match."""
        preparation = self.preparation
        remarks = [*preparation.stack.notes, *preparation.notes]
        for step, match in preparation.matches.items():
            remarks += match.report(step.table)
        for stage in dict.fromkeys(preparation.stage_of.values()):
            if stage.is_along_time:
                remarks.append(order_note(self._as_shown(stage.order), stage.timeline))
        return (*remarks, *map(str, self.doubts))

    @cached_property
    def doubts(self) -> tuple[InputError, ...]:
        """Values that the recipe names and the table lacks. Only on other data is that no error."""
        return (*self.preparation.doubts, *map(InputError, self._absent_filter_values()))

    def shown_name(self, source_name: str) -> str:
        return self.edits.names.get(source_name, source_name)

    def source_name(self, shown_name: str) -> str:
        renamed = (old for old, new in self.edits.names.items() if new == shown_name)
        return next((key for key in renamed if key in self.full.by_name), shown_name)

    def other(self, name: str) -> "Dataset":
        return next(other for other in self.others if other.name == name)

    @property
    def paths(self) -> list[str]:
        """Every file that it was made of."""
        return [dataset.path for dataset in (self, *self.others) if dataset.path]

    def _mined_rows(self, columns: int) -> _Rows | None:
        """None for all of them."""
        filters, key, cases = (
            self.last_filters,
            self.preparation.count,
            self.preparation.counting.cases,
        )
        if cases is not None:
            check_cases(int(cases[self.kept_rows].sum()), columns, self.shown_name(key))
        elif not filters:
            return None
        deciding = self.full.select(filter(None, [key, *(kept.column for kept in filters)]))
        times = self.kept_rows if cases is None else cases * self.kept_rows
        return self.memo.get(
            (filters, key, deciding.columns), lambda: _Rows(np.repeat(np.arange(len(times)), times))
        )

    def _shown(self, column: Column, tied: set[str]) -> Column:
        name = self.shown_name(column.name)
        partners = frozenset(map(self.shown_name, column.tied | tied))
        is_weight = column.name == self.preparation.weight
        if (name, partners, is_weight) == (column.name, column.tied, column.is_weight):
            return column
        shown = partial(replace, column, name=name, tied=partners, is_weight=is_weight)
        return self.memo.get((column, name, partners, is_weight), shown)

    def _numbers_the_rows(self, column: Column) -> bool:
        return self.memo.get(("numbers the rows", column), partial(numbers_the_rows, column))

    def _as_shown(self, design: Design) -> Design:
        unit, time = (c and self._shown(c, set()) for c in (design.unit, design.time))
        calendar = tuple(map(self.shown_name, design.calendar))
        if (unit, time, calendar) == (design.unit, design.time, design.calendar):
            return design
        return self.memo.get(
            (design, unit, time, calendar),
            lambda: replace(design, unit=unit, time=time, calendar=calendar),
        )

    def _absent_filter_values(self) -> Iterator[str]:
        for row_filter in self.edits.filters:
            column = self.column(row_filter.column)
            for value in row_filter.values:
                if value not in column.code_of:
                    yield (
                        f'Column "{column.name}" has no value "{value}" to filter by. '
                        f"{suggest(value, column.labels)}"
                    )

    def _check_shown_names(self) -> None:
        for name, count in Counter(map(self.shown_name, self.full.by_name)).items():
            if not name.strip():
                raise InputError("A column needs a name. Type at least one character.")
            if count > 1:
                raise InputError(f'Another column is already called "{name}". Choose another name.')


def _without_items(columns: Iterable[Column]) -> Table:
    return Table(tuple(column for column in columns if not isinstance(column, ItemColumn)))


def told_apart(datasets: Sequence[Dataset]) -> list[str]:
    """Their names, numbered where several share one."""
    names = [dataset.name for dataset in datasets]
    return [
        f"{name} ({names[:place].count(name) + 1})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
