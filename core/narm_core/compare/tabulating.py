"""A comparison as rows of cells: at full precision for programs, and rounded for people."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from narm_core.compare.comparison import Comparison, Series
from narm_core.compare.metrics import Statistic
from narm_core.compare.plan import Plan
from narm_core.export.sheets import Cell, Sheet
from narm_core.version import __version__

_ALGORITHMS_ABREAST = 5


def summary_sheet(comparison: Comparison, timings: bool) -> Sheet:
    """One row for each table and algorithm."""
    names = [statistic.name for statistic in comparison.statistics(timings)]
    header = ["table", "algorithm", "runs", "failed"]
    header += [f"{name}_{part}" for name in names for part in ("mean", "sd")]
    rows: list[list[Cell]] = [
        [
            series.table_name,
            series.algorithm,
            len(series.runs),
            series.failed,
            *(value for name in names for value in series.spread(name)),
        ]
        for series in comparison.series
    ]
    return Sheet("Summary", header, rows)


def runs_sheet(comparison: Comparison, timings: bool) -> Sheet:
    names = [statistic.name for statistic in comparison.statistics(timings)]
    rows: list[list[Cell]] = [
        [series.table_name, trial.algorithm, trial.seed, *map(trial.value, names), trial.error]
        for series in comparison.series
        for trial in series.trials
    ]
    return Sheet("Runs", ["table", "algorithm", "seed", *names, "error"], rows)


def about_sheet(comparison: Comparison) -> Sheet:
    plan = comparison.plan
    rows: list[tuple[str, Cell]] = [
        ("Program", f"NARM Desktop {__version__}"),
        ("Method", method_text(plan)),
        *(("Note", note) for note in comparison.notes),
        *((plan.name_of(s), s.dataset.credit) for s in plan.subjects if s.dataset.credit),
        *{v.algorithm.name: v.algorithm.citation for v in plan.variants}.items(),
    ]
    return Sheet("About", ("item", "value"), rows)


def readable_sheets(comparison: Comparison, timings: bool) -> Iterator[Sheet]:
    """Statistics down and algorithms across, in pieces that fit a page. Titled by table."""
    statistics = comparison.statistics(timings)
    for subject in comparison.plan.subjects:
        series = [entry for entry in comparison.series if entry.subject is subject]
        pieces = math.ceil(len(series) / _ALGORITHMS_ABREAST)
        for piece in range(pieces):
            abreast = math.ceil(len(series) / pieces)
            yield _readable_sheet(series[piece * abreast : (piece + 1) * abreast], statistics)


def _readable_sheet(series: Sequence[Series], statistics: Sequence[Statistic]) -> Sheet:
    rows = [["Runs", *(f"{len(entry.runs)}" for entry in series)]]
    rows += [
        [statistic.label, *(statistic.format_spread(s.spread(statistic.name)) for s in series)]
        for statistic in statistics
    ]
    return Sheet(series[0].table_name, ["", *(entry.algorithm for entry in series)], rows)


def plan_title(plan: Plan) -> str:
    """Its tables, then what most often tells two comparisons apart."""
    shared, tables = plan.shared, ", ".join(map(plan.name_of, plan.subjects))
    titles = Counter(variant.algorithm.title for variant in plan.variants)
    parts = [
        f"budget {shared.budget:,}" if shared.budget else "",
        shared.objective,
        ", ".join(title + f" ({n} variants)" * (n > 1) for title, n in titles.items()),
    ]
    return f"{tables}: {'; '.join(filter(None, parts))}"


def method_text(plan: Plan) -> str:
    """How the figures were made, in a sentence or two that can stand as a caption."""
    seeds, shared = plan.seed_range, plan.shared
    common = [
        wording.format(value)
        for wording, value in (
            ("{:,} candidates a run", shared.budget),
            ("minimum support {:g}", shared.min_support),
            ("minimum confidence {:g}", shared.min_confidence),
            ("at least {} numeric columns", shared.min_numeric),
            ("at most {} numeric columns", shared.max_numeric),
            ("the objective {} where it can be used", shared.objective),
        )
        if value is not None
    ]
    over = f"Mean ± standard deviation over seeds {seeds[0]} to {seeds[-1]}"
    return (
        f"{over if len(seeds) > 1 else f'One run with seed {seeds[0]}'}. "
        f"Each algorithm has its own defaults{', except: ' if common else ''}{', '.join(common)}."
        + " A variant differs as its name says."
        * any(v.changes for v in plan.variants)
    )
