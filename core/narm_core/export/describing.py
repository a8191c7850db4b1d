"""The table that describes each column of the data; in a comparison, arm by arm."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.export.blocks import Field, Grid, cell
from narm_core.rules.text import percent
from narm_core.stats.binning import bands_of
from narm_core.summary.figures import amount
from narm_core.summary.wording import arm_text
from narm_core.table.table import Column, Table
from narm_core.table.words import counted
from narm_core.templates.question import Arms

_LABELS_SHOWN, _FEW_VALUES = 6, 5
_NOUGHTS = re.compile(r"\.0+$|(\.\d*[1-9])0+$")


def data_grid(table: Table, arms: Arms | None = None) -> Grid:
    parts = {"Values": np.ones(table.rows, bool)}
    if arms is not None:
        sides = {True: arms.rows, False: arms.known & ~arms.rows}
        parts = {
            f"{arm_text(arms, is_treated=side)} ({counted(int(rows.sum()), 'row')})": rows
            for side, rows in sides.items()
        }
    used = np.any(list(parts.values()), axis=0)
    rows = [
        [
            cell(column.name, column.title),
            *(cell(f"{np.count_nonzero(used & r):,}") for r in (column.known, ~column.known)),
            *map(cell, _described(column, [rows & column.known for rows in parts.values()])),
        ]
        for column in table.columns
        if arms is None or column.name != arms.column
    ]
    fields = [Field("Column", 2), Field("Known", 1, True), Field("Missing", 1, True)]
    return Grid([*fields, *(Field(title, 9 / len(parts)) for title in parts)], rows)


def _described(column: Column, parts: Sequence[Mask]) -> Iterator[str]:
    is_amount = column.type == "numeric" and len(column.distinct) > _FEW_VALUES
    is_counted = not is_amount and column.type not in ("text", "date") and column.known.any()
    bands = bands_of(column, _LABELS_SHOWN) if is_counted else None
    for rows in parts:
        values = column.values[rows]
        if not len(values):
            yield "None"
        elif bands is not None:
            counts = np.bincount(bands.of_row[rows], minlength=len(bands.labels)).tolist()
            yield "; ".join(
                f"{label}: {count:,} ({percent(count / len(values))})"
                for label, count in zip(bands.labels, counts, strict=True)
            )
        elif is_amount:
            yield _spread(column, values)
        elif column.type == "date":
            yield f"{column.format(values.min())} to {column.format(values.max())}"
        else:
            yield f"Text, {len(np.unique(values)):,} different"


def _spread(column: Column, values: Floats) -> str:
    def write(value: float, digits: int = 4) -> str:
        text = _NOUGHTS.sub(r"\1", amount(value, digits))
        # Years, for one, read wrongly with a comma.
        return text.replace(",", "") if max(map(abs, column.extent)) < 10_000 else text

    marks = np.quantile(values, [0.5, 0.25, 0.75, 0, 1]).tolist()
    median, lower, upper, least, greatest = map(column.brief if column.is_time else write, marks)
    middle = f"{median} (quartiles {lower} to {upper}); range {least} to {greatest}"
    if column.is_time or len(values) < 2:
        return f"Median {middle}"
    return f"Mean {write(values.mean(), 3)} (SD {write(values.std(ddof=1), 3)}); median {middle}"
