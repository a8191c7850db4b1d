"""A run's question in words."""

from narm_core.answer.outcome import explained_role
from narm_core.answer.wording import joined
from narm_core.errors import InputError
from narm_core.rules.text import side_text
from narm_core.table.table import Table
from narm_core.table.words import listed
from narm_core.templates.question import arms_of
from narm_core.templates.scheme import Question, Scheme
from narm_core.templates.space import Role, build_space

_NAMES_SHOWN = 3


def question_text(table: Table, scheme: Scheme) -> str:
    """Such as "What goes with high blood pressure, among rows alike in age?"."""
    question = scheme.question
    alike = f", among rows alike in {joined(question.adjust)}" if question.adjust else ""
    try:
        space = build_space(table, scheme)
    except InputError:
        return "What goes together?"
    concluded = [role.name for role in space.roles if role.can_right]
    if (role := explained_role(space)) is None:
        if not concluded or len(concluded) == len(space.roles):
            return f"What goes together{alike}?"
        return f"What goes with {listed(concluded[:_NAMES_SHOWN], len(concluded))}{alike}?"
    subject = _subject(role, question)
    if question.compare is None:
        return f"What goes with {subject}{alike}?"
    arms = arms_of(table, question)
    treatment = f"{arms.column} = {arms.treated}"
    return f"Where does {treatment} make more, or less, difference to {subject}{alike}?"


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
    return f"{column.name} = {' or '.join(values)}"
