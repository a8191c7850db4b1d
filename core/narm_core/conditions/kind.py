"""What every kind of condition can do."""

from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from msgspec import Struct, structs
from numpy.typing import NDArray

from narm_core.arrays import Mask
from narm_core.errors import InputError
from narm_core.table.table import Column

Entry: TypeAlias = dict[str, Any]
"""A condition in the rules' JSON."""
Bounds: TypeAlias = tuple[float | None, float | None]


class Phrase(NamedTuple):
    """A typed condition, cut at its operator."""

    column: Column
    operator: str
    """One of =, <, <=, > and >=, however it was spelt."""
    text: str


class Kind(Struct, frozen=True, gc=False):
    """A test of one column's cell."""

    column: str

    needs_known: ClassVar[bool] = True
    """Whether a rule that holds it leaves the rows uncounted where its column is missing."""

    def fits(self, column: Column) -> bool:
        """Whether the column is of a type that it can test."""
        raise NotImplementedError

    @property
    def wanted_type(self) -> str:
        raise NotImplementedError

    def meets(self, column: Column, values: NDArray[Any]) -> Mask:
        """Which of some of the column's `values` pass."""
        raise NotImplementedError

    def wording(self, name: str) -> str:
        """As people read it, where the column is called `name`."""
        raise NotImplementedError

    def typed(self, name: str) -> str:
        """As an ITEM of the command line."""
        raise NotImplementedError

    @classmethod
    def parsed(cls, phrase: Phrase) -> "Kind | None":
        """None where the phrase is of another kind; InputError where it is a faulty one of this."""
        raise NotImplementedError

    def entry(self) -> Entry:
        raise NotImplementedError

    @classmethod
    def from_entry(cls, entry: Entry) -> Self | None:
        """None where the entry is of another kind; ValueError where it is a faulty one of this."""
        raise NotImplementedError

    def sql(self, name: str) -> str:
        raise NotImplementedError

    def pandas(self, name: str) -> str:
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

    def text(self, name: str | None = None) -> str:
        return self.wording(name or self.column)

    def renamed(self, name: str) -> Self:
        return structs.replace(self, column=name)
