"""The command-line options that prepare a table, and say what its rows are."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from narm_core.errors import InputError
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.recipe_arguments import (
    ComputeOption,
    LookUpOption,
    RecipeOptions,
    SplitOption,
)
from narm_core.table.table import COLUMN_TYPES

_ADJUSTMENTS = (
    ("--type", "COLUMN=TYPE", f"change a column's type to one of: {', '.join(COLUMN_TYPES)}"),
    ("--missing-in", "COLUMN=TOKEN", "treat a value as missing in one column"),
    ("--restore", "COLUMN", "keep the numbers that were taken for missing codes"),
    ("--recode", "COLUMN=OLD=>NEW", "merge, rename or label a value, or give a word its number"),
    ("--order", "COLUMN=VALUE", "make a column ordinal; once for each value, from low to high"),
    ("--leave-out", "COLUMN", "do not mine a column"),
    ("--filter", "COLUMN=VALUES", "keep the rows with a value (sex=F) or in a range (age=18..64)"),
    ("--rename", "COLUMN=NAME", "rename a column; the other options here use its first name"),
)
_STEPS = (
    ("--compute", "NAME=FORMULA", 'add a column: "bmi=[kg] / [m]^2", "later=next([rain])"'),
    ("--split", "COLUMN", "turn a column of lists into a tick column for each item"),
    ("--look-up", "FILE", "add the columns of another table, from its row with the same key"),
    ("--by", "COLUMN[=ITS_COLUMN]", "after --look-up: a column of the key"),
    ("--take", "ITS_COLUMN[=NAME]", "after --look-up: a column to add; by default, all"),
    ("--look-up-with", "OPTION=VALUE", "after --look-up: how to read that file, such as sheet=2"),
)


class _InTurn(Action):
    """A step may use what an earlier one makes, so their order is kept."""

    def __call__(
        self, _: ArgumentParser, namespace: Namespace, value: Any, option: str | None = None
    ) -> None:
        namespace.steps = [*namespace.steps, (self.option_strings[0], value)]


def add_recipe_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("preparing", "All but the last two can be repeated.")
    for option, metavar, text in _ADJUSTMENTS:
        group.add_argument(option, metavar=metavar, action="append", default=[], help=text)
    for option, metavar, text in _STEPS:
        group.add_argument(
            option, metavar=metavar, action=_InTurn, dest="steps", default=[], help=text
        )
    group.add_argument("--count", metavar="COLUMN", help="each row stands for that many rows")
    group.add_argument(
        "--file-column", metavar="NAME", default="", help="add a column with each row's file"
    )
    rows = parser.add_argument_group(
        "rows", "With none of these, it is worked out from the values."
    )
    rows.add_argument(
        "--unit", metavar="COLUMN", help="rows with the same value are about one patient or machine"
    )
    rows.add_argument("--time", metavar="COLUMN", help="the rows are a series by this column")
    rows.add_argument(
        "--in-order", action="store_true", help="the rows are a series in the order of the file"
    )
    rows.add_argument("--independent", action="store_true", help="neither units nor a series")


def recipe_options(
    namespace: Namespace, read: Callable[[str, Sequence[str]], Dataset]
) -> RecipeOptions:
    """`read` opens a file to look columns up in, with the values of --look-up-with."""
    given: list[tuple[str, str, dict[str, list[str]]]] = []
    for option, value in namespace.steps:
        if option in ("--compute", "--split", "--look-up"):
            given.append((option, value, {"--by": [], "--take": [], "--look-up-with": []}))
        elif look_ups := [details for kind, _, details in given if kind == "--look-up"]:
            look_ups[-1][option].append(value)
        else:
            raise InputError(f"{option} belongs after --look-up FILE.")
    steps: list[ComputeOption | SplitOption | LookUpOption] = []
    for option, value, details in given:
        if option == "--look-up":
            file = read(value, details["--look-up-with"])
            steps.append(LookUpOption(file, details["--by"], details["--take"]))
        else:
            steps.append(ComputeOption(value) if option == "--compute" else SplitOption(value))
    design = DesignChoice(namespace.unit, namespace.time, namespace.in_order, namespace.independent)
    design.check()
    typed: dict[str, Any] = {
        each.name: getattr(namespace, each.name, None) for each in fields(RecipeOptions)
    }
    typed.update(steps=steps, design=design)
    return RecipeOptions(**typed)
