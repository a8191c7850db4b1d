import pandas as pd

from narm_core.conditions import Interval
from narm_core.reading.frames import from_frame
from narm_core.templates.adapting import adapt_scheme, rename_columns
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import Question, Scheme
from narm_core.templates.space import build_space
from tests.support import table_of

TABLE = table_of(age=[20, 70], size=[1, 2], weight=[3, 4], kind=["a", "b"])
SCHEME = scheme_from_items(TABLE, ["age>=65", "size", "weight"], ["kind=a", "kind=b"], ["weight"])


def test_a_scheme_that_fits_is_kept_whole():
    assert adapt_scheme(SCHEME, TABLE) == (SCHEME, [])


def test_what_does_not_match_is_dropped_and_named():
    other = table_of(age=["young", "old"], weight=[5, 5], kind=["a", "c"])
    scheme, notes = adapt_scheme(SCHEME, other)
    assert notes == [
        'The table has no column "size".',
        'Column "age" is categorical, so age ≥ 65 does not apply.',
        'Column "weight" is the same in every row, so it cannot be required.',
        'Column "kind" has no value "b".',
    ]
    roles = build_space(other, scheme).by_name
    assert roles["age"].can_left
    assert roles["kind"].right.tolist() == [True, False]


def test_a_renamed_column_keeps_its_place_and_its_bound():
    renamed = rename_columns(SCHEME, {"age": "years"})
    assert "age" not in renamed.columns
    assert renamed.columns["years"].placement.position == "left"
    assert renamed.columns["years"].fixed == Interval("years", 65, None)


def test_two_of_three_arms_and_a_follow_up_between_dates_are_kept():
    days = pd.date_range("2024-01-01", periods=9)
    frame = pd.DataFrame(
        {"arm": list("abc") * 3, "began": days, "ended": days + pd.Timedelta(days=5)}
    )
    question = Question(
        compare="arm", treated="a", against="c", follow_up="ended", follow_up_from="began"
    )
    scheme, notes = adapt_scheme(Scheme(question=question), from_frame(frame))
    assert (scheme.question, list(notes)) == (question, [])
    scheme, notes = adapt_scheme(Scheme(question=question), from_frame(frame.drop(columns="began")))
    assert (scheme.question, len(notes)) == (Question(compare="arm", treated="a", against="c"), 1)
