"""Effects and summaries for programs: as JSON, and as further columns of a sheet."""

from collections.abc import Iterator, Sequence
from typing import Any

from narm_core.answer import wording
from narm_core.answer.effects import Adjusted, Effect
from narm_core.answer.estimates import Estimate
from narm_core.answer.treatment import Arms
from narm_core.answering import Answer
from narm_core.export.sheets import Cell, Sheet
from narm_core.rules.rule import Rule

RULES_IN_DEPTH = 300
"""Intervals and adjusted figures take several passes over the rows, so later rules have none."""

Entry = dict[str, Any]


def effect_entry(effect: Effect, *, in_depth: bool) -> Entry:
    entry: Entry = {}
    if (means := effect.plain_means()) is not None:
        entry["mean"] = {"if": means[0], "rest": means[1]}
    if not in_depth:
        return entry
    estimates = effect.risks._asdict()
    if effect.means is not None:
        entry["median"] = {"if": effect.means.median_inside, "rest": effect.means.median_rest}
        estimates["mean_difference"] = effect.means.difference
    entry |= _with_intervals(estimates)
    if effect.adjusted is not None:
        entry["adjusted"] = {"columns": effect.adjusted.columns, **_adjusted(effect.adjusted)}
    if effect.confounder is not None and effect.without_confounder is not None:
        column, is_reversed = effect.confounder
        figures = _adjusted(effect.without_confounder)
        entry["confounder"] = {"column": column, "reversed": is_reversed, **figures}
    if effect.contrast is not None:
        inside, rest = map(_arms, effect.contrast)
        gap = _with_intervals({"gap": effect.contrast.gap})
        entry["treatment"] = {"if": inside, "rest": rest, **gap}
    cautions = [f"{lead} {words}" for lead, words in wording.cautions(effect)]
    return entry | {"sentence": " ".join([wording.sentence(effect), *cautions])}


def _with_intervals(estimates: dict[str, Estimate]) -> Entry:
    return {
        **{name: estimate.value for name, estimate in estimates.items()},
        "intervals": {name: {"low": e.low, "high": e.high} for name, e in estimates.items()},
    }


def _adjusted(adjusted: Adjusted) -> Entry:
    estimates = adjusted.risks._asdict()
    if adjusted.mean_difference is not None:
        estimates["mean_difference"] = adjusted.mean_difference
    return _with_intervals(estimates)


def _arms(arms: Arms) -> Entry:
    return arms._asdict() | _with_intervals({"difference": arms.difference})


def summary_entry(answer: Answer) -> Entry:
    summary, explained = answer.summary, answer.explained()
    return {
        "question": summary.question,
        "text": answer.lines(),
        "explained": explained and {"share": explained.share, "held_out_rows": explained.rows},
        "columns": [
            {
                "column": driver.column,
                "outcome": driver.outcome.text,
                "values": [point._asdict() for point in driver.points],
                "confounder": driver.confounder
                and {"column": driver.confounder.column, "reversed": driver.confounder.is_reversed},
            }
            for driver, *_ in summary.findings
        ],
        "giveaways": summary.giveaways,
        "known": [relation._asdict() for relation in summary.known],
    }


def with_effects(sheet: Sheet, answer: Answer, rules: Sequence[Rule]) -> Sheet:
    """A sheet with a row for each rule, and the figures that any of them has after its columns."""
    entries = [
        dict(_flat(effect_entry(answer.effect(rule), in_depth=number < RULES_IN_DEPTH)))
        for number, rule in enumerate(rules)
    ]
    names = dict.fromkeys(name for entry in entries for name in entry if name not in sheet.header)
    rows = ([*row, *map(entry.get, names)] for row, entry in zip(sheet.rows, entries, strict=True))
    return sheet._replace(header=[*sheet.header, *names], rows=rows)


def _flat(entry: Entry, prefix: str = "") -> Iterator[tuple[str, Cell]]:
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _flat(value, prefix if key == "intervals" else f"{prefix}{key}_")
        else:
            yield prefix + key, ", ".join(value) if isinstance(value, tuple) else value
