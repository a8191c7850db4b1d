"""What the report says, in its order: the findings in words first, and the methods last."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from narm_core.export.blocks import (
    Block,
    Field,
    Grid,
    Heading,
    Pictures,
    Section,
    Span,
    cell,
    own_words,
    paragraph,
    remark,
)
from narm_core.export.describing import data_grid
from narm_core.export.details import detail_blocks, finding_paragraph, overall_blocks
from narm_core.export.disclosure import Disclosure
from narm_core.export.findings import EVERY_COLUMN_NOTE, every_column_grid, findings_grid
from narm_core.export.glossary import glossary
from narm_core.export.methods import methods_paragraphs, rows_used
from narm_core.export.sheets import Cell, cell_text
from narm_core.export.tabulating import Marks, settings_sheet
from narm_core.export.trials import trial_section, trial_sentence, tried_among
from narm_core.pictures.findings import forest_of, level_pictures
from narm_core.results import Mark, OtherData, Run
from narm_core.rules.rule import Rule
from narm_core.summary.answer import Answer, answer_to
from narm_core.summary.column_map import ColumnMap, map_of
from narm_core.summary.target import TargetAnswer
from narm_core.table.words import counted

RULES_IN_DETAIL = 10
_RULES_IN_WORDS = 8
# Qt lays out a long table in more than linear time.
_RULES_IN_A_SECTION = 500
_IN_A_ROW = 3
_OF_A_SEARCH = {"Algorithm", "Citation", "Objective", "Effort", "Candidates tried", "Rules found"}


def report_sections(
    run: Run, rules: Sequence[Rule], marks: Marks, trials: Sequence[OtherData] = ()
) -> Iterator[Section]:
    answer, words = answer_to(run), list[str]()
    trials = [trial for trial in trials if tried_among(trial, rules)]
    detailed = {
        number: rule
        for number, rule in enumerate(rules, 1)
        if number <= RULES_IN_DETAIL or marks.get(rule.key, Mark()).starred
    }
    for section in filter(None, _results(run, rules, detailed, marks, trials)):
        words += map(own_words, section)
        yield section
    if terms := glossary(answer, list(detailed.values()), " ".join(words)):
        entries = (paragraph(Span(f"{term}. ", True), meaning) for term, meaning in terms.items())
        yield [Heading(2, "How to read this report"), *entries]
    methods = methods_paragraphs(run, rules, list(detailed.values()), has_trials=bool(trials))
    yield [Heading(2, "Methods"), *map(paragraph, methods)]
    crude = [remark("These figures are not weighted.")] * any(
        o.is_weighted for o in answer.outcomes[:1]
    )
    arms = answer.summary.overall.arms if answer.summary.overall else None
    mined = Disclosure(run.dataset, run.scheme, rules).mined
    yield [Heading(2, "The data"), *crude, data_grid(mined, arms)]
    yield [Heading(2, "Settings"), _settings_grid(run, len(rules))]


def _results(
    run: Run,
    rules: Sequence[Rule],
    detailed: dict[int, Rule],
    marks: Marks,
    trials: Sequence[OtherData],
) -> Iterator[Section]:
    answer = answer_to(run)
    effects = (answer.effect(rule).complete for rule in list(detailed.values())[:RULES_IN_DETAIL])
    answer.side_by_side(answer.lines, lambda: answer.every_column, *effects)
    yield list(_opening(run, answer))
    yield from (_windows(target, is_alone=len(answer.targets) == 1) for target in answer.targets)
    yield list(_in_words(run, rules, marks, trials))
    yield _forest(answer, rules)
    if shifts := answer.shifts_lines:
        yield [
            Heading(2, "Groups that grew or shrank"),
            *(paragraph(line.strip()) for line in shifts),
        ]
    yield from _columns_that_matter(answer)
    column_map = map_of(run)
    weaker = "" if answer.targets else answer.weaker_text
    notes = weaker, "" if column_map else answer.summary.known_text()
    yield [remark(text) for text in notes if text]
    yield list(_map(column_map)) if column_map else []
    which = "The first and the starred" if len(detailed) > RULES_IN_DETAIL else "The first"
    title = Heading(2, f"{which if len(rules) > len(detailed) else 'The'} findings in detail")
    for number, rule in detailed.items():
        effect, mark = answer.effect(rule), marks.get(rule.key, Mark())
        blocks = detail_blocks(number, effect, mark, is_told=number <= _RULES_IN_WORDS)
        yield [*[title] * (number == 1), *blocks]
    yield from (trial_section(answer, trial, rules) for trial in trials)
    for start in range(0, len(rules), _RULES_IN_A_SECTION):
        grid = findings_grid(answer, rules[start : start + _RULES_IN_A_SECTION], marks, start)
        yield [grid] if start else [Heading(2, "The rules"), _listing_note(run, rules), grid]
    if uncertain := _uncertain(run, rules):
        grid = findings_grid(answer, uncertain, marks, len(rules))
        yield [Heading(2, "Strong at face value, but uncertain"), grid]
    if answer.every_column:
        yield [
            Heading(2, "Every column against the outcome"),
            remark(EVERY_COLUMN_NOTE),
            every_column_grid(answer),
        ]


def _opening(run: Run, answer: Answer) -> Iterator[Block]:
    summary = answer.summary
    stopped = " The search was stopped early." if run.result.stopped else ""
    yield Heading(1, answer.question)
    yield remark(rows_used(run, answer) + stopped)
    if summary.overall:
        yield from overall_blocks(answer, summary.overall)
    lead = (text for text in answer.lead if not (summary.overall and text == summary.baseline))
    yield from map(paragraph, filter(None, (" ".join(lead), summary.giveaway_text)))


def _in_words(
    run: Run, rules: Sequence[Rule], marks: Marks, trials: Sequence[OtherData]
) -> Iterator[Block]:
    if not rules:
        return
    answer = answer_to(run)
    yield Heading(2, "Does it differ between groups?" if answer.summary.overall else "The findings")
    for number, rule in enumerate(rules[:_RULES_IN_WORDS], 1):
        effect, mark = answer.effect(rule), marks.get(rule.key, Mark())
        yield finding_paragraph(
            number, effect, mark, is_auto=run.result.settings.algorithm == "auto"
        )
    yield from (paragraph(trial_sentence(trial, rules)) for trial in trials)
    more = len(rules) - _RULES_IN_WORDS
    further = f"The table of rules has {more:,} more. " * (more > 0)
    apart = "Each finding is measured by itself, unless it says otherwise. " * (len(rules) > 1)
    yield remark(further + (_CAUSE_OF_ARMS if answer.summary.overall else apart + _CAUSE))


_CAUSE = "A rule shows that things go together, not that one causes the other."
_CAUSE_OF_ARMS = "A difference between the arms shows a cause only if they were assigned at random."


def _windows(target: TargetAnswer, *, is_alone: bool) -> Section:
    """The only target's question and lead open the report."""
    first, *figures = target.header
    fields = [Field(first, 5), *(Field(title, 0.6 + len(title) / 9, True) for title in figures)]
    grid = [Grid(fields, [list(map(cell, row)) for row in target.rows])] * bool(target.rows)
    return (
        grid if is_alone else [Heading(2, target.question), paragraph(" ".join(target.lead)), *grid]
    )


