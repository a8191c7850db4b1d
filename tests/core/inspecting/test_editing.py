import numpy as np
import pytest

from narm_core.conditions import Interval, Item
from narm_core.inspecting import editing
from narm_core.inspecting.editing import BLANK, IF, THEN, Draft, Place
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Rule
from narm_core.rules.scale import scale_of
from tests.support import awkward_table, naive_counts, table_of

TABLE = awkward_table()
TIED, GAPPY = Interval("tied", -2.0, 3.0), Interval("gappy", -1.0, None)
TINY, HUGE, HIGH = Interval("tiny", None, 1e-9), Interval("huge", 1e12, None), Item("kind", "high")
KEYS = [
    (((TIED,),), ((HIGH,),)),
    (((TIED, GAPPY, HIGH),), ((TINY, HUGE),)),
    (((TIED, GAPPY), (HUGE,), (Interval("tied", 4.0, None),)), ((TINY,), (HIGH,))),
]


def places(key):
    return [
        Place(side, number, position)
        for side in (IF, THEN)
        for number, alternative in enumerate(key[side])
        for position in range(len(alternative))
    ]


@pytest.mark.parametrize("key", KEYS)
def test_counts_after_any_moves_equal_a_recount_of_the_printed_rule(key):
    rng, draft = np.random.default_rng(0), Draft(TABLE, key)
    movable = [p for p in places(key) if isinstance(editing.condition_at(key, p), Interval)]
    for _ in range(25):
        place, is_low = movable[rng.integers(len(movable))], bool(rng.integers(2))
        for share in rng.uniform(-0.1, 1.1, 3):
            interval = editing.condition_at(draft.key, place)
            scale = scale_of(TABLE.column(interval.column))
            bound = scale.snap(scale.value_at(share), is_low=is_low) if 0 < share < 1 else None
            draft.change(place, editing.with_bound(interval, bound, is_low=is_low))
            assert tuple(draft.counts) == naive_counts(TABLE, Rule(*draft.key, draft.counts))
            assert bound is None or float(interval.bound_text(bound)) == bound


def test_both_bounds_may_change_at_once():
    draft = Draft(TABLE, KEYS[0])
    draft.change(Place(IF, 0, 0), Interval("tied", 0.0, 1.0))
    assert tuple(draft.counts) == naive_counts(TABLE, Rule(*draft.key, draft.counts))


def test_a_bound_stops_at_the_other():
    assert editing.with_bound(TIED, 9.0, is_low=True) == Interval("tied", 3.0, 3.0)
    assert editing.with_bound(TIED, -9.0, is_low=False) == Interval("tied", -2.0, -2.0)


def test_a_condition_is_weighed_on_the_rows_of_the_whole_rule():
    table = table_of(x=[1, 2, None, 3, 4], y=[3, 2, 1, 1, 0], k=list("aaabb"))
    key = ((Interval("x", None, 2.0), Interval("y", 1.0, None)),), ((Item("k", "a"),),)
    assert editing.counts_without(table, key, Place(IF, 0, 0), rule_rows(table, *key)) == (
        4,
        3,
        2,
        2,
        5,
    )


def test_dropping_the_last_condition_drops_its_alternative():
    assert editing.without_condition(KEYS[2], Place(THEN, 0, 0))[THEN] == ((HIGH,),)
    assert editing.without_condition(KEYS[0], Place(IF, 0, 0))[IF] == BLANK[IF]


def test_no_column_may_be_added_to_both_sides_or_twice():
    def addable(place):
        return [offer.subject(offer.column) for offer in editing.addable(TABLE, KEYS[0], place)]

    assert addable(Place(IF, 0, 1)) == ["gappy", "whether gappy is missing", "tiny", "huge"]
    assert addable(Place(IF, 1, 0)) == ["tied", "gappy", "whether gappy is missing", "tiny", "huge"]


@pytest.mark.parametrize("name", ["tied", "gappy", "tiny", "huge"])
@pytest.mark.parametrize("is_low", [True, False])
def test_each_step_changes_the_rows_until_the_end_is_reached(name, is_low):
    column = TABLE.column(name)
    scale, meets = scale_of(column), np.greater_equal if is_low else np.less_equal
    for bound, end, step in ((scale.least, scale.greatest, 1), (scale.greatest, scale.least, -1)):
        while (rows := meets(column.values, bound).sum()) != meets(column.values, end).sum():
            bound = scale.step(bound, step, is_low=is_low)
            assert meets(column.values, bound).sum() != rows
        assert scale.step(bound, step, is_low=is_low) == bound


def test_bounds_snap_to_short_numbers():
    fine = scale_of(table_of(x=np.random.default_rng(0).uniform(0, 100, 5000)).column("x"))
    whole = scale_of(table_of(x=[1, 2, 3, 4]).column("x"))
    assert fine.snap(33.3333, is_low=True) == 33
    assert (whole.snap(2.5, is_low=True), whole.snap(2.5, is_low=False)) == (3, 2)


def test_outliers_share_the_end_bar_unless_a_bound_is_among_them():
    column = table_of(x=[*np.linspace(0, 10, 500), 1e6]).column("x")
    assert scale_of(column, [5.0]).end < 50
    assert scale_of(column, [5.0, 9e5]).end == 1e6
    assert len(np.unique(scale_of(column).bar_of_row)) > 10


@pytest.mark.parametrize("values", [[7.0], [7.5, 7.5], [0, 0, 0, 2], [1e-300, 2e-300], [0, 1e150]])
def test_degenerate_columns_have_a_scale(values):
    scale = scale_of(table_of(x=values).column("x"))
    assert scale.bar_of_row.max() < scale.bars
    assert min(values) <= scale.middle <= max(values)
