"""What the report says, in its order: the answer first, and the methods and the data last."""

from collections.abc import Iterator, Sequence

from narm_core.export import figures
from narm_core.export.blocks import (
    Block,
    Field,
    Grid,
    Heading,
    Paragraph,
    Pictures,
    Section,
    Span,
    cell,
    paragraph,
)
from narm_core.export.disclosure import Disclosure
from narm_core.export.findings import every_column_grid, findings_grid, measures_text, verdict_spans
from narm_core.export.glossary import glossary
from narm_core.export.methods import data_grid, methods_text, rows_used
from narm_core.export.sheets import Cell, cell_text
from narm_core.export.tabulating import Marks, settings_sheet
from narm_core.inference.wording import explanation
from narm_core.results import Mark, Run
from narm_core.rules.rule import Rule
from narm_core.rules.text import if_text, uncounted_note
from narm_core.summary import wording
from narm_core.summary.answer import Answer, Summary, answer_to
from narm_core.summary.effects import Effect
from narm_core.table.words import counted

RULES_IN_DETAIL = 10
# Qt lays out a long table in more than linear time.
_RULES_IN_A_SECTION = 500


def report_sections(run: Run, rules: Sequence[Rule], marks: Marks) -> Iterator[Section]:
    answer = answer_to(run)
    yield _opening(run, answer)
    yield from _columns_that_matter(answer.summary)
    for start in range(0, len(rules), _RULES_IN_A_SECTION):
        grid = findings_grid(answer, rules[start : start + _RULES_IN_A_SECTION], marks, start)
        yield [grid] if start else [Heading(2, "The rules"), _listing_note(run, rules), grid]
    if uncertain := _uncertain(run, rules):
        grid = findings_grid(answer, uncertain, marks, len(rules))
        yield [Heading(2, "Strong at face value, but uncertain"), grid]
    if shifts := answer.shifts_lines:
        yield [Heading(2, "How the arms differ"), *(paragraph(line.strip()) for line in shifts)]
    if answer.every_column:
        yield [Heading(2, "Every column"), every_column_grid(answer)]
    detailed = {
        number: rule
        for number, rule in enumerate(rules, 1)
        if number <= RULES_IN_DETAIL or marks.get(rule.key, Mark()).starred
    }
    yield from _details(answer, detailed, len(rules), marks)
    if rules and not answer.outcomes:
        yield [Pictures([figures.overview(rules)])]
    if terms := glossary(answer, [*rules, *uncertain], list(detailed.values())):
        entries = (paragraph(Span(f"{term}. ", True), meaning) for term, meaning in terms.items())
        yield [Heading(2, "How to read this report"), *entries]
    settings = [
        [cell(str(name)), cell(f"{value:,}" if _is_count(name, value) else cell_text(value))]
        for name, value in settings_sheet(run, len(rules)).rows
    ]
    yield [Heading(2, "Settings"), Grid([Field("Setting", 1), Field("Value", 3)], settings)]
    yield [Heading(2, "Methods"), paragraph(methods_text(run, answer))]
    yield [Heading(2, "The data"), data_grid(Disclosure(run.dataset, run.scheme, rules).mined)]


def _is_count(name: Cell, value: Cell) -> bool:
    return type(value) is int and name != "Seed"


def _opening(run: Run, answer: Answer) -> Section:
    summary = answer.summary
    stopped = " The search was stopped early." if run.result.stopped else ""
    texts = (" ".join(answer.lead), answer.weaker_text, summary.giveaway_text, summary.known_text())
    return [
        Heading(1, answer.question),
        paragraph(Span(rows_used(run, answer) + stopped, muted=True)),
        *(paragraph(text) for text in texts if text),
    ]


