"""Growing the rules for one conclusion, a condition at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto import sweeps
from narm_core.algorithms.auto.fitting import Fit, fit
from narm_core.algorithms.auto.limits import Limits
from narm_core.algorithms.auto.plan import Allowance
from narm_core.algorithms.auto.sweeps import BROAD, NO_FIT, SHARP, WHOLE, Goal, Scratch
from narm_core.arrays import Ints
from narm_core.view.contingency import Contingency
from narm_core.view.encoded import Grid, Span

_PROMISING_NATS = 5.0
_CONVINCING_NATS = 8.0
_ROWS_PER_NAT = 150
_LEAST_SHARE_OF_EVIDENCE = 0.03
_SHARPER_ODDS = 2.5
_CHILDREN = 3


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """What the searches for all conclusions share."""

    fine: Grid
    coarse: Grid
    edges: list[Ints]
    """For each column, the fine level that opens each coarse one."""
    limits: Limits

    @property
    def bar(self) -> float:
        """The evidence that makes a condition promising: about what the best noise column shows."""
        return log(len(self.edges)) + _PROMISING_NATS


class Proposal(NamedTuple):
    parent: Fit
    span: Span
    score: float
    evidence: float

    @property
    def spans(self) -> tuple[Span, ...]:
        return (*self.parent.spans, self.span)


class Beam:
    def __init__(
        self, space: SearchSpace, then: tuple[Span, ...], allowance: Allowance, scratch: Scratch
    ) -> None:
        self._space = space
        self._allowance = allowance
        self._scratch = scratch
        self.root = Fit(
            then, len(then), Contingency(0, 0, 0, 0), 0.0, (), Goal(WHOLE, 0, 0.0), False
        )

    def fit(self, spans: tuple[Span, ...], goal: Goal, move_then: bool = False) -> Fit:
        return fit(self._space.fine, self._scratch, spans, self.root.thens, goal, move_then)

    def is_promising(self, found: Fit) -> bool:
        """Whether each condition stands out from noise and does more than trim a few rows."""
        trimming = 0 if found.kind == BROAD else _LEAST_SHARE_OF_EVIDENCE * found.score
        return min(found.evidence) >= max(self._space.bar, trimming)

    def is_convincing(self, found: Fit) -> bool:
        """Many parents are tried, so where rows allow it a further condition must show more."""
        extra = min(_CONVINCING_NATS, found.table.rows / _ROWS_PER_NAT) if found.length > 1 else 0
        return self.is_promising(found) and min(found.evidence) >= self._space.bar + extra

    def proposals(self, parent: Fit, goal: Goal, depth: int) -> Iterator[Proposal]:
        """The best further condition in each open column, the most significant first."""
        space = self._space
        columns = space.limits.open_columns(parent.spans, parent.thens, depth)
        if not len(columns):
            return
        found = np.full((len(columns), 4), NO_FIT)
        spans = np.array(parent.spans, np.int32)
        sweeps.propose(
            space.fine, space.coarse, spans, parent.thens, columns, goal, self._scratch, found
        )
        key = sweeps.SCORE if goal.kind == BROAD else sweeps.EVIDENCE
        for index in np.lexsort((-found[:, key], ~space.limits.required[columns])):
            score, evidence, low, high = found[index].tolist()
            if evidence > 0:
                column = int(columns[index])
                edges = space.edges[column]
                span = Span(column, int(edges[int(low)]), int(edges[int(high) + 1]) - 1)
                yield Proposal(parent, span, score, evidence)

    def grown(self, goal: Goal, singles: list[Proposal], pairs: Iterable[Fit] = ()) -> list[Fit]:
        """Every rule that was in the beam. The first step takes weak conditions too."""
        width = self._allowance.width
        beam = [self.fit(proposal.spans, goal) for proposal in singles[:width]]
        found = list(beam)
        if width == 1:
            beam = [single for single in beam if self.is_promising(single)]
        for length in range(2, self._allowance.depth + 1):
            children = [child for p in self._chosen(beam, goal) for child in self._fitted(p, goal)]
            distinct = {frozenset(child.spans): child for child in (*children, *pairs)}
            found.extend(distinct.values())
            longer = [child for child in distinct.values() if child.length == length]
            beam, pairs = sorted(longer, key=lambda child: -child.score)[:width], ()
        return found

    def _chosen(self, beam: list[Fit], goal: Goal) -> list[Proposal]:
        """Those that make the best rules, and those that are the most significant themselves."""
        offered: dict[frozenset[object], Proposal] = {}
        for parent in beam:
            proposals = self.proposals(parent, goal, self._allowance.depth)
            for _, proposal in zip(range(_CHILDREN), proposals, strict=False):
                if proposal.evidence >= self._space.bar:
                    offered.setdefault(self.outline(proposal.spans), proposal)
        width = self._allowance.width
        chosen = sorted(offered.values(), key=lambda proposal: -proposal.score)
        sharpest = sorted(chosen[width:], key=lambda proposal: -proposal.evidence)
        return chosen[:width] + (sharpest[: (width + 1) // 2] if goal.kind != BROAD else [])

    def outline(self, spans: Iterable[Span]) -> frozenset[object]:
        """The same for rules that differ only in where their bounds lie."""
        grid = self._space.fine
        return frozenset(
            span
            if grid.first_item[span.column] >= 0
            else (span.column, span.low == 0, span.high == grid.widths[span.column] - 1)
            for span in spans
        )

    def _fitted(self, proposal: Proposal, goal: Goal) -> Iterator[Fit]:
        """The longer rule; and, if that is hardly purer than its parent, one that is far purer."""
        parent = proposal.parent
        whole = self.pruned(self.fit(proposal.spans, goal), goal)
        if self.is_promising(whole) and whole.spans != parent.spans:
            yield whole
        if goal.kind != BROAD and not _is_sharper(whole, parent):
            purer = _purer_than(parent, goal)
            sharp = self.pruned(self.fit(proposal.spans, purer), purer)
            if self.is_promising(sharp) and _is_sharper(sharp, parent):
                yield sharp

    def pruned(self, found: Fit, goal: Goal) -> Fit:
        """Without the conditions that fitting has made idle."""
        while found.length > 1 and not self.is_promising(found):
            idle = found.thens + int(np.argmin(found.evidence))
            found = self.fit(found.spans[:idle] + found.spans[idle + 1 :], goal)
        return found

    def completed(self, found: Fit, goal: Goal) -> Fit | None:
        """With the required and numeric columns that it lacks, whether or not they help."""
        while not self._space.limits.is_complete(found.spans):
            proposal = next(self.proposals(found, goal._replace(kind=WHOLE), 0), None)
            if proposal is None:
                return None
            purer = _purer_than(found, goal)
            found = self.fit(proposal.spans, goal)
            if not self.is_promising(found) and goal.kind != BROAD:
                found = self.fit(proposal.spans, purer)
        return found


def _purer_than(parent: Fit, goal: Goal) -> Goal:
    odds = _odds(parent.table)
    return goal._replace(kind=SHARP, rate=odds / (1 + odds))


def _is_sharper(child: Fit, parent: Fit) -> bool:
    return _odds(child.table) >= _SHARPER_ODDS * _odds(parent.table)


def _odds(table: Contingency) -> float:
    return (table.both + 0.5) / (table.group - table.both + 0.5)
