"""The rules as people would tabulate them: for reports, for pasting, and for the workbook."""

from collections.abc import Iterator, Sequence

from narm_core.answer import wording
from narm_core.answer.effects import Effect
from narm_core.answer.estimates import Estimate
from narm_core.answering import Answer
from narm_core.export.blocks import Field, Grid, GridCell, Span, cell, on_single_lines, plain_text
from narm_core.export.effects import RULES_IN_DEPTH
from narm_core.export.figures import VERDICT_COLOURS
from narm_core.export.sheets import Cell, Sheet, csv_text
from narm_core.export.tabulating import Marks, standing
from narm_core.results import Mark
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Evidence, Rule, Side
from narm_core.rules.text import condition_text, p_value_text, percent, side_text
from narm_core.table.table import Table

_RISK_RATIO = MEASURES["risk_ratio"]


def verdict_spans(evidence: Evidence, *, bold: bool = False) -> list[Span]:
    dot = Span("●\N{NO-BREAK SPACE}", colour=VERDICT_COLOURS[evidence.verdict])
    return [dot, Span(evidence.verdict.capitalize(), bold)]


def measures_text(rule: Rule, *names: str) -> str:
    measures = (MEASURES[name] for name in names)
    return ", ".join(f"{m.label} {m.format(m.of(rule.counts))}" for m in measures).capitalize()


def findings_grid(answer: Answer, rules: Sequence[Rule], marks: Marks, start: int = 0) -> Grid:
    """`start` rules come before these."""
    question = answer.scheme.question
    is_adjusted = bool(question.adjust) and question.compare is None
    in_depth = [answer.effect(rule) for rule in rules[: max(0, RULES_IN_DEPTH - start)]]
    sizes = dict.fromkeys(map(wording.size_name, in_depth)) or [_RISK_RATIO.label]
    level = wording.level_name(in_depth)
    fields = [
        Field("#", 0.4, True),
        Field("If", 4.5),
        Field("Then", 1.9),
        Field("Rows", 1, True),
        Field(f"{level} there", 1.2, True),
        Field("In other rows", 1.2, True),
        Field(f"{' or '.join(sizes).capitalize()} (95%\N{NO-BREAK SPACE}CI)", 2.1, True),
        *([Field("Adjusted (95%\N{NO-BREAK SPACE}CI)", 2.1, True)] if is_adjusted else []),
        Field("Verdict", 2),
    ]
    rows = []
    for number, rule in enumerate(rules, start + 1):
        mark = marks.get(rule.key, Mark())
        effect = answer.effect(rule) if number <= RULES_IN_DEPTH else None
        then, *figures = (
            _effect_cells(effect) if effect else _counted_cells(rule, answer.table, is_adjusted)
        )
        simpler = rule.evidence.simpler if rule.evidence else ""
        remarks = (
            "" if answer.is_to_a_question else measures_text(rule, "support", "lift"),
            simpler and f"Simpler: {simpler}",
            mark.note and f"Note: {mark.note}",
        )
        rows.append(
            [
                cell(f"{'★ ' if mark.starred else ''}{number}"),
                [*_if_lines(rule.antecedent, answer.table), *cell("", *remarks)[1:]],
                then,
                cell(f"{rule.counts.antecedent:,}"),
                *figures,
                _verdict_cell(rule, effect),
            ]
        )
    return Grid(fields, rows)


def _if_lines(side: Side, table: Table) -> GridCell:
    if len(side) > 1:
        return cell(side_text(side, table))
    return [["and " * bool(n) + condition_text(part, table)] for n, part in enumerate(side[0])]


def _effect_cells(effect: Effect) -> Iterator[GridCell]:
    yield cell(wording.then_text(effect))
    yield from map(cell, wording.compared(effect))
    for adjusted in (None, effect.adjusted) if effect.adjusted else (None,):
        value, interval = wording.size_figure(effect, adjusted)
        if not effect.outcome.is_mean and not effect.contrast:
            # As journals set a ratio's. Ends with a sign keep their "to".
            interval = interval.replace(" to ", "–")
        yield cell(value, interval and f"({interval})")


def _counted_cells(rule: Rule, table: Table, is_adjusted: bool) -> Iterator[GridCell]:
    yield cell(side_text(rule.consequent, table))
    for name in ("confidence", "otherwise_confidence"):
        share = MEASURES[name].of(rule.counts)
        yield cell(percent(share) if share >= 0 else wording.UNKNOWN)
    yield cell(_RISK_RATIO.format(_RISK_RATIO.of(rule.counts)))
    yield from [cell("")] * is_adjusted


def _verdict_cell(rule: Rule, effect: Effect | None) -> GridCell:
    if rule.evidence is None:
        return cell("")
    caution = wording.confounder_label(effect.confounder if effect else None)
    p_value = p_value_text(rule.evidence.p_value)
    p_line = f"p {p_value}" if p_value.startswith("<") else f"p = {p_value}"
    return [verdict_spans(rule.evidence), *cell("", p_line, caution)[1:]]


