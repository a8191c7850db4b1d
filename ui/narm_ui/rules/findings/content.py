"""What the page of findings says, as plain data. All of it is worked out on a worker."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from narm_core.export.blocks import Grid
from narm_core.export.findings import every_column_grid, measures_text
from narm_core.inference.wording import explanation
from narm_core.pictures.charts import Picture
from narm_core.pictures.findings import arms_picture, level_pictures, picture_of
from narm_core.results import Run
from narm_core.rules.rule import Counts, Rule, columns_of, known_columns
from narm_core.rules.text import name_in, side_phrase, uncounted_label, uncounted_note
from narm_core.stopping import Stop
from narm_core.summary import wording
from narm_core.summary.answer import Answer
from narm_core.summary.effects import Effect
from narm_core.summary.figures import levels_text

_COLUMNS_NAMED = 3


class Opening(NamedTuple):
    """The answer itself."""

    question: str
    baseline: str = ""
    leading: tuple[str, ...] = ()
    """The first columns that matter."""
    why_no_rule: str = ""
    giveaway: str = ""
    giveaways: tuple[str, ...] = ()
    picture: Picture | None = None
    shifts: Sequence[str] = ()


class Background(NamedTuple):
    """What takes longest, and follows the findings."""

    explained: str
    """How much the rules explain, and the weaker terms that help them to."""
    levels: Sequence[Picture]
    every_column: Grid | None
    notes: Sequence[str]


class Finding(NamedTuple):
    rule: Rule
    sentence: str
    group: str
    """The words of the sentence that name its rows."""
    measures: str
    cautions: Sequence[str]
    picture: Picture | None
    numbering: tuple[str, ...]
    """Its columns that may only number the rows."""


def summary_of(answer: Answer, run: Run, stop: Stop) -> Iterator[Opening | Background]:
    yield Opening(answer.question)
    summary = answer.summary
    if answer.targets:
        yield Opening(answer.question, summary.baseline * (len(answer.targets) > 1))
        yield Background("", (), None, run.result.notes)
        return
    first = () if summary.overall else summary.findings[:_COLUMNS_NAMED]
    sure = [found.column for found in first if not (found.is_doubtful or found.confounder)]
    yield Opening(
        summary.question,
        summary.baseline,
        tuple(name_in(answer.table, name) for name in sure),
        answer.why_no_rule,
        summary.giveaway_text,
        summary.giveaways,
        arms_picture(answer),
        [line.strip() for line in answer.shifts_lines],
    )
    if stop.requested:
        return
    notes = summary.known_text(len(summary.known)), *run.result.notes
    yield Background(
        f"{answer.explained_text} {answer.weaker_text}".strip(),
        level_pictures(summary.findings, answer.table) if summary.findings else [],
        every_column_grid(answer) if answer.every_column else None,
        [note for note in notes if note],
    )


def counts_among_asked(answer: Answer | None, rule: Rule) -> Counts:
    """Rows without the outcome are lost to every rule alike, and the answer tells of them."""
    role = answer.analysis.space.explained if answer else None
    if role is None or role.name not in known_columns(rule.consequent):
        return rule.counts
    return rule.counts._replace(total=rule.counts.total - role.column.missing)


def _among_alike(effect: Effect) -> str:
    """Where the question adjusts, but the sentence has the plain figures."""
    rule = effect.rule
    if effect.adjusted is None or rule.trend or (rule.evidence and rule.evidence.beside):
        return ""
    inside, rest = levels_text(effect.outcome, *effect.adjusted_levels)
    return f" {wording.sentence_case(wording.alike_in(effect.beside))}, {inside} against {rest}."


def findings_of(
    answer: Answer, rules: Sequence[Rule], with_measures: bool, stop: Stop
) -> Iterator[Finding]:
    for rule in rules:
        if stop.requested:
            return
        effect, table, evidence = answer.effect(rule), answer.table, rule.evidence
        is_doubted = evidence and (evidence.verdict != "supported" or evidence.guess)
        uncounted = (
            uncounted_note(rule, table) if uncounted_label(counts_among_asked(answer, rule)) else ""
        )
        cautions = [explanation(rule) if is_doubted else "", uncounted]
        if confounder := effect.confounder:
            fate = "the link is reversed" if confounder.is_reversed else "most of the link is gone"
            cautions.append(f"Among rows alike in {name_in(table, confounder.column)}, {fate}.")
        own = columns_of(rule.antecedent + rule.consequent)
        yield Finding(
            rule,
            wording.sentence(effect) + _among_alike(effect),
            name_in(table, rule.trend.column)
            if rule.trend
            else side_phrase(rule.antecedent, table),
            measures_text(rule, "support", "confidence", "lift") * with_measures,
            [caution for caution in cautions if caution],
            picture_of(effect),
            tuple(name for name in own if name in answer.analysis.space.numbering),
        )
