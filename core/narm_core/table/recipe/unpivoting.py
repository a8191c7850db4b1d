"""One row for each year or visit, in place of a column for each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.table.conversion import converted
from narm_core.table.design.identifiers import may_be_serial
from narm_core.table.limits import check_size
from narm_core.table.options import ReadOptions
from narm_core.table.parsing.dates import looks_like_date
from narm_core.table.parsing.numerals import PLAIN
from narm_core.table.recipe.stacking import Stack, stacked
from narm_core.table.recipe.steps import Unpivot
from narm_core.table.table import Column, Table
from narm_core.table.words import natural, quoted

_TOKEN = re.compile(r"\d+(?:\.\d+)?|[A-Z]?[a-z]+|[^\W\d_]+|.", re.DOTALL)
_BETWEEN = " _.-:/()[]"


def unpivoted(step: Unpivot, wide: Table, rows: Ints, options: ReadOptions) -> Stack:
    """The columns that the step makes of these rows, each row followed by its later occasions."""
    count = len(step.labels)
    if not step.measures or any(len(keys) != count for _, keys in step.measures):
        raise InputError("Choose the columns that are to become rows.")
    check_size(len(rows) * count, len(wide.columns) - len(step.uses) + len(step.makes))
    # Every part has the occasion, so that those with no measure in common can be stacked.
    label = np.zeros(wide.rows, np.int32)
    parts = {}
    for place, word in enumerate(step.labels):
        found = ((new, keys[place]) for new, keys in step.measures)
        columns = [replace(wide.column(old), name=new, title="") for new, old in found if old]
        parts[word] = Table((Column(step.occasion, "categorical", label, ("",)), *columns))
    table = stacked(parts, options).table
    notes = tuple(
        f'The columns that go into "{new}" differ in type. It is {table.column(new).type}.'
        for new, keys in step.measures
        if len({c.type for c in wide.select(filter(None, keys)).columns if c.known.any()}) > 1
    )
    order = (rows[:, None] + np.arange(count) * wide.rows).ravel()
    numbers = [Column(step.unit, "numeric", np.repeat(rows + 1.0, count))] * step.makes_unit
    occasions = _occasions(step, options).take(np.tile(np.arange(count), len(rows)))
    measures = table.select(new for new, _ in step.measures).take(order).columns
    return Stack(Table((*numbers, occasions, *measures)), notes)


def _occasions(step: Unpivot, options: ReadOptions) -> Column:
    """Numbers or dates if all the labels are, so that rules can speak of earlier and later."""
    labels = step.labels
    column = Column(step.occasion, "categorical", np.arange(len(labels), dtype=np.int32), labels)
    if all(map(PLAIN["."].fullmatch, labels)):
        return Column(step.occasion, "numeric", np.array(list(map(float, labels))))
    with suppress(InputError):
        if all(map(looks_like_date, labels)):
            dates = converted(column, "date", options)
            return column if dates.missing else dates
    return column


def _differences(names: Sequence[str]) -> list[str]:
    """What tells the names apart: 1 and 2 of bp_1 and bp_2. Else the names themselves."""
    if all(map(looks_like_date, names)):
        return list(names)
    tokens = [_TOKEN.findall(name) for name in names]
    for _ in range(2):
        while all(tokens) and len({parts[0] for parts in tokens}) == 1:
            tokens = [parts[1:] for parts in tokens]
        tokens = [parts[::-1] for parts in tokens]
    # "1960 [YR1960]" has its year twice.
    rests = [p[0] if p and p[0] == p[-1] else "".join(p).strip(_BETWEEN) for p in tokens]
    return rests if all(rests) and len(set(rests)) == len(names) else list(names)


def aligned(measures: Mapping[str, Sequence[str]]) -> dict[str, dict[str, str]]:
    """For each occasion's label, the name of each measure's column. Raises InputError."""
    found = {}
    for measure, names in measures.items():
        if len(names) < 2:
            raise InputError(f'Choose at least two columns for "{measure}", one for each occasion.')
        found[measure] = _differences(names)
    first, *others = found.values()
    if any(set(first).isdisjoint(labels) for labels in others):
        if any(len(labels) != len(first) for labels in others):
            raise InputError(
                f"The names do not show which columns of {quoted(measures)} belong to one "
                "occasion. Choose as many for each, in the same order."
            )
        found = {measure: [str(place + 1) for place in range(len(first))] for measure in found}
    occasions: dict[str, dict[str, str]] = {
        label: {} for labels in sorted(found.values(), key=len, reverse=True) for label in labels
    }
    for measure, labels in found.items():
        for label, name in zip(labels, measures[measure], strict=True):
            occasions[label][measure] = name
    if all(map(PLAIN["."].fullmatch, occasions)):
        return dict(sorted(occasions.items(), key=lambda entry: natural(entry[0])))
    return occasions


def row_names(columns: Iterable[Column]) -> str | None:
    """The first column that gives every row a name or a serial number of its own."""
    for column in columns:
        is_name = not column.missing and (column.labels or may_be_serial(column))
        if is_name and len(np.unique(column.values)) == len(column.values):
            is_dense = not column.is_ordered or np.ptp(column.values) < 2 * len(column.values)
            if is_dense:
                return column.name
    return None


def families(names: Iterable[str]) -> dict[str, list[str]]:
    """To suggest: the names that differ only in a number, by what they share. Largest first."""
    found = defaultdict(list)
    for name in names:
        if looks_like_date(name):
            found[""].append(name)
        elif numbers := re.findall(r"\d+", name):
            stem = re.sub(rf"(?<!\d){numbers[-1]}(?!\d)", " ", name)
            found[" ".join(stem.split()).strip(_BETWEEN)].append(name)
    largest_first = sorted(found.items(), key=lambda entry: -len(entry[1]))
    return {stem: members for stem, members in largest_first if len(members) > 1}


def likely_measures(names: Iterable[str]) -> list[str]:
    """The names of the largest family, and of those that have the same occasions or fewer."""
    found = list(families(names).values())
    occasions = set(_differences(found[0])) if found else set()
    return [name for family in found if set(_differences(family)) <= occasions for name in family]
