"""What a project's file would hold although the user has left it out."""

from typing import NamedTuple

import numpy as np

from narm_core.project.bare_table import is_mere_numbering
from narm_core.project.study import Project
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.filtering import passing
from narm_core.table.table import Table


class LeftOut(NamedTuple):
    columns: list[str]
    rows: int
    tables: list[str]
    """Those that columns are looked up in, or that only earlier runs and comparisons rest on."""
    values: list[str]
    """The columns of which values were recoded, or taken as missing."""


def left_out(project: Project) -> LeftOut | None:
    datasets = [study.dataset for study in project.studies]
    columns = [dataset.shown_name(key) for dataset in datasets for key in _unseen(dataset)]
    rows = sum(map(_hidden_rows, datasets))
    mined = {table for dataset in datasets for table in _stacked(dataset)}
    parts = [part for dataset in project.datasets for part in (dataset, *dataset.others)]
    tables = list(dict.fromkeys(part.name for part in parts if part.source not in mined))
    values = [dataset.shown_name(key) for dataset in datasets for key in _replaced(dataset)]
    found = LeftOut(columns, rows, tables, [name for name in values if name not in columns])
    return found if any(found) else None


def _unseen(dataset: Dataset) -> list[str]:
    """The unticked columns, and those that grouping dropped without using them."""
    used = {key for step in dataset.edits.steps for key in step.uses}
    keys = [*dataset.edits.left_out, *(key for key in dataset.used_up if key not in used)]
    return [key for key in dict.fromkeys(keys) if not is_mere_numbering(dataset, key)]


def _hidden_rows(dataset: Dataset) -> int:
    """With those that were filtered before rows were grouped."""
    stages: dict[int, np.ndarray] = {}
    for kept in dataset.edits.filters:
        passes = passing(dataset.column(kept.column), kept)
        stages[len(passes)] = stages.get(len(passes), True) & passes
    return sum(int(np.count_nonzero(~passes)) for passes in stages.values())


def _stacked(dataset: Dataset) -> list[Table]:
    return [dataset.source, *(dataset.other(name).source for name in dataset.edits.stacked)]


def _replaced(dataset: Dataset) -> list[str]:
    edits, words = dataset.edits, set(dataset.options.missing)
    blanked = (c.name for c in dataset.source.columns if not words.isdisjoint(c.blank_words))
    return list(dict.fromkeys([*edits.recodes, *edits.missing, *blanked]))
