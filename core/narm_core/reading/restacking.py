"""Keeps the files of a stack read alike."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from narm_core.reading.opening import open_dataset
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.replay import for_other_files, with_fitting_edits
from narm_core.table.rereading import readings_of


def with_stack_read_anew(dataset: Dataset) -> Dataset:
    """After the first file's reading options have changed. Raises InputError."""
    options = for_other_files(dataset.options)
    like_first = structs.replace(options, columns=readings_of(dataset.source))
    others = tuple(
        replace(open_dataset(Path(other.path), like_first), name=other.name)
        if other.name in dataset.edits.stacked
        and structs.replace(other.options, columns=options.columns) != options
        else other
        for other in dataset.others
    )
    if others == dataset.others:
        return dataset
    return with_fitting_edits(replace(dataset, others=others), dataset.edits)
