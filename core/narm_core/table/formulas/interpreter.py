"""Works out a formula for every row of a table."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from narm_core.errors import suggest
from narm_core.table.formulas.aggregates import AGGREGATES, Groups
from narm_core.table.formulas.functions import FUNCTIONS, OTHER_NAMES
from narm_core.table.formulas.neighbours import NEIGHBOURLY
from narm_core.table.formulas.operators import OPERATORS, absent_value
from narm_core.table.formulas.syntax import FormulaError, Node, parse
from narm_core.table.formulas.timeline import Timeline
from narm_core.table.formulas.values import Misuse, Value, column_of, typed_text, value_of
from narm_core.table.table import Column

_KEEP_DURATIONS = {"+", "-", "abs", "change", "max", "median", "min", "sum"}


class Computed(NamedTuple):
    column: Column
    doubts: tuple[FormulaError, ...]
    """Values that the formula names and the table lacks: a typing error, unless the data is new."""


def function_name(node: Node) -> str:
    return OTHER_NAMES.get(node.word, node.word) if node.kind == "call" else ""


def function_help() -> dict[str, tuple[str, str]]:
    """How each function is written, and what it means."""
    return {name: function[:2] for name, function in (*FUNCTIONS.items(), *NEIGHBOURLY.items())}


def needs_timeline(formula: str) -> bool:
    return any(function_name(node) in NEIGHBOURLY for node in parse(formula).walk())


def computed(
    name: str,
    formula: str,
    columns: Mapping[str, Column],
    rows: int,
    timeline: Callable[[], Timeline],
    groups: Groups | None = None,
) -> Computed:
    """For each row, or for each of `groups`. Raises FormulaError.

    A result that is not defined, such as 1 / 0, is missing.
    """
    interpreter = _Interpreter(name, formula, columns, timeline)
    with np.errstate(all="ignore"):
        column = column_of(interpreter.value(parse(formula), groups), name, rows)
    return Computed(column, tuple(interpreter.doubts))


def _in_one_unit(values: list[Value]) -> list[Value]:
    """Lap times in seconds can meet race times in hours."""
    if {"hours", "seconds"} - {value.duration for value in values}:
        return values
    return [
        replace(value, data=np.round(value.data * 3600, 6), duration="seconds")
        if value.duration == "hours"
        else value
        for value in values
    ]


class _Interpreter:
    def __init__(
        self,
        name: str,
        formula: str,
        columns: Mapping[str, Column],
        timeline: Callable[[], Timeline],
    ) -> None:
        self._name, self._formula = name, formula
        self._columns, self._timeline = columns, timeline
        self.doubts: list[FormulaError] = []

    def value(self, node: Node, groups: Groups | None = None) -> Value:
        if node.kind == "text":
            return typed_text(node.word)
        if node.kind == "number":
            typed = float(node.word.removesuffix("%")) / (100 if node.word.endswith("%") else 1)
            if np.isinf(typed):
                raise self._error("This number is too large.", node)
            return Value("number", np.array([typed]), is_typed=True)
        if node.kind == "chain":
            return self._chain(node, groups)
        if node.kind == "call":
            return self._call(node, groups)
        if node.word not in self._columns:
            advice = suggest(node.word, self._columns)
            raise self._error(f'The table has no column "{node.word}". {advice}', node)
        if groups is not None:
            cause = "A group has several rows. Put this inside sum(), mean(), first() or the like."
            raise self._error(cause, node)
        return value_of(self._columns[node.word])

    def _chain(self, node: Node, groups: Groups | None) -> Value:
        left, *others = node.arguments
        result = self.value(left, groups)
        for sign, right in zip(node.signs, others, strict=True):
            left = Node("call", sign, node.start, right.end, (left, right))
            result = self._applied(OPERATORS[sign], left, [result, self.value(right, groups)])
            left = left._replace(arguments=())
        return result

    def _call(self, node: Node, groups: Groups | None) -> Value:
        name = function_name(node)
        aggregate = AGGREGATES.get(name)
        if groups is not None and aggregate and len(node.arguments) in aggregate.arguments:
            values, shape = map(self.value, node.arguments), groups.of_row.shape
            by_row = [replace(value, data=np.broadcast_to(value.data, shape)) for value in values]
            return self._applied(partial(aggregate.apply, groups), node, by_row)
        apply = self._function(node, groups)
        arguments = [self.value(argument, groups) for argument in node.arguments]
        if name in ("=", "<>", "exact") and (
            doubt := absent_value(*arguments, by_case=name == "exact")
        ):
            self.doubts.append(self._placed(doubt, node, arguments))
        return self._applied(apply, node, arguments)

    def _applied(self, apply: Callable[..., Value], call: Node, arguments: list[Value]) -> Value:
        arguments = _in_one_unit(arguments)
        try:
            result = apply(*arguments)
        except Misuse as misuse:
            raise self._placed(misuse, call, arguments) from None
        durations = {value.duration for value in arguments if not value.is_typed}
        if (
            function_name(call) in _KEEP_DURATIONS
            and len(durations) == 1
            and result.kind == "number"
        ):
            return replace(result, duration=durations.pop())
        return result

    def _function(self, node: Node, groups: Groups | None) -> Callable[..., Value]:
        name, count = function_name(node), len(node.arguments)
        if name in OPERATORS and name not in FUNCTIONS and not (name.isalpha() and count):
            return OPERATORS[name]
        if function := FUNCTIONS.get(name):
            if not function.fewest <= count <= function.most:
                raise self._error(f"Write it as {function.usage}.", node)
            return function.apply
        if neighbourly := NEIGHBOURLY.get(name):
            if groups is not None:
                raise self._error("Compute this in a column of its own, after grouping.", node)
            if not neighbourly.fewest <= count <= 3:
                raise self._error(f"Write it as {neighbourly.usage}.", node)
            return partial(neighbourly.apply, self._timeline())
        if name in AGGREGATES:
            cause = f"This is for a summary of grouped rows, written as {AGGREGATES[name].usage}."
        else:
            known = [*FUNCTIONS, *NEIGHBOURLY, *(AGGREGATES if groups else ())]
            cause = f'There is no function "{name}". {suggest(name, known)}'
        raise self._error(cause, node._replace(end=node.start + len(node.word)))

    def _placed(self, misuse: Misuse, call: Node, arguments: list[Value]) -> FormulaError:
        pairs = zip(call.arguments, arguments, strict=True)
        place = next((node for node, value in pairs if value is misuse.value), call)
        return self._error(str(misuse), place)

    def _error(self, cause: str, node: Node) -> FormulaError:
        return FormulaError(cause, self._formula, node.start, node.end, self._name)
