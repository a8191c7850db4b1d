"""CVNAR with several objectives, and the geometry of its front against plain twins."""

from itertools import product

import numpy as np
import pytest

from narm_core.algorithms.fronts import (
    USUAL_MEASURES,
    hypervolume,
    points_of,
    unbeaten,
    well_spread,
)
from narm_core.algorithms.population.evaluation import new_population
from narm_core.algorithms.population.front_strain import Archive, admit, fill_margins
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.errors import InputError
from narm_core.mining import mine_table
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme, explaining
from tests.core.algorithms.population.helpers import linked_table
from tests.support import awkward_table, naive_counts

TABLE = awkward_table()


def plain_front(points):
    return {tuple(p) for p in points if not ((points >= p).all(1) & (points > p).any(1)).any()}


def front(table=TABLE, scheme=None, threads=1, **changes):
    settings = Settings("cvnar", **{"objective": "pareto", "budget": 30_000} | changes)
    return mine_table(table, scheme or Scheme(), settings, threads=threads).rules


@pytest.mark.parametrize("measures", [2, 3, 4])
@pytest.mark.parametrize("seed", range(4))
def test_the_front_and_its_volume_are_those_of_counting_cells(seed, measures):
    points = np.random.default_rng(seed).integers(-1, 6, (25, measures)).astype(float)
    assert sorted(map(tuple, points[unbeaten(points)])) == sorted(plain_front(points))
    corners = product(range(1, 6), repeat=measures)
    assert hypervolume(points) == sum((points >= corner).all(axis=1).any() for corner in corners)


@pytest.mark.parametrize("seed", range(5))
def test_the_archive_holds_the_front_and_margins_are_measured_from_it(seed):
    random = np.random.default_rng(seed)
    points, others = random.integers(0, 9, (2, 60, 3)).astype(float)
    infected, archive = new_population(60, 2), Archive(new_population(60, 2), np.zeros((3, 60)))
    infected.fitness[:] = np.arange(60)
    size = admit(archive, 0, infected, points, np.arange(60))
    kept = archive.points.T[:size]
    assert sorted(map(tuple, kept)) == sorted(plain_front(points))
    assert (points[archive.members.fitness[:size].astype(int)] == kept).all()
    units, margins = np.array([1.0, 2.0, 0.5]), np.empty(60)
    fill_margins(archive, size, units, others, np.empty(size), margins)
    assert (margins == ((others[:, None] - kept) * units).max(axis=2).min(axis=1)).all()


def test_a_spread_choice_keeps_the_ends_and_leaves_no_wide_gap():
    along = np.r_[np.linspace(0, 0.1, 500), np.linspace(0.11, 1, 90)]
    chosen = along[well_spread(np.column_stack([along, 1 - along]), 9)]
    assert (chosen[0], chosen[-1], len(chosen)) == (0, 1, 9)
    assert np.diff(chosen).max() < 0.15


@pytest.mark.parametrize(
    "measures", ["support,confidence,leverage", "Lift, certainty factor, support"]
)
def test_no_listed_rule_beats_another(measures):
    rules = front(parameters={"measures": measures, "rules": 20}, min_support=0.02)
    points = points_of(rules, measures.lower().replace("y f", "y_f").replace(" ", "").split(","))
    assert len(plain_front(points)) == len(rules) == 20
    assert all(rule.counts == naive_counts(TABLE, rule) and rule.counts.both >= 6 for rule in rules)
    assert [rule.fitness for rule in rules] == pytest.approx(points.clip(0).prod(axis=1))


def test_one_seed_gives_one_front_that_obeys_the_template():
    one, three = (front(scheme=explaining("kind"), threads=n, min_confidence=0.8) for n in (1, 3))
    assert one == three
    assert {rule.consequent[0][0].column for rule in one} == {"kind"}
    assert points_of(one, ["confidence"]).min() >= 0.8


def test_selection_gives_a_greater_volume_than_chance():
    def volume(selection):
        rules = front(linked_table(300, 8), parameters={"selection": selection})
        return hypervolume(points_of(rules, USUAL_MEASURES))

    assert volume("rank") > volume("chance")


def test_the_strains_of_a_wide_table_share_one_front():
    rules = front(linked_table(100, 50), parameters={"strains": 1})
    assert len(plain_front(points_of(rules, USUAL_MEASURES))) == len(rules) > 20


@pytest.mark.parametrize(
    "measures", ["support", "support,fame", "support,lift,gain,leverage,accuracy"]
)
def test_the_measures_are_checked(measures):
    with pytest.raises(InputError, match="measures"):
        ALGORITHMS["cvnar"].resolve(Settings("cvnar", parameters={"measures": measures}))
