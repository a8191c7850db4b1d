"""A recipe as command-line options, and back. Columns go by their keys."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Annotated, Any, TypeAlias, get_args

from msgspec import structs

from narm_core.declaring import Argument, Option, arguments, as_words, declared, items_of
from narm_core.errors import InputError, suggest
from narm_core.table.arguments import split_assignment
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.filter_values import RANGE, typed_filters, with_picked_as_typed
from narm_core.table.options import Edits, RowFilter
from narm_core.table.recipe.editing import unchecked, with_edits
from narm_core.table.recipe.looking_up import check_match, guessed_keys
from narm_core.table.recipe.parts import overlaid
from narm_core.table.recipe.preparing import keyed_formula, look_up_step, with_other
from narm_core.table.recipe.reshaping import DEFAULT_OCCASION, Names, group_step, unpivot_step
from narm_core.table.recipe.steps import Compute, Group, LookUp, Split, Step, Unpivot
from narm_core.table.table import COLUMN_TYPES, ColumnType, Table
from narm_core.table.ticks import list_items
from narm_core.table.words import tidy

_BECOMES = "=>"


@dataclass(frozen=True)
class ComputeOption:
    text: Annotated[
        str,
        Option(
            "NAME=FORMULA", 'Add a column: "bmi=[kg] / [m]^2", "later=next([rain])".', "compute"
        ),
    ]


@dataclass(frozen=True)
class SplitOption:
    column: Annotated[
        str, Option("COLUMN", "Turn a column of lists into a tick column for each item.", "split")
    ]


@dataclass(frozen=True)
class LookUpOption:
    file: Annotated[
        Any,
        Option(
            "FILE", "Add the columns of another table, from its row with the same key.", "look_up"
        ),
    ]
    """A path or a DataFrame as given, and a Dataset once that is read."""
    by: Annotated[
        Sequence[str], Option("COLUMN[=ITS_COLUMN]", "After --look-up: a column of the key.")
    ] = ()
    take: Annotated[
        Sequence[str],
        Option("ITS_COLUMN[=NAME]", "After --look-up: a column to add; by default, all."),
    ] = ()
    look_up_with: Annotated[
        Sequence[str],
        Option("OPTION=VALUE", "After --look-up: how to read that file, such as sheet=2."),
    ] = ()


@dataclass(frozen=True)
class GroupOption:
    group_by: Annotated[
        Sequence[str], Option("COLUMN", "Make one row for each order, customer or day.")
    ]
    items: Annotated[
        Sequence[str], Option("COLUMN", "After --group-by: a yes/no column for each of its values.")
    ] = ()
    per_group: Annotated[
        Sequence[str],
        Option("NAME=FORMULA", 'After --group-by: a summary, such as "total=sum([price])".'),
    ] = ()


@dataclass(frozen=True)
class UnpivotOption:
    unpivot: Annotated[
        Sequence[str],
        Option(
            "NAME=COLUMNS",
            'Turn a column for each year or visit into rows: "gdp=1990..2020", "bp=bp_*".',
        ),
    ]
    occasion: Annotated[
        str | None, Option("NAME", "After --unpivot: the new column for the year or visit.")
    ] = None


StepOption: TypeAlias = ComputeOption | SplitOption | LookUpOption | GroupOption | UnpivotOption
"""The first option of such a class starts a step, and its others add to that step."""
STEP_OPTIONS: tuple[type, ...] = get_args(StepOption)


@dataclass(frozen=True)
class RecipeOptions:
    """As typed."""

    restore: Annotated[
        Sequence[str], Option("COLUMN", "Keep the numbers that were taken for missing codes.")
    ] = ()
    recode: Annotated[
        Sequence[str],
        Option("COLUMN=OLD=>NEW", "Merge, rename or label a value, or give a word its number."),
    ] = ()
    type: Annotated[
        Sequence[str],
        Option("COLUMN=TYPE", f"Change a column's type to one of: {', '.join(COLUMN_TYPES)}."),
    ] = ()
    order: Annotated[
        Sequence[str],
        Option("COLUMN=VALUE", "Make a column ordinal: each of its values, from low to high."),
    ] = ()
    missing_in: Annotated[
        Sequence[str], Option("COLUMN=TOKEN", "Treat a value as missing in one column.")
    ] = ()
    leave_out: Annotated[Sequence[str], Option("COLUMN", "Do not mine a column.")] = ()
    filter: Annotated[
        Sequence[str],
        Option("COLUMN=VALUES", "Keep the rows with a value (sex=F) or in a range (age=18..64)."),
    ] = ()
    file_column: Annotated[str, Option("NAME", "Add a column with each row's file.")] = ""
    count: Annotated[str | None, Option("COLUMN", "Each row stands for that many rows.")] = None
    rename: Annotated[
        Sequence[str],
        Option("COLUMN=NAME", "Rename a column; the other options here use its first name."),
    ] = ()
    steps: Sequence[StepOption] = ()
    design: DesignChoice = field(default_factory=DesignChoice)


def table_arguments(dataset: Dataset, *, with_folder: bool = True) -> list[str]:
    """The files and options that repeat a table's reading and its recipe."""
    files = [dataset, *map(dataset.other, dataset.edits.stacked)]
    pairs = (*arguments(dataset.options), *recipe_arguments(as_options(dataset, with_folder)))
    return [*(_file(each, with_folder) for each in files), *as_words(pairs)]


