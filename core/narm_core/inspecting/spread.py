"""How a rule's rows are spread over its columns: what the inspector draws."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from narm_core.arrays import Ints, Mask
from narm_core.conditions import Condition, among
from narm_core.inspecting.editing import IF, Place, counts_without, is_complete, without_condition
from narm_core.rules.matching import RuleRows, rule_rows
from narm_core.rules.rule import Counts, RuleKey
from narm_core.rules.scale import Scale, scale_of
from narm_core.stopping import Stop
from narm_core.table.table import Column, Table

Part: TypeAlias = Literal["covered", "holds", "exceptions", "missed", "neither"]
_POINTS = 2_000
_FEW_VALUES = 8
_HANDFUL = 30


def part_rows(rows: RuleRows, part: Part) -> Mask:
    match part:
        case "covered":
            return rows.antecedent
        case "holds":
            return rows.antecedent & rows.consequent
        case "exceptions":
            return rows.antecedent & ~rows.consequent
        case "missed":
            return rows.consequent & ~rows.antecedent
        case "neither":
            return rows.known & ~(rows.antecedent | rows.consequent)


class Split(NamedTuple):
    """For each bar or label, its rows and those of them that meet the rule's other side."""

    rows: Ints
    meeting: Ints


def split(binning: Scale | Column, known: Mask, other_side: Mask) -> Split:
    """`other_side` lies within `known`. One count over all rows is quicker than picking rows."""
    if isinstance(binning, Scale):
        kinds, bars = np.multiply(binning.bar_of_row, 3, dtype=np.intp), binning.bars
    else:
        kinds, bars = np.multiply(binning.values, 3, dtype=np.intp), len(binning.labels)
    # Three counters a bar, and a spare bar at each end for missing cells.
    kinds += known.view(np.uint8) + other_side + 3
    counts = np.bincount(kinds, minlength=3 * (bars + 2)).reshape(-1, 3)[1 : bars + 1]
    return Split(counts[:, 1] + counts[:, 2], counts[:, 2])


class Contribution(NamedTuple):
    """What the inspector shows of one condition."""

    split: Split
    without: Counts | None
    """Of the rule without it, if that is still a rule."""


def contributions(
    table: Table, key: RuleKey, binnings: Mapping[Place, Scale | Column], stop: Stop
) -> dict[Place, Contribution]:
    rows, found = rule_rows(table, *key), {}
    for place, binning in binnings.items():
        if stop.requested:
            break
        other_side = rows.consequent if place.side == IF else rows.antecedent
        can_go = is_complete(without_condition(key, place))
        without = counts_without(table, key, place, rows) if can_go else None
        found[place] = Contribution(split(binning, rows.known, other_side), without)
    return found


def shown_labels(column: Column, wanted: list[str], most: int) -> list[int]:
    """The codes of the wanted labels and of the commonest others, in the column's order."""
    codes = [column.code_of[label] for label in wanted if label in column.code_of]
    common = np.argsort(-column.label_counts, kind="stable")[:most]
    codes += common[column.label_counts[common] > 0].tolist()
    return sorted(list(dict.fromkeys(codes))[:most])


def shown_slots(column: Column, chosen: Sequence[int], most: int) -> list[int]:
    """The codes that get a bar. Of many values without an order, the chosen ones come first."""
    counts = column.label_counts
    if column.type == "ordinal" and len(counts) <= most:
        return list(range(len(counts)))
    is_chosen = np.isin(np.arange(len(counts)), chosen)
    order = np.lexsort((-counts, ~is_chosen))
    order = order[(counts[order] > 0) | is_chosen[order]]
    # Neither the chosen values nor the others may crowd the rest out.
    taken = int(np.count_nonzero(is_chosen))
    room = max(most // 2, most - (len(order) - taken))
    codes: list[int] = [*order[: min(taken, room)].tolist(), *order[taken:].tolist()][:most]
    return sorted(codes) if column.type == "ordinal" or len(codes) <= _FEW_VALUES else codes


def drawn_share(counts: Counts, part: Part) -> float:
    """Exceptions are thinned like the rows where the rule holds, to keep their proportion."""
    is_covered = part in ("holds", "exceptions")
    group = counts.antecedent if is_covered else counts.rows - counts.antecedent
    return _POINTS / max(1, group)


def sample_rows(rows: Mask, share: float) -> Ints:
    """A handful of rows is never thinned away."""
    found = np.flatnonzero(rows)
    size = max(_HANDFUL, round(len(found) * share))
    return found if len(found) <= size else np.random.default_rng(0).choice(found, size, False)


def is_stepped(column: Column) -> bool:
    """Whether it has few values, a whole step apart, so that its points would hide each other."""
    return not column.is_ordered or scale_of(column, column.extent).has_bar_per_value


def telling_first(left: list[Column], right: list[Column]) -> list[Column]:
    """The rule's columns, best axes first: If's own before Then's, unless they have few values."""
    first, *others = sorted(left, key=is_stepped)
    return [first, *sorted([*others, *right], key=is_stepped)]


def on_axis(table: Table, condition: Condition) -> tuple[Column, Condition]:
    """The column along which a condition is drawn, and the condition in that column's terms.

    That is its own column, unless it tests something else of it, such as the weekday.
    """
    column, subject = table.column(condition.column), condition.subject(condition.column)
    if subject == column.name or (slots := condition.slots(column)) is None:
        return column, condition
    axis = replace(slots.column, name=subject)
    return axis, among(axis, (axis.labels[slot] for slot in slots.chosen))
