"""A scheme in the form that kernels obey, and the repair that brings a rule back inside it.

A box is one candidate rule. For each gene, which stands for a column, its rows hold a SIDE and a
LOWER and an UPPER level. An unused gene keeps its interval. A category's two levels are the same.
"""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.job import Job
from narm_core.algorithms.randomness import below, seeded, uniform
from narm_core.arrays import Codes, Ints, Mask, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.bitmaps import LEFT, RIGHT, UNUSED
from narm_core.errors import InputError
from narm_core.templates.space import Role, Space

SIDE, LOWER, UPPER = range(3)
PANEL = 20
"""The most columns in a rule, and in one restart of a search. The papers' tables have up to 18."""
_TRIES_PER_GENE = 40
_TRIES_TO_PROVE = 5_000


class Limits(NamedTuple):
    """How many conditions a rule may have."""

    max_left: int
    max_right: int
    min_numeric: int
    max_numeric: int
    shortest: int
    longest: int
    left_heavy: bool = False
    """Whether a rule of more than two conditions must have most of them in If."""


class Layout(NamedTuple):
    columns: Codes
    """Each gene's column in the index."""
    numeric: Mask
    """Whether its bounds are learned. The other genes pick a label; a fixed interval is one."""
    permitted: Mask
    """[gene, side]. A required gene may not be UNUSED."""
    label_spans: Codes
    """[gene, first or end], as rows of `labels`."""
    labels: Mask
    """[label, side]. A gene that is UNUSED may hold any label that either side allows."""
    fallback: Codes
    """The sides of one rule that is known to fit."""
    limits: Limits
    ties: Ints
    """[pair] gives two genes that may not face each other: one is computed from the other."""


def build_layout(job: Job) -> Layout:
    """Raises InputError where no rule fits the scheme and the limits together."""
    space, settings, genes = job.space, job.settings, len(job.space.roles)
    labels = [_label_sides(role) for role in space.roles]
    ends = np.cumsum([len(sides) for sides in labels])
    most_numeric = genes if settings.max_numeric is None else settings.max_numeric
    layout = Layout(
        np.arange(genes, dtype=np.int32),
        np.array([role.is_searched for role in space.roles]),
        np.array([(not role.required, role.can_left, role.can_right) for role in space.roles]),
        np.column_stack([np.append(0, ends[:-1]), ends]).astype(np.int32),
        np.concatenate(labels),
        np.zeros(genes, np.int32),
        Limits(space.max_left, space.max_right, settings.min_numeric or 0, most_numeric, 2, genes),
        _ties(space),
    )
    if (fitted := _with_fallback(layout)) is None:
        raise InputError(
            "No rule can hold the required columns within the limits on its sides and on its "
            "numeric columns, so there is no template. Require less, or widen the limits."
        )
    return preferring(fitted, longest=PANEL)


def _ties(space: Space) -> Ints:
    gene_of = {role.name: gene for gene, role in enumerate(space.roles)}
    pairs = [
        (gene, gene_of[name])
        for gene, role in enumerate(space.roles)
        for name in role.column.tied
        if gene_of.get(name, -1) > gene
    ]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _label_sides(role: Role) -> Mask:
    either = role.left | role.right
    sides = np.column_stack([either if either.any() else ~either, role.left, role.right])
    # A fixed interval is indexed as two labels, outside and inside.
    return sides if role.fixed is None else np.vstack([np.zeros_like(sides), sides])


def _shortest_rule(layout: Layout, state: Words) -> Codes | None:
    """The sides of a random rule that holds little more than it must; None if no rule fits."""
    if not layout.permitted.any(axis=1).all():
        return None
    sides = np.zeros(len(layout.columns), np.int32)
    tries = _TRIES_TO_PROVE + 10 * _TRIES_PER_GENE * len(sides)
    return sides if mend_sides(layout, sides, state, tries) else None


def _with_fallback(layout: Layout) -> Layout | None:
    sides = _shortest_rule(layout, seeded(0, "fallback"))
    return None if sides is None else layout._replace(fallback=sides)


def preferring(layout: Layout, permitted: Mask | None = None, **limits: int) -> Layout:
    """The layout with an algorithm's own restrictions, unless the scheme leaves no such rule."""
    restricted = layout._replace(
        permitted=layout.permitted if permitted is None else permitted,
        limits=layout.limits._replace(**limits),  # type: ignore[arg-type]
    )
    return _with_fallback(restricted) or layout


def panels(layout: Layout, seed: int) -> Iterator[Layout]:
    """Without end, the columns for each restart: all of them, or on a wide table a few.

    Those few are the columns of one rule that fits, and the next ones of a shuffled deck.
    """
    genes = len(layout.columns)
    state = seeded(seed, "panels")
    deck = cycle(np.random.default_rng(state).permutation(genes).tolist())
    while True:
        if genes <= PANEL:
            yield layout
            continue
        sides = _shortest_rule(layout, state)
        sides = layout.fallback if sides is None else sides
        chosen = np.union1d(np.flatnonzero(sides), list(islice(deck, _dealt(layout))))
        yield _select(layout, chosen, sides)


