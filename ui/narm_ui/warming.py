"""Getting an algorithm's kernels ready.

Compiling holds the interpreter's lock for seconds and cannot be interrupted, so it is left to a
child process, which fills the cache. This process only ever loads from that cache.
"""

import atexit
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from threading import Lock

from narm_core.atomic import new_folder
from narm_core.compiling.folders import cache_folder
from narm_core.compiling.only_cached import NotCachedError, only_cached
from narm_core.stopping import Stop

COMPILE_OPTION = "--compile-kernels"
_POLL_SECONDS = 0.05
_log = logging.getLogger(__name__)

_loaded: set[str] = set()
_turns: dict[str, Lock] = {}
_compiling: set[str] = set()


def wait_for_kernels(name: str, stop: Stop) -> None:
    """For a worker's thread: returns once the algorithm's kernels are loaded, or on a stop."""
    for _ in prepare_kernels(name, stop):
        pass


def prepare_kernels(name: str, stop: Stop) -> Iterator[None]:
    """Like `wait_for_kernels`, but it yields again and again while a compile is under way."""
    turn = _turns.setdefault(name, Lock())
    while not turn.acquire(timeout=_POLL_SECONDS):
        if stop.requested:
            return
        if name in _compiling:
            yield
    try:
        if not (stop.requested or _load(name)):
            _compiling.add(name)
            yield from _compile_in_child(name, stop)
            if not (stop.requested or _load(name)):
                _log.warning("The kernels of %s will be compiled when it runs.", name)
                _loaded.add(name)
    finally:
        _compiling.discard(name)
        turn.release()


def _load(name: str) -> bool:
    """Whether all the kernels were in the cache."""
    from narm_core.warmup import warm_up

    if name not in _loaded:
        try:
            with only_cached():
                warm_up(name)
        except NotCachedError:
            return False
        _loaded.add(name)
    return True


def _compile_in_child(name: str, stop: Stop) -> Iterator[None]:
    """A stop ends the child. The kernels it has finished stay cached."""
    try:
        _ensure_writable_cache()
        child = subprocess.Popen(
            _child_command(name),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        _log.warning("No process could be started to compile %s: %s", name, error)
        return
    try:
        while child.poll() is None and not stop.requested:
            yield
            time.sleep(_POLL_SECONDS)
    finally:
        child.kill()
        child.wait()


def _child_command(name: str) -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, COMPILE_OPTION, name]
    # -P keeps the working directory, which holds the user's files, off the import path.
    return [sys.executable, "-P", "-m", "narm_core.warmup", name]


def _ensure_writable_cache() -> None:
    """The child needs somewhere to leave its work, if only until this program ends."""
    try:
        new_folder(cache_folder()).rmdir()
    except OSError as error:
        _log.warning("The cache cannot be written, so a temporary one is used: %s", error)
        os.environ["NARM_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="narm-kernels-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
