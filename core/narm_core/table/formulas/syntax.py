"""The text of a formula as a tree, in which every part knows its place."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from narm_core.errors import InputError

if TYPE_CHECKING:
    from lark import Lark, Token, Tree, UnexpectedInput

MAX_LENGTH = 10_000
_MAX_DEPTH = 150
_SHOWN_AROUND = 30

_GRAMMAR = r"""
?start: "="? either
?either: both (OR both)*
?both: negation (AND negation)*
?negation: comparison | NOT negation -> prefix
?comparison: joined | joined COMPARE joined -> infix
?joined: sum (JOIN sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: power | SIGN signed -> prefix
?power: atom (POWER exponent)*
?exponent: atom | SIGN exponent -> prefix
?atom: NUMBER | TEXT | COLUMN | NAME
     | OPEN either CLOSE -> group
     | NAME OPEN [either (("," either)+ | (";" either)+)?] CLOSE -> call

OR.2: /or\b/i
AND.2: /and\b/i
NOT.2: /not\b(?!\s*\()/i
COMPARE: /<=|>=|<>|!=|==|[<>=≤≥≠]/
JOIN: "&"
SIGN: /[-+−]/
TIMES: /[*\/×÷]/
POWER.2: /\^|\*\*/
OPEN: "("
CLOSE: ")"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?%?/i
TEXT: /"([^"]|"")*"|'([^']|'')*'|[“„][^“”]*[”“]/
COLUMN: /\[(\\[\[\]\\]|\\(?![\[\]\\])|[^\[\]\\]|\[[^\[\]\\]*\])*\]/
NAME: /[^\W\d][\w.]*/
%ignore /\s+/
"""
_SPELLINGS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">="} | {
    "−": "-",
    "×": "*",
    "÷": "/",
    "**": "^",
}
_TRUTHS = ("true", "false")
_PLAIN_NAME = re.compile(r"([^\[\]\\]|\[[^\[\]\\]*\])*")


class Node(NamedTuple):
    kind: Literal["number", "text", "column", "call", "chain"]
    word: str
    """The number or text, the column's name, or the function or sign that is called."""
    start: int
    end: int
    arguments: tuple["Node", ...] = ()
    signs: tuple[str, ...] = ()
    """In a chain such as a + b - c, what stands between its arguments. They bind from the left."""

    def walk(self) -> Iterator["Node"]:
        """Itself and all its parts, from left to right."""
        yield self
        for argument in self.arguments:
            yield from argument.walk()


class FormulaError(InputError):
    """`cause` is about `formula[start:end]`. The message shows that place."""

    def __init__(self, cause: str, formula: str, start: int, end: int, column: str = "") -> None:
        first = max(0, start - _SHOWN_AROUND)
        before = ("…" if first else "") + formula[first:start]
        rest = formula[start : start + 2 * _SHOWN_AROUND]
        line = re.sub(r"\s", " ", before + rest)
        marks = " " * len(before) + "^" * max(1, min(end - start, len(rest)))
        whose = f' for "{column}"' if column else ""
        super().__init__(
            f"In the formula{whose}, at character {start + 1}: {cause}\n  {line}\n  {marks}"
        )
        self.cause, self.formula, self.start, self.end = cause, formula, start, end

    def in_text(self, formula: str, column: str) -> "FormulaError":
        """The same error in the same formula, with its columns spelled another way."""
        pairs = list(zip(parse(self.formula).walk(), parse(formula).walk(), strict=True))
        start, end = (
            place
            + sum(
                (new.end - new.start) - (old.end - old.start)
                for old, new in pairs
                if old.kind == "column" and old.end <= place
            )
            for place in (self.start, self.end)
        )
        return FormulaError(self.cause, formula, start, end, column)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", maybe_placeholders=False)


@lru_cache(maxsize=256)
def parse(formula: str) -> Node:
    """Raises FormulaError."""
    from lark import UnexpectedInput

    if len(formula) > MAX_LENGTH:
        cause = f"A formula can have {MAX_LENGTH:,} characters. Split it into several columns."
        raise FormulaError(cause, formula, MAX_LENGTH, len(formula))
    try:
        return _node(_parser().parse(formula), formula, 0)
    except UnexpectedInput as error:
        raise _explained(error, formula) from None


