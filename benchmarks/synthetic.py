"""Seeded tables whose truth is known: unrelated columns, and planted rules among noise."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from narm_core.conditions import Item
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import RuleKey, columns_of
from narm_core.table.table import Table

NOISE_COLUMNS = 12


def _frame(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"c{index}" for index in range(values.shape[1])])


def _labels(rng: Generator, rows: int, values: int) -> np.ndarray:
    return rng.choice(list("abcdefghijkl"[:values]), rows, p=rng.dirichlet([3] * values))


def plain(rng: Generator) -> pd.DataFrame:
    return _frame(rng.random((1000, 8)))


def small(rng: Generator) -> pd.DataFrame:
    rows = rng.integers(15, 80)
    return _frame(rng.normal(size=(rows, 4))).assign(kind=_labels(rng, rows, 2))


def tied(rng: Generator) -> pd.DataFrame:
    return _frame(rng.poisson(rng.uniform(0.3, 4, 6), (800, 6)))


def skewed(rng: Generator) -> pd.DataFrame:
    return _frame(rng.lognormal(0, 3, (600, 6)) * (rng.random((600, 6)) < rng.uniform(0.1, 1, 6)))


def categorical(rng: Generator) -> pd.DataFrame:
    return pd.DataFrame({f"c{i}": _labels(rng, 700, rng.integers(2, 9)) for i in range(6)})


def missing_together(rng: Generator) -> pd.DataFrame:
    frame = _frame(rng.normal(size=(800, 6))).assign(kind=_labels(rng, 800, 3))
    frame.loc[rng.random(800) < 0.4, ["c0", "c1", "kind"]] = np.nan
    return frame


def repeated(rng: Generator) -> pd.DataFrame:
    frame = _frame(rng.normal(size=(200, 5)).round(1)).assign(kind=_labels(rng, 200, 3))
    rows = np.repeat(np.arange(200), 5 if rng.random() < 0.5 else rng.integers(1, 10, 200))
    return frame.iloc[rng.permutation(rows) if rng.random() < 0.5 else rows].reset_index(drop=True)


def repeated_categories(rng: Generator) -> pd.DataFrame:
    frame = pd.DataFrame({f"c{i}": _labels(rng, 200, 3) for i in range(rng.integers(4, 9))})
    return pd.concat([frame] * 5, ignore_index=True)


def random_walks(rng: Generator) -> pd.DataFrame:
    rows = rng.choice([100, 500, 2000])
    walks = rng.normal(size=(rows, 6)).cumsum(axis=0)
    frame = _frame(walks + rng.normal(0, rng.choice([0, 0, 1, 3]), walks.shape))
    return frame.assign(time=rng.exponential(size=rows).cumsum()) if rng.random() < 0.3 else frame


def slow_series(rng: Generator) -> pd.DataFrame:
    noise = _frame(rng.normal(size=(1500, 6)))
    series = noise.ewm(alpha=rng.choice([0.02, 0.1, 0.4])).mean()
    return series.assign(c5=np.where(series["c5"] > 0, "up", "down"))


NOISE: tuple[Callable[[Generator], pd.DataFrame], ...] = (
    plain,
    small,
    tied,
    skewed,
    categorical,
    missing_together,
    repeated,
    repeated_categories,
    random_walks,
    slow_series,
)


class Planted(NamedTuple):
    """Its conclusion is in the column `y`; the columns of noise are named `noise…`."""

    frame: pd.DataFrame
    truths: list[np.ndarray]
    """The rows that meet If, for each planted rule."""
    value: str | None = "yes"
    """None for a numeric conclusion."""

    def take(self, rows: np.ndarray) -> "Planted":
        frame = self.frame.iloc[rows].reset_index(drop=True)
        return Planted(frame, [truth[rows] for truth in self.truths], self.value)

    def overlap(self, table: Table, rules: Sequence[RuleKey], top: int = 3) -> float:
        """Jaccard's index for the planted rule that fares worst in its conclusion's top rules."""
        about = [
            rule_rows(table, antecedent, consequent)
            for antecedent, consequent in rules
            if columns_of(consequent) == ("y",)
            and (self.value is None or consequent == ((Item("y", self.value),),))
        ]

        def jaccard(truth: np.ndarray, known: np.ndarray, inside: np.ndarray) -> float:
            return float((inside & truth).sum() / (inside | truth & known).sum())

        return min(
            max((jaccard(truth, r.known, r.antecedent) for r in about[:top]), default=0.0)
            for truth in self.truths
        )


def holds_noise(rule: RuleKey) -> bool:
    return any(name.startswith("noise") for name in columns_of(rule[0] + rule[1]))


def _base(rng: Generator, rows: int, noise: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Three signal columns on different scales, their quantiles, and noise of every kind."""
    shares = rng.random((3, rows))
    makers = (
        lambda: rng.normal(size=rows),
        lambda: rng.lognormal(0, 2, rows),
        lambda: rng.integers(0, 20, rows),
        lambda: _labels(rng, rows, 4),
    )
    columns = {f"noise{index}": makers[index % len(makers)]() for index in range(noise)}
    signals = {"a": 100 * shares[0], "b": np.exp(8 * shares[1]), "c": shares[2] - 0.5}
    return pd.DataFrame(columns | signals), shares


