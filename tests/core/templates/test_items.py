from argparse import ArgumentParser

import numpy as np
import pytest
from msgspec import structs

from narm_core.conditions import Interval
from narm_core.errors import InputError
from narm_core.table.table import Column, Table
from narm_core.templates.grammar import Named, item_text, parse_item
from narm_core.templates.items import scheme_arguments, scheme_from_items
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme, explaining
from narm_core.templates.space import build_space
from tests.core.templates.schemes import random_scheme, random_table
from tests.support import table_of

TABLE = table_of(age=[20, 30, 65, 70], size=[1, 2, 3, 4], kind=["a", "b", "c", "a"])
ODD = Table(
    (
        *table_of(
            **{
                "income": ["<=50K", ">50K", "b=c"],
                "income=>50K": ["0", "01", "10"],
                "income=b": ["c", "Yes", "YES"],
                "-x>1": [1.0, 2.0, 3.0],
            }
        ).columns,
        Column("day", "date", np.array([0.0, 86400.0, 90000.5])),
    )
)


def sides(table, scheme):
    """For each usable column: the values on the left, on the right, and whether it is required."""

    def names(role, allowed):
        return "".join(np.array(role.column.labels or ["#"])[allowed])

    return {
        role.name: (names(role, role.left), names(role, role.right), role.required)
        for role in build_space(table, scheme).roles
    }


BOTH, LEFT, RIGHT = ("#", "#", False), ("#", "", False), ("", "#", False)


@pytest.mark.parametrize(
    ("items", "age", "size", "kind"),
    [
        (([], [], []), BOTH, BOTH, ("abc", "abc", False)),
        (([], ["kind"], []), LEFT, LEFT, ("", "abc", False)),
        ((["age"], [], []), LEFT, RIGHT, ("", "abc", False)),
        ((["age"], ["kind=a"], []), LEFT, None, ("", "a", False)),
        (([], ["kind=a", "kind=c"], []), LEFT, LEFT, ("", "ac", False)),
        ((["age", "kind"], ["age", "kind=b"], []), BOTH, None, ("abc", "b", False)),
        (([], [], ["kind=a", "kind=b"]), BOTH, BOTH, ("ab", "ab", True)),
        (([], ["kind"], ["kind=b", "age"]), ("#", "", True), LEFT, ("", "b", True)),
        (([], ["kind=a"], ["kind"]), LEFT, LEFT, ("", "a", True)),
        (([], ["kind=a"], ["kind=b"]), LEFT, LEFT, ("", "b", True)),
        ((["age"], ["size"], ["kind"]), LEFT, RIGHT, ("abc", "abc", True)),
    ],
)
def test_items_place_columns_and_values(items, age, size, kind):
    found = sides(TABLE, scheme_from_items(TABLE, *items))
    assert (found.get("age"), found.get("size"), found.get("kind")) == (age, size, kind)


@pytest.mark.parametrize(
    ("texts", "low", "high"),
    [
        (["age>=65"], 65, None),
        (["age ≤ 30"], None, 30),
        (["age=30..65"], 30, 65),
        (["age=-1.5..1e2"], -1.5, 100),
        (["age=30"], 30, 30),
        (["age>30"], 65, None),
        (["age<30"], None, 20),
        (["age<=65", "age>=30"], 30, 65),
    ],
)
def test_bounds_fix_an_interval(texts, low, high):
    assert scheme_from_items(TABLE, texts, []).columns["age"].fixed == Interval("age", low, high)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("income=<=50K", Named("income", "<=50K")),
        ("income=<=50k", Named("income", "<=50K")),
        ("income=>50K", Named("income=>50K")),
        ("income = >50K", Named("income", ">50K")),
        ("income=>50K=01.0", Named("income=>50K", "01")),
        ("income=>50K=10.00", Named("income=>50K", "10")),
        ("income=>50K=0.0", Named("income=>50K", "0")),
        ("-x>1>=2", Named("-x>1", fixed=Interval("-x>1", 2, None))),
        ("day>=1970-01-02", Named("day", fixed=Interval("day", 86400, None, True))),
    ],
)
def test_names_and_values_may_hold_operators_and_be_spelled_loosely(text, named):
    assert parse_item(ODD, text) == named


