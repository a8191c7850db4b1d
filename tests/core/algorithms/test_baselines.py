"""Each baseline's own objective and operators, against plain numpy."""

from collections import Counter

import numpy as np
import pytest

from narm_core.algorithms import earmga, ga_pso, gar, genar, modenar, mopar
from narm_core.algorithms.population import swarm as particles
from narm_core.algorithms.population.evaluation import UNFIT, new_population
from narm_core.algorithms.population.pareto import new_rated
from narm_core.algorithms.randomness import seeded
from narm_core.conditions import Interval
from narm_core.mining import mine_table
from narm_core.rules.rule import columns_of
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme, explaining
from tests.core.algorithms.population.helpers import linked_table, opened, rows_of, widths_of
from tests.support import naive_counts, table_of

TABLE = linked_table()


def mined(name, table=TABLE, scheme=None, budget=None, **parameters):
    settings = Settings(name, budget=budget, parameters=parameters)
    return mine_table(table, scheme or Scheme(), settings).rules


def comprehensibility(rule):
    return np.log(1 + len(rule.consequent[0])) / np.log(1 + len(rule.conditions))


def is_a_front(points):
    points = np.array(points)
    return not (
        (points[:, None] >= points).all(axis=2) & (points[:, None] > points + 1e-12).any(axis=2)
    ).any()


def scored_with_marks(module, draw, name):
    """Random members' rules, scored where every third row is marked."""
    arena, search = opened(TABLE, name, min_support=0.0, min_confidence=0.0)
    weights, marked = module.weights_of(arena), np.arange(256) % 3 == 0
    weights.marks[:] = np.packbits(marked, bitorder="little").view(np.uint64)
    population = new_population(40, 4)
    for member in range(40):
        draw(search, weights, population, member)
    return arena.rules(arena.layout, population), marked[: TABLE.rows]


def test_gar_rewards_support_and_length_and_penalises_overlap_and_width():
    rules, marked = scored_with_marks(gar, gar.draw_itemset, "gar")
    assert {len(rule.conditions) for rule in rules} == {2, 3, 4}
    for rule in rules:
        rows, widths = rows_of(TABLE, rule), widths_of(TABLE, rule) * 2
        amplitude = (widths.mean() + widths.max()) / 2
        expected = rows.mean() - 0.4 * (rows & marked).mean() - 0.7 * amplitude + len(widths) / 8
        assert rule.fitness == pytest.approx(expected)


def test_gar_gives_a_rule_for_each_conclusion_of_an_itemset():
    settings = Settings("gar", budget=3000, min_confidence=0.0, parameters={"itemsets": 1})
    rules = mine_table(TABLE, Scheme(), settings).rules
    (itemset,) = {frozenset(rule.conditions) for rule in rules}
    assert {rule.consequent for rule in rules} == {((condition,),) for condition in itemset}


def test_gar_crossover_mixes_shared_columns_and_gives_the_others_to_one_child():
    mother = np.array([[1, 1, 0], [1, 1, 1], [1, 1, 1]], np.int32)
    father = np.array([[1, 0, 1], [2, 2, 2], [2, 2, 2]], np.int32)
    children, state, shared = np.zeros((2, 3, 3), np.int32), seeded(0, "test"), set()
    for _ in range(50):
        gar.cross(mother, father, children, state)
        assert children[:, 0].sum(axis=0).tolist() == [2, 1, 1]
        shared.add(tuple(children[:, 1, 0]))
    assert shared == {(1, 1), (1, 2), (2, 1), (2, 2)}


def test_genar_weighs_rows_that_are_covered_already_less():
    rules, marked = scored_with_marks(genar, genar.draw_rule, "genar")
    assert len(rules) == 40
    for rule in rules:
        weights = np.where(marked, 0.3, 1.0)[rows_of(TABLE, rule)]
        assert rule.fitness == pytest.approx(weights.sum() / TABLE.rows)


@pytest.mark.parametrize(("scheme", "conclusion"), [(Scheme(), "x3"), (explaining("x1"), "x1")])
def test_genar_uses_every_column_and_concludes_the_last_that_it_may(scheme, conclusion):
    rules = mined("genar", scheme=scheme, budget=5000)
    assert {(len(rule.conditions), columns_of(rule.consequent)) for rule in rules} == {
        (4, (conclusion,))
    }


