"""How near a template algorithm comes to the optimum that the exact search proves."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from msgspec import structs

from narm_core.compare.plan import PROVER
from narm_core.compare.run_scores import mean
from narm_core.conditions import Condition
from narm_core.rules.rule import Rule, Side, conditions_of
from narm_core.settings import Settings

Shape: TypeAlias = tuple[frozenset[Condition | str], frozenset[Condition | str]]
"""A rule without its bounds, which is what the rules of one template share."""


def proving(settings: Settings) -> Settings:
    """The exact search of the same templates, objective and thresholds, at its own budget."""
    return structs.replace(settings, algorithm=PROVER, seed=0, budget=None, parameters={})


def proved_optima(rules: Iterable[Rule]) -> dict[Shape, float]:
    """The best fitness of each template where it is proved, and positive so that it has shares."""
    return {
        _shape(rule): rule.fitness
        for rule in rules
        if rule.optimal and rule.fitness is not None and rule.fitness > 0
    }


def share_of_optimum(rules: Sequence[Rule], optima: dict[Shape, float]) -> float:
    """The mean over the proved templates. One for which the search found no rule counts as 0."""
    reached: dict[Shape, float] = {}
    for rule in rules:
        shape = _shape(rule)
        reached[shape] = max(reached.get(shape, 0.0), rule.fitness or 0.0)
    return mean([reached.get(shape, 0.0) / optimum for shape, optimum in optima.items()])


def _shape(rule: Rule) -> Shape:
    return _without_bounds(rule.antecedent), _without_bounds(rule.consequent)


def _without_bounds(side: Side) -> frozenset[Condition | str]:
    return frozenset(c.column if c.bounds else c for c in conditions_of(side))
