"""Rules as people read them."""

from narm_core.conditions import Condition
from narm_core.rules.rule import Rule, Side


def condition_text(condition: Condition) -> str:
    return condition.text()


def side_text(side: Side) -> str:
    return " or ".join(
        ("({})" if len(side) > 1 and len(alternative) > 1 else "{}").format(
            " and ".join(map(condition_text, alternative))
        )
        for alternative in side
    )


def rule_text(rule: Rule) -> str:
    return f"{side_text(rule.antecedent)} => {side_text(rule.consequent)}"


def percent(share: float) -> str:
    """A whole percentage, with decimals wherever rounding would claim 0% or 100%."""
    for decimals in range(6):
        if share in (0, 1) or 0 < round(share * 100, decimals) < 100:
            break
    return f"{share:.{decimals}%}"


def rule_sentence(rule: Rule) -> str:
    """The rule and its counts in one sentence that needs no knowledge of any measure."""
    counts, left, right = rule.counts, side_text(rule.antecedent), side_text(rule.consequent)
    if not counts.antecedent:
        return f"No row has {left}."
    others = counts.rows - counts.antecedent
    rest = percent((counts.consequent - counts.both) / others) if others else ""
    return (
        f"{percent(counts.both / counts.antecedent)} of the rows with {left} have {right} "
        f"({counts.both:,} of {counts.antecedent:,})"
        + (f", against {rest} of the other rows." if others else ". There are no other rows.")
    )


def p_value_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 1e-4 else f"{p_value:.2g}"
