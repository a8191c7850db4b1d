"""Auto: a short list of supported rules, with no template and no parameter to set.

1. Draw a sample of the rows and turn its columns into ranks (`view.encoded`).
2. List the conclusions: each class, and the halves, tails and middles of each numeric column.
3. For each, grow rules from the best single columns and pairs (`explaining`).
4. Fit their bounds to the whole table, shorten them and judge them (`finishing`).
5. Fold the rules that repeat one another, and rank the rest (`shortlist`).
"""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from narm_core.algorithms.auto import plan
from narm_core.algorithms.auto.beam import SearchSpace
from narm_core.algorithms.auto.conclusions import conclusions_of
from narm_core.algorithms.auto.explaining import Explainer, Findings, Task
from narm_core.algorithms.auto.finishing import Finisher
from narm_core.algorithms.auto.joining import joined
from narm_core.algorithms.auto.limits import Limits
from narm_core.algorithms.auto.pairs import cells_of
from narm_core.algorithms.auto.shortlist import Shortlist
from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.job import Job, Step
from narm_core.algorithms.threads import in_order
from narm_core.counting.ranks import RankCache
from narm_core.evidence.identifiers import is_row_number
from narm_core.results import CurvePoint
from narm_core.rules.rule import Rule
from narm_core.templates.planning import rare_value_notes
from narm_core.templates.space import Role, left_out_note
from narm_core.view.encoded import View, sample_rows

_MOST_TARGETS = 3
_RARE_ROWS = 400
_LISTINGS = 12


def search(job: Job) -> Iterator[Step]:
    roles, notes = _without_row_numbers(job.space.roles)
    effort = plan.EFFORTS[job.choice("effort")]
    yield Step(0.0, 0, notes=(*notes, *rare_value_notes(job.space, job.min_support)))
    sample = yield from _draw_sample(job, roles, effort)
    if job.stop.requested:
        return
    targets = sum(role.can_right for role in roles)
    is_target = targets <= _MOST_TARGETS and targets < len(roles)
    tasks, polishing = _tasks(job, sample, effort, is_target)
    slices = plan.slices_for(tasks[0].allowance.candidates if tasks else 0, len(roles))
    space = SearchSpace(sample.grid, *sample.coarsened(slices), Limits(job, roles))
    finisher = Finisher(job, sample, polishing)
    shortlist = Shortlist(finisher, sample, is_target)

    def explain(task: Task) -> Findings:
        return Explainer(job, space, task).findings()

    finished = searched = 0
    every, tries = max(1, len(tasks) // _LISTINGS), plan.rules_to_judge(len(tasks))
    for findings in in_order(job, explain, tasks):
        if findings is not None and not job.stop.requested:
            searched += findings.evaluations
            for _ in shortlist.take(findings.fits, tasks[finished].conclusion.is_class, tries):
                yield Step(finished / len(tasks), searched + finisher.evaluations)
            finished += 1
        step = Step(min(finished / len(tasks), 0.99), searched + finisher.evaluations)
        if findings is not None and finished % every == 0 and not job.stop.requested:
            step = _with_listing(step, shortlist.listing(effort.listed, None), shortlist)
        yield step

    listing = shortlist.listing(effort.listed, job.stop)
    if job.stop.requested:
        listing = shortlist.listing(effort.listed, None)
    if job.settings.or_left or job.settings.or_right:
        listing = joined(listing, job.settings, finisher)
    closing = [*shortlist.notes(_how_to_list_more(job, is_target)), *finisher.judge.notes]
    if not listing and not job.stop.requested:
        closing.insert(0, _advice(job, is_target))
    done = finished / len(tasks) if tasks else 1.0
    last = Step(done, searched + finisher.evaluations, notes=tuple(closing))
    yield _with_listing(last, listing, shortlist)


def _without_row_numbers(roles: Sequence[Role]) -> tuple[list[Role], tuple[str, ...]]:
    """They stay where the user insists on them, or where no rule could be made without them."""
    numbers = [r for r in roles if r.is_searched and not r.required and is_row_number(r.column)]
    rest = [role for role in roles if role not in numbers]
    has_both_sides = any(r.can_left for r in rest) and any(r.can_right for r in rest)
    if not numbers or len(rest) < 2 or not has_both_sides:
        return list(roles), ()
    return rest, (left_out_note("a row number or an identifier", [r.name for r in numbers]),)


def _draw_sample(job: Job, roles: list[Role], effort: plan.Effort) -> Generator[Step, None, View]:
    size = plan.sample_size(effort, roles)
    sample = View(roles, job.table, job.ranks)
    if job.table.rows > 1.25 * size:
        rows = sample_rows(roles, size, job.settings.seed, _RARE_ROWS)
        table = job.table.select(role.name for role in roles).take(rows)
        sample = View(roles, table, RankCache(table))
    for role in roles:
        if not job.stop.requested:
            sample.width(role)
            yield Step(0.0, 0)
    return sample


def _tasks(job: Job, sample: View, effort: plan.Effort, is_target: bool) -> tuple[list[Task], int]:
    """One for each conclusion; and the candidates that are left for fitting bounds to all rows."""
    roles, budget = sample.roles, job.settings.budget
    ranges = plan.ranges_to_try(effort, roles, sample.rows)
    conclusions = plan.affordable(
        conclusions_of(sample, job.space.max_left, ranges), len(roles), budget
    )
    candidates = budget or plan.UNLIMITED
    polishing = candidates // 4 if sample.rows < job.table.rows else 0
    each = (candidates - polishing) // max(len(conclusions), 1)
    columns = sum(role.can_left for role in roles)
    kinds = Counter(conclusion.is_class for conclusion in conclusions)
    shares = {k: plan.allowance_of(effort, n, each, sample.rows, columns) for k, n in kinds.items()}
    cells = {kind: cells_of(sample, allowance.pairing) for kind, allowance in shares.items()}
    tasks = [
        Task(c, shares[c.is_class], cells[c.is_class], is_target and c.is_class)
        for c in conclusions
    ]
    return tasks, polishing


def _with_listing(step: Step, listing: tuple[Rule, ...], shortlist: Shortlist) -> Step:
    scores = [rule.fitness or 0.0 for rule in listing] or [0.0]
    point = CurvePoint(step.evaluations, max(scores), fmean(scores))
    return replace(step, listing=listing, set_aside=shortlist.set_aside(), curve=(point,))


def _how_to_list_more(job: Job, is_target: bool) -> str:
    if not is_target:
        return "To see more, choose one column to explain."
    return "" if job.choice("effort") == "thorough" else "A higher effort may list more."


def _advice(job: Job, is_target: bool) -> str:
    settings = job.settings
    options = [
        ("lower the minimum support or confidence", job.min_support or job.min_confidence),
        (
            "require fewer columns",
            settings.min_numeric or any(role.required for role in job.space.roles),
        ),
        ("raise the budget", settings.budget),
        ("choose one column to explain, which makes the test less strict", not is_target),
        ("set the effort to thorough", job.choice("effort") != "thorough"),
    ]
    tries = [advice for advice, applies in options if applies]
    return (
        "No rule stands out from chance. The columns may be unrelated, or the rows too few to show "
        f"a link. You could {'; '.join([*tries, 'add rows or other columns'])}."
    )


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
