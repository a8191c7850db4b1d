"""A comparison as a file: CSV, xlsx, LaTeX or JSON."""

from collections.abc import Sequence
from pathlib import Path

from narm_core.compare.comparison import Comparison, Series, Trial
from narm_core.compare.tabulating import (
    about_sheet,
    method_text,
    readable_sheets,
    runs_sheet,
    summary_sheet,
)
from narm_core.export.document import FORMAT, Document, json_bytes
from narm_core.export.files import SHEET_SUFFIXES, check_target, export_bytes, export_sheets
from narm_core.export.sheets import Cell, Sheet, cell_text
from narm_core.export.snippets import latex_escape

COMPARISON_SUFFIXES = (*SHEET_SUFFIXES, ".tex", ".json")


def export_comparison(path: Path, comparison: Comparison, timings: bool) -> None:
    """The file's ending picks the format. JSON always holds the timings."""
    sources = [subject.dataset.path for subject in comparison.plan.subjects]
    suffix = check_target(path, COMPARISON_SUFFIXES, sources)
    if suffix == ".json":
        export_bytes(path, json_bytes(comparison_document(comparison)))
    elif suffix == ".tex":
        export_bytes(path, latex_tables(comparison, timings).encode())
    else:
        sheets = [summary_sheet(comparison, timings), runs_sheet(comparison, timings)]
        export_sheets(path, [*sheets, about_sheet(comparison)], sources)


def comparison_document(comparison: Comparison) -> Document:
    plan = comparison.plan
    names = [statistic.name for statistic in comparison.statistics(timings=True)]
    return {
        "format": FORMAT,
        "method": method_text(plan),
        "seeds": list(plan.seed_range),
        "budget": plan.shared.budget,
        "stopped": comparison.stopped,
        "notes": comparison.notes,
        "results": [_series_entry(series, names) for series in comparison.series],
    }


def _series_entry(series: Series, names: Sequence[str]) -> Document:
    spreads = {name: series.spread(name) for name in names}
    return {
        "table": series.table_name,
        "algorithm": series.variant.algorithm.name,
        "variant": series.algorithm,
        "failed": series.failed,
        "mean": {name: spread.mean for name, spread in spreads.items()},
        "sd": {name: spread.deviation for name, spread in spreads.items()},
        "runs": [_trial_entry(trial, names) for trial in series.trials],
    }


def _trial_entry(trial: Trial, names: Sequence[str]) -> Document:
    if trial.run is None:
        return {"seed": trial.seed, "error": trial.error}
    scores = {name: trial.value(name) for name in names}
    return {"seed": trial.seed, **scores, "settings": trial.run.result.settings}


def latex_tables(comparison: Comparison, timings: bool) -> str:
    """Table floats that need no package."""
    method = " ".join([method_text(comparison.plan), *comparison.notes])
    return "\n".join(_latex_table(sheet, method) for sheet in readable_sheets(comparison, timings))


def _latex_table(sheet: Sheet, method: str) -> str:
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize",
        rf"\caption{{{latex_escape(f'{sheet.title}. {method}')}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(sheet.header) - 1)}}}",
        r"\hline",
        _latex_row(sheet.header),
        r"\hline",
        *map(_latex_row, sheet.rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(cells: Sequence[Cell]) -> str:
    return " & ".join(latex_escape(cell_text(cell)) for cell in cells) + r" \\"
