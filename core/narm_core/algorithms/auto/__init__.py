"""Auto: a short list of supported rules, with no template and no parameter to set.

1. Encode the table once: every way to ask about a column, in a few bins (`search`).
2. List what to explain: each class, and each numeric column as a whole (`inference.targets`).
3. For each, take the column or the group (`subgroups`) that explains most of what is left, make
   rules of it (`proposing`), test them, and go on (`explaining`).
4. Fold the rules that repeat one another, and rank the rest (`shortlist`).
5. With a minimum confidence, also find the widest groups that reach it (`reaching`).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from narm_core.algorithms.auto import plan
from narm_core.algorithms.auto.explaining import Explainer, Findings
from narm_core.algorithms.auto.joining import joined
from narm_core.algorithms.auto.reaching import WindowSearch, can_reach
from narm_core.algorithms.auto.shortlist import Shortlist
from narm_core.algorithms.auto.subgroups import search_space
from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.job import Job, Step
from narm_core.algorithms.threads import in_order, in_turns
from narm_core.inference.analysis import Analysis
from narm_core.inference.judge import Judge
from narm_core.inference.replication import judged_as_planned
from narm_core.inference.targets import Target, is_asked, targets_of
from narm_core.redundancy.known import known_relations, relatives, tied_to
from narm_core.results import CurvePoint
from narm_core.rules.rule import Rule
from narm_core.templates.planning import rare_value_notes
from narm_core.templates.space import Role

_GLIMPSES = 12
_SHORT_TABLE = 15_000
_ROUNDS_UNASKED = 8
_ROUNDS_ON_A_DEFINITION = 3
_CANDIDATES_PER_COLUMN = 250


class _Task(NamedTuple):
    target: Target
    closed: frozenset[str]
    """The columns that If may not use."""
    rounds: int
    restates: bool
    """Whether If is to come from the columns that define the target."""


def search(job: Job) -> Iterator[Step]:
    roles, analysis, asked = job.space.roles, Analysis(job.space, job.ranks), is_asked(job.space)
    if job.space.question.planned:
        target = targets_of(analysis)[-1]
        rules = judged_as_planned(Judge(analysis), (target.then(target.sign),))
        yield Step(1.0, len(rules), listing=tuple(rules))
        return
    effort = plan.EFFORTS[job.choice("effort")]
    yield Step(0.0, 0, notes=tuple(rare_value_notes(job.space, job.min_support)))
    targets = _affordable(targets_of(analysis), len(roles), job.settings.budget)
    space = search_space(job, analysis, len(targets), effort.rounds if asked else _ROUNDS_UNASKED)
    yield Step(0.0, 0)
    if job.stop.requested:
        return
    tasks = list(_tasks(job, roles, targets, space.allowance.rounds))
    shortlist = Shortlist(space.view, space.analysis.sets, job.table, asked)

    reaches = can_reach(job.space, job.settings)

    def explain(task: _Task) -> Findings:
        findings = Explainer(space, task.target, task.closed, asked).findings(task.rounds)
        if reaches and not asked and not task.restates:
            return WindowSearch(space, task.target, task.closed).added_to(findings)
        return findings

    finished = searched = 0
    every = max(1, len(tasks) // _GLIMPSES)
    work = in_turns(explain) if job.table.rows <= _SHORT_TABLE else explain
    for findings in in_order(job, work, tasks):
        if findings is not None:
            shortlist.take(tasks[finished].target, findings, tasks[finished].restates)
            finished, searched = finished + 1, searched + findings.evaluations
        step = Step(min(finished / len(tasks), 0.99), searched)
        if findings is not None and finished % every == 0 and finished < len(tasks):
            step = _with_listing(step, shortlist.glimpse(effort.listed))
        yield step

    listing, set_aside, closing = shortlist.final(effort.listed, _how_to_list_more(job, asked))
    if job.settings.or_left or job.settings.or_right:
        listing = joined(listing, job.settings, space)
    for task in tasks if reaches and asked else ():
        if not (task.restates or job.stop.requested):
            yield Step(0.99, searched)
            windows = WindowSearch(space, task.target, task.closed).windows()
            listing, set_aside = windows.added_to(listing, set_aside, space.analysis.sets)
            searched += windows.evaluations
    done = finished / len(tasks) if tasks else 1.0
    last = Step(done, searched, set_aside=set_aside, notes=tuple(closing))
    yield _with_listing(last, listing)


def _affordable(targets: list[Target], columns: int, budget: int | None) -> list[Target]:
    """A small budget goes to a few targets, evenly spread, rather than to none."""
    if budget is None or not targets:
        return targets
    most = max(1, budget // (columns * _CANDIDATES_PER_COLUMN))
    return targets[:: -(-len(targets) // most)]


def _tasks(job: Job, roles: Sequence[Role], targets: list[Target], rounds: int) -> Iterator[_Task]:
    """The columns that define a target are searched apart, or they would hide all the others."""
    relations = known_relations(job.table)
    optional = frozenset(role.name for role in roles if role.can_left and not role.required)
    for target in targets:
        tied = tied_to(job.table, target.columns)
        defining = (optional & relatives(relations, target.columns)) - tied
        yield _Task(target, defining | tied, rounds, False)
        if defining:
            yield _Task(
                target, (optional - defining) | tied, min(rounds, _ROUNDS_ON_A_DEFINITION), True
            )


def _with_listing(step: Step, listing: tuple[Rule, ...]) -> Step:
    scores = [rule.fitness or 0.0 for rule in listing] or [0.0]
    point = CurvePoint(step.evaluations, max(scores), fmean(scores))
    return replace(step, listing=listing, curve=(point,))


def _how_to_list_more(job: Job, is_asked: bool) -> str:
    if not is_asked:
        return "To see more, choose one column to explain."
    return "" if job.choice("effort") == "thorough" else "A higher effort may list more."


ALGORITHM = Algorithm(
    name="auto",
    title="Auto",
    group="auto",
    advice="Start here: a short list of rules that are unlikely to be chance, with nothing to set.",
    citation=(
        "This project's own method. Its tests follow Webb, “Layered critical values: a powerful "
        "direct-adjustment approach to discovering significant patterns”, "
        "Machine Learning 71, 2008."
    ),
    search=search,
    joins_rules=True,
    parameters=(
        Parameter(
            "effort",
            "Effort",
            "How widely to search. Thorough tries longer rules on more rows, and lists more.",
            "normal",
            choices=tuple(plan.EFFORTS),
        ),
    ),
)
