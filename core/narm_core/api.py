"""Mining from Python: `narm_core.mine(frame)`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import overload

import pandas as pd
from msgspec import structs

from narm_core.answer.effects import Effect
from narm_core.answer.prediction import Model, models_for
from narm_core.answer.scoring import scored, surprising_rows
from narm_core.answering import answer_to
from narm_core.errors import InputError
from narm_core.evidence.planned import retested
from narm_core.export.effects import with_effects
from narm_core.export.files import export_rules
from narm_core.export.sheets import Sheet
from narm_core.export.tabulating import applied_sheet, rules_sheet, table_sheet
from narm_core.mining import mine_table
from narm_core.reading.frames import from_frame
from narm_core.results import Run
from narm_core.rules.rule import Rule
from narm_core.rules.text import rule_text
from narm_core.selection.cover import USUAL_SHARE, covering_rules, parse_aim
from narm_core.settings import ParameterValue, Settings
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.editing import changed
from narm_core.table.preparing import with_files_below
from narm_core.table.recipe_arguments import ComputeOption, RecipeOptions, with_options
from narm_core.table.replay import treated_like
from narm_core.table.table import Table
from narm_core.table.words import counted
from narm_core.templates.items import scheme_from_items
from narm_core.templates.question import question_from
from narm_core.templates.scheme import Toward

_RULES_SHOWN = 20


class Rules(Sequence[Rule]):
    """The rules of one run, best first."""

    def __init__(self, run: Run, rules: Iterable[Rule] | None = None) -> None:
        self.run = run
        self._rules = run.result.rules if rules is None else tuple(rules)

    @overload
    def __getitem__(self, position: int) -> Rule: ...
    @overload
    def __getitem__(self, position: slice) -> Sequence[Rule]: ...
    def __getitem__(self, position: int | slice) -> Rule | Sequence[Rule]:
        return self._rules[position]

    def __len__(self) -> int:
        return len(self._rules)

    def __repr__(self) -> str:
        more = ["…"] if len(self) > _RULES_SHOWN else []
        return "\n".join([counted(len(self), "rule"), *map(rule_text, self[:_RULES_SHOWN]), *more])

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or set aside, and why."""
        dataset = self.run.dataset
        unread = (n.message for n in dataset.notices if n.kind in ("codes set aside", "strays"))
        return (*unread, *dataset.remarks, *self.run.result.notes)

    @property
    def set_aside(self) -> "Rules":
        """Those that were found but not listed, which `narm` adds under `--all`."""
        return Rules(self.run, self.run.result.set_aside)

    @property
    def uncertain(self) -> "Rules":
        """The strong links that rest on too few units or stretches of time."""
        found = (*self.run.result.rules, *self.run.result.set_aside)
        return Rules(
            self.run, (r for r in found if r.evidence and r.evidence.verdict == "uncertain")
        )

    def smallest_set(self, then: str | None = None, cover: float = USUAL_SHARE) -> "Rules":
        """A few rules that together cover that share of an item, or of the first rule's Then.

        The last of its `notes` says how much they do cover.
        """
        table, result = self.run.dataset.table, self.run.result
        rules, coverage = covering_rules(table, self._rules, parse_aim(table, then, cover))
        chosen = structs.replace(result, rules=tuple(rules), notes=(*result.notes, coverage))
        return Rules(replace(self.run, result=chosen))

    def to_frame(self) -> pd.DataFrame:
        """One row for each rule, with the columns of the CSV export."""
        return _frame(with_effects(rules_sheet(self._rules), answer_to(self.run), self._rules))

    @property
    def summary(self) -> str:
        """The question, how much the rules explain, and the columns that matter."""
        return "\n".join(answer_to(self.run).lines())

    def effect(self, rule: Rule) -> Effect:
        """By how much one of these rules' rows differ from the others."""
        return answer_to(self.run).effect(rule)

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For each row: its expected rate or mean, and how it stands to each rule.

        The frame need not have the outcome. The result has its index, and none of its columns.
        """
        table = self._treated(frame, every_row=True)
        added = scored(table, self._rules, self._models).columns[len(table.columns) :]
        return _frame(table_sheet(Table(added))).set_axis(frame.index)

    def surprises(self, count: int = 20) -> pd.DataFrame:
        """The rows whose outcome lies farthest from what the rules lead one to expect."""
        rows = surprising_rows(self.run.dataset.table, self._rules, self._models, count)
        return _frame(table_sheet(rows))

    @property
    def _models(self) -> list[Model]:
        return models_for(self.run.dataset.table, self.run.scheme, self._rules)

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The same rules counted on another table, beside their earlier measures.

        It is treated as the first one was: the same types, missing codes, formulas and design.
        """
        return _frame(applied_sheet(self._rules, [*retested(self._rules, self._treated(frame))]))

    def _treated(self, frame: pd.DataFrame, *, every_row: bool = False) -> Table:
        dataset = treated_like(Dataset("table", from_frame(frame)), self.run.dataset)
        return (changed(dataset, count="") if every_row else dataset).table

    def export(self, path: str | Path) -> None:
        """Write a .csv, .json, .xlsx, .html or .docx file."""
        export_rules(Path(path), self.run, self._rules)


