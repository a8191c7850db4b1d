import numpy as np
import pytest

from narm_core.conditions import Interval, Item
from narm_core.errors import InputError
from narm_core.rules.applying import apply_rules
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Counts, Rule
from narm_core.rules.text import percent, rule_sentence, rule_text
from narm_core.summary.scoring import Scores
from narm_core.table.dataset import Dataset
from tests.support import awkward_table, naive_counts, table_of

GAPPY = table_of(x=[1, 2, np.nan, 3, 4], k=list("aaabb"))
RULE = Rule(((Interval("x", 1.0, 2.0),),), ((Item("k", "a"),),), Counts(4, 2, 2, 2, 5))


def test_a_missing_cell_is_neither_example_nor_counter_example():
    assert count_rule(GAPPY, *RULE.key) == (4, 2, 2, 2, 5)


def test_alternatives_and_open_bounds_equal_a_recount():
    table = awkward_table()
    antecedent = (
        (Interval("tied", None, -1.0), Interval("huge", 1e12, None)),
        (Interval("gappy", 0.0, 1.0),),
    )
    consequent = ((Item("kind", "high"),), (Interval("tiny", -1e-9, 0.0),))
    rule = Rule(antecedent, consequent, count_rule(table, antecedent, consequent))
    assert rule.counts == naive_counts(table, rule)
    assert rule_text(rule) == (
        "(tied ≤ -1 and huge ≥ 1000000000000) or gappy in [0, 1] "
        "=> kind = high or tiny in [-1e-09, 0]"
    )


def test_the_sentence_gives_the_counts_in_words():
    rule = Rule(*RULE.key, Counts(150, 54, 50, 49, 150))
    assert rule_sentence(rule) == (
        "91% of the rows with x in [1, 2] have k = a (49 of 54), against 1% of the other rows."
    )
    assert [percent(share) for share in (0, 0.0004, 0.998, 1)] == ["0%", "0.04%", "99.8%", "100%"]
    assert percent(sum([0.1] * 10)) == "100%"


def test_a_value_that_the_other_table_lacks_matches_no_row():
    (applied,) = apply_rules([RULE], table_of(x=[1.5, 2, 7], k=["b", None, "c"]))
    assert applied.counts == (2, 1, 0, 0, 3)


def test_every_missing_or_retyped_column_is_named():
    with pytest.raises(InputError, match=r'(?s)"x" is categorical.*no column "k"'):
        apply_rules([RULE], table_of(x=list("abab"), other=[1, 2, 3, 4]))


def test_rows_are_told_how_they_stand_to_each_rule():
    table = table_of(x=[1, 2, np.nan, 3], k=list("abab"))
    added = Scores(Dataset("t", table), [RULE]).added().columns[-1]
    assert added.name == "Rule 1: x in [1, 2] => k = a"
    assert list(map(added.format, added.values)) == ["holds", "exception", "", "does not apply"]
