import pytest

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.compiling.kernel import LazyKernel
from narm_core.mining import mine_table
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme, explaining
from narm_core.warmup import warm_up
from tests.core.algorithms.test_apriori import with_shop
from tests.support import awkward_table


@pytest.fixture
def called(monkeypatch):
    """Every kernel that Python calls, with the signatures it has by then."""
    calls, call = set(), LazyKernel.__call__

    def record(kernel, *arguments):
        result = call(kernel, *arguments)
        calls.add((kernel.__name__, len(kernel.dispatcher.overloads)))
        return result

    monkeypatch.setattr(LazyKernel, "__call__", record)
    return calls


@pytest.mark.parametrize("name", ALGORITHMS)
def test_no_run_needs_a_kernel_that_the_warm_up_missed(called, name):
    warm_up(name)
    warmed = set(called)
    choices = [{"objective": objective} for objective in ALGORITHMS[name].objectives[1:]]
    if ALGORITHMS[name].uses_templates:
        choices += [{"or_left": 1, "or_right": 1, "rules_per_template": 2}, {"min_numeric": 0}]
    for rows, scheme, options in [
        (20_000, explaining("kind"), {}),
        (60, explaining("gappy"), {}),
        *((200, Scheme(), options) for options in [{}, *choices]),
    ]:
        table = awkward_table(rows=rows)
        table = with_shop(table) if name == "apriori" else table
        mine_table(table, scheme, Settings(name, budget=20_000, **options))
    assert warmed
    assert called == warmed