def recipe_arguments(options: RecipeOptions) -> Iterator[Argument]:
    for step in options.steps:
        for each in declared(type(step)):
            yield from ((each.flag, each.text(value)) for value in each.values(step))
    yield from arguments(options)
    yield from arguments(options.design)


def _file(dataset: Dataset, with_folder: bool) -> str:
    file = dataset.path or f"{dataset.name}.csv"
    return file if with_folder else PurePath(file).name


def as_options(dataset: Dataset, with_folder: bool = True) -> RecipeOptions:
    """The reverse of `with_options`."""
    edits, filters = dataset.edits, dict[str, list[str]]()
    for kept in edits.filters:
        column = dataset.column(kept.column)
        bounds = ("" if b is None else column.format(b) for b in (kept.low, kept.high))
        filters.setdefault(column.name, []).extend(kept.values or [RANGE.join(bounds)])
    return RecipeOptions(
        restore=edits.restored,
        recode=items_of(edits.recodes),
        type=items_of(edits.types),
        order=items_of(edits.orders),
        missing_in=items_of(edits.missing),
        leave_out=edits.left_out,
        filter=items_of(filters),
        file_column=edits.file_column,
        count=edits.count,
        rename=items_of(edits.names),
        steps=[_step_option(dataset, step, with_folder) for step in edits.steps],
        design=edits.design,
    )


def _step_option(dataset: Dataset, step: Step, with_folder: bool) -> StepOption:
    if isinstance(step, Compute):
        return ComputeOption(_assignment(step))
    if isinstance(step, Group):
        # Without any detail, a further --group-by would add to this step.
        is_bare = not step.summaries and step != dataset.edits.steps[-1]
        items = step.items or [""] * is_bare
        return GroupOption(step.by, items, list(map(_assignment, step.summaries)))
    if isinstance(step, Unpivot):
        columns = [f"{new}={key}" for new, old in step.measures for key in old if key]
        return UnpivotOption(columns, step.occasion)
    if isinstance(step, Split):
        return SplitOption(step.column)
    other = dataset.other(step.table)
    by, take = (
        [a if a == b else f"{a}={b}" for a, b in pairs] for pairs in (step.by, step.columns)
    )
    reading = [f"{flag.removeprefix('--')}={value}" for flag, value in arguments(other.options)]
    return LookUpOption(_file(other, with_folder), by, take, reading)


def _assignment(step: Compute) -> str:
    return f"{step.column}={' '.join(step.formula.splitlines())}"


def with_file_options(dataset: Dataset, options: RecipeOptions) -> Dataset:
    """With only the options that adjust the columns it has now."""
    edits = _adjustments(options, dataset.full.by_name, strict=False)
    return unchecked(dataset, overlaid(dataset.edits, edits))


