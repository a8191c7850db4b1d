"""How the table of a rules file of format 1 was read, from the types that it lists."""

from collections.abc import Mapping

from narm_core.table.column_reading import ColumnReading, ColumnType
from narm_core.table.recipe.replay import Treatment


def release_1_treatment(types: Mapping[str, ColumnType]) -> Treatment:
    """Release 1 knew no ticks, and no dates such as 2024Q1: its categories are as typed.

    A date column may have been made of numbers by the user, so it is converted, not read as one.
    """
    readings = tuple(
        ColumnReading(name, type, as_typed=type == "categorical")
        for name, type in types.items()
        if type in ("categorical", "numeric")
    )
    return Treatment(types_read=dict(types), columns=readings)
