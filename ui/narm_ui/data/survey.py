"""Looks through a table in the background, so that even a huge one is shown at once."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QObject, Signal

from narm_core.stopping import Stop
from narm_core.table.dataset import Dataset
from narm_core.table.notices import Notice
from narm_core.table.table import Column
from narm_ui.data.distribution import Distribution, distribution_of
from narm_ui.worker import Worker

_REPORT_SECONDS = 0.1
Distributions = dict[Column, Distribution]


class Survey(QObject):
    measured = Signal()
    """More columns have their distribution. Their range and missing count are then cached too."""
    noticed = Signal(object)
    """The table's notices."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.distributions: Distributions = {}
        self.worker = Worker(self)
        self.worker.progressed.connect(self._take)

    def start(self, dataset: Dataset) -> None:
        known, columns = self.distributions, dataset.table.columns
        self.distributions = {column: known[column] for column in columns if column in known}
        wanted = [column for column in columns if column not in known]
        self.worker.start(lambda stop: _findings(dataset, wanted, stop))

    def _take(self, found: Distributions | list[Notice]) -> None:
        if isinstance(found, list):
            self.noticed.emit(found)
        else:
            self.distributions |= found
            self.measured.emit()


def _findings(
    dataset: Dataset, columns: list[Column], stop: Stop
) -> Iterator[Distributions | list[Notice]]:
    found, reported = {}, time.monotonic()
    for column in columns:
        if stop.requested:
            return
        found[column] = distribution_of(column)
        if time.monotonic() - reported > _REPORT_SECONDS:
            yield found
            found, reported = {}, time.monotonic()
    yield found
    _ = dataset.remarks  # worked out here, so that the window need not wait for them
    yield list(dataset.notices)
