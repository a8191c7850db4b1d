"""A few rules that together cover most of a conclusion."""

import heapq
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Mask
from narm_core.conditions.parsing import parse_condition
from narm_core.errors import InputError
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Rule, Side, columns_of
from narm_core.rules.text import percent, side_phrase
from narm_core.rules.thresholds import min_rows
from narm_core.stopping import Stop
from narm_core.table.table import Table
from narm_core.table.words import counted

USUAL_SHARE = 0.9
_LEAST_GAIN = 0.01


class Pick(NamedTuple):
    entry: int
    added: int
    """Rows of the conclusion that no earlier pick covers."""


class Cover(NamedTuple):
    picks: tuple[Pick, ...]
    conclusion_rows: int
    covered: int
    exceptions: int
    """Rows that meet the If of a pick, but not the conclusion."""


def can_cover(rule: Rule, conclusion: Side) -> bool:
    """Rules that say nothing, or may be luck, would cover any conclusion cheaply."""
    believable = rule.evidence is None or rule.evidence.verdict not in ("trivial", "chance")
    return believable and implies(rule.consequent, conclusion)


def implies(narrow: Side, wide: Side) -> bool:
    return all(
        any(all(any(c.implies(outer) for c in part) for outer in whole) for whole in wide)
        for part in narrow
    )


def smallest_set(
    table: Table, rules: Mapping[int, Rule], conclusion: Side, share: float, stop: Stop
) -> Cover:
    """Greedy set cover, until `share` of the conclusion is covered or no rule adds 1% of it."""
    rules = {entry: rule for entry, rule in rules.items() if can_cover(rule, conclusion)}
    known, _, concluded = rule_rows(table, ((),), conclusion)
    sides = [conclusion, *(rule.antecedent for rule in rules.values())]
    targets = table.select(dict.fromkeys(n for side in sides for n in columns_of(side)))
    targets = targets.take(concluded)
    wanted = min_rows(share, targets.rows)
    chosen = _without_needless(_greedy(targets, rules, wanted, stop), wanted)
    covered, pointed, picks = np.zeros(targets.rows, bool), np.zeros(table.rows, bool), []
    for entry, rows in chosen.items():
        picks.append(Pick(entry, int(np.count_nonzero(rows & ~covered))))
        covered |= rows
        pointed |= _meeting_if(table, rules[entry])
    exceptions = int(np.count_nonzero(pointed & known & ~concluded))
    return Cover(tuple(picks), targets.rows, int(np.count_nonzero(covered)), exceptions)


def _meeting_if(table: Table, rule: Rule) -> Mask:
    return rule_rows(table, rule.antecedent, ((),)).antecedent


def _greedy(targets: Table, rules: Mapping[int, Rule], wanted: int, stop: Stop) -> dict[int, Mask]:
    """A rule's gain only shrinks, so its last known gain spares most rules a recount."""
    queue = [
        (-min(rule.counts.antecedent, targets.rows), rule.counts.antecedent, entry)
        for entry, rule in rules.items()
    ]
    heapq.heapify(queue)
    chosen, covered = {}, np.zeros(targets.rows, bool)
    least = min_rows(_LEAST_GAIN, targets.rows)
    while queue and np.count_nonzero(covered) < wanted and not stop.requested:
        _, size, entry = heapq.heappop(queue)
        rows = _meeting_if(targets, rules[entry])
        gain = int(np.count_nonzero(rows & ~covered))
        if gain < least:
            continue
        if queue and (-gain, size, entry) > queue[0]:
            heapq.heappush(queue, (-gain, size, entry))
        else:
            chosen[entry] = rows
            covered |= rows
    return chosen


def _without_needless(chosen: dict[int, Mask], wanted: int) -> dict[int, Mask]:
    """Later picks may do the work of an earlier one."""
    for entry in list(chosen):
        others = {other: rows for other, rows in chosen.items() if other != entry}
        if _covered(others) >= min(wanted, _covered(chosen)):
            chosen = others
    return chosen


def _covered(chosen: dict[int, Mask]) -> int:
    return int(np.count_nonzero(np.any(list(chosen.values()), axis=0)))


class Aim(NamedTuple):
    conclusion: Side | None
    """None for that of the first rule."""
    share: float


def parse_aim(table: Table, item: str | None, share: float) -> Aim:
    if not 0 < share <= 1:
        raise InputError(f"The share to cover is a fraction up to 1 (0.9 is 90%), not {share:g}.")
    if item in table.by_name:
        raise InputError(f'Name a value or a range of "{item}" to cover, as in {item}=VALUE.')
    return Aim(((parse_condition(table, item),),) if item else None, share)


def covering_rules(table: Table, rules: Sequence[Rule], aim: Aim) -> tuple[list[Rule], str]:
    """The smallest set, and what it covers in words."""
    if not rules:
        return [], "There is no rule to cover anything with."
    conclusion = aim.conclusion or rules[0].consequent
    cover = smallest_set(table, dict(enumerate(rules)), conclusion, aim.share, Stop())
    rows = f"the {counted(cover.conclusion_rows, 'row')} with {side_phrase(conclusion, table)}"
    if not cover.picks:
        return [], f"No rule covers 1% of {rows}. Trivial and chance rules are not used."
    pointed = cover.covered + cover.exceptions
    return [rules[pick.entry] for pick in cover.picks], (
        f"{percent(cover.covered / cover.conclusion_rows)} of {rows} are covered by "
        f"{counted(len(cover.picks), 'rule')}. Taken together, the set is right for "
        f"{percent(cover.covered / pointed)} of the {counted(pointed, 'row')} that it points to."
    )
