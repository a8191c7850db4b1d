"""What the user chooses for a run, apart from the table and the scheme."""

from typing import Annotated, TypeAlias

from msgspec import Struct

from narm_core.declaring import Option
from narm_core.table.limits import MAX_COLUMNS

ParameterValue: TypeAlias = bool | int | float | str

MAX_ALTERNATIVES = 9
KEEP, ALTERNATIVES, SEARCH = SECTIONS = ("Rules to keep", "Alternatives", "Search")


def _share(label: str, section: str, help: str) -> Option:
    return Option("FRACTION", help, limits=(0, 1), label=label, section=section)


def _count(label: str, section: str, help: str, low: int, high: int, unset: str = "") -> Option:
    return Option("N", help, limits=(low, high), label=label, section=section, unset=unset)


class Settings(Struct, frozen=True):
    """None stands for the algorithm's own default; `Algorithm.resolve` fills those in."""

    algorithm: Annotated[str, Option("NAME", "By default, auto.")] = "auto"
    seed: Annotated[
        int, _count("&Seed", SEARCH, "The same seed always gives the same rules.", 0, 2**63 - 1)
    ] = 0
    objective: Annotated[
        str | None,
        Option(
            "NAME",
            'What the search maximises: a name, or a sum such as "confidence + 2*leverage".',
            label="&Objective",
            section=SEARCH,
        ),
    ] = None
    min_support: Annotated[
        float | None,
        _share("Minimum s&upport", KEEP, "The share of all rows that must meet both If and Then."),
    ] = None
    min_confidence: Annotated[
        float | None,
        _share(
            "Minimum &confidence",
            KEEP,
            "Of the rows that meet If, the share that must also meet Then.",
        ),
    ] = None
    min_numeric: Annotated[
        int | None,
        _count(
            "Numeric columns, at &least",
            KEEP,
            "The fewest numeric columns in a rule. With 0, it may hold categories alone.",
            0,
            MAX_COLUMNS,
        ),
    ] = None
    max_numeric: Annotated[
        int | None,
        _count(
            "Numeric columns, at &most",
            KEEP,
            "The most numeric columns in a rule. More make longer rules and a longer search.",
            0,
            MAX_COLUMNS,
            unset="No limit",
        ),
    ] = None
    """Stays None for an algorithm that has no limit of its own."""
    or_left: Annotated[
        int,
        _count(
            "ORs in &If",
            ALTERNATIVES,
            "Further ranges that “or” may join to If.",
            0,
            MAX_ALTERNATIVES,
        ),
    ] = 0
    or_right: Annotated[
        int,
        _count(
            "ORs in &Then",
            ALTERNATIVES,
            "Further ranges that “or” may join to Then.",
            0,
            MAX_ALTERNATIVES,
        ),
    ] = 0
    or_support: Annotated[
        float,
        _share(
            "Support that an OR must add",
            ALTERNATIVES,
            "The share of all rows that each further range must bring to the rule.",
        ),
    ] = 0.02
    rules_per_template: Annotated[
        int,
        _count(
            "Rules for each template",
            ALTERNATIVES,
            "More than 1 looks for further rules with the same columns but other ranges.",
            1,
            10,
        ),
    ] = 1
    budget: Annotated[
        int | None,
        _count(
            "Candidate rules to try",
            SEARCH,
            "Candidates to score in the whole run, in place of the algorithm's own length.",
            1,
            10**12,
            unset="Automatic",
        ),
    ] = None
    fold: Annotated[
        bool,
        Option(
            "",
            "List the credible rules as Auto would: strong ones first, with near copies folded "
            "under them. The others are set aside.",
            label="Fold similar rules",
            section=KEEP,
        ),
    ] = False
    parameters: dict[str, ParameterValue] = {}