def pasted_text(grid: Grid) -> str:
    """With tabs between the cells."""
    rows = [list(map(plain_text, row)) for row in on_single_lines(grid).rows]
    return csv_text(Sheet("Rules", [field.title for field in grid.fields], rows), "\t")


def findings_sheet(answer: Answer, rules: Sequence[Rule], marks: Marks) -> Sheet:
    """With plain headings, and numbers as numbers. Columns that no rule fills are left out."""
    entries = [
        _sheet_entry(number, rule, answer, marks.get(rule.key, Mark()))
        for number, rule in enumerate(rules, 1)
    ]
    filled = {title for entry in entries for title, value in entry.items() if value is not None}
    header = [title for title in _FORMATS if title in filled] or list(_FORMATS)[:3]
    rows = [[entry.get(title) for title in header] for entry in entries]
    return Sheet("Findings", header, rows, [_FORMATS[title] for title in header])


def _with_interval(title: str, number_format: str) -> dict[str, str]:
    return dict.fromkeys((title, f"{title}: from", f"{title}: to"), number_format)


_AMOUNT = "[>=100]#,##0;[<=-100]-#,##0;0.00#"
_FORMATS = {
    "Rule": "0",
    "If": "",
    "Then": "",
    "Rows that meet If": "#,##0",
    "Rate in these rows": "0.0%",
    "Rate in the other rows": "0.0%",
    **_with_interval("Risk ratio", "0.00"),
    **_with_interval("Adjusted risk ratio", "0.00"),
    "Mean in these rows": _AMOUNT,
    "Mean in the other rows": _AMOUNT,
    **_with_interval("Difference", _AMOUNT),
    **_with_interval("Adjusted difference", _AMOUNT),
    "Effect in these rows": _AMOUNT,
    "Effect in the other rows": _AMOUNT,
    **_with_interval("Gap in effect", _AMOUNT),
    "Verdict": "",
    "Caution": "",
    "Starred": "",
    "Note": "",
}


def _sheet_entry(number: int, rule: Rule, answer: Answer, mark: Mark) -> dict[str, Cell]:
    entry: dict[str, Cell] = {
        "Rule": number,
        "If": side_text(rule.antecedent, answer.table),
        "Then": side_text(rule.consequent, answer.table),
        "Rows that meet If": rule.counts.antecedent,
        "Verdict": rule.evidence.verdict.capitalize() if rule.evidence else None,
        "Starred": "yes" if mark.starred else None,
        "Note": mark.note or None,
    }
    rates = (MEASURES[name].of(rule.counts) for name in ("confidence", "otherwise_confidence"))
    if number > RULES_IN_DEPTH:
        return entry | _pair("Rate", *rates) | {"Risk ratio": _RISK_RATIO.of(rule.counts)}
    effect = answer.effect(rule)
    entry["Then"] = wording.then_text(effect)
    entry["Caution"] = wording.confounder_label(effect.confounder) or None
    if effect.contrast:
        entry |= _pair("Effect", *(arms.difference.value for arms in effect.contrast))
    elif effect.outcome.is_mean and effect.means:
        entry |= _pair("Mean", *effect.means[:2])
    else:
        entry |= _pair("Rate", *rates)
    name = wording.size_name(effect)
    entry |= _ends(name, effect.size())
    if effect.adjusted:
        entry |= _ends(f"Adjusted {name.lower()}", effect.size(effect.adjusted))
    return entry


def _pair(name: str, *values: float) -> dict[str, Cell]:
    return dict(zip((f"{name} in these rows", f"{name} in the other rows"), values, strict=True))


def _ends(title: str, estimate: Estimate) -> dict[str, Cell]:
    return dict(zip(_with_interval(title, ""), estimate, strict=True))


def answer_sheet(answer: Answer) -> Sheet:
    question, *lines = answer.lines()
    return Sheet("Summary", [question], [[line.strip()] for line in lines], [""])


def terminal_sheet(answer: Answer, rules: Sequence[Rule]) -> Sheet:
    """A line for each rule, with the rule last, since it is the longest."""
    grid = findings_grid(answer, rules, {})
    titles = [field.title.lower().partition(" (")[0] for field in grid.fields]
    rows = []
    for rule, (number, _, then, *figures, verdict) in zip(rules, grid.rows, strict=True):
        words = standing(rule), plain_text(verdict[2:])
        text = f"{side_text(rule.antecedent, answer.table)} => {plain_text(then)}"
        rows.append([*map(plain_text, (number, *figures)), ", ".join(filter(None, words)), text])
    return Sheet("Rules", [titles[0], *titles[3:], "rule"], rows)
