"""The statistics of one run."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from narm_core.arrays import Mask
from narm_core.compare.metrics import RULE_MEASURES, TOP_RULES
from narm_core.results import Result
from narm_core.rules.matching import rule_rows, side_rows
from narm_core.rules.measures import MEASURES, cells_of
from narm_core.rules.rule import Rule, Side, columns_of
from narm_core.stopping import Stop
from narm_core.table.table import Table


def score(table: Table, result: Result, planted: Sequence[Rule], stop: Stop) -> dict[str, float]:
    """Each statistic by name; NaN where it is undefined. Not to be used after a stop."""
    rules, cells = result.rules, cells_of(result.rules)
    return {
        "rules": len(rules),
        "recovery": recovery(table, planted, rules, stop),
        "top_recovery": recovery(table, planted, rules[:TOP_RULES], stop),
        "supported": mean([bool(r.evidence and r.evidence.verdict == "supported") for r in rules]),
        **{name: mean(MEASURES[name].over(cells).tolist()) for name in RULE_MEASURES},
        "width": mean([w for rule in rules if not math.isnan(w := interval_width(table, rule))]),
        "covered": rows_covered(table, rules, stop) / table.rows,
        "evaluations": result.evaluations,
        "seconds": result.search_seconds,
    }


def mean(values: Sequence[float]) -> float:
    return fmean(values) if values else math.nan


def interval_width(table: Table, rule: Rule) -> float:
    """The mean share of their column's range that a rule's intervals take."""
    shares = []
    for condition in rule.conditions:
        if condition.bounds:
            low, high = condition.bounds
            least, greatest = table.column(condition.column).extent
            low = least if low is None else max(low, least)
            high = greatest if high is None else min(high, greatest)
            shares.append((high - low) / (greatest - least))
    return mean(shares)


def rows_covered(table: Table, rules: Sequence[Rule], stop: Stop) -> int:
    """How many rows meet both sides of some rule."""
    rest, uncovered = table, np.ones(table.rows, bool)
    for rule in rules:
        if stop.requested or not rest.rows:
            break
        rows = rule_rows(rest, *rule.key)
        uncovered &= ~(rows.antecedent & rows.consequent)
        # The first few rules cover most rows, and the rest need not look at those again.
        if 2 * np.count_nonzero(uncovered) < rest.rows:
            rest = rest.take(uncovered)
            uncovered = np.ones(rest.rows, bool)
    return table.rows - int(np.count_nonzero(uncovered))


def recovery(table: Table, planted: Sequence[Rule], rules: Sequence[Rule], stop: Stop) -> float:
    """The mean, over the planted rules, of the closest match among `rules`."""
    return mean([_closest_match(table, truth, rules, stop) for truth in planted])


def _closest_match(table: Table, truth: Rule, rules: Sequence[Rule], stop: Stop) -> float:
    """A match has the same columns in Then, and is as good as the overlap of its worse side."""
    true_if, true_then = (side_rows(table, side) for side in truth.key)
    concluded = set(columns_of(truth.consequent))

    def overlap(true_rows: Mask, side: Side) -> float:
        rows = side_rows(table, side)
        return int(np.count_nonzero(rows & true_rows)) / int(np.count_nonzero(rows | true_rows))

    best = 0.0
    for rule in rules:
        if stop.requested:
            break
        if set(columns_of(rule.consequent)) != concluded:
            continue
        if (then_overlap := overlap(true_then, rule.consequent)) > best:
            best = max(best, min(then_overlap, overlap(true_if, rule.antecedent)))
    return best
