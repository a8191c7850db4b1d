"""What may go on each side of a rule."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Struct, structs

from narm_core.conditions import Condition
from narm_core.conditions.parsing import parse_conditions, typed_conditions
from narm_core.declaring import Option, columns_named
from narm_core.outcomes.accompanied import Accompanied
from narm_core.outcomes.kinds import KINDS
from narm_core.rules.rule import Alternative

Position: TypeAlias = Literal["both", "left", "right", "nowhere"]
Toward: TypeAlias = Literal["high", "low"]


class Placement(Struct, frozen=True, omit_defaults=True):
    position: Position = "both"
    required: bool = False


class ColumnScheme(Struct, frozen=True, omit_defaults=True):
    """Where one column may go. Its required values are alternatives: a rule holds one of them."""

    placement: Placement = Placement()
    values: dict[str, Placement] = {}
    """The values of a categorical column that are placed otherwise than the column."""
    fixed: Condition | None = None
    """The only condition that the column may take. It is not searched, and `values` is empty."""

    def placement_of(self, value: str) -> Placement:
        return self.values.get(value, self.placement)


class Question(Struct, frozen=True, omit_defaults=True):
    """What is asked of the rules, beyond where each column may go."""

    adjust: Annotated[
        tuple[str, ...], Option("COLUMN", "List only what holds among rows alike in this column.")
    ] = ()
    compare: Annotated[
        str | None,
        Option(
            "COLUMN[=VALUE]",
            "Measure a treatment's effect, and find where it differs. VALUE is the treatment.",
        ),
    ] = None
    treated: str | None = None
    """The value of `compare` that is set against the other; None for the later or greater."""
    toward: Annotated[Toward | None, Option("", "Explain only that end of a numeric Then.")] = None
    against: Annotated[
        str | None, Option("VALUE", "The arm to compare the treatment with, of three or more.")
    ] = None
    follow_up: Annotated[
        str | None,
        Option(
            "COLUMN",
            "For a cohort: how long each row was watched for the event, or until what date.",
            label="Each row was fo&llowed for",
        ),
    ] = None
    follow_up_from: Annotated[
        str | None, Option("COLUMN", "The date on which each row's follow-up began.")
    ] = None
    exposure: Annotated[
        str | None,
        Option(
            "COLUMN",
            "For a count: the years, policies or hours in which it was counted.",
            label="It is counted &per",
        ),
    ] = None
    weight: Annotated[
        str | None,
        Option("COLUMN", "For a survey: its sampling weight.", label="Rows are &weighted by"),
    ] = None
    planned: Annotated[
        tuple[Alternative, ...],
        Option(
            "CONDITIONS",
            'Test exactly this If against Then, with no search: "age>=65 and sex=female".',
            parse=parse_conditions,
            spell=typed_conditions,
        ),
    ] = ()

    @property
    def kind(self) -> type[Accompanied] | None:
        """Of the outcome, unless it is a plain rate or mean."""
        return next((kind for kind in KINDS if getattr(self, kind.option) is not None), None)

    @property
    def observed(self) -> str | None:
        """The column that is part of the outcome beside Then's, as a follow-up is."""
        return getattr(self, kind.option) if (kind := self.kind) and kind.is_observed else None

    @property
    def is_about_an_event(self) -> bool:
        """Whether Then must be taken as written, and never as a number's high or low values."""
        return (kind := self.kind) is not None and not kind.takes_amounts

    @property
    def columns(self) -> tuple[str, ...]:
        """These stand in no rule."""
        return columns_named(self)


class Scheme(Struct, frozen=True, omit_defaults=True):
    """The default lets every column go on either side."""

    columns: dict[str, ColumnScheme] = {}
    others: Position = "both"
    """The position of the columns that are not named."""
    max_left: Annotated[int | None, Option("N", "The most conditions in If.")] = None
    """In one alternative of it."""
    max_right: Annotated[int | None, Option("N", "The most conditions in Then.")] = None
    question: Question = Question()
    keeps_numbering: bool = False
    """Whether columns that number the rows or the units are mined too, as the papers do."""

    def column(self, name: str) -> ColumnScheme:
        return self.columns.get(name) or ColumnScheme(Placement(self.others))

    def with_columns(self, changed: dict[str, ColumnScheme]) -> "Scheme":
        return structs.replace(self, columns=self.columns | changed)


def explaining(column: str) -> Scheme:
    """One column as the conclusion, and all the others as conditions."""
    return Scheme({column: ColumnScheme(Placement("right"))}, others="left")
