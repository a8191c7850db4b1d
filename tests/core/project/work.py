"""Work that uses every part of a project file, made without mining."""

import math
from dataclasses import fields

import numpy as np

from narm_core.conditions import Interval, Item
from narm_core.project.study import Project, Study
from narm_core.results import CurvePoint, Mark, Result, Run
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Evidence, Rule
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.editing import with_filter, with_name
from narm_core.table.options import ReadOptions, RowFilter
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme, explaining
from tests.support import table_of


def rule_on(table, antecedent, consequent, **details):
    return Rule(antecedent, consequent, count_rule(table, antecedent, consequent), **details)


def rich_project(path=""):
    table = table_of(
        age=[21.0, 35.0, np.nan, 58.0, 64.0, 0.1 + 0.2],
        Größe=["klein", "groß", "groß", None, "klein", "<b>"],
    )
    table = Table((*table.columns, Column("seen", "date", 1708992000 + 86400.0 * np.arange(6))))
    before = Dataset("survey", table, path, ReadOptions(separator=";"), notes=("Skipped a row.",))
    after = with_filter(with_name(before, "age", "years"), RowFilter("age", low=20.0))
    small = ((Item("Größe", "klein"),),)
    either = ((Interval("age", None, 21.0),), (Interval("age", 64.0, None),))
    folded = rule_on(table, small, either)
    evidence = Evidence("chance", "Too few rows.", 1.0, math.nan, 1.0)
    first = rule_on(table, either, small, fitness=-math.inf, evidence=evidence, folded=(folded,))
    late = rule_on(after.table, ((Interval("seen", 1709164800.0, None, True),),), small)
    curve = (CurvePoint(10, -math.inf, math.nan, {"Dead": 1.0}),)
    runs = (
        Run(before, explaining("Größe"), Result(Settings("cvnar"), (first,), curve=curve), "2026"),
        Run(after, Scheme(), Result(Settings("cvnar", 2**63 - 1), (), (late,), stopped=True)),
    )
    fixed = ColumnScheme(Placement("left", True), fixed=Interval("years", 30.0, None))
    study = Study(
        dataset=after,
        scheme=Scheme({"years": fixed}, max_left=2),
        settings=Settings("cvnar", min_support=0.28, parameters={"strains": 3, "p_die": 1.0}),
        runs=runs,
        shown_run=runs[0],
        own_rules=(late,),
        marks={first.key: Mark(True, "ask Zoë")},
        planted=(folded,),
    )
    return Project(
        (
            Study(Dataset("other", table_of(x=[1.0]), credit="CC0"), settings=Settings("cvnar")),
            study,
        ),
        current=1,
    )


def described(value):
    """Everything about a project as plain data, whatever fields its classes gain."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.tobytes()
    if hasattr(value, "__dataclass_fields__"):
        return {field.name: described(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple):
        return [described(item) for item in value]
    return repr(value)
