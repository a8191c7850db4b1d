"""Tables whose true rules are known, because they were planted."""

import math
from string import ascii_uppercase

import numpy as np

from narm_core.arrays import Codes
from narm_core.compare.plan import Subject
from narm_core.compare.recipes import Recipe, Variable
from narm_core.conditions import Condition, Interval, Item
from narm_core.rules.matching import count_rule, side_rows
from narm_core.rules.rule import Alternative, Rule
from narm_core.table.dataset import Dataset
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import explaining

_DIGITS_OF_RANGE = 4
_SLAB_FILLED = 0.9
_HUNDREDTHS_IN_A_BAND = 1000


def generate(recipe: Recipe, name: str) -> Subject:
    """The same recipe always gives the same table, and the bounds do not depend on its size."""
    for_bounds, for_cells, for_outcome = np.random.default_rng(recipe.seed).spawn(3)
    variables = _variables(recipe)
    boxes = [_box(recipe, variables, rule, for_bounds) for rule in range(recipe.rules)]
    causes = Table(tuple(_column(variable, recipe.rows, for_cells) for variable in variables))
    groups = _groups(causes, boxes, recipe.noise, for_outcome)
    make_outcome = _numeric_outcome if recipe.numeric_outcome else _class_outcome
    outcome, conclusions = make_outcome(recipe, groups, for_outcome)
    table = Table((*causes.columns, outcome))
    keys = [((box,), ((then,),)) for box, then in zip(boxes, conclusions, strict=True)]
    planted = tuple(Rule(*key, count_rule(table, *key)) for key in keys) if recipe.noise < 1 else ()
    credit = f"Generated with seed {recipe.seed} and {recipe.noise:.0%} noise."
    return Subject(Dataset(name, table, credit=credit), explaining(outcome.name), planted)


def _variables(recipe: Recipe) -> list[Variable]:
    """Those in the rules come first."""
    plain = [
        *(Variable(f"x{number + 1}") for number in range(recipe.conditions)),
        *(Variable(f"unrelated{number + 1}") for number in range(recipe.unrelated)),
    ]
    named = recipe.vocabulary.variables[: len(plain)]
    return [*named, *plain[len(named) :]]


def _decimals(variable: Variable) -> int:
    return _DIGITS_OF_RANGE - math.floor(math.log10(variable.high - variable.low))


def _column(variable: Variable, rows: int, random: np.random.Generator) -> Column:
    values = random.uniform(variable.low, variable.high, rows).round(_decimals(variable))
    return Column(variable.name, "numeric", values)


def _box(
    recipe: Recipe, variables: list[Variable], rule: int, random: np.random.Generator
) -> Alternative:
    """Each rule keeps to its own slab of the first column, so that no row meets two."""
    slab = 1 / recipe.rules
    first = min(recipe.coverage ** (1 / recipe.conditions), _SLAB_FILLED * slab)
    width = (recipe.coverage / first) ** (1 / max(1, recipe.conditions - 1))
    return (
        _interval(variables[0], rule * slab + _offset(slab - first, random), first),
        *(
            _interval(v, _offset(1 - width, random), width)
            for v in variables[1 : recipe.conditions]
        ),
    )


def _offset(room: float, random: np.random.Generator) -> float:
    """Clear of both ends, so that rounding cannot make two boxes touch."""
    return room * random.uniform(0.1, 0.9)


def _interval(variable: Variable, start: float, width: float) -> Interval:
    low, high = (
        round(variable.low + share * (variable.high - variable.low), _decimals(variable) - 1)
        for share in (start, start + width)
    )
    return Interval(variable.name, low, high)


def _groups(
    causes: Table, boxes: list[Alternative], noise: float, random: np.random.Generator
) -> Codes:
    """The number of the rule that decides each row's outcome, from 1; 0 for the background."""
    groups = np.zeros(causes.rows, np.int32)
    for number, box in enumerate(boxes, 1):
        groups[side_rows(causes, (box,))] = number
    # Shuffling, rather than redrawing, keeps each outcome as common as it was.
    noisy = random.choice(causes.rows, round(noise * causes.rows), replace=False)
    groups[noisy] = random.permutation(groups[noisy])
    return groups


def _class_outcome(
    recipe: Recipe, groups: Codes, _: np.random.Generator
) -> tuple[Column, list[Condition]]:
    words = recipe.vocabulary
    classes = [*words.classes, *ascii_uppercase[len(words.classes) :]][: recipe.rules]
    column = Column(words.outcome, "categorical", groups, (words.background, *classes))
    return column, [Item(words.outcome, value) for value in classes]


def _numeric_outcome(
    recipe: Recipe, groups: Codes, random: np.random.Generator
) -> tuple[Column, list[Condition]]:
    """Each group is spread evenly over a band of its own."""
    name, steps = recipe.vocabulary.outcome, _HUNDREDTHS_IN_A_BAND
    values = (groups * steps + random.integers(0, steps, len(groups))) / 100
    return Column(name, "numeric", values), [
        Interval(name, band * steps / 100, ((band + 1) * steps - 1) / 100)
        for band in range(1, recipe.rules + 1)
    ]
