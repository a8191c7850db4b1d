import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import Item
from narm_core.inference.replication import retested
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Counts, Rule
from narm_core.templates.scheme import Scheme

FOUND = Rule(((Item("a", "p"),),), ((Item("y", "yes"),),), Counts(4500, 250, 700, 210, 4500))


def tried(hits, rows, other_hits, other_rows, rules=1):
    y = np.append(np.arange(rows) < hits, np.arange(other_rows) < other_hits)
    frame = pd.DataFrame(
        {"a": np.repeat(["p", "q"], [rows, other_rows]), "y": np.where(y, "yes", "no")}
    )
    return next(retested([FOUND] * rules, from_frame(frame), Scheme())).evidence


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ((13, 15, 34, 285), "held"),
        ((40, 100, 100, 900), "weaker"),
        ((850, 1000, 6700, 9000), "weaker"),
        ((12, 100, 108, 900), "failed"),
        ((1, 2, 10, 80), "too few rows"),
        ((0, 0, 10, 80), "too few rows"),
    ],
)
def test_a_rule_on_other_data_held_or_was_weaker_or_failed_or_lacks_rows(counts, verdict):
    assert tried(*counts).verdict == verdict


def test_only_the_number_of_rules_is_allowed_for():
    alone, among_ten = tried(8, 15, 34, 285), tried(8, 15, 34, 285, rules=10)
    assert alone.p_value == alone.plain_p_value == among_ten.plain_p_value
    assert among_ten.p_value == pytest.approx(10 * alone.p_value)


def test_a_link_that_shows_by_itself_has_not_failed_for_being_one_of_many():
    assert tried(20, 100, 108, 900, rules=50).verdict == "weaker"
