"""Effects and questions in words, for the window, the reports and `narm` alike."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from narm_core.answer.comparing import Confounder
from narm_core.answer.effects import Adjusted, Effect
from narm_core.answer.estimates import Estimate
from narm_core.answer.outcome import Outcome, numeric_conclusion
from narm_core.answer.treatment import Arms
from narm_core.conditions.kind import caption
from narm_core.rules.text import percent, rule_sentence, side_phrase, side_text
from narm_core.table.words import counted
from narm_core.templates.question import Treatment, arms_of

UNKNOWN = "–"
_DIGITS = 3
_MOST_DIGITS = 9


def amount(value: float, digits: int = _DIGITS) -> str:
    """To a few significant digits, but with all of those before the point."""
    if not math.isfinite(value):
        return UNKNOWN if math.isnan(value) else "∞" if value > 0 else "−∞"
    if not value:
        return "0"
    size = math.floor(math.log10(abs(value)))
    if not -6 < size < 15:
        return f"{value:.{digits}g}".replace("-", "−")
    return f"{value:,.{max(0, digits - 1 - size)}f}".replace("-", "−")


def amounts(*values: float) -> list[str]:
    """To the same decimal, which is enough to show how far apart they are."""
    finite = [value for value in values if math.isfinite(value)]
    largest = max(map(abs, finite), default=0)
    spread = max(finite) / largest - min(finite) / largest if largest else 0
    digits = min(_MOST_DIGITS, 2 - math.floor(math.log10(spread * 3))) if spread else _DIGITS
    if not 1e-4 < largest < 1e15:
        return [amount(value, max(_DIGITS, digits)) for value in values]
    decimals = max(0, max(_DIGITS, digits) - 1 - math.floor(math.log10(largest)))
    return [
        f"{value:z,.{decimals}f}".replace("-", "−") if math.isfinite(value) else amount(value)
        for value in values
    ]


def levels_text(outcome: Outcome, *values: float) -> list[str]:
    """Means, or rates."""
    if outcome.is_mean:
        return amounts(*values)
    return [UNKNOWN if math.isnan(value) else percent(value) for value in values]


def differences_text(outcome: Outcome, *values: float) -> list[str]:
    """Of rates, in percentage points."""
    if outcome.is_mean:
        return [signed(value) for value in values]
    return [
        UNKNOWN if math.isnan(v) else f"{100 * v:+.0f} points".replace("-", "−") for v in values
    ]


def signed(value: float, digits: int = _DIGITS) -> str:
    return ("+" if value > 0 else "") + amount(value, digits)


def joined(names: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


class Figure(NamedTuple):
    """An estimate as text."""

    value: str
    interval: str

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


def ratio_figure(ratio: Estimate) -> Figure:
    value, low, high = (f"{end:.2f}" if 0.1 <= end < 1 else amount(end) for end in ratio)
    return Figure(value, f"{low} to {high}" if ratio.has_interval else "")


def difference_figure(difference: Estimate, *, is_mean: bool) -> Figure:
    """A difference of rates is in percentage points."""
    if math.isnan(difference.value):
        return Figure(UNKNOWN, "")
    ends = [end * (1 if is_mean else 100) for end in difference]
    largest = max((abs(end) for end in ends if math.isfinite(end)), default=0)
    if 1e-6 < largest < 1e15:
        decimals = max(0, (2 if is_mean else 1) - math.floor(math.log10(largest)))
        value, low, high = (f"{end:+,.{decimals}f}".replace("-", "−") for end in ends)
    else:
        value, low, high = map(signed, ends)
    interval = f"{low} to {high}" if difference.has_interval else ""
    return Figure(value if is_mean else f"{value} points", interval)


def size_name(effect: Effect) -> str:
    if effect.contrast:
        return "Gap in effect"
    return "Difference" if effect.outcome.is_mean else "Risk ratio"


def size_figure(effect: Effect, adjusted: Adjusted | None = None) -> Figure:
    if effect.contrast or effect.outcome.is_mean:
        return difference_figure(effect.size(adjusted), is_mean=effect.outcome.is_mean)
    return ratio_figure(effect.size(adjusted))


def level_name(effects: Iterable[Effect]) -> str:
    """What `compared` gives for these."""
    names = {"effect" if e.contrast else "mean" if e.outcome.is_mean else "rate" for e in effects}
    return " or ".join(sorted(names or ["rate"], reverse=True)).capitalize()


def compared(effect: Effect) -> tuple[str, str]:
    """The rate, the mean or the treatment's effect: in the rule's rows, and in the others."""
    counts, outcome = effect.rule.counts, effect.outcome
    if effect.contrast:
        inside, rest = (
            difference_figure(arms.difference, is_mean=outcome.is_mean).value
            for arms in effect.contrast
        )
    elif outcome.is_mean:
        inside, rest = amounts(*effect.means[:2]) if effect.means else (UNKNOWN, UNKNOWN)
    else:
        others = counts.rows - counts.antecedent
        inside = percent(counts.both / counts.antecedent) if counts.antecedent else UNKNOWN
        rest = percent((counts.consequent - counts.both) / others) if others else UNKNOWN
    return inside, rest


def then_text(effect: Effect) -> str:
    """Then as the rule means it: a bound that only stands for high or low values is left out."""
    outcome = effect.outcome
    if effect.contrast:
        inside, rest = (arms.difference.value for arms in effect.contrast)
        degree = "more" if abs(inside) > abs(rest) else "less"
        is_clear = all(arms.difference.low * arms.difference.high > 0 for arms in effect.contrast)
        degree = "the opposite" if inside * rest < 0 and is_clear else degree
        return f"{effect.comparer.question.compare} makes {degree} difference"
    if outcome.is_mean and (bounds := numeric_conclusion(outcome.then)):
        name = caption(effect.comparer.table.column(outcome.column))
        return f"{name} is {'higher' if bounds.high is None else 'lower'}"
    return side_text(effect.rule.consequent, effect.comparer.table, brief=True)


def sentence(effect: Effect) -> str:
    """What the rule found, against the other rows."""
    rule, outcome, table = effect.rule, effect.outcome, effect.comparer.table
    rows = f"In the {counted(rule.counts.antecedent, 'row')} with "
    rows += side_phrase(rule.antecedent, table)
    if effect.contrast and rule.counts.antecedent:
        arms = arms_of(effect.comparer.table, effect.comparer.question)
        inside, rest = (arms_text(part, outcome, arms) for part in effect.contrast)
        return f"{rows}, {subject(outcome)} {inside}. In the other rows it is {rest}."
    if outcome.is_mean and effect.means:
        inside, rest, median, other_median = amounts(*effect.means[:4])
        return (
            f"{rows}, {caption(table.column(outcome.column))} averages {inside} (median {median}), "
            f"against {rest} (median {other_median}) in the other rows."
        )
    return rule_sentence(rule, table)


def subject(outcome: Outcome) -> str:
    return f"the {'mean' if outcome.is_mean else 'rate'} of {outcome.text} is"


def arms_text(arms: Arms, outcome: Outcome, treatment: Treatment) -> str:
    treated, control = levels_text(outcome, arms.treated, arms.control)
    difference = difference_figure(arms.difference, is_mean=outcome.is_mean)
    return (
        f"{treated} with {treatment.column} = {treatment.treated} and {control} with "
        f"{treatment.control}, a difference of {difference}"
    )


def figures_sentence(effect: Effect) -> str:
    """The figures that are published, with their 95% intervals."""
    if effect.contrast:
        return f"Gap between the two differences: {size_figure(effect)}."
    if effect.outcome.is_mean:
        then = side_text(effect.rule.consequent)
        return f"Difference of means: {size_figure(effect)}. The rule's counts take Then as {then}."
    ratio, odds, difference = effect.risks
    averages = ""
    if effect.means is not None:
        inside, rest = amounts(*effect.means[:2])
        averages = f" {effect.outcome.column} averages {inside} there, against {rest}."
    return (
        f"Risk ratio {ratio_figure(ratio)}, odds ratio {ratio_figure(odds)}, "
        f"risk difference {difference_figure(difference, is_mean=False)}.{averages}"
    )


def adjusted_sentence(effect: Effect, adjusted: Adjusted) -> str:
    if math.isnan(effect.size(adjusted).value):
        return f"Too few rows alike in {joined(adjusted.columns)} can be compared."
    return (
        f"Among rows alike in {joined(adjusted.columns)}, the {size_name(effect).lower()} is "
        f"{size_figure(effect, adjusted)}, against {size_figure(effect).value} unadjusted."
    )


def confounder_label(confounder: Confounder | None) -> str:
    if confounder is None:
        return ""
    return f"{'reversed by' if confounder.is_reversed else 'mostly'} {confounder.column}"


def cautions(effect: Effect) -> list[tuple[str, str]]:
    """What becomes of the rule among rows alike: a few words, and a sentence."""
    found = []
    if effect.adjusted:
        found.append(("Adjusted.", adjusted_sentence(effect, effect.adjusted)))
    if effect.without_confounder:
        label = confounder_label(effect.confounder)
        lead = f"{label[0].upper()}{label[1:]}."
        found.append((lead, adjusted_sentence(effect, effect.without_confounder)))
    return found


def strata_texts(effect: Effect, name: str) -> list[list[str]]:
    """For each level of a column: its label, then the rows and their outcome in and out of If."""
    strata = effect.strata(name)
    levels = iter(levels_text(effect.outcome, *(v for s in strata for v in (s.inside, s.rest))))
    return [
        [s.label, f"{s.inside_rows:,}", next(levels), f"{s.rest_rows:,}", next(levels)]
        for s in strata
    ]
