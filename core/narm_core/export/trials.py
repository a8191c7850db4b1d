"""How a report's rules fared on other data."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs

from narm_core.export.blocks import Field, Grid, GridCell, Heading, Section, cell, paragraph, remark
from narm_core.export.effects import RULES_IN_DEPTH
from narm_core.export.findings import verdict_spans
from narm_core.inference.analysis import Analysis
from narm_core.rules.rule import Rule
from narm_core.rules.text import if_text
from narm_core.summary import wording
from narm_core.summary.answer import Answer
from narm_core.summary.effects import Effect
from narm_core.table.table import Table
from narm_core.table.words import counted, joined
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.space import build_space

_OUTCOMES = {
    "held": "held",
    "weaker": "came out weaker",
    "failed": "failed",
    "too few rows": "had too few rows to tell",
}


class Trial(NamedTuple):
    name: str
    """Of the other file, without its folder."""
    rules: Sequence[Rule]
    """As `retested` gave them."""
    table: Table

    def of(self, listed: Sequence[Rule]) -> list[tuple[int, Rule, Rule]]:
        """Each listed rule that was tried: its number, and the rule before and after."""
        after = {rule.key: rule for rule in self.rules}
        return [(n, rule, after[rule.key]) for n, rule in enumerate(listed, 1) if rule.key in after]


def trial_sentence(trial: Trial, listed: Sequence[Rule]) -> str:
    verdicts = [after.verdict for _, _, after in trial.of(listed)]
    parts = [f"{verdicts.count(v):,} {words}" for v, words in _OUTCOMES.items() if v in verdicts]
    return (
        f"Of {counted(len(verdicts), 'rule')} tried on “{trial.name}” "
        f"({counted(trial.table.rows, 'row')}), {joined(parts)}."
    )


def trial_section(answer: Answer, trial: Trial, listed: Sequence[Rule]) -> Section:
    question = structs.replace(answer.scheme.question, planned=())
    scheme = adapt_scheme(structs.replace(answer.scheme, question=question), trial.table)[0]
    analysis = Analysis(build_space(trial.table, structs.replace(scheme, keeps_numbering=True)))
    tried, rows = trial.of(listed), []
    for number, before, after in tried[:RULES_IN_DEPTH]:
        first, second = answer.effect(before), Effect(analysis, after, lambda: None)
        verdict = [verdict_spans(after.evidence)] if after.evidence else []
        rows.append(
            [
                cell(str(number)),
                cell(if_text(before, answer.table), wording.then_text(first)),
                cell(f"{second.size_of_group:,}"),
                _figures(first),
                _figures(second) if second.size_of_group else cell(""),
                [
                    *verdict,
                    *cell("", wording.p_text(after.evidence.p_value) if after.evidence else "")[1:],
                ],
            ]
        )
    fields = [
        Field("#", 0.4, True),
        Field("Rule", 4),
        Field("Rows there", 1, True),
        Field("In the first data", 3.4),
        Field("In the other data", 3.4),
        Field("Result", 1.7),
    ]
    more = f" The first {RULES_IN_DEPTH} are listed." * (len(tried) > RULES_IN_DEPTH)
    return [
        Heading(2, f"On other data: {trial.name}"),
        paragraph(trial_sentence(trial, listed) + more),
        remark("The rules were not changed, and their p-values allow only for their number."),
        Grid(fields, rows),
    ]


def _figures(effect: Effect) -> GridCell:
    if effect.rule.trend is not None:
        return cell(wording.size_text(effect))
    crude = wording.crude_label(effect.outcome, effect.beside)
    return cell(" against ".join(wording.compared(effect)) + crude, wording.size_text(effect))
