"""An algorithm with settings of its own, written as `vmo: population=12, objective=leverage`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from narm_core.algorithms.declaration import Algorithm
from narm_core.algorithms.registry import algorithm_named
from narm_core.declaring import declared, filled
from narm_core.errors import InputError, suggest
from narm_core.settings import Settings
from narm_core.table.formatting import format_number

MAX_VARIANTS = 100
_SETTINGS = {e.field: e for e in declared(Settings) if e.field not in ("algorithm", "seed")}
_SWITCH = {"true": True, "false": False}
_NEXT_CHANGE = re.compile(r"[,;](?=\s*[\w-]+\s*=)")


@dataclass(frozen=True)
class Variant:
    algorithm: Algorithm
    changes: Mapping[str, str] = field(default_factory=dict)
    """Parameters and fields of Settings, with their values as typed."""

    @classmethod
    def parse(cls, text: str) -> "Variant":
        """Raises InputError for a name that the algorithm lacks. `applied` checks the values."""
        name, _, rest = text.partition(":")
        variant = cls(algorithm_named(name.strip()))
        for change in filter(str.strip, _NEXT_CHANGE.split(rest)):
            variant = variant.with_change(*_assignment(change, "vmo: population=12"))
        return variant

    @classmethod
    def of(cls, settings: Settings) -> "Variant":
        """All in which the settings differ from their algorithm's defaults, but for the seed."""
        algorithm = algorithm_named(settings.algorithm)
        own, usual = (algorithm.resolve(s) for s in (settings, Settings(settings.algorithm)))
        changes = {
            name: getattr(own, name)
            for name in _SETTINGS
            if algorithm.takes(name) and getattr(own, name) != getattr(usual, name)
        }
        defaults = algorithm.default_parameters(own.objective)
        changes |= {name: v for name, v in own.parameters.items() if v != defaults[name]}
        return cls(algorithm, {name: value_text(value) for name, value in changes.items()})

    @property
    def names(self) -> list[str]:
        """All that can be changed."""
        settings = filter(self.algorithm.takes, _SETTINGS)
        return [*(parameter.name for parameter in self.algorithm.parameters), *settings]

    @property
    def details(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.changes.items())

    @property
    def text(self) -> str:
        return ": ".join(filter(None, [self.algorithm.name, self.details]))

    @property
    def title(self) -> str:
        return ": ".join(filter(None, [self.algorithm.title, self.details]))

    def with_change(self, name: str, value: str) -> "Variant":
        if name not in self.names:
            raise InputError(
                f'{self.algorithm.title} has nothing called "{name}". {suggest(name, self.names)}'
            )
        return Variant(self.algorithm, {**self.changes, name: value})

    def applied(self, shared: Settings) -> Settings:
        """Resolved. An objective in `shared` goes only to an algorithm that takes it."""
        algorithm = self.algorithm
        objective = shared.objective if algorithm.takes_objective(shared.objective) else None
        own = {
            each.keyword: _SWITCH.get(value.lower(), value) if each.is_switch else value
            for name, value in self.changes.items()
            if (each := _SETTINGS.get(name))
        }
        parameters = shared.parameters | {
            n: v for n, v in self.changes.items() if n not in _SETTINGS
        }
        base = structs.replace(
            shared, algorithm=algorithm.name, objective=objective, parameters=parameters
        )
        return algorithm.resolve(filled(base, own))


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return format_number(value) if isinstance(value, float) else str(value)


def _assignment(text: str, example: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and value.strip()):
        raise InputError(f'"{text.strip()}" needs a name and a value, as in "{example}".')
    return name.strip().replace("-", "_"), " ".join(value.split())


def swept(variants: Sequence[str], sweep: str) -> list[str]:
    """Each variant that has the name in `NAME=VALUE,VALUE…`, once for each value.

    Values that hold commas themselves are parted by semicolons.
    """
    name, listed = _assignment(sweep, "population=12,24,48")
    values = [value.strip() for value in listed.split(";" if ";" in listed else ",")]
    parsed = list(map(Variant.parse, variants))
    if parsed and not any(name in variant.names for variant in parsed):
        known = dict.fromkeys(known for variant in parsed for known in variant.names)
        raise InputError(f'None of these algorithms has "{name}" to sweep. {suggest(name, known)}')

    def versions(variant: Variant) -> Iterator[str]:
        for value in filter(None, values):
            yield (variant.with_change(name, value) if name in variant.names else variant).text

    found = list(dict.fromkeys(text for variant in parsed for text in versions(variant)))
    if len(found) > MAX_VARIANTS:
        raise InputError(f"That makes {len(found):,} variants; the limit is {MAX_VARIANTS}.")
    return found
