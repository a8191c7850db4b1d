"""A recipe of ten steps on a million rows, against the same steps in pandas."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from msgspec import structs

from benchmarks.support import Row
from narm_core.reading.frames import from_frame
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import Edits, RowFilter
from narm_core.table.recipe.editing import with_name
from narm_core.table.recipe.steps import Compute, LookUp
from narm_core.table.table import Table

SHOPS, DAYS, PRODUCTS = 1_000, 1_000, 5_000
ROUNDS = 5
MOST_TIMES_PANDAS = 2
_MERGED = {"Web": "online", "App": "online"}
_RECIPE = Edits(
    stacked=("later",),
    recodes={"channel": _MERGED},
    steps=(
        Compute("unit price", "[revenue] / [items]"),
        Compute("size", 'if([revenue] > 500, "large", "small")'),
        Compute("wait", "days([paid], [day])"),
        Compute("rating", "round(mean([a], [b], [c]), 1)"),
        Compute("change", "change([revenue])"),
        Compute("week", "moving_mean([revenue], 7)"),
        LookUp("products", (("product", "product"),), (("cost", "cost"),)),
    ),
    filters=(RowFilter("items", low=2),),
)


def _frames(*, shuffled: bool) -> list[pd.DataFrame]:
    """Two halves of the daily sales of many shops, and a list of products."""
    rng, rows = np.random.default_rng(0), SHOPS * DAYS
    day = np.datetime64("2021-01-01", "s") + np.repeat(np.arange(DAYS), SHOPS) * 86_400
    level = np.tile(rng.normal(6, 0.5, SHOPS), DAYS)
    sales = pd.DataFrame(
        {
            "shop": np.tile(np.arange(1.0, SHOPS + 1), DAYS),
            "area": np.tile(rng.integers(50, 900, SHOPS).astype(float), DAYS),
            "day": day,
            "paid": day + rng.integers(0, 40, rows) * 86_400,
            "product": rng.integers(0, PRODUCTS, rows).astype(float),
            "channel": pd.Categorical(rng.choice(["App", "Shop", "Web"], rows)),
            "items": rng.integers(1, 30, rows).astype(float),
            "revenue": np.round(rng.lognormal(level, 0.3), 2),
            **{name: rng.choice([1, 2, 3, 4, 5, np.nan], rows) for name in "abc"},
        }
    )
    sales = sales.sample(frac=1, random_state=0, ignore_index=True) if shuffled else sales
    costs = {"product": np.arange(float(PRODUCTS)), "cost": rng.uniform(1, 50, PRODUCTS).round(2)}
    return [sales[: rows // 2], sales[rows // 2 :], pd.DataFrame(costs)]


def _in_pandas(first: pd.DataFrame, later: pd.DataFrame, products: pd.DataFrame) -> pd.DataFrame:
    frame = pd.concat([first, later], ignore_index=True)
    channels = frame["channel"].cat.add_categories("online")
    frame["channel"] = channels.mask(channels.isin(list(_MERGED)), "online")
    frame["unit price"] = frame["revenue"] / frame["items"]
    is_large = (frame["revenue"] > 500).to_numpy().astype(np.int8)
    frame["size"] = pd.Categorical.from_codes(is_large, pd.Index(["small", "large"]))
    frame["wait"] = (frame["paid"] - frame["day"]).dt.days
    frame["rating"] = frame[["a", "b", "c"]].mean(axis=1).round(1)
    in_order = frame[["shop", "day", "revenue"]].sort_values("day", kind="stable")
    by_shop = in_order.groupby("shop")["revenue"]
    frame["change"] = by_shop.diff()
    frame["week"] = by_shop.rolling(7).mean().droplevel(0)
    frame = frame.merge(products, on="product", how="left")
    return frame[frame["items"] >= 2]


def _prepared(tables: list[Table], design: DesignChoice) -> Dataset:
    others = (Dataset("later", tables[1]), Dataset("products", tables[2]))
    edits = structs.replace(_RECIPE, design=design)
    dataset = Dataset("first", tables[0], edits=edits, others=others)
    _ = dataset.table
    return dataset


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _check_same(dataset: Dataset, frame: pd.DataFrame) -> None:
    for name in ("unit price", "wait", "rating", "change", "week", "cost"):
        np.testing.assert_allclose(dataset.table.column(name).values, frame[name], atol=1e-6)


def _rows(order: str, frames: list[pd.DataFrame]) -> Iterator[Row]:
    tables = [from_frame(frame) for frame in frames]
    for how, design in (("given", DesignChoice("shop", "day")), ("worked out", DesignChoice())):
        _check_same(_prepared(tables, design), _in_pandas(*frames))
        rounds = [
            (
                _seconds(lambda design=design: _prepared(tables, design)),
                _seconds(lambda: _in_pandas(*frames)),
            )
            for _ in range(ROUNDS)
        ]
        ratio = median(ours / theirs for ours, theirs in rounds)
        yield Row(
            f"Ten steps on a million rows {order}, unit and time {how}",
            f"At most {MOST_TIMES_PANDAS}× pandas",
            f"{ratio:.2f}× ({median(ours for ours, _ in rounds):.2f} s)",
            ratio <= MOST_TIMES_PANDAS,
        )
    dataset = _prepared(tables, DesignChoice())
    seconds = _seconds(lambda: with_name(dataset, "revenue", "takings"))
    yield Row(f"A rename after those steps, rows {order}", "", f"{seconds:.2f} s", None)


def measure(data: Path) -> Iterator[Row]:
    yield from _rows("by day", _frames(shuffled=False))
    yield from _rows("shuffled", _frames(shuffled=True))
