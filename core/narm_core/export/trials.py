"""How a report's rules fared on other data."""

from collections.abc import Sequence

from narm_core.export.blocks import Field, Grid, GridCell, Heading, Section, cell, paragraph, remark
from narm_core.export.effects import RULES_IN_DEPTH
from narm_core.export.findings import measures_text, verdict_spans
from narm_core.inference.replication import analysis_on
from narm_core.results import Figures, OtherData
from narm_core.rules.rule import Rule
from narm_core.rules.text import if_text
from narm_core.stats.estimates import Estimate
from narm_core.summary import wording
from narm_core.summary.answer import Answer
from narm_core.summary.effects import Effect
from narm_core.summary.figures import figure, levels_text
from narm_core.table.table import Table
from narm_core.table.words import counted, joined

_OUTCOMES = {
    "held": "held",
    "weaker": "came out weaker",
    "failed": "failed",
    "too few rows": "had too few rows to tell",
}


def other_data(
    answer: Answer, name: str, table: Table, rules: Sequence[Rule], *, with_effects: bool
) -> OtherData:
    """`rules` are as `retested` gave them. Without effects, their counts are reported."""
    figures = []
    if with_effects:
        analysis = analysis_on(table, answer.scheme)
        figures = [_figures(Effect(analysis, r, lambda: None)) for r in rules[:RULES_IN_DEPTH]]
    return OtherData(name, table.rows, tuple(rules), tuple(figures))


def _figures(effect: Effect) -> Figures:
    contrast = effect.contrast
    inside, rest = (e.value for e in contrast.effects) if contrast else effect.levels
    value, low, high = map(float, effect.slope or effect.size(effect.adjusted))
    return Figures(int(effect.size_of_group), (float(inside), float(rest)), (value, low, high))


def tried_among(other: OtherData, listed: Sequence[Rule]) -> list[tuple[int, Rule, int]]:
    """Each listed rule that was tried: its number, the rule, and its place in `other`."""
    places = {rule.key: place for place, rule in enumerate(other.rules)}
    return [(n, rule, places[rule.key]) for n, rule in enumerate(listed, 1) if rule.key in places]


def trial_sentence(other: OtherData, listed: Sequence[Rule]) -> str:
    verdicts = [other.rules[place].verdict for _, _, place in tried_among(other, listed)]
    parts = [f"{verdicts.count(v):,} {words}" for v, words in _OUTCOMES.items() if v in verdicts]
    return (
        f"Of {counted(len(verdicts), 'rule')} tried on “{other.name}” "
        f"({counted(other.rows, 'row')}), {joined(parts)}."
    )


def trial_grid(answer: Answer, other: OtherData, listed: Sequence[Rule]) -> Grid:
    rows = []
    for number, before, place in tried_among(other, listed)[:RULES_IN_DEPTH]:
        first, after = answer.effect(before), other.rules[place]
        if place < len(other.figures):
            pair = _figures(first), other.figures[place]
            size, figures = pair[1].rows, [_figures_cell(first, each) for each in pair]
        else:
            size, figures = after.counts.antecedent, [_counts_cell(before), _counts_cell(after)]
        verdict = cell("")
        if evidence := after.evidence:
            verdict = [verdict_spans(evidence), *cell("", wording.p_text(evidence.p_value))[1:]]
        sides = if_text(before, answer.table), wording.then_text(first)
        rows.append([*map(cell, (str(number), *sides, f"{size:,}")), *figures, verdict])
    fields = [
        Field("#", 0.4, True),
        Field("Rows with", 3),
        Field("Outcome", 2.2),
        Field("Rows now", 1, True),
        *(Field(when + " (95% CI)" * bool(other.figures), 3) for when in ("Before", "Now")),
        Field("Verdict", 1.7),
    ]
    return Grid(fields, rows)


def trial_section(answer: Answer, other: OtherData, listed: Sequence[Rule]) -> Section:
    is_cut = len(tried_among(other, listed)) > RULES_IN_DEPTH
    return [
        Heading(2, f"On other data: {other.name}"),
        paragraph(
            trial_sentence(other, listed) + f" The first {RULES_IN_DEPTH} are listed." * is_cut
        ),
        remark("The rules were not changed, and their p-values allow only for their number."),
        trial_grid(answer, other, listed),
    ]


def _counts_cell(rule: Rule) -> GridCell:
    if not rule.counts.antecedent:
        return cell("")
    true_for = f"true for {rule.counts.both:,} of {rule.counts.antecedent:,}"
    return cell(measures_text(rule, "support", "confidence", "lift"), true_for)


def _figures_cell(effect: Effect, figures: Figures) -> GridCell:
    """`effect` says what kind of figures they are."""
    outcome, size = effect.outcome, Estimate(*figures.size)
    adjusted = "adjusted " * bool(effect.beside)
    if not figures.rows:
        return cell("")
    if (trend := effect.rule.trend) is not None:
        name = "slope" if outcome.is_linear else outcome.slope.label.lower()
        step = wording.step_text(effect.analysis.table.column(trend.column), trend)
        return cell(f"{adjusted}{name} {figure(outcome, outcome.slope, size)} {step}")
    levels = levels_text(outcome, *figures.levels)
    if effect.contrast:
        levels = [figure(outcome, effect.measure, Estimate(v)).value for v in figures.levels]
    value, interval = figure(outcome, effect.measure, size)
    return cell(
        " against ".join(levels) + wording.crude_label(outcome, effect.beside),
        f"{adjusted}{wording.size_name(effect).lower()} {value}",
        interval and f"({interval})",
    )