def _dealt(layout: Layout) -> int:
    return max(PANEL - int(np.count_nonzero(layout.fallback)), PANEL // 2)


def panels_to_cover(layout: Layout) -> int:
    """How many panels it takes until every column has been in one."""
    genes = len(layout.columns)
    return 1 if genes <= PANEL else -(-genes // _dealt(layout))


def _select(layout: Layout, genes: Ints, fallback: Codes) -> Layout:
    return layout._replace(
        columns=layout.columns[genes],
        numeric=layout.numeric[genes],
        permitted=layout.permitted[genes],
        label_spans=layout.label_spans[genes],
        fallback=fallback[genes],
        ties=genes.searchsorted(layout.ties[np.isin(layout.ties, genes).all(axis=1)]),
    )


@inline_kernel
def excess(limits: Limits, left: int, right: int, numeric: int) -> int:
    """By how many conditions a rule of this size misses the limits."""
    total = left + right
    missed = max(1 - left, left - limits.max_left, 0) + max(1 - right, right - limits.max_right, 0)
    missed += max(limits.min_numeric - numeric, numeric - limits.max_numeric, 0)
    missed += max(limits.shortest - total, total - limits.longest, 0)
    return missed + (max(right - left + 1, 0) if limits.left_heavy and total > 2 else 0)


@inline_kernel
def _sizes(layout: Layout, sides: Codes) -> tuple[int, int, int]:
    left = right = numeric = 0
    for gene in range(len(sides)):
        left += sides[gene] == LEFT
        right += sides[gene] == RIGHT
        numeric += (sides[gene] != UNUSED) & layout.numeric[gene]
    return left, right, numeric


@kernel
def mend_sides(layout: Layout, sides: Codes, state: Words, tries: int) -> bool:
    """Move random genes while that brings the rule nearer to its limits; True once it fits.

    Later tries also take moves that gain nothing, since some limits need two genes to swap.
    """
    for gene in range(len(sides)):
        while not layout.permitted[gene, sides[gene]]:
            sides[gene] = below(state, 3)
    left, right, numeric = _sizes(layout, sides)
    missed = excess(layout.limits, left, right, numeric)
    for attempt in range(tries):
        if missed == 0:
            break
        move = below(state, 2 * len(sides))
        gene = move >> 1
        old = sides[gene]
        new = (old + 1 + (move & 1)) % 3
        if layout.permitted[gene, new]:
            new_left = left + (new == LEFT) - (old == LEFT)
            new_right = right + (new == RIGHT) - (old == RIGHT)
            new_numeric = numeric + layout.numeric[gene] * (new_left + new_right - left - right)
            new_missed = excess(layout.limits, new_left, new_right, new_numeric)
            if new_missed < missed or (new_missed == missed and 2 * attempt > tries):
                sides[gene] = new
                left, right, numeric, missed = new_left, new_right, new_numeric, new_missed
    return missed == 0


@inline_kernel
def repair_sides(layout: Layout, sides: Codes, state: Words) -> None:
    if not mend_sides(layout, sides, state, _TRIES_PER_GENE * len(sides)):
        for gene in range(len(sides)):
            sides[gene] = layout.fallback[gene]


@inline_kernel
def may_hold(layout: Layout, gene: int, side: int, level: int) -> bool:
    """Whether the scheme lets a gene stand on a side with this as its low level."""
    label = layout.label_spans[gene, 0] + (0 if layout.numeric[gene] else level)
    return bool(layout.permitted[gene, side] & layout.labels[label, side])


@inline_kernel
def obeys(layout: Layout, box: Codes) -> bool:
    allowed = True
    for gene in range(len(layout.columns)):
        allowed &= may_hold(layout, gene, box[SIDE, gene], box[LOWER, gene])
    left, right, numeric = _sizes(layout, box[SIDE])
    return allowed and excess(layout.limits, left, right, numeric) == 0


@inline_kernel
def faces_a_tie(layout: Layout, box: Codes) -> bool:
    faces = False
    for pair in layout.ties:
        faces |= box[SIDE, pair[0]] + box[SIDE, pair[1]] == LEFT + RIGHT
    return faces


@kernel
def draw_label(layout: Layout, gene: int, side: int, state: Words) -> int:
    """Any of the labels that the side allows, with equal chances."""
    first, end = layout.label_spans[gene, 0], layout.label_spans[gene, 1]
    while True:
        label = below(state, end - first)
        if layout.labels[first + label, side]:
            return label


@kernel
def repair(layout: Layout, box: Codes, state: Words) -> None:
    """Change as little as it takes for the box to obey the scheme."""
    repair_sides(layout, box[SIDE], state)
    for gene in range(len(layout.columns)):
        side = box[SIDE, gene]
        if side != UNUSED and not may_hold(layout, gene, side, box[LOWER, gene]):
            box[LOWER, gene] = box[UPPER, gene] = draw_label(layout, gene, side, state)


@inline_kernel
def used_share(layout: Layout) -> float:
    """The chance that a random rule uses a gene. On a wide table 2/3 would match no row."""
    genes = len(layout.columns)
    return 2 / 3 if genes <= PANEL else PANEL / 4 / genes


@inline_kernel
def side_for(role: float, share: float) -> int:
    """The side that a number in [0, 1] stands for, where `share` of all numbers mean use."""
    return (role < share) * (LEFT + (2 * role >= share))


@inline_kernel
def draw_sides(layout: Layout, box: Codes, state: Words) -> None:
    """A random side for every gene. The box may need repair."""
    share = used_share(layout)
    for gene in range(len(layout.columns)):
        box[SIDE, gene] = side_for(uniform(state), share)