def with_options(dataset: Dataset, options: RecipeOptions) -> Dataset:
    """They hold over the recipe that it has. Raises InputError."""
    dataset = with_picked_as_typed(dataset, options.filter)
    earlier, steps, second = dataset, list[Step](), Names()
    keys, used_up = list(dataset.preparation.columns), set(dataset.used_up)

    def so_far(*coming: str, strict: bool = False) -> Edits:
        edits = _adjustments(options, [*keys, *coming], strict)
        edits = structs.replace(edits, steps=tuple(steps), names=second | edits.names)
        return overlaid(earlier.edits, edits)

    for given in options.steps:
        step: Step
        if isinstance(given, ComputeOption):
            step = _compute(given.text, [k for k in keys if k not in used_up], so_far().names)
        elif isinstance(given, SplitOption):
            lists = unchecked(dataset, so_far()).full.column(given.column)
            step = Split(given.column, tuple(list_items(lists)))
        elif isinstance(given, LookUpOption):
            dataset, name = with_other(dataset, given.file)
            step = _look_up(dataset, so_far(), name, given, keys)
        else:
            step, names = _reshape(given, lambda *new: unchecked(dataset, so_far(*new)))  # noqa: B023
            second |= names
            options = _for_second_columns(options, names)
        if step.makes and any(step.makes == other.makes for other in steps):
            raise InputError(f'Two options make a column "{step.makes[0]}". Give them two names.')
        steps.append(step)
        if isinstance(step, Group | Unpivot):
            dataset = unchecked(dataset, so_far())
            keys, used_up = list(dataset.preparation.columns), set(dataset.used_up)
        else:
            keys += step.makes
    edits = so_far(strict=True)

    def key_of(name: str | None) -> str | None:
        by_shown = {shown: key for key, shown in edits.names.items()}
        return name if name is None or name in set(keys) - used_up else by_shown.get(name, name)

    design = options.design
    design = structs.replace(design, unit=key_of(design.unit), time=key_of(design.time))
    edits = overlaid(edits, Edits(count=key_of(options.count), design=design))
    dataset = unchecked(dataset, edits)
    for step, match in dataset.preparation.matches.items():
        if step in steps:
            check_match(match, step.table)
    # What a filter means depends on its column's type, so filters come last.
    filters = Edits(
        filters=_filters(Table(tuple(dataset.preparation.columns.values())), options.filter)
    )
    return with_edits(dataset, overlaid(edits, filters), known_doubts=earlier.doubts)


def _adjustments(options: RecipeOptions, keys: Collection[str], strict: bool) -> Edits:
    """Unless `strict`, an option for a column that is still to come is passed over."""

    def assigned(option: str, texts: Sequence[str]) -> dict[str, list[str]]:
        values: dict[str, list[str]] = {}
        for text in texts:
            if strict or any(text.startswith(f"{key}=") for key in keys):
                key, value = split_assignment(keys, option, text)
                values.setdefault(key, []).append(value)
        return values

    recodes = assigned("--recode", options.recode)
    return Edits(
        types={key: _type(given[-1]) for key, given in assigned("--type", options.type).items()},
        missing={k: tuple(v) for k, v in assigned("--missing-in", options.missing_in).items()},
        left_out=tuple(key for key in options.leave_out if strict or key in keys),
        names={key: given[-1] for key, given in assigned("--rename", options.rename).items()},
        restored=tuple(key for key in options.restore if strict or key in keys),
        recodes={key: dict(map(_old_and_new, given)) for key, given in recodes.items()},
        orders={key: tuple(given) for key, given in assigned("--order", options.order).items()},
    )


def _type(text: str) -> ColumnType:
    if text not in COLUMN_TYPES:
        raise InputError(f'--type: "{text}" is no type. {suggest(text, COLUMN_TYPES)}')
    return text


def _old_and_new(text: str) -> tuple[str, str]:
    old, sign, new = text.rpartition(_BECOMES)
    if not sign:
        raise InputError(f'--recode takes COLUMN=OLD{_BECOMES}NEW, but "{text}" has no {_BECOMES}.')
    return tidy(old), tidy(new)


def _name_and_formula(text: str, example: str) -> tuple[str, str]:
    name, sign, formula = text.partition("=")
    name = name.strip()
    if name.startswith("[") and name.endswith("]"):
        name = name[1:-1]
    if not (sign and name):
        raise InputError(
            f'A computed column is NAME=FORMULA, such as "{example}", but "{text}" has no '
            f"{'name' if sign else 'equals sign'}."
        )
    return name, formula


