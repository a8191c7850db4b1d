"""The order of the list: strong rules first, but no few columns may fill it."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from narm_core.selection.correlated import correlated_groups
from narm_core.selection.folding import SELDOM_RIGHT, Candidate, Family
from narm_core.selection.overlap import Coverage
from narm_core.view.contingency import Contingency, information, likelihood_ratio
from narm_core.view.encoded import View

_SAME_THEN_COLUMN = 0.6
_SAME_THEN = 0.7
_SAME_COLUMNS = 0.8
_CLEAR_GAIN = 0.25
_CLEAR_LIFT = 7
_CLEAR_CERTAINTY = 0.8
_TIMID = 0.5
_OUTSHONE = 0.1
_MUCH_EXPLAINED = 0.5
_RULES_AMONG_KIN = 3
_INSIDE = 0.8
_CODES = 20
"""A numeric column with no more values than this may well hold codes."""


class Entry(NamedTuple):
    """A line of the list."""

    leader: Candidate
    fitness: float
    members: list[Candidate]


def interest(candidate: Candidate) -> float:
    """The evidence a row, raised for a rare conclusion and lowered for a timid rule."""
    table = candidate.table
    room = information(table.rows, min(table.outcome, table.rows / 2)) / table.rows
    per_row = candidate.merit / candidate.rule.counts.total
    return per_row * sqrt(table.confidence / room) * _boldness(table)


def _boldness(table: Contingency) -> float:
    """1 if the rule adds 25 points, makes a rare thing far less rare or removes most exceptions."""
    usual = table.rate
    clear = min(_CLEAR_GAIN, usual * (_CLEAR_LIFT - 1), (1 - usual) * _CLEAR_CERTAINTY)
    return min(1.0, (table.confidence - usual) / clear)


class Ranking:
    def __init__(self, sample: View, is_target: bool) -> None:
        self._is_target = is_target
        self._group_of = correlated_groups(sample)
        self._coded = {
            role.name
            for role in sample.roles
            if not role.is_searched or sample.width(role) <= _CODES
        }

    def entries(self, families: Sequence[Family], most: int) -> list[Entry]:
        """A rule's fitness is its interest, less a part for each like rule listed above it."""
        families = self._without_timid(families)
        scores = [interest(f.leader) * self._novelty(f.leader) for f in families]
        queue = sorted((-score, index) for index, score in enumerate(scores))
        entries: list[Entry] = []
        seen: Counter[object] = Counter()
        while queue:
            _, index = heapq.heappop(queue)
            family, fitness = families[index], scores[index]
            traits = self._traits(family.leader)
            for trait, discount in traits.items():
                fitness *= discount ** seen[trait]
            if queue and fitness < -queue[0][0]:
                heapq.heappush(queue, (-fitness, index))
            elif not self._must_stay(family) and (home := self._home(family.leader, entries)):
                home.members.extend([family.leader, *family.members])
            elif len(entries) < most or self._must_stay(family):
                seen.update(list(traits))
                entries.append(Entry(family.leader, fitness, list(family.members)))
        return entries

    def _without_timid(self, families: Sequence[Family]) -> list[Family]:
        """A slight link is worth listing only where its conclusion has nothing far better.

        One that is also seldom right is worth it only where the whole table has nothing bold.
        """
        best: defaultdict[tuple[str, ...], float] = defaultdict(float)
        for family in families:
            columns = family.leader.coverage.then_columns
            best[columns] = max(best[columns], interest(family.leader))
        has_bold = any(_boldness(family.leader.table) == 1 for family in families)

        def is_worth_listing(rule: Candidate) -> bool:
            boldness = _boldness(rule.table)
            if has_bold and boldness < 1 and rule.table.confidence < SELDOM_RIGHT:
                return False
            rival = best[rule.coverage.then_columns]
            return boldness >= _TIMID or interest(rule) >= _OUTSHONE * rival

        return [f for f in families if self._must_stay(f) or is_worth_listing(f.leader)]

    def _must_stay(self, family: Family) -> bool:
        return self._is_target and family.is_kept

    def _novelty(self, candidate: Candidate) -> float:
        """Less than 1 where the table's owner is likely to know the rule without being told."""
        if self._is_target:
            return 1.0
        table, coverage = candidate.table, candidate.coverage
        surprise = min(1.0, 2 * (1 - table.rate))
        explained = likelihood_ratio(table) / information(table.rows, table.outcome)
        if explained < _MUCH_EXPLAINED:
            return surprise
        kinds = {name in self._coded for name in coverage.if_columns + coverage.then_columns}
        share_a_word = not _words(coverage.if_columns).isdisjoint(_words(coverage.then_columns))
        by_definition = len(kinds) == 1 or share_a_word
        return surprise * float((_MUCH_EXPLAINED / explained) ** (3 if by_definition else 0.5))

    def _home(self, candidate: Candidate, entries: Sequence[Entry]) -> Entry | None:
        """The listed rule, if any, that says the same with kindred columns."""
        rule = candidate.coverage
        groups = self._groups(rule.if_columns + rule.then_columns)
        kindred = [
            entry
            for entry in entries
            if self._groups(entry.leader.coverage.if_columns + entry.leader.coverage.then_columns)
            == groups
        ]
        if len(groups) > 1 or self._is_target:
            return next((e for e in kindred if _is_stand_in(rule, e.leader.coverage)), None)
        # Rules that only say that kin go together: a few, each about another column.
        same = (e for e in kindred if e.leader.coverage.then_columns == rule.then_columns)
        return next(same, kindred[0] if len(kindred) >= _RULES_AMONG_KIN else None)

    def _groups(self, columns: Sequence[str]) -> set[str]:
        return {self._group_of[name] for name in columns}

    def _traits(self, candidate: Candidate) -> dict[object, float]:
        coverage = candidate.coverage
        columns = coverage.if_columns + (() if self._is_target else coverage.then_columns)
        groups = [self._group_of[name] for name in columns]
        traits: dict[object, float] = dict.fromkeys(groups, _SAME_COLUMNS ** (1 / len(columns)))
        traits[candidate.rule.consequent] = _SAME_THEN
        if not self._is_target:
            traits[tuple(self._group_of[name] for name in coverage.then_columns)] = (
                _SAME_THEN_COLUMN
            )
        return traits


def _is_stand_in(rule: Coverage, leader: Coverage) -> bool:
    """Whether other columns pick much the same rows, or some of them, for the same Then."""
    return (
        rule.key[1] == leader.key[1]
        and rule.if_columns != leader.if_columns
        and len(rule.if_columns) <= len(leader.if_columns)
        and (rule.left & leader.left).bit_count() >= _INSIDE * rule.table.group
    )


def _words(names: Sequence[str]) -> set[str]:
    return {word.casefold() for name in names for word in re.findall(r"[^\W\d_]{3,}", name)}
