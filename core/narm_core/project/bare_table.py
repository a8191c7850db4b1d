"""A table built anew from some of its prepared columns, with nothing but their cells."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from msgspec import structs

from narm_core.arrays import Floats
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import Design, DesignChoice
from narm_core.table.items import ItemColumn, item_column
from narm_core.table.options import Edits
from narm_core.table.recipe.preparing import free_name
from narm_core.table.table import MISSING_CODE, Column, Table

_UNIT, _TIME = "unit number", "place in time"
_OTHER_TEXT = "(other text)"


def bare_dataset(
    dataset: Dataset, columns: Iterable[Column], masked: Collection[str] = ()
) -> tuple[Dataset, dict[str, str]]:
    """With no recipe and no path, yet judged as before; and the new names of the numberings.

    A unit or a time whose cells are not among the columns stays as a mere numbering, left out.
    """
    given, design = {column.name: column for column in columns}, dataset.design
    made, numbered = [bare(column, given) for column in given.values()], {}
    for column, numbers, title in zip(
        (design.unit, design.time), numberings(design), (_UNIT, _TIME), strict=True
    ):
        if column is not None and (column.name not in given or column.name in masked):
            numbered[column.name] = name = free_name(title, given)
            made.append(Column(name, "numeric", numbers))
    edits = Edits(left_out=tuple(numbered.values()), design=design_choice(design, numbered))
    return Dataset(dataset.name, Table(tuple(made)), edits=edits, credit=dataset.credit), numbered


def design_choice(design: Design, numbered: Mapping[str, str]) -> DesignChoice:
    choice = design.choice if design.originals is None else DesignChoice()
    unit, time = (name and numbered.get(name, name) for name in (choice.unit, choice.time))
    return structs.replace(choice, unit=unit, time=time)


def numberings(design: Design) -> tuple[Floats, Floats]:
    """Each row's unit and place in time, from 1. Empty where the design has none.

    Units go by first appearance: the order of the values would give away a name's place in the
    alphabet.
    """
    units: Floats = np.empty(0)
    times: Floats = np.empty(0)
    if design.unit is not None:
        _, first, inverse = np.unique(design.unit_of_row, return_index=True, return_inverse=True)
        units = np.argsort(np.argsort(first))[inverse].astype(np.float64) + 1
    if design.time is not None:
        places = np.unique(design.time_of_row, return_inverse=True)[1] + 1.0
        times = np.where(design.time.known, places, np.nan)
    return units, times


def is_mere_numbering(dataset: Dataset, key: str) -> bool:
    """Whether it is a column that `bare_dataset` made, which gives nothing away."""
    choice = dataset.edits.design
    if not key.startswith((_UNIT, _TIME)) or key not in (choice.unit, choice.time):
        return False
    numbers = numberings(dataset.preparation.design)[key != choice.unit]
    return np.array_equal(dataset.column(key).values, numbers, equal_nan=True)


def bare(column: Column, others: Collection[str]) -> Column:
    """With no stray word and no unused label, and tied to none but `others`."""
    tied = frozenset(name for name in column.tied if name in others)
    if isinstance(column, ItemColumn):
        return item_column(column.name, column.holders, column.rows, column.title, tied)
    values, labels = column.values, column.labels
    if not (column.is_ordered or column.is_tick):
        used = column.label_counts > 0
        values = np.append(np.cumsum(used) - 1, MISSING_CODE).astype(np.int32)[values]
        labels = tuple(label for label, is_used in zip(labels, used, strict=True) if is_used)
    return Column(
        column.name,
        column.type,
        values,
        labels,
        title=column.title,
        is_tick=column.is_tick,
        is_clock=column.is_clock,
        duration=column.duration,
        offsets=column.offsets,
        tied=tied,
    )


def masked_text(column: Column, named: Collection[str]) -> Column:
    """Of free text, a rule needs only which cells are filled, and the words that it names."""
    labels = (*(label for label in column.labels if label in named), free_name(_OTHER_TEXT, named))
    code_of = {label: code for code, label in enumerate(labels)}
    codes = [code_of.get(label, len(labels) - 1) for label in column.labels]
    values = np.array([*codes, MISSING_CODE], np.int32)[column.values]
    return Column(column.name, column.type, values, labels, title=column.title)


def same_cells(one: Column, other: Column) -> bool:
    if one.type != other.type:
        return False
    if isinstance(one, ItemColumn) and isinstance(other, ItemColumn):
        return one.rows == other.rows and np.array_equal(one.holders, other.holders)
    if one.is_ordered:
        return np.array_equal(one.values, other.values, equal_nan=True)
    codes = np.array([*(other.code_of.get(label, -2) for label in one.labels), MISSING_CODE])
    in_order = one.type != "ordinal" or bool((np.diff(codes[codes >= 0]) > 0).all())
    return in_order and np.array_equal(codes[one.values], other.values)
