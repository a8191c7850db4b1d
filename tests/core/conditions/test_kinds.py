import itertools
import json
import math

import msgspec
import numpy as np
import pytest

from narm_core.conditions import (
    KINDS,
    Condition,
    DatePart,
    Interval,
    Item,
    Missing,
    OrdinalRange,
    ValueSet,
    among,
)
from narm_core.conditions.date_part import NAMES
from narm_core.conditions.parsing import condition_from_entry, parse_condition
from narm_core.counting.ranks import RankCache
from narm_core.counting.rowsets import RowSets
from narm_core.errors import InputError
from narm_core.rules.applying import apply_rules
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule
from narm_core.rules.text import condition_text, rule_sentence, uncounted_note
from narm_core.table.conversion import reordered
from narm_core.table.table import Column, Table
from tests.every_kind import messy_dataset, random_rules
from tests.support import naive_counts, table_of

TABLE = messy_dataset().table
RULES = random_rules(TABLE, 200)
CONDITIONS = list(dict.fromkeys(c for rule in RULES for c in rule.conditions))


def test_the_random_rules_hold_every_kind():
    assert set(map(type, CONDITIONS)) == set(KINDS)


def test_counts_equal_a_plain_recount():
    sets = RowSets(TABLE, RankCache(TABLE))
    for rule in RULES:
        assert count_rule(TABLE, *rule.key) == sets.counts(*rule.key) == naive_counts(TABLE, rule)


def test_some_cells_meet_a_condition_as_they_do_in_the_whole_column():
    for condition in CONDITIONS:
        column = TABLE.column(condition.column)
        assert (condition.meets(column, column.values[::3]) == condition.rows(column)[::3]).all()


def test_a_condition_reads_back_from_its_text_its_item_its_json_and_a_project():
    for condition in CONDITIONS:
        assert parse_condition(TABLE, condition.text()) == condition
        assert parse_condition(TABLE, condition.typed(condition.column)) == condition
        assert condition_from_entry(json.loads(json.dumps(condition.entry()))) == condition
        assert msgspec.json.decode(msgspec.json.encode(condition), type=Condition) == condition


def test_a_condition_that_implies_another_has_no_row_outside_it():
    pairs = [(a, b) for a, b in itertools.permutations(CONDITIONS, 2) if a.implies(b)]
    assert len(pairs) > 100
    for narrow, wide in pairs:
        column = TABLE.column(wide.column)
        assert not (narrow.rows(column) & ~wide.rows(column)).any()


def subsets(items):
    return (c for size in range(1, len(items)) for c in itertools.combinations(items, size))


@pytest.mark.parametrize("name", ["town", "health"])
def test_the_shares_of_each_kind_add_up_to_at_most_one(name):
    column = TABLE.column(name)
    shares = dict.fromkeys(KINDS, 0.0)
    for condition in (among(column, chosen) for chosen in subsets(column.labels)):
        choices = condition.log_choices(column, len(column.labels), np.inf)
        shares[type(condition)] += math.exp(-choices)
    assert 0.25 < shares[ValueSet] <= 1
    assert max(shares.values()) <= 1 + 1e-9


def test_the_shares_of_the_parts_of_a_date_add_up_to_at_most_one():
    for part in ("weekday", "month"):
        every = [DatePart.at("at", part, chosen) for chosen in subsets(range(len(NAMES[part])))]
        total = sum(math.exp(-c.log_choices(TABLE.column("at"), 0, np.inf)) for c in every)
        assert 1 / 6 < total <= 1 / 3


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("town!=ulm", "town is not Ulm"),
        ("town not in {Ulm,Kiel}", "town is not in {Kiel, Ulm}"),
        ('town={Ulm, "Jena, Saale"}', 'town in {"Jena, Saale", Ulm}'),
        ("town={x}", "town = {x}"),
        ("town is Ulm", "town = Ulm"),
        ("town IS MISSING", "town is missing"),
        ("level is not missing", "level is known"),
        ("health>Fair", "health ≥ Good"),
        ("health<good", "health ≤ Fair"),
        ("health!=Poor", "health ≥ Fair"),
        ("health=Fair..1 to 2", 'health from Fair to "1 to 2"'),
        ("health>=Excellent", "health = Excellent"),
        ("weekday of at=6..7", "weekday of at in {Saturday, Sunday}"),
        ("weekday(at)!=sat,sun", "weekday of at from Monday to Friday"),
        ("hour of at=22:00..04:00", "hour of at from 22:00 to 03:59"),
        ("hour of start=22..3", "hour of start from 22:00 to 03:59"),
        ("hour of at>=18", "hour of at from 18:00 to 23:59"),
        ("month of day=Nov..Feb", "month of day from November to February"),
        ("start>=22:30", "start ≥ 22:30"),
    ],
)
def test_what_is_typed_is_worded_plainly(typed, text):
    assert condition_text(parse_condition(TABLE, typed), TABLE) == text


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("town in {Ulm, Keil}", 'Did you mean "Kiel"'),
        ("town>=Ulm", "takes no bound"),
        ("level!=3", "takes bounds"),
        ("health=Good..Fair", "Its order is: Poor, Fair"),
        ("health>Excellent", "No value"),
        ("hour of at=25", "from 0 to 23"),
        ("hour of at=22:30..4", "a whole hour"),
        ("month of at=Ju", "is no month"),
        ("week of at=3", "Choose from: hour, weekday, month"),
        ("month of level=3", "needs it to be date"),
        ("twon is missing", 'Did you mean "town"'),
    ],
)
def test_a_faulty_item_says_what_to_do(typed, advice):
    with pytest.raises(InputError, match=advice):
        parse_condition(TABLE, typed)


