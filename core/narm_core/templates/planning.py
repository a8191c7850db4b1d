"""Whether a scheme's templates can be searched, and what the user should know before they are."""

from typing import NamedTuple

from msgspec import structs

from narm_core.errors import InputError
from narm_core.rules.text import condition_text, percent
from narm_core.rules.thresholds import min_rows
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.table.words import listed
from narm_core.templates.enumeration import MAX_ITEMS, MAX_TEMPLATES, count_templates
from narm_core.templates.frequent import Candidate, candidates_of
from narm_core.templates.space import Role, Space

_VALUES_IN_A_NOTE = 4


class TemplatePlan(NamedTuple):
    templates: int
    """0 where the minimum support leaves none; a note then says so."""
    notes: tuple[str, ...]


def plan_templates(space: Space, settings: Settings, stop: Stop | None = None) -> TemplatePlan:
    """Raises InputError past the limit, and where no minimum support would give a template."""
    stop = stop or Stop()
    count = count_templates(space, settings, stop)
    if count > MAX_TEMPLATES:
        raise InputError(
            f"These choices make more than {MAX_TEMPLATES:,} templates, the limit for one run. "
            "To narrow the job, choose one column for Then, use fewer columns, allow fewer "
            "numeric columns in a rule, or raise the minimum support. The Auto algorithm needs "
            "no templates."
        )
    support = settings.min_support or 0.0
    notes = rare_value_notes(space, support)
    if count or stop.requested:
        return TemplatePlan(count, notes)
    at_any_support = count_templates(space, structs.replace(settings, min_support=0.0), stop, 0)
    if not at_any_support and not stop.requested:
        cause = _why_none(space, settings)
        raise InputError(" ".join(["These choices make no template.", cause, *space.notes]))
    too_rare = (
        "No template is left: too few rows hold the values that a rule would need, for a "
        f"minimum support of {_share(support)}. Lower the minimum support."
    )
    return TemplatePlan(0, (*notes, too_rare))


def rare_value_notes(space: Space, min_support: float) -> tuple[str, ...]:
    """A note on the conclusions and required values that the minimum support rules out, if any."""
    total = space.table.rows
    needed = min_rows(min_support, total)
    rare = [
        item
        for role in sorted(space.roles, key=_unlike_a_class)
        for item in _wanted_items(space, role)
        if item.rows < needed
    ]
    if not rare:
        return ()
    shown = [
        f"{condition_text(item.condition)} ({percent(item.rows / total)} of the rows)"
        for item in rare[:_VALUES_IN_A_NOTE]
    ]
    values = listed(shown, len(rare))
    return (
        f"Too rare for the minimum support of {_share(min_support)}, and so in no rule: {values}. "
        f"Lower the minimum support to find rules about {'it' if len(rare) == 1 else 'them'}.",
    )


def _unlike_a_class(role: Role) -> tuple[bool, bool, int]:
    return not role.required, role.can_left, len(role.column.labels)


def _wanted_items(space: Space, role: Role) -> list[Candidate]:
    if not (role.can_right or role.required):
        return []
    items = [item for item in candidates_of(space, role) if item.kind.right or role.required]
    return sorted(items, key=lambda item: -item.rows)


def _share(share: float) -> str:
    return f"{share * 100:g}%"


def _why_none(space: Space, settings: Settings) -> str:
    return (
        _wrong_numeric_count(space, settings)
        or _wrong_items(space)
        or _wrong_sides(space, settings)
        or "No rule can meet all the positions, required values and size limits at once, or no "
        "row holds the required values together. Require less, or allow more."
    )


def _wrong_numeric_count(space: Space, settings: Settings) -> str | None:
    numeric = [role for role in space.roles if role.is_searched]
    required = sum(role.required for role in numeric)
    fewest, most = settings.min_numeric or 0, settings.max_numeric
    if len(numeric) < fewest:
        return (
            f"The least number of numeric columns in a rule is {fewest}, but "
            f"{f'only {len(numeric)}' if numeric else 'none'} with free bounds may be used. "
            f"Allow more numeric columns, or lower that number (--min-numeric {len(numeric)})."
        )
    if most is not None and required > most:
        return (
            f"The greatest number of numeric columns in a rule is {most}, but {required} must be "
            f"present. Require fewer, or raise that number (--max-numeric {required})."
        )
    return None


def _wrong_items(space: Space) -> str | None:
    required = sum(role.required and not role.is_searched for role in space.roles)
    if required > MAX_ITEMS:
        return (
            f"A template holds at most {MAX_ITEMS} categorical values or fixed conditions, but "
            f"{required} must be present. Require fewer."
        )
    for role in space.roles:
        if role.fixed is not None and not candidates_of(space, role, 1):
            return f"No row has {condition_text(role.fixed)}. Change that condition."
    return None


def _wrong_sides(space: Space, settings: Settings) -> str | None:
    left = [role for role in space.roles if role.can_left]
    right = [role for role in space.roles if role.can_right]
    for side, roles, others, limit in (
        ("If", left, right, space.max_left),
        ("Then", right, left, space.max_right),
    ):
        if not roles:
            return f"No usable column may go in {side}. Allow one there."
        if settings.max_numeric == 0 and all(role.is_searched for role in roles):
            return (
                f"Only numeric columns may go in {side}, but a rule may hold none. Raise the "
                "greatest number of numeric columns (--max-numeric)."
            )
        if (required := sum(role.required and role not in others for role in roles)) > limit:
            return (
                f"{required} columns must be present in {side}, which is limited to {limit}. "
                "Require fewer, or raise the limit."
            )
    return None
