"""The rules as people would tabulate them: for reports, for pasting, and for the workbook."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from narm_core.export.blocks import Field, Grid, GridCell, Span, cell, on_single_lines, plain_text
from narm_core.export.effects import RULES_IN_DEPTH
from narm_core.export.sheets import Cell, Sheet, csv_text
from narm_core.export.tabulating import Marks, standing
from narm_core.inference.wording import simpler_text, verdict_word
from narm_core.outcomes.outcome import Form
from narm_core.results import Mark
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Evidence, Rule
from narm_core.rules.text import (
    condition_text,
    if_text,
    p_value_text,
    percent,
    side_text,
)
from narm_core.stats.estimates import Estimate
from narm_core.summary import wording
from narm_core.summary.answer import Answer
from narm_core.summary.effects import Effect
from narm_core.summary.figures import UNKNOWN, figure, levels_text
from narm_core.table.table import Table

_RISK_RATIO = MEASURES["risk_ratio"]
_VERDICT_COLOURS = {
    **dict.fromkeys(("supported", "held"), "#009e73"),
    **dict.fromkeys(("chance", "weaker"), "#e69f00"),
    **dict.fromkeys(("trivial", "too few rows"), "#8c8c8c"),
    "uncertain": "#56b4e9",
    "redundant": "#cc79a7",
    "failed": "#d55e00",
}


def origin(rule: Rule) -> str:
    """Empty for a rule that the search found. Only the others have an uncorrected p-value."""
    is_typed = rule.evidence is not None and rule.evidence.plain_p_value is not None
    return "planned" if rule.is_planned else "own rule" * is_typed


def verdict_spans(evidence: Evidence, *, bold: bool = False) -> list[Span]:
    dot = Span("●\N{NO-BREAK SPACE}", colour=_VERDICT_COLOURS[evidence.verdict])
    return [dot, Span(verdict_word(evidence.verdict).capitalize(), bold)]


def measures_text(rule: Rule, *names: str) -> str:
    measures = (MEASURES[name] for name in names)
    return ", ".join(f"{m.label} {m.format(m.of(rule.counts))}" for m in measures).capitalize()


def findings_grid(answer: Answer, rules: Sequence[Rule], marks: Marks, start: int = 0) -> Grid:
    """`start` rules come before these."""
    in_depth = [answer.effect(rule) for rule in rules[: max(0, RULES_IN_DEPTH - start)]]
    answer.side_by_side(*(partial(_effect_cells, effect) for effect in in_depth))
    sizes = dict.fromkeys(map(wording.size_name, in_depth)) or [_RISK_RATIO.label]
    level, question = wording.level_name(in_depth), answer.scheme.question
    size = "adjusted " * bool(question.adjust) + " or ".join(sizes)
    fields = [
        Field("#", 0.4, True),
        Field("Rows with", 4),
        Field("Outcome", 3),
        Field("Rows", 1, True),
        Field(level, 1.6, True),
        Field("In other rows", 1.2, True),
        Field(f"{size.capitalize()} (95%\N{NO-BREAK SPACE}CI)", 2.1, True),
        Field("Verdict", 2),
    ]
    rows = []
    for number, rule in enumerate(rules, start + 1):
        mark = marks.get(rule.key, Mark())
        effect = answer.effect(rule) if number <= RULES_IN_DEPTH else None
        then, *figures = _effect_cells(effect) if effect else _counted_cells(rule, answer.table)
        simpler = simpler_text(rule)
        remarks = (
            "" if answer.is_to_a_question else measures_text(rule, "support", "lift"),
            simpler and f"Simpler: {simpler}",
            mark.note and f"Note: {mark.note}",
        )
        rows.append(
            [
                cell(f"{'★ ' if mark.starred else ''}{number}"),
                [*_if_lines(rule, answer.table), *cell("", *remarks)[1:]],
                then,
                cell(f"{effect.size_of_group if effect else rule.counts.antecedent:,}"),
                *figures,
                _verdict_cell(rule, effect),
            ]
        )
    return Grid(fields, rows)


def _if_lines(rule: Rule, table: Table) -> GridCell:
    if rule.trend is not None:
        return cell(if_text(rule, table), f"figures for {side_text(rule.antecedent, table)}")
    if len(side := rule.antecedent) > 1:
        return cell(side_text(side, table))
    return [["and " * bool(n) + condition_text(part, table)] for n, part in enumerate(side[0])]


def _effect_cells(effect: Effect) -> Iterator[GridCell]:
    yield cell(wording.then_text(effect), wording.slope_text(effect))
    yield from map(cell, wording.compared(effect))
    is_adjusted = effect.adjusted is not None and not effect.contrast
    value, interval = wording.size_figure(effect, effect.adjusted)
    if effect.measure.form == "ratio":
        # As journals set a ratio's. Ends with a sign keep their "to".
        interval = interval.replace(" to ", "–")
    crude = f"unadjusted {wording.size_figure(effect).value}" * is_adjusted
    yield cell(value, interval and f"({interval})", crude)


def _counted_cells(rule: Rule, table: Table) -> Iterator[GridCell]:
    yield cell(side_text(rule.consequent, table))
    for name in ("confidence", "otherwise_confidence"):
        share = MEASURES[name].of(rule.counts)
        yield cell(percent(share) if share >= 0 else UNKNOWN)
    yield cell(_RISK_RATIO.format(_RISK_RATIO.of(rule.counts)))


def _verdict_cell(rule: Rule, effect: Effect | None) -> GridCell:
    if rule.evidence is None:
        return cell("")
    caution = wording.caution_label(effect) if effect else ""
    p_line = wording.p_text(rule.evidence.p_value)
    return [
        verdict_spans(rule.evidence),
        *cell("", p_line, origin(rule), caution)[1:],
    ]


def pasted_text(grid: Grid) -> str:
    """With tabs between the cells."""
    return csv_text(grid_sheet("Rules", grid), "\t")


def findings_sheet(answer: Answer, rules: Sequence[Rule], marks: Marks) -> Sheet:
    """With plain headings, and numbers as numbers. Columns that no rule fills are left out."""
    entries = [
        _sheet_entry(number, rule, answer, marks.get(rule.key, Mark()))
        for number, rule in enumerate(rules, 1)
    ]
    filled = {
        title: shown
        for entry in entries
        for title, shown in entry.items()
        if shown.value is not None
    }
    header = sorted(filled, key=lambda title: title in _LAST) or ["Rule", "Rows with", "Outcome"]
    rows = [
        [entry[title].value if title in entry else None for title in header] for entry in entries
    ]
    return Sheet(
        "Findings", header, rows, [filled.get(title, _Shown(None)).format for title in header]
    )


class _Shown(NamedTuple):
    value: Cell
    format: str = ""


_FORMATS = {"ratio": "0.00", "share": "0.0%", "amount": "[>=100]#,##0;[<=-100]-#,##0;0.00#"}
_LAST = ("Verdict", "Caution", "Starred", "Note")


def _sheet_entry(number: int, rule: Rule, answer: Answer, mark: Mark) -> dict[str, _Shown]:
    effect = answer.effect(rule) if number <= RULES_IN_DEPTH else None
    then = wording.then_text(effect) if effect else side_text(rule.consequent, answer.table)
    trend = rule.trend and effect and f"{if_text(rule, answer.table)}: {wording.slope_text(effect)}"
    entry = {
        "Rule": _Shown(number, "0"),
        "Rows with": _Shown(side_text(rule.antecedent, answer.table)),
        "Outcome": _Shown(then),
        "Gradual": _Shown(trend or None),
        "Rows": _Shown(rule.counts.antecedent, "#,##0"),
        "Verdict": _Shown(verdict_word(rule.verdict).capitalize() or None),
        "Caution": _Shown((wording.caution_label(effect) if effect else "") or None),
        "Starred": _Shown("yes" if mark.starred else None),
        "Note": _Shown(mark.note or None),
    }
    if effect is None:
        rates = (MEASURES[name].of(rule.counts) for name in ("confidence", "otherwise_confidence"))
        ratio = _Shown(_RISK_RATIO.of(rule.counts), _FORMATS["ratio"])
        return entry | _pair("Confidence", "share", *rates) | {"Risk ratio": ratio}
    name, form = wording.size_name(effect), effect.measure.form
    if effect.contrast:
        entry |= _pair("Effect", form, *(estimate.value for estimate in effect.contrast.effects))
    else:
        entry |= _pair(wording.level_name([effect]), effect.outcome.level_form, *effect.levels)
    entry |= _ends(name, form, effect.size())
    if effect.adjusted:
        entry |= _ends(f"Adjusted {name.lower()}", form, effect.size(effect.adjusted))
    return entry


def _pair(name: str, form: Form, *values: float) -> dict[str, _Shown]:
    titles = name, f"{name} in other rows"
    return {title: _Shown(v, _FORMATS[form]) for title, v in zip(titles, values, strict=True)}


def _ends(title: str, form: Form, estimate: Estimate) -> dict[str, _Shown]:
    titles = title, f"{title}: from", f"{title}: to"
    return {name: _Shown(end, _FORMATS[form]) for name, end in zip(titles, estimate, strict=True)}


EVERY_COLUMN_NOTE = (
    "Each column is cut in two without looking at the outcome. The interval is for that cut alone, "
    "and the p-value for the whole column, so the two need not agree."
)


def every_column_grid(answer: Answer) -> Grid:
    """Each column's rows above a plain cut, or with one label, against its other rows."""
    lines, question = answer.every_column, answer.scheme.question
    level = (
        lines[0].measure.label
        if question.compare
        else wording.level_word(lines[0].outcome).capitalize()
    )
    size = wording.gap_name(lines[0].measure) if question.compare else lines[0].measure.label
    size = f"Adjusted {size.lower()}" if question.adjust else size
    fields = [
        Field("Rows with", 3.4),
        Field("Rows", 1, True),
        Field("Other rows", 1, True),
        Field(level, 1.2, True),
        Field("In other rows", 1.2, True),
        Field(f"{size} (95%\N{NO-BREAK SPACE}CI)", 3.4, True),
        Field("Corrected p-value", 1.5, True),
    ]
    # All are written to the same decimal.
    levels = [value for line in lines for value in (line.level, line.other_level)]
    rows = []
    for line in lines:
        outcome, pair = line.outcome, (line.level, line.other_level)
        effects = [figure(outcome, line.measure, Estimate(value)).value for value in pair]
        texts = (
            f"{line.rows:,}",
            f"{line.other_rows:,}",
            *(effects if question.compare else levels_text(outcome, *pair, *levels)[:2]),
            str(figure(outcome, line.measure, line.estimate)),
            p_value_text(line.p_value),
        )
        about = f"for {outcome.name}" if len(answer.outcomes) > 1 else ""
        rows.append([cell(line.text, about), *map(cell, texts)])
    return Grid(fields, rows)


def grid_sheet(title: str, grid: Grid) -> Sheet:
    rows = [list(map(plain_text, row)) for row in on_single_lines(grid).rows]
    return Sheet(title, [field.title for field in grid.fields], rows)


def answer_sheet(answer: Answer) -> Sheet:
    question, *lines = answer.lines()
    return Sheet("Summary", [question], [[line.strip()] for line in lines], [""])


def terminal_sheet(answer: Answer, rules: Sequence[Rule]) -> Sheet:
    """A line for each rule, with the rule last, since it is the longest."""
    grid = findings_grid(answer, rules, {})
    titles = [field.title.lower().partition(" (")[0] for field in grid.fields]
    rows = []
    for rule, (number, _, then, *figures, verdict) in zip(rules, grid.rows, strict=True):
        words = standing(rule), plain_text(verdict[2 + bool(origin(rule)) :])
        text = f"{side_text(rule.antecedent, answer.table)} => {plain_text(then[:1])}"
        text += f"; {if_text(rule, answer.table)}: {plain_text(then[1:])}" if rule.trend else ""
        rows.append([*map(plain_text, (number, *figures)), ", ".join(filter(None, words)), text])
    return Sheet("Rules", [titles[0], *titles[3:], "rule"], rows)
