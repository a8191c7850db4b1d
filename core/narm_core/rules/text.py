"""Rules as people read them."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from narm_core.conditions import Condition
from narm_core.conditions.kind import caption
from narm_core.rules.rule import Counts, Rule, Side, Trend, known_columns
from narm_core.table.formatting import brief_number, format_date
from narm_core.table.table import Table

_BRIEF_VALUES = 5
_MANY_UNCOUNTED = 0.1


def name_in(table: Table | None, name: str) -> str:
    """With its variable label, if the table has one for it."""
    return caption(table.by_name[name]) if table and name in table.by_name else name


def times_of(table: Table | None) -> Table | None:
    """For a text with plain names and exact numbers, in which times are still times."""
    if table is None:
        return None
    return Table(tuple(replace(column, title="") for column in table.columns if column.is_time))


def condition_text(condition: Condition, table: Table | None = None, *, brief: bool = False) -> str:
    """A table lends its variable labels. A brief text spells out the start of a long set."""
    most = _BRIEF_VALUES if brief else None
    column = table.by_name.get(condition.column) if table else None
    return _plain_text(condition, most) if column is None else condition.shown(column, most)


@lru_cache(maxsize=8192)
def _plain_text(condition: Condition, most: int | None = None) -> str:
    """A million of Apriori's rules are made of a few thousand items."""
    return condition.text(most=most)


def side_text(side: Side, table: Table | None = None, *, brief: bool = False) -> str:
    if not brief and not (table and table.columns):
        return _joined(side, _plain_text)
    return _joined(side, lambda condition: condition_text(condition, table, brief=brief))


def _joined(side: Side, write: Callable[[Condition], str]) -> str:
    if len(side) == 1:
        return " and ".join(map(write, side[0]))
    return " or ".join(
        f"({_joined((part,), write)})" if len(part) > 1 else _joined((part,), write)
        for part in side
    )


def rule_text(rule: Rule, table: Table | None = None, *, brief: bool = False) -> str:
    left = side_text(rule.antecedent, table, brief=brief)
    return f"{left} => {side_text(rule.consequent, table, brief=brief)}"


def if_text(rule: Rule, table: Table | None = None, *, brief: bool = False) -> str:
    """Of a gradual rule its trend, such as `the higher age, from 40 to 70`."""
    if (trend := rule.trend) is None:
        return side_text(rule.antecedent, table, brief=brief)
    return trend_text(trend, rule.antecedent[0][0].wanted_type == "date", trend.rises, table)


def listed_text(rule: Rule, table: Table | None = None) -> str:
    """The rule as it is counted, and the trend that it stands for."""
    return rule_text(rule, table) + (f" ({if_text(rule, table)})" if rule.trend else "")


def trend_text(trend: Trend, is_date: bool, rising: bool, table: Table | None) -> str:
    column = table.by_name.get(trend.column) if table else None
    write = format_date if is_date else column.brief if column else brief_number
    way = (("lower", "higher"), ("earlier", "later"))[is_date][rising]
    first, last = (trend.low, trend.high) if rising else (trend.high, trend.low)
    ends = (trend.steps[int(end) - 1] if trend.steps else write(end) for end in (first, last))
    return f"the {way} {name_in(table, trend.column)}, from {' to '.join(ends)}"


def side_phrase(side: Side, table: Table | None = None) -> str:
    """To follow "rows with" or "have": `pay missing and town not Ulm`."""

    def without_verb(condition: Condition) -> str:
        name = name_in(table, condition.column)
        text = condition_text(condition, table, brief=True)
        return name + text[len(name) + 3 :] if text.startswith(f"{name} is ") else text

    return _joined(side, without_verb)


def uncounted_label(counts: Counts) -> str:
    """Empty, unless blanks keep a tenth of the rows or more out of a rule's counts."""
    share = (counts.total - counts.rows) / max(1, counts.total)
    return f"{percent(share)} not counted" if share >= _MANY_UNCOUNTED else ""


def uncounted_note(rule: Rule, table: Table) -> str:
    """The same as a sentence, which names the columns."""
    counts, uncounted = rule.counts, rule.counts.total - rule.counts.rows
    if not uncounted_label(counts):
        return ""
    needed = known_columns(rule.antecedent + rule.consequent)
    gappy = [n for n in needed if n in table.by_name and table.by_name[n].missing]
    return (
        f"{uncounted:,} of the {counts.total:,} rows ({percent(uncounted / counts.total)}) are not "
        f"counted, because {' or '.join(gappy) or 'one of its columns'} is missing there."
    )


def percent(share: float) -> str:
    """A whole percentage, with decimals wherever rounding would claim 0% or 100%."""
    share = round(share, 12)  # a mean of ones need not come to exactly 1
    for decimals in range(6):
        if share in (0, 1) or 0 < round(share * 100, decimals) < 100:
            break
    return f"{share:.{decimals}%}"


def rate_text(share: float) -> str:
    """A small rate keeps two digits."""
    return f"{100 * share:.2g}%" if 1e-5 < share < 0.05 else percent(share)


def rule_sentence(rule: Rule, table: Table | None = None) -> str:
    """The rule and its counts in one sentence that needs no knowledge of any measure."""
    counts, (left, right) = rule.counts, (side_phrase(side, table) for side in rule.key)
    if not counts.antecedent:
        return f"No row has {left}."
    others = counts.rows - counts.antecedent
    rest = rate_text((counts.consequent - counts.both) / others) if others else ""
    return (
        f"{rate_text(counts.both / counts.antecedent)} of the rows with {left} have {right} "
        f"({counts.both:,} of {counts.antecedent:,})"
        + (f", against {rest} of the other rows." if others else ". There are no other rows.")
    )


def p_value_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 1e-4 else f"{p_value:.2g}"