@pytest.mark.parametrize(
    ("name", "restarts", "penalty"),
    [("genar", "rules", "penalty"), ("gar", "itemsets", "overlap_weight")],
)
def test_the_overlap_penalty_spreads_the_rules_over_the_rows(name, restarts, penalty):
    def covered(weight, seed):
        """1 where the four boxes share no row, and 1/4 where they are the same."""
        parameters = {restarts: 4, penalty: weight}
        settings = Settings(name, seed, budget=80_000, min_confidence=0.0, parameters=parameters)
        rules = mine_table(TABLE, Scheme(), settings).rules
        boxes = np.unique([rows_of(TABLE, rule) for rule in rules], axis=0)
        return boxes.any(axis=0).sum() / (4 * boxes.sum(axis=1).mean())

    with_penalty, without = (np.mean([covered(w, seed) for seed in range(5)]) for w in (1.0, 0.0))
    assert with_penalty > without + 0.1


def test_modenar_gives_a_front_of_shrunken_rules():
    points = []
    for rule in mined("modenar", budget=10_000):
        rows = rows_of(TABLE, rule)
        confidence = rows.sum() / rule.counts.antecedent
        points.append(
            [rows.mean(), confidence, comprehensibility(rule), 1 - widths_of(TABLE, rule).mean()]
        )
        assert rule.fitness == pytest.approx(np.dot(points[-1], [0.8, 0.2, 0.1, 0.4]))
        for condition in rule.conditions:
            values = TABLE.column(condition.column).values[rows]
            assert (condition.low, condition.high) == (values.min(), values.max())
    assert len(points) > 20
    assert is_a_front(points)


def test_modenar_mutates_by_a_normal_multiple_of_a_difference():
    _, search = opened(table_of(x=np.arange(1001.0), y=np.arange(1001.0)), "modenar")
    work = np.zeros((6, 3, 2), np.int32)
    work[0, 0] = [1, 2]
    work[1:4, 1:, 0] = [[300, 700], [120, 500], [100, 500]]
    bounds = []
    for _ in range(1000):
        modenar.mutate(search, work)
        bounds.append(work[4, 1:, 0].tolist())
    assert np.mean(bounds, axis=0) == pytest.approx([300, 700], abs=2)
    assert np.std(bounds, axis=0) == pytest.approx([20, 0], abs=1.5)


def test_modenar_thins_its_front_where_it_is_most_crowded():
    _, search = opened(table_of(x=np.arange(101.0), y=np.arange(101.0)), "modenar")
    front = new_rated(6, 2, 4)
    front.members.boxes[:, 0] = [1, 2]
    front.members.boxes[:, 2, 0] = [0, 40, 41, 43, 70, 100]
    assert modenar.thin(search, front, 4).members.boxes[:, 2, 0].tolist() == [0, 40, 70, 100]


def test_earmga_prints_sets_of_bins_as_alternatives_with_the_counts_shown():
    rules = mined("earmga", budget=8000, length=3, bins=6)
    assert any(len(rule.antecedent) > 1 for rule in rules)
    for rule in rules[::4]:
        rows, antecedent, consequent, both, _ = naive_counts(TABLE, rule)
        assert rule.counts[:4] == (rows, antecedent, consequent, both)
        assert rule.fitness == pytest.approx(
            (both / antecedent - consequent / rows) / (1 - consequent / rows)
        )
        assert len(columns_of(rule.antecedent + rule.consequent)) == 3


def test_earmga_cuts_a_column_into_equal_widths():
    x = np.arange(81.0)
    table = table_of(x=x, y=np.where((x < 20) | (x >= 60), "ends", "middle"))
    rules = mined("earmga", table, explaining("y"), budget=3000)
    intervals = {c for rule in rules for c in rule.conditions if isinstance(c, Interval)}
    assert intervals
    assert all(c.low in (0, 20, 40, 60) and c.high in (19, 39, 59, 80) for c in intervals)


