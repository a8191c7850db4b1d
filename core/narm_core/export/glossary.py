"""The terms that a report uses, each with its meaning."""

from collections.abc import Iterator, Sequence

from narm_core.export.effects import RULES_IN_DEPTH
from narm_core.outcomes.count import RATE_RATIO
from narm_core.outcomes.mean import DIFFERENCE
from narm_core.outcomes.time_to_event import HAZARD_RATIO
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Rule
from narm_core.summary import wording
from narm_core.summary.answer import Answer

_RISK_RATIO = MEASURES["risk_ratio"].label
_OF_RATES = ("odds_ratio", "risk_difference", "sensitivity", "specificity", "support", "lift")
_CONFOUNDED = "Mostly, partly, or reversed by, a column"
_MEANINGS = {
    **{MEASURES[n].label: MEASURES[n].help for n in ("risk_ratio", *_OF_RATES, "confidence")},
    **{m.label: m.meaning for m in (DIFFERENCE, RATE_RATIO, HAZARD_RATIO)},
    "Gradual rule": "The outcome changes steadily along a column. Its figures for a cut of that "
    "column are only to show it.",
    "Planned": "It was named before the rows were searched, so only the planned rules are allowed "
    "for.",
    "Gap in effect": "The difference that the treatment makes under If, minus the difference that "
    "it makes in the other rows. 0 means that it works alike in both.",
    "Adjusted": "The same figure, among rows alike in the columns that were adjusted for.",
    "95% CI": "The range of figures that fit the rows, "
    "allowing for the search where a rule was found by one.",
    "Supported": "Too strong to be luck, even allowing for all the rules that were open to the "
    "search, as its p-value does.",
    "Uncertain": "Strong at face value, but it rests on too few units or stretches of time.",
    "Chance": "It could be luck.",
    "Trivial": "It says next to nothing.",
    "Redundant": "A simpler rule does as well.",
    _CONFOUNDED: "Among rows alike in that column, the link is less than half as large, or points "
    "the other way. The column may be a common cause, or a step between the two.",
    "Counts": "A rule is counted where all of its columns are known. Bounds are included.",
}


def glossary(answer: Answer, tabled: Sequence[Rule], detailed: Sequence[Rule]) -> dict[str, str]:
    """For a report with `tabled` in its tables of rules, and a section on each of `detailed`."""
    used = set(_terms(answer, tabled, detailed))
    return {term: meaning for term, meaning in _MEANINGS.items() if term in used}


def _terms(answer: Answer, tabled: Sequence[Rule], detailed: Sequence[Rule]) -> Iterator[str]:
    for effect in map(answer.effect, (*tabled[:RULES_IN_DEPTH], *detailed)):
        yield from (wording.size_name(effect), "95% CI", "Counts")
        yield from ["Adjusted"] * bool(effect.adjusted) + [_CONFOUNDED] * bool(effect.confounder)
    if len(tabled) > RULES_IN_DEPTH:
        yield _RISK_RATIO
    if _RISK_RATIO in (wording.size_name(answer.effect(rule)) for rule in detailed):
        yield from (MEASURES[name].label for name in _OF_RATES)
    if tabled and not answer.outcomes:
        yield from (MEASURES[name].label for name in ("support", "lift", "confidence"))
    yield from (rule.evidence.verdict.capitalize() for rule in tabled if rule.evidence)
    for rule in tabled:
        yield from ["Gradual rule"] * bool(rule.trend) + ["Planned"] * rule.is_planned
    for found in answer.summary.findings:
        yield from ["Uncertain"] * found.is_doubtful + [_CONFOUNDED] * bool(found.confounder)
