"""A run's question, put to a later file: the findings that the first file did not have."""

from datetime import datetime
from typing import NamedTuple

from narm_core.inference.replication import retested
from narm_core.inspecting.carrying import fitting
from narm_core.mining import finish, mine_steps, prepare
from narm_core.results import Run
from narm_core.rules.rule import Rule, columns_of
from narm_core.stopping import Stop
from narm_core.summary import wording
from narm_core.summary.answer import Answer
from narm_core.table.dataset import Dataset
from narm_core.templates.adapting import adapt_scheme

_MOST_TRIED, _MOST_WORDED = 200, 30


class Sequel(NamedTuple):
    run: Run
    new: list[Rule]
    sentences: list[str]
    """Of the first few that are new."""


def sequel_of(earlier: Run, dataset: Dataset, stop: Stop) -> Sequel:
    """A supported rule is new if it fails on the first file.

    So is one on columns that no earlier rule had, unless it holds there after all.
    """
    scheme = adapt_scheme(earlier.scheme, dataset.table)[0]
    started = datetime.now().isoformat(timespec="seconds")
    result = finish(mine_steps(prepare(dataset.table, scheme, earlier.result.settings, stop=stop)))
    run = Run(dataset, scheme, result, started)
    found = [rule for rule in result.rules if rule.verdict == "supported"]
    before = (rule for rule in earlier.result.rules if rule.verdict == "supported")
    known = {_columns(each) for rule in before for each in (rule, *rule.folded)}
    table = earlier.dataset.table
    tried = retested(fitting(found[:_MOST_TRIED], table).rules, table, earlier.scheme)
    back = {rule.key: rule.verdict for rule in tried}
    new = [
        rule
        for rule in found
        if back.get(rule.key) == "failed"
        or (_columns(rule) not in known and back.get(rule.key) != "held")
    ]
    answer = Answer(run)
    return Sequel(run, new, [wording.sentence(answer.effect(r)) for r in new[:_MOST_WORDED]])


def _columns(rule: Rule) -> frozenset[str]:
    return frozenset(columns_of(rule.antecedent + rule.consequent))
