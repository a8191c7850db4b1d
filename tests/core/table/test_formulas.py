import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from narm_core.errors import InputError
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.formulas.interpreter import function_help
from narm_core.table.formulas.syntax import FormulaError, bracketed, columns_in
from narm_core.table.formulas.upgrading import upgraded_formula
from narm_core.table.options import Edits
from narm_core.table.recipe import editing
from narm_core.table.recipe.preparing import formula_of, with_computed
from narm_core.upgrading import decoded
from tests.core.reading.opening import cells, read
from tests.support import table_of

TEXT = (
    "a,b,height m,kind,seen,left / 20.1,20,2,red,2024-01-31,2024-03-01 06:30 / "
    "-2.5,0,,blue,2024-02-29,2024-02-29 / ,3,1.5,,,2024-01-01"
)


@pytest.fixture(scope="module")
def dataset():
    return read(TEXT)


def result(dataset, formula):
    return cells(with_computed(dataset, "new", formula).table.column("new"))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=[b] / [height m]^2", "5||1.3333333333333333"),
        ("[a] - [b]", "0.1|-2.5|"),
        ("[a] - [b] = 0.1", "yes|no|"),
        ("A × 3 − 10%", "60.2|-7.6|"),
        ("-2^2 + 2^3^2 + 2**-1", "60.5|60.5|60.5"),
        ("2^-1^2 & mod(9999999999, 10000000000)", "0.259999999999|0.259999999999|0.259999999999"),
        ("floor(9999999999, 1e10) + ceiling(1, 1e10) / 1e10 + mod(1e15 + 1, 1e15)", "2|2|2"),
        ("mod([a], 0.1) + mod([b], 7)", "6|0|"),
        ("mod(1, [b])", "1||1"),
        ('("a" = "A") & ([kind] <> "RED") & exact([kind], "red")', "yesnoyes|yesyesno|yes"),
        ("date(2024, 12 + month([left]), 0)", "2025-02-28|2025-01-31|2024-12-31"),
        ("floor([left])", "2024-03-01|2024-02-29|2024-01-01"),
        pytest.param("+".join(["[a]"] * 2000), "40200|-5000|", id="a long sum"),
        pytest.param(" or ".join(["[b] = 3"] * 500), "no|no|yes", id="a long list"),
        ("1 / [b] > 0", "yes||yes"),
        ("1^[a] + [a]^0", "2|2|"),
        ("log([b] * 5) + ln(1) + LOG(8; 2)", "5||4.176091259055681"),
        ("round([a]) & round(1.005, 2) & round(1250, -2)", "201.011300|-31.011300|1.011300"),
        ("floor([a], 0.1) + ceiling([a]) + mod(-1, 3)", "43.1|-2.5|"),
        ("sum([a], [height m]) & '/' & count([a], [kind])", "22.1/2|-2.5/2|1.5/0"),
        ("mean([a], [b])", "20.05|-1.25|3"),
        ("sum([a])", "20.1|-2.5|"),
        ("median([a], [b], 100) + min([a], 1) + max([a], -1)", "41.2|-3.5|51.5"),
        ('if([a] > 0, "up", [kind])', "up|blue|"),
        ('ifs([b] < 1, "none", [b] < 10, "few")', "|none|few"),
        ("if([b] = 0, blank(), [b])", "20||3"),
        ("[a] > 0 and [b] > 5", "yes|no|no"),
        ("or([a] > 0, [b] = 0)", "yes|yes|"),
        ("not [a] > 0 or not([b]) + 1 = 2", "no|yes|"),
        ("([a] > 0) + ([b] > 0) + true", "3|1|"),
        ('[kind] <> "red"', "no|yes|"),
        ('[kind] = ""', "no|no|yes"),
        ('ifblank([kind], "none") & isblank([a])', "redno|blueno|noneyes"),
        ('contains([kind], "E") & left([kind], 1) & len([kind])', "yesr3|yesb4|"),
        ("days([left], [seen])", "30.270833333333332|0|"),
        ("[seen] + 1", "2024-02-01|2024-03-01|"),
        ('[seen] >= "2024-02-01"', "no|yes|"),
        ("max([seen], [left])", "2024-03-01 06:30:00|2024-02-29|2024-01-01"),
        ("valid_date(2023, month([seen]), day([seen]), 6)", "2023-01-31 06:00:00||"),
        (
            "year([left]) & weekday([left]) & hour([left]) & minute([left])",
            "20245630|2024400|2024100",
        ),
    ],
)
def test_results(dataset, formula, expected):
    assert result(dataset, formula) == expected.split("|")