def _frame(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame(list(sheet.rows), columns=list(sheet.header))


def _items(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _stacked(frames: pd.DataFrame | Sequence[pd.DataFrame]) -> Dataset:
    if isinstance(frames, pd.DataFrame) or not isinstance(frames, Iterable):
        return Dataset("table", from_frame(frames))
    tables = [Dataset(f"table {n}", from_frame(frame)) for n, frame in enumerate(frames, 1)]
    if not tables:
        raise InputError("Give a DataFrame, or a list of at least one.")
    return with_files_below(tables[0], tables[1:])


def mine(
    frame: pd.DataFrame | Sequence[pd.DataFrame],
    *,
    if_: str | Iterable[str] = (),
    then: str | Iterable[str] = (),
    require: str | Iterable[str] = (),
    adjust: str | Iterable[str] = (),
    compare: str | None = None,
    toward: Toward | None = None,
    compute: str | Iterable[str] | Mapping[str, str] = (),
    count: str | None = None,
    restore: str | Iterable[str] = (),
    unit: str | None = None,
    time: str | None = None,
    in_order: bool = False,
    independent: bool = False,
    max_left: int | None = None,
    max_right: int | None = None,
    jobs: int | None = None,
    **options: ParameterValue | None,
) -> Rules:
    """Find rules in a DataFrame. Bad input raises InputError, a kind of ValueError.

    `if_`, `then` and `require` take the command line's items: "age", "sex=female", "age>=65".
    `adjust` names columns in which the rows compared must be alike, `compare` a treatment ("arm"
    or "arm=drug"), and `toward` the end of a numeric Then to explain.
    Several frames are stacked. `compute` takes "NAME=FORMULA" or a dict of formulas, `count` a
    column that says how many cases each row stands for, and `restore` columns whose missing codes
    are values. `unit`, `time`, `in_order` and `independent` say what the rows are.
    `options` are its other options (`algorithm`, `seed`, `min_support`, `min_confidence` and the
    other fields of Settings) and the chosen algorithm's own parameters.
    """
    formulas = map("=".join, compute.items()) if isinstance(compute, Mapping) else _items(compute)
    recipe = RecipeOptions(
        restore=_items(restore),
        steps=list(map(ComputeOption, formulas)),
        count=count,
        design=DesignChoice(unit, time, in_order, independent),
    )
    dataset = with_options(_stacked(frame), recipe)
    table = dataset.table
    scheme = scheme_from_items(table, _items(if_), _items(then), _items(require))
    question = question_from(table, _items(adjust), compare, toward)
    scheme = structs.replace(scheme, max_left=max_left, max_right=max_right, question=question)
    given = {name: value for name, value in options.items() if value is not None}
    general = {name: given.pop(name) for name in Settings.__struct_fields__ if name in given}
    settings = structs.replace(Settings(parameters=given), **general)
    result = mine_table(table, scheme, settings, threads=jobs)
    return Rules(Run(dataset, scheme, result))
