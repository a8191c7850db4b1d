"""The user's word on which rows are cases, as reading options."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, TypeAlias

import numpy as np
from msgspec import structs

from narm_core.reading.readers.request import RowAside
from narm_core.table.options import ReadOptions

Offer: TypeAlias = Literal["skip_hidden", "baskets", "range"]
"""A reading option that a note suggests."""

OFFERS: dict[Offer, str] = {
    "skip_hidden": "They are used like the others.",
    "baskets": "Read as baskets, they would give rules about the items.",
    "range": "You can point at the table in the reading options.",
}
"""The sentence with which such a note ends. A project keeps its notes as text alone."""


def offer_in(note: str) -> Offer | None:
    note = note.replace("are mined like", "are used like")  # as projects of format 2 have it
    return next((offer for offer, ending in OFFERS.items() if note.endswith(ending)), None)


def with_rows_aside(
    options: ReadOptions, aside: Sequence[RowAside], rows: Iterable[int]
) -> ReadOptions:
    """`rows` are counted from 0 in the table from which those in `aside` are gone."""
    gone = np.array([row.number for row in aside], np.int64)
    cases_before = gone - np.arange(1, len(gone) + 1)
    numbers = {row + 1 + int(np.searchsorted(cases_before, row, "right")) for row in rows}
    return structs.replace(
        options,
        skip_rows=tuple(sorted(numbers.union(options.skip_rows))),
        keep_rows=tuple(sorted(set(options.keep_rows) - numbers)),
    )


def with_table_at(options: ReadOptions, cells: str | None, heading_rows: int | None) -> ReadOptions:
    """Without the choices that went by the rows of the table as it was."""
    options = structs.replace(options, header_row=None, skip_last=None, skip_rows=(), keep_rows=())
    return structs.replace(options, range=cells, heading_rows=heading_rows)


def with_rows_kept(options: ReadOptions, numbers: Collection[int]) -> ReadOptions:
    return structs.replace(
        options,
        skip_rows=tuple(sorted(set(options.skip_rows).difference(numbers))),
        keep_rows=tuple(sorted({*options.keep_rows, *numbers})),
    )
