import numpy as np
import pytest

from narm_core.conditions import Item
from narm_core.results import Mark
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Counts, Rule
from narm_core.selection.catalogue import Catalogue, run_index
from narm_core.selection.query import ColumnFilter, Filters, Query, RangeFilter, arrange
from tests.sample_run import MARKUP, make_run

RESULT = make_run().result
CATALOGUE = Catalogue(run_index(RESULT.rules, RESULT.set_aside))
FOUND, FOLDED, ASIDE = [0, 2, 3, 4, 5, 6], 1, 7


def listed(marks=None, catalogue=CATALOGUE, **query):
    return arrange(catalogue, Query(**query), marks or {}).entries.tolist()


def with_counts(*counts):
    sides = ((Item("a", "x"),),), ((Item("b", "y"),),)
    return Catalogue(run_index([Rule(*sides, Counts(*entry)) for entry in counts]))


def test_folded_and_set_aside_rules_come_on_request_or_when_marked():
    assert listed() == FOUND
    assert listed(set_aside=True, unfolded=frozenset({0})) == list(range(8))
    assert listed({FOLDED: Mark(True), ASIDE: Mark(note="why?")}) == list(range(8))


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("descending", [False, True])
def test_every_measure_sorts(name, descending):
    def value(entry):
        return MEASURES[name].of(CATALOGUE.rules[entry].counts)

    assert listed(sort=name, descending=descending) == sorted(FOUND, key=value, reverse=descending)


@pytest.mark.parametrize("descending", [False, True])
def test_undefined_values_come_last_and_folded_rules_stay_under_their_head(descending):
    catalogue = with_counts((9, 0, 3, 0, 9), (9, 3, 3, 1, 9), (9, 3, 3, 2, 9))
    assert listed(catalogue=catalogue, sort="confidence", descending=descending)[-1] == 0
    order = listed(sort="support", descending=descending, unfolded=frozenset({0}))
    assert order[order.index(0) + 1] == FOLDED


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (Filters(search="AGE yes"), [0, 4]),
        (Filters(search="surprise"), [3]),
        (Filters(columns=(ColumnFilter(MARKUP, "if"),)), [2, 3, 4]),
        (Filters(columns=(ColumnFilter(MARKUP, "then"),)), [5]),
        (Filters(columns=(ColumnFilter(MARKUP, "either"), ColumnFilter("age", "neither"))), [3, 5]),
        (Filters(columns=(ColumnFilter("unused", "either"),)), []),
        (Filters(ranges=(RangeFilter("fitness", 0.7, 0.9),)), [2, 3, 4]),
        (Filters(verdicts=frozenset({"chance", "trivial"})), [5, 6]),
        (Filters(starred_only=True), [2]),
    ],
)
def test_filters(filters, expected):
    assert listed({2: Mark(True), 3: Mark(note="A Surprise")}, filters=filters) == expected


def test_a_rule_exactly_on_a_typed_percentage_passes():
    catalogue = with_counts(*((1000, 1000, 1000, both, 1000) for both in range(1, 1000)))
    for both in range(1, 1000):
        limit = float(f"{both / 10}") / 100
        exactly = Filters(ranges=(RangeFilter("support", limit, limit),))
        assert listed(catalogue=catalogue, filters=exactly) == [both - 1]


def test_groups_follow_their_first_rule_and_intervals_group_by_column():
    lines, groups = arrange(CATALOGUE, Query(grouped=True), {})
    assert groups == (("kind = yes", 4), ("kind = no", 1), (MARKUP, 1))
    assert np.array_equal(lines, [~0, 0, 3, 4, 6, ~1, 2, ~2, 5])


def test_stars_and_notes_sort():
    marks = {4: Mark(True, "b"), 5: Mark(False, "A")}
    assert listed(marks, sort="star", descending=True)[0] == 4
    assert listed(marks, sort="note")[:2] == [5, 4]
