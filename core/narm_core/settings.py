"""What the user chooses for a run, apart from the table and the scheme."""

from typing import TypeAlias

from msgspec import Struct

ParameterValue: TypeAlias = bool | int | float | str


class Settings(Struct, frozen=True):
    """None stands for the algorithm's own default; `Algorithm.resolve` fills those in."""

    algorithm: str = "auto"
    seed: int = 0
    objective: str | None = None
    min_support: float | None = None
    min_confidence: float | None = None
    min_numeric: int | None = None
    max_numeric: int | None = None
    """Stays None for an algorithm that has no limit of its own."""
    or_left: int = 0
    or_right: int = 0
    or_support: float = 0.02
    """The share of rows that each added alternative must bring."""
    rules_per_template: int = 1
    budget: int | None = None
    """Candidate rules to score in the whole run, in place of the algorithm's own length."""
    fold: bool = False
    """Whether the rules are ranked and folded as Auto's always are."""
    parameters: dict[str, ParameterValue] = {}
