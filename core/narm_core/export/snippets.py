"""One rule as text for another language. The queries select the rows that meet both sides."""

from collections.abc import Callable

from narm_core.conditions import Condition, Interval
from narm_core.conditions.queries import enclosed
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Rule, columns_of
from narm_core.rules.text import rule_text, side_text

_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break, a bare bracket would be read as its argument.
        "[": "{[}",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "±": r"$\pm$",
        "∞": r"$\infty$",
        "\n": " ",
        "\r": " ",
    }
)


def latex_escape(text: str) -> str:
    return text.translate(_LATEX)


def latex_row(rule: Rule) -> str:
    """If, Then, support, confidence and lift."""
    measures = (MEASURES[name] for name in ("support", "confidence", "lift"))
    cells = [side_text(rule.antecedent), side_text(rule.consequent)]
    cells += [measure.format(measure.of(rule.counts)) for measure in measures]
    return " & ".join(map(latex_escape, cells)) + r" \\"


def _clause(rule: Rule, write: Callable[[Condition], str], both: str, either: str) -> str:
    parts = []
    for side in rule.key:
        alternatives = [both.join(map(write, alternative)) for alternative in side]
        if len(side) == 1:
            parts += alternatives
        else:
            parts.append(f"({either.join(f'({text})' for text in alternatives)})")
            # One alternative can hold in a row that lacks another's column; the rule skips those.
            parts += [write(Interval(name, None, None)) for name in columns_of(side)]
    return both.join(parts)


def sql_query(rule: Rule) -> str:
    clause = _clause(rule, lambda c: c.sql(enclosed(c.column, '"')), " AND ", " OR ")
    return f"SELECT * FROM data WHERE {clause};"


def pandas_query(rule: Rule) -> str:
    clause = _clause(rule, lambda c: c.pandas(enclosed(c.column, "`")), " and ", " or ")
    return f"df.query({clause!r})"


SNIPPETS: dict[str, Callable[[Rule], str]] = {
    "Text": rule_text,
    "SQL": sql_query,
    "pandas query": pandas_query,
    "LaTeX row": latex_row,
}
