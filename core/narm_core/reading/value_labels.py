"""The labels that SPSS, Stata and SAS give to a variable's codes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from narm_core.table.cells import Cells
from narm_core.table.value_labels import distinct_labels
from narm_core.table.words import tidy


def with_value_labels(cells: Cells, labels: Mapping[object, str], measure: str) -> Cells:
    """`measure` is what the file declares: "nominal", "ordinal", or anything else."""
    if cells.numbers is None:
        worded = {tidy(str(code)): tidy(label) for code, label in labels.items()}
        every = list(dict.fromkeys([*cells.words, *worded]))
        names = distinct_labels(every, [worded.get(word, "") for word in every])
        named = dict(zip(every, names, strict=True))
        missing = tuple(named.get(word, word) for word in cells.missing_words)
        cells = cells.reworded(names[: len(cells.words)])
        return replace(cells, declared="categorical", missing_words=missing)
    given = {
        float(code): tidy(text)
        for code, text in labels.items()
        if isinstance(code, int | float) and np.isfinite(code)
    }
    return replace(cells, value_labels=tuple(sorted(given.items())), measure=measure or "unknown")