@pytest.mark.parametrize(
    ("formula", "place", "cause"),
    [
        ("[a] / [hieght m]", "[hieght m]", 'Did you mean "height m"'),
        ("A + rund([b])", "rund", 'Did you mean "round"'),
        ("A + B * KIND", "KIND", "This is text"),
        ("round([a], 1, 2)", "round([a], 1, 2)", "round(number, decimals)"),
        ("([a] + 1", "", "closing bracket )"),
        ("[a] +", "", "ends too early"),
        ("[a] * 1,5", ",", "with a point"),
        ("max([a]; 1,5)", ",", "with a point"),
        ("1 < [a] < 5", "<", "two things at a time"),
        ("height m", "m", "square brackets"),
        ('kind = "redd"', '"redd"', 'Did you mean "red"'),
        ('exact(kind, "Red")', '"Red"', 'Did you mean "red"'),
        ("1 + 2 + kind + 3", "kind", "This is text"),
        ("first(a)", "first", "grouped rows"),
        ("next(a, 1, 1)", "1", "across gaps"),
        ('within_next(a, 1, "moons")', '"moons"', '"hours"'),
        ('[kind] > "red"', '[kind] > "red"', "no order"),
        ("[seen] * 2", "[seen]", "This is a date"),
        ('[seen] > "soon"', '"soon"', "2024-01-31"),
        ("next([a], [b])", "[b]", "whole number"),
        ("moving_mean([a], 0)", "0", "from 1"),
        ("1e999", "1e999", "too large"),
        ("__import__('os')", "__import__", "no function"),
        ("[a].real", ".", "cannot stand here"),
    ],
)
def test_an_error_points_at_its_place(dataset, formula, place, cause):
    with pytest.raises(FormulaError) as caught:
        with_computed(dataset, "new", formula)
    assert cause in caught.value.cause
    assert formula[caught.value.start : caught.value.end] == place


@pytest.mark.parametrize("formula", ["(" * 3000 + "1" + ")" * 3000, "-" * 4000 + "1", "1" * 20_000])
def test_a_huge_formula_is_refused(dataset, formula):
    with pytest.raises(InputError, match="Split it"):
        with_computed(dataset, "new", formula)


def test_any_formula_gives_a_sound_column_or_a_message(dataset):
    rng, names = random.Random(0), [*function_help()]
    atoms = [
        *map(bracketed, dataset.table.by_name),
        "0",
        "2",
        "1e308",
        "0.5",
        '"red"',
        '""',
        "true",
    ]

    def formula(depth):
        if not depth or rng.random() < 0.2:
            return rng.choice(atoms)
        if rng.random() < 0.4:
            sign = rng.choice(["+", "-", "*", "/", "^", "&", "=", "<", " and "])
            return f"({formula(depth - 1)}{sign}{formula(depth - 1)})"
        return (
            f"{rng.choice(names)}({','.join(formula(depth - 1) for _ in range(rng.randint(1, 3)))})"
        )

    made = 0
    for text in (formula(rng.randint(1, 3)) for _ in range(600)):
        try:
            column = with_computed(dataset, "new", text).table.column("new")
        except FormulaError:
            continue
        made += 1
        assert len(cells(column)) == 3, text
        assert column.values.dtype == (np.float64 if column.is_ordered else np.int32), text
        assert not np.isinf(column.values).any(), text
        assert len(set(column.labels)) == len(column.labels), text
    assert made > 100


