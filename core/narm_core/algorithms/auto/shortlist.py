"""What has been found so far: the rules to list, those set aside, and what to tell the user."""

import heapq
from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from narm_core.algorithms.auto.finishing import Finisher
from narm_core.algorithms.auto.fitting import Fit
from narm_core.algorithms.auto.sweeps import BROAD
from narm_core.rules.rule import Rule, RuleKey
from narm_core.selection.folding import (
    Candidate,
    Family,
    fold_across,
    fold_within,
    repeats,
)
from narm_core.selection.overlap import Coverage
from narm_core.selection.ranking import Entry, Ranking, interest
from narm_core.stopping import Stop
from narm_core.table.words import counted
from narm_core.view.encoded import View
from narm_core.view.rowsets import RowSets

MOST_SET_ASIDE = 200

_MOST_REPEATS = 2
_FAMILIES_FOR_A_COLUMN = 12
_CHOICE = 4
"""The list is picked from this many times its length."""
_GLIMPSE = 80
_MOST_FOLDED = 20
_REASONS = {"chance": "could be chance", "redundant": "redundant", "trivial": "trivial"}


class Shortlist:
    def __init__(self, finisher: Finisher, sample: View, is_target: bool) -> None:
        self._finisher = finisher
        self._sets = RowSets(sample.table, sample.ranks)
        self._ranking = Ranking(sample, is_target)
        self._is_target = is_target
        self._tried: dict[RuleKey, Candidate | None] = {}
        self._candidates: dict[tuple[str, ...], list[Candidate]] = {}
        self._families: dict[tuple[str, ...], list[Family]] = {}
        self._rejected: list[Rule] = []
        self._listed: list[Entry] = []
        self._verdicts: Counter[str] = Counter()

    def take(self, fits: list[Fit], is_class: bool, most: int) -> Iterator[None]:
        """Judge one conclusion's fits, as far as they add something. Yields after each.

        It takes at most `most` leading rules; after as many failures, it tries only shorter ones.
        """
        leaders: list[Coverage] = []
        repeated = rejected = failing = 0
        for found in (found for found in fits if found.kind != BROAD):
            if len(leaders) >= most or (rejected >= most and found.length >= failing):
                continue
            coverage = Coverage(self._finisher.rough(found), self._sets)
            is_repeat = any(repeats(coverage, leader) for leader in leaders)
            if is_repeat and repeated >= _MOST_REPEATS:
                continue
            if self._admit(found, is_class, polish=not is_repeat) is None:
                rejected, failing = rejected + 1, found.length
            elif is_repeat:
                repeated += 1
            else:
                leaders.append(coverage)
            yield
        for found in (found for found in fits if found.kind == BROAD):
            if self._admit(found, is_class, polish=True) is not None:
                return
            yield

    def _admit(self, found: Fit, is_class: bool, polish: bool) -> Candidate | None:
        """None unless the rule is supported."""
        rule = self._finisher.finished(found, polish)
        if rule is None or rule.evidence is None:
            return None
        if rule.key not in self._tried:
            self._tried[rule.key] = None
            self._verdicts[rule.evidence.verdict] += 1
            if rule.evidence.verdict == "supported":
                candidate = Candidate(rule, Coverage(rule.key, self._sets), is_class)
                self._tried[rule.key] = candidate
                self._candidates.setdefault(candidate.coverage.then_columns, []).append(candidate)
                self._families.pop(candidate.coverage.then_columns, None)
            else:
                self._rejected.append(rule)
        return self._tried[rule.key]

    def _fold(self) -> None:
        """Bring the families of each conclusion column up to date."""
        for columns, candidates in self._candidates.items():
            if columns not in self._families:
                self._families[columns] = fold_within(candidates, self._is_target)

    def listing(self, most: int, stop: Stop | None) -> tuple[Rule, ...]:
        """Without a stop to heed it is a glimpse, from the best families only, and is quick."""
        self._fold()
        families = [
            family
            for column in self._families.values()
            for place, family in enumerate(column)
            if self._is_target or place < _FAMILIES_FOR_A_COLUMN
        ]
        if stop is None and not self._is_target:
            families = heapq.nlargest(_GLIMPSE, families, key=lambda family: family.leader.merit)
        joined = fold_across(families, self._is_target, most * (_CHOICE if stop else 1), stop)
        self._listed = self._ranking.entries(joined, most)
        return tuple(map(_with_members, self._listed))

    def set_aside(self) -> tuple[Rule, ...]:
        """The nearest misses first."""
        return tuple(heapq.nsmallest(MOST_SET_ASIDE, self._rejected, key=_p_value))

    def notes(self, advice: str) -> Iterator[str]:
        """On the latest listing. `advice` says how to list more rules."""
        verdicts = self._verdicts
        if count := len(self._rejected):
            reasons = (f"{verdicts[v]:,} {why}" for v, why in _REASONS.items() if verdicts[v])
            kept = f" The best {MOST_SET_ASIDE} of them are kept." if count > MOST_SET_ASIDE else ""
            yield f"Set aside {counted(count, 'rule')}: {', '.join(reasons)}.{kept}"
        if folded := sum(len(entry.members) for entry in self._listed):
            yield f"Folded {counted(folded, 'similar rule')} under those that are listed."
        if weaker := verdicts["supported"] - len(self._listed) - folded:
            yield f"Left out {counted(weaker, 'weaker supported rule')}. {advice}".strip()


def _with_members(entry: Entry) -> Rule:
    members = heapq.nlargest(_MOST_FOLDED, entry.members, key=lambda member: member.merit)
    folded = tuple(structs.replace(member.rule, fitness=interest(member)) for member in members)
    return structs.replace(entry.leader.rule, fitness=entry.fitness, folded=folded)


def _p_value(rule: Rule) -> float:
    return rule.evidence.p_value if rule.evidence else 1.0
