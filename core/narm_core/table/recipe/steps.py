"""The steps that add columns or make other rows. Each may use the columns of those before it."""

from collections.abc import Callable
from typing import Self, TypeAlias

from msgspec import Struct, structs

from narm_core.table.formulas.syntax import columns_in, with_columns_renamed

Rename: TypeAlias = Callable[[str], str]


class _Step(Struct, frozen=True, tag_field="step", forbid_unknown_fields=True):
    """Each names the keys that it `uses` and `makes`. `using` gives it for other keys."""


class Compute(_Step, frozen=True, tag="compute"):
    column: str
    formula: str

    @property
    def uses(self) -> tuple[str, ...]:
        return columns_in(self.formula)

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.column,)

    def using(self, rename: Rename) -> Self:
        return structs.replace(self, formula=with_columns_renamed(self.formula, rename))


class LookUp(_Step, frozen=True, tag="look up"):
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

    def using(self, rename: Rename) -> Self:
        return structs.replace(self, by=tuple((rename(ours), theirs) for ours, theirs in self.by))


class Split(_Step, frozen=True, tag="split"):
    """A column of lists gives way to a tick column for each item."""

    column: str
    items: tuple[str, ...]

    @property
    def uses(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def makes(self) -> tuple[str, ...]:
        return tuple(f"{self.column}: {item}" for item in self.items)

    def using(self, rename: Rename) -> Self:
        return structs.replace(self, column=rename(self.column))


class Group(_Step, frozen=True, tag="group", omit_defaults=True):
    """One row for each order, customer or day. Columns that it does not name are used up."""

    by: tuple[str, ...]
    kept: tuple[str, ...] = ()
    """The columns that have one value in a group, such as an order's date."""
    items: tuple[str, ...] = ()
    """Each value of these columns gets a tick column."""
    summaries: tuple[Compute, ...] = ()
    listed: tuple[str, ...] = ()
    """The tick columns of the first table, which other data gets even if it lacks the item."""

    @property
    def uses(self) -> tuple[str, ...]:
        return (*self.by, *self.items, *(key for each in self.summaries for key in each.uses))

    @property
    def makes(self) -> tuple[str, ...]:
        """Only the rows can tell which further items there are: see `Preparation.made`."""
        return (*(each.column for each in self.summaries), *self.listed)

    def using(self, rename: Rename) -> Self:
        keys = {name: tuple(map(rename, getattr(self, name))) for name in ("by", "kept", "items")}
        summaries = tuple(each.using(rename) for each in self.summaries)
        return structs.replace(self, summaries=summaries, **keys)


class Unpivot(_Step, frozen=True, tag="unpivot", omit_defaults=True):
    """One row for each year or visit, in place of a column for each."""

    occasion: str
    """The new column that holds the `labels`."""
    labels: tuple[str, ...]
    measures: tuple[tuple[str, tuple[str | None, ...]], ...]
    """Each new column, with the one that it comes from at each label, if there is one."""
    unit: str
    """The column that says which rows were one."""
    makes_unit: bool = False
    """Whether that is a new column of row numbers."""

    @property
    def uses(self) -> tuple[str, ...]:
        gathered = (key for _, keys in self.measures for key in keys if key is not None)
        return (*gathered, *[self.unit] * (not self.makes_unit))

    @property
    def makes(self) -> tuple[str, ...]:
        return (*[self.unit] * self.makes_unit, self.occasion, *(key for key, _ in self.measures))

    def using(self, rename: Rename) -> Self:
        measures = tuple((new, tuple(k and rename(k) for k in old)) for new, old in self.measures)
        unit = self.unit if self.makes_unit else rename(self.unit)
        return structs.replace(self, measures=measures, unit=unit)


Reshape: TypeAlias = Group | Unpivot
Step: TypeAlias = Compute | LookUp | Split | Group | Unpivot
