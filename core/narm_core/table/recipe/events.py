"""Asking what comes before an event in a series, and not what goes with it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from narm_core.table.dataset import Dataset
from narm_core.table.formulas.neighbours import SECONDS_IN
from narm_core.table.formulas.syntax import bracketed
from narm_core.table.formulas.timeline import Timeline
from narm_core.table.recipe.ordering import timeline_of
from narm_core.table.recipe.preparing import free_name

_RARE = 0.05
"""The largest share of the rows for the event, and for the rows before it in the suggested span."""
_FEWEST_EVENTS = 5
_MOST_LABELS = 10
_ROUND_SPANS = {
    "rows": (1, 2, 3, 5, 10, 20, 50, 100),
    "seconds": (1, 5, 10, 30),
    "minutes": (1, 5, 10, 30),
    "hours": (1, 2, 3, 6, 12, 24),
    "days": (2, 3, 7, 14, 30, 90, 180, 365),
}


class Lookahead(NamedTuple):
    """Whether a column takes a value within the next so many rows, hours or days."""

    column: str
    """As shown."""
    value: str
    span: int
    unit: str

    @property
    def span_text(self) -> str:
        return f"{self.span} {self.unit.removesuffix('s') if self.span == 1 else self.unit}"

    def name_in(self, dataset: Dataset) -> str:
        """For the new column."""
        is_plain = self.value.casefold() in ("1", "yes", "y", "true")
        event = self.column if is_plain else f"{self.column} {self.value}".replace("=", " ")
        taken = [*dataset.preparation.columns, *dataset.edits.names.values()]
        return free_name(f"{event} within {self.span_text}", taken)

    @property
    def formula(self) -> str:
        """Missing while the event lasts, since those rows are not at risk of it."""
        value = self.value.replace("'", "''")
        test = f"{bracketed(self.column)} = '{value}'"
        ahead = f"within_next({test}, {self.span}, '{self.unit}')"
        return f"if(ifblank({test}, false), blank(), {ahead})"


def units_of(dataset: Dataset) -> list[str]:
    """What a span can be counted in."""
    time = dataset.preparation.stage.order.time
    return ["rows", *(SECONDS_IN if time is not None and time.type == "date" else ())]


def lookahead(dataset: Dataset, name: str, value: str | None = None) -> Lookahead:
    """For a column of categories: by default its rarest value, and a span that is still rare."""
    column = dataset.full.column(dataset.source_name(name))
    if value is None:
        counts = column.label_counts
        value = column.labels[np.argmin(np.where(counts > 0, counts, np.inf))]
    timeline = timeline_of(dataset.preparation.stage.order)
    most_rows = _RARE * len(timeline.rows) / max(_onsets(dataset, name, value, timeline), 1)
    spans = [(span, "rows", float(span)) for span in _ROUND_SPANS["rows"]]
    if timeline.is_dated and timeline.step:
        in_time = [
            (span, unit, span * SECONDS_IN[unit] / timeline.step)
            for unit in list(_ROUND_SPANS)[1:]
            for span in _ROUND_SPANS[unit]
        ]
        # Months differ in length, so they are counted as rows.
        spans = [span for span in in_time if span[2] >= 1 and span[2].is_integer()] or spans
    span, unit, _ = max(
        (s for s in spans if s[2] <= most_rows), key=lambda s: s[2], default=spans[0]
    )
    return Lookahead(name, value, span, unit)


def rare_event(dataset: Dataset, name: str, value: str | None = None) -> Lookahead | None:
    """What to offer if this outcome is a rare event in a series. Without a value, the rarest."""
    key = dataset.source_name(name)
    column, design = dataset.full.by_name.get(key), dataset.design
    if column is None or not 2 <= len(column.labels) <= (2 if value is None else _MOST_LABELS):
        return None
    # That neighbours in the file are alike does not make its order one of time.
    is_series = design.time is not None or (design.in_order and not design.is_guess)
    if not is_series or "within_next" in dataset.formulas.get(key, "").casefold():
        return None
    if value is not None and value not in column.code_of:
        return None
    offer = lookahead(dataset, name, value)
    is_rare = column.label_counts[column.code_of[offer.value]] <= _RARE * dataset.full.rows
    timeline = timeline_of(dataset.preparation.stage.order)
    enough = _onsets(dataset, name, offer.value, timeline) >= _FEWEST_EVENTS
    return offer if is_rare and enough else None


def _onsets(dataset: Dataset, name: str, value: str, timeline: Timeline) -> int:
    """How often the value follows another in the same unit."""
    column = dataset.full.column(dataset.source_name(name))
    happens = column.values[timeline.rows] == column.code_of[value]
    return int(np.count_nonzero(happens[1:] & ~happens[:-1] & (np.diff(timeline.units) == 0)))


def offer_text(offer: Lookahead) -> str:
    return (
        f"{offer.column} = {offer.value} is a rare event in a series, and its rules describe the "
        "moment that it happens. To find what comes before it, ask whether it happens within the "
        f"next {offer.span_text}."
    )


def event_advice(dataset: Dataset, thens: Iterable[str]) -> Iterator[str]:
    """For each COLUMN or COLUMN=VALUE of `--then` that is a rare event: the offer, as options."""
    for then in thens:
        name, _, value = (then, "", "") if then in dataset.table.by_name else then.partition("=")
        if offer := rare_event(dataset, name.strip(), value.strip() or None):
            new = offer.name_in(dataset)
            yield f'{offer_text(offer)} [--compute "{new}={offer.formula}" --then "{new}=yes"]'
