"""A file with every type of column and every sort of blank, and random rules of every kind."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from narm_core.conditions import DatePart, Interval, Missing, among
from narm_core.conditions.date_part import NAMES, parts_of
from narm_core.rules.rule import Rule
from narm_core.table.conversion import reordered
from narm_core.table.options import RowFilter
from narm_core.table.recipe import editing
from narm_core.table.table import Table
from tests.core.reading.opening import read

TOWNS = ["Ulm", "Kiel", "Jena, Saale", "O'Neil", 'the "Hague"', "{x}", "a to b", "in = out", "Bonn"]
HEALTH = ["Poor", "Fair", "Good", "Very good", "1 to 2", "Excellent"]


@cache
def messy_text(rows=240):
    rng = np.random.default_rng(0)

    def gappy(values, *blanks):
        cells = np.array(values, object)
        for blank in blanks:
            cells[rng.random(rows) < 0.07] = blank
        return cells

    moments = pd.Timestamp("1895-01-01") + pd.to_timedelta(rng.integers(0, 11e7, rows), "min")
    columns = {
        "dose_µg": gappy(rng.normal(5, 2, rows).round(2), "", -200),
        "level": gappy(rng.integers(0, 40, rows), "?", "<5"),
        "town": gappy(rng.choice(TOWNS, rows), "", "?"),
        "health": gappy(rng.choice(HEALTH, rows), ""),
        "ward": gappy(rng.integers(1, 6, rows), "", 9),
        "ok": rng.random(rows) < 0.5,
        "tick": gappy(["x"] * rows, *[""] * 8),
        "at": gappy(moments.strftime("%Y-%m-%dT%H:%M"), ""),
        "day": gappy(moments[::-1].strftime("%Y-%m-%d"), ""),
        "start": gappy([f"{m.hour}:{m.minute:02}" for m in moments[::-1]], ""),
    }
    return pd.DataFrame(columns).to_csv(index=False)


@cache
def messy_dataset(edited=False):
    dataset = read(messy_text().encode())
    columns = dict(dataset.source.by_name)
    columns["health"] = replace(reordered(columns["health"], HEALTH), type="ordinal")
    dataset = replace(dataset, source=Table(tuple(columns.values())))
    if not edited:
        return dataset
    dataset = editing.with_type(dataset, "ward", "categorical")
    for name, code in (("ward", "9"), ("dose_µg", "-200"), ("level", "7"), ("town", "Bonn")):
        dataset = editing.with_missing(dataset, name, [code])
    dataset = editing.with_filter(dataset, RowFilter("level", 3, None))
    dataset = editing.with_filter(dataset, RowFilter("town", values=tuple(TOWNS[:7])))
    dataset = editing.with_left_out(dataset, ["level"])
    return editing.with_name(editing.with_name(dataset, "town", "place"), "at", "town")


def random_condition(column, rng):
    if rng.random() < 0.2:
        return Missing(column.name, bool(rng.random() < 0.5))
    if not column.is_ordered:
        size = rng.integers(1, len(column.labels))
        start = rng.integers(len(column.labels) - size + 1)
        labels = column.labels if rng.random() < 0.5 else rng.permutation(column.labels).tolist()
        return among(column, labels[start : start + size])
    if (parts := parts_of(column)) and rng.random() < 0.7:
        part = parts[rng.integers(len(parts))]
        whole = len(NAMES[part])
        start, size = rng.integers(whole), rng.integers(1, whole)
        run = range(start, start + size)
        return DatePart.at(
            column.name, part, run if rng.random() < 0.7 else rng.choice(whole, size)
        )
    low, high = np.sort(rng.choice(column.values[column.known], 2)).tolist()
    ends = [(low, high), (low, None), (None, high)][rng.integers(3)]
    return Interval(column.name, *ends, column.type == "date")


def random_rules(table, count, seed=0):
    rng, rules = np.random.default_rng(seed), []
    for _ in range(count):
        columns = [table.columns[at] for at in rng.permutation(len(table.columns))[:4]]
        a, b, c, then = (random_condition(column, rng) for column in columns)
        antecedent = [((a,),), ((a, b),), ((a,), (b, c))][rng.integers(3)]
        rules.append(Rule(antecedent, ((then,),), None))
    return rules
