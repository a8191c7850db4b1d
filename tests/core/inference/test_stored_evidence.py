"""Formats 1 and 2 stored a verdict's reason as English."""

import msgspec
import pytest

from narm_core.conditions import Interval, Item
from narm_core.inference.wording import explanation, simpler_text
from narm_core.rules.rule import Counts, Place, Rule
from narm_core.upgrading import decoded

RULE = Rule(
    ((Interval("a", 1.0, None), Item("b", "p")), (Item("c", "q"),)),
    ((Item("y", "yes"),),),
    Counts(100, 30, 40, 25, 100),
)


def upgraded(verdict, words, **further):
    figures = {"p_value": 0.25, "confidence_low": 0.6, "confidence_high": 0.9}
    evidence = {"verdict": verdict, "explanation": words, **figures, **further}
    stored = msgspec.to_builtins(RULE) | {"evidence": evidence}
    rule = decoded(msgspec.json.encode(stored | {"folded": [stored]}), Rule, 2)
    assert (rule.key, rule.verdict, rule.folded[0].evidence) == (RULE.key, verdict, rule.evidence)
    assert {name: getattr(rule.evidence, name) for name in figures} == figures
    assert decoded(msgspec.json.encode(rule), Rule, 3) == rule
    return rule


@pytest.mark.parametrize(
    ("verdict", "words", "reason"),
    [
        ("supported", "The conclusion is more common in these rows than luck can explain.", ""),
        (
            "chance",
            "No row of this table meets the condition, so nothing speaks for the rule.",
            "no rows",
        ),
        ("trivial", "The conclusion is less common in these rows (20% against 40%).", "opposite"),
        ("trivial", "The conclusion is about as common in these rows as overall.", "slight"),
        (
            "trivial",
            "The other side is fixed for each town, so the rule only lists those.",
            "restates units",
        ),
        ("redundant", "It is no better than the simpler rule “c = q => y = yes”.", "no better"),
        (
            "uncertain",
            "The link is strong, but neighbouring rows are alike, and it rests on few.",
            "series",
        ),
        (
            "uncertain",
            "The link is strong, but many rows are copies, and it rests on few.",
            "copies",
        ),
    ],
)
def test_the_words_become_a_reason(verdict, words, reason):
    rule = upgraded(verdict, words)
    assert rule.evidence.reason == reason
    assert explanation(rule)


@pytest.mark.parametrize(
    ("simpler", "idle"),
    [("b = p or c = q => y = yes", Place(0, 0, 0)), ("a ≥ 1 and b = p => y = yes", Place(0, 1))],
)
def test_the_simpler_rule_becomes_the_piece_that_it_lacks(simpler, idle):
    words = f"It cannot be told apart from the simpler rule “{simpler}”."
    rule = upgraded("redundant", words, simpler=simpler)
    assert (rule.evidence.reason, rule.evidence.idle) == ("too close", idle)
    assert simpler_text(rule) == simpler


def test_the_column_of_the_units_is_kept():
    words = "The link is strong, but rows with the same home town are alike, and it rests on 2."
    evidence = upgraded("uncertain", words).evidence
    assert (evidence.reason, evidence.alike_in) == ("units", "home town")
