"""A run narrowed to one of its templates, so that a single search can be followed or timed."""

from msgspec import structs

from narm_core.algorithms.ordinals import numbered_space
from narm_core.conditions import Condition
from narm_core.results import Result
from narm_core.rules.rule import Rule, Side, conditions_of
from narm_core.settings import Settings
from narm_core.templates.scheme import ColumnScheme, Placement, Position, Scheme
from narm_core.templates.space import Space
from narm_core.templates.template import Template


def template_of(rule: Rule, space: Space) -> Template:
    """The template of a rule without OR."""
    roles = numbered_space(space).by_name

    def parts(side: Side) -> tuple[tuple[Condition, ...], tuple[str, ...]]:
        conditions = conditions_of(side)
        items = tuple(c for c in conditions if not roles[c.column].is_searched)
        return items, tuple(c.column for c in conditions if c not in items)

    return Template(*parts(rule.antecedent), *parts(rule.consequent))


def narrowed(template: Template, settings: Settings) -> tuple[Scheme, Settings]:
    """A scheme and settings that stand for this template and no other."""
    columns = _placed("left", template.left_items, template.left_columns)
    columns |= _placed("right", template.right_items, template.right_columns)
    size = len(template.left_columns + template.right_columns)
    return (
        Scheme(columns, others="nowhere"),
        structs.replace(settings, min_numeric=size, max_numeric=size),
    )


def narrowed_to_best(result: Result, space: Space) -> tuple[Scheme, Settings]:
    """Repeats the search that gave a run's best rule, since each template has its own seed."""
    budget = result.settings.budget
    share = budget and max(1, budget // result.templates)
    settings = structs.replace(result.settings, budget=share)
    return narrowed(template_of(result.rules[0], space), settings)


def _placed(
    position: Position, items: tuple[Condition, ...], searched: tuple[str, ...]
) -> dict[str, ColumnScheme]:
    placement = Placement(position, required=True)
    columns = dict.fromkeys(searched, ColumnScheme(placement))
    for item in items:
        if len(item.labels) == 1:
            columns[item.column] = ColumnScheme(Placement("nowhere"), {item.labels[0]: placement})
        else:
            columns[item.column] = ColumnScheme(placement, fixed=item)
    return columns
