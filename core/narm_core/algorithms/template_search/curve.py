"""The live chart of a run over templates."""

from collections.abc import Sequence

from narm_core.algorithms.template_search.state import POINTS, SearchState
from narm_core.results import CurvePoint
from narm_core.rules.rule import Rule

_POINTS_IN_A_RUN = 200
_MOST_TRACED = 10


class Curve:
    """With few templates it follows each search, and its mean is that of the population. With
    many it moves from template to template, and its mean is that of the rules found so far.

    It is told of the templates in their order, so it does not depend on the threads.
    """

    def __init__(self, templates: int) -> None:
        traced = 0 < templates <= _MOST_TRACED
        self.points_per_search = _POINTS_IN_A_RUN // templates if traced else 0
        self._templates = templates
        self._finished = self._evaluations = self._followed = self._rules = 0
        self._best = self._total = self._mean = 0.0
        self._fresh: list[CurvePoint] = []

    def follow(self, states: Sequence[SearchState]) -> None:
        """Take what is new in the trace of the first unfinished template."""
        if states:
            traced = states[0].trace[self._followed : states[0].tally[POINTS]].tolist()
            self._followed += len(traced)
            for evaluations, best, mean in traced:
                self._best, self._mean = max(self._best, best), mean
                self._add_point(int(evaluations))

    def finish(self, evaluations: int, rules: Sequence[Rule]) -> None:
        """Move on to the next template."""
        self._finished += 1
        self._evaluations += evaluations
        self._followed = 0
        for rule in rules:
            self._rules += 1
            self._total += rule.fitness or 0.0
            self._best = max(self._best, rule.fitness or 0.0)
        if not self.points_per_search:
            self._mean = self._total / max(self._rules, 1)
        # True at evenly spread templates, the last among them.
        if self._finished * _POINTS_IN_A_RUN % self._templates < _POINTS_IN_A_RUN:
            self._add_point(0)

    def take(self) -> tuple[CurvePoint, ...]:
        """The points that are new since the last call."""
        fresh, self._fresh = tuple(self._fresh), []
        return fresh

    def _add_point(self, evaluations: int) -> None:
        self._fresh.append(CurvePoint(self._evaluations + evaluations, self._best, self._mean))