def _map(column_map: ColumnMap) -> Iterator[Block]:
    """Without the notices on doubtful data, which may quote cells that were not mined."""
    yield from (Heading(2, "How the columns hang together"), paragraph(column_map.lead))
    for title, lines in replace(column_map, notices=()).sections:
        yield Heading(3, title)
        yield from map(paragraph, lines)


def _forest(answer: Answer, rules: Sequence[Rule]) -> Section:
    if (forest := forest_of(answer, rules)) is None:
        return []
    legend = "Each planned group against the other rows."
    if answer.summary.overall:
        legend = (
            "The effect in each group and in its other rows; the dashed line is that in all rows. "
            "The corrected interaction p-value asks whether the two differ."
        )
    return [Pictures([forest.drawn()]), remark(legend)]


def _columns_that_matter(answer: Answer) -> Iterator[Section]:
    summary = answer.summary
    drawings = [picture.drawn() for picture in level_pictures(summary.findings, answer.table)]
    weighted = ", weighted" * bool(summary.outcome and summary.outcome.is_weighted)
    legend = remark(f"{summary.measure}{weighted}, along each column’s values.")
    for start in range(0, len(drawings), _IN_A_ROW):
        row = Pictures(drawings[start : start + _IN_A_ROW])
        yield [row] if start else [Heading(2, "The columns that matter"), legend, row]


def _listing_note(run: Run, rules: Sequence[Rule]) -> Block:
    found = len(run.result.rules)
    count = counted(len(rules), "rule") + (f"; the run listed {found:,}" * (found != len(rules)))
    return remark(f"{count}. The p-values are corrected.")


def _uncertain(run: Run, listed: Sequence[Rule]) -> list[Rule]:
    """They are set aside, but a reader should know of links that the rows cannot settle."""
    keys = {rule.key for rule in listed}
    rules = [
        rule
        for rule in run.result.set_aside
        if rule.verdict == "uncertain" and rule.key not in keys
    ]
    # A list that the user has narrowed is reported as it is.
    is_whole = keys.issuperset(rule.key for rule in run.result.rules)
    return rules[:RULES_IN_DETAIL] if is_whole else []


def _settings_grid(run: Run, exported: int) -> Grid:
    rows = [
        [cell(str(name)), cell(f"{value:,}" if _is_count(name, value) else cell_text(value))]
        for name, value in settings_sheet(run, exported).rows
        if not (run.scheme.question.planned and name in _OF_A_SEARCH)
    ]
    return Grid([Field("Setting", 1), Field("Value", 3)], rows)


def _is_count(name: Cell, value: Cell) -> bool:
    return type(value) is int and name != "Seed"