@pytest.mark.parametrize(
    ("formula", "values_then"),
    [
        ("= 2^3^2 + 2^-1^2 + 2**1**2**3", "514.5|514.5|514.5"),
        ('if(lower("X") = "X" or upper <> kind, 1, 0)', "1|0|"),
        ('not kind = upper and [a] = [a] and kind <> ""', "yes|no|no"),
        ("date(2023; month(seen) + 11; 29)", "2023-12-29||"),
        ("lead(x) & moving_mean(x, 2) & previous(change(x))", "2|31.5|2.51"),
    ],
)
def test_a_stored_formula_keeps_its_values(formula, values_then):
    dataset = read("kind,upper,a,seen,x / red,RED,1,2024-01-01,1 / b,b,2,2024-02-01,2 / ,c,,,3")
    dataset = editing.with_row_meaning(dataset, DesignChoice(time="x"), "")
    assert result(dataset, upgraded_formula(formula)) == values_then.split("|")


@pytest.mark.parametrize("formula", ["[a] = 1 or ([b]^2 <> 0)", '[a] = "2024-01-31"', "1 +"])
def test_a_stored_formula_that_means_what_it_did_stays_as_typed(formula):
    assert upgraded_formula(formula) == formula


def test_arithmetic_on_decimals_is_exact():
    rng = np.random.default_rng(0)
    a, b = (np.round(rng.normal(0, 500, 300), digits) for digits in (1, 3))
    column = with_computed(Dataset("t", table_of(a=a, b=b)), "c", "a * b - a + 0.1").table.column(
        "c"
    )
    pairs = ([Decimal(str(value)) for value in pair] for pair in zip(a, b, strict=True))
    assert column.values.tolist() == [float(x * y - x + Decimal("0.1")) for x, y in pairs]


def test_ordered_answers_compare_by_their_order_and_add_up():
    dataset = editing.with_order(
        read("q / often / never / always"), "q", ["never", "often", "always"]
    )
    assert result(dataset, '[q] >= "often"') == ["yes", "no", "yes"]
    assert result(dataset, "sum([q], [q])") == ["4", "2", "6"]


@pytest.mark.parametrize("name", ["Temp [°C]", "a]b", "[", "c:\\d\\", 'say "x"', "1 + 1"])
def test_a_formula_follows_any_rename(dataset, name):
    computed = with_computed(dataset, "new", "a*2")
    renamed = editing.with_name(editing.with_name(computed, "a", name), "b", "a")
    assert columns_in(formula_of(renamed, "new")) == (name,)
    assert renamed.edits.steps == computed.edits.steps
    again = with_computed(renamed, name + "2", formula_of(renamed, "new") + " + a")
    assert cells(again.table.column(name + "2")) == ["60.2", "-5", ""]


def test_a_formula_can_be_changed_but_not_made_circular(dataset):
    both = with_computed(with_computed(dataset, "x", "b + 1"), "y", "x * 2")
    assert cells(with_computed(both, "z", "b", key="x").table.column("y")) == ["40", "0", "6"]
    with pytest.raises(FormulaError, match='no column "y"'):
        with_computed(both, "x", "y", key="x")
    with pytest.raises(InputError, match="already called"):
        with_computed(both, "kind", "1")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("choice", [DesignChoice("unit", "day"), DesignChoice()])
def test_neighbours_agree_with_pandas_in_any_order_of_the_rows(seed, choice):
    rng = np.random.default_rng(seed)
    days = pd.date_range("2024-01-01", periods=30)
    frame = pd.MultiIndex.from_product([list("pqr"), days], names=["unit", "day"]).to_frame(False)
    frame["x"] = np.where(rng.random(90) < 0.1, np.nan, rng.normal(size=90))
    frame = frame.sample(80, random_state=seed, ignore_index=True)
    dataset = editing.with_row_meaning(Dataset("t", table_of(**frame)), choice, "")
    dataset = editing.with_left_out(editing.with_left_out(dataset, ["unit"]), ["day"])
    by_unit = frame.sort_values("day").groupby("unit")["x"]
    means = by_unit.rolling(4, min_periods=1).mean().droplevel(0)
    for formula, expected in {
        "previous(x, 1, 'across gaps')": by_unit.shift(1),
        "next(x, 2, 'across gaps')": by_unit.shift(-2),
        "change(x, 1, 'across gaps')": by_unit.diff(),
        "moving_mean(x, 4, 'across gaps')": means.where(by_unit.cumcount() >= 3),
        "previous(x, 500) + moving_mean(x, 500)": frame["x"] * np.nan,
    }.items():
        computed = with_computed(dataset, "new", formula)
        np.testing.assert_allclose(computed.table.column("new").values, expected.sort_index())
        assert computed.design.choice == DesignChoice("unit", "day")


