"""The search for one conclusion: single columns, pairs, growth, and again on the rows left over."""

from collections.abc import Iterable
from math import ceil, log
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto.beam import Beam, Proposal, SearchSpace
from narm_core.algorithms.auto.conclusions import Conclusion
from narm_core.algorithms.auto.fitting import Fit
from narm_core.algorithms.auto.pairs import Cells, best_pairs
from narm_core.algorithms.auto.plan import Allowance
from narm_core.algorithms.auto.sweeps import (
    ALLOWED,
    BROAD,
    IGNORED,
    SPENT,
    VISITED,
    WHOLE,
    Goal,
    new_scratch,
)
from narm_core.algorithms.job import Job
from narm_core.arrays import Mask
from narm_core.rules.thresholds import ROUNDING_SLACK, min_rows
from narm_core.view.encoded import Span

_FEWEST_HITS = 3
_LEAST_SHARE_OF_CONCLUSION = 0.003
_WORTH_ANOTHER_ROUND = 0.02
_FITTED_CONCLUSIONS = 2
_AS_PURE = 0.9
_AS_STRONG = 0.8
_SLOPE = 0.5


class Task(NamedTuple):
    conclusion: Conclusion
    allowance: Allowance
    cells: Cells
    wants_broad: bool


class Findings(NamedTuple):
    fits: list[Fit]
    """The best first; then the broadest first."""
    evaluations: int


