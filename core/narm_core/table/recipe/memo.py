"""Spares an edit the work of the steps that it does not touch."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Results by everything that they depend on. Columns are immutable, and count by identity.

    It starts from the results of the Dataset before, and passes on only those that were used.
    """

    def __init__(self, earlier: "Memo | None" = None) -> None:
        self._earlier: dict[Hashable, Any] = earlier._results if earlier else {}
        self._results: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._results:
            self._results[key] = self._earlier[key] if key in self._earlier else make()
        result: T = self._results[key]
        return result
