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
    """A supported rule is new if no earlier one had its columns, or if it fails on the first file.

    So a bound that has only moved a little is no news, and a link that has turned round is.
    """
    scheme = adapt_scheme(earlier.scheme, dataset.table)[0]
    started = datetime.now().isoformat(timespec="seconds")
    result = finish(mine_steps(prepare(dataset.table, scheme, earlier.result.settings, stop=stop)))
    run = Run(dataset, scheme, result, started)
    found = [rule for rule in result.rules if rule.verdict == "supported"]
    before = (rule for rule in earlier.result.rules if rule.verdict == "supported")
    known = {_columns(each) for rule in before for each in (rule, *rule.folded)}
    table = earlier.dataset.table
    familiar = fitting([r for r in found if _columns(r) in known][:_MOST_TRIED], table).rules
    failed = {r.key for r in retested(familiar, table, earlier.scheme) if r.verdict == "failed"}
    new = [rule for rule in found if _columns(rule) not in known or rule.key in failed]
    answer = Answer(run)
    return Sequel(run, new, [wording.sentence(answer.effect(r)) for r in new[:_MOST_WORDED]])


def _columns(rule: Rule) -> frozenset[str]:
    return frozenset(columns_of(rule.antecedent + rule.consequent))
