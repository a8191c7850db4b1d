"""CVNAR's own steps. Random search reaches most of the paper's scores, so those prove little."""

from collections import Counter

import numpy as np
import pytest

from narm_core.algorithms.population.epidemic import (
    DEAD,
    DIES,
    NEW,
    ORDINARY,
    RECOVERED,
    SUPER_SPREADER,
    Disease,
    Strain,
    draw_fates,
    record,
    spread,
    update_best,
)
from narm_core.algorithms.population.evaluation import UNFIT, new_population
from narm_core.algorithms.population.layout import SIDE, preferring
from narm_core.algorithms.population.virus import BOTTOM, FIELDS, TOP, infect
from narm_core.algorithms.randomness import seeded
from tests.core.algorithms.population.helpers import linked_table, opened
from tests.support import table_of

PAPER = Disease(0.06, 0.1, 0.1, 0.001, 0.7, 5, 15, 20, 7, 12, by_rank=True, objective=0)
GENES = 8


@pytest.fixture
def search():
    arena, search = opened(linked_table(1000, GENES), "cvnar")
    return search._replace(layout=preferring(arena.layout, left_heavy=True))


def individuals(count):
    """Each has 400 of the 1,000 values in every interval, at an offset of its own."""
    boxes = np.zeros((count, FIELDS, GENES), np.int32)
    boxes[:, SIDE] = [1, 1, 1, 1, 2, 2, 0, 0]
    boxes[:, BOTTOM] = np.random.default_rng(0).integers(200, 400, (count, GENES))
    boxes[:, TOP] = 600 - boxes[:, BOTTOM]
    return boxes


def offspring_of(search, disease, boxes, fate, isolation=0.0, history=None, room=40_000):
    history = np.zeros(2**17, np.int32) if history is None else history
    born = np.zeros((room, FIELDS, GENES), np.int32)
    order, fates = np.arange(len(boxes)), np.full(len(boxes), fate, np.uint8)
    waiting = np.empty(4, np.uint64)
    size, isolated = spread(search, disease, boxes, order, fates, isolation, history, born, waiting)
    return born[:size], isolated


def fates_of(disease, fitness):
    infected = new_population(len(fitness), 2, FIELDS)
    infected.fitness[:] = fitness
    fates = np.zeros(len(fitness), np.uint8)
    draw_fates(disease, infected, np.arange(len(fitness)), seeded(0, "test"), fates)
    return fates


def test_by_rank_the_best_tenth_super_spread_and_the_worst_and_the_undefined_die():
    fates = fates_of(PAPER, [*np.linspace(3, 0, 100), UNFIT, UNFIT])
    assert fates.tolist() == [SUPER_SPREADER] * 10 + [ORDINARY] * 84 + [DIES] * 8
    assert fates_of(PAPER, [1.0]).tolist() == [SUPER_SPREADER]


def test_by_chance_fitness_plays_no_part():
    fates = fates_of(PAPER._replace(by_rank=False), np.linspace(3, 0, 40_000))
    for half in np.split(fates, 2):
        assert np.bincount(half) / len(half) == pytest.approx([0.846, 0.094, 0.06], abs=0.008)


@pytest.mark.parametrize(
    ("fate", "rates"), [(ORDINARY, range(6)), (SUPER_SPREADER, range(6, 16)), (DIES, [0])]
)
def test_spreading_rates(search, fate, rates):
    disease = PAPER._replace(p_reinfection=1.0)
    seen = {
        len(offspring_of(search, disease, individuals(1), fate, room=20)[0]) for _ in range(150)
    }
    assert seen == set(rates)


def test_an_interval_changes_by_a_quarter_a_half_or_three_quarters_at_both_ends(search):
    parent, steps = individuals(1)[0], Counter()
    for _ in range(1200):
        child = parent.copy()
        infect(search, child, 1)
        change = (child - parent)[BOTTOM:]
        assert (change[0] == change[1]).all()
        steps[change[0].sum()] += 1
    assert set(steps) == {-150, -100, -50, 50, 100, 150}
    assert min(steps.values()) > 150


@pytest.mark.parametrize("distance", [1, 2, 5, GENES])
def test_the_distance_is_how_many_intervals_and_types_change(search, distance):
    parent = individuals(1)[0]
    for _ in range(30):
        child = parent.copy()
        infect(search, child, distance)
        assert (child != parent)[[SIDE, BOTTOM]].sum(axis=1).tolist() == [distance, distance]


