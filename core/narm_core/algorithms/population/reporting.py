"""Turns the generations of a search into the steps that a run reports."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.job import Job, Step
from narm_core.algorithms.population.arena import Arena, build_arena
from narm_core.algorithms.population.evaluation import FLOOR
from narm_core.arrays import Floats
from narm_core.results import CurvePoint
from narm_core.rules.rule import Rule
from narm_core.rules.text import percent
from narm_core.templates.planning import rare_value_notes

_CURVE_POINTS = 200
_EARLY_GROWTH = 1.25
"""Evenly spread points would skip the start, which a logarithmic chart shows large."""
_REPORT_SECONDS = 0.1


class Generation(NamedTuple):
    done: float
    evaluations: int
    fitness: Floats
    """Of the members alive; empty while a generation is still under way."""
    rules: Callable[[], Iterable[Rule]] | None
    """Gives all the rules so far, if called before the search goes on. None while under way."""
    series: dict[str, float] | None = None


def reported(evolve: Callable[[Arena], Iterator[Generation]], job: Job) -> Iterator[Step]:
    """Run `evolve`, which ends soon after a stop, and whose last generation is a whole one."""
    yield Step(0.0, 0, notes=rare_value_notes(job.space, job.min_support))
    arena = build_arena(job)
    curve, done, last_report = _Curve(), 0.0, time.monotonic()
    generation = Generation(0.0, 0, np.zeros(0), None)
    for generation in evolve(arena) if arena else ():
        done = min(max(done, generation.done), 0.999)
        curve.add(generation, is_due=generation.done * _CURVE_POINTS >= curve.points)
        if time.monotonic() - last_report >= _REPORT_SECONDS:
            listing = _listing(generation)
            yield Step(done, generation.evaluations, listing=listing, curve=curve.news())
            last_report = time.monotonic()
    curve.add(generation, is_due=True)
    listing, stopped = _listing(generation), job.stop.requested
    yield Step(
        done if stopped else 1.0,
        generation.evaluations,
        listing=listing,
        curve=curve.news(),
        notes=() if listing or stopped else (_nothing_found_note(job),),
    )


def _nothing_found_note(job: Job) -> str:
    if job.min_rows == 1 and job.min_confidence == 0:
        return "No rule was found that any row meets. Allow more columns or values."
    return (
        f"No rule was found with a minimum support of {percent(job.min_support)} and a minimum "
        f"confidence of {percent(job.min_confidence)}. Lower them, or allow more columns."
    )


def _listing(generation: Generation) -> tuple[Rule, ...] | None:
    return None if generation.rules is None else best_first(generation.rules())


def best_first(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """Each rule once, at its highest fitness; ties go to the higher support."""
    distinct: dict[object, Rule] = {}
    for rule in sorted(rules, key=lambda rule: (-(rule.fitness or 0.0), -rule.counts.both)):
        distinct.setdefault(rule.key, rule)
    return tuple(distinct.values())


class _Curve:
    """The best fitness so far and the population's mean, of the rules within the thresholds."""

    def __init__(self) -> None:
        self.points = 0
        self._best = FLOOR
        self._evaluations = -1
        self._unsent: list[CurvePoint] = []

    def add(self, generation: Generation, *, is_due: bool) -> None:
        fitness = generation.fitness[generation.fitness > FLOOR]
        if not len(fitness):
            return
        self._best = max(self._best, float(fitness.max()))
        has_grown = generation.evaluations > _EARLY_GROWTH * self._evaluations
        if has_grown or (is_due and generation.evaluations > self._evaluations):
            self._evaluations = generation.evaluations
            mean, series = min(float(fitness.mean()), self._best), generation.series or {}
            self._unsent.append(CurvePoint(generation.evaluations, self._best, mean, series))
            self.points += is_due

    def news(self) -> tuple[CurvePoint, ...]:
        unsent, self._unsent = self._unsent, []
        return tuple(unsent)


def shares(budget: int, most: int, least: int) -> list[int]:
    """A budget split evenly among up to `most` restarts, but among fewer if each gets too few."""
    parts = max(1, min(most, budget // least))
    return [(budget + part) // parts for part in range(parts)]
