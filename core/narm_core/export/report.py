"""What the report says, in its order: the answer first, and the methods and the data last."""

from collections.abc import Iterator, Sequence

from narm_core.answer import wording
from narm_core.answer.effects import Effect
from narm_core.answering import Answer, Summary, answer_to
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
from narm_core.export.findings import findings_grid, measures_text, verdict_spans
from narm_core.export.methods import data_grid, methods_text, rows_used
from narm_core.export.sheets import Cell, cell_text
from narm_core.export.tabulating import Marks, settings_sheet
from narm_core.results import Mark, Run
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Rule
from narm_core.rules.text import side_text, uncounted_note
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
    yield from _uncertain(run, answer, rules, marks)
    yield from _details(answer, rules, marks)
    if rules and not answer.outcomes:
        yield [Pictures([figures.overview(rules)])]
    yield [Heading(2, "How to read this report"), *(paragraph(Span(a, True), b) for a, b in _KEY)]
    settings = [
        [cell(str(name)), cell(f"{value:,}" if _is_count(name, value) else cell_text(value))]
        for name, value in settings_sheet(run, len(rules)).rows
    ]
    yield [Heading(2, "Settings"), Grid([Field("Setting", 1), Field("Value", 3)], settings)]
    yield [Heading(2, "Methods"), paragraph(methods_text(run, answer))]
    yield [Heading(2, "The data"), data_grid(answer.table)]


def _is_count(name: Cell, value: Cell) -> bool:
    return type(value) is int and name != "Seed"


def _opening(run: Run, answer: Answer) -> Section:
    summary = answer.summary
    stopped = " The search was stopped early." if run.result.stopped else ""
    texts = (" ".join(answer.lead(answer.explained())), summary.giveaway_text, summary.known_text())
    return [
        Heading(1, answer.question),
        paragraph(Span(rows_used(run, answer) + stopped, muted=True)),
        *(paragraph(text) for text in texts if text),
    ]


def _columns_that_matter(summary: Summary) -> Iterator[Section]:
    if not summary.findings:
        return
    ranking = [
        [cell(str(number)), cell(found.driver.column), cell(found.span), cell(found.caution)]
        for number, found in enumerate(summary.findings, 1)
    ]
    fields = [Field("#", 0.5, True), Field("Column", 3), Field(summary.measure, 5)]
    yield [Heading(2, "The columns that matter"), Grid([*fields, Field("Caution", 3.5)], ranking)]
    levels = [
        [cell(found.driver.column, found.about), cell(found.levels)] for found in summary.findings
    ]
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


def _uncertain(run: Run, answer: Answer, listed: Sequence[Rule], marks: Marks) -> Iterator[Section]:
    """They are set aside, but a reader should know of links that the rows cannot settle."""
    keys = {rule.key for rule in listed}
    rules = [
        rule
        for rule in run.result.set_aside
        if rule.evidence and rule.evidence.verdict == "uncertain" and rule.key not in keys
    ]
    # A list that the user has narrowed is reported as it is.
    if rules and keys.issuperset(rule.key for rule in run.result.rules):
        grid = findings_grid(answer, rules[:RULES_IN_DETAIL], marks, len(listed))
        yield [Heading(2, "Strong at face value, but uncertain"), grid]


def _details(answer: Answer, rules: Sequence[Rule], marks: Marks) -> Iterator[Section]:
    detailed = [
        (number, rule, mark)
        for number, rule in enumerate(rules, 1)
        if (mark := marks.get(rule.key, Mark())).starred or number <= RULES_IN_DETAIL
    ]
    which = "The first and the starred" if len(detailed) > RULES_IN_DETAIL else "The first"
    title = f"{which if len(rules) > len(detailed) else 'The'} rules in detail"
    legend: Sequence[Span] = _LEGEND
    for number, rule, mark in detailed:
        blocks: list[Block] = [Heading(2, title)] if number == 1 else []
        blocks += _detail(number, answer.effect(rule), mark)
        if plots := figures.interval_figures(answer.table, rule):
            blocks.append(Pictures(plots, legend))
            legend = ()
        yield blocks


def _detail(number: int, effect: Effect, mark: Mark) -> Iterator[Block]:
    rule, star = effect.rule, "★ " if mark.starred else ""
    left = side_text(rule.antecedent, effect.comparer.table, brief=True)
    yield Heading(3, f"{number}. {star}If {left}, then {wording.then_text(effect)}")
    yield paragraph(f"{wording.sentence(effect)} {wording.figures_sentence(effect)}")
    if not effect.outcome.is_mean and not effect.contrast:
        measures = measures_text(rule, "sensitivity", "specificity", "support", "lift")
        yield paragraph(Span(f"{measures}.", muted=True))
    if uncounted := uncounted_note(rule, effect.comparer.table):
        yield paragraph(Span(uncounted, muted=True))
    if rule.evidence:
        yield paragraph(*verdict_spans(rule.evidence, bold=True), f". {rule.evidence.explanation}")
    for lead, words in wording.cautions(effect):
        yield paragraph(Span(f"{lead} ", bold=True), words)
    for name in effect.columns_to_stratify:
        yield _strata_grid(effect, name)
    if mark.note:
        yield paragraph(Span("Note: ", bold=True), mark.note)


def _strata_grid(effect: Effect, name: str) -> Grid:
    level = "Mean" if effect.outcome.is_mean else "Rate"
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
_KEY = (
    ("Risk ratio. ", MEASURES["risk_ratio"].help),
    *((f"{MEASURES[name].label}. ", MEASURES[name].help) for name in ("support", "lift")),
    ("95% CI. ", "The range of figures that fit the rows, for a group chosen in advance."),
    (
        "Verdict. ",
        "Supported: too strong to be luck, even allowing for all the rules that were open to the "
        "search, as its p-value does. Uncertain: strong at face value, but it rests on too few "
        "units or stretches of time. "
        "Chance: it could be luck. Trivial: it says next to nothing. Redundant: a simpler rule "
        "does as well.",
    ),
    (
        "Mostly, or reversed by, a column. ",
        "Among rows alike in that column, the link is less than half as large, or points the "
        "other way. The column may be a common cause, or a step between the two.",
    ),
    ("Counts. ", "A rule is counted where all of its columns are known. Bounds are included."),
)
