"""One rule as text for another language. The queries select the rows that meet both sides."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic

from narm_core.conditions import Condition, Interval, Missing, ValueSet
from narm_core.conditions.queries import PandasField, SqlField
from narm_core.export.fields import F, field_of
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Rule, known_columns
from narm_core.rules.text import rule_text, side_text
from narm_core.table.dataset import Dataset
from narm_core.table.words import quoted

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


@dataclass(frozen=True)
class _Selection(Generic[F]):
    """The tests that a row of the file must all pass, and what they cannot do for the user."""

    dataset: Dataset
    language: type[F]
    write: Callable[[Condition, F], str]
    both: str
    either: str
    fields: dict[str, F] = field(default_factory=dict)
    unreplayed: list[str] = field(default_factory=list)

    def tests(self, rule: Rule) -> list[str]:
        dataset, tests = self.dataset, []
        for side in rule.key:
            parts = [[self._test(c, dataset.source_name(c.column)) for c in part] for part in side]
            if len(side) == 1:
                tests += parts[0]
                continue
            tests.append(f"({self.either.join(f'({self.both.join(part)})' for part in parts)})")
            # One alternative can hold in a row that lacks another's column; the rule skips those.
            keys = map(dataset.source_name, known_columns(side))
            tests += [self._test(Missing(key, False), key) for key in keys]
        for kept in dataset.edits.filters:
            if dataset.full.column(kept.column).is_ordered:
                tests.append(self._test(Interval(kept.column, kept.low, kept.high), kept.column))
            else:
                tests.append(self._test(ValueSet(kept.column, kept.values), kept.column))
        return list(dict.fromkeys(tests))

    def _test(self, condition: Condition, key: str) -> str:
        if key not in self.fields:
            found = field_of(self.dataset, key, self.language)
            if found is None:
                found = self.language(self.dataset.shown_name(key), self.dataset.full.column(key))
                self.unreplayed.append(found.name)
            self.fields[key] = found
        return self.write(condition, self.fields[key])

    def cautions(self) -> list[str]:
        """After `tests`."""
        lines = []
        if self.unreplayed:
            lines.append(
                f"This query does not work out {quoted(self.unreplayed, len(self.unreplayed))}. "
                "Add the values of the prepared table first."
            )
        if stacked := self.dataset.edits.stacked:
            lines.append(f"The table must also hold the rows of {quoted(stacked)}.")
        if count := self.dataset.preparation.count:
            lines.append(f"Each row stands for {quoted([count])} cases: sum that to get the count.")
        lines += [line for found in self.fields.values() for line in found.cautions]
        return list(dict.fromkeys(lines))


def sql_query(rule: Rule, dataset: Dataset) -> str:
    """For the file as a table named `data`, in SQLite or PostgreSQL."""
    selection = _Selection(dataset, SqlField, lambda c, found: c.sql(found), " AND ", " OR ")
    query = "SELECT * FROM data\nWHERE " + "\n  AND ".join(selection.tests(rule)) + ";"
    return "\n".join([*(f"-- {line}" for line in selection.cautions()), query])


def pandas_query(rule: Rule, dataset: Dataset) -> str:
    """For the file as a DataFrame named `df`."""
    selection = _Selection(dataset, PandasField, lambda c, found: c.pandas(found), " & ", " | ")
    query = "df[\n    " + "\n    & ".join(selection.tests(rule)) + "\n]"
    return "\n".join([*(f"# {line}" for line in selection.cautions()), query])


SNIPPETS: dict[str, Callable[[Rule, Dataset], str]] = {
    "Text": lambda rule, dataset: rule_text(rule, dataset.table),
    "SQL": sql_query,
    "pandas query": pandas_query,
    "LaTeX row": lambda rule, _: latex_row(rule),
}
