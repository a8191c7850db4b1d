"""Rough costs of a template in time and memory, known before any work is done."""

from math import comb

from narm_core.algorithms.job import Job
from narm_core.algorithms.template_search.optimiser import Optimiser
from narm_core.algorithms.template_search.searcher import most_searches
from narm_core.counting.subset_index import BITMAP_BUDGET, MOST_CROSSED, MOST_IN_A_GRID

_MEMORY_FOR_THREADS = 5 * 2**29
_RANKED_CELLS = 2**25
_BYTES_PER_CELL, _BYTES_PER_ROW, _BITMAP_BYTES_PER_CELL = 28, 20, 64
_JUDGING_BYTES_PER_ROW = 70
"""Rules are judged while the next templates are searched."""

_SECONDS_PER_ITEM_TEMPLATE, _SECONDS_PER_ITEM_ROW = 4e-5, 4e-10
_SECONDS_PER_SEARCH, _SECONDS_PER_INDEXED_CELL = 5e-4, 3e-8
_SECONDS_PER_GRID_COUNT, _SECONDS_PER_GRID_ROW = 7e-8, 1e-12
_SECONDS_PER_SPACE_ROW, _SECONDS_PER_BITMAP_CELL = 5e-12, 5e-12


def _template_widths(job: Job) -> dict[int, int]:
    """For each number of columns that a template may search, the ways to choose them."""
    searched = sum(role.is_searched for role in job.space.roles)
    most = job.settings.max_numeric
    most = searched if most is None else min(most, searched)
    fewest = min(job.settings.min_numeric or 0, most)
    return {columns: comb(searched, columns) for columns in range(fewest, most + 1)}


def affordable_threads(job: Job) -> int:
    """Each thread holds an index of its own, so a very long table gets fewer threads."""
    rows, columns = job.table.rows, max(_template_widths(job))
    bitmaps = min(rows * columns * _BITMAP_BYTES_PER_CELL, BITMAP_BUDGET) if columns > 2 else 0
    crossed = 4 * min(columns, MOST_CROSSED) ** 2 if columns > MOST_IN_A_GRID else 0
    each = rows * (columns * _BYTES_PER_CELL + crossed + _BYTES_PER_ROW) + bitmaps
    room = _MEMORY_FOR_THREADS - rows * _JUDGING_BYTES_PER_ROW
    return max(1, min(job.threads, room // each))


def affordable_ranks(job: Job) -> int:
    """How many columns stay ranked: half a gigabyte of them, or else those being searched.

    Where more would not fit, ranking a column again costs little beside searching it.
    """
    return max(_RANKED_CELLS // job.table.rows, max(_template_widths(job)) + job.threads)


def template_seconds(job: Job, optimiser: Optimiser, templates: int) -> float:
    """One thread's mean time for a template of the job."""
    widths = _template_widths(job)
    every = sum(widths.values())
    return sum(
        ways / every * _seconds_at_width(job, optimiser, templates, columns)
        for columns, ways in widths.items()
    )


def _seconds_at_width(job: Job, optimiser: Optimiser, templates: int, columns: int) -> float:
    rows = job.table.rows
    if not columns:
        return _SECONDS_PER_ITEM_TEMPLATE + rows * _SECONDS_PER_ITEM_ROW
    # Failures end a template's searches early, typically about halfway.
    searches = (1 + most_searches(job.settings)) / 2
    budget = job.settings.budget
    usual = searches * optimiser.candidates(job, columns)
    candidates = usual if budget is None else budget / templates
    counting = 0.0 if columns == 1 else _SECONDS_PER_GRID_COUNT + rows * _SECONDS_PER_GRID_ROW
    if columns == MOST_IN_A_GRID:
        counting += rows * _SECONDS_PER_SPACE_ROW
    elif columns > MOST_IN_A_GRID:
        counting += rows * columns * _SECONDS_PER_BITMAP_CELL
    indexing = _SECONDS_PER_SEARCH + rows * columns * _SECONDS_PER_INDEXED_CELL
    return searches * indexing + candidates * (optimiser.seconds_per_candidate + counting)
