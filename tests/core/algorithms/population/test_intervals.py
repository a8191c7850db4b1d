import numpy as np

from narm_core.algorithms.population.evaluation import BOTH, count_rows, new_population
from narm_core.algorithms.population.intervals import level_near, seed_from_row, shrink_to_rows
from narm_core.algorithms.population.layout import LOWER, SIDE, UPPER
from narm_core.algorithms.population.mata import move
from tests.core.algorithms.population.helpers import linked_table, mixed_table, opened, rows_of
from tests.support import naive_counts, table_of


def counted(arena, search, box):
    single = new_population(1, box.shape[1])
    single.boxes[0], single.fitness[0] = box, 0.0
    count_rows(search, single.boxes[0], single.counts[0])
    return arena.rules(arena.layout, single)[0]


def test_a_place_goes_to_the_nearest_value():
    table = linked_table(columns=2)
    arena, _ = opened(table, "gar")
    values = np.sort(table.columns[1].values)
    for place in (-0.5, 0.0, 1.0, 1.5, *np.random.default_rng(0).random(200)):
        nearest = np.abs(values - (values[0] + place * np.ptp(values))).argmin()
        assert level_near(arena.index, 1, place) == nearest


def test_a_box_around_a_row_matches_a_row_despite_gaps_and_categories():
    table = mixed_table()
    arena, search = opened(table, "modenar")
    for _ in range(100):
        box = np.zeros((3, 5), np.int32)
        box[SIDE] = [1, 1, 1, 2, 2]
        seed_from_row(search, box, 0.01)
        rule = counted(arena, search, box)
        assert rule.counts[BOTH] > 0
        assert rule.counts == naive_counts(table, rule)


def test_shrinking_gives_the_extremes_of_the_rows_covered():
    table = linked_table()
    arena, search = opened(table, "modenar")
    for _ in range(50):
        box = np.zeros((3, 4), np.int32)
        box[SIDE] = [1, 0, 1, 2]
        seed_from_row(search, box, 0.4)
        rows = rows_of(table, counted(arena, search, box))
        shrink_to_rows(search, box)
        for condition in counted(arena, search, box).conditions:
            values = table.column(condition.column).values[rows]
            assert (condition.low, condition.high) == (values.min(), values.max())


def test_a_move_shifts_one_bound_either_way_within_the_widest_interval():
    _, search = opened(table_of(x=np.arange(101.0), y=np.arange(101.0)), "gar")
    for moves_low, moved, still, span in (
        (True, LOWER, UPPER, (10, 60)),
        (False, UPPER, LOWER, (40, 90)),
    ):
        start = np.array([[1, 2], [40, 0], [60, 0]], np.int32)
        boxes = np.tile(start, (2000, 1, 1))
        for box in boxes:
            move(search, box, 0, moves_low, 0.5)
        assert (boxes[:, still, 0] == start[still, 0]).all()
        assert (boxes[:, moved, 0].min(), boxes[:, moved, 0].max()) == span
        assert 0.44 < np.mean(boxes[:, moved, 0] < start[moved, 0]) < 0.54
