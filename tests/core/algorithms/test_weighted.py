"""An objective of one's own, against the measures that the list shows."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from narm_core.algorithms.declaration import RISING
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.algorithms.weighted import CODES, compressed, expanded, measure, parse_sum, sum_text
from narm_core.errors import InputError
from narm_core.mining import mine_table
from narm_core.rules.measures import MEASURES, FourCounts
from narm_core.settings import Settings
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import Scheme
from tests.support import awkward_table, table_of


def value_of(objective, counts):
    cells = counts if isinstance(counts, FourCounts) else FourCounts.of([counts])
    terms = parse_sum(objective).items()
    return sum(weight * np.nan_to_num(MEASURES[name].over(cells)) for name, weight in terms)


@pytest.mark.parametrize("name", CODES)
def test_the_kernel_gives_each_measure(name):
    for both, only_if, only_then, neither in product((1, 7), (0, 3), (0, 5), (0, 11)):
        rows = both + only_if + only_then + neither
        counts = rows, both + only_if, both + only_then, both, rows + 2
        found = measure(CODES[name], *map(float, counts))
        assert found == pytest.approx(value_of(name, counts)[0])


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("confidence + 2*leverage", "confidence + 2*leverage"),
        (" Confidence+2 leverage ", "confidence + 2*leverage"),
        ("0,5 × certainty factor − coverage", "0.5*certainty_factor - coverage"),
        (
            "-support + certainty-factor/4 + lift*1e-1",
            "-support + 0.25*certainty_factor + 0.1*lift",
        ),
        ("gain + support - support", "1*gain"),
    ],
)
def test_a_sum_is_read_as_people_type_it(typed, plain):
    assert sum_text(parse_sum(typed)) == plain == sum_text(parse_sum(plain))


@pytest.mark.parametrize(
    ("algorithm", "objective", "cause"),
    [
        ("vmo", "confidense + lift", 'no measure "confidense"'),
        ("vmo", "confidence * lift", "no weighted sum"),
        ("vmo", "confidence +", "no weighted sum"),
        ("vmo", "0*lift", "Give some measure a weight"),
        ("vmo", "lift/0", "at most"),
        ("vmo", "pareto", "It takes"),
        ("cvnar", "conviction", "infinite"),
        ("cvnar", "gain", "It takes"),
        ("exact", "confidence - coverage", "positive weights"),
        ("mopar", "confidence", "built in"),
    ],
)
def test_a_bad_sum_is_refused_with_its_cause(algorithm, objective, cause):
    with pytest.raises(InputError, match=cause):
        ALGORITHMS[algorithm].resolve(Settings(algorithm, objective=objective))


def test_a_negative_sum_stays_above_the_penalties():
    values = np.array([-1e6, -3.0, -0.2, 0.0, 5.0])
    squeezed = np.array([compressed(value) for value in values])
    assert (np.diff([-1, *squeezed]) > 0).all()
    assert expanded(squeezed) == pytest.approx(values)


@pytest.mark.parametrize("algorithm", ["cvnar", "vmo", "genetic", "annealing"])
@pytest.mark.parametrize("objective", ["confidence + 2*leverage", "lift - 500*coverage"])
def test_the_fitness_is_the_sum_and_the_search_raises_it(algorithm, objective):
    def rules(name):
        settings = Settings(algorithm, 0, name, 0.05, 0.3, max_numeric=2, budget=30_000)
        return mine_table(awkward_table(), Scheme(), settings, threads=1).rules

    own = rules(objective)
    assert [r.fitness for r in own] == pytest.approx(
        [value_of(objective, r.counts)[0] for r in own]
    )
    assert own[0].fitness > max(value_of(objective, rule.counts)[0] for rule in rules(None))


@pytest.mark.parametrize("seed", range(40))
def test_the_exact_search_proves_the_best_sum(seed):
    random = np.random.default_rng(seed)
    hidden = random.normal(size=40)
    columns = {n: np.round(hidden * random.random() + random.normal(size=40)) for n in "xy"}
    columns["k"] = np.where(hidden > 0, "a", "b")
    names = random.choice(RISING, 1 + seed % 3, replace=False)
    objective = " + ".join(f"{random.integers(1, 4)}*{name}" for name in names)
    left, right = [("x", "y"), ("xy", "k"), ("k", "xy"), ("xk", "y")][seed % 4]

    def masks(side):
        def choices(name):
            values = columns[name]
            if name == "k":
                return [values == "a"]
            bounds = combinations_with_replacement(np.unique(values), 2)
            return [(values >= low) & (values <= high) for low, high in bounds]

        return np.array([np.all(box, axis=0) for box in product(*map(choices, side))], float)

    given, then = masks(left), masks(right)
    both, rows = given @ then.T, np.float64(40)
    cells = FourCounts(rows, given.sum(axis=1)[:, None], then.sum(axis=1), both, rows)
    best = (value_of(objective, cells) + 0 * both)[both >= 4].max()
    table = table_of(**columns)
    sides = [["k=a" if name == "k" else name for name in side] for side in (left, right)]
    scheme = scheme_from_items(table, *sides, required=sides[0] + sides[1])
    (rule,) = mine_table(table, scheme, Settings("exact", 0, objective, 0.1, 0.0), threads=1).rules
    assert rule.optimal
    assert rule.fitness == pytest.approx(best)
