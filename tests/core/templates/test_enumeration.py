import tracemalloc
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import Item
from narm_core.reading.frames import from_frame
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.table.table import Column, Table
from narm_core.templates.enumeration import MAX_TEMPLATES, count_templates, templates
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import Scheme, explaining
from narm_core.templates.space import build_space
from tests.core.templates.schemes import random_scheme, random_table
from tests.support import shared, table_of


def settings(support=0.1, fewest=1, most=3):
    return Settings(min_support=support, min_numeric=fewest, max_numeric=most)


def naive_options(column, entry):
    """What a column may add to a template: (part, rows or None, on the left), or nothing."""
    if column.labels:
        parts = [
            (Item(column.name, label), column.values == code, entry.placement_of(label))
            for code, label in enumerate(column.labels)
        ]
    elif entry.fixed:
        low = -np.inf if entry.fixed.low is None else entry.fixed.low
        high = np.inf if entry.fixed.high is None else entry.fixed.high
        parts = [(entry.fixed, (column.values >= low) & (column.values <= high), entry.placement)]
    else:
        parts = [(column.name, None, entry.placement)]
    parts = [part for part in parts if part[2].position != "nowhere"]
    required = [part for part in parts if part[2].required]
    options = [
        (part, rows, side == "left")
        for part, rows, placement in required or parts
        for side in ("left", "right")
        if placement.position in ("both", side)
    ]
    return options, bool(required)


def naive_templates(table, scheme, support, fewest, most):
    columns = [naive_options(column, scheme.column(column.name)) for column in table.columns]
    required = {place for place, (_, needed) in enumerate(columns) if needed}
    found = set()
    for size in range(2, len(columns) + 1):
        for places in combinations(range(len(columns)), size):
            options = [columns[place][0] for place in places]
            items = sum(bool(choices) and choices[0][1] is not None for choices in options)
            if not required <= set(places) or items > 3 or not fewest <= size - items <= most:
                continue
            for chosen in product(*options):
                left = sum(on_left for _, _, on_left in chosen)
                if not 0 < left <= (scheme.max_left or 99):
                    continue
                if not 0 < size - left <= (scheme.max_right or 99):
                    continue
                masks = [rows for _, rows, _ in chosen if rows is not None]
                if masks and np.all(masks, axis=0).sum() < max(1, round(support * table.rows)):
                    continue
                found.add(
                    tuple(
                        tuple(p for p, r, s in chosen if s == side and (r is None) == numeric)
                        for side in (True, False)
                        for numeric in (False, True)
                    )
                )
    return found


@pytest.mark.parametrize("seed", range(60))
def test_enumeration_and_count_equal_a_naive_enumeration(seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng)
    scheme = random_scheme(rng, table)
    support, fewest = [0, 0.025, 0.1, 0.25][seed % 4], int(rng.integers(0, 2))
    limits = support, fewest, fewest + int(rng.integers(0, 3))
    space = build_space(table, scheme)
    listed = list(templates(space, settings(*limits)))
    assert set(listed) == naive_templates(table, scheme, *limits)
    assert count_templates(space, settings(*limits)) == len(listed) == len(set(listed))


def numeric_table(columns, rows=30):
    rng = np.random.default_rng(0)
    numbers = [Column(f"x{i}", "numeric", rng.random(rows)) for i in range(columns)]
    return Table((*numbers, *table_of(kind=["a", "b", "c"] * (rows // 3)).columns))


def test_four_numeric_columns_and_three_classes_as_in_iris_give_336():
    space = build_space(numeric_table(4), Scheme())
    assert count_templates(space, settings()) == len(list(templates(space, settings()))) == 336


@pytest.mark.parametrize(("columns", "expected"), [(20, 1350), (36, 7806)])
def test_numeric_columns_against_one_value(columns, expected):
    table = numeric_table(columns)
    space = build_space(table, scheme_from_items(table, [], ["kind=a"]))
    assert count_templates(space, settings()) == expected
    assert len(set(templates(space, settings()))) == expected


def test_a_set_exactly_on_the_minimum_support_is_kept():
    table = table_of(a=["y"] * 7 + ["n"] * 18, b=["y"] * 7 + ["n"] * 18)
    space = build_space(table, Scheme())
    assert count_templates(space, settings(0.28, 0)) == 4
    assert count_templates(space, settings(0.29, 0)) == 2


@pytest.mark.parametrize("most", [3, 2000, None])
def test_counting_2000_numeric_columns_ends_at_the_limit(most):
    space = build_space(numeric_table(1999), Scheme())
    assert count_templates(space, settings(most=most)) == MAX_TEMPLATES + 1


def categorical(name, codes):
    return Column(
        name, "categorical", codes.astype(np.int32), tuple(map(str, range(max(codes) + 1)))
    )


def identical_columns(count):
    return Table(tuple(categorical(f"c{i}", np.arange(40) % 2) for i in range(count)))


def test_identical_columns_are_counted_exactly_until_they_pass_the_limit():
    pairs, triples = 190, 1140
    few, many = (build_space(identical_columns(count), Scheme()) for count in (20, 2000))
    assert count_templates(few, settings(fewest=0)) == 2 * (pairs * 2 + triples * 6)
    assert count_templates(many, settings(fewest=0)) == MAX_TEMPLATES + 1


def test_item_sets_that_can_give_no_template_are_not_searched():
    table = Table((*identical_columns(1999).columns, categorical("id", np.arange(40))))
    assert count_templates(build_space(table, explaining("id")), settings(fewest=0)) == 0


def test_columns_of_many_values_take_little_memory_at_support_0():
    codes = np.arange(200_000) % 2000
    table = Table((categorical("a", codes), categorical("b", (codes + 1) % 2000)))
    space = build_space(table, Scheme())
    tracemalloc.start()
    count = count_templates(space, settings(0, 0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < 30e6


def test_ames_housing_is_counted_for_one_conclusion_and_refused_for_all():
    table = from_frame(pd.read_csv(shared("data/real/AmesHousing.csv")))
    assert count_templates(build_space(table, Scheme()), settings()) == MAX_TEMPLATES + 1
    space = build_space(table, explaining("SalePrice"))
    listed = sum(1 for _ in templates(space, settings(most=1)))
    assert count_templates(space, settings(most=1)) == listed > 10_000


def test_a_stop_ends_the_count_and_the_listing():
    stop = Stop()
    stop.request()
    space = build_space(identical_columns(20), Scheme())
    assert count_templates(space, settings(fewest=0), stop) == 0
    assert not list(templates(space, settings(fewest=0), stop))
