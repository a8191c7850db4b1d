"""One shape of rule, whose bounds are still to be found."""

from typing import NamedTuple

from narm_core.conditions import Condition


class Template(NamedTuple):
    """Items are complete conditions: a categorical value, or an interval fixed by the user."""

    left_items: tuple[Condition, ...]
    left_columns: tuple[str, ...]
    right_items: tuple[Condition, ...]
    right_columns: tuple[str, ...]
