"""How many rules were open to a search, as the log of the factor that corrects a p-value.

This is a weighted Bonferroni correction. Three fifths of the level go to one test of each column
as a whole. The rest is divided among the rule lengths (Webb's
layered critical values), then evenly among the templates of a length, then among the conditions
of each column. The shares add up to at most 1, whichever rules a search really visits.
"""

from collections import Counter
from math import exp, log

import numpy as np

from narm_core.conditions import Condition, searched_kinds
from narm_core.counting.ranks import RankCache
from narm_core.rules.rule import Side, columns_of, conditions_of
from narm_core.stats.distributions import log_choose
from narm_core.templates.space import Space

_LOG_2 = log(2)
_SHARE_OF_COLUMNS = 0.6


class Multiplicity:
    def __init__(self, space: Space, ranks: RankCache) -> None:
        self._space = space
        self._ranks = ranks
        self._kinds = Counter((r.can_left, r.can_right, r.required) for r in space.roles)
        self._layers: dict[tuple[int, int], float] = {}
        self._choices: dict[str, int] = {}
        self._open_kinds: dict[str, int] = {}
        lefts, rights = (sum(kind[side] * n for kind, n in self._kinds.items()) for side in (0, 1))
        either = sum(n for kind, n in self._kinds.items() if kind[0] and kind[1])
        self.of_columns = log(max(1, lefts * rights - either) / _SHARE_OF_COLUMNS)
        """For the choice of one column for If, tested as a whole, and one for Then."""
        self.of_pair = self.of_columns + _LOG_2
        """The same for two columns of two values each, whose test is one-sided."""

    def is_fixed(self, condition: Condition) -> bool:
        role = self._space.by_name.get(condition.column)
        return role is not None and role.fixed == condition

    def of_shape(self, antecedent: Side, consequent: Side) -> float:
        """For the choice of columns and sides, before any value or bound is chosen."""
        left, right = len(columns_of(antecedent)), len(columns_of(consequent))
        return self.of_lengths(left, right) + _of_ors(antecedent, left) + _of_ors(consequent, right)

    def of_lengths(self, left: int, right: int) -> float:
        """For a rule without OR that has so many columns on each side."""
        if (left, right) not in self._layers:
            self._layers[left, right] = self._of_layer(left, right) - log(1 - _SHARE_OF_COLUMNS)
        return self._layers[left, right]

    def of_condition(self, condition: Condition, rows: float = np.inf) -> float:
        """For the choice of a kind, then of values or bounds that split at most that many rows."""
        if self.is_fixed(condition):
            return 0.0
        column = self._space.table.column(condition.column)
        within_kind = condition.log_choices(column, self._choices_in(column.name), rows)
        return self.of_kind(condition) + within_kind

    def of_kind(self, condition: Condition) -> float:
        if (name := condition.column) not in self._open_kinds:
            self._open_kinds[name] = searched_kinds(self._space.table.column(name))
        return log(self._open_kinds[name])

    def fitted_figures(self, antecedent: Side, consequent: Side) -> float:
        """One for each learned bound. Choices of columns and values count by how wide they were."""
        figures = self.of_shape(antecedent, consequent) / 2
        for condition in conditions_of(antecedent + consequent):
            if condition.bounds is None or self.is_fixed(condition):
                figures += self.of_condition(condition) / 2
            else:
                figures += sum(bound is not None for bound in condition.bounds)
        return figures

    def _choices_in(self, name: str) -> int:
        """The values that a column's conditions are made from."""
        if name not in self._choices:
            column, role = self._space.table.column(name), self._space.by_name.get(name)
            if role is not None and not role.is_searched and role.fixed is None:
                count = int(np.count_nonzero(role.left | role.right))
            else:
                count = len(self._ranks[name].values if column.is_ordered else column.labels)
            self._choices[name] = max(1, count)
        return self._choices[name]

    def _of_layer(self, left: int, right: int) -> float:
        """Each further column on a side halves the share, which the layer's templates split."""
        kinds, space = self._kinds, self._space
        only_left, only_right = kinds[True, False, False], kinds[False, True, False]
        either, bound_either = kinds[True, True, False], kinds[True, True, True]
        bound_left, bound_right = kinds[True, False, True], kinds[False, True, True]
        logs = []
        for sent_left in range(bound_either + 1):
            free_left = left - bound_left - sent_left
            free_right = right - bound_right - (bound_either - sent_left)
            open_right = only_right + either - max(0, free_left - only_left)
            if 0 <= free_left <= only_left + either and 0 <= free_right <= open_right:
                logs.append(
                    log_choose(bound_either, sent_left)
                    + log_choose(only_left + either, free_left)
                    + log_choose(open_right, free_right)
                )
        if not logs:
            # No template of the space has this shape, so any of the table's columns may have.
            columns = len(space.table.columns)
            logs = [log_choose(columns, left) + log_choose(columns - left, right)]
        templates = max(logs) + log(sum(exp(value - max(logs)) for value in logs))
        anywhere = either + bound_either
        return (
            templates
            + _of_length(left, bound_left, min(space.max_left, only_left + bound_left + anywhere))
            + _of_length(
                right, bound_right, min(space.max_right, only_right + bound_right + anywhere)
            )
        )


def _of_length(length: int, required: int, most: int) -> float:
    """Shares of 1/2, 1/4 and so on; the longest side takes what is left."""
    halvings = length - max(required, 1) + (length != most)
    return max(halvings, 0) * _LOG_2


def _of_ors(side: Side, columns: int) -> float:
    """Each alternative of an OR halves the share, and may hold any of the side's columns."""
    return 0.0 if len(side) == 1 else len(side) * (columns + 1) * _LOG_2
