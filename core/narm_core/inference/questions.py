"""Whether a question can be put to an algorithm, and what the user must know of its rows."""

import numpy as np

from narm_core.errors import InputError
from narm_core.rules.rule import columns_of
from narm_core.table.words import counted
from narm_core.templates.question import arms_of, two_values, weight_column
from narm_core.templates.space import Space


def check_asked(space: Space, algorithm: str, *, is_auto: bool) -> None:
    """Raises InputError."""
    question, role = space.question, space.explained
    needs = {
        f'compare "{question.compare}"': question.compare,
        f'use the follow-up "{question.follow_up}"': question.follow_up,
        f'count per "{question.exposure}"': question.exposure,
        "test planned rules": question.planned,
    }
    wanted = [what for what, given in needs.items() if given]
    if wanted and role is None:
        raise InputError(f"To {wanted[0]}, choose one column to explain.")
    if weight := weight_column(space.table, question):
        wanted.append(f'use the sampling weight "{weight.name}"')
    if wanted and not is_auto:
        raise InputError(
            f"{algorithm} works on plain counts, so it cannot {wanted[0]}. Choose Auto, or leave "
            "that out."
        )
    if role is None:
        return
    column = role.column
    is_one = (
        role.fixed is not None or two_values(column) or (column.labels and role.right.sum() == 1)
    )
    is_number = column.type == "numeric" and question.follow_up is None
    is_any = not (question.follow_up or question.exposure or question.planned)
    if not (is_one or is_number or is_any):
        raise InputError(
            f'Column "{column.name}" has more than two values. Name the one to explain, as in '
            f'--then "{column.name}={column.format(column.values[column.known][-1])}".'
        )
    if question.exposure is not None and not is_one and column.extent[0] < 0:
        raise InputError(f'Column "{column.name}" has negative values, so it is not a count.')
    if question.compare is not None:
        _check_arms(space, column.name)
    if used := {*columns_of(question.planned)} & {column.name, *question.columns}:
        raise InputError(
            f'Column "{min(used)}" is part of the question, so it cannot be in a planned rule.'
        )


def _check_arms(space: Space, outcome: str) -> None:
    arms = arms_of(space.table, space.question)
    for value, rows in ((arms.treated, arms.rows), (arms.control, arms.known & ~arms.rows)):
        for name in (outcome, *space.question.adjust):
            if not (rows & space.table.column(name).known).any():
                raise InputError(
                    f'No row with {arms.column} = {value} has a value in "{name}", so the arms '
                    "cannot be compared on it. Choose another column."
                )


def question_notes(space: Space) -> list[str]:
    """On the rows that the follow-up, the exposure or the weight keeps out of every test."""
    question, notes = space.question, []
    weight = weight_column(space.table, question)
    for what, name in (
        ("follow-up", question.follow_up),
        ("start of follow-up", question.follow_up_from),
        ("exposure", question.exposure),
        ("weight", weight.name if weight else None),
    ):
        if name is not None:
            values, may_be_zero = space.table.column(name).values, "follow-up" in what
            if lacking := np.count_nonzero(np.isnan(values) if may_be_zero else ~(values > 0)):
                state = "missing" if may_be_zero else "missing or zero"
                rows = counted(int(lacking), "row")
                notes.append(
                    f'Left out of every test: {rows} where the {what} "{name}" is {state}.'
                )
    if weight is not None:
        notes.append(f'Rates and means are weighted by "{weight.name}"; counts of rows are not.')
    return notes
