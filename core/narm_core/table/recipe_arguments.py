"""A recipe as command-line options, and back. Columns go by their keys."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from pathlib import PurePath

from msgspec import structs

from narm_core.errors import InputError, suggest
from narm_core.table.arguments import reading_choices, split_assignment
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.editing import unchecked, with_edits
from narm_core.table.formatting import to_seconds
from narm_core.table.options import Edits, RowFilter
from narm_core.table.preparing import keyed_formula, look_up_step, with_other
from narm_core.table.recipe.looking_up import check_match, guessed_keys
from narm_core.table.recipe.parts import overlaid
from narm_core.table.recipe.steps import Compute, LookUp, Split, Step
from narm_core.table.table import COLUMN_TYPES, Column, ColumnType, Table
from narm_core.table.ticks import list_items
from narm_core.table.words import tidy

_RANGE = ".."
_BECOMES = "=>"


@dataclass(frozen=True)
class ComputeOption:
    text: str


@dataclass(frozen=True)
class SplitOption:
    column: str


@dataclass(frozen=True)
class LookUpOption:
    file: Dataset
    by: Sequence[str]
    take: Sequence[str]


@dataclass(frozen=True)
class RecipeOptions:
    """As typed. A field has the name of its option."""

    type: Sequence[str] = ()
    missing_in: Sequence[str] = ()
    restore: Sequence[str] = ()
    recode: Sequence[str] = ()
    order: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    rename: Sequence[str] = ()
    filter: Sequence[str] = ()
    steps: Sequence[ComputeOption | SplitOption | LookUpOption] = ()
    count: str | None = None
    design: DesignChoice = field(default_factory=DesignChoice)


def table_arguments(dataset: Dataset, *, with_folder: bool = True) -> list[str]:
    """The files and options that repeat a table's reading and its recipe."""
    files = [dataset, *map(dataset.other, dataset.edits.stacked)]
    arguments = [_file(each, with_folder) for each in files]
    choices = (*reading_choices(dataset.options), *_recipe_choices(dataset, with_folder))
    for option, value in choices:
        if value is None:
            arguments.append(option)
        else:
            # On its own, a value with a leading dash would be taken for an option.
            arguments += [f"{option}={value}"] if value[:1] in ("-", "") else [option, value]
    return arguments


def _file(dataset: Dataset, with_folder: bool) -> str:
    file = dataset.path or f"{dataset.name}.csv"
    return file if with_folder else PurePath(file).name


def _recipe_choices(dataset: Dataset, with_folder: bool) -> Iterator[tuple[str, str | None]]:
    edits, design = dataset.edits, dataset.edits.design
    yield from (("--restore", key) for key in edits.restored)
    for key, pairs in edits.recodes.items():
        yield from (("--recode", f"{key}={old}{_BECOMES}{new}") for old, new in pairs.items())
    yield from (("--type", f"{key}={type}") for key, type in edits.types.items())
    for option, entries in (("--order", edits.orders), ("--missing-in", edits.missing)):
        yield from ((option, f"{key}={word}") for key, words in entries.items() for word in words)
    for step in edits.steps:
        yield from _step_choices(dataset, step, with_folder)
    yield from (("--leave-out", key) for key in edits.left_out)
    for row_filter in edits.filters:
        column = dataset.full.column(row_filter.column)
        bounds = ("" if b is None else column.format(b) for b in (row_filter.low, row_filter.high))
        for value in row_filter.values or [_RANGE.join(bounds)]:
            yield "--filter", f"{column.name}={value}"
    named = {"--file-column": edits.file_column or None, "--count": edits.count}
    named |= {"--unit": design.unit, "--time": design.time}
    yield from ((option, key) for option, key in named.items() if key is not None)
    flags = {"--in-order": design.in_order, "--independent": design.independent}
    yield from ((option, None) for option, is_set in flags.items() if is_set)
    yield from (("--rename", f"{old}={new}") for old, new in edits.names.items())


