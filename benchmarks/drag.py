"""The recount behind a dragged bound, on a million rows, against numpy masks."""

from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.support import Row
from narm_core.conditions import Interval, Item
from narm_core.inspecting.editing import IF, Draft, Place
from narm_core.rules.scale import scale_of
from narm_core.table.table import Column, Table

_ROWS = 1_000_000
_MOVES = 100


def _table() -> Table:
    values = np.random.default_rng(0).normal(size=(5, _ROWS))
    kind = (values[0] + values[1] + values[4] > 0).astype(np.int32)
    numeric = (Column(f"x{number}", "numeric", values[number]) for number in range(4))
    return Table((*numeric, Column("kind", "categorical", kind, ("no", "yes"))))


def _by_masks(table: Table, box: list[Interval], hit: np.ndarray) -> tuple[int, int]:
    inside = np.ones(table.rows, bool)
    for interval in box:
        column = table.column(interval.column).values
        inside &= (column >= interval.low) & (column <= interval.high)
    return np.count_nonzero(inside), np.count_nonzero(inside & hit)


def _drag(conditions: int) -> Iterator[Row]:
    table = _table()
    box = [Interval(f"x{number}", -1.0, 2.0) for number in range(conditions)]
    draft = Draft(table, ((tuple(box),), ((Item("kind", "yes"),),)))
    scale = scale_of(table.column("x0"))
    moves, counts, clock = [], [], [process_time()]
    for pointer in np.linspace(-2, 1.5, _MOVES).tolist():
        moves.append(Interval("x0", scale.snap(pointer, is_low=True), 2.0))
        draft.change(Place(IF, 0, 0), moves[-1])
        counts.append((draft.counts.antecedent, draft.counts.both))
        clock.append(process_time())
    hit = table.column("kind").values == 1
    began = process_time()
    expected = [_by_masks(table, [moved, *box[1:]], hit) for moved in moves]
    masks, ours = process_time() - began, clock[-1] - clock[0]
    first, later = clock[1] - clock[0], (clock[-1] - clock[1]) / (_MOVES - 1)
    yield Row(
        f"A drag of {_MOVES} moves, set-up included; {_ROWS:,} rows, {conditions} in If",
        "no slower than numpy masks; the same counts",
        f"{masks / ours:.1f}× faster: {first * 1e3:.1f} ms for the first move, then "
        f"{later * 1e3:.1f} ms each, against {masks / _MOVES * 1e3:.1f} ms each",
        ours <= masks and counts == expected,
    )


def measure(data: Path) -> Iterator[Row]:
    for conditions in (1, 4):
        yield from _drag(conditions)
