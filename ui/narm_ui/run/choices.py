"""How settings change as the user fills in the form."""

from typing import Any

from msgspec import structs

from narm_core.algorithms.registry import algorithm_named
from narm_core.errors import InputError
from narm_core.settings import ParameterValue, Settings

_FOR_ANY_ALGORITHM = (
    "seed",
    "budget",
    "min_support",
    "min_confidence",
    "min_numeric",
    "max_numeric",
)
_FOR_ALTERNATIVES = ("or_left", "or_right", "or_support")


def defaults_of(algorithm: str) -> Settings:
    return algorithm_named(algorithm).resolve(Settings(algorithm))


def in_effect(settings: Settings) -> Settings:
    """With every gap filled. Settings from a file that cannot be used give way to the defaults."""
    try:
        return algorithm_named(settings.algorithm).resolve(settings)
    except InputError:
        return defaults_of(settings.algorithm)


def switched(settings: Settings, name: str) -> Settings:
    """What the user changed carries over where it applies; all else is the new one's default."""
    algorithm = algorithm_named(name)
    current, defaults = in_effect(settings), defaults_of(settings.algorithm)
    carried = [*_FOR_ANY_ALGORITHM]
    if algorithm.takes_alternatives:
        carried += _FOR_ALTERNATIVES
    if algorithm.group != "auto":
        carried.append("fold")
    if algorithm.uses_templates:
        carried.append("rules_per_template")
    if current.objective in algorithm.objectives:
        carried.append("objective")
    changes = {
        field: getattr(current, field)
        for field in carried
        if getattr(current, field) != getattr(defaults, field)
    }
    return Settings(name, **changes)


def with_field(settings: Settings, field: str, value: Any) -> Settings:
    """One end of the numeric range pushes the other along, so the two never cross."""
    changes = {field: value}
    current = in_effect(settings)
    if field == "min_numeric" and current.max_numeric is not None and current.max_numeric < value:
        changes["max_numeric"] = value
    if field == "max_numeric" and value is not None and (current.min_numeric or 0) > value:
        changes["min_numeric"] = value
    return structs.replace(settings, **changes)


def with_parameter(settings: Settings, name: str, value: ParameterValue) -> Settings:
    return structs.replace(settings, parameters=settings.parameters | {name: value})
