"""What a paper says of its data and its methods."""

import re

import numpy as np

from narm_core.algorithms.registry import algorithm_named
from narm_core.export.blocks import Field, Grid, cell
from narm_core.export.disclosure import Disclosure
from narm_core.results import Run
from narm_core.rules.text import percent
from narm_core.stats.binning import bands_of
from narm_core.summary.answer import Answer
from narm_core.summary.figures import amount
from narm_core.table.design.guess import design_of
from narm_core.table.table import Column, Table
from narm_core.table.words import counted, joined
from narm_core.templates.question import arms_of, weight_column
from narm_core.version import __version__

_LABELS_SHOWN = 6


def rows_used(run: Run, answer: Answer) -> str:
    """Which rows the rules speak of, and what was assumed of them."""
    dataset, table = run.dataset, run.dataset.table
    design = design_of(table)
    source = "was worked out from the values" if design.is_guess else "was stated"
    sentences = [
        f"The table “{dataset.name}” has {design.line}.",
        f"The tests assume this design, which {source}.",
    ]
    if steps := Disclosure(dataset, run.scheme, run.result.rules).recipe_lines():
        sentences.append(f"It was prepared in these steps: {'; '.join(steps)}.")
    needed = [outcome.columns[0] for outcome in answer.outcomes[:1]]
    for name in (*needed, *run.scheme.question.columns):
        if missing := table.column(name).missing:
            sentences.append(
                f"{name} is not known for {counted(missing, 'row')}; they count in no test."
            )
    return " ".join(sentences)


def methods_text(run: Run, answer: Answer) -> str:
    analysis, question = answer.analysis, run.scheme.question
    design, weight = analysis.dependence.design, weight_column(answer.table, question)
    then = answer.readings[0] if answer.readings else None
    sentences = [
        rows_used(run, answer),
        _sought(run, answer),
        "Each rule was counted on the rows in which all of its columns were known.",
        _PLANNED if question.planned else _SEARCHED,
        analysis.tested(*then[:2]).outcome.methods if then else _ANY_OUTCOME,
    ]
    rules = run.result.rules
    for text, applies in (
        (_GRADUAL, any(rule.trend for rule in rules)),
        (_FORWARD, run.result.settings.algorithm == "auto" and not question.planned),
        (_WEIGHTS.format(weight and weight.name), weight),
        (_ADJUSTING.format(joined(question.adjust)), question.adjust),
        (_OVERALL, question.compare),
        (_UNITS, not design.is_stated_independent),
        (_CLUSTERED.format(design.unit and design.unit.name), design.unit),
        (_SERIES, design.is_series),
        (_CONFOUNDING, then and question.compare is None),
        (_EXPLAINED, answer.explained),
        (_SELECTION, not question.planned),
    ):
        sentences += [text] if applies else []
    return " ".join(sentences)


def _sought(run: Run, answer: Answer) -> str:
    settings, question = run.result.settings, run.scheme.question
    columns = counted(sum(role.can_left for role in answer.analysis.space.roles), "column")
    program = f"NARM Desktop {__version__}"
    about = f"associated with {answer.outcomes[0].columns[0]}" if answer.outcomes else ""
    if question.compare is not None and answer.outcomes:
        arms = arms_of(answer.table, question)
        about = (
            f"in which the association of {arms.column} ({arms.treated} against {arms.control}) "
            f"with {answer.outcomes[0].columns[0]} differs from that in the other rows"
        )
    if question.planned:
        groups = counted(len(run.result.rules), "subgroup")
        return f"{groups}, specified in advance, were tested for being {about} with {program}."
    how = f"{program} ({algorithm_named(settings.algorithm).title} algorithm, seed {settings.seed})"
    sought = f"Subgroups {about}" if about else "Association rules"
    return f"{sought} were sought among {columns} with {how}."


_SEARCHED = (
    "A rule was called supported at p ≤ 0.05 after a weighted Bonferroni correction, which gave "
    "three fifths of the level to one test of each column as a whole, and the rest to all the "
    "ranges and combinations that were open to the search (Webb, 2008). On a long table these "
    "tests used a random sample of the rows."
)
_PLANNED = (
    "Each was tested two-sided against the other rows, and called supported at p ≤ 0.05 after "
    "Holm’s correction for that list alone."
)
_ANY_OUTCOME = (
    "Links were tested by Fisher’s exact test, or by score tests on the normal scores of an "
    "ordered conclusion. Risk ratios, odds ratios and risk differences have the intervals of Katz, "
    "Woolf and Newcombe."
)
_GRADUAL = (
    "A gradual rule is a linear term in a column that is clipped to the stated range; a threshold "
    "was reported instead only where it fitted clearly better."
)
_FORWARD = "Rules were selected forwards, each tested beside the columns and groups before it."
_WEIGHTS = (
    "Estimates and tests were weighted by the sampling weight {}, with sandwich variances; strata "
    "and a finite population were not allowed for."
)
_ADJUSTING = (
    "Tests and adjusted figures compare rows alike in {}: the regressions have an intercept for "
    "each narrow stratum, and linear splines for what the strata leave of numeric columns."
)
_OVERALL = (
    "The overall effect was tested two-sided, with no correction. Differences between the arms’ "
    "rows were sought as rules for the arm."
)
_UNITS = (
    "Where the residuals were alike within the values of any column (F test at 1%), the variance "
    "was multiplied by the largest design effect, or the link had to hold within those values."
)
_CLUSTERED = "Intervals are robust to clustering by {}."
_SERIES = (
    "A link between series had to pass with Bartlett’s correction for autocorrelation, or in a "
    "regression that held the recent past of both constant."
)
_CONFOUNDING = (
    "A rule was marked where adjusting for one other column took away more than half of its "
    "difference, or reversed it."
)
_EXPLAINED = (
    "Explained variation is the R² of a ridge regression on the rules and any weaker terms, "
    "charged for their choice as in Akaike’s final prediction error."
)
_SELECTION = (
    "The intervals of supported rules allow for their selection (Zhong and Prentice, 2008); the "
    "estimates do not, and may be overstated. The analysis is exploratory."
)


def data_grid(table: Table) -> Grid:
    fields = [Field("Column", 3), Field("Known", 1.2, True), Field("Missing", 1.2, True)]
    rows = [
        [
            cell(column.name, column.title),
            cell(f"{table.rows - column.missing:,}"),
            cell(f"{column.missing:,}"),
            cell(_described(column)),
        ]
        for column in table.columns
    ]
    return Grid([*fields, Field("Values", 7)], rows)


def _described(column: Column) -> str:
    known = column.values[column.known]
    if not len(known):
        return "None"
    if column.type == "text":
        return f"Text, {np.count_nonzero(column.label_counts):,} different"
    if column.type == "date":
        return " to ".join(map(column.format, column.extent))
    if column.type == "numeric" and len(np.unique(known)) > 2:
        mean, deviation = map(amount, (float(known.mean()), float(known.std(ddof=1))))
        marks = np.quantile(known, [0.5, 0.25, 0.75, 0, 1])
        median, lower, upper, least, greatest = (
            re.sub(r"\.0+$|(\.\d*[1-9])0+$", r"\1", amount(mark, 4)) for mark in marks
        )
        return (
            f"Mean {mean} (SD {deviation}); median {median} (quartiles {lower} to {upper}); "
            f"range {least} to {greatest}"
        )
    bands = bands_of(column, _LABELS_SHOWN)
    counts = np.bincount(bands.of_row[column.known]).tolist()
    return "; ".join(
        f"{label}: {count:,} ({percent(count / len(known))})"
        for label, count in zip(bands.labels, counts, strict=True)
    )
