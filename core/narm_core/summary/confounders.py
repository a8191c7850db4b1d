"""The column that accounts for most of a link, and those that cannot be told from its own."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.inference.analysis import Analysis
from narm_core.inference.links import Reading
from narm_core.inference.testing import ScoreTest
from narm_core.outcomes.mean import Mean
from narm_core.outcomes.outcome import Outcome
from narm_core.redundancy.known import restating
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Rule, columns_of
from narm_core.search.screen import Screen
from narm_core.stats.fit import Fit
from narm_core.stats.sampling import spaced_rows
from narm_core.templates.space import unusable
from narm_core.terms.columns import column_terms
from narm_core.terms.trends import clipped, scale_of

_CELLS = 500_000
_FEWEST_ROWS, _MOST_ROWS = 3000, 20_000
_LIKE_THE_OUTCOME = 0.7
_MOSTLY = 0.5
_LEAST_OVERLAP = 0.15
_LEAST_KNOWN = 0.7
_LEAST_REVERSAL = 0.2
_CLEAR_Z = 2.5
_TRIED = 4
_NEARLY_AS_GOOD = 0.6


class Confounder(NamedTuple):
    """A column that accounts for most of a link, or turns it round."""

    column: str
    is_reversed: bool


class Rivals:
    """Sets a link against the other columns, one at a time, on a sample of a long table."""

    def __init__(self, analysis: Analysis, left_out: Collection[str]) -> None:
        table, barred = analysis.table, {*left_out, *analysis.space.numbering}
        barred |= {*analysis.question.columns, *(c.name for c in table.columns if c.is_weight)}
        self.names = [c.name for c in table.columns if c.name not in barred and not unusable(c)]
        size = int(np.clip(_CELLS / max(1, len(self.names)), _FEWEST_ROWS, _MOST_ROWS))
        self.analysis = analysis.sample(spaced_rows(np.ones(table.rows, bool), size))
        self._table = table
        self.shares = lru_cache(32)(self._shares)

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.analysis.ranks, self.names, self.analysis.table.rows)

    def _additive(self, reading: Reading) -> Outcome:
        """On a scale on which a link is not changed by a column that it is unrelated to."""
        outcome = self.analysis.outcome(*reading[:2])
        return outcome.tested if outcome.is_linear else outcome.measures[outcome.difference]

    def _shares(self, reading: Reading) -> dict[str, float]:
        """Roughly how much of the outcome each column explains by itself, the most first."""
        fit = self.analysis.fit(self._additive(reading), self.analysis.question.adjust)
        if not fit.outcome.known.any():
            return {}
        shares = self._screen.gains(fit) / fit.outcome.rows
        own = columns_of(reading.then)
        pairs = ((n, s) for n, s in zip(self.names, shares.tolist(), strict=True) if n not in own)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def restating(self, names: Collection[str]) -> set[str]:
        """The names, and the columns that are bound to them by a definition or a formula."""
        return restating(self._table, names)

    def term_of(self, rule: Rule) -> tuple[Floats, Mask]:
        table = self.analysis.table
        known, group, _ = rule_rows(table, *rule.key)
        if trend := rule.trend:
            return clipped(scale_of(table, trend), trend.low, trend.high), known
        return group.astype(np.float64), known

    def confounder(
        self,
        reading: Reading,
        term: Floats,
        rows: Mask,
        own: Sequence[str],
        first: Collection[str] = (),
    ) -> Confounder | None:
        """The strongest column that accounts for the link of a term on the columns `own`. The
        columns `first` are tried before the others.

        Two stand-ins each take much away from the other, so only the stronger may be named.
        The outcome measured again would take most from every link, but it can turn none round. So
        a column that may be just that is named only for a reversal.
        """
        shares = self.shares(reading)
        least = max((shares.get(name, 0.0) for name in self.restating(own)), default=0.0)
        barred = self.restating([*own, *columns_of(reading.then)])
        suspects = [name for name, share in shares.items() if share > least and name not in barred]
        if len(suspects) > _TRIED:
            # A confounder goes with the term as well as with the outcome.
            crude = Fit[Outcome](Mean(reading.then, "", term * rows, rows.astype(np.float64)))
            ties = dict(zip(self.names, self._screen.gains(crude).tolist(), strict=True))
            suspects.sort(key=lambda name: -shares[name] * ties[name])
        for name in sorted(suspects, key=lambda name: name not in first)[:_TRIED]:
            found = self._tried(name, self._additive(reading), term, rows)
            if found and (found.is_reversed or shares[name] < _LIKE_THE_OUTCOME):
                return found
        return None

    def _tried(self, name: str, outcome: Outcome, term: Floats, rows: Mask) -> Confounder | None:
        """The link must be clear, and the column must clearly take from it."""
        analysis, adjust = self.analysis, self.analysis.question.adjust
        known = analysis.table.column(name).known
        if np.count_nonzero(known & rows) < _LEAST_KNOWN * np.count_nonzero(rows):
            return None
        outcome = outcome.on(known)
        fits = analysis.fit(outcome, adjust), analysis.fit(outcome, (*adjust, name))
        before, after = (ScoreTest(fit, term, rows) for fit in fits)
        if not before.slope or after.information <= _LEAST_OVERLAP * before.information:
            return None
        kept = after.slope / before.slope
        crude_error, error = (
            sqrt(fits[1].dispersion / test.information) / abs(before.slope)
            for test in (before, after)
        )
        # The gap between two estimates from the same rows has Hausman's error.
        is_clear = before.gain > _CLEAR_Z**2
        if not is_clear or kept > min(_MOSTLY, 1 - _CLEAR_Z * sqrt(abs(error**2 - crude_error**2))):
            return None
        return Confounder(name, kept < -max(_LEAST_REVERSAL, error))

    def lookalikes(self, reading: Reading, rule: Rule, others: Collection[str]) -> list[str]:
        """Of the `others`, those that do nearly as well alone, and leave the rule nothing clear."""
        shares, (own,) = self.shares(reading), columns_of(rule.antecedent)
        fit: Fit[Outcome] = self.analysis.fit(
            self._additive(reading), self.analysis.question.adjust
        )
        term, rows = self.term_of(rule)
        least = _NEARLY_AS_GOOD * max(shares.get(own, 0.0), 1e-9)
        barred, crude = self.restating([own]), ScoreTest(fit, term, rows).gain
        near = [
            n for n, share in shares.items() if share >= least and n in others and n not in barred
        ]
        return [
            name
            for name in near[: 2 * _TRIED]
            if ScoreTest(fit.with_terms(column_terms(self.analysis.ranks[name])), term, rows).gain
            < min(_CLEAR_Z**2, crude / 3)
        ]
