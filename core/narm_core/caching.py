"""`cached_property` for objects of which each thread makes its own."""

from functools import cached_property
from typing import TYPE_CHECKING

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
