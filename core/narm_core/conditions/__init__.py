"""The kinds of condition. Each is one class, and `Condition` lists them all."""

from typing import TypeAlias, get_args

from narm_core.conditions.date_part import DatePart
from narm_core.conditions.interval import Interval
from narm_core.conditions.missing import Missing
from narm_core.conditions.values import Item, OrdinalRange, ValueSet, among
from narm_core.table.table import Column

__all__ = [
    "KINDS",
    "Condition",
    "DatePart",
    "Interval",
    "Item",
    "Missing",
    "OrdinalRange",
    "ValueSet",
    "among",
    "kinds_for",
    "offers_for",
    "searched_kinds",
]

Condition: TypeAlias = DatePart | Missing | Interval | OrdinalRange | ValueSet | Item
KINDS: tuple[type[Condition], ...] = get_args(Condition)
"""Text and JSON are offered to the kinds in this order."""


def kinds_for(column: Column) -> list[type[Condition]]:
    """The kinds that can tell some of the column's rows from the others."""
    return [kind for kind in KINDS if kind.suits(column)]


def searched_kinds(column: Column) -> int:
    """How many kinds a search chooses among. Ordered values have the same choices as numbers."""
    kinds = kinds_for(column)
    return 1 + (Missing in kinds) if column.type == "ordinal" else max(1, len(kinds))


def offers_for(column: Column) -> list[Condition]:
    """A condition for each thing that can be tested of the column, the plainest first."""
    offers = (offer for kind in kinds_for(column) for offer in kind.offers(column))
    return sorted(offers, key=lambda c: (not c.needs_known, c.subject(c.column) != c.column))
