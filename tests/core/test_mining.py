import pytest

from narm_core import memory
from narm_core.errors import InputError
from narm_core.mining import finish, mine_steps, prepare
from narm_core.settings import Settings
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from tests.support import awkward_table

TABLE = awkward_table()


def test_progress_only_grows_and_ends_with_all_the_rules():
    seen = []
    result = finish(
        mine_steps(prepare(TABLE, Scheme(), Settings("vmo", budget=10**5))), seen.append
    )
    assert [p.done for p in seen] == sorted(p.done for p in seen)
    assert (seen[-1].done, seen[-1].seconds_left) == (1, 0)
    assert set(seen[-1].rules) == set(result.rules)
    fitness = [rule.fitness for rule in result.rules]
    assert fitness == sorted(fitness, reverse=True)


def test_a_job_too_large_for_the_memory_is_refused_before_it_starts(monkeypatch):
    assert memory.free_bytes() > 10**6
    monkeypatch.setattr(memory, "free_bytes", lambda: 10_000)
    monkeypatch.setattr(memory, "_HARMLESS_BYTES", 0)
    with pytest.raises(InputError, match=r"300 rows of 5 columns needs .* memory"):
        prepare(TABLE, Scheme(), Settings())


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [
        (Scheme(others="left"), "may go in Then"),
        (Scheme(others="right"), "may go in If"),
        (Scheme(others="nowhere"), "two usable columns"),
        (Scheme({"constant": ColumnScheme(Placement(required=True))}), "same in every row"),
        (Scheme({"Kind": ColumnScheme()}), 'Did you mean "kind"'),
        (Scheme(max_left=0), "at least one condition"),
    ],
)
def test_a_scheme_that_allows_no_rule_is_explained(scheme, cause):
    with pytest.raises(InputError, match=cause):
        prepare(TABLE, scheme, Settings())
