"""The table that files or DataFrames make under the options of the command line or of Python."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from msgspec import structs

from narm_core.declaring import Given, arguments, declared, filled, items_of
from narm_core.errors import InputError
from narm_core.reading.opening import read_dataset
from narm_core.reading.readers.request import Request
from narm_core.reading.samples import SAMPLE_PREFIX, open_sample
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import ReadOptions
from narm_core.table.recipe.arguments import (
    STEP_OPTIONS,
    LookUpOption,
    RecipeOptions,
    with_file_options,
    with_options,
)
from narm_core.table.recipe.preparing import with_files_below
from narm_core.table.recipe.replay import Treatment, for_other_files, read_like, replayed
from narm_core.table.recipe.stacking import in_turn
from narm_core.table.rereading import readings_of

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "pd.DataFrame | str | os.PathLike[str]"
Tell: TypeAlias = Callable[[str], None]
Notes: TypeAlias = Mapping[str, str | None]
"""Sentences on how a file was read, each with the option that would change it."""

TABLE_OPTIONS = (ReadOptions, RecipeOptions, *STEP_OPTIONS, DesignChoice)
STEPS = "steps"
"""The key under which the options of steps are given, as (keyword, value) in the order typed."""
_FOR_FRAMES = ("--decimal", "--dates", "--missing", "--not-missing", "--categorical", "--read-as")


class Replay(NamedTuple):
    treatment: Treatment
    folder: Path
    """That of the saved rules."""


def load(
    sources: Sequence[Source], given: Given, tell: Tell, replay: Replay | None = None
) -> Dataset:
    """Several sources are stacked. `tell` gets each sentence on how they were read."""
    reading, sources = filled(ReadOptions(), given), _expanded(sources)
    options = _recipe_options(given, tell)
    files = []
    for number, source in enumerate(sources, 1):
        name = f"table {number}" if len(sources) > 1 else "table"
        read = partial(_read, source, name=name, left_out=options.leave_out)
        file, notes = read_like(read, replay.treatment, reading) if replay else read(reading)
        _tell_all(tell, notes, f"{Path(file.path).name or name}: " if len(sources) > 1 else "")
        files.append(file)
        reading = for_other_files(reading)
        if not replay:
            reading = structs.replace(reading, columns=readings_of(files[0].source))
    dataset = with_files_below(files[0], files[1:], options.file_column)
    if replay:
        others = list(_looked_up(replay, Path(files[0].path).parent, options, tell))
        dataset = replayed(with_file_options(dataset, options), replay.treatment, others)
        _tell_all(tell, dict.fromkeys(n for n in dataset.notes if n not in files[0].notes))
    return with_options(dataset, options)


def _recipe_options(given: Given, tell: Tell) -> RecipeOptions:
    design = filled(DesignChoice(), given)
    design.check()
    steps = [
        replace(step, file=_read_other(step, tell)) if isinstance(step, LookUpOption) else step
        for step in _steps(given.get(STEPS) or ())
    ]
    return filled(RecipeOptions(steps=steps, design=design), given)


def _steps(typed: Sequence[tuple[str, Any]]) -> list[Any]:
    """The first option of a step's class starts a step. Its others add to the last such step.

    So does the first, if it takes several values and none of the others has come yet.
    """
    options = {each.keyword: (kind, each) for kind in STEP_OPTIONS for each in declared(kind)}
    steps: list[Any] = []
    for keyword, value in typed:
        kind, option = options[keyword]
        first = declared(kind)[0]
        is_open = bool(steps) and type(steps[-1]) is kind and _is_bare(steps[-1])
        if option is first and not (first.repeats and is_open):
            steps.append(kind(option.stored(value)))
        elif places := [place for place, step in enumerate(steps) if isinstance(step, kind)]:
            step, added = steps[places[-1]], option.stored(value)
            added = (*option.values(step), *added) if option.repeats else added
            steps[places[-1]] = replace(step, **{option.field: added})
        else:
            after = f"{first.flag} {first.option.placeholder}"
            raise InputError(f"{option.flag} belongs after {after}.")
    return steps


def _is_bare(step: Any) -> bool:
    return not any(each.values(step) for each in declared(type(step))[1:])


def steps_among(keywords: Given) -> list[tuple[str, Any]]:
    """Python's keywords as steps in turn. A dict in a list is one step with its own keywords."""
    steps: list[tuple[str, Any]] = []
    kinds = {declared(kind)[0].keyword: declared(kind) for kind in STEP_OPTIONS}
    details = {each.keyword: start for start, options in kinds.items() for each in options[1:]}
    for keyword, value in keywords.items():
        if value is None:
            continue
        if keyword in details and keywords.get(details[keyword]) is None:
            raise InputError(f"{keyword} belongs with {details[keyword]}.")
        if keyword in kinds:
            own = [(k, v) for k, v in keywords.items() if details.get(k) == keyword]
            items = [value] if hasattr(value, "columns") else items_of(value)
            is_one = kinds[keyword][0].repeats and not any(isinstance(i, Mapping) for i in items)
            for item in [items] if is_one else items:
                if isinstance(item, Mapping):
                    if unknown := set(item) - {each.keyword for each in kinds[keyword]}:
                        raise InputError(f'{keyword} takes no "{min(unknown)}".')
                    steps += steps_among(item)
                else:
                    steps += [(keyword, item), *(pair for pair in own if pair[1] is not None)]
    return steps


