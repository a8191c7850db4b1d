"""A question as the user puts it, as a scheme, and in words."""

from typing import NamedTuple

from msgspec import structs

from narm_core.conditions import Condition
from narm_core.conditions.values import after_a_sign
from narm_core.errors import InputError
from narm_core.rules.text import side_text
from narm_core.table.items import ItemColumn
from narm_core.table.table import Table
from narm_core.table.words import counted, joined
from narm_core.templates.editing import with_explained, with_fixed, with_position
from narm_core.templates.question import arms_of, companion_of
from narm_core.templates.scheme import Question, Scheme
from narm_core.templates.space import Role, build_space, unusable

_NAMES_SHOWN = 3


def left_out_by_name(scheme: Scheme) -> list[str]:
    """The columns that were kept out of the rules one by one, and not just never let in."""
    return [
        name
        for name, entry in scheme.columns.items()
        if scheme.others != "nowhere" and entry.placement.position == "nowhere" and not entry.values
    ]


def question_text(table: Table, scheme: Scheme) -> str:
    """Such as "What goes with high blood pressure, among rows alike in age?"."""
    question = scheme.question
    alike = f", among rows alike in {joined(question.adjust)}" if question.adjust else ""
    try:
        space = build_space(table, scheme)
    except InputError:
        return "What goes together?"
    if left_out := left_out_by_name(scheme):
        alike += f", leaving out {_named(left_out)}"
    concluded = [role.name for role in space.roles if role.can_right]
    if (role := space.explained) is None:
        if not concluded or len(concluded) == len(space.roles):
            are_items = concluded and all(isinstance(r.column, ItemColumn) for r in space.roles)
            if are_items and not question.adjust:
                return "What is bought together?"
            return f"What goes together{alike}?"
        return f"What goes with {_named(concluded)}{alike}?"
    subject = _subject(role, question)
    if companion := companion_of(table, question):
        subject = companion.kind.asked_as.format(then=subject, companion=companion.column.name)
    if question.compare is not None:
        arms = arms_of(table, question)
        treatment = f"{arms.column} = {after_a_sign(arms.treated)}, against {arms.control},"
        return f"What difference does {treatment} make to {subject}{alike}?"
    if question.planned:
        asked = "Do the planned groups" if question.planned[1:] else "Does the planned group"
        return f"{asked} go with {subject}{alike}?"
    return f"What goes with {subject}{alike}?"


def _named(names: list[str]) -> str:
    return joined(names) if len(names) <= _NAMES_SHOWN else counted(len(names), "column")


def _subject(role: Role, question: Question) -> str:
    column = role.column
    if role.fixed is not None:
        return side_text(((role.fixed,),))
    if not column.labels:
        is_directed = question.toward and column.type == "numeric" and question.compare is None
        return f"{question.toward} {column.name}" if is_directed else column.name
    values = [label for label, asked in zip(column.labels, role.right, strict=True) if asked]
    if len(values) == (column.label_counts > 0).sum() or len(values) > _NAMES_SHOWN:
        return column.name
    return f"{column.name} = {' or '.join(map(after_a_sign, values))}"


class Asking(NamedTuple):
    """A question as the user puts it."""

    column: str | None = None
    """The one to explain; None for any."""
    value: str | None = None
    limit: Condition | None = None
    question: Question = Question()
    left_out: tuple[str, ...] = ()


def asked_in(table: Table, scheme: Scheme) -> Asking:
    """As much of a scheme as a question can say."""
    space = build_space(table, scheme)
    left_out = tuple(
        column.name
        for column in table.columns
        if column.name not in (*space.by_name, *scheme.question.columns)
        and scheme.column(column.name).placement.position == "nowhere"
        and not unusable(column)
    )
    if (role := space.explained) is None:
        return Asking(question=scheme.question, left_out=left_out)
    is_one_value = role.fixed is None and role.column.labels and role.right.sum() == 1
    value = role.column.labels[int(role.right.argmax())] if is_one_value else None
    return Asking(role.name, value, role.fixed, scheme.question, left_out)


def scheme_asking(table: Table, base: Scheme, asking: Asking) -> Scheme:
    """The limits on a rule's size, and the conditions fixed for If, stay as in `base`."""
    if (earlier := asked_in(table, base).column) is not None:
        base = with_fixed(base, earlier, None)
    everything = dict.fromkeys(table.columns)
    scheme = with_position(structs.replace(base, others="both"), everything, "both")
    if asking.column is not None:
        values = None if asking.value is None else [asking.value]
        scheme = with_explained(scheme, table, {table.column(asking.column): values})
        if asking.value is None:
            scheme = with_fixed(scheme, asking.column, asking.limit)
    scheme = with_position(scheme, dict.fromkeys(map(table.column, asking.left_out)), "nowhere")
    return structs.replace(scheme, question=asking.question)
