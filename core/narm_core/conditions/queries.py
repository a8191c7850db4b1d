"""Names and values as SQL and pandas spell them."""

import re

from narm_core.table.formatting import format_number

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_TRUTHS = {"true": True, "false": False}


def enclosed(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


def python_string(text: str) -> str:
    """A Python string whose quotes and backticks cannot confuse the query's own parser."""
    return '"' + re.sub(r'["`\\\x00-\x1f]', lambda sign: f"\\x{ord(sign[0]):02x}", text) + '"'


def sql_among(name: str, value: str) -> str:
    literal, truth = enclosed(value, "'"), _TRUTHS.get(value.lower())
    return f"{name} = {literal}" if truth is None else f"{name} IN ({literal}, {truth})"


def pandas_among(name: str, value: str) -> str:
    """pandas reads categories such as 1 or True as numbers and booleans."""
    spellings = [python_string(value)]
    if _NUMBER.fullmatch(value):
        spellings.append(format_number(float(value)))
    elif value.lower() in _TRUTHS:
        spellings.append(value.capitalize())
    return f"{name} in [{', '.join(spellings)}]"
