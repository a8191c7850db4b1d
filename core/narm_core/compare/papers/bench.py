"""What the papers' experiments share: their data sets, their size, and Markdown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from narm_core.compare.comparison import Series
from narm_core.compare.plan import MAX_SEEDS, Plan, Subject
from narm_core.compare.running import compare
from narm_core.errors import InputError
from narm_core.reading.opening import open_dataset
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.templates.scheme import Scheme

DEFAULT_SEEDS = 3
DEFAULT_TEMPLATES = 2
EVERY_COLUMN = Scheme(keeps_numbering=True)
"""The papers also mine RUN in bolts and SpeakerNumber in vowel0."""


@dataclass(frozen=True)
class Bench:
    folder: Path
    seeds: int = DEFAULT_SEEDS
    templates: int = DEFAULT_TEMPLATES
    """How many templates of each size stand for a table's scheme in VMO's tuning."""
    threads: int | None = None

    def check(self, data_sets: Iterable[str]) -> None:
        """Refuse at once what would fail only after minutes of work."""
        if not 1 <= self.seeds <= MAX_SEEDS or self.templates < 1:
            raise InputError(f"Give from 1 to {MAX_SEEDS} seeds, and at least 1 template.")
        paths = (self._path(name) for name in sorted(set(data_sets)))
        if lacking := [path.name for path in paths if not path.is_file()]:
            raise InputError(
                f'The folder "{self.folder}" lacks {", ".join(lacking)}. '
                "Give the folder that holds the papers' data sets as CSV files."
            )

    def open(self, name: str) -> Dataset:
        return open_dataset(self._path(name))

    def series(self, subject: Subject, settings: Settings) -> Series:
        """One algorithm over the seeds. A mean of only the runs that worked would mislead."""
        plan = Plan((subject,), (settings.algorithm,), self.seeds, settings, prove_optimum=False)
        comparison = compare(plan, self.threads)
        if comparison.series[0].failed:
            raise InputError(comparison.notes[0])
        return comparison.series[0]

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.csv"


def beside(published: str | None, ours: float, decimals: int) -> str:
    """A cell with the paper's figure, if it has one, then ours in bold."""
    figure = "–" if math.isnan(ours) else f"{ours:z,.{decimals}f}"
    return f"**{figure}**" if published is None else f"{published} / **{figure}**"


def section(title: str, method: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return f"### {title}\n\n{method}\n\n{table}\n"
