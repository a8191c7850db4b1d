"""Writes a command so that this system's shells hand each argument over unchanged."""

import re
import shlex
import sys
from collections.abc import Sequence

ESCAPED = "--escaped"
"""As the first argument, it says that <U+0024> in the others stands for that character.

For a few characters, no way of quoting is read alike by cmd, PowerShell 5.1 and PowerShell 7.
"""

# PowerShell splits -x.y and -x:y, and reads 1,2 as a list.
_BARE = re.compile(r"--?[\w-]+|\w[\w.:=\\/-]*")
# What one of the shells expands or drops even between double quotes.
_UNQUOTABLE = re.compile(r'[$`"“”„%\r\n]|\\\Z|\A\Z|<(?=U\+)')
_ESCAPE = re.compile(r"<U\+([0-9A-F]{4})?>")


def command_line(program: str, arguments: Sequence[str]) -> str:
    if sys.platform == "win32":
        return windows_command_line(program, arguments)
    return shlex.join([program, *arguments])


def windows_command_line(program: str, arguments: Sequence[str]) -> str:
    """One line for both cmd and PowerShell."""
    quoted = [
        word if _BARE.fullmatch(word) else f'"{_UNQUOTABLE.sub(_escape, word)}"'
        for word in arguments
    ]
    marker = [ESCAPED] if any(map(_ESCAPE.search, quoted)) else []
    return " ".join([program, *marker, *quoted])


def unescaped(arguments: Sequence[str]) -> list[str]:
    """The arguments that a command line was written from."""
    if not arguments or arguments[0] != ESCAPED:
        return list(arguments)
    return [_ESCAPE.sub(_character, word) for word in arguments[1:]]


def _escape(found: re.Match[str]) -> str:
    return f"<U+{ord(found[0]):04X}>" if found[0] else "<U+>"


def _character(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else ""
