"""How settings change as the user fills in the form."""

from typing import Any

from msgspec import structs

from narm_core.algorithms.registry import algorithm_named
from narm_core.declaring import declared
from narm_core.settings import ParameterValue, Settings


def defaults_of(algorithm: str) -> Settings:
    return algorithm_named(algorithm).resolve(Settings(algorithm))


def switched(settings: Settings, name: str) -> Settings:
    """What the user changed carries over where it applies; all else is the new one's default."""
    algorithm = algorithm_named(name)
    current = algorithm_named(settings.algorithm).with_defaults(settings)
    defaults = defaults_of(settings.algorithm)
    carried = {each.field for each in declared(Settings) if algorithm.takes(each.field)}
    carried -= (
        {"algorithm"}
        if algorithm.takes_objective(current.objective)
        else {"algorithm", "objective"}
    )
    changes = {
        field: getattr(current, field)
        for field in carried
        if getattr(current, field) != getattr(defaults, field)
    }
    return Settings(name, **changes)


def with_field(settings: Settings, field: str, value: Any) -> Settings:
    """One end of the numeric range pushes the other along, so the two never cross."""
    changes = {field: value}
    current = algorithm_named(settings.algorithm).with_defaults(settings)
    if field == "min_numeric" and current.max_numeric is not None and current.max_numeric < value:
        changes["max_numeric"] = value
    if field == "max_numeric" and value is not None and (current.min_numeric or 0) > value:
        changes["min_numeric"] = value
    return structs.replace(settings, **changes)


def with_parameter(settings: Settings, name: str, value: ParameterValue) -> Settings:
    return structs.replace(settings, parameters=settings.parameters | {name: value})