def test_earmga_reaches_every_label_of_a_column_that_has_many():
    labels = np.repeat([f"label {n:02}" for n in range(40)], 5)
    table = table_of(x=labels, y=np.where(labels == "label 37", "yes", "no"))
    rules = mined("earmga", table, explaining("y"), budget=5000, selection=1.0)
    reached = {c.value for rule in rules for c in rule.conditions if c.column == "x"}
    assert reached == set(labels) - {"label 37"} or reached == set(labels)
    assert all(rule.counts == naive_counts(table, rule) for rule in rules[::5])


def test_earmga_crossover_avoids_a_clash_of_columns():
    own = np.array([[1, 1, 2], [0, 1, 2], [0, 0, 0], [1, 1, 1]], np.int32)
    donor = np.array([[1, 2, 2], [2, 3, 4], [0, 0, 0], [2, 4, 8]], np.int32)
    child = np.zeros_like(own)
    earmga.cross(own, donor, 0, 1, child)
    assert child.tolist() == [[1, 2, 2], [3, 1, 2], [0, 0, 0], [4, 1, 1]]
    earmga.cross(own, donor, 1, 3, child)
    assert child.tolist() == [[1, 1, 2], [0, 3, 4], [0, 0, 0], [1, 4, 8]]


def test_earmga_keeps_the_fitter_of_two_nested_rules():
    population, work = new_population(4, 2, 4), new_population(1, 2, 4)
    for bins, fitness in ((0b0001, 0.5), (0b0100, 0.6), (0b0011, 0.4), (0b0110, 0.7)):
        work.boxes[0], work.fitness[0] = [[1, 2], [0, 1], [0, 0], [bins, 1]], fitness
        earmga.admit(work, 0, population)
    assert population.boxes[population.fitness > UNFIT, 3, 0].tolist() == [0b0001, 0b0110]


@pytest.mark.parametrize("name", ["mopar", "ga-pso"])
def test_a_swarm_gives_a_front_of_its_three_objectives(name):
    points = []
    for rule in mined(name, archive=8):
        _, antecedent, consequent, both, total = rule.counts
        interest = both / antecedent * both / consequent * (1 - both / total)
        points.append([both / antecedent, comprehensibility(rule), interest])
        assert rule.fitness == pytest.approx(np.mean(points[-1]))
    assert 3 < len(points) <= 8
    assert is_a_front(points)


def test_a_particle_keeps_its_inertia_and_is_pulled_both_ways_up_to_the_limit():
    _, search = opened(TABLE, "mopar")
    for limit in (1.0, 0.05):
        swarm = particles.new_swarm(500, 4)
        swarm.positions[:], swarm.velocities[:], swarm.best_positions[:] = 0.5, 0.1, 0.6
        flight = particles.Flight(0.5, 1.0, 2.0, limit)
        particles.fly(search, flight, swarm, np.full((1, 3, 4), 0.3), np.zeros(500, np.int64))
        assert swarm.positions == pytest.approx(0.5 + swarm.velocities)
        if limit == 1:
            assert swarm.velocities.mean() == pytest.approx(0.05 + 0.05 - 0.2, abs=0.005)
    assert (swarm.velocities.min(), swarm.velocities.max()) == (-0.05, 0.05)


def test_mopar_prefers_leaders_that_have_improved_least():
    archive, state = particles.new_swarm(3, 2), seeded(0, "test")
    archive.improvements[:] = [0, 2, 4]
    chosen = Counter(mopar.choose_leader(archive, state) for _ in range(3500))
    assert [chosen[n] for n in range(3)] == pytest.approx([2000, 1000, 500], abs=100)


def test_ga_pso_breeds_whole_genes_from_the_better_parents():
    parents = np.repeat(np.arange(10.0), 3 * 6).reshape(10, 3, 6)
    children = np.zeros((1000, 3, 6))
    ga_pso.breed(parents, children, 0.8, 0.0, seeded(0, "test"))
    assert (children == children[:, :1]).all()
    assert children.mean() == pytest.approx(2.85, abs=0.2)
    assert np.mean(np.ptp(children[:, 0], axis=1) > 0) == pytest.approx(
        0.8 * 0.867 * 31 / 32, abs=0.04
    )
