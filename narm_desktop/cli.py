"""`narm`, the command line."""

import argparse
import atexit
import ctypes
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from narm_core.errors import InputError
from narm_core.export.shells import unescaped
from narm_core.version import __version__

BAD_INPUT = 2
INTERRUPTED = 130
_MODULES = {
    "mine": "mine_command",
    "itemsets": "itemsets_command",
    "inspect": "describe_commands",
    "algorithms": "describe_commands",
    "apply": "apply_command",
    "compare": "compare_command",
    "generate": "generate_command",
    "reproduce": "reproduce_command",
}
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
"""The imports alone make a quarter of a million."""
_MALLOC_MEGABYTES = {-1: 256, -2: 64, -3: 32}
"""M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD."""
# The reader, such as `head`, has all that it wants. Windows calls that an invalid argument.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f'{message}. See "{self.prog} --help".')


def _parser(command: str = "") -> argparse.ArgumentParser:
    """Of all commands, or of this one alone, so that it need not import what the others use."""
    parser = _Parser(prog="narm", description="Find numerical association rules in a table.")
    parser.add_argument("--version", action="version", version=f"NARM Desktop {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in dict.fromkeys([_MODULES[command]] if command in _MODULES else _MODULES.values()):
        import_module(f"narm_desktop.{name}").add_command(commands)
    return parser


def _spare_the_collector() -> None:
    """Imports and rules make many objects and next to no cycles, so it comes before the imports.

    At Python's own threshold, and once more at exit, the search for cycles takes a fifth of a
    short command.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _keep_freed_memory() -> None:
    """glibc hands a freed array's pages back at once, and faults them in again for the next one.

    On a long table that takes a fifth of a command.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for parameter, megabytes in _MALLOC_MEGABYTES.items():
            mallopt(parameter, megabytes * 2**20)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # Redirected output would otherwise take the system's code page, which may lack ≥.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    _spare_the_collector()
    _keep_freed_memory()
    from narm_desktop.output import print_note

    try:
        words = unescaped(sys.argv[1:] if arguments is None else arguments)
        options = _parser(*words[:1]).parse_args(words)
        options.run(options)
        sys.stdout.flush()
    except InputError as error:
        print_note(f"narm: {error}")
        return BAD_INPUT
    except MemoryError:
        print_note("narm: The computer ran out of memory. Use fewer rows or columns.")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if error.filename or error.errno not in (*_CLOSED_PIPE, errno.ENOSPC):
            raise
        # Python must not try again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.ENOSPC:
            print_note("narm: The disk is full, so the output is not whole.")
            return BAD_INPUT
    return 0


def run() -> NoReturn:
    """The whole process. It skips Python's taking every module apart, a tenth of a short run."""
    status = main()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
