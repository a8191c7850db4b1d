"""The edits that answer a notice on how cells were read. Each takes a column's key."""

from collections.abc import Iterable
from dataclasses import replace

from msgspec import structs

from narm_core.table.column_reading import Way
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.editing import changed, with_recoding
from narm_core.table.recipe.replay import with_fitting_edits
from narm_core.table.rereading import read_anew


def with_values_back(dataset: Dataset, keys: Iterable[str]) -> Dataset:
    """Missing codes and words such as `NA` are no longer emptied."""
    return changed(dataset, restored=tuple(dict.fromkeys([*dataset.edits.restored, *keys])))


def with_zeros(dataset: Dataset, key: str, words: Iterable[str]) -> Dataset:
    return with_recoding(
        dataset, key, dataset.edits.recodes.get(key, {}) | dict.fromkeys(words, "0")
    )


def with_way(dataset: Dataset, key: str, way: Way) -> Dataset:
    """As if the file had been opened with `--read-as`."""

    def anew(file: Dataset) -> Dataset:
        read_as = tuple((dict(file.options.read_as) | {key: way}).items())
        options = structs.replace(file.options, read_as=read_as)
        return replace(file, source=read_anew(file.source, options), options=options)

    others = tuple(anew(file) if key in file.source.by_name else file for file in dataset.others)
    return with_fitting_edits(replace(anew(dataset), others=others), dataset.edits)
