"""Work that uses every part of a project file, made without mining."""

import math
from dataclasses import fields, replace

import numpy as np

from narm_core.compare.comparison import Comparison, Trial
from narm_core.compare.plan import Plan, Subject
from narm_core.conditions import DatePart, Interval, Item, Missing, among
from narm_core.project.migrating import migrated
from narm_core.project.study import Project, Study
from narm_core.results import CurvePoint, Figures, Mark, OtherData, Result, Run
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Evidence, Rule
from narm_core.selection.query import ColumnFilter, Filters, Query, RangeFilter
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import ReadOptions, RowFilter
from narm_core.table.recipe import preparing
from narm_core.table.recipe.editing import changed, with_filter, with_name
from narm_core.table.table import Column, Table
from narm_core.templates.scheme import ColumnScheme, Placement, Question, Scheme, explaining
from tests.support import table_of


def rule_on(table, antecedent, consequent, **details):
    return Rule(antecedent, consequent, count_rule(table, antecedent, consequent), **details)


def first_format_project(path=""):
    """As format 1 stored it: the first run, its mark and the planted rule have an old name."""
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
    evidence = Evidence("chance", "", 1.0, math.nan, 1.0)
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


def rich_project(path=""):
    """With all that format 2 adds."""
    project = migrated(first_format_project(path), 1)
    study = project.studies[1]
    filters = Filters("ask", (ColumnFilter("years", "if"),), (RangeFilter("lift", 1.0, math.inf),))
    study = replace(
        study,
        intended=study.scheme.with_columns({"gone": ColumnScheme(Placement("right"))}),
        other_data={
            study.runs[0]: (
                OtherData(
                    "june",
                    90,
                    study.runs[0].result.rules,
                    (Figures(9, (0.5, 0.2), (2.5, 1.0, 4.0)),),
                ),
            )
        },
        queries={study.runs[0]: Query(filters, "lift", True), None: Query(grouped=True)},
    )
    subject = Subject(study.dataset, study.scheme, study.planted)
    trials = (
        Trial(subject, "cvnar", 4, study.runs[1], {"lift": math.nan}, study.runs[0].result.curve),
        Trial(subject, "cvnar", 5, None, error="No room."),
    )
    plan = Plan((subject,), ("cvnar",), 3, Settings(seed=4, budget=900), prove_optimum=False)
    comparison = Comparison(plan, trials, ("A remark.",), stopped=True)
    return replace(
        project,
        studies=(project.studies[0], study, prepared_study()),
        comparisons=(comparison,),
        shown_comparison=comparison,
        keeps_left_out=True,
    )


def prepared_study():
    """Each kind of step and of condition, a design and a question."""

    def month(name, day):
        table = table_of(
            id=[1.0, 1, 2, 2], dose=[1.0, np.nan, 3, 4], arm=list("abab"), town=list("uvwu")
        )
        grade = Column("grade", "ordinal", np.int32([0, 1, 2, 1]), ("low", "mid", "top"), title="Q")
        at = Column("at", "date", 1708992000 + 86400.0 * (day + np.arange(4)))
        return Dataset(name, Table((*table.columns, grade, at)))

    towns = Dataset("towns", table_of(town=list("uvw"), size=[5.0, 6, 7]))
    dataset = preparing.with_stacked(month("march", 3), [month("april", 34)], "file")
    dataset = preparing.with_look_up(dataset, towns, [("town", "town")])
    dataset = preparing.with_computed(dataset, "share", "[dose] / [size]")
    dataset = changed(
        dataset, design=DesignChoice("id", "at"), recodes={"arm": {"a": "drug"}}, left_out=("id",)
    )
    table = dataset.table
    conditions = (
        among(table.column("town"), ["u", "w"]),
        among(table.column("grade"), ["mid", "top"]),
        Missing("dose"),
        DatePart.at("at", "weekday", [5, 6]),
    )
    evidence = Evidence("uncertain", "", 0.5, 0.0, 1.0, units=2, plain_p_value=0.001)
    rule = rule_on(table, (conditions,), ((Item("arm", "drug"),),), evidence=evidence)
    fixed = ColumnScheme(Placement("left"), fixed=conditions[0])
    scheme = Scheme({"town": fixed}, question=Question(("size",), "arm", "drug", "high"))
    run = Run(dataset, scheme, Result(Settings("cvnar", fold=True), (rule,)), "2026")
    return Study(dataset, scheme, runs=(run,), shown_run=run, marks={rule.key: Mark(True)})


def described(value):
    """Everything about a project as plain data, whatever fields its classes gain."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.tobytes()
    if hasattr(value, "__dataclass_fields__"):
        return {
            field.name: described(getattr(value, field.name))
            for field in fields(value)
            if field.compare
        }
    if isinstance(value, tuple):
        return [described(item) for item in value]
    if isinstance(value, dict):
        return [(described(key), described(item)) for key, item in value.items()]
    if isinstance(value, frozenset):
        return sorted(value)
    return repr(value)