def _band(rng: Generator, shares: np.ndarray, width: float) -> np.ndarray:
    low = rng.uniform(0.08, 0.92 - width)
    return (shares >= low) & (shares <= low + width)


def _classes(rng: Generator, inside: np.ndarray, within: float, elsewhere: float) -> np.ndarray:
    return np.where(rng.random(len(inside)) < np.where(inside, within, elsewhere), "yes", "no")


def two_conditions(rng: Generator, rows: int = 3000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, (a, b, _) = _base(rng, rows, noise)
    inside = _band(rng, a, rng.uniform(0.3, 0.5)) & (b > rng.uniform(0.4, 0.6))
    return Planted(frame.assign(y=_classes(rng, inside, 0.85, 0.15)), [inside])


def three_conditions(rng: Generator, rows: int = 3000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, (a, b, c) = _base(rng, rows, noise)
    inside = (
        _band(rng, a, 0.47) & (b > rng.uniform(0.3, 0.5)) & _band(rng, c, rng.uniform(0.4, 0.7))
    )
    return Planted(frame.assign(y=_classes(rng, inside, 0.9, 0.15)), [inside])


def rare_class(rng: Generator, rows: int = 5000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, (a, b, _) = _base(rng, rows, noise)
    inside = _band(rng, a, 0.19) & (b < rng.uniform(0.14, 0.17))
    return Planted(frame.assign(y=_classes(rng, inside, 0.85, 0.005)), [inside])


def small_group(rng: Generator, rows: int = 8000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, (a, b, _) = _base(rng, rows, noise)
    inside = _band(rng, a, 0.15) & (b > rng.uniform(0.84, 0.87))
    return Planted(frame.assign(y=_classes(rng, inside, 0.97, 0.25)), [inside])


def numeric_conclusion(rng: Generator, rows: int = 3000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, (a, b, _) = _base(rng, rows, noise)
    inside = _band(rng, a, rng.uniform(0.25, 0.4)) & (b > rng.uniform(0.4, 0.6))
    return Planted(frame.assign(y=rng.normal(size=rows) + 2.5 * inside), [inside], None)


def middle_conclusion(rng: Generator, rows: int = 3000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, (a, b, _) = _base(rng, rows, noise)
    inside = _band(rng, a, rng.uniform(0.25, 0.4)) & (b > rng.uniform(0.4, 0.6))
    low = rng.uniform(15, 70)
    y = np.where(inside, rng.uniform(low, low + 15, rows), rng.uniform(0, 100, rows))
    return Planted(frame.assign(y=y), [inside], None)


def checkerboard(rng: Generator, rows: int = 3000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, (a, b, _) = _base(rng, rows, noise)
    right, top = a > rng.uniform(0.47, 0.53), b > rng.uniform(0.47, 0.53)
    frame = frame.assign(y=_classes(rng, right == top, 0.9, 0.1))
    return Planted(frame, [right & top, ~right & ~top])


def category_and_ties(rng: Generator, rows: int = 3000, noise: int = NOISE_COLUMNS) -> Planted:
    frame, _ = _base(rng, rows, noise)
    a, b = rng.poisson(6, rows), rng.choice(list("pqr"), rows)
    inside = (a >= 4) & (a <= 7) & (b == "q")
    return Planted(frame.assign(a=a, b=b, y=_classes(rng, inside, 0.85, 0.15)), [inside])


def with_gaps(rng: Generator) -> Planted:
    planted = three_conditions(rng)
    return planted._replace(frame=planted.frame.mask(rng.random(planted.frame.shape) < 0.12))


def sorted_by_class(rng: Generator) -> Planted:
    planted = two_conditions(rng)
    return planted.take(planted.frame.sort_values(["y", "a"]).index.to_numpy())


def with_copies(rng: Generator) -> Planted:
    return two_conditions(rng, 1000).take(rng.permutation(np.arange(3000) // 3))


PLANTED: tuple[Callable[..., Planted], ...] = (
    two_conditions,
    three_conditions,
    rare_class,
    small_group,
    numeric_conclusion,
    middle_conclusion,
    checkerboard,
    category_and_ties,
    with_gaps,
    sorted_by_class,
    with_copies,
)
