"""QM_VMO's working space, and the distances between its nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from narm_core.algorithms.template_search.fitness import new_keys
from narm_core.arrays import Codes, Floats
from narm_core.compiling.kernel import inline_kernel
from narm_core.compiling.primitives import LANES, lanes_between, popcount
from narm_core.counting.ranks import HIGH, LOW

Singles = NDArray[np.float32]

FAR = 1e6
"""A coordinate for empty slots, which no node comes near."""


class Mesh(NamedTuple):
    """The first `size` nodes are the initial mesh of an iteration; expansion adds the others."""

    size: int
    expansion: int
    neighbours: int
    nodes: Floats
    """[node, column, LOW or HIGH] on the column's scale of 0 to 1."""
    boxes: Codes
    fitness: Floats
    order: Codes
    ranking: Codes
    keys: Codes
    spare_nodes: Floats
    spare_fitness: Floats
    slots: Singles
    """[column, LOW or HIGH, node] for the initial mesh, laid out for vector instructions."""
    distances: Singles
    """[node, node], squared; a node is FAR from itself."""


def new_mesh(columns: int, size: int, expansion: int, neighbours: int) -> Mesh:
    capacity = size + max(expansion, 2 * size)
    slots = -(-size // LANES) * LANES
    return Mesh(
        size,
        expansion,
        min(neighbours, size - 1),
        np.empty((capacity, columns, 2)),
        np.empty((capacity, columns, 2), np.int32),
        np.empty(capacity),
        np.empty(capacity, np.int32),
        np.empty(capacity, np.int32),
        new_keys(capacity),
        np.empty((capacity, columns, 2)),
        np.empty(capacity),
        np.empty((columns, 2, slots), np.float32),
        np.empty((size, slots), np.float32),
    )


@inline_kernel
def empty_slots(slots: Singles) -> None:
    for column in range(len(slots)):
        for slot in range(slots.shape[2]):
            slots[column, LOW, slot] = slots[column, HIGH, slot] = FAR


@inline_kernel
def measure(slots: Singles, node: Floats, distances: Singles) -> None:
    """Eq. 2, without the root: from a node to every slot."""
    for start in range(np.uint64(0), np.uint64(len(distances)), np.uint64(LANES)):
        for column in range(len(node)):
            low, high = np.float32(node[column, LOW]), np.float32(node[column, HIGH])
            lows, highs = slots[column, LOW], slots[column, HIGH]
            for lane in range(LANES):
                slot = start + np.uint64(lane)
                across, along = lows[slot] - low, highs[slot] - high
                so_far = distances[slot] if column else np.float32(0)
                distances[slot] = so_far + across * across + along * along


@inline_kernel
def occupy(slots: Singles, distances: Singles, slot: int, node: Floats) -> None:
    """Put a node, already measured into `distances[slot]`, in the next free slot."""
    for column in range(len(node)):
        slots[column, LOW, slot], slots[column, HIGH, slot] = node[column, LOW], node[column, HIGH]
    for earlier in range(slot):
        distances[earlier, slot] = distances[slot, earlier]


@inline_kernel
def count_nearer(distances: Singles, limit: np.float32) -> int:
    """Numbers that are not negative are in the order of their bits."""
    nearer, bits = 0, np.int64(np.float32(limit).view(np.int32))
    for start in range(0, len(distances), LANES):
        nearer += popcount(lanes_between(distances.view(np.int32), start, 0, int(bits)))
    return nearer
