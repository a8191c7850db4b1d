"""The verdict on a rule."""

from collections.abc import Sequence
from functools import cached_property
from math import exp, log
from typing import NamedTuple

from msgspec import structs

from narm_core.arrays import Mask
from narm_core.counting.ranks import RankCache
from narm_core.evidence import wording
from narm_core.evidence.multiplicity import Multiplicity
from narm_core.evidence.scales import in_series_order, inflation_of, log_p_among_neighbours
from narm_core.evidence.simpler import Part, parts_of
from narm_core.evidence.statistics import log_fisher, wilson_interval
from narm_core.evidence.witnesses import Witnesses
from narm_core.rules.rule import Counts, Evidence, Rule, Side, Verdict, conditions_of
from narm_core.rules.text import side_text
from narm_core.templates.space import Space
from narm_core.view.contingency import Contingency
from narm_core.view.rowsets import Comparison, contingency, row_mask

LEVEL = 0.05
NEARLY_EVERY_ROW = 0.95
LEAST_LIFT = 1.05
LEAST_IMPROVEMENT = 0.02
"""Of the simpler rule's share of hits or of exceptions, whichever is the smaller."""

_LOG_LEVEL = log(LEVEL)
_LOG_SMALLEST_P = log(1e-300)
_LOG_DISTINCT_BOUNDS = log(20)
"""About as many conditions on one column pick clearly different rows."""
_SLIGHT_INFLATION = 1.25
_RUNS_MARGIN = 1.5
"""Runs are measured on the same rows that made the rule stand out, so they may seem too short."""


class _Link(NamedTuple):
    """The test of If against Then. Both p-values are corrected, and are logs."""

    log_p: float
    log_p_at_face_value: float
    """As if every row were independent."""
    independent_rows: float
    """What the rows that meet If are worth."""
    drifts: bool


class _Simpler(NamedTuple):
    antecedent: Side
    consequent: Side
    part: Part

    @property
    def text(self) -> str:
        return f"{side_text(self.antecedent)} => {side_text(self.consequent)}"


