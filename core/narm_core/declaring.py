"""An option is declared once, on the field that holds it: `Annotated[int, Option(...)]`.

The command line, Python's keywords, "Copy as command", the settings form, renaming and the copy for
sharing all read that declaration. The field's type says the rest: a tuple or a Sequence can be
repeated, a bool is a switch, and a Literal has choices.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from keyword import iskeyword
from types import NoneType, UnionType
from typing import Any, TypeAlias, TypeVar, Union, get_args, get_origin, get_type_hints

from msgspec import Struct, structs

from narm_core.errors import InputError, suggest

Record = TypeVar("Record")
Given: TypeAlias = Mapping[str, Any]
"""Values by keyword, as typed or as passed. None stands for an option that was not given."""
Argument: TypeAlias = tuple[str, str | None]
"""A flag, and its value unless it is a switch."""


@dataclass(frozen=True, eq=False)
class Option:
    placeholder: str
    """Stands for the value in the help. COLUMN makes it a column's name, which renaming and sharing
    then follow. Empty for a switch, and where only `words` or a Literal's values are allowed."""
    help: str
    keyword: str = ""
    """Where that is not the field's name."""
    words: Mapping[str, Any] = field(default_factory=dict)
    """What can be typed for a stored value."""
    parse: Callable[[Any, str], Any] | None = None
    """From the table and the typed text to the stored value, where that needs the table."""
    spell: Callable[[Any, Any], str] | None = None
    """The reverse of `parse`."""
    bare: str | None = None
    """The value of an option that may be given without one."""
    limits: tuple[float, float] | None = None
    label: str = ""
    """In the window, with & before its access key."""
    section: str = ""
    """The heading that it stands under there."""
    unset: str = ""
    """What None is called there."""


@dataclass(frozen=True)
class Declared:
    """An option, with what its field adds."""

    option: Option
    field: str
    kind: Any
    """The type of one value."""
    repeats: bool

    @property
    def keyword(self) -> str:
        name = self.option.keyword or self.field
        return f"{name}_" if iskeyword(name) else name

    @property
    def flag(self) -> str:
        return "--" + self.keyword.rstrip("_").replace("_", "-")

    @property
    def is_switch(self) -> bool:
        return self.kind is bool and not self.option.words

    @property
    def names_column(self) -> bool:
        return self.option.placeholder.partition("[")[0] == "COLUMN"

    @property
    def choices(self) -> tuple[str, ...]:
        """Empty where anything may be typed."""
        return () if self.option.placeholder else (*self.option.words,) or get_args(self.kind)

    def values(self, record: object) -> tuple[Any, ...]:
        value = getattr(record, self.field)
        return tuple(value) if self.repeats else () if value is None else (value,)

    def stored(self, given: Any, table: object = None) -> Any:
        """The field's value. Raises InputError."""
        if self.repeats:
            return tuple(self._one(item, table) for item in items_of(given))
        return self._one(given, table)

    def check(self, value: float) -> None:
        low, high = self.option.limits or (-math.inf, math.inf)
        if not low <= value <= high:
            name = f"{self.flag} ({self.option.label.replace('&', '').lower()})".replace(" ()", "")
            if self.option.placeholder == "FRACTION":
                raise InputError(f"{name} is a fraction from 0 to 1 (0.1 is 10%), not {value:g}.")
            raise InputError(f"{name} must be from {low:,} to {high:,}, not {value:,}.")

    def text(self, value: Any, table: object = None) -> str:
        if self.option.spell:
            return self.option.spell(table, value)
        word = next((word for word, means in self.option.words.items() if means == value), None)
        return word or (str(value).removesuffix(".0") if self.kind is float else str(value))

    def _one(self, given: Any, table: object) -> Any:
        option = self.option
        if given is True and option.bare is not None:
            return option.bare
        if self.is_switch:
            if given not in (True, False):
                raise InputError(f"{self.keyword} is True or False, not {given!r}.")
            return bool(given)
        if self.choices and given not in self.choices:
            advice = suggest(str(given), self.choices)
            raise InputError(f'{self.flag} cannot be "{given}". {advice}')
        if option.words:
            return option.words.get(str(given), given)
        if option.parse:
            return option.parse(table, str(given))
        if self.kind in (int, float):
            return self._number(given)
        if self.kind is str and isinstance(given, list | tuple | set | dict):
            raise InputError(f"{self.keyword} takes one value, not {given!r}.")
        return str(given) if self.kind is str else given

    def _number(self, given: Any) -> float:
        try:
            number: float = self.kind(given)
            if isinstance(given, str) or number == given:
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        whole = "whole " if self.kind is int else ""
        raise InputError(f'{self.flag} takes a {whole}number, not "{given}".')


