"""The kinds of condition. Each is one class, and `Condition` lists them all."""

from typing import TypeAlias, get_args

from narm_core.conditions.interval import Interval
from narm_core.conditions.item import Item

__all__ = ["KINDS", "Condition", "Interval", "Item"]

Condition: TypeAlias = Item | Interval
KINDS: tuple[type[Condition], ...] = get_args(Condition)
"""Text and JSON are offered to the kinds in this order."""
