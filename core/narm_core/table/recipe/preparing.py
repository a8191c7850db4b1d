"""The edits that add a step to the recipe of an open table, or take one out."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from narm_core.errors import InputError, suggest
from narm_core.table.dataset import Dataset
from narm_core.table.formulas.syntax import FormulaError, with_columns_renamed
from narm_core.table.options import Edits
from narm_core.table.recipe.editing import changed, keeping_filter, with_edits, with_entry
from narm_core.table.recipe.looking_up import check_match
from narm_core.table.recipe.parts import without
from narm_core.table.recipe.steps import Compute, Group, LookUp, Split, Step
from narm_core.table.ticks import list_items
from narm_core.table.words import loosely


def with_computed(dataset: Dataset, name: str, formula: str, key: str = "") -> Dataset:
    """`formula` names the columns as they are shown. With a `key`, that column is defined anew.

    A FormulaError about it points into the text as it was given.
    """
    edits, name = dataset.edits, name.strip()
    keyed = keyed_formula(formula, usable_in_formula(dataset, key), name)
    # On the command line, the key ends at the first equals sign.
    step = Compute(
        key or free_name(re.sub(r"^\[|=", "_", name), dataset.preparation.columns), keyed
    )
    steps = [step if other.makes == step.makes else other for other in edits.steps]
    try:
        return changed(
            dataset,
            steps=tuple(steps if key else [*steps, step]),
            names=with_entry(edits.names, step.column, name, step.column),
        )
    except FormulaError as error:
        raise (error.in_text(formula, name) if error.formula == keyed else error) from None


def keyed_formula(formula: str, usable: Mapping[str, str], column: str) -> str:
    """With the keys of `usable` for its names, which may be typed in any letter case."""

    def key_of(name: str) -> str:
        if name in usable:
            return usable[name]
        alike = {key for known, key in usable.items() if loosely(known) == loosely(name)}
        if len(alike) != 1:
            raise InputError(f'There is no column "{name}" to use here. {suggest(name, usable)}')
        return alike.pop()

    try:
        return with_columns_renamed(formula, key_of)
    except FormulaError as error:
        raise FormulaError(error.cause, formula, error.start, error.end, column) from None


def usable_in_formula(dataset: Dataset, key: str = "") -> dict[str, str]:
    """The keys, by shown name, of the columns that come before this one."""
    stages = (stage for step, stage in dataset.preparation.stage_of.items() if key in step.makes)
    keys = list(next(stages, dataset.preparation.stage).columns)
    return {dataset.shown_name(k): k for k in (keys[: keys.index(key)] if key else keys)}


def formula_of(dataset: Dataset, key: str) -> str:
    """With the columns' present names; empty for a column that is not computed."""
    for step in dataset.edits.steps:
        if isinstance(step, Compute) and step.column == key:
            return with_columns_renamed(step.formula, dataset.shown_name)
    return ""


def with_split(dataset: Dataset, name: str) -> Dataset:
    """A column of lists becomes a tick column for each item."""
    step = Split(name, tuple(list_items(dataset.full.column(name))))
    return changed(dataset, steps=(*dataset.edits.steps, step))


def with_stacked(dataset: Dataset, files: Sequence[Dataset], file_column: str = "") -> Dataset:
    edited = with_files_below(dataset, files, file_column)
    return with_edits(edited, edited.edits, dataset.doubts)


def with_files_below(dataset: Dataset, files: Sequence[Dataset], file_column: str = "") -> Dataset:
    """Not yet checked. `file_column` names a new column that says which file each row is from."""
    stacked = dataset.edits.stacked
    for file in files:
        dataset, name = with_other(dataset, file)
        stacked += (name,)
    named = file_column or dataset.edits.file_column
    return replace(
        dataset, edits=structs.replace(dataset.edits, stacked=stacked, file_column=named)
    )


def with_look_up(
    dataset: Dataset,
    file: Dataset,
    by: Sequence[tuple[str, str]],
    columns: Sequence[str] | None = None,
) -> Dataset:
    """`by` pairs our keys with the file's columns. By default, it fetches all the others."""
    dataset, table = with_other(dataset, file)
    step = look_up_step(
        table, file, by, columns, [*dataset.preparation.columns, *dataset.edits.names.values()]
    )
    edited = changed(dataset, steps=(*dataset.edits.steps, step))
    check_match(edited.preparation.matches[step], table)
    return edited


def look_up_step(
    table: str,
    file: Dataset,
    by: Sequence[tuple[str, str]],
    columns: Sequence[str] | None,
    taken: Iterable[str],
) -> LookUp:
    """A column whose name is taken gets the table's name after it."""
    if columns is None:
        columns = [name for name in file.source.by_name if name not in {key for _, key in by}]
    if not columns:
        raise InputError(f'Choose at least one column to take from "{table}".')
    names, fetched = set(taken), []
    for name in columns:
        key = free_name(f"{name} ({table})" if name in names else name, names)
        names.add(key)
        fetched.append((name, key))
    return LookUp(table, tuple(by), tuple(fetched))


def with_other(dataset: Dataset, file: Dataset) -> tuple[Dataset, str]:
    """With a file at hand for a step, and the name by which the step can ask for it."""
    name = free_name(file.name, [dataset.name, *(other.name for other in dataset.others)])
    other = Dataset(name, file.source, file.path, file.options, credit=file.credit)
    other = replace(other, rows_aside=file.rows_aside)
    return replace(dataset, others=(*dataset.others, other)), name


def without_part(dataset: Dataset, part: Edits) -> Dataset:
    """Takes one of `parts_of` the recipe out, unless the rest needs a column that it adds."""
    made = [key for step in part.steps for key in dataset.preparation.made[step]]
    rest = without(dataset.edits, part, made)
    for key in made:
        if need := _need_of(dataset, rest, key):
            raise InputError(f'Column "{dataset.shown_name(key)}" {need}. Change that first.')
    for key in (*part.types, *part.recodes, *part.orders):
        return keeping_filter(dataset, key, **structs.asdict(rest))
    return with_edits(dataset, rest)


def _need_of(dataset: Dataset, edits: Edits, key: str) -> str:
    user: Step | None = next((step for step in edits.steps if key in step.uses), None)
    if user is not None:
        if isinstance(user, Group):
            return "is needed to group the rows"
        return f'is needed for "{dataset.shown_name(user.makes[0])}"'
    if any(row_filter.column == key for row_filter in edits.filters):
        return "filters the rows"
    return (
        "says what a row is" if key in (edits.count, edits.design.unit, edits.design.time) else ""
    )


def free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(free for free in (name, *numbered) if free not in taken)
