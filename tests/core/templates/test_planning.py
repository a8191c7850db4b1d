import numpy as np
import pytest
from msgspec import structs

from narm_core.errors import InputError
from narm_core.settings import Settings
from narm_core.templates.items import scheme_from_items
from narm_core.templates.planning import plan_templates
from narm_core.templates.space import build_space
from tests.support import table_of

ROWS = np.arange(100)
TABLE = table_of(
    x=ROWS**2 / 100,
    y=ROWS % 7,
    kind=np.where(ROWS < 3, "rare", "usual"),
    half=np.where(ROWS < 50, "first", "second"),
    most=np.where(ROWS < 55, "early", "late"),
    odd=np.where(ROWS % 2, "yes", "no"),
)


def plan(left=(), right=(), required=(), table=TABLE, max_left=None, **changes):
    scheme = structs.replace(scheme_from_items(table, left, right, required), max_left=max_left)
    settings = {"min_support": 0.1, "min_numeric": 1, "max_numeric": 3} | changes
    return plan_templates(build_space(table, scheme), Settings(**settings))


def test_a_plain_scheme_has_a_count_and_no_note():
    assert plan(["x", "y"], ["half"]) == (6, ())


def test_too_many_templates_are_refused_with_the_limit_and_advice():
    wide = table_of(**{f"x{i}": ROWS for i in range(120)})
    with pytest.raises(InputError, match=r"more than 1,000,000 templates.*choose one column"):
        plan(table=wide)


@pytest.mark.parametrize("right", [["kind"], []])
def test_a_rare_conclusion_is_named_beside_the_templates_of_the_others(right):
    count, notes = plan(right=right)
    assert count > 0
    assert "minimum support of 10%" in notes[0]
    assert "kind = rare (3% of the rows)" in notes[0]


def test_a_rare_class_alone_is_a_note_and_no_error():
    count, notes = plan(right=["kind=rare"])
    assert count == 0
    assert "kind = rare" in notes[0]
    assert plan(["x"], ["kind=rare"], min_support=0.03) == (1, ())


def test_values_that_are_too_rare_together_are_a_note_and_no_error():
    count, notes = plan(["x", "half=second"], ["most=early"], ["half"])
    assert count == 0
    assert "too few rows hold the values" in notes[0]


def test_a_rare_value_that_is_only_a_condition_needs_no_note():
    assert plan(right=["half"]).notes == ()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"left": ["half"], "right": ["odd"]}, "--min-numeric 0"),
        ({"required": ["x", "y"], "max_numeric": 1}, "--max-numeric 2"),
        ({"required": ["kind", "half", "most", "odd"]}, "at most 3 categorical values"),
        ({"right": ["x>=500"]}, "No row has x ≥ 500"),
        ({"right": ["x"], "min_numeric": 0, "max_numeric": 0}, "Only numeric columns may go in Th"),
        ({"right": ["odd"], "required": ["x", "y"], "max_left": 1}, "2 columns must be present"),
        ({"required": ["half=first", "most=late"]}, "no row holds the required values together"),
    ],
)
def test_a_scheme_with_no_template_names_the_cause(arguments, cause):
    with pytest.raises(InputError, match=f"no template.*{cause}"):
        plan(**arguments)
