"""Table 8 of the QM_VMO paper: five algorithms on nine data sets."""

import math
import time
from collections.abc import Iterator

from narm_core.compare.comparison import Series
from narm_core.compare.papers.bench import EVERY_COLUMN, Bench, beside, section
from narm_core.compare.plan import Subject
from narm_core.compare.run_scores import mean
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.editing import with_type
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from narm_core.warmup import warm_up

_CLASS_IS_A_NUMBER = ("bupa", "glass", "wine")
DATA_SETS = ("abalone19", "basketball", "dee", "iris", "vehicle", "vowel0", *_CLASS_IS_A_NUMBER)
_CONDITION_COLUMNS = 4
_TABLE_8 = {
    "QM_VMO": (Settings("vmo", min_numeric=2, max_numeric=4), "23.4 19.8 0.34 0.75 0.26"),
    "QuantMiner": (Settings("genetic", min_numeric=2, max_numeric=4), "19.8 17.9 0.18 0.72 0.13"),
    "GAR": (Settings("gar"), "17.3 8.77 0.42 0.93 0.39"),
    "GENAR": (Settings("genar"), "25 2.5 0.43 0.95 0.41"),
    "MODENAR": (Settings("modenar"), "29.2 5.06 0.22 0.88 0.20"),
}
_WITH_A_SCHEME = ("vmo", "genetic")


def sections(bench: Bench) -> Iterator[str]:
    datasets = [_open(bench, name) for name in DATA_SETS]
    rows = []
    for title, (settings, published) in _TABLE_8.items():
        with_scheme = settings.algorithm in _WITH_A_SCHEME
        subjects = (Subject(d, _scheme(d) if with_scheme else EVERY_COLUMN) for d in datasets)
        warm_up(settings.algorithm)
        began = time.process_time()
        series = [bench.series(subject, settings) for subject in subjects]
        seconds = (time.process_time() - began) / (len(series) * bench.seeds)
        rows.append([title, *_cells(series, seconds, published)])
    yield section(
        "Table 8: five algorithms on nine data sets",
        f"The mean over the data sets and {bench.seeds} seeds. Fit is support × confidence. "
        "Our seconds are processor time, summed over all cores.",
        ["Algorithm", "Rules", "Seconds", "Support", "Confidence", "Fit", "Lift", "Credible %"],
        rows,
    )


def _open(bench: Bench, name: str) -> Dataset:
    dataset = bench.open(name)
    if name in _CLASS_IS_A_NUMBER:
        return with_type(dataset, dataset.table.columns[-1].name, "categorical")
    return dataset


def _scheme(dataset: Dataset) -> Scheme:
    """The paper's scheme for iris, carried over: four numeric columns explain the last column."""
    *others, last = dataset.table.columns
    numeric = [column.name for column in others if column.is_ordered][:_CONDITION_COLUMNS]
    columns = dict.fromkeys(numeric, ColumnScheme(Placement("left")))
    columns[last.name] = ColumnScheme(Placement("right"))
    return Scheme(columns, others="nowhere", keeps_numbering=True)


def _cells(series: list[Series], our_seconds: float, published: str) -> list[str]:
    def overall(statistic: str) -> float:
        """Without the data sets that gave no rule to measure."""
        return mean([m for entry in series if not math.isnan(m := entry.spread(statistic).mean)])

    rules, seconds, support, confidence, fit = published.split()
    return [
        beside(rules, overall("rules"), 1),
        beside(seconds, our_seconds, 2),
        beside(support, overall("support"), 2),
        beside(confidence, overall("confidence"), 2),
        beside(fit, overall("support") * overall("confidence"), 2),
        beside(None, overall("lift"), 2),
        beside(None, 100 * overall("supported"), 0),
    ]
