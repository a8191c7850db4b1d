"""Works out a formula for every row of a table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from narm_core.errors import suggest
from narm_core.table.formulas.functions import FUNCTIONS, OTHER_NAMES, whole_number
from narm_core.table.formulas.neighbours import MOST_ROWS_AWAY, NEIGHBOURLY, Timeline
from narm_core.table.formulas.operators import OPERATORS, absent_value
from narm_core.table.formulas.syntax import FormulaError, Node, parse
from narm_core.table.formulas.values import Misuse, Value, column_of, typed_text, value_of
from narm_core.table.table import Column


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
) -> Computed:
    """Raises FormulaError. A result that is not defined, such as 1 / 0, is missing."""
    interpreter = _Interpreter(name, formula, columns, timeline)
    with np.errstate(all="ignore"):
        column = column_of(interpreter.value(parse(formula)), name, rows)
    return Computed(column, tuple(interpreter.doubts))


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

    def value(self, node: Node) -> Value:
        if node.kind == "text":
            return typed_text(node.word)
        if node.kind == "number":
            typed = float(node.word.removesuffix("%")) / (100 if node.word.endswith("%") else 1)
            if np.isinf(typed):
                raise self._error("This number is too large.", node)
            return Value("number", np.array([typed]), is_typed=True)
        if node.kind == "call":
            return self._call(node)
        if node.word not in self._columns:
            advice = suggest(node.word, self._columns)
            raise self._error(f'The table has no column "{node.word}". {advice}', node)
        return value_of(self._columns[node.word])

    def _call(self, node: Node) -> Value:
        apply = self._function(node)
        arguments = [self.value(argument) for argument in node.arguments]
        if node.word in ("=", "<>") and (doubt := absent_value(*arguments)):
            self.doubts.append(self._placed(doubt, node, arguments))
        try:
            return apply(*arguments)
        except Misuse as misuse:
            raise self._placed(misuse, node, arguments) from None

    def _function(self, node: Node) -> Callable[..., Value]:
        name, count = function_name(node), len(node.arguments)
        if name in OPERATORS and not (name.isalpha() and count):
            return OPERATORS[name]
        if function := FUNCTIONS.get(name):
            usage, fits = function.usage, function.fewest <= count <= function.most
            apply = function.apply
        elif neighbourly := NEIGHBOURLY.get(name):
            usage, fits = neighbourly.usage, neighbourly.fewest <= count <= 2

            def apply(value: Value, rows: Value | None = None) -> Value:
                distance = 1 if rows is None else whole_number(rows, 1, MOST_ROWS_AWAY)
                return neighbourly.apply(self._timeline(), value, distance)
        else:
            cause = f'There is no function "{name}". {suggest(name, [*FUNCTIONS, *NEIGHBOURLY])}'
            raise self._error(cause, node._replace(end=node.start + len(node.word)))
        if not fits:
            raise self._error(f"Write it as {usage}.", node)
        return apply

    def _placed(self, misuse: Misuse, call: Node, arguments: list[Value]) -> FormulaError:
        pairs = zip(call.arguments, arguments, strict=True)
        place = next((node for node, value in pairs if value is misuse.value), call)
        return self._error(str(misuse), place)

    def _error(self, cause: str, node: Node) -> FormulaError:
        return FormulaError(cause, self._formula, node.start, node.end, self._name)
