"""Writes a command so that this system's shells hand each argument over unchanged."""

import re
import shlex
import sys
from collections.abc import Sequence

VERBATIM = "--%"
"""PowerShell reads what follows this as cmd does. cmd passes it on, and `narm` skips it."""

# PowerShell splits -x.y and -x:y, and reads 1,2 as a list.
_BARE = re.compile(r"--?[\w-]+|\w[\w.:=\\/-]*")
# What PowerShell expands or drops between double quotes.
_CHANGED_BY_POWERSHELL = re.compile(r'[$`"“”„%]|\\$|^$')


def command_line(program: str, arguments: Sequence[str]) -> str:
    if sys.platform == "win32":
        return windows_command_line(program, arguments)
    return shlex.join([program, *arguments])


def windows_command_line(program: str, arguments: Sequence[str]) -> str:
    """One line for both cmd and PowerShell."""
    verbatim = [VERBATIM] if any(map(_needs_verbatim, arguments)) else []
    return " ".join([program, *verbatim, *map(_quoted, arguments)])


def _needs_verbatim(argument: str) -> bool:
    return bool(_CHANGED_BY_POWERSHELL.search(argument))


def _quoted(argument: str) -> str:
    if _BARE.fullmatch(argument):
        return argument
    # Backslashes count double before a quote. A quote is doubled, since cmd knows no \".
    text = re.sub(r'(\\+)(?="|$)', r"\1\1", argument).replace('"', '""')
    # cmd expands %NAME% even between quotes, but no variable is called "NAME".
    return '"' + re.sub(r"%(\w+)(?=[%:])", r'%"\1"', text) + '"'