def test_every_value_has_a_text_that_reads_back():
    items = [Named(c.name, label) for c in ODD.columns for label in c.labels]
    items.append(Named("day", fixed=Interval("day", 0, 90000.5, True)))
    assert [parse_item(ODD, item_text(ODD, named)) for named in items] == items


@pytest.mark.parametrize(
    ("table", "texts", "message"),
    [
        (TABLE, ["agee>=3"], 'no column "agee". Did you mean "age"'),
        (TABLE, ["kind=z"], 'no value "z". Choose from: a, b, c'),
        (TABLE, ["kind>=a"], "takes no bound"),
        (TABLE, ["age>=old"], 'must be a number such as 12.5, not "old"'),
        (TABLE, ["age>=nan"], "must be a number"),
        (TABLE, ["age="], "Give a lower bound"),
        (TABLE, ["age=65..30"], "above its upper bound"),
        (TABLE, ["age>70"], "No row has age > 70"),
        (TABLE, ["age>=30", "age>=65"], "one fixed condition"),
        (ODD, ["day<=03/04/2024"], "a date such as"),
        (ODD, ["day<=2024-02-30"], "a date such as"),
        (ODD, ["income=b=yes"], "Choose from: YES, Yes"),
    ],
)
def test_a_bad_item_names_its_fault(table, texts, message):
    with pytest.raises(InputError, match=message):
        scheme_from_items(table, texts, [])


def read_back(table, arguments):
    parser = ArgumentParser()
    for option in ("if", "then", "require"):
        parser.add_argument(f"--{option}", action="append", default=[])
    parser.add_argument("--max-left", type=int)
    parser.add_argument("--max-right", type=int)
    given = vars(parser.parse_args(arguments))
    scheme = scheme_from_items(table, given.pop("if"), given.pop("then"), given.pop("require"))
    return structs.replace(scheme, **given)


def meaning(table, scheme):
    space = build_space(table, scheme)
    return sides(table, scheme), [r.fixed for r in space.roles], space.max_left, space.max_right


def test_arguments_repeat_any_scheme_that_has_two_sides():
    rng = np.random.default_rng(0)
    table, compared = random_table(rng), 0
    for _ in range(200):
        scheme = random_scheme(rng, table)
        if rng.random() < 0.5:
            scheme = structs.replace(scheme, columns=dict(list(scheme.columns.items())[:1]))
        roles = build_space(table, scheme).roles
        if any(role.can_left for role in roles) and any(role.can_right for role in roles):
            again = read_back(table, scheme_arguments(table, scheme))
            assert meaning(table, again) == meaning(table, scheme)
            compared += 1
    assert compared > 100


def test_arguments_say_no_more_than_is_needed():
    required = Scheme({"kind": ColumnScheme(values={"a": Placement(required=True)})}, max_left=1)
    assert scheme_arguments(TABLE, Scheme()) == []
    assert scheme_arguments(TABLE, explaining("kind")) == ["--then", "kind"]
    assert scheme_arguments(TABLE, required) == ["--require", "kind=a", "--max-left", "1"]
    assert scheme_arguments(ODD, explaining("-x>1")) == ["--then=-x>1"]


def test_a_column_that_numbers_the_rows_does_not_lengthen_the_command():
    rows = np.arange(60)
    table = table_of(id=rows + 1, x=rows * 7 % 11 / 2, y=rows * 5 % 13 / 2, k=list("aab") * 20)
    assert "id" not in build_space(table, Scheme()).by_name
    assert scheme_arguments(table, scheme_from_items(table, [], ["k"])) == ["--then", "k"]