def _expanded(sources: Sequence[Source]) -> list[Source]:
    """The shells of Windows leave a pattern such as *.csv to the program."""
    expanded: list[Source] = []
    for source in sources:
        matches = []
        if isinstance(source, str | os.PathLike):
            path = Path(source)
            if any(sign in path.name for sign in "*?") and not path.exists():
                matches = in_turn(path.parent.glob(path.name))
        expanded += matches or [source]
    return expanded


def _read(
    source: Source, options: ReadOptions, name: str = "table", left_out: Sequence[str] = ()
) -> tuple[Dataset, Notes]:
    if not isinstance(source, str | os.PathLike):
        from narm_core.reading.frames import from_frame

        if flags := [flag for flag, _ in arguments(options) if flag not in _FOR_FRAMES]:
            raise InputError(f"{flags[0]} says how to read a file. Give the file's path.")
        return Dataset(name, from_frame(source, options), options=options), {}
    if str(source).startswith(SAMPLE_PREFIX):
        return open_sample(str(source).removeprefix(SAMPLE_PREFIX), options), {}
    request = Request(Path(source), options)
    return read_dataset(request, left_out), request.found.notes


def _read_other(step: LookUpOption, tell: Tell) -> Dataset:
    options = {each.flag: each for each in declared(ReadOptions)}
    given: dict[str, Any] = {}
    for text in step.look_up_with:
        name, _, value = text.partition("=")
        if (each := options.get(f"--{name.replace('_', '-')}")) is None:
            raise InputError(f'--look-up-with: "{text}" is no reading option, as sheet=2 is.')
        given[each.keyword] = [*given.get(each.keyword, ()), value] if each.repeats else value
    try:
        reading = filled(ReadOptions(), given)
    except InputError as error:
        raise InputError(f"--look-up-with: {error}") from error
    file, notes = _read(step.file, reading, "other table")
    _tell_all(tell, dict.fromkeys(notes), f"{Path(file.path).name}: ")
    return file


def _looked_up(
    replay: Replay, folder: Path, options: RecipeOptions, tell: Tell
) -> Iterator[Dataset]:
    """The saved rules name such a file, but not its folder."""
    if any(isinstance(step, LookUpOption) for step in options.steps):
        return
    for name, other in replay.treatment.looked_up.items():
        file = PureWindowsPath(other.file).name
        places = (place / file for place in (folder, replay.folder, Path()))
        if path := next((place for place in places if place.is_file()), None):
            yield replace(_read(path, other.reading)[0], name=name)
        else:
            tell(f'"{file}" is neither beside the data nor the rules. [--look-up FILE]')


def _tell_all(tell: Tell, notes: Notes, start: str = "") -> None:
    for note, option in notes.items():
        tell(start + (f"{note} [{option}]" if option else note))