def declared(kind: type) -> tuple[Declared, ...]:
    """The options of a struct or a dataclass, in the order of its fields."""
    return _declared(kind)


@cache
def _declared(kind: type) -> tuple[Declared, ...]:
    found = []
    for name, hint in get_type_hints(kind, include_extras=True).items():
        for option in getattr(hint, "__metadata__", ()):
            if isinstance(option, Option):
                value = get_args(hint)[0]
                repeats = get_origin(value) in (tuple, Sequence)
                if repeats or get_origin(value) in (Union, UnionType):
                    value = next(part for part in get_args(value) if part is not NoneType)
                found.append(Declared(option, name, value, repeats))
    return tuple(found)


def items_of(given: Any) -> list[Any]:
    """One value or several. {"sex": "F"} is "sex=F", and {"sex": {"f": "F"}} is "sex=f=>F"."""
    if isinstance(given, Mapping):
        return [
            f"{name}={item}"
            for name, value in given.items()
            for item in (
                [f"{old}=>{new}" for old, new in value.items()]
                if isinstance(value, Mapping)
                else items_of(value)
            )
        ]
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def filled(base: Record, given: Given, table: object = None) -> Record:
    """`base`, with each of its options that is given. Raises InputError."""
    changes = {
        each.field: each.stored(given[each.keyword], table)
        for each in declared(type(base))
        if given.get(each.keyword) is not None
    }
    return with_fields(base, changes)


def with_fields(record: Record, changes: Mapping[str, Any]) -> Record:
    replace: Any = structs.replace if isinstance(record, Struct) else dataclasses.replace
    changed: Record = replace(record, **changes)
    return changed


def check_limits(record: object) -> None:
    for each in declared(type(record)):
        for value in each.values(record) if each.option.limits else ():
            each.check(value)


def arguments(record: Any, defaults: Any = None, table: object = None) -> Iterator[Argument]:
    """The options that turn `defaults`, or else a record of the same class, into this one."""
    defaults = type(record)() if defaults is None else defaults
    for each in declared(type(record)):
        if each.values(record) != each.values(defaults):
            for value in each.values(record):
                yield each.flag, None if each.is_switch else each.text(value, table)


def as_words(pairs: Iterable[Argument]) -> list[str]:
    words = []
    for flag, value in pairs:
        if value is None:
            words.append(flag)
        else:
            # On its own, a value with a leading dash would be taken for an option.
            words += [f"{flag}={value}"] if value[:1] in ("-", "") else [flag, value]
    return words


def columns_named(record: object) -> tuple[str, ...]:
    """By the options whose value is a column's name."""
    options = (each for each in declared(type(record)) if each.names_column)
    return tuple(name for each in options for name in each.values(record) if name)


def conditions_named(record: object) -> tuple[Any, ...]:
    """By the options that hold conditions, in tuples of any depth."""
    return tuple(c for each in declared(type(record)) for c in _conditions(each.values(record)))


def _conditions(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _conditions(item)
    elif hasattr(value, "renamed"):
        yield value


def renamed(record: Record, new_names: Mapping[str, str]) -> Record:
    """With the new name of each column that one of its options names, or has a condition on."""

    def moved(value: Any, is_name: bool) -> Any:
        if isinstance(value, tuple):
            return tuple(moved(item, is_name) for item in value)
        if hasattr(value, "renamed"):
            return value.renamed(new_names.get(value.column, value.column))
        return new_names.get(value, value) if is_name else value

    changes = {
        each.field: moved(getattr(record, each.field), each.names_column)
        for each in declared(type(record))
    }
    return with_fields(record, changes)
