"""What a comparison gives."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from narm_core.compare.metrics import STATISTICS, Spread, Statistic
from narm_core.compare.plan import Plan, Subject
from narm_core.compare.variants import Variant
from narm_core.results import CurvePoint, Run


@dataclass(frozen=True, eq=False)
class Trial:
    """One algorithm on one table with one seed."""

    subject: Subject
    algorithm: str
    """As in the plan: a name, or the text of a Variant."""
    seed: int
    run: Run | None
    """None if it failed."""
    scores: dict[str, float] = field(default_factory=dict)
    curve: tuple[CurvePoint, ...] = ()
    """Against the candidates of the whole run; with templates, of the best rule's search."""
    error: str = ""

    def value(self, statistic: str) -> float:
        return self.scores.get(statistic, math.nan)


@dataclass(frozen=True, eq=False)
class Series:
    """One algorithm on one table, over the seeds: a row of the results."""

    subject: Subject
    table_name: str
    algorithm: str
    trials: tuple[Trial, ...]

    @cached_property
    def variant(self) -> Variant:
        return Variant.parse(self.algorithm)

    @property
    def runs(self) -> list[Run]:
        return [trial.run for trial in self.trials if trial.run is not None]

    @property
    def failed(self) -> int:
        return len(self.trials) - len(self.runs)

    def values(self, statistic: str) -> list[float]:
        """Without the runs for which it is undefined."""
        return [v for trial in self.trials if not math.isnan(v := trial.value(statistic))]

    def spread(self, statistic: str) -> Spread:
        return Spread.of(self.values(statistic))


@dataclass(frozen=True, eq=False)
class Comparison:
    """The trials of a plan that have ended. A run that was cut short by a stop is not kept."""

    plan: Plan
    trials: tuple[Trial, ...] = ()
    remarks: tuple[str, ...] = ()
    stopped: bool = False

    @cached_property
    def series(self) -> tuple[Series, ...]:
        grouped: dict[tuple[Subject, str], list[Trial]] = {}
        for trial in self.trials:
            grouped.setdefault((trial.subject, trial.algorithm), []).append(trial)
        return tuple(
            Series(subject, self.plan.name_of(subject), algorithm, tuple(trials))
            for (subject, algorithm), trials in grouped.items()
        )

    def statistics(self, timings: bool) -> list[Statistic]:
        """The columns of the results. Without timings they are the same on every repeat."""
        return [
            statistic
            for name, statistic in STATISTICS.items()
            if (timings or name != "seconds")
            and (not statistic.optional or any(series.values(name) for series in self.series))
        ]

    @property
    def notes(self) -> list[str]:
        """Sentences for the user: a stop, each kind of failure once, and any remarks."""
        failed: dict[str, list[str]] = {}
        for series in self.series:
            for error in dict.fromkeys(t.error for t in series.trials if t.run is None):
                how = f"failed on {series.table_name}: {error}"
                failed.setdefault(how, []).append(series.variant.title)
        failures = [f"{', '.join(titles)} {how}" for how, titles in failed.items()]
        stop = f"Stopped after {len(self.trials):,} of {self.plan.runs:,} runs."
        return [*([stop] if self.stopped else []), *failures, *self.remarks]
