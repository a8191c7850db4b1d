"""The terms that a report uses, each with its meaning."""

from collections.abc import Iterator, Sequence

from narm_core.answer import wording
from narm_core.answering import Answer
from narm_core.export.effects import RULES_IN_DEPTH
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Rule

_RISK_RATIO = MEASURES["risk_ratio"].label
_OF_RATES = ("odds_ratio", "risk_difference", "sensitivity", "specificity", "support", "lift")
_CONFOUNDED = "Mostly, partly, or reversed by, a column"
_MEANINGS = {
    **{MEASURES[n].label: MEASURES[n].help for n in ("risk_ratio", *_OF_RATES, "confidence")},
    "Difference": "The mean under If, minus the mean in the other rows. 0 means no link.",
    "Gap in effect": "The difference that the treatment makes under If, minus the difference that "
    "it makes in the other rows. 0 means that it works alike in both.",
    "Adjusted": "The same figure, among rows alike in the columns that were adjusted for.",
    "95% CI": "The range of figures that fit the rows, for a group chosen in advance.",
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
    for driver, *_ in answer.summary.findings:
        yield from ["Uncertain"] * driver.is_doubtful + [_CONFOUNDED] * bool(driver.confounder)