def _step_choices(dataset: Dataset, step: Step, with_folder: bool) -> Iterator[tuple[str, str]]:
    if isinstance(step, Compute):
        yield "--compute", f"{step.column}={' '.join(step.formula.splitlines())}"
    elif isinstance(step, Split):
        yield "--split", step.column
    else:
        other = dataset.other(step.table)
        yield "--look-up", _file(other, with_folder)
        for option, value in reading_choices(other.options):
            yield "--look-up-with", f"{option.removeprefix('--')}={value}"
        for option, pairs in (("--by", step.by), ("--take", step.columns)):
            yield from ((option, a if a == b else f"{a}={b}") for a, b in pairs)


def with_file_options(dataset: Dataset, options: RecipeOptions) -> Dataset:
    """With only the options that adjust the columns it has now."""
    edits = _adjustments(options, dataset.full.by_name, strict=False)
    return unchecked(dataset, overlaid(dataset.edits, edits))


def with_options(dataset: Dataset, options: RecipeOptions) -> Dataset:
    """They hold over the recipe that it has. Raises InputError."""
    earlier, steps = dataset, list[Step]()
    keys = list(dataset.full.by_name)

    def so_far(strict: bool = False) -> Edits:
        edits = structs.replace(_adjustments(options, keys, strict), steps=tuple(steps))
        return overlaid(earlier.edits, edits)

    for given in options.steps:
        step: Step
        if isinstance(given, ComputeOption):
            step = _compute(given.text, keys, so_far().names)
        elif isinstance(given, SplitOption):
            lists = unchecked(dataset, so_far()).full.column(given.column)
            step = Split(given.column, tuple(list_items(lists)))
        else:
            dataset, name = with_other(dataset, given.file)
            step = _look_up(dataset, so_far(), name, given, keys)
        if any(step.makes == other.makes for other in steps):
            raise InputError(f'Two options make a column "{step.makes[0]}". Give them two names.')
        steps.append(step)
        keys += step.makes
    edits = so_far(strict=True)

    def key_of(name: str | None) -> str | None:
        by_shown = {shown: key for key, shown in edits.names.items()}
        return name if name is None or name in keys else by_shown.get(name, name)

    design = options.design
    design = structs.replace(design, unit=key_of(design.unit), time=key_of(design.time))
    edits = overlaid(edits, Edits(count=key_of(options.count), design=design))
    dataset = unchecked(dataset, edits)
    for step, match in dataset.preparation.matches.items():
        if step in steps:
            check_match(match, step.table)
    # What a filter means depends on its column's type, so filters come last.
    filters = Edits(filters=_filters(dataset.full, options.filter))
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


def _compute(text: str, keys: Sequence[str], names: dict[str, str]) -> Compute:
    name, sign, formula = text.partition("=")
    name = name.strip()
    if name.startswith("[") and name.endswith("]"):
        name = name[1:-1]
    if not (sign and name):
        raise InputError(
            f'A computed column is NAME=FORMULA, such as "bmi=[kg] / [m]^2", but "{text}" has no '
            f"{'name' if sign else 'equals sign'}."
        )
    usable = {shown: key for key, shown in names.items()} | {key: key for key in keys}
    return Compute(name, keyed_formula(formula, usable, name))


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
    ranges: list[RowFilter] = []
    values: dict[str, list[str]] = {}
    for text in texts:
        name, wanted = split_assignment(table.by_name, "--filter", text)
        column = table.column(name)
        if column.is_ordered:
            low, high = wanted.split(_RANGE, 1) if _RANGE in wanted else (wanted, wanted)
            ranges.append(RowFilter(name, _bound(column, low), _bound(column, high)))
        else:
            values.setdefault(name, []).append(wanted)
    return (*ranges, *(RowFilter(name, values=tuple(kept)) for name, kept in values.items()))


def _bound(column: Column, text: str) -> float | None:
    if not text.strip():
        return None
    try:
        if column.type == "date":
            return to_seconds(datetime.fromisoformat(text.strip()).replace(tzinfo=None))
        return float(Fraction(text))  # unlike float, it refuses nan and inf
    except (ValueError, ArithmeticError) as error:
        example = "2024-01-01..2024-06-30" if column.type == "date" else "18..64.5"
        raise InputError(
            f'--filter: "{text}" is no bound for column "{column.name}". Write a range such as '
            f"{example}; either end may be left open."
        ) from error
