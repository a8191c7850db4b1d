"""CVNAR: rules spread like a virus, whose mutations change their intervals and their columns.

The individuals are in `population.virus`, and one strain's steps in `population.epidemic`.
"""

from collections.abc import Iterator
from functools import partial
from itertools import compress, islice

import numpy as np
from msgspec import structs

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.fronts import (
    FRONT_MEASURES,
    PARETO,
    USUAL_MEASURES,
    front_measures,
    points_of,
    unbeaten,
    well_spread,
)
from narm_core.algorithms.job import DROPPED, LEADER, MEMBER, Frame, Job, Outbreak
from narm_core.algorithms.population.arena import Arena, build_arena
from narm_core.algorithms.population.epidemic import Disease, Strain
from narm_core.algorithms.population.evaluation import FLOOR, LIMIT, UNLIMITED
from narm_core.algorithms.population.front_strain import ARCHIVED, FrontStrain
from narm_core.algorithms.population.layout import (
    LOWER,
    SIDE,
    UPPER,
    panels,
    panels_to_cover,
    preferring,
)
from narm_core.algorithms.population.reporting import Generation, best_first, reported, shares
from narm_core.algorithms.population.virus import OBJECTIVES
from narm_core.algorithms.threads import in_order, threads_for
from narm_core.algorithms.weighted import Terms, coded, expanded
from narm_core.arrays import Floats
from narm_core.rules.rule import Rule

_LEAST_EVALUATIONS = 10_000
"""A strain breaks out again until it has scored this many."""
_FIZZLE = 100
_MOST_FIZZLES = 50
"""After so many outbreaks in a row of fewer than `_FIZZLE` rules, none are left to find."""
_REPLAYED_MEMBERS = 300
_STATE_OF_FATE = np.array([MEMBER, LEADER, DROPPED], np.uint8)


class _StrainRun:
    """A strain, and when it has done enough."""

    def __init__(self, strain: Strain) -> None:
        self.strain = strain
        limit = int(strain.search.evaluations[LIMIT])
        self._has_budget = limit < UNLIMITED
        self._enough = limit if self._has_budget else _LEAST_EVALUATIONS
        self._fizzles = self._spent_before = 0

    @property
    def is_finished(self) -> bool:
        search = self.strain.search
        has_enough = search.spent >= self._enough or self._fizzles > _MOST_FIZZLES
        return search.is_over or (self.strain.has_ended and has_enough)

    @property
    def done(self) -> float:
        if self.is_finished:
            return 1.0
        if self._has_budget:
            return self.strain.search.spent / self._enough
        # The first iterations hold few individuals, and take next to no time.
        return (self.strain.iteration / self.strain.disease.iterations) ** 2

    def advance(self) -> "_StrainRun":
        """One iteration, or else a new patient zero."""
        strain = self.strain
        if not strain.has_ended:
            strain.iterate()
        else:
            fizzled = strain.search.spent - self._spent_before < _FIZZLE
            self._fizzles = self._fizzles + 1 if fizzled else 0
            self._spent_before = strain.search.spent
            strain.break_out()
        return self


def _disease(job: Job) -> Disease:
    objective, terms = coded(job.settings.objective or "", OBJECTIVES)
    if measures := front_measures(job.settings):
        terms = Terms.of(dict.fromkeys(measures, 1.0))
    return Disease(
        job.real("p_die"),
        job.real("p_superspreader"),
        job.real("p_travel"),
        job.real("p_reinfection"),
        job.real("p_isolation"),
        job.whole("ordinary_rate"),
        job.whole("superspreader_rate"),
        job.whole("iterations"),
        job.whole("distancing_from"),
        job.whole("distancing_to"),
        by_rank=job.choice("selection") == "rank",
        objective=objective,
        terms=terms,
        p_bound=job.real("p_bound") if measures else 0.0,
    )


def _budgets(arena: Arena) -> list[int]:
    """One for each strain. A wide table gets enough strains for every column to take part."""
    strains, budget = arena.job.whole("strains"), arena.job.settings.budget
    strains = max(strains, panels_to_cover(arena.layout))
    return [UNLIMITED] * strains if budget is None else shares(budget, strains, _LEAST_EVALUATIONS)