def test_an_interval_stays_within_its_column_and_keeps_two_values(search):
    box = individuals(1)[0]
    for _ in range(500):
        infect(search, box, GENES)
        assert box[BOTTOM:].min() >= 0
        assert (box[BOTTOM] + box[TOP]).max() <= 998


@pytest.mark.parametrize(("travel", "changes"), [(0.0, {1}), (1.0, set(range(1, GENES + 1)))])
def test_only_travellers_change_many_intervals(search, travel, changes):
    parents = np.repeat(individuals(1), 200, axis=0)
    born, _ = offspring_of(search, PAPER._replace(p_travel=travel), parents, ORDINARY)
    assert set((born[:, BOTTOM] != parents[0, BOTTOM]).sum(axis=1)) == changes


def test_offspring_have_both_sides_and_a_longer_if(search):
    born, _ = offspring_of(search, PAPER._replace(p_travel=1.0), individuals(500), SUPER_SPREADER)
    left, right = ((born[:, SIDE] == side).sum(axis=1) for side in (1, 2))
    assert right.min() == 1
    assert ((left > right) | (left + right == 2)).all()


def test_isolation_keeps_its_share_of_the_offspring_from_being_scored(search):
    born, isolated = offspring_of(search, PAPER, individuals(1000), SUPER_SPREADER, isolation=0.7)
    assert isolated / (isolated + len(born)) == pytest.approx(0.7, abs=0.02)


def test_a_genotype_returns_only_by_reinfection(search):
    parents = np.repeat(individuals(1), 1000, axis=0)
    for reinfection, repeats in ((0.0, False), (1.0, True)):
        disease = PAPER._replace(p_travel=0.0, p_reinfection=reinfection)
        born, _ = offspring_of(search, disease, parents, SUPER_SPREADER)
        assert (len(np.unique(born[:, [SIDE, BOTTOM, TOP]], axis=0)) < len(born)) == repeats


def test_the_history_remembers_who_recovered_and_who_died():
    history, plain = np.zeros(4096, np.int32), {}
    rng = np.random.default_rng(0)
    for key in rng.choice(rng.integers(0, 2**64, 500, np.uint64), 3000):
        dies = bool(rng.random() < 0.1)
        assert record(history, key, dies) == plain.get(key, NEW)
        plain[key] = max(plain.get(key, NEW), DEAD if dies else RECOVERED)


def test_the_spread_ends_when_the_population_is_full(search):
    assert len(offspring_of(search, PAPER, individuals(100), SUPER_SPREADER, room=50)[0]) == 50


def test_the_best_are_different_rules():
    infected, best = new_population(6, 3, FIELDS), new_population(3, 3, FIELDS)
    infected.boxes[:, SIDE] = [1, 2, 0]
    infected.boxes[:, 2, 0] = [0, 1, 1, 2, 3, 4]
    infected.boxes[2, 2, 2] = 7
    infected.fitness[:] = [1, 5, 5, 2, 4, 0]
    update_best(infected, 6, best, np.zeros(3, np.uint64))
    assert sorted(best.fitness) == [2, 4, 5]


def test_the_epidemic_grows_until_social_distancing(search):
    strain = Strain(search, PAPER._replace(distancing_from=5, distancing_to=5), 20_000, 10)
    strain.break_out()
    sizes = [1]
    while not strain.has_ended:
        strain.iterate()
        sizes.append(strain.size)
    growth = np.divide(sizes[1:], sizes[:-1])
    assert len(growth) == 20
    assert growth[:5].min() > 1.8
    assert max(sizes) == sizes[5] > 10 * sizes[-1]


def test_selection_by_rank_breeds_fitter_rules_than_chance_does(search):
    def fitness_at_the_peak(by_rank):
        disease = PAPER._replace(by_rank=by_rank, distancing_from=8, distancing_to=8, iterations=7)
        strain, means = Strain(search, disease, 2000, 10), []
        while len(means) < 30:
            strain.break_out()
            while not strain.has_ended:
                strain.iterate()
            fitness = strain.infected.fitness[: strain.size]
            if (fitness > UNFIT).any():
                means.append(fitness[fitness > UNFIT].mean())
        return np.mean(means)

    assert fitness_at_the_peak(True) > fitness_at_the_peak(False) + 0.1


def test_patient_zero_is_built_around_a_row_where_random_draws_match_none():
    rng = np.random.default_rng(0)
    labels = [f"label {n}" for n in range(20)]
    table = table_of(**{f"x{n}": rng.choice(labels, 100) for n in range(20)})
    _, search = opened(table, "cvnar")
    strain = Strain(search, PAPER, 10, 10)
    strain.break_out()
    assert strain.size == 1
    assert strain.infected.counts[0].min() > 0
