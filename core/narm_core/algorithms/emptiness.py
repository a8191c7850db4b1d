"""Why a run has no rule, and what is left to try."""

from collections.abc import Sequence

from narm_core.algorithms.job import Job
from narm_core.inference.wording import why_uncertain
from narm_core.rules.rule import Rule
from narm_core.rules.text import percent
from narm_core.table.words import counted

_FEW_ROWS = 30


def why_empty(job: Job, set_aside: Sequence[Rule]) -> str:
    if doubtful := [rule for rule in set_aside if rule.verdict == "uncertain"]:
        return why_uncertain(doubtful[0])
    limits = " and ".join(
        f"{name} of {percent(least)}"
        for name, least in (("support", job.min_support), ("confidence", job.min_confidence))
        if least
    )
    is_auto, adjust = job.settings.algorithm == "auto", job.space.question.adjust
    meeting = f" that reaches a {limits}" if limits else ""
    if (treatment := job.space.question.compare) is not None:
        cause = f'In no group does "{treatment}" make clearly more, or less, difference.'
    elif not is_auto and not set_aside:
        cause = f"No rule was found{meeting}."
    elif job.table.rows < _FEW_ROWS:
        cause = f"No rule stands out from chance in only {counted(job.table.rows, 'row')}."
    elif any(r.evidence and r.evidence.p_value <= 0.05 for r in set_aside) and not adjust:
        cause = "No rule is listed: the links that are beyond luck are too slight or too plain."
    else:
        among = f" among rows alike in {', '.join(adjust)}" if adjust else ""
        cause = f"No rule{meeting} stands out from chance{among}."
        if not limits and not adjust:
            cause += " The columns may be unrelated, or the rows too few to show a link."
    return f"{cause} You could {'; '.join(_untried(job, is_auto, bool(limits)))}."


def _untried(job: Job, is_auto: bool, has_limits: bool) -> list[str]:
    roles = job.space.roles
    can_narrow = sum(role.can_right for role in roles) > 1
    options = [
        ("lower the minimum support or confidence", has_limits),
        ("require fewer columns", sum(role.required for role in roles) > 1),
        ("raise the budget", job.settings.budget),
        ("choose one column to explain, which makes the test less strict", is_auto and can_narrow),
        ("set the effort to thorough", is_auto and job.choice("effort") != "thorough"),
        ("add rows or other columns", True),
    ]
    return [advice for advice, applies in options if applies]
