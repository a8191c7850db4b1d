"""The command line's options, built from their declarations in the core."""

from argparse import Action, ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Collection
from typing import Any

from narm_core.declaring import declared
from narm_core.loading import STEPS
from narm_core.table.recipe.arguments import STEP_OPTIONS
from narm_core.templates.items import Sides
from narm_core.templates.scheme import Question, Scheme


class _InTurn(Action):
    """A step may use what an earlier one makes, so their order is kept."""

    def __call__(
        self, _: ArgumentParser, namespace: Namespace, value: Any, option: str | None = None
    ) -> None:
        setattr(namespace, STEPS, [*getattr(namespace, STEPS, ()), (self.dest, value)])


def add_options(group: _ActionsContainer, *kinds: type, without: Collection[str] = ()) -> None:
    """Values stay as typed. `filled` converts and checks them, as it does Python's."""
    for kind in kinds:
        for each in declared(kind):
            option, how = each.option, dict[str, Any]()
            if each.keyword in without:
                continue
            if each.is_switch:
                how["action"] = "store_true"
            else:
                how["metavar"] = option.placeholder or "{" + ",".join(each.choices) + "}"
                repeated = "append" if each.repeats else "store"
                how["action"] = _InTurn if kind in STEP_OPTIONS else repeated
            if option.bare is not None:
                how |= {"nargs": "?", "const": option.bare}
            text = option.help.replace("%", "%%") + " Repeatable." * each.repeats
            group.add_argument(each.flag, dest=each.keyword, default=None, help=text, **how)


def add_scheme_options(parser: ArgumentParser) -> None:
    shape = parser.add_argument_group(
        "shape of the rules",
        "An ITEM is COLUMN, COLUMN=VALUE, or a fixed condition: age>=65, age=30..65, town!=Ulm, "
        "'town in {Ulm, Kiel}', health>=Good, 'pay is missing', 'weekday of arrival=Sat,Sun'. "
        "With only one of --if and --then, the columns not named go to the other side.",
    )
    add_options(shape, Sides, Scheme)
    add_options(parser.add_argument_group("the question"), Question)