def _compute(text: str, keys: Sequence[str], names: dict[str, str]) -> Compute:
    name, formula = _name_and_formula(text, "bmi=[kg] / [m]^2")
    usable = {shown: key for key, shown in names.items()} | {key: key for key in keys}
    return Compute(name, keyed_formula(formula, usable, name))


def _reshape(
    given: GroupOption | UnpivotOption, so_far: Callable[..., Dataset]
) -> tuple[Step, Names]:
    """`so_far` gives the table before the step, knowing of the keys that are to come."""
    if isinstance(given, GroupOption):
        summaries = [_name_and_formula(text, "total=sum([price])") for text in given.per_group]
        dataset = so_far(*(name for name, _ in summaries))
        return group_step(dataset, given.group_by, list(filter(None, given.items)), summaries)
    dataset, measures = so_far(), dict[str, list[str]]()
    for text in given.unpivot:
        name, sign, columns = text.partition("=")
        if not sign:
            raise InputError(
                f'--unpivot takes NAME=COLUMNS, as in "gdp=1990..2020" or "bp=bp_*", not "{text}".'
            )
        measures.setdefault(name, []).extend(_columns_meant(columns, dataset.full))
    return unpivot_step(dataset, measures, given.occasion or DEFAULT_OCCASION)


def _columns_meant(text: str, table: Table) -> list[str]:
    """A name, FIRST..LAST in the table's order, a pattern with *, or several with commas."""
    keys = list(table.by_name)
    if text in keys:
        return [text]
    if "," in text:
        return [key for part in text.split(",") for key in _columns_meant(part.strip(), table)]
    if RANGE in text:
        ends = sorted(keys.index(table.column(end.strip()).name) for end in text.split(RANGE, 1))
        return keys[ends[0] : ends[1] + 1]
    pattern = text.replace("[", "[[]")
    return [key for key in keys if fnmatchcase(key, pattern)] or [table.column(text).name]


def _for_second_columns(options: RecipeOptions, names: Names) -> RecipeOptions:
    """A summary can have the name of the column that it uses up, as in "qty=sum([qty])"."""
    for name in names.values():
        if any(text.startswith(f"{name}=") for text in options.filter):
            raise InputError(
                f'--filter: "{name}" could be the old column or the new one. '
                "Give the new one another name."
            )
    keys = {name: key for key, name in names.items()}
    rename = [
        next((key + text[len(n) :] for n, key in keys.items() if text.startswith(f"{n}=")), text)
        for text in options.rename
    ]
    return replace(options, leave_out=[keys.get(n, n) for n in options.leave_out], rename=rename)


def _look_up(
    dataset: Dataset, edits: Edits, name: str, given: LookUpOption, keys: Sequence[str]
) -> LookUp:
    theirs = given.file.source
    by = [_pair(keys, "--by", text) for text in given.by]
    by = by or guessed_keys(unchecked(dataset, edits).full, theirs)
    if not by:
        raise InputError(
            f'"{name}" shares no column name with the table. Name the key: --by COLUMN=ITS_COLUMN.'
        )
    taken = [_pair(theirs.by_name, "--take", text) for text in given.take]
    step = look_up_step(name, given.file, by, [column for column, _ in taken] or None, keys)
    chosen = {column: key for column, key in taken if column != key}
    return structs.replace(step, columns=tuple((c, chosen.get(c, key)) for c, key in step.columns))


def _pair(names: Collection[str], option: str, text: str) -> tuple[str, str]:
    """NAME=OTHER, or NAME for both."""
    return split_assignment(
        names, option, text if "=" in text and text not in names else f"{text}={text}"
    )


def _filters(table: Table, texts: Sequence[str]) -> tuple[RowFilter, ...]:
    """COLUMN=LOW..HIGH for numbers and dates; COLUMN=VALUE, once for each value, for the rest."""
    wanted_in: dict[str, list[str]] = {}
    for text in texts:
        name, wanted = split_assignment(table.by_name, "--filter", text)
        wanted_in.setdefault(name, []).append(wanted)
    return tuple(f for n, some in wanted_in.items() for f in typed_filters(table.column(n), some))
