"""How long the template editor takes to count templates and to answer, on awkward tables."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.support import Row
from narm_core.project.study import Study
from narm_core.reading.opening import open_dataset
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.table import Column, Table
from narm_core.templates.enumeration import count_templates
from narm_core.templates.scheme import Scheme, explaining
from narm_core.templates.space import build_space

ROWS = 20_000
SETTINGS = Settings(min_support=0.1, min_numeric=0, max_numeric=1)


def wide_table() -> Table:
    """2,000 columns: one with 10,000 values, and the rest numeric and three-valued in turn."""
    rng = np.random.default_rng(0)
    labels = tuple(f"v{code}" for code in range(10_000))
    columns = [Column("code", "categorical", np.arange(ROWS, dtype=np.int32) % 10_000, labels)]
    for place in range(1999):
        if place % 2:
            columns.append(Column(f"x{place}", "numeric", rng.random(ROWS)))
        else:
            codes = rng.integers(0, 3, ROWS, np.int32)
            columns.append(Column(f"k{place}", "categorical", codes, labels[:3]))
    return Table(tuple(columns))


def timed(work: str, action: Callable[[], object]) -> Row:
    began = time.thread_time()
    action()
    return Row(work, "", f"{(time.thread_time() - began) * 1000:,.0f} ms", None)


def editing(table: Table) -> Iterator[Row]:
    """The time for which each step holds the window's thread, painting included."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from narm_ui.application import create_application
    from narm_ui.template.page import TemplatePage
    from narm_ui.worker import shut_down_workers
    from narm_ui.workspace import Workspace

    create_application()
    workspace = Workspace()
    page = TemplatePage(workspace)
    page.resize(1340, 640)
    tree, place = page.tree, page.commands.place
    steps = {
        "show the table": lambda: workspace.add(Study(Dataset("wide", table))),
        "open 10,000 values": lambda: tree.expand(tree.rows.index(0, 0)),
        "place every column": lambda: (tree.selectAll(), place["left"].trigger()),
        "undo": workspace.undo,
        "search": lambda: page.search.setText("v1"),
    }
    for name, step in steps.items():
        yield timed(f"Editor, 2,000 columns: {name}", lambda step=step: (step(), page.grab()))
    shut_down_workers()


def measure(data: Path) -> Iterator[Row]:
    wide, ames = wide_table(), open_dataset(data / "real" / "AmesHousing.csv").table
    for name, table, scheme in (
        ("2,000 columns, all on both sides", wide, Scheme()),
        ("2,000 columns, one in Then", wide, explaining("k0")),
        ("AmesHousing, SalePrice in Then", ames, explaining("SalePrice")),
    ):
        count = partial(count_templates, build_space(table, scheme), SETTINGS)
        yield timed(f"Count templates: {name}", count)
    yield from editing(wide)
