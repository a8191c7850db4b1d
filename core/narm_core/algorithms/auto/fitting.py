"""A rule in rank space, fitted to a sample: the Python face of the sweeps."""

from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto import sweeps
from narm_core.algorithms.auto.sweeps import BROAD, Goal, Scratch
from narm_core.selection.folding import CONDITION_COST
from narm_core.view.contingency import Contingency, likelihood_ratio
from narm_core.view.encoded import Grid, Span


class Fit(NamedTuple):
    spans: tuple[Span, ...]
    """Those of Then come first."""
    thens: int
    table: Contingency
    score: float
    """Leverage in rows for a BROAD fit, and otherwise the log likelihood ratio."""
    evidence: tuple[float, ...]
    """For each condition of If, its log likelihood ratio given the others."""
    goal: Goal
    moved_then: bool

    @property
    def kind(self) -> int:
        return self.goal.kind

    @property
    def length(self) -> int:
        return len(self.spans) - self.thens

    @property
    def merit(self) -> float:
        return self.score * (1 if self.kind == BROAD else CONDITION_COST**self.length)


def fit(
    grid: Grid,
    scratch: Scratch,
    spans: tuple[Span, ...],
    thens: int,
    goal: Goal,
    move_then: bool = False,
) -> Fit:
    first = 0 if move_then else thens
    moving, evidence = np.array(spans, np.int32), np.zeros(len(spans))
    table = Contingency(*sweeps.refit(grid, moving, thens, first, goal, scratch, evidence))
    return Fit(
        tuple(Span(*span) for span in moving.tolist()),
        thens,
        table,
        table.excess if goal.kind == BROAD else likelihood_ratio(table),
        tuple(evidence[thens:].tolist()),
        goal,
        move_then,
    )
