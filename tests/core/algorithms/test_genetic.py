"""The genetic algorithm's steps, and its results against QuantMiner's."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from benchmarks.optima import QUANTMINER_REACHES, optima_reached, read_classes, with_columns
from narm_core.algorithms import genetic
from narm_core.algorithms.template_search.positions import decode, new_level_table, spread_out
from narm_core.algorithms.template_search.problem import _axes
from narm_core.counting.ranks import rank
from narm_core.counting.scratch import Scratch
from tests.core.algorithms.template_search.helpers import mined, stream
from tests.support import awkward_table, shared

MANY = 20_000
"""Columns: every interval changes by itself, so one wide individual is a large sample."""


def individual(low, high):
    return np.tile([low, high], (MANY, 1))


def test_starting_widths_fall_evenly_from_the_whole_column_to_the_minimum_support():
    genes = np.empty((4, MANY, 2))
    spread_out(stream(), genes, 0.1)
    assert np.allclose(np.diff(genes)[..., 0].T, [1, 0.7, 0.4, 0.1])
    assert np.quantile(genes[3, :, 0], [0, 0.5, 1]) == pytest.approx([0, 0.45, 0.9], abs=0.02)


@pytest.mark.parametrize("rows", [200, 140_000])
def test_a_gene_is_a_position_in_the_sorted_column(rows):
    table = awkward_table(rows=rows)
    columns = table.columns[:3]
    ranks = [rank(column) for column in columns]
    genes = np.random.default_rng(0).uniform(-0.1, 1.1, (200, 3, 2)).clip(0, 1)
    axes, boxes = _axes(ranks, Scratch()), np.empty(genes.shape, np.int32)
    decode(axes, new_level_table(axes), genes, boxes)
    for at, column in enumerate(columns):
        ascending = np.sort(column.values[column.known])
        expected = ascending.take((genes[:, at] * len(ascending)).astype(int), mode="clip")
        assert (ranks[at].values[boxes[:, at]] == expected).all()


def test_parents_are_drawn_in_proportion_to_rank():
    random = stream()
    drawn = np.bincount([genetic._draw_by_rank(random, 4) for _ in range(MANY)])
    assert drawn / MANY == pytest.approx([0.4, 0.3, 0.2, 0.1], abs=0.01)


def test_a_child_copies_an_interval_or_takes_a_bound_from_each_parent():
    child = individual(0.0, 0.0)
    genetic._cross(stream(), individual(0.1, 0.6), individual(0.3, 0.8), child)
    eighths = {genes: 8 * n / MANY for genes, n in Counter(map(tuple, child.tolist())).items()}
    expected = {(0.1, 0.6): 1, (0.3, 0.8): 1, (0.1, 0.8): 3, (0.3, 0.6): 3}
    assert eighths == pytest.approx(expected, abs=0.1)


def test_a_child_of_parents_far_apart_has_its_bounds_in_order():
    child = individual(0.0, 0.0)
    genetic._cross(stream(), individual(0.1, 0.2), individual(0.7, 0.8), child)
    assert set(map(tuple, child.tolist())) == {(0.1, 0.2), (0.7, 0.8), (0.1, 0.8), (0.2, 0.7)}


def test_mutation_moves_half_of_the_intervals_and_leans_inward():
    genes = individual(0.3, 0.7)
    genetic._mutate(stream(), genes)
    moves = genes - [0.3, 0.7]
    moves = moves[moves.any(axis=1)]
    assert len(moves) / MANY == pytest.approx(0.5, abs=0.02)
    expected = 0.05 * (np.array([[0], [0.5], [1]]) - [0.4, 0.6])
    assert np.quantile(moves, [0, 0.5, 1], axis=0) == pytest.approx(expected, abs=0.001)


def select(genes, fitness, mutation, renew_copies):
    """Selection of the better half, in place. Returns how many of them are unchanged."""
    half, boxes = len(genes) // 2, np.empty(genes.shape, np.int32)
    order, parents = np.empty(len(genes), np.int32), (genes.copy(), fitness.copy())
    keys = genetic.new_keys(len(genes))
    population = genetic._Population(
        half, mutation, renew_copies, genes, boxes, fitness, order, keys, *parents, boxes[0]
    )
    genetic._rank_parents(population)
    return genetic._keep_the_better(stream(), population, half)


def test_the_better_half_survives_and_some_of_it_mutates():
    size, rng = 1000, np.random.default_rng(0)
    genes, fitness = np.sort(rng.uniform(0.1, 0.9, (size, 30, 2))), rng.random(size)
    better = genes[np.argsort(-fitness)[: size // 2]]
    fitness_of = dict(zip(map(bytes, genes), fitness, strict=True))
    unchanged = select(genes, fitness, 0.4, True)
    assert unchanged == pytest.approx(0.6 * size / 2, rel=0.1)
    assert set(map(bytes, genes[:unchanged])) <= set(map(bytes, better))
    assert [fitness_of[bytes(kept)] for kept in genes[:unchanged]] == fitness[:unchanged].tolist()
    for mutant in genes[unchanged : size // 2]:
        assert 0 < np.abs(better - mutant).max(axis=(1, 2)).min() <= 0.03


@pytest.mark.parametrize(("renew_copies", "kept"), [(True, [3, 2]), (False, [3, 3, 2, 2])])
def test_copies_give_way_to_random_individuals_unless_they_are_to_be_kept(renew_copies, kept):
    genes, fitness = np.full((8, 1, 2), 0.5), np.array([0.0, 3, 2, 1, 3, 2, 2, 0])
    unchanged = select(genes, fitness, 0.0, renew_copies)
    assert fitness[:unchanged].tolist() == kept
    assert (np.diff(genes[:4]).ravel() > 0).tolist() == [n >= len(kept) for n in range(4)]


def test_the_best_ever_seen_is_kept():
    result = mined(awkward_table(), "genetic", ["tiny"], ["gappy"], parameters={"mutation": 1})
    assert result.rules[0].fitness >= max(point.best for point in result.curve) > 0


def reference_optima(columns):
    """The optimum of each template, in shares of the rows; None where no rule is confident."""
    best = {}
    for template, _, optimum in pd.read_csv(shared("reference/quantminer-iris-optima.csv")).values:
        sides = template.replace("Class=", "kind ").split(" => ")
        if template.count("_") == columns:
            outline = tuple(frozenset(side.split(" & ")) for side in sides)
            best[outline] = optimum / 150 if optimum > 0 else None
    return best


@pytest.mark.parametrize(("columns", "templates"), [(1, 24), (2, 120)])
def test_it_reaches_the_optimum_as_often_as_quantminer(columns, templates):
    frame, best = (
        read_classes(shared("data/formats/quantminer_iris.csv")),
        reference_optima(columns),
    )
    assert optima_reached(frame, best, with_columns("exact", columns, 0, "quantminer")) == templates
    reached = optima_reached(frame, best, with_columns("genetic", columns))
    assert reached >= QUANTMINER_REACHES[columns]
