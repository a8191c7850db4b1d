"""The edits that give an open table other rows: grouping them, and turning columns into rows."""

import re
from collections.abc import Mapping, Sequence

from msgspec import structs

from narm_core.errors import InputError
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.formulas.syntax import FormulaError
from narm_core.table.recipe.editing import changed
from narm_core.table.recipe.grouping import constant_columns, groups_of
from narm_core.table.recipe.parts import column_of, parts_of, without
from narm_core.table.recipe.preparing import free_name, keyed_formula
from narm_core.table.recipe.stage import Stage
from narm_core.table.recipe.steps import Compute, Group, Reshape, Unpivot
from narm_core.table.recipe.unpivoting import aligned, row_names

DEFAULT_OCCASION = "occasion"
Names = dict[str, str]
"""The name to show for each new key that is not its name, since a used-up column has that key."""


class _NewKeys:
    """Gives out keys. A step that is changed keeps those that it had."""

    def __init__(self, dataset: Dataset, earlier: Reshape | None) -> None:
        made = dataset.preparation.made[earlier] if earlier else ()
        self._own = {dataset.shown_name(key): key for key in made}
        self._taken = dataset.preparation.columns.keys() - made
        self.names: Names = {}

    def key_for(self, name: str) -> str:
        name = name.strip()
        if not name:
            raise InputError("A column needs a name. Type at least one character.")
        if name in self.names.values():
            raise InputError(f'Two new columns are called "{name}". Give them two names.')
        # On the command line, a key ends at the first equals sign.
        key = self._own.get(name) or free_name(re.sub(r"^\[|=", "_", name), self._taken)
        self._taken.add(key)
        self.names[key] = name
        return key


def stage_for(dataset: Dataset, earlier: Reshape | None) -> Stage:
    """The rows that a new step would work on, or that an `earlier` one does."""
    return dataset.preparation.stage_of[earlier] if earlier else dataset.preparation.stage


def group_step(
    dataset: Dataset,
    by: Sequence[str],
    items: Sequence[str] = (),
    summaries: Sequence[tuple[str, str]] = (),
    earlier: Group | None = None,
) -> tuple[Group, Names]:
    """`summaries` are names and formulas, in which a column goes by its shown name or its key."""
    stage, keys = stage_for(dataset, earlier), _NewKeys(dataset, earlier)
    by, items = tuple(dict.fromkeys(by)), tuple(dict.fromkeys(items))
    if not by:
        raise InputError("Choose a column by which to group the rows.")
    for key in set(by).intersection(items):
        raise InputError(
            f'Column "{dataset.shown_name(key)}" cannot give both the groups and their items. '
            "Choose two columns."
        )
    usable = {key: key for key in stage.columns} | {dataset.shown_name(k): k for k in stage.columns}
    formulas = tuple(
        Compute(keys.key_for(name), keyed_formula(formula, usable, name))
        for name, formula in summaries
    )
    # A summary takes the place of a column of its name.
    new = {dataset.edits.names.get(key, name) for key, name in keys.names.items()}
    others = (
        column
        for key, column in stage.columns.items()
        if key not in (*by, *items) and dataset.shown_name(key) not in new
    )
    kept = constant_columns(others, groups_of(list(map(stage.column, by))))
    return Group(by, kept, items, formulas), _renames(keys.names)


def unpivot_step(
    dataset: Dataset,
    measures: Mapping[str, Sequence[str]],
    occasion: str = DEFAULT_OCCASION,
    earlier: Unpivot | None = None,
) -> tuple[Unpivot, Names]:
    """`measures` has the keys of each new column's old ones, whose names give the occasions."""
    stage, keys = stage_for(dataset, earlier), _NewKeys(dataset, earlier)
    gathered = [stage.column(key).name for old in measures.values() for key in old]
    if not gathered:
        raise InputError("Choose the columns that are to become rows.")
    for key in (key for place, key in enumerate(gathered) if key in gathered[:place]):
        raise InputError(f'Column "{dataset.shown_name(key)}" is chosen twice. Choose it once.')
    key_of = {dataset.shown_name(key): key for key in gathered}
    occasions = aligned({new: list(map(dataset.shown_name, old)) for new, old in measures.items()})
    columns = tuple(
        (keys.key_for(new), tuple(key_of.get(found.get(new, "")) for found in occasions.values()))
        for new in measures
    )
    staying = [column for key, column in stage.columns.items() if key not in gathered]
    which, unit = keys.key_for(occasion), row_names(staying)
    taken = [*(dataset.shown_name(column.name) for column in staying), *keys.names.values()]
    numbers = unit or keys.key_for(free_name("row", [*taken, *stage.columns, *keys.names]))
    return Unpivot(which, tuple(occasions), columns, numbers, not unit), _renames(keys.names)


def _renames(names: Names) -> Names:
    return {key: name for key, name in names.items() if key != name}


def with_grouped(
    dataset: Dataset,
    by: Sequence[str],
    items: Sequence[str] = (),
    summaries: Sequence[tuple[str, str]] = (),
    earlier: Group | None = None,
) -> Dataset:
    """In place of an `earlier` step, if one is given. A FormulaError points into the given text."""
    step, names = group_step(dataset, by, items, summaries, earlier)
    try:
        return _with_step(dataset, step, names, earlier)
    except FormulaError as error:
        for keyed, (name, formula) in zip(step.summaries, summaries, strict=True):
            if error.formula == keyed.formula:
                raise error.in_text(formula, name) from None
        raise


def with_unpivoted(
    dataset: Dataset,
    measures: Mapping[str, Sequence[str]],
    occasion: str = DEFAULT_OCCASION,
    earlier: Unpivot | None = None,
) -> Dataset:
    return _with_step(dataset, *unpivot_step(dataset, measures, occasion, earlier), earlier)


def _with_step(dataset: Dataset, step: Reshape, names: Names, earlier: Reshape | None) -> Dataset:
    edits = dataset.edits
    if earlier is None:
        # That the old rows were independent, or in order, says nothing of the new ones.
        design = edits.design if edits.design.unit or edits.design.time else DesignChoice()
        return changed(
            dataset, steps=(*edits.steps, step), names=edits.names | names, design=design
        )
    gone = set(dataset.preparation.made[earlier]) - set(step.makes)
    if isinstance(step, Group) and isinstance(earlier, Group) and step.items == earlier.items:
        gone &= {summary.column for summary in earlier.summaries}
    for part in parts_of(edits):
        if column_of(part) in gone:
            edits = without(edits, part)
    steps = tuple(step if other == earlier else other for other in edits.steps)
    edits = structs.replace(edits, steps=steps, names=edits.names | names)
    return changed(dataset, **structs.asdict(edits))
