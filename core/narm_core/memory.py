"""Refusing a job that would not fit in memory, before it starts."""

import sys
from contextlib import suppress
from pathlib import Path

from narm_core.errors import InputError

# Measured on continuous columns, which take the most.
_RANK_BYTES_A_CELL, _INDEX_BYTES_A_CELL = 20, 24
# Sorting a column, and a search's own copies of it.
_BYTES_A_ROW = 100
# Far less than the program itself takes, so not worth asking the system.
_HARMLESS_BYTES = 20_000_000


def free_bytes() -> int:
    """What this process can still get, under the limits that a lab or a container may have set."""
    import psutil

    held = psutil.Process().memory_info()
    free = [psutil.virtual_memory().available]
    # Windows tells of its swap through performance counters, which may be off.
    with suppress(OSError, RuntimeError):
        free[0] += psutil.swap_memory().free
    if sys.platform == "linux":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            free.append(limit - held.vms)
        with suppress(OSError, ValueError):
            free.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - held.rss)
    return max(min(free), 0)


def check_memory(rows: int, columns: int, *, with_index: bool) -> None:
    a_cell = _RANK_BYTES_A_CELL + _INDEX_BYTES_A_CELL * with_index
    needed = rows * (columns * a_cell + _BYTES_A_ROW)
    check_bytes(needed, f"Searching {rows:,} rows of {columns:,} columns")


def check_bytes(needed: int, work: str) -> None:
    if needed > _HARMLESS_BYTES and needed > (free := free_bytes()):
        raise InputError(
            f"{work} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Leave some columns out, filter the rows, or close other programs."
        )
