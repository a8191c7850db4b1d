"""The course of one search over two numeric columns, ready to be drawn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.job import Frame
from narm_core.algorithms.registry import algorithm_named
from narm_core.arrays import Floats, Mask
from narm_core.compare.narrowing import narrowed
from narm_core.conditions import Interval, Item
from narm_core.errors import InputError
from narm_core.mining import prepare
from narm_core.rules.matching import condition_rows, count_rule
from narm_core.rules.rule import Rule, RuleKey
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.table.design.identifiers import numbers_the_rows
from narm_core.table.table import Table
from narm_core.templates.space import unusable
from narm_core.templates.template import Template

MAX_ROWS = 5000
"""A larger table is sampled: more dots cannot be told apart, and the search would take long."""
_CLASSES_OF_A_COLUMN = 30


class Scene(NamedTuple):
    """Without a conclusion, the rule is: if `across`, then `up`."""

    algorithm: str
    across: str
    up: str
    conclusion: Item | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Replay:
    scene: Scene
    table: Table
    """The rows that were searched."""
    frames: list[Frame]
    """In their boxes the column `across` comes first."""

    @property
    def hits(self) -> Mask:
        """The rows that have the concluded class."""
        if self.scene.conclusion is None:
            return np.zeros(self.table.rows, bool)
        return condition_rows(self.table, self.scene.conclusion)

    def best_rule(self, frame: Frame) -> Rule | None:
        """The fittest member of a frame, with its bounds moved in to values that occur."""
        if not len(boxes := fittest_box(frame)):
            return None
        across, up = map(self._interval, (self.scene.across, self.scene.up), boxes[0])
        key: RuleKey = (((across,),), ((up,),))
        if self.scene.conclusion is not None:
            key = (((across, up),), ((self.scene.conclusion,),))
        return Rule(*key, count_rule(self.table, *key))

    def _interval(self, name: str, bounds: Floats) -> Interval:
        values = self.table.column(name).values
        inside = values[(values >= bounds[0]) & (values <= bounds[1])]
        ends = inside if len(inside) else bounds
        return Interval(name, float(ends.min()), float(ends.max()))


def fittest_box(frame: Frame) -> Floats:
    """As a list of one box, or of none where no member's fitness is defined."""
    defined = np.flatnonzero(np.isfinite(frame.fitness))
    return frame.boxes[defined[np.argsort(-frame.fitness[defined], kind="stable")[:1]]]


def drawable_columns(table: Table) -> list[str]:
    """Those that only number the rows come last."""
    numeric = [c for c in table.columns if c.type == "numeric" and unusable(c) is None]
    return [column.name for column in sorted(numeric, key=numbers_the_rows)]


def classes_of(table: Table) -> dict[Item, float]:
    """The commonest values of each category, with their shares of the rows."""
    shares = {}
    for column in table.columns:
        if column.type == "categorical" and unusable(column) is None:
            counts = column.label_counts
            commonest = (-counts).argsort(kind="stable")[:_CLASSES_OF_A_COLUMN]
            for code in sorted(code for code in commonest if counts[code]):
                shares[Item(column.name, column.labels[code])] = counts[code] / table.rows
    return shares


def record(table: Table, scene: Scene, stop: Stop) -> Replay:
    """Raises InputError."""
    algorithm = algorithm_named(scene.algorithm)
    if algorithm.replay is None:
        raise InputError(f"{algorithm.title} cannot be watched. Choose another algorithm.")
    if scene.across == scene.up:
        raise InputError("Choose two different columns.")
    rows = _searched_rows(table, scene)
    scheme, settings = narrowed(_template(scene), Settings(scene.algorithm, scene.seed))
    return Replay(scene, rows, algorithm.replay(prepare(rows, scheme, settings, stop=stop)))


def _searched_rows(table: Table, scene: Scene) -> Table:
    """The scene's columns in its order, where all of them are known."""
    concluded = [scene.conclusion.column] if scene.conclusion else []
    chosen = table.select([scene.across, scene.up, *concluded])
    rows = np.flatnonzero(np.logical_and.reduce([column.known for column in chosen.columns]))
    if not len(rows):
        raise InputError("No row has a value in all of these columns. Choose others.")
    if len(rows) > MAX_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, MAX_ROWS, replace=False))
    searched = chosen.take(rows)
    if scene.conclusion and not condition_rows(searched, scene.conclusion).any():
        raise InputError(f'Too few rows have "{scene.conclusion.value}". Choose another value.')
    return searched


def _template(scene: Scene) -> Template:
    if scene.conclusion is None:
        return Template((), (scene.across,), (), (scene.up,))
    return Template((), (scene.across, scene.up), (scene.conclusion,), ())