def _node(tree: "Tree[Token] | Token", formula: str, depth: int) -> Node:
    if isinstance(tree, str):
        return _leaf(tree)
    if depth > _MAX_DEPTH:
        cause = "It has too many parts inside one another. Split it into several columns."
        raise FormulaError(cause, formula, 0, len(formula))
    parts = [_node(child, formula, depth + 1) for child in tree.children]
    start, end = parts[0].start, parts[-1].end
    if tree.data == "group":
        return Node("call", "(", start, end, (parts[1],))
    if tree.data == "call":
        return Node("call", parts[0].word.lower(), start, end, tuple(parts[2:-1]))
    if tree.data in ("prefix", "infix"):
        return Node("call", _sign(parts.pop(-2)), start, end, tuple(parts))
    return Node("chain", "", start, end, tuple(parts[::2]), tuple(map(_sign, parts[1::2])))


def _sign(node: Node) -> str:
    return _SPELLINGS.get(node.word, node.word)


def _leaf(token: "Token") -> Node:
    text, start = str(token), token.start_pos or 0
    end = start + len(text)
    if token.type == "NUMBER":
        return Node("number", text, start, end)
    if token.type == "TEXT":
        return Node("text", text[1:-1].replace(2 * text[0], text[0]), start, end)
    if token.type == "COLUMN":
        return Node("column", re.sub(r"\\([\[\]\\])", r"\1", text[1:-1]), start, end)
    if token.type == "NAME" and text.lower() not in _TRUTHS:
        return Node("column", text, start, end)
    return Node("call", text.lower(), start, end)


def _explained(error: "UnexpectedInput", formula: str) -> FormulaError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        if not formula.strip(" ="):
            cause = "Type a formula, such as [price] / [weight]."
        elif "CLOSE" in getattr(error, "accepts", ()):
            cause = "A closing bracket ) is missing."
        else:
            cause = "The formula ends too early: a column or a number should follow."
        return FormulaError(cause, formula, len(formula), len(formula))
    start = error.pos_in_stream or 0
    word = formula[start] if token is None else str(token)
    return FormulaError(_cause(word, formula, start), formula, start, start + len(word))


def _cause(word: str, formula: str, start: int) -> str:
    if word == "[":
        return "This column's name has no closing bracket ]."
    if word in "\"'“„":
        return "This text has no closing quotation mark."
    if word == "," and re.fullmatch(r"\d,\d", formula[max(0, start - 1) : start + 2]):
        return "Write decimals with a point, as in 1.5."
    if re.fullmatch(r"[<>=!≤≥≠]+", word) and re.search(r"[<>≤≥][^,;()]*[\w\]] *$", formula[:start]):
        return "Compare two things at a time, as in 1 < [x] and [x] < 5."
    if re.match(r"[\w\[(\"']", word):
        return (
            f"A sign such as + or * is missing before {word}. "
            "A column's name goes in square brackets, and text in quotation marks."
        )
    return f"The sign {word} cannot stand here."


def bracketed(name: str) -> str:
    """A column's name as a formula spells it."""
    return (
        "[" + (name if _PLAIN_NAME.fullmatch(name) else re.sub(r"[\[\]\\]", r"\\\g<0>", name)) + "]"
    )


def columns_in(formula: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(n.word for n in parse(formula).walk() if n.kind == "column"))


def with_columns_renamed(formula: str, rename: Callable[[str], str]) -> str:
    """The rest stays as it was typed. An InputError of `rename` is pointed at its column."""
    pieces, done = [], 0
    for node in parse(formula).walk():
        if node.kind == "column":
            try:
                pieces += [formula[done : node.start], bracketed(rename(node.word))]
            except InputError as error:
                raise FormulaError(str(error), formula, node.start, node.end) from None
            done = node.end
    return "".join([*pieces, formula[done:]])
