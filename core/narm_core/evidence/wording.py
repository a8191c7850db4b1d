"""The sentences that explain verdicts."""

from narm_core.evidence.simpler import Part
from narm_core.rules.rule import Alternative, Counts, Replication
from narm_core.rules.text import percent, side_text
from narm_core.table.design.model import Design
from narm_core.table.words import counted

NO_ROWS = "No row of this table meets the condition, so nothing speaks for the rule or against it."


def _rates(counts: Counts) -> str:
    within, rest = counts.both / counts.antecedent, counts.rows - counts.antecedent
    if not rest:
        return f"{percent(within)}, with no other rows to compare"
    elsewhere = (counts.consequent - counts.both) / rest
    return f"{percent(within)} against {percent(elsewhere)} in the other rows"


def supported(counts: Counts, units: int | None) -> str:
    return (
        f"The conclusion is more common in these rows ({_rates(counts)}) than luck can explain, "
        "even allowing for all the rules that could have been tried."
    ) + ("" if units is None else f" It rests on {counted(units, 'unit')}.")


def uncertain(counts: Counts, design: Design, units: int | None) -> str:
    if design.unit is not None and units is not None:
        cause = (
            f"rows with the same {design.unit.name} are alike, and it rests on "
            f"{units:,} of {counted(design.units, 'unit')}, too few to rule out luck"
        )
    elif design.is_series:
        cause = (
            "neighbouring rows are alike, and it rests on too few stretches of "
            f"{'time' if design.time else 'the file'} to rule out luck"
        )
    else:
        cause = "many rows are copies, and it rests on too few different ones to rule out luck"
    return f"The link is strong at face value ({_rates(counts)}), but {cause}."


def chance(counts: Counts) -> str:
    return (
        f"It could be luck: among all the rules that could have been tried, "
        f"a gap like this ({_rates(counts)}) can turn up in unrelated columns."
    )


def nearly_every_row(side: str, share: float) -> str:
    rows = "every row" if share == 1 else f"nearly every row ({percent(share)})"
    return f"The {side} holds for {rows}, so the rule says next to nothing."


def restates_units(design: Design) -> str:
    name = design.unit.name if design.unit else "unit"
    return f"The other side is fixed for each {name}, so the rule only lists those that have it."


def no_lift(counts: Counts) -> str:
    if counts.both * counts.rows < counts.antecedent * counts.consequent:
        return f"The conclusion is less common in these rows ({_rates(counts)})."
    return f"The conclusion is about as common in these rows as overall ({_rates(counts)})."


def redundant(part: Part, simpler: str, looks_better: bool) -> str:
    name, table = side_text((part.conditions,), brief=True), part.table
    figures = ""
    if part.narrows_if:
        figures = f" ({percent(table.confidence)} with it, {percent(table.rate)} without)"
    if looks_better:
        return too_close(part.conditions, simpler, figures)
    how = "hardly" if table.excess > 0 else "no"
    if part.narrows_if:
        return f"It is {how} better than the simpler rule “{simpler}” for “{name}”{figures}."
    link = "hardly any link" if table.excess > 0 else "no link"
    return f"“{name}” adds {link} of its own to the simpler rule “{simpler}”."


def too_close(part: Alternative, simpler: str, figures: str = "") -> str:
    return (
        f"It cannot be told apart from the simpler rule “{simpler}”: the evidence that "
        f"“{side_text((part,), brief=True)}” helps{figures} is too short."
    )


def replication(verdict: Replication, before: Counts, after: Counts) -> str:
    finding = {
        "held": "The link is here too, and not clearly weaker",
        "weaker": "The link is here too, but clearly weaker",
        "failed": "These rows show no link, and rule out one as strong as before",
        "too few rows": "These rows are too few to confirm the link or to rule it out",
    }[verdict]
    earlier = f" Before: {_rates(before)}." if before.antecedent else ""
    return f"{finding}: {_rates(after)}.{earlier}"
