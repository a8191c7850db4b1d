import numpy as np
import pytest

from narm_core.conditions import Interval, among
from narm_core.inspecting.ruler import Ruler, is_skewed
from narm_core.table.formatting import brief_number
from tests.support import table_of

RANDOM = np.random.default_rng(0)
COLUMNS = table_of(
    plain=RANDOM.normal(50, 10, 200),
    skewed=np.append(RANDOM.lognormal(5, 2, 199), 0.0),
    huge=RANDOM.choice([-1e150, 0.5, 1e150], 200),
    tiny=RANDOM.random(200) * 1e-320,
    alike=1 + RANDOM.integers(0, 50, 200) * 1e-15,
    far=1e15 + RANDOM.integers(0, 9, 200),
    same=np.full(200, 1e150),
)


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("column", COLUMNS.columns, ids=lambda column: column.name)
def test_any_numbers_get_drawable_places_in_their_order(column, log):
    ruler, order = Ruler(column, log=log), np.argsort(column.values)
    with np.errstate(over="raise", invalid="raise"):
        places = ruler.places(column.values[order])
        (stretch,) = ruler.stretches(Interval(column.name, -1.7e308, column.values[order[150]]))
    assert (np.diff(places) >= 0).all()
    assert -1e13 < ruler.ends[0] < places[0] <= places[-1] < ruler.ends[1] < 1e13
    assert ruler.ends[0] <= stretch[0] <= places[0] <= places[150] <= stretch[1] <= ruler.ends[1]
    for tick in ruler.ticks(8, []) or ():
        assert ruler.ends[0] <= tick.place <= ruler.ends[1]


def test_only_a_skewed_column_asks_for_a_log_axis_which_has_round_ticks():
    assert [column.name for column in COLUMNS.columns if is_skewed(column)] == ["skewed"]
    ticks = Ruler(COLUMNS.column("skewed"), log=True).ticks(8, [])
    assert [tick.text for tick in ticks] == ["0", "0.01", "1", "100", "10000"]


def test_a_set_of_values_takes_a_stretch_for_each_run_of_neighbours():
    (column,) = table_of(x=list("abcde")).columns
    stretches = Ruler(column).stretches(among(column, "abd"))
    assert np.round(stretches).tolist() == [[0, 1], [3, 3]]


@pytest.mark.parametrize(
    ("value", "beside", "text"),
    [(0.1 + 0.2, None, "0.3"), (215245.37, 1, "215245"), (1.00002, 1.00001, "1.00002")],
)
def test_an_axis_label_has_no_more_digits_than_it_needs(value, beside, text):
    assert brief_number(value, beside) == text