class Judge:
    """Judges rules on one table, allowing for every rule that `space` leaves open.

    A rule's counts must be those of that table. One thread at a time may use a judge.
    """

    def __init__(self, space: Space, ranks: RankCache) -> None:
        self._table = space.table
        self._multiplicity = Multiplicity(space, ranks)
        self._ranks = ranks
        self._has_judged = False

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about the rows behind the verdicts so far."""
        return self._witnesses.notes if self._has_judged else ()

    @cached_property
    def _witnesses(self) -> Witnesses:
        self._has_judged = True
        return Witnesses(self._table, self._ranks)

    def judged(self, rules: Sequence[Rule]) -> list[Rule]:
        """The same rules in the same order, each with its evidence."""
        return [structs.replace(rule, evidence=self.evidence(rule)) for rule in rules]

    def evidence(self, rule: Rule) -> Evidence:
        counts = rule.counts
        if not counts.antecedent:
            return Evidence("chance", wording.NO_ROWS, 1.0, 0.0, 1.0)
        link = self._link(rule.antecedent, rule.consequent, Contingency(*counts[:4]))
        verdict, explanation, simpler = self._verdict(rule, link)
        low, high = wilson_interval(counts.both / counts.antecedent, link.independent_rows)
        p_value = exp(min(0.0, max(link.log_p, _LOG_SMALLEST_P)))
        return Evidence(verdict, explanation, p_value, low, high, simpler)

    def _verdict(self, rule: Rule, link: _Link) -> tuple[Verdict, str, str]:
        if reason := _why_trivial(rule.counts):
            return "trivial", reason, ""
        is_real = link.log_p <= _LOG_LEVEL
        simpler = self._simpler(rule)
        if simpler is not None and (is_real or self._is_real(simpler)):
            text = simpler.text
            return "redundant", wording.redundant(simpler.part.conditions, text), text
        if is_real:
            return "supported", wording.supported(rule.counts), ""
        if link.log_p_at_face_value > _LOG_LEVEL:
            return "chance", wording.chance(rule.counts), ""
        return "chance", wording.DRIFT if link.drifts else wording.COPIES, ""

    def _comparison(self, antecedent: Side, consequent: Side) -> Comparison:
        rows, group, outcome = self._witnesses.sets.comparison(antecedent, consequent)
        return Comparison(rows & self._witnesses.rows, group, outcome)

    def _link(self, antecedent: Side, consequent: Side, table: Contingency) -> _Link:
        correction = self._multiplicity.of_rule(antecedent, consequent)
        at_face_value = log_fisher(table) + correction
        copies, drift = self._witnesses.copies, self._witnesses.drift
        factor, _, cycle = drift.inflation(conditions_of(antecedent), conditions_of(consequent))
        if not copies and factor == 1:
            return _Link(at_face_value, at_face_value, table.group, False)
        comparison = self._comparison(antecedent, consequent)
        originals = contingency(*comparison)
        if factor > _SLIGHT_INFLATION and log_fisher(originals) + correction <= _LOG_LEVEL:
            factor = min(factor, _RUNS_MARGIN * inflation_of(*_series(comparison, cycle)))
        worth = originals.shrunk(factor)
        log_p = max(at_face_value, log_fisher(worth) + correction)
        drifts = factor * originals.rows >= table.rows
        return _Link(log_p, at_face_value, worth.group, drifts)

    def _is_real(self, simpler: _Simpler) -> bool:
        antecedent, consequent, _ = simpler
        table = contingency(*self._comparison(antecedent, consequent))
        return self._link(antecedent, consequent, table).log_p <= _LOG_LEVEL

    def _simpler(self, rule: Rule) -> _Simpler | None:
        """The rule without the part that adds least, unless every part earns its place."""
        left, right = rule.key
        if len(rule.conditions) <= 2:
            return None
        sets = self._witnesses.sets
        rows = self._witnesses.rows & sets.known(left, right)
        shape = self._multiplicity.of_shape(left, right)
        weighed = [
            (contingency(*part.comparison), part, other)
            for side, other in ((left, right), (right, left))
            for part in parts_of(side, other, rows, sets)
        ]
        for table, part, other in sorted(weighed, key=lambda entry: entry[0].excess):
            if not self._earns_its_place(part, table, other, shape):
                on_left = other is right
                return (
                    _Simpler(part.rest, right, part) if on_left else _Simpler(left, part.rest, part)
                )
        return None

    def _earns_its_place(self, part: Part, table: Contingency, other: Side, shape: float) -> bool:
        """The test is corrected for the rule's shape and for the part's own bounds.

        Where both columns drift, a second test follows, corrected only for the conditions that
        could take its place: on what the rows are worth, or among neighbouring rows.
        """
        if table.excess <= 0:
            return False
        if table.confidence - table.rate < LEAST_IMPROVEMENT * min(table.rate, 1 - table.rate):
            return False
        bounds = sum(self._multiplicity.of_condition(c, table.rows) for c in part.conditions)

        if log_fisher(table) + shape + bounds > _LOG_LEVEL:
            return False
        needed = _LOG_LEVEL - log(len(self._table.columns)) - min(bounds, _LOG_DISTINCT_BOUNDS)
        drift = self._witnesses.drift.inflation(part.conditions, conditions_of(other))
        if log_fisher(table.shrunk(min(drift.ceiling, table.rows))) <= needed:
            return True
        series = _series(part.comparison, drift.cycle)
        worth = table.shrunk(inflation_of(*series))
        return min(log_fisher(worth), log_p_among_neighbours(*series)) <= needed


def _series(comparison: Comparison, cycle: int) -> tuple[Mask, Mask]:
    """The group and the outcome over the compared rows alone, where `cycle` series take turns."""
    size = comparison.rows.bit_length()
    rows, group, outcome = (
        in_series_order(row_mask(s & comparison.rows, size), cycle) for s in comparison
    )
    return group[rows], outcome[rows]


def _why_trivial(counts: Counts) -> str:
    for name, meeting in (("conclusion", counts.consequent), ("condition", counts.antecedent)):
        if meeting >= NEARLY_EVERY_ROW * counts.rows:
            return wording.nearly_every_row(name, meeting / counts.rows)
    if counts.both * counts.rows <= LEAST_LIFT * counts.antecedent * counts.consequent:
        return wording.no_lift(counts)
    return ""
