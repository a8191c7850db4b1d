"""Seeded tables whose rows are not independent: units, series, and series within units."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.synthetic import Planted, _band, _classes, _frame

Maker = Callable[[Generator], pd.DataFrame]
Process = Callable[[Generator, int, int], np.ndarray]


def _autoregressive(rng: Generator, rows: int, columns: int, memory: float) -> np.ndarray:
    noise = pd.DataFrame(rng.normal(size=(rows + 100, columns)))
    return noise.ewm(alpha=1 - memory, adjust=False).mean().to_numpy()[100:]


def white(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return rng.normal(size=(rows, columns))


def walks(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return white(rng, rows, columns).cumsum(axis=0)


def noisy_walks(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return walks(rng, rows, columns) + rng.choice([1, 3, 6]) * white(rng, rows, columns)


def short_memory(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return _autoregressive(rng, rows, columns, 0.5)


def long_memory(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return _autoregressive(rng, rows, columns, 0.9)


def smooth(rng: Generator, rows: int, columns: int) -> np.ndarray:
    width = max(2, rows // rng.choice([15, 60]))
    bell = np.exp(-0.5 * np.linspace(-3, 3, 6 * width + 1) ** 2)
    noise = white(rng, rows + len(bell) - 1, columns)
    return np.column_stack([np.convolve(column, bell, "valid") for column in noise.T])


def stepped(rng: Generator, rows: int, columns: int) -> np.ndarray:
    steps = (rng.random((rows, columns)) < rng.choice([6, 20]) / rows).cumsum(axis=0)
    levels = np.take_along_axis(white(rng, rows + 1, columns), steps, axis=0)
    return levels + rng.choice([0, 0.1, 0.5]) * white(rng, rows, columns)


PROCESSES: tuple[Process, ...] = (
    white,
    walks,
    noisy_walks,
    short_memory,
    long_memory,
    smooth,
    stepped,
)


def _with_outcome(rng: Generator, frame: pd.DataFrame) -> pd.DataFrame:
    """Half of the time the last column becomes a rare yes or no."""
    last = frame.iloc[:, -1]
    if rng.random() < 0.5 and (last > last.quantile(0.9)).any():
        frame[last.name] = np.where(last > last.quantile(0.9), "yes", "no")
    return frame


def _shuffled(rng: Generator, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[rng.permutation(len(frame))].reset_index(drop=True)


def series_of(process: Process) -> Maker:
    """With no time column, with a date in any order, or beside an irregular clock."""

    def series(rng: Generator) -> pd.DataFrame:
        rows, clock = rng.choice([120, 500, 2000]), rng.integers(3)
        frame = _with_outcome(rng, _frame(process(rng, rows, 6)))
        if clock == 1:
            frame.insert(0, "Tag", pd.date_range("2015-01-01", periods=rows))
            return frame.sort_values("c0") if rng.random() < 0.5 else _shuffled(rng, frame)
        if clock == 2:
            frame.insert(0, "Zeit", rng.exponential(size=rows).cumsum())
        return frame

    series.__name__ = f"series_{process.__name__}"
    return series


def _units(rng: Generator, units: int, mean_rows: float) -> np.ndarray:
    return np.repeat(np.arange(units), 1 + rng.poisson(rng.gamma(3, mean_rows / 3, units)))


def _identified(rng: Generator, frame: pd.DataFrame, unit: np.ndarray) -> pd.DataFrame:
    """Numbered or labelled, and listed unit by unit, visit by visit or in no order."""
    names = rng.permutation(unit.max() + 1)[unit] + 1
    frame.insert(0, "Nr", [f"P{n:03}" for n in names] if rng.random() < 0.3 else names)
    visit = frame.groupby("Nr").cumcount()
    orders = (np.arange(len(frame)), np.argsort(visit, kind="stable"), rng.permutation(len(frame)))
    return frame.iloc[orders[rng.integers(3)]].reset_index(drop=True)


def _of_units(rng: Generator, units: int, likeness: np.ndarray) -> pd.DataFrame:
    unit = _units(rng, units, rng.choice([600, 2000]) / units)
    values = np.sqrt(likeness) * white(rng, units, len(likeness))[unit]
    values += np.sqrt(1 - likeness) * white(rng, len(unit), len(likeness))
    return _identified(rng, _with_outcome(rng, _frame(values)), unit)


def few_units(rng: Generator) -> pd.DataFrame:
    return _of_units(rng, rng.integers(12, 30), np.append([1] * 4, rng.choice([0.03, 0.1, 0.5, 1])))


def many_units(rng: Generator) -> pd.DataFrame:
    likeness = np.append([1] * 4, rng.choice([0.03, 0.1, 0.5, 1]))
    return _of_units(rng, rng.integers(30, 301), likeness)


def loose_units(rng: Generator) -> pd.DataFrame:
    """No column is constant within a unit."""
    return _of_units(rng, rng.choice([12, 40, 120, 300]), rng.uniform(0.1, 0.8, 6))


def series_in_units(rng: Generator) -> pd.DataFrame:
    units = rng.choice([3, 12, 40, 150])
    length, process = 1500 // units, PROCESSES[rng.integers(1, 6)]
    # Cut from one long series and dealt out column by column, so no visit spreads more widely.
    pieces = process(rng, units * length, 6).T.reshape(6, units, length)
    values = np.column_stack([rng.permutation(column).ravel() for column in pieces])
    unit = np.repeat(np.arange(units), length)
    values += rng.choice([0, 1]) * values.std() * white(rng, units, 6)[unit]
    frame = _with_outcome(rng, _frame(values))
    frame.insert(0, "fixed", rng.normal(size=units)[unit])
    step = np.tile(np.arange(length), units)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(step, "D")
    frame.insert(0, "Besuch", dates if rng.random() < 0.5 else step + 1)
    return _identified(rng, frame, unit)


def series_by_the_calendar(rng: Generator) -> pd.DataFrame:
    """The date is spread over columns."""
    rows, process = rng.choice([120, 400]), PROCESSES[rng.integers(1, 7)]
    step, parts = ((("D", "year month day"), ("MS", "year month")))[rng.integers(2)]
    dates = pd.date_range("1980-03-01", periods=rows, freq=step)
    frame = _with_outcome(rng, _frame(process(rng, rows, 5)))
    frame = pd.DataFrame({part: getattr(dates, part) for part in parts.split()}).join(frame)
    return _shuffled(rng, frame) if rng.random() < 0.5 else frame


def shared_code(rng: Generator) -> pd.DataFrame:
    """Three sensors that fail together."""
    frame = _frame(rng.normal(20, 5, (1000, 3)).round(2))
    return frame.mask(np.repeat(rng.random((1000, 1)) < 0.1, 3, axis=1), -999)


NOISE: tuple[Maker, ...] = (
    few_units,
    many_units,
    loose_units,
    *map(series_of, PROCESSES),
    series_by_the_calendar,
    series_in_units,
    shared_code,
)


def _planted(rng: Generator, frame: pd.DataFrame, sway: np.ndarray) -> Planted:
    """On the first two columns. `sway` moves the chance of the outcome outside the rule."""
    frame.columns = ["a", "b", *(f"noise{place}" for place in range(frame.shape[1] - 2))]
    a, b = (frame[name].rank(pct=True).to_numpy() for name in "ab")
    inside = _band(rng, a, rng.uniform(0.3, 0.5)) & (b > rng.uniform(0.4, 0.6))
    elsewhere = 0.15 + 0.1 * np.tanh(sway / sway.std())
    return Planted(frame.assign(y=_classes(rng, inside, 0.85, elsewhere)), [inside])


def within_units(rng: Generator) -> Planted:
    unit = _units(rng, 150, 19)
    values = white(rng, 150, 10)[unit] + np.append([1] * 7, [0] * 3) * white(rng, len(unit), 10)
    planted = _planted(rng, _frame(values), rng.normal(size=150)[unit])
    return planted._replace(frame=planted.frame.assign(patient=unit + 1))


def within_a_series(rng: Generator) -> Planted:
    values = np.hstack([long_memory(rng, 3000, 6), noisy_walks(rng, 3000, 4)])
    planted = _planted(rng, _frame(values), long_memory(rng, 3000, 1)[:, 0])
    return planted._replace(frame=planted.frame.assign(day=pd.date_range("2010", periods=3000)))


PLANTED = (within_units, within_a_series)