def _strain_runs(arena: Arena, budgets: list[int]) -> Iterator[_StrainRun]:
    job = arena.job
    layouts = panels(preferring(arena.layout, left_heavy=True), job.settings.seed)
    for number, (budget, layout) in enumerate(zip(budgets, layouts, strict=False)):
        # A budget is spread over the iterations, so that it is not gone before selection acts.
        capacity = min(job.whole("population"), max(budget // job.whole("iterations"), _FIZZLE))
        search = arena.search(layout, number, budget)
        kind = FrontStrain if front_measures(job.settings) else Strain
        yield _StrainRun(kind(search, _disease(job), capacity, job.whole("rules")))


class _Pandemic:
    """What all the strains add up to. They run in waves, each of which advances in step."""

    def __init__(self, arena: Arena, strains: int) -> None:
        self.wave: list[_StrainRun] = []
        self._arena = arena
        self._strains = strains
        self._wanted = arena.job.whole("rules")
        self._measures = front_measures(arena.job.settings)
        self._is_sum = arena.job.settings.objective not in OBJECTIVES
        self._rules: tuple[Rule, ...] = ()
        self._before = np.zeros(4)

    def begin(self, wave: list[_StrainRun]) -> None:
        kept = self._front(max(self._wanted, ARCHIVED)) if self._measures else self._fittest()
        self._rules, self._before, self.wave = kept, self._totals(), wave

    def _totals(self) -> Floats:
        own = [
            (c.done, c.strain.search.spent, c.strain.recovered, c.strain.dead) for c in self.wave
        ]
        totals: Floats = np.vstack([self._before, *map(np.array, own)]).sum(axis=0)
        return totals

    def under_way(self) -> Generation:
        """Progress alone, since the strains are writing to their populations."""
        done, evaluations, _, _ = self._totals().tolist()
        return Generation(done / self._strains, int(evaluations), np.zeros(0), None)

    def rules(self) -> tuple[Rule, ...]:
        if self._measures:
            return self._front(self._wanted)
        if not self._is_sum:
            return self._fittest()
        return tuple(
            structs.replace(r, fitness=float(expanded(r.fitness or 0.0))) for r in self._fittest()
        )

    def _fittest(self) -> tuple[Rule, ...]:
        strains = [run.strain for run in self.wave]
        # One strain's rules are all different, so none below its last can be among the best.
        lowest = max((strain.best.fitness.min() for strain in strains), default=0.0)
        found = list(self._rules)
        for strain in strains:
            able = strain.best.take(np.flatnonzero(strain.best.fitness >= lowest))
            found += self._arena.rules(strain.search.layout, able)
        return best_first(found)[: self._wanted]

    def _front(self, most: int) -> tuple[Rule, ...]:
        """A well-spread choice of the rules that none in any strain's archive dominates."""
        strains = [run.strain for run in self.wave if isinstance(run.strain, FrontStrain)]
        archives = [strain.front for strain in strains]
        parts = [points_of(self._rules, self._measures), *(points for _, points in archives)]
        points = np.concatenate(parts)
        places = unbeaten(points)
        is_chosen = np.zeros(len(points), np.bool_)
        is_chosen[places[well_spread(points[places], most)]] = True
        earlier, *chosen = np.split(is_chosen, np.cumsum(list(map(len, parts)))[:-1])
        found = list(compress(self._rules, earlier))
        for strain, (members, _), own in zip(strains, archives, chosen, strict=True):
            found += self._arena.rules(strain.search.layout, members.take(np.flatnonzero(own)))
        return best_first(found)

    def generation(self, active: list[_StrainRun]) -> Generation:
        done, evaluations, recovered, dead = self._totals().tolist()
        fitness = np.concatenate([c.strain.infected.fitness[: c.strain.size] for c in active])
        fitness = expanded(fitness) if self._is_sum else fitness
        series = {"Infected": float(len(fitness)), "Recovered": recovered, "Dead": dead}
        return Generation(done / self._strains, int(evaluations), fitness, self.rules, series)


def evolve(arena: Arena) -> Iterator[Generation]:
    job, budgets = arena.job, _budgets(arena)
    runs, pandemic = _strain_runs(arena, budgets), _Pandemic(arena, len(budgets))
    with threads_for(job) as threads:
        while not job.stop.requested and (wave := list(islice(runs, job.whole("strains")))):
            pandemic.begin(wave)
            while active := [run for run in wave if not run.is_finished]:
                for advanced in in_order(job, _StrainRun.advance, active, threads):
                    if advanced is None:
                        yield pandemic.under_way()
                yield pandemic.generation(active)


def replay(job: Job) -> list[Frame]:
    """Of every strain's outbreaks, the one that came to the fittest rule; else the longest."""
    arena = build_arena(job)
    if arena is None:
        return []

    def merit(frames: list[Frame]) -> tuple[float, int]:
        return max(np.fmax.reduce(f.fitness, initial=-np.inf) for f in frames), len(frames)

    runs = _strain_runs(arena, _budgets(arena))
    return max((frames for run in runs for frames in _outbreaks(arena, run)), key=merit, default=[])


def _outbreaks(arena: Arena, run: _StrainRun) -> Iterator[list[Frame]]:
    frames: list[Frame] = []
    recovered = dead = 0
    while not run.is_finished:
        strain = run.advance().strain
        if strain.iteration == 0:
            yield from filter(None, [frames])
            frames, recovered, dead = [], strain.recovered, strain.dead
        if strain.size:
            caption = (
                f"Iteration {strain.iteration}: {strain.size:,} infected, "
                f"{strain.recovered - recovered:,} recovered, {strain.dead - dead:,} dead"
            )
            caption += ". Social distancing is in force." * strain.is_distancing
            frames.append(_frame(arena, strain, caption if strain.iteration else "Patient zero"))
    yield from filter(None, [frames])


def _frame(arena: Arena, strain: Strain, caption: str) -> Frame:
    """A sample of the infected, evenly spread over their order."""
    places = np.unique(np.linspace(0, strain.size - 1, _REPLAYED_MEMBERS).astype(np.int64))
    shown, layout = strain.infected.take(strain.order[places]), strain.search.layout
    genes = np.flatnonzero(layout.numeric & shown.boxes[0, SIDE].astype(bool))
    levels = shown.boxes[:, [LOWER, UPPER]][:, :, genes].transpose(0, 2, 1)
    first_levels = arena.index.first_level[layout.columns[genes]]
    return Frame(
        arena.index.values[first_levels[:, None] + levels],
        np.where(shown.fitness > FLOOR, shown.fitness, np.nan),
        _STATE_OF_FATE[strain.fates[places]],
        caption,
        Outbreak(strain.size, strain.is_distancing),
    )


ALGORITHM = Algorithm(
    name="cvnar",
    title="CVNAR",
    group="free",
    advice="Needs no template: it picks its own columns, and gives its fittest rules or a front.",
    citation=(
        "C. Herruzo-Lodeiro, F. Rodríguez-Díaz, A. Troncoso and M. Martínez-Ballesteros, "
        "“Bioinspired evolutionary metaheuristic based on COVID spread for discovering numerical "
        "association rules”, ACM SAC 2025, 138–145."
    ),
    search=partial(reported, evolve),
    replay=replay,
    objectives=OBJECTIVES,
    sums="any",
    objective_defaults={PARETO: {"rules": 50}},
    parameters=(
        Parameter(
            "measures",
            "Measures of the front",
            "A rule is on the front if no other is as good on all of these, and better on one.",
            ",".join(USUAL_MEASURES),
            2,
            4,
            FRONT_MEASURES,
            PARETO,
        ),
        Parameter(
            "rules",
            "Rules",
            "How many to list: the fittest, or spread over the front.",
            10,
            1,
            1000,
        ),
        Parameter("strains", "Strains", "Epidemics that run side by side.", 8, 1, 64),
        Parameter("iterations", "Iterations", "The duration of an epidemic.", 20, 1, 1000),
        Parameter(
            "population",
            "Most infected",
            "The most that one strain infects at a time.",
            5000,
            10,
            50_000,
        ),
        Parameter(
            "selection",
            "Selection",
            "Whether fitness (rank) or luck (chance) decides who dies and who super-spreads.",
            "rank",
            choices=("rank", "chance"),
        ),
        Parameter("p_die", "Mortality", "The share of the infected that die.", 0.06),
        Parameter(
            "p_superspreader", "Super-spreaders", "The share of the infected that infect many.", 0.1
        ),
        Parameter(
            "p_travel",
            "Travel",
            "The chance that a rule's offspring differ from it in many columns.",
            0.1,
        ),
        Parameter(
            "p_bound",
            "Single bound",
            "The chance that an offspring differs from its parent in one bound alone.",
            0.6,
            objective=PARETO,
        ),
        Parameter(
            "p_reinfection", "Reinfection", "The chance that a recovered rule can return.", 0.001
        ),
        Parameter(
            "p_isolation",
            "Isolation",
            "Under social distancing, the chance that an offspring is never scored.",
            0.7,
        ),
        Parameter(
            "ordinary_rate",
            "Ordinary rate",
            "The most that an ordinary spreader infects.",
            5,
            0,
            50,
        ),
        Parameter(
            "superspreader_rate",
            "Super-spreader rate",
            "The most that a super-spreader infects.",
            15,
            1,
            100,
        ),
        Parameter(
            "distancing_from",
            "Distancing after, at least",
            "The fewest iterations before social distancing begins.",
            7,
            0,
            1000,
        ),
        Parameter(
            "distancing_to",
            "Distancing after, at most",
            "The most iterations before social distancing begins.",
            12,
            0,
            1000,
        ),
    ),
)
