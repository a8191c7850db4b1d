"""QM_VMO's steps against the paper's equations, and its results against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.optima import optima, read_classes, shares_of_optimum, with_columns
from narm_core.algorithms import vmo
from narm_core.algorithms.template_search.fitness import new_keys
from narm_core.algorithms.template_search.mesh import new_mesh
from tests.core.algorithms.template_search.helpers import mined, stream
from tests.support import shared, table_of

MANY = 5000
"""Columns: every bound moves by itself, so one wide node is a large sample."""


def node(value):
    return np.full((MANY, 2), value)


def contracted(seed, delta, size=24, total=60):
    """A mesh after contraction, the number of survivors, and the nodes and fitness before it."""
    rng = np.random.default_rng(seed)
    mesh = new_mesh(2, size, 36, 5)
    mesh.nodes[:] = np.sort(rng.random(mesh.nodes.shape))
    mesh.fitness[:] = rng.random(len(mesh.fitness))
    nodes, fitness = mesh.nodes[:total].copy(), mesh.fitness[:total].copy()
    return mesh, vmo._contract(mesh, stream(), total, delta), nodes, fitness


def test_the_defaults_are_the_papers():
    defaults = {parameter.name: parameter.default for parameter in vmo.ALGORITHM.parameters}
    assert defaults == {"population": 24, "expansion": 36, "neighbours": 5, "iterations": 600}


def test_eq_17_amplitudes_rise_evenly_at_random_offsets():
    nodes = np.empty((4, MANY, 2))
    vmo._create_initial_mesh(stream(), nodes, 0.2)
    for amplitude, (low, high) in zip([0.2, 0.4, 0.6, 0.8], nodes.transpose(0, 2, 1), strict=True):
        assert high - low == pytest.approx(amplitude)
        assert np.quantile(low / (1 - amplitude), [0, 0.5, 1]) == pytest.approx(
            [0, 0.5, 1], abs=0.03
        )


def test_each_value_has_an_equal_part_of_the_scale():
    nodes = np.array([[[0.0, 0.24], [0.49, 0.5]], [[0.25, 1.0], [0.0, 1.0]]])
    boxes = np.empty(nodes.shape, np.int32)
    vmo._find_levels(np.array([4, 2]), nodes, boxes)
    assert boxes.tolist() == [[[0, 0], [0, 1]], [[1, 3], [0, 1]]]


def test_eq_1_near_factor():
    assert vmo._near_factor(0.1, 0.35) == vmo._near_factor(0.35, 0.1) == pytest.approx(0.8)


def test_eq_5_and_10_shrink_the_steps():
    done = [0, 0.149, 0.15, 0.299, 0.3, 0.599, 0.6, 0.799, 0.8, 1]
    parts = [1 / vmo._distance_bound(float(share)) for share in done]
    assert parts == [4, 4, 8, 8, 16, 16, 50, 50, 100, 100]
    assert [vmo._displacement(d) for d in (0.0, 0.5, 1.0)] == pytest.approx([0.1, 0.055, 0.01])


@pytest.mark.parametrize("equation", [3, 6])
def test_a_far_node_goes_to_the_mean_or_between_it_and_the_extreme(equation):
    new = node(0.0)
    if equation == 3:
        vmo._toward_local_extreme(stream(), node(0.2), node(0.8), 0.7, 0.25, new)
    else:
        vmo._toward_global_extreme(stream(), node(0.2), node(0.8), 0.7, new)
    assert np.mean(new == 0.5) == pytest.approx(0.7, abs=0.02)
    assert np.quantile(new[new != 0.5], [0, 0.5, 1]) == pytest.approx([0.5, 0.65, 0.8], abs=0.01)


def test_eq_3_a_near_node_lands_within_delta_of_the_extreme():
    new = node(0.0)
    vmo._toward_local_extreme(stream(), node(0.45), node(0.6), 0.7, 0.1, new)
    assert np.quantile(new, [0, 0.25, 1]) == pytest.approx([0.5, 0.55, 0.7], abs=0.01)


def test_eq_7_to_9_move_the_outermost_and_innermost_nodes():
    nodes = np.array([[[0.3, 0.7]], [[0.45, 0.6]], [[0.15, 0.85]], [[0.4, 0.7]]])
    new = np.empty((4, 1, 2))
    vmo._from_frontier(nodes, np.empty(4), np.empty(4, np.int32), new_keys(4), 0.1, new)
    assert new[:, 0] == pytest.approx(np.array([[0.05, 0.95], [0.65, 0.7], [0.2, 0.8], [0.7, 0.8]]))


@given(st.integers(0, 10_000), st.sampled_from([0.01, 0.25, 0.6]), st.sampled_from([3, 24, 40]))
def test_contraction_keeps_the_best_nodes_that_are_delta_apart(seed, delta, size):
    mesh, kept, nodes, fitness = contracted(seed, delta, size, total=2 * size)
    survivors = []
    for one in np.argsort(-fitness):
        if all(np.linalg.norm(nodes[one] - nodes[other]) >= delta for other in survivors):
            survivors.append(one)
    assert mesh.nodes[:kept].tolist() == nodes[survivors[:size]].tolist()
    assert mesh.fitness[:kept].tolist() == fitness[survivors[:size]].tolist()
    filled = mesh.nodes[kept:size]
    assert not np.isin(filled, nodes).any()
    assert (filled[..., 0] <= filled[..., 1]).all()


@given(st.integers(0, 10_000), st.sampled_from([0.01, 0.6]))
def test_expansion_moves_each_node_toward_its_best_neighbour_and_the_best_of_all(seed, delta):
    mesh, *_ = contracted(seed, delta)
    # So alike that Eq. 1 gives 1, and every far move goes to the mean.
    mesh.fitness[:24] = np.random.default_rng(seed).permutation(24) * 1e-15
    nodes, fitness = mesh.nodes[:24].copy(), mesh.fitness[:24].copy()
    total = vmo._expand(mesh, stream(), 0.9)
    means = []
    for one in np.argsort(-fitness)[1:]:
        nearest = np.argsort(((nodes - nodes[one]) ** 2).sum(axis=(1, 2)))[1:6]
        local = nearest[fitness[nearest].argmax()]
        extremes = [local] * int(fitness[local] > fitness[one]) + [fitness.argmax()]
        means += [(nodes[one] + nodes[extreme]) / 2 for extreme in extremes]
    assert total == 24 + max(36, len(means) + 2)
    assert mesh.nodes[24 : 24 + len(means)] == pytest.approx(np.array(means), abs=0.02)
    assert (np.diff(mesh.nodes[24:total], prepend=0, append=1) >= 0).all()


def test_an_outlier_does_not_blur_the_bounds():
    x = np.append(np.arange(999.0), 1e9)
    table = table_of(x=x, kind=np.where((x >= 217) & (x <= 441), "yes", "no"))
    (rule,) = mined(table, "vmo", then=["kind=yes"]).rules
    assert [(c.low, c.high) for c in rule.antecedent[0]] == [(217, 441)]


@pytest.mark.parametrize(("name", "columns"), [("iris", 4), ("wine", 4), ("glass", 4)])
def test_it_comes_within_three_percent_of_the_optimum(name, columns):
    frame = read_classes(shared(f"data/papers/{name}.csv")).iloc[:, -columns - 1 :]
    shares = shares_of_optimum(frame, optima(frame, "gain", 2), with_columns("vmo", 2))
    assert np.mean(shares) >= 0.97
    assert max(shares) <= 1 + 1e-9
