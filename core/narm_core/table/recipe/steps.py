"""The steps that add columns. Each may use the columns of the steps before it."""

from typing import TypeAlias

from msgspec import Struct

from narm_core.table.formulas.syntax import columns_in


class Compute(Struct, frozen=True, tag="compute", tag_field="step", forbid_unknown_fields=True):
    column: str
    formula: str

    @property
    def uses(self) -> tuple[str, ...]:
        return columns_in(self.formula)

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.column,)


class LookUp(Struct, frozen=True, tag="look up", tag_field="step", forbid_unknown_fields=True):
    table: str
    """The name of one of the Dataset's other tables."""
    by: tuple[tuple[str, str], ...]
    """The columns of the key: each here, and in the other table."""
    columns: tuple[tuple[str, str], ...]
    """The columns to fetch: each in the other table, and here."""

    @property
    def uses(self) -> tuple[str, ...]:
        return tuple(ours for ours, _ in self.by)

    @property
    def makes(self) -> tuple[str, ...]:
        return tuple(ours for _, ours in self.columns)


class Split(Struct, frozen=True, tag="split", tag_field="step", forbid_unknown_fields=True):
    """A column of lists gives way to a tick column for each item."""

    column: str
    items: tuple[str, ...]

    @property
    def uses(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def makes(self) -> tuple[str, ...]:
        return tuple(f"{self.column}: {item}" for item in self.items)


Step: TypeAlias = Compute | LookUp | Split
