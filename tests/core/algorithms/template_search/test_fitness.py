import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.algorithms.template_search.fitness import UNSCORED, new_keys, rank_members, score
from narm_core.algorithms.template_search.objectives import FAILING, GAIN, Goal, rate
from narm_core.algorithms.template_search.problem import pose
from narm_core.algorithms.template_search.state import EVALUATIONS, new_state
from narm_core.counting.ranks import rank
from narm_core.counting.scratch import Scratch
from narm_core.stopping import Stop
from tests.core.algorithms.template_search.helpers import OBJECTIVES, stream
from tests.support import awkward_table

ROWS, MIN_ROWS, CONFIDENCE = 300, 15, 0.4


def scored(seed, objective, left_columns, width, allowance=None):
    """Random boxes as the kernel scores them, and as numpy does: NaN if a threshold is missed."""
    rng = np.random.default_rng(seed)
    columns = awkward_table(seed, ROWS).columns[:width]
    ranks = [rank(column) for column in columns]
    known = np.all([column.known for column in columns], axis=0)
    left, right = known & (rng.random((2, ROWS)) < 0.9)
    goal = Goal(OBJECTIVES.index(objective), MIN_ROWS, CONFIDENCE, int(known.sum()), ROWS)
    levels = np.array([[len(column.values)] for column in ranks])
    boxes = (rng.uniform([0, 0.5], [0.5, 1], (30, width, 2)) * levels).astype(np.int32)
    state, fitness = new_state(Stop().flag, stream(), 1, allowance, width, 0), np.empty(30)
    score(pose(goal, left, right, ranks, left_columns, Stop(), Scratch()), state, boxes, fitness)
    expected = []
    for box in boxes:
        sides, narrowness = [left.copy(), right.copy()], 1.0
        for at, column in enumerate(columns):
            low, high = ranks[at].values[box[at]]
            inside = (column.values >= low) & (column.values <= high)
            sides[at >= left_columns] &= inside
            narrowness *= 1 - (high - low) / np.ptp(column.values[column.known])
            narrowness *= 1 - inside[column.known].mean() if objective == "quantminer" else 1
        antecedent, consequent, both = np.sum([*sides, sides[0] & sides[1]], axis=1)
        gain = (both - CONFIDENCE * antecedent) / ROWS
        leverage = (both - antecedent * consequent / known.sum()) / ROWS
        value = leverage if objective == "leverage" else gain * narrowness
        expected.append(value if both >= MIN_ROWS and gain > -1e-12 else np.nan)
    return boxes, fitness, np.array(expected), state


@pytest.mark.parametrize("objective", OBJECTIVES)
@given(st.integers(0, 10_000), st.integers(0, 4), st.integers(1, 4))
def test_fitness_follows_the_formulas(objective, seed, left_columns, width):
    boxes, fitness, expected, state = scored(seed, objective, min(left_columns, width), width)
    meets = ~np.isnan(expected)
    assert ((fitness > FAILING) == meets).all()
    assert fitness[meets] == pytest.approx(expected[meets], abs=1e-12)
    assert state.best_fitness[0] == fitness.max()
    assert (state.best_box == boxes[fitness.argmax()]).all()
    assert state.tally[EVALUATIONS] == len(boxes)


def test_boxes_past_the_allowance_are_neither_scored_nor_counted():
    _, fitness, _, state = scored(0, "gain", 1, 2, allowance=12)
    assert (fitness == UNSCORED).tolist() == [False] * 12 + [True] * 18
    assert state.tally[EVALUATIONS] == 12


def test_a_rule_that_misses_a_threshold_ranks_higher_the_nearer_it_comes():
    goal = Goal(GAIN, 10, 0.6, 100, 100)
    worst_first = [(1, 1), (9, 9), (100, 10), (20, 11), (20, 12), (20, 13)]
    fitness = [rate(goal, antecedent, 50, both, 0.01) for antecedent, both in worst_first]
    assert (np.diff(fitness) > 0).all()
    assert fitness[3] < FAILING < fitness[4]


def test_width_does_not_excuse_a_lack_of_confidence():
    goal = Goal(GAIN, 10, 0.6, 100, 100)
    assert rate(goal, 100, 50, 30, 0.0) == rate(goal, 100, 50, 30, 1.0)


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-2, 2)), min_size=1, max_size=70))
def test_members_are_ranked_as_by_a_stable_sort(numbers):
    """Also those that differ only past single precision."""
    fitness, order = np.array(numbers) @ [1, 1e-12], np.empty(len(numbers), np.int32)
    rank_members(fitness, order, new_keys(len(numbers)))
    assert order.tolist() == np.argsort(-fitness, kind="stable").tolist()
