"""The decorators that turn a function into a compiled kernel.

numba is imported when a kernel is first used, so the window and `narm --help` never wait for it.
All kernels release the GIL, are cached on disk and divide like numpy.
"""

import os
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

from narm_core.compiling.clock import COMPILE_CLOCK
from narm_core.compiling.target import choose_target

Function = TypeVar("Function", bound=Callable[..., Any])

UNCOMPILED = os.environ.get("NUMBA_DISABLE_JIT", "0") != "0"
"""Kernels then run as plain Python, for a debugger or for coverage."""


class LazyKernel:
    """Stands in for a numba dispatcher, both in Python and inside other kernels."""

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options

    @cached_property
    def dispatcher(self) -> Any:
        with COMPILE_CLOCK.running():
            choose_target()
            from narm_core.compiling.backend import make_dispatcher

            return make_dispatcher(self._function, self._options)

    @cached_property
    def _numba_type_(self) -> Any:
        """What numba takes it for inside another kernel, where arguments must be positional."""
        from narm_core.compiling.backend import make_subroutine

        return make_subroutine(self._function, self._options)

    def __call__(self, *arguments: Any) -> Any:
        if UNCOMPILED:
            # Machine code wraps and divides by zero in silence.
            with np.errstate(all="ignore"):
                return self._function(*arguments)
        return self.dispatcher(*arguments)


def kernel(function: Function) -> Function:
    """A kernel that works in arrays it is handed. It cannot allocate, so it counts no references.

    Reference counts on array arguments cost more than counting a small table does.
    """
    return cast(Function, LazyKernel(function))


def inline_kernel(function: Function) -> Function:
    """A small `kernel` that is merged into its callers."""
    return cast(Function, LazyKernel(function, forceinline=True))


def summing_kernel(function: Function) -> Function:
    """A `kernel` that may add in any order, as BLAS does, so that its sums are vectorised."""
    return cast(Function, LazyKernel(function, fastmath={"reassoc"}))
