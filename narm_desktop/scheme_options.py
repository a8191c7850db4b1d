"""The options that say what may go on each side of a rule."""

import argparse

from msgspec import structs

from narm_core.table.table import Table
from narm_core.templates.items import scheme_from_items
from narm_core.templates.question import question_from
from narm_core.templates.scheme import Scheme


def add_scheme_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "shape of the rules",
        "An ITEM is COLUMN, COLUMN=VALUE, or a fixed condition: age>=65, age=30..65, town!=Ulm, "
        "'town in {Ulm, Kiel}', health>=Good, 'pay is missing', 'weekday of arrival=Sat,Sun'. "
        "With only one of --if and --then, the columns not named go to the other side.",
    )
    for option, name, purpose in (
        ("--if", "if_items", "may be a condition"),
        ("--then", "then_items", "may be a conclusion"),
        ("--require", "required", "is in every rule"),
    ):
        group.add_argument(
            option, dest=name, action="append", default=[], metavar="ITEM", help=purpose
        )
    group.add_argument("--max-left", type=int, metavar="N", help="most conditions in If")
    group.add_argument("--max-right", type=int, metavar="N", help="most conditions in Then")
    question = parser.add_argument_group("the question")
    question.add_argument(
        "--adjust",
        action="append",
        default=[],
        metavar="COLUMN",
        help="list only what holds among rows alike in this column; may be repeated",
    )
    question.add_argument(
        "--compare",
        metavar="COLUMN[=VALUE]",
        help="find where this two-valued column's link with Then differs; VALUE is the treatment",
    )
    question.add_argument(
        "--toward", choices=("high", "low"), help="explain only that end of a numeric Then"
    )


def scheme_from_options(
    table: Table, options: argparse.Namespace, base: Scheme | None = None
) -> Scheme:
    """Options that are given take the place of those parts of `base`."""
    base = base or Scheme()
    items = (options.if_items, options.then_items, options.required)
    asked = (options.adjust, options.compare, options.toward)
    return structs.replace(
        scheme_from_items(table, *items) if any(items) else base,
        max_left=base.max_left if options.max_left is None else options.max_left,
        max_right=base.max_right if options.max_right is None else options.max_right,
        question=question_from(table, *asked) if any(asked) else base.question,
    )
