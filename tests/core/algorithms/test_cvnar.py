import numpy as np
import pytest

from narm_core.algorithms.cvnar import ALGORITHM
from narm_core.algorithms.job import DROPPED, LEADER, MEMBER
from narm_core.compare.papers.cvnar import DATA_SETS, published_f2
from narm_core.mining import mine_table, prepare
from narm_core.reading.opening import open_dataset
from narm_core.reading.samples import open_sample
from narm_core.rules.measures import MEASURES
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme
from tests.core.algorithms.population.helpers import linked_table
from tests.support import awkward_table, shared, table_of


@pytest.mark.parametrize("name", DATA_SETS)
def test_the_ten_best_reach_the_papers_table_3(name):
    table = open_dataset(shared(f"data/papers/{name}.csv")).table
    rules = mine_table(table, Scheme(), Settings("cvnar")).rules
    assert len({rule.key for rule in rules}) == 10
    assert np.mean([rule.fitness for rule in rules]) >= published_f2(name) - 0.15


@pytest.mark.parametrize(
    ("objective", "terms"),
    [
        ("cvnar-f1", ("accuracy", "confidence", "leverage")),
        ("leverage", ("leverage",)),
        ("cvnar-f2", ("certainty_factor", "confidence", "support")),
    ],
)
def test_the_fitness_is_the_sum_of_the_measures_shown(objective, terms):
    settings = Settings("cvnar", objective=objective, budget=400, parameters={"rules": 200})
    rules = mine_table(awkward_table(), Scheme(), settings).rules
    assert len(rules) > 30
    for rule in rules:
        assert rule.fitness == pytest.approx(sum(MEASURES[name].of(rule.counts) for name in terms))


def test_selection_by_rank_beats_selection_by_chance():
    def mean_fitness(selection):
        settings = Settings("cvnar", budget=60_000, parameters={"selection": selection})
        return np.mean(
            [r.fitness for r in mine_table(linked_table(300, 10), Scheme(), settings).rules]
        )

    assert mean_fitness("rank") > mean_fitness("chance") + 0.05


def test_the_curve_counts_the_infected_the_recovered_and_the_dead():
    settings = Settings("cvnar", parameters={"strains": 2, "population": 1000})
    curve = mine_table(linked_table(), Scheme(), settings).curve
    infected, recovered, dead = (
        [point.series[name] for point in curve] for name in ("Infected", "Recovered", "Dead")
    )
    assert infected[0] == 2
    assert max(infected) == 2000
    assert recovered == sorted(recovered)
    assert dead == sorted(dead)
    assert recovered[-1] > dead[-1] > 0


def test_a_table_with_few_possible_rules_ends_whatever_the_budget():
    table = table_of(a=[*"xxy"], b=[*"uuv"])
    result = mine_table(table, Scheme(), Settings("cvnar", budget=10**12))
    assert len(result.rules) == 4
    assert result.evaluations < 10_000


@pytest.mark.parametrize("seed", range(4))
def test_a_replay_shows_one_outbreak_in_the_units_of_the_data(seed):
    table = table_of(x=np.arange(200.0), y=1000 + np.arange(200.0) % 50)
    frames = ALGORITHM.replay(prepare(table, Scheme(), Settings("cvnar", seed)))
    assert [len(frames[0].boxes), frames[0].caption] == [1, "Patient zero"]
    assert frames[1].caption.endswith("1 recovered, 0 dead")
    assert 5 < len(frames) <= 21
    assert {state for frame in frames for state in frame.states} == {MEMBER, LEADER, DROPPED}
    for boxes, fitness, states, *_ in frames:
        assert boxes.shape == (len(fitness), 2, 2) == (len(states), 2, 2)
        assert (boxes[..., 0] <= boxes[..., 1]).all()
        assert boxes[:, 0].max() < 200 < boxes[:, 1].min()


def test_the_objective_and_not_the_search_causes_a_lift_of_one():
    def lifts(objective):
        settings = Settings("cvnar", objective=objective)
        rules = mine_table(open_sample("iris").table, Scheme(), settings).rules
        return [MEASURES["lift"].of(rule.counts) for rule in rules]

    assert max(lifts(None)) < 1.2
    assert min(lifts("leverage")) > 1.5


def test_a_replay_counts_the_infected_and_says_when_distancing_begins():
    settings = Settings("cvnar", parameters={"distancing_from": 7, "distancing_to": 7})
    frames = ALGORITHM.replay(prepare(linked_table(300, 2), Scheme(), settings))
    assert [frame.outbreak.is_distancing for frame in frames].index(True) == 8
    assert "distancing" in frames[8].caption and "distancing" not in frames[7].caption
    for frame in frames[1:]:
        assert f": {frame.outbreak.infected:,} infected" in frame.caption
