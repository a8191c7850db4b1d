"""The one place that drives numba: dispatchers, and machine code for the primitives."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.extending import lower_builtin, type_callable

from narm_core.compiling.cache import KernelCache
from narm_core.compiling.clock import COMPILE_CLOCK
from narm_core.compiling.primitives import (
    LANES,
    add_lanes,
    is_set,
    lanes_between,
    lowest_bit,
    popcount,
)
from narm_core.compiling.subroutines import subroutine_type

# The last three are stated since numba would otherwise inherit them from the first caller.
_OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "_nrt": False,
    "forceinline": False,
    "fastmath": False,
}


def make_subroutine(function: Callable[..., Any], options: dict[str, object]) -> Any:
    return subroutine_type(function, _OPTIONS | options)


def make_dispatcher(function: Callable[..., Any], options: dict[str, object]) -> Any:
    dispatcher = numba.jit(function, nogil=True, **_OPTIONS | options)
    dispatcher._cache = KernelCache(function)
    return dispatcher


class _ClockListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        COMPILE_CLOCK.start()

    def on_end(self, _: object) -> None:
        COMPILE_CLOCK.stop()


# numba holds this lock to compile a kernel, and to load one.
event.register("numba:compiler_lock", _ClockListener())


def _define(primitive: Any, argument: Any, result: Any, emit: Callable[..., Any]) -> None:
    type_callable(primitive)(lambda _: lambda value: result if value == argument else None)
    lower_builtin(primitive, argument)(
        lambda context, builder, _, values: emit(context, builder, values[0])
    )


def _load_flag(context: Any, builder: Any, flag: Any) -> Any:
    data = context.make_array(types.uint8[::1])(context, builder, flag).data
    byte = builder.load_atomic(data, "monotonic", 1, typ=cgutils.int8_t)
    return cgutils.is_not_null(builder, byte)


_define(popcount, types.uint64, types.int64, lambda _, builder, word: builder.ctpop(word))
_define(
    lowest_bit,
    types.uint64,
    types.int64,
    lambda _, builder, word: builder.cttz(word, cgutils.true_bit),
)
_define(is_set, types.uint8[::1], types.boolean, _load_flag)


def _compare_lanes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """One unsigned comparison of a whole vector, which LLVM splits to suit the processor."""
    numbers, start, low, high = values
    lanes = ir.VectorType(cgutils.int32_t, LANES)

    def in_every_lane(number: Any) -> Any:
        blank = ir.Constant(lanes, None)
        first = builder.insert_element(
            blank, builder.trunc(number, lanes.element), lanes.element(0)
        )
        return builder.shuffle_vector(first, blank, blank)

    data = context.make_array(signature.args[0])(context, builder, numbers).data
    loaded = builder.load(builder.bitcast(builder.gep(data, [start]), lanes.as_pointer()), align=4)
    offsets = builder.sub(loaded, in_every_lane(low))
    inside = builder.icmp_unsigned("<", offsets, in_every_lane(builder.sub(high, low)))
    return builder.zext(builder.bitcast(inside, ir.IntType(LANES)), ir.IntType(64))


_LANES_SIGNATURE = types.uint64(types.int32[::1], types.int64, types.int64, types.int64)
type_callable(lanes_between)(lambda _: lambda _numbers, _start, _low, _high: _LANES_SIGNATURE)
lower_builtin(lanes_between, *_LANES_SIGNATURE.args)(_compare_lanes)


def _add_lanes(context: Any, builder: Any, signature: Any, values: Any) -> None:
    sums, start, amounts = values
    lanes = ir.VectorType(ir.DoubleType(), len(signature.args[2]))
    vector = ir.Constant(lanes, None)
    for lane, amount in enumerate(cgutils.unpack_tuple(builder, amounts)):
        vector = builder.insert_element(vector, amount, cgutils.int32_t(lane))
    data = context.make_array(signature.args[0])(context, builder, sums).data
    place = builder.bitcast(builder.gep(data, [start]), lanes.as_pointer())
    builder.store(builder.fadd(builder.load(place, align=8), vector), place, align=8)


type_callable(add_lanes)(lambda _: lambda _sums, _start, _amounts: types.none)
lower_builtin(add_lanes, types.float64[::1], types.int64, types.UniTuple)(_add_lanes)