def test_a_filter_does_not_change_what_comes_next():
    dataset = with_computed(read("x,k / 1,a / 2,b / 3,a / 4,b"), "later", "next(x)")
    filtered = editing.with_filter(dataset, editing.RowFilter("k", values=("a",)))
    assert cells(filtered.table.column("later")) == ["2", "4"]
    assert "in the order of the file" in filtered.remarks[0]


@pytest.mark.parametrize("spelling", ["{}", "{:02}:00"])
def test_an_hour_beside_the_date_is_part_of_the_time(spelling):
    rows = [f"2024-01-{13 + n // 24},{spelling.format(n % 24)},{n * 7 % 100}" for n in range(96)]
    dataset = with_computed(read(" / ".join(["day,hour,x", *rows[::-1]])), "new", "next(x)")
    assert cells(dataset.table.column("new"))[1:] == cells(dataset.table.column("x"))[:-1]


@pytest.mark.parametrize(
    ("names", "rows", "type"),
    [(30, 40, "categorical"), (1200, 3000, "categorical"), (1200, 1200, "text")],
)
def test_computed_words_are_mined_unless_they_are_very_many_and_mostly_distinct(names, rows, type):
    dataset = Dataset("t", table_of(name=[f"Name {n % names}" for n in range(rows)]))
    assert with_computed(dataset, "new", "lower(name)").table.column("new").type == type


@pytest.mark.parametrize(
    ("text", "formula", "expected"),
    [
        ("x / 0.3 / 0.7", "floor(x, 0.1)", ["0.3", "0.7"]),
        ("x / 1e15 / 2.5", "round(x)", ["1000000000000000", "3"]),
        ("x / 1e149 / 0.25", "x + 0.000000001", ["1e+149", "0.250000001"]),
        ("x / Yes / No", "x * 2", ["2", "0"]),
        ("a,b / 2024-05-01T10:00+02:00,2024-05-01T12:00-04:00", "(b - a) * 24", ["8"]),
        ("a,b / 2024-05-01T10:00+02:00,2024-05-01T09:00-04:00", "b > a", ["yes"]),
        ("x / 2024-03-31T01:00+01:00 / 2024-03-31T07:00+02:00", "24 * change(x)", ["", "5"]),
        ("x / 1e100 / 2", "x * x", ["", "4"]),
        ("x / 0 / 1 / 1", "moving_mean(x, 2)", ["", "0.5", "1"]),
        ("x / 01 / 12", "x > 5", ["no", "yes"]),
    ],
)
def test_results_at_the_edges(text, formula, expected):
    assert result(read(text), formula) == expected


def test_sums_and_differences_of_durations_are_durations_in_any_unit():
    rows = [f"{n + 20}:30:{n:02},{n}:52.5" for n in range(1, 15)]
    dataset = read(" / ".join(["race,lap", *rows]))
    assert result(dataset, "change(race)")[1] == "1:00:01"
    assert result(dataset, "race + lap")[0] == "21:31:53.5"


@pytest.mark.parametrize(("format", "value"), [(1, "512"), (2, "512"), (3, "64")])
def test_only_the_formulas_of_earlier_formats_are_rewritten(dataset, format, value):
    stored = '{"steps": [{"step": "compute", "column": "new", "formula": "2^3^2"}]}'
    edited = editing.with_edits(dataset, decoded(stored, Edits, format))
    assert edited.table.column("new").cell(0) == value
