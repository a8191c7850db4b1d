"""What every kind of condition can do."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias, cast

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from narm_core.arrays import Codes, Mask
from narm_core.conditions.queries import PandasField, SqlField
from narm_core.errors import InputError
from narm_core.table.table import MISSING_CODE, Column

if TYPE_CHECKING:
    from narm_core.conditions import Condition

Entry: TypeAlias = dict[str, Any]
"""A condition in the rules' JSON."""
Bounds: TypeAlias = tuple[float | None, float | None]

_LONGEST_TITLE = 60


class Phrase(NamedTuple):
    """A typed condition, cut at its operator."""

    column: Column
    operator: str
    """One of =, !=, <, <=, >, >=, "is" and "is not", however it was spelt."""
    text: str
    part: str = ""
    """The `hour` of `hour of arrival`."""


class Slots(NamedTuple):
    """A condition as a choice among a few values."""

    column: Column
    """Each row's slot, as a categorical or ordinal column."""
    chosen: Sequence[int]
    condition: Callable[[Sequence[int]], "Condition"]
    """The condition for another choice, of at least one slot."""


class Stored(Struct, forbid_unknown_fields=True):
    """The keys of an entry. One that is not known might change its meaning, so it is refused."""

    column: str


class Kind(Struct, frozen=True, gc=False):
    """A test of one column's cell."""

    column: str

    needs_known: ClassVar[bool] = True
    """Whether a rule that holds it leaves the rows uncounted where its column is missing."""

    @classmethod
    def suits(cls, column: Column) -> bool:
        """Whether a condition of this kind can tell some of the column's rows from the others."""
        raise NotImplementedError

    @classmethod
    def offers(cls, column: Column) -> list["Condition"]:
        """A condition to start editing from, for each thing that it can test of the column."""
        return []

    def subject(self, name: str) -> str:
        """What it tests of the column called `name`."""
        return name

    def slots(self, column: Column) -> "Slots | None":
        """How it is edited by ticking. A kind without slots has `bounds`, which are dragged."""
        return None

    def fits(self, column: Column) -> bool:
        """Whether the column is of a type that it can test."""
        raise NotImplementedError

    @property
    def wanted_type(self) -> str:
        raise NotImplementedError

    def meets(self, column: Column, values: NDArray[Any]) -> Mask:
        """Which of some of the column's `values` pass."""
        raise NotImplementedError

    def wording(self, name: str, most: int | None) -> str:
        """As people read it, with `name` for the column and at most so many values spelt out."""
        raise NotImplementedError

    def typed(self, name: str) -> str:
        """As an ITEM of the command line."""
        return self.wording(name, None)

    @classmethod
    def parsed(cls, phrase: Phrase) -> "Condition | None":
        """None where the phrase is of another kind; InputError where it is a faulty one of this."""
        raise NotImplementedError

    def entry(self) -> Entry:
        raise NotImplementedError

    @classmethod
    def from_entry(cls, entry: Entry) -> Self | None:
        """None where the entry is of another kind; ValueError where it is a faulty one of this."""
        raise NotImplementedError

    def sql(self, field: SqlField) -> str:
        raise NotImplementedError

    def pandas(self, field: PandasField) -> str:
        raise NotImplementedError

    def log_choices(self, column: Column, levels: int, rows: float) -> float:
        """The log of the number of choices that a search had for it, for the correction of p.

        `levels` is the number of the column's values that were open, and it splits at most `rows`
        rows. Over all the conditions of a kind on one column, 1 / choices adds up to at most 1.
        """
        raise NotImplementedError

    @property
    def bounds(self) -> Bounds | None:
        """Its ends, if it is one closed stretch of a numeric or date column."""
        return None

    @property
    def labels(self) -> tuple[str, ...]:
        """The values that meet it, if it names values of a categorical column."""
        return ()

    def worded_for(self, column: Column) -> "Condition":
        """The same test, in words that are true of a column which may hold other values."""
        return cast("Condition", self)

    def implies(self, other: "Kind") -> bool:
        """Whether every cell that meets it meets the other too."""
        return self == other

    def check(self, column: Column) -> None:
        if not self.fits(column):
            raise InputError(
                f'Column "{column.name}" is {column.type} in this table, but the rule needs it to '
                f"be {self.wanted_type}. Change the column's type."
            )

    def rows(self, column: Column) -> Mask:
        return self.meets(column, column.values)

    def levels(self, column: Column) -> Codes:
        """For each row, 1 where it is met, 0 where not, and -1 where the row is not counted."""
        levels = self.rows(column).astype(np.int32)
        if self.needs_known:
            levels[~column.known] = MISSING_CODE
        return levels

    def text(self, name: str | None = None, most: int | None = None) -> str:
        return self.wording(name or self.column, most)

    def shown(self, column: Column, most: int | None = None) -> str:
        """For a reader: with the column's variable label, and true to its present values."""
        return self.worded_for(column).wording(caption(column), most)

    def renamed(self, name: str) -> Self:
        return structs.replace(self, column=name)


def caption(column: Column) -> str:
    """The name, and the start of its variable label. Labels repeat, so the name stays."""
    title = " ".join(column.title.split())
    if title.casefold() in ("", column.name.casefold()):
        return column.name
    if len(title) > _LONGEST_TITLE:
        title = title[: _LONGEST_TITLE - 1].rstrip() + "…"
    return f"{column.name} ({title})"
