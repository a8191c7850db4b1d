"""Whether a cell is blank."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Mask
from narm_core.conditions.kind import Entry, Kind, Phrase, Slots, Stored
from narm_core.conditions.queries import PandasField, SqlField
from narm_core.table.table import MISSING_CODE, Column

if TYPE_CHECKING:
    from narm_core.conditions import Condition

_MEANS_MISSING = {"missing": True, "blank": True, "known": False}
_SLOTS = ("known", "missing")


class _Entry(Stored):
    missing: bool


class Missing(Kind, frozen=True, gc=False, tag="missing"):
    """`column is missing`, or `column is known`."""

    missing: bool = True

    needs_known: ClassVar[bool] = False

    @classmethod
    def suits(cls, column: Column) -> bool:
        return 0 < column.missing < len(column.values)

    @classmethod
    def offers(cls, column: Column) -> list["Condition"]:
        return [cls(column.name)]

    def subject(self, name: str) -> str:
        return f"whether {name} is missing"

    def slots(self, column: Column) -> Slots:
        blanks = Column(column.name, "categorical", (~column.known).astype(np.int32), _SLOTS)
        return Slots(blanks, [int(self.missing)], lambda codes: Missing(self.column, 1 in codes))

    def fits(self, column: Column) -> bool:
        return True

    @property
    def wanted_type(self) -> str:
        return "of any type"

    def meets(self, column: Column, values: NDArray[Any]) -> Mask:
        blank: Mask = np.isnan(values) if column.is_ordered else values == MISSING_CODE
        return blank if self.missing else ~blank

    def wording(self, name: str, most: int | None) -> str:
        return f"{name} is {'missing' if self.missing else 'known'}"

    @classmethod
    def parsed(cls, phrase: Phrase) -> Self | None:
        missing = _MEANS_MISSING.get(phrase.text.strip().lower())
        if missing is None or phrase.operator not in ("is", "is not"):
            return None
        return cls(phrase.column.name, missing == (phrase.operator == "is"))

    def entry(self) -> Entry:
        return {"column": self.column, "missing": self.missing}

    @classmethod
    def from_entry(cls, entry: Entry) -> Self | None:
        if "missing" not in entry:
            return None
        stored = msgspec.convert(entry, _Entry)
        return cls(stored.column, stored.missing)

    def sql(self, field: SqlField) -> str:
        return field.missing if self.missing else field.known

    def pandas(self, field: PandasField) -> str:
        return field.missing if self.missing else field.known

    def log_choices(self, column: Column, levels: int, rows: float) -> float:
        return math.log(2)
