"""A disk cache for kernels that two programs can share and that damage cannot break."""

import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from narm_core.atomic import replacing
from narm_core.compiling.folders import cache_folder, fingerprint, remove_old_kernels
from narm_core.compiling.only_cached import report_miss
from narm_core.compiling.target import PRECOMPILED

_log = logging.getLogger(__name__)
_DIGEST_BYTES = 32


def _verified(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


class KernelCache(NullCache):  # type: ignore[misc]
    """One checksummed file for each kernel, signature and processor.

    numba's own cache depends on the install path, shares an index file between writers, and
    loads damaged machine code unchecked.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._name = function.__qualname__

    def _file_name(self, signature: Any, context: Any) -> str:
        target = (
            self._module,
            str(signature),
            context.codegen().magic_tuple(),
            numba.__version__,
            sys.version_info[:2],
        )
        digest = hashlib.sha256(repr(target).encode()).hexdigest()[:16]
        return f"{fingerprint()}/{self._name}-{digest}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._file_name(signature, context)
        payload = _verified(PRECOMPILED / name) or _verified(cache_folder() / name)
        if payload is None:
            report_miss(self._name)
            return None
        # Compiled code needs none of the compiler that `context.refresh` loads. numba's runtime is
        # compiled at each start, and only code that counts references calls it.
        if b"NRT_" in payload:
            rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds an address, so it would compile on every start")
        payload = dumps(result._reduce())
        try:
            path = cache_folder() / self._file_name(signature, result.target_context)
            if not path.parent.exists():
                remove_old_kernels()
                path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as stream:
                stream.write(hashlib.sha256(payload).digest() + payload)
        except (OSError, ValueError) as error:
            _log.info("%s stays uncached: %s", self._name, error)
