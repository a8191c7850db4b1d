"""Keeping what was worked out about an object, for as long as it lives."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakKeyDictionary

Function = TypeVar("Function", bound=Callable[..., Any])

if TYPE_CHECKING:
    unlocked_property = cached_property
else:

    class unlocked_property(cached_property):
        """Python 3.11 holds one lock for all instances of a class while any of them computes."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = vars(instance)[self.attrname] = self.func(instance)
            return value


def once_for_each(function: Function) -> Function:
    """For each first argument, the result with the latest others. It must not hold that first."""
    kept = WeakKeyDictionary[Any, tuple[Any, Any]]()

    @wraps(function, updated=())
    def cached(owner: Any, *others: Any) -> Any:
        if (found := kept.get(owner)) is None or found[0] != others:
            found = kept[owner] = others, function(owner, *others)
        return found[1]

    return cast(Function, cached)
