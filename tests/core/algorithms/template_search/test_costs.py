from types import SimpleNamespace

import pytest

from narm_core.algorithms.template_search.costs import affordable_threads
from narm_core.settings import Settings


@pytest.mark.parametrize(("rows", "threads"), [(1_000_000, 2), (10_000_000, 1)])
def test_a_second_index_must_fit_beside_the_verdicts(rows, threads):
    job = SimpleNamespace(
        table=SimpleNamespace(rows=rows),
        space=SimpleNamespace(roles=[SimpleNamespace(is_searched=True)] * 9),
        settings=Settings("genetic", max_numeric=3),
        threads=2,
    )
    assert affordable_threads(job) == threads
