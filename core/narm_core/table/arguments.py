"""The COLUMN=VALUE of an option."""

from collections.abc import Collection

from narm_core.errors import InputError, suggest


def split_assignment(known: Collection[str], option: str, text: str) -> tuple[str, str]:
    """COLUMN=VALUE, where both may themselves hold an equals sign."""
    if names := [name for name in known if text.startswith(f"{name}=")]:
        name = max(names, key=len)
        return name, text[len(name) + 1 :]
    name, sign, _ = text.partition("=")
    if not sign:
        raise InputError(f'{option} takes COLUMN=…, but "{text}" has no equals sign.')
    raise InputError(f'{option}: the table has no column "{name}". {suggest(name, known)}')
