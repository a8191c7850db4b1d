"""A few rules that together cover most of a conclusion."""

import heapq
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Mask
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Rule, Side, columns_of
from narm_core.rules.thresholds import min_rows
from narm_core.stopping import Stop
from narm_core.table.table import Table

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
