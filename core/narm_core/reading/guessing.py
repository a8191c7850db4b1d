"""What the readers ask of single words."""

import re

from narm_core.table.guessing.guess import may_be_codes
from narm_core.table.parsing.numerals import flag_of

__all__ = ["is_flagged", "is_unmeasured", "may_be_codes"]

_UNMEASURED = re.compile(r"[<>≤≥~:].*|n\.?d\.?|#.+[!?]|-?inf(?:inity)?|unknown|none", re.IGNORECASE)


def is_flagged(word: str) -> bool:
    return flag_of(word) is not None


def is_unmeasured(word: str) -> bool:
    """Whether a case could have it in place of a number: <5, n.d., #DIV/0!."""
    return _UNMEASURED.fullmatch(word) is not None
