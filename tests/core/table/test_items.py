"""Item columns against the ordinary tick columns that they stand for."""

import io
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from narm_core.errors import InputError
from narm_core.table.items import ItemColumn, item_column, item_columns
from narm_core.table.storage import read_table, write_table
from narm_core.table.table import Column, Table


def stored(table):
    with ZipFile(stream := io.BytesIO(), "w") as archive:
        write_table(archive, "t", table)
    return read_table(ZipFile(stream), "t")


def test_pairs_in_any_order_give_the_ticks():
    random = np.random.default_rng(0)
    items, baskets = random.integers(-1, 4, 90), random.integers(-1, 40, 90)
    for code, column in enumerate(item_columns(list("abcde"), items, baskets, 40)):
        ticks = np.isin(np.arange(40), baskets[items == code]).astype(int)
        assert column.values.tolist() == ticks.tolist()
        assert column.label_counts.tolist() == [40 - ticks.sum(), ticks.sum()]
        assert [column.cell(row) for row in range(40)] == [("no", "yes")[t] for t in ticks]
        for rows in (random.random(40) < 0.5, random.integers(0, 40, 70)):
            assert isinstance(column.take(rows), ItemColumn)
            assert column.take(rows).values.tolist() == ticks[rows].tolist()
        assert replace(column, name="other").values.tolist() == ticks.tolist()


def test_more_items_than_a_table_may_have_columns_are_stored_as_they_are():
    items = item_columns([f"i{n}" for n in range(2500)], np.arange(2500), np.arange(2500) % 9, 9)
    table = stored(Table((Column("x", "numeric", np.arange(9.0)), *items)))
    assert table.column("x").values.tolist() == list(range(9))
    assert [c.holders.tolist() for c in table.columns[1:]] == [[n % 9] for n in range(2500)]


@pytest.mark.parametrize("holders", [[3, 1], [-1], [5], [2, 2]])
def test_impossible_rows_are_refused(holders):
    with pytest.raises(InputError, match="damaged"):
        stored(
            Table(
                (
                    Column("x", "numeric", np.zeros(5)),
                    item_column("a", np.array(holders), 5),
                )
            )
        )