class Explainer:
    def __init__(self, job: Job, space: SearchSpace, task: Task) -> None:
        self._job, self._space, self._task = job, space, task
        self._scratch = new_scratch(space.fine, task.allowance.candidates, job.stop.flag)
        then = task.conclusion.spans
        self._beam = Beam(space, then, task.allowance, self._scratch)
        self._known = np.all([space.fine.levels[span.column] >= 0 for span in then], axis=0)
        self._hits = self._rows_of(then)
        fewest = max(
            min_rows(job.min_support, len(self._hits)),
            ceil(_LEAST_SHARE_OF_CONCLUSION * np.count_nonzero(self._hits)),
            _FEWEST_HITS,
        )
        # A rule below the minimum confidence may still grow into one that meets it.
        self._free = Goal(WHOLE, fewest, 0.0)
        self._strict = Goal(WHOLE, fewest, float(job.min_confidence))

    def findings(self) -> Findings:
        conclusion = self._task.conclusion
        found = self._covering()
        if not conclusion.is_class:
            fitted = self._with_then_fitted(found)
            found = fitted if conclusion.is_start_only else found + fitted
        fits = self._admissible(found, self._strict)
        if self._task.wants_broad:
            fits += self._broad(fits)
        return Findings(fits, int(self._scratch.meter[SPENT]))

    def _rows_of(self, spans: Iterable[Span]) -> Mask:
        levels = self._space.fine.levels
        rows = np.ones(levels.shape[1], bool)
        for column, low, high in spans:
            rows &= (levels[column] >= low) & (levels[column] <= high)
        return rows

    def _singles(self, goal: Goal) -> list[Proposal]:
        """Enough of them for the beam, and for pairing where not all columns can be paired."""
        allowance = self._task.allowance
        wanted = max(allowance.width, self._task.cells.affordable_columns(allowance.pairing))
        proposals = self._beam.proposals(self._beam.root, goal, allowance.depth)
        return [proposal for _, proposal in zip(range(wanted), proposals, strict=False)]

    def _round(self) -> list[Fit]:
        singles = self._singles(self._free)
        return _best_first(self._beam.grown(self._free, singles, self._pairs(singles)))

    def _covering(self) -> list[Fit]:
        """Later rounds pass over the rows explained so far, but their rules are fitted to all."""
        allowance, scratch, beam = self._task.allowance, self._scratch, self._beam
        found = latest = self._round()
        if not found or self._task.conclusion.is_start_only:
            return found
        needed = max(2 * self._space.bar, _WORTH_ANOTHER_ROUND * found[0].score)
        explained, anchored = np.zeros_like(self._hits), self._free._replace(anchored=True)
        for _ in range(allowance.rounds - 1):
            if (
                not latest
                or latest[0].score < needed
                or scratch.meter[VISITED] > allowance.work / 2
            ):
                break
            # A mixed rule may hold a pure one that is still to be found, so the purest goes first.
            strong = (rule for rule in latest if rule.merit >= _AS_STRONG * latest[0].merit)
            purest = max(rule.table.confidence for rule in strong)
            for rule in filter(beam.is_promising, latest):
                if rule.table.confidence >= _AS_PURE * purest:
                    explained |= self._rows_of(rule.spans[rule.thens :])
            scratch.left_out[explained] = IGNORED
            latest = [rule for rule in self._round() if beam.is_promising(rule)]
            scratch.left_out[:] = 0
            best = latest[: 1 + allowance.width // 2]
            refitted = [beam.pruned(beam.fit(r.spans, anchored), anchored) for r in best]
            before, found = len(found), _best_first(found + refitted)
            if len(found) == before:
                break
        return found

    def _pairs(self, singles: list[Proposal]) -> list[Fit]:
        allowance, cells, meter = self._task.allowance, self._task.cells, self._scratch.meter
        if cells.affordable_columns(allowance.pairing) < len(np.unique(cells.columns)):
            cells = cells.of_columns(np.array([single.span.column for single in singles]))
        cells = cells.of_columns(self._open_after(self._beam.root.spans))
        if not cells.pairs or 2 * cells.pairs > meter[ALLOWED] - meter[SPENT]:
            return []
        meter[SPENT] += cells.pairs
        meter[VISITED] += cells.pairs * cells.bitmaps.shape[1]
        known = self._known & (self._scratch.left_out == 0)
        starts: dict[frozenset[object], tuple[Span, ...]] = {}
        for squared_z, one, other in best_pairs(cells, known, self._hits, self._scratch.stop):
            if squared_z < log(cells.pairs) or len(starts) > allowance.width // 2:
                break
            spans = (*self._beam.root.spans, one, other)
            if other.column in self._open_after(spans[:-1]):
                starts.setdefault(self._beam.outline(spans), spans)
        fits = (self._beam.fit(spans, self._free) for spans in starts.values())
        return [pair for pair in fits if self._beam.is_promising(pair)]

    def _open_after(self, spans: tuple[Span, ...]) -> np.ndarray:
        return self._space.limits.open_columns(
            spans, self._beam.root.thens, self._task.allowance.depth
        )

    def _with_then_fitted(self, found: list[Fit]) -> list[Fit]:
        beam = self._beam
        leaders = [rule for rule in found if rule.kind == WHOLE and beam.is_promising(rule)]
        fits = [beam.fit(r.spans, self._free, True) for r in leaders[:_FITTED_CONCLUSIONS]]
        pruned = (beam.pruned(rule, self._free) for rule in fits)
        return [rule for rule in pruned if not self._is_part_of_a_slope(rule)]

    def _is_part_of_a_slope(self, found: Fit) -> bool:
        """Where two columns rise together, their ends tell it, and their middles add nothing."""
        levels, widths = self._space.fine.levels, self._space.fine.widths

        def is_band(span: Span) -> bool:
            is_interval = self._space.fine.first_item[span.column] < 0
            return bool(is_interval and span.low > 0 and span.high < widths[span.column] - 1)

        def beside(span: Span) -> np.ndarray:
            column = levels[span.column]
            return np.select([column > span.high, (column < span.low) & (column >= 0)], [1, -1])

        if not is_band(found.spans[0]):
            return False
        for span in filter(is_band, found.spans[found.thens :]):
            agreement = beside(span) * beside(found.spans[0])
            if abs(agreement.sum()) > _SLOPE * np.count_nonzero(agreement):
                return True
        return False

    def _broad(self, fits: list[Fit]) -> list[Fit]:
        """The rules of the greatest leverage, which catch more of a class, less purely."""
        goal, beam = self._strict._replace(kind=BROAD), self._beam
        starts = [beam.pruned(beam.fit(rule.spans, goal), goal) for rule in fits[:3]]
        return self._admissible(starts + beam.grown(goal, self._singles(goal)), goal)

    def _admissible(self, found: list[Fit], goal: Goal) -> list[Fit]:
        """Those that can be made to meet the scheme and the thresholds.

        If none convinces, the best single column goes on, so that the user can see its verdict.
        """
        admitted = []
        ordered = _best_first(found)
        convincing = [rule for rule in ordered if self._beam.is_convincing(rule)]
        for rule in convincing or [rule for rule in ordered if rule.length == 1][:1]:
            if not _meets(rule, goal):
                rule = self._beam.fit(rule.spans, goal._replace(anchored=rule.goal.anchored))
            complete = self._beam.completed(rule, goal)
            if complete is not None and _meets(complete, goal):
                admitted.append(complete)
        return _best_first(admitted)


def _meets(found: Fit, goal: Goal) -> bool:
    table = found.table
    return table.both >= max(goal.min_hits, goal.min_confidence * table.group * ROUNDING_SLACK)


def _best_first(fits: Iterable[Fit]) -> list[Fit]:
    distinct: dict[frozenset[Span], Fit] = {}
    for found in fits:
        distinct.setdefault(frozenset(found.spans), found)
    return sorted(distinct.values(), key=lambda found: -found.merit)