def _columns_that_matter(summary: Summary) -> Iterator[Section]:
    if not summary.findings:
        return
    ranking = [
        [cell(str(number)), cell(found.column), cell(found.span), cell(found.caution)]
        for number, found in enumerate(summary.findings, 1)
    ]
    fields = [Field("#", 0.5, True), Field("Column", 3), Field(summary.measure, 5)]
    yield [Heading(2, "The columns that matter"), Grid([*fields, Field("Caution", 3.5)], ranking)]
    levels = [[cell(found.column, found.about), cell(found.levels)] for found in summary.findings]
    table = Grid([Field("Column", 1), Field(summary.measure, 4)], levels)
    legend = [Span(f"{summary.measure}, along each column’s values:", muted=True)]
    charts = figures.finding_figures(summary.findings)
    yield [Paragraph(legend), Pictures(charts[: figures.IN_A_ROW], as_table=table)]
    for start in range(figures.IN_A_ROW, len(charts), figures.IN_A_ROW):
        yield [Pictures(charts[start : start + figures.IN_A_ROW])]


def _listing_note(run: Run, rules: Sequence[Rule]) -> Block:
    found = len(run.result.rules)
    count = counted(len(rules), "rule") + (f"; the run listed {found:,}" * (found != len(rules)))
    words = f"{count}. A rule shows that things go together, not that one causes the other."
    return paragraph(Span(words, muted=True))


def _uncertain(run: Run, listed: Sequence[Rule]) -> list[Rule]:
    """They are set aside, but a reader should know of links that the rows cannot settle."""
    keys = {rule.key for rule in listed}
    rules = [
        rule
        for rule in run.result.set_aside
        if rule.evidence and rule.evidence.verdict == "uncertain" and rule.key not in keys
    ]
    # A list that the user has narrowed is reported as it is.
    is_whole = keys.issuperset(rule.key for rule in run.result.rules)
    return rules[:RULES_IN_DETAIL] if is_whole else []


def _details(
    answer: Answer, detailed: dict[int, Rule], listed: int, marks: Marks
) -> Iterator[Section]:
    which = "The first and the starred" if len(detailed) > RULES_IN_DETAIL else "The first"
    title = f"{which if listed > len(detailed) else 'The'} rules in detail"
    legend: Sequence[Span] = _LEGEND
    for number, rule in detailed.items():
        blocks: list[Block] = [Heading(2, title)] if number == 1 else []
        blocks += _detail(number, answer.effect(rule), marks.get(rule.key, Mark()))
        if plots := figures.interval_figures(answer.table, rule):
            blocks.append(Pictures(plots, legend))
            legend = ()
        yield blocks


def _detail(number: int, effect: Effect, mark: Mark) -> Iterator[Block]:
    rule, star = effect.rule, "★ " if mark.starred else ""
    left = if_text(rule, effect.analysis.table, brief=True)
    opening = f"{wording.sentence_case(left)}:" if rule.trend else f"If {left}, then"
    yield Heading(3, f"{number}. {star}{opening} {wording.then_text(effect)}")
    yield paragraph(f"{wording.sentence(effect)} {wording.figures_sentence(effect)}")
    if effect.is_counted and rule.trend is None:
        measures = measures_text(rule, "sensitivity", "specificity", "support", "lift")
        yield paragraph(Span(f"{measures}.", muted=True))
    if uncounted := uncounted_note(rule, effect.analysis.table):
        yield paragraph(Span(uncounted, muted=True))
    if rule.evidence:
        yield paragraph(*verdict_spans(rule.evidence, bold=True), f". {explanation(rule)}")
    for lead, words in wording.cautions(effect):
        yield paragraph(Span(f"{lead} ", bold=True), words)
    for name in effect.columns_to_stratify:
        yield _strata_grid(effect, name)
    if mark.note:
        yield paragraph(Span("Note: ", bold=True), mark.note)


def _strata_grid(effect: Effect, name: str) -> Grid:
    level = effect.outcome.level_name.capitalize()
    titles = ("Rows that meet If", f"{level} there", "Other rows", f"{level} there")
    rows = [list(map(cell, texts)) for texts in wording.strata_texts(effect, name)]
    return Grid([Field(name, 2), *(Field(title, 1, True) for title in titles)], rows)


_LEGEND = [
    part
    for colour, meaning in (
        (figures.MEETING, "rows that meet the rule’s other side, "),
        (figures.OTHER_ROWS, "other rows, "),
        (figures.INSIDE, "the rule’s interval."),
    )
    for part in (Span("■\N{NO-BREAK SPACE}", colour=colour), Span(meaning, muted=True))
]
