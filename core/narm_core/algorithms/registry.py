"""Every algorithm, in the order in which they are offered."""

from collections import UserDict
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from narm_core.algorithms.declaration import Algorithm
from narm_core.errors import InputError, suggest

_NAMES = (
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
    "ga-pso",
)


_NOT_YET: Any = None


class _Registry(UserDict[str, Algorithm]):
    """An algorithm's module is imported when it is first asked for."""

    def __getitem__(self, name: str) -> Algorithm:
        module = f"narm_core.algorithms.{name.replace('-', '_')}"
        return self.data[name] or import_module(module).ALGORITHM

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.data)


ALGORITHMS = _Registry(dict.fromkeys(_NAMES, _NOT_YET))


def algorithm_named(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise InputError(f'There is no algorithm "{name}". {suggest(name, ALGORITHMS)}')
    return ALGORITHMS[name]
