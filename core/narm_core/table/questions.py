"""The error for a file that can be read once the user has made a choice."""

from typing import Literal, TypeAlias

from narm_core.errors import InputError

Choice: TypeAlias = Literal[
    "sheet", "range", "header_row", "skip_last", "separator", "decimal", "encoding", "day_first"
]


class UnclearFile(InputError):
    """The import dialog shows `cause` and points at `choice`, a field of ReadOptions."""

    def __init__(
        self, cause: str, choice: Choice, command_line_advice: str, answers: int = 2
    ) -> None:
        super().__init__(f"{cause} {command_line_advice}")
        self.cause = cause
        self.choice = choice
        self.answers = answers
        """Of a decimal mark or an order of dates: how many there are to choose from."""
