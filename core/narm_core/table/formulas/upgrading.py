"""Rewrites a formula of formats 1 and 2, so that it gives the values that it gave then."""

from narm_core.errors import InputError
from narm_core.table.formulas.interpreter import function_name
from narm_core.table.formulas.neighbours import ACROSS_GAPS, NEIGHBOURLY
from narm_core.table.formulas.syntax import Node, parse

_PASS_TEXT_ON = {"(", "if", "ifs", "ifblank", "left", "right", "lower", "previous", "next"}


def upgraded_formula(formula: str) -> str:
    """Then ^ bound from the right, text compared by letter case, a day that the calendar lacks was
    missing, and neighbours were taken across gaps.
    """
    try:
        tree = parse(formula)
    except InputError:
        return formula  # refused, with its cause, when it is used
    return formula[: tree.start] + _rewritten(tree, formula) + formula[tree.end :]


def _rewritten(node: Node, formula: str) -> str:
    parts = [_rewritten(argument, formula) for argument in node.arguments]
    name = function_name(node)
    if name in ("=", "<>") and all(map(_may_have_letters, node.arguments)):
        same = f"exact({', '.join(parts)})"
        return same if name == "=" else f"not({same})"
    if node.signs[:2] == ("^", "^"):
        return "^(".join(parts[:-1]) + f"^{parts[-1]}" + ")" * (len(parts) - 2)
    if name in NEIGHBOURLY and parts:
        return f'{node.word}({parts[0]}, {[*parts, "1"][1]}, "{ACROSS_GAPS}")'
    if name == "date":
        return f"valid_date({', '.join(parts)})"
    pieces, done = [], node.start
    for argument, part in zip(node.arguments, parts, strict=True):
        pieces += [formula[done : argument.start], part]
        done = argument.end
    return "".join([*pieces, formula[done : node.end]])


def _may_have_letters(node: Node) -> bool:
    if node.kind == "text":
        return node.word.lower() != node.word.upper()
    return node.kind == "column" or "&" in node.signs or function_name(node) in _PASS_TEXT_ON
