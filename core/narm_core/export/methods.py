"""What a paper says of its data and its methods."""

import re

import numpy as np

from narm_core.algorithms.registry import algorithm_named
from narm_core.answer import wording
from narm_core.answer.estimates import mean_of
from narm_core.answer.levels import bands_of
from narm_core.answering import Answer
from narm_core.export.blocks import Field, Grid, cell
from narm_core.export.disclosure import Disclosure
from narm_core.results import Run
from narm_core.rules.text import percent
from narm_core.table.design.guess import design_of
from narm_core.table.table import Column, Table
from narm_core.table.words import counted
from narm_core.templates.question import arms_of
from narm_core.templates.space import build_space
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
    needed = [outcome.column for outcome in answer.outcomes[:1]]
    for name in (*needed, *run.scheme.question.columns):
        if missing := table.column(name).missing:
            sentences.append(
                f"{name} is not known for {counted(missing, 'row')}; they count in no test."
            )
    return " ".join(sentences)


def methods_text(run: Run, answer: Answer) -> str:
    settings, question = run.result.settings, run.scheme.question
    algorithm = algorithm_named(settings.algorithm)
    open_to_if = sum(role.can_left for role in build_space(answer.table, run.scheme).roles)
    outcome = answer.outcomes[0] if answer.outcomes else None
    sought = f"Subgroups associated with {outcome.column}" if outcome else "Association rules"
    if question.compare is not None and outcome is not None:
        arms = arms_of(answer.table, question)
        sought = (
            f"Subgroups in which the association of {arms.column} ({arms.treated} against "
            f"{arms.control}) with {outcome.column} differs from that in the other rows"
        )
    sentences = [
        rows_used(run, answer),
        f"{sought} were sought among {counted(open_to_if, 'column')} with NARM Desktop "
        f"{__version__} ({algorithm.title} algorithm, seed {settings.seed}).",
        "Each rule was counted on the rows in which all of its columns were known.",
    ]
    if question.compare is not None:
        sentences.append(_INTERACTIONS)
    else:
        sentences += [_TESTS, _MEANS if outcome and outcome.is_mean else _RATES]
        sentences += [_CONFOUNDING] if answer.outcomes else []
    design = design_of(answer.table)
    sentences += [_UNITS] * (design.unit is not None) + [_SERIES] * design.is_series
    if question.adjust:
        sentences.append(_ADJUSTING.format(wording.joined(question.adjust)))
    if answer.explained() is not None:
        sentences.append(_HELD_OUT)
    return " ".join([*sentences, _SELECTION])


_TESTS = (
    "Each was tested one-sided against the other rows, and called supported at p ≤ 0.05 after a "
    "weighted Bonferroni correction for all the rules that were open to the search (Webb, 2008)."
)
_UNITS = "Counts were divided by a design effect, estimated from the residuals within units."
_SERIES = "Links between series were tested time scale by time scale, on Haar wavelet coefficients."
_RATES = (
    "Risk ratios, odds ratios and risk differences compare a subgroup with all other rows, with "
    "95% confidence intervals after Katz, Woolf and Newcombe, widened by the design effect where "
    "rows are not independent."
)
_MEANS = (
    "Means compare a subgroup with all other rows, with Welch’s 95% confidence intervals, widened "
    "by the design effect where rows are not independent."
)
_INTERACTIONS = (
    "Each subgroup’s interaction with the treatment was tested by a score test, adjusted for "
    "cross-fitted prognostic and propensity scores, and corrected by weighted Bonferroni for all "
    "the subgroups that were open to the search. It had to reach p ≤ 0.05 on every scale that "
    "suits the outcome (difference, ratio, odds). Differences have 95% sandwich intervals."
)
_CONFOUNDING = (
    "A rule was marked where adjusting for one other column took away more than half of its "
    "difference, or reversed it."
)
_ADJUSTING = (
    "Tests and adjusted figures compare rows alike in {}: by Mantel–Haenszel estimators over fine "
    "strata, with linear splines for what the strata leave of numeric columns."
)
_HELD_OUT = (
    "Explained variation (R²) was measured on about a third of the rows, after repeating the "
    "search on the others."
)
_SELECTION = (
    "The intervals do not allow for the choice of the subgroups, so the sizes of effects may be "
    "overstated, and the analysis is exploratory."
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
        unit = float(np.abs(known).max())
        spread = float((known / unit).std(ddof=1)) * unit
        mean, deviation = map(wording.amount, (mean_of(known), spread))
        marks = np.quantile(known / 2, [0.5, 0.25, 0.75, 0, 1]) * 2
        median, lower, upper, least, greatest = (
            re.sub(r"\.0+$|(\.\d*[1-9])0+$", r"\1", wording.amount(mark, 4)) for mark in marks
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
