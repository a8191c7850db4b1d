"""Every algorithm, in the order in which they are offered."""

from importlib import import_module

from narm_core.algorithms.declaration import Algorithm
from narm_core.errors import InputError, suggest

_MODULES: tuple[str, ...] = (
    "auto",
    "apriori",
    "exact",
    "vmo",
    "genetic",
    "annealing",
    "cvnar",
    "gar",
    "genar",
    "modenar",
    "earmga",
    "mopar",
    "ga_pso",
)

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (import_module(f"narm_core.algorithms.{name}").ALGORITHM for name in _MODULES)
}


def algorithm_named(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise InputError(f'There is no algorithm "{name}". {suggest(name, ALGORITHMS)}')
    return ALGORITHMS[name]