def test_a_value_called_missing_is_not_a_blank():
    column = Column("k", "categorical", np.arange(-1, 3, dtype=np.int32), ("a", "b", "missing"))
    others = among(column, ["a", "b"])
    assert others.text() == 'k is not "missing"'
    assert parse_condition(Table((column,)), others.text()) == others
    assert parse_condition(Table((column,)), "k=missing") == Item("k", "missing")


@pytest.mark.parametrize(
    ("entry", "condition"),
    [
        ({"value": "a"}, Item("c", "a")),
        ({"low": 1, "high": None}, Interval("c", 1.0, None)),
        ({"low": None, "high": "1970-01-02"}, Interval("c", None, 86_400.0, True)),
        ({"values": ["a", "b"]}, ValueSet("c", ("a", "b"))),
        ({"values": ["a", "b"], "at_least": "a"}, OrdinalRange("c", ("a", "b"), True, False)),
        ({"missing": False}, Missing("c", False)),
        ({"part": "weekday", "values": [7, 6]}, DatePart("c", "weekday", (6, 7))),
    ],
)
def test_the_json_forms(entry, condition):
    assert condition_from_entry({"column": "c", **entry}) == condition
    with pytest.raises(ValueError, match="negated"):
        condition_from_entry({"column": "c", **entry, "negated": True})


@pytest.mark.parametrize(
    "entry",
    [
        {},
        {"value": "a", "low": 1},
        {"value": "a", "values": ["a"]},
        {"values": []},
        {"values": [1, 2]},
        {"values": ["a"], "is_not": ["a"]},
        {"values": ["a", "b"], "at_least": "b"},
        {"missing": "yes"},
        {"part": "weekday", "values": [0]},
        {"part": "year", "values": [1]},
        {"low": 1, "high": "2024-01-01"},
    ],
)
def test_an_entry_that_could_be_misread_is_refused(entry):
    with pytest.raises(ValueError):
        condition_from_entry({"column": "c", **entry})


def test_is_not_is_reworded_on_a_table_with_a_new_value():
    first = table_of(k=list("abcde") * 2, y=list("nyyyy") * 2)
    rule = Rule(((among(first.column("k"), "bcde"),),), ((Item("y", "y"),),), None)
    (applied,) = apply_rules([rule], table_of(k=list("abcdef") * 2, y=list("nyyyyy") * 2))
    assert applied.counts.antecedent == 8
    assert applied.antecedent[0][0].text() == "k is not in {a, f}"


def test_a_long_set_is_cut_short_for_a_reader_and_a_variable_label_is_shown():
    column = Column(
        "q1",
        "categorical",
        np.arange(20, dtype=np.int32),
        tuple("abcdefghijklmnopqrst"),
        title="Home town",
    )
    towns, table = among(column, "abcdefgh"), Table((column,))
    assert (
        condition_text(towns, table, brief=True) == "q1 (Home town) in {a, b, c, d, e and 3 more}"
    )
    assert condition_text(towns) == "q1 in {a, b, c, d, e, f, g, h}"
    assert condition_text(among(column, "abcdef"), table, brief=True).endswith("d, e, f}")


def test_the_endless_decimals_of_a_quotient_are_cut_short_outward_for_a_reader():
    column = table_of(x=np.arange(30) / 3).column("x")
    assert Interval("x", 2 / 3, 10 / 3).shown(column) == "x in [0.666666, 3.33334]"
    assert Interval("x", 1.23456789, None).shown(column) == "x ≥ 1.23456789"


def test_a_rule_says_when_blanks_leave_many_rows_uncounted():
    table = table_of(pay=[1.5, 2.5, 3.5, np.nan], k=list("aabb"))

    def counted(condition):
        key = ((condition,),), ((Item("k", "b"),),)
        return Rule(*key, count_rule(table, *key))

    note = uncounted_note(counted(Interval("pay", 2.0, None)), table)
    assert note == "1 of the 4 rows (25%) are not counted, because pay is missing there."
    assert uncounted_note(counted(Missing("pay")), table) == ""
    assert "with pay missing have k = b" in rule_sentence(counted(Missing("pay")))


def test_a_range_is_shown_as_a_set_once_the_order_has_changed():
    good = parse_condition(TABLE, "health>=1 to 2")
    column = TABLE.column("health")
    assert good.shown(column) == 'health ≥ "1 to 2"'
    assert good.shown(reordered(column, column.labels[::-1])) == "health in {1 to 2, Excellent}"
