"""A scheme from the items of --if, --then and --require, and those options from a scheme."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Annotated

from msgspec import structs

from narm_core.conditions import Condition, Item, among
from narm_core.conditions.interval import checked_interval
from narm_core.conditions.parsing import named_column, parse_conditions
from narm_core.declaring import Given, Option, arguments, as_words, filled
from narm_core.errors import InputError
from narm_core.rules.text import condition_text
from narm_core.table.design.guess import design_of
from narm_core.table.design.identifiers import numbering_columns
from narm_core.table.table import Column, Table
from narm_core.templates.grammar import Named, item_text, parse_item
from narm_core.templates.question import question_arguments, question_from
from narm_core.templates.scheme import ColumnScheme, Placement, Position, Scheme
from narm_core.templates.space import Role, build_space, unusable

_POSITIONS: dict[tuple[bool, bool], Position] = {
    (True, True): "both",
    (True, False): "left",
    (False, True): "right",
    (False, False): "nowhere",
}


@dataclass(frozen=True)
class Sides:
    left: Annotated[Sequence[str], Option("ITEM", "May be a condition.", "if")] = ()
    right: Annotated[
        Sequence[str],
        Option("ITEM", 'May be a conclusion. All of "a>=1 and b=no" must be.', "then"),
    ] = ()
    require: Annotated[Sequence[str], Option("ITEM", "Is in every rule.")] = ()


def scheme_from(table: Table, given: Given, base: Scheme) -> Scheme:
    """The options that are given take the place of those parts of `base`."""
    if (sides := filled(Sides(), given)) != Sides():
        placed = scheme_from_items(table, sides.left, sides.right, sides.require)
        base = structs.replace(base, columns=placed.columns, others=placed.others)
    return structs.replace(filled(base, given), question=question_from(table, given, base.question))


@dataclass
class _Mentions:
    """The values of one column that each option names. None stands for the whole column."""

    left: set[str | None] = field(default_factory=set)
    right: set[str | None] = field(default_factory=set)
    required: set[str | None] = field(default_factory=set)
    fixed: Condition | None = None

    def placement(self, value: str | None, unplaced: Position) -> Placement:
        left, right, required = (
            None in named or value in named for named in (self.left, self.right, self.required)
        )
        position = _POSITIONS[left, right]
        if not self.left and not self.right:
            position = unplaced
        elif position == "nowhere" and value is not None and value in self.required:
            position = _POSITIONS[bool(self.left), bool(self.right)]
        return Placement(position, required and position != "nowhere")

    def entry(self, others: Position) -> ColumnScheme:
        unplaced: Position = "both" if others == "nowhere" else others
        whole = self.placement(None, unplaced)
        named = sorted(v for v in self.left | self.right | self.required if v is not None)
        if named and self.fixed is not None:
            raise _two_conditions(self.fixed, Item(self.fixed.column, named[0]))
        values = {value: self.placement(value, unplaced) for value in named}
        return ColumnScheme(whole, {v: p for v, p in values.items() if p != whole}, self.fixed)


def scheme_from_items(
    table: Table, if_items: Sequence[str], then_items: Sequence[str], required: Sequence[str] = ()
) -> Scheme:
    """The columns that are not named go to each side for which nothing is named."""
    mentions: dict[str, _Mentions] = defaultdict(_Mentions)
    limits = [_limits(table, text) for text in then_items]
    then_items = [limit for each in limits for limit in each]
    required = [*required, *(limit for each in limits if each[1:] for limit in each)]
    for option, texts in (("left", if_items), ("right", then_items), ("required", required)):
        for text in texts:
            named = parse_item(table, text)
            mentioned = mentions[named.column]
            getattr(mentioned, option).add(named.value)
            if named.fixed is not None:
                mentioned.fixed = _joined(table.column(named.column), mentioned.fixed, named.fixed)
    others = _POSITIONS[not if_items, not then_items]
    return Scheme({name: mentioned.entry(others) for name, mentioned in mentions.items()}, others)


def _limits(table: Table, text: str) -> list[str]:
    """The items of a target such as `strength>=45 and defect=no`; any other is left whole."""
    if named_column(table, text) is not None:
        return [text]
    conditions = parse_conditions(table, text)
    return [c.typed(c.column) for c in conditions] if conditions[1:] else [text]


def _joined(column: Column, earlier: Condition | None, later: Condition) -> Condition:
    """`age>=30` and `age<=65` make one interval; `town!=Ulm` and `town!=Kiel` one set."""
    if earlier is None or earlier == later:
        return later
    if shared := set(earlier.labels) & set(later.labels):
        return among(column, shared)
    for lower, upper in permutations((earlier.bounds, later.bounds)):
        if lower and upper and lower[1] is None and upper[0] is None:
            return checked_interval(column, lower[0], upper[1])
    raise _two_conditions(earlier, later)


def _two_conditions(one: Condition, other: Condition) -> InputError:
    return InputError(
        f'Column "{one.column}" can have one fixed condition, but it was given '
        f"{condition_text(one)} and {condition_text(other)}. Keep one of them."
    )


def scheme_arguments(table: Table, scheme: Scheme) -> list[str]:
    """The options of `narm mine` that allow exactly the rules that the scheme allows."""
    roles = build_space(table, scheme).roles
    left = [named for role in roles for named in _named(role, role.left.tolist())]
    right = [named for role in roles for named in _named(role, role.right.tolist())]
    required = [
        named
        for role in roles
        if role.required
        for named in _named(role, (role.left | role.right).tolist())
    ]
    # A column that numbers the rows is left out unasked, too.
    numbering = set(numbering_columns(table, design_of(table))) - {role.name for role in roles}
    unused = numbering.union(scheme.question.columns)
    free = table.select(name for name in table.by_name if name not in unused)
    left, right = _without_implied(free, left, right, required)
    sides = Sides(
        *([item_text(table, named) for named in side] for side in (left, right, required))
    )
    asked = question_arguments(table, scheme.question)
    return as_words([*arguments(sides), *arguments(scheme), *asked])


def _named(role: Role, allowed: list[bool]) -> list[Named]:
    column = role.column
    if column.is_ordered or role.fixed is not None:
        return [Named(role.name, fixed=role.fixed)] if allowed[0] else []
    values = [label for label, chosen in zip(column.labels, allowed, strict=True) if chosen]
    if len(values) == (column.label_counts > 0).sum():
        return [Named(role.name)]
    return [Named(role.name, value) for value in values]


def _without_implied(
    table: Table, left: list[Named], right: list[Named], required: list[Named]
) -> tuple[list[Named], list[Named]]:
    """Leaves out a side that holds just what the grammar would put there unasked."""
    narrowed: dict[str, list[Named]] = defaultdict(list)
    for named in required:
        narrowed[named.column].append(named)
    usable = [column.name for column in table.columns if unusable(column) is None]

    def unasked(taken: list[Named]) -> list[Named]:
        names = {named.column for named in taken}
        return [
            named
            for name in usable
            if name not in names
            for named in narrowed.get(name, [Named(name)])
        ]

    if left == right == unasked([]):
        return [], []
    if left == unasked(right):
        return [], right
    return (left, []) if right == unasked(left) else (left, right)
