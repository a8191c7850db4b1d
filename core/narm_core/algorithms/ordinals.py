"""The published algorithms know only numbers and categories, so an order becomes numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from narm_core.algorithms.declaration import Algorithm
from narm_core.algorithms.job import Job, Step
from narm_core.arrays import Floats
from narm_core.conditions import Condition, among
from narm_core.counting.ranks import RankCache
from narm_core.rules.rule import Rule, Side
from narm_core.table.table import Column, Table
from narm_core.templates.space import Role, Space


def is_numbered(role: Role) -> bool:
    """An ordered column stays as categories where its values are placed one by one."""
    if role.column.type != "ordinal" or role.fixed is not None:
        return False
    held = role.column.label_counts > 0
    return all(not side.any() or np.array_equal(side, held) for side in (role.left, role.right))


def _numbers_of(column: Column) -> Floats:
    """For each label: the file's own code where the codes rise with the order, else 1, 2, 3…"""
    code_of = {label: code for code, label in column.value_labels}
    codes = np.array([code_of.get(label, np.nan) for label in column.labels], np.float64)
    return codes if (np.diff(codes) > 0).all() else np.arange(1.0, len(codes) + 1)


def _as_numbers(role: Role) -> Role:
    values = np.append(_numbers_of(role.column), np.nan)[role.column.values]
    column = replace(role.column, type="numeric", values=values, labels=(), is_tick=False)
    left, right = np.array([role.can_left]), np.array([role.can_right])
    return replace(role, column=column, left=left, right=right)


def numbered_space(space: Space) -> Space:
    """The same space, if it has no ordered column."""
    numbered = {role.name: _as_numbers(role) for role in space.roles if is_numbered(role)}
    if not numbered:
        return space
    columns = (numbered[c.name].column if c.name in numbered else c for c in space.table.columns)
    return replace(
        space,
        table=replace(space.table, columns=tuple(columns)),
        roles=tuple(numbered.get(role.name, role) for role in space.roles),
    )


def numbered_job(job: Job) -> Job:
    space = numbered_space(job.space)
    return job if space is job.space else replace(job, space=space, ranks=RankCache(space.table))


def steps_of(algorithm: Algorithm, job: Job) -> Iterator[Step]:
    """Its search, with rules that speak of the job's own columns."""
    numbered = job if algorithm.group in ("auto", "items") else numbered_job(job)
    for step in algorithm.search(numbered):
        if numbered is job:
            yield step
            continue
        yield replace(
            step,
            added=_labelled(step.added, job.table),
            listing=step.listing and _labelled(step.listing, job.table),
            set_aside=_labelled(step.set_aside, job.table),
        )


def _labelled(rules: Iterable[Rule], table: Table) -> tuple[Rule, ...]:
    def labelled(condition: Condition) -> Condition:
        column = table.column(condition.column)
        if column.type != "ordinal" or condition.bounds is None:
            return condition
        inside = condition.meets(column, _numbers_of(column))
        return among(column, (column.labels[code] for code in np.flatnonzero(inside)))

    def side(alternatives: Side) -> Side:
        return tuple(tuple(map(labelled, alternative)) for alternative in alternatives)

    return tuple(
        structs.replace(rule, antecedent=side(rule.antecedent), consequent=side(rule.consequent))
        for rule in rules
    )
