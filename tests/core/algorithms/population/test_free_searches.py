"""What the seven algorithms that choose their own columns promise, beyond the common contract."""

from dataclasses import replace

import numpy as np
import pytest

from narm_core.algorithms.population.layout import PANEL
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.conditions import Interval, Item
from narm_core.errors import InputError
from narm_core.mining import mine_table, prepare
from narm_core.rules.rule import columns_of
from narm_core.settings import Settings
from narm_core.table.table import Table
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme, explaining
from tests.core.algorithms.population.helpers import (
    FREE_SEARCHES,
    linked_table,
    mixed_table,
    random_scheme,
)
from tests.support import naive_counts, table_of

pytestmark = pytest.mark.parametrize("name", FREE_SEARCHES)

TABLE = mixed_table()
LOOSE = {"min_support": 0.0, "min_confidence": 0.0}


def searched(table, scheme, settings):
    """The job and its last step, without the time that verdicts take."""
    job = prepare(table, scheme, settings, threads=1)
    *_, last = ALGORITHMS[settings.algorithm].search(job)
    return job, last


def test_random_schemes_are_obeyed(name):
    rng, found = np.random.default_rng(1), 0
    for seed in range(30):
        scheme, limits = random_scheme(TABLE, rng)
        try:
            job, last = searched(
                TABLE, scheme, Settings(name, seed, budget=1000, **LOOSE, **limits)
            )
        except InputError:
            continue
        found += bool(last.listing)
        for rule in last.listing:
            assert job.space.allows(*rule.key)
            used = [job.space.by_name[column] for column in columns_of(sum(rule.key, ()))]
            numeric = sum(role.is_searched for role in used)
            assert (limits["min_numeric"] or 0) <= numeric <= (limits["max_numeric"] or 9)
        for rule in last.listing[:3]:
            assert rule.counts == naive_counts(TABLE, rule)
    assert found >= 12


def test_bounds_are_values_in_the_data(name):
    _, last = searched(TABLE, Scheme(), Settings(name, budget=5000, **LOOSE))
    intervals = [c for rule in last.listing for c in rule.conditions if isinstance(c, Interval)]
    assert intervals
    assert all({c.low, c.high} <= set(TABLE.column(c.column).values) for c in intervals)


@pytest.mark.parametrize("budget", [1, 77, 12_345])
def test_the_budget_is_spent_exactly(name, budget):
    assert searched(TABLE, Scheme(), Settings(name, budget=budget))[1].evaluations == budget


def test_the_curve_is_short_and_its_best_never_falls(name):
    curve = mine_table(TABLE, Scheme(), Settings(name, budget=30_000)).curve
    assert 2 < len(curve) <= 230
    assert np.diff([point.evaluations for point in curve]).min() > 0
    assert np.diff([point.best for point in curve]).min() >= 0
    assert all(point.mean <= point.best for point in curve)


def test_a_wide_table_gives_short_rules(name):
    table = linked_table(60, 150)
    _, last = searched(table, Scheme(), Settings(name, budget=4000, **LOOSE))
    assert last.listing
    assert all(len(columns_of(sum(rule.key, ()))) <= PANEL for rule in last.listing)
    assert last.listing[0].counts == naive_counts(table, last.listing[0])


def test_a_rare_required_value_is_found(name):
    x = np.arange(1000.0)
    table = table_of(x=x, z=x % 7, y=np.where(x >= 995, "rare", "usual"))
    wanted = ColumnScheme(Placement("nowhere"), {"rare": Placement("right", required=True)})
    _, last = searched(table, Scheme({"y": wanted}, "left"), Settings(name, budget=3000, **LOOSE))
    assert {rule.consequent for rule in last.listing} == {((Item("y", "rare"),),)}


def test_notes_name_a_class_under_the_minimum_support_and_an_empty_result(name):
    x = np.arange(100.0)
    table = table_of(x=x, y=np.where(x < 3, "rare", np.where(x % 2, "odd", "even")))
    result = mine_table(table, explaining("y"), Settings(name, budget=2000, min_support=0.98))
    assert not result.rules
    assert any("y = rare" in note for note in result.notes)
    assert any(note.startswith("No rule was found") for note in result.notes)


def test_limits_that_no_rule_fits_get_a_message(name):
    with pytest.raises(InputError, match="no template"):
        mine_table(TABLE, Scheme(max_left=1, max_right=1), Settings(name, min_numeric=3))


def test_every_parameter_runs_at_its_limits_and_changes_the_search(name):
    table, algorithm = linked_table(80), ALGORITHMS[name]
    lengths = {"evaluations", "iterations", "itemsets", "rules", "strains"}
    for parameter in (p for p in algorithm.parameters if p.name not in lengths):
        values = parameter.choices or (parameter.minimum, parameter.maximum)
        if parameter.picks_several:
            values = [",".join(parameter.choices[:count]) for count in (2, parameter.maximum)]
        objective = {"objective": parameter.objective} if parameter.objective else {}
        settings = (
            Settings(name, budget=4000, parameters={parameter.name: value}, **objective)
            for value in values
        )
        outcomes = [searched(table, Scheme(), each)[1] for each in settings]
        assert outcomes[0].listing != outcomes[1].listing, parameter.name


@pytest.mark.parametrize("unrelated", [1, PANEL + 5])
def test_no_search_is_spent_on_restating_a_formula(name, unrelated):
    random = np.random.default_rng(0)
    columns = {f"x{number}": random.normal(size=200) for number in range(unrelated)}
    x = random.normal(size=200)
    *others, source, double = table_of(**columns, x=x, double=2 * x).columns
    tied = replace(source, tied=frozenset(["double"])), replace(double, tied=frozenset(["x"]))
    _, last = searched(Table((*others, *tied)), Scheme(), Settings(name, budget=3000, **LOOSE))
    # GENAR puts every column in each rule.
    assert last.listing or (name, unrelated) == ("genar", 1)
    for rule in last.listing:
        sides = [set(columns_of(side)) & {"x", "double"} for side in rule.key]
        assert not all(sides)
