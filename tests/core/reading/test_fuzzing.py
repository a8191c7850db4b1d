"""Each mangled file gives a table or a refusal.

With NARM_FUZZ_SECONDS set, each parser is tried for that long, within a cap on time and memory.
"""

import os
import time
import traceback
from collections import Counter
from itertools import count

import pytest

from benchmarks.support import peak_gigabytes
from narm_core.errors import InputError
from tests.core.reading.fuzzing import PARSERS, outcome
from tests.core.reading.opening import read

SECONDS = float(os.environ.get("NARM_FUZZ_SECONDS", 0))
MOST_SECONDS, MOST_GIGABYTES = 5, 1


@pytest.mark.parametrize("parser", PARSERS)
def test_briefly(parser, tmp_path):
    outcomes = {outcome(parser, seed, tmp_path / "table") for seed in range(30)}
    assert outcomes == {"table", "refusal"}


def test_a_table_below_endless_empty_lines_opens():
    assert read(" / " * 1_000 + "a,b / 1,2 / 3,4").table.rows == 2


def test_an_ill_formed_list_of_categories_does_not_hang():
    listed = "x," * 60 + "a b,'it\\'s',y"
    table = read(f"@relation r / @attribute k {{{listed}}} / @data / {{0 y}} / {{}}").table
    assert [table.columns[0].cell(row) for row in (0, 1)] == ["y", "x"]


def test_a_weight_without_a_row_is_refused():
    with pytest.raises(InputError, match="row 2 has a weight, but no values"):
        read("@relation r / @attribute x real / @data / 1,{2} / ,{2} / 3,{1}")


@pytest.mark.filterwarnings("error")
def test_numbers_at_both_ends_of_their_range_do_not_overflow():
    rows = (f"2024-01-{day},1e149,a / 2024-02-{day},-1e149,b" for day in range(10, 30))
    assert read("day,x,y / " + " / ".join(rows)).table.rows == 40
    assert read("a,b,n / p,x,1e149 / p,y,1e149 / q,x,1 / q,y,1").notices[0].kind == "counts"


@pytest.mark.skipif(not SECONDS, reason="NARM_FUZZ_SECONDS is not set")
@pytest.mark.parametrize("parser", PARSERS)
def test_at_length(parser, tmp_path):
    outcomes, slowest, begun = Counter(), 0, time.monotonic()
    for seed in count():
        if time.monotonic() - begun > SECONDS:
            break
        started, peak = time.process_time(), peak_gigabytes()
        try:
            outcomes[outcome(parser, seed, tmp_path / "table")] += 1
            slowest = max(slowest, took := time.process_time() - started)
            assert took < MOST_SECONDS, took
            assert peak_gigabytes() <= max(peak, MOST_GIGABYTES), peak_gigabytes()
        except Exception:
            outcomes["fault"] += 1
            print(f"{parser}, seed {seed}:", traceback.format_exc(-2), flush=True)
    print(f"{parser}: {dict(outcomes)}; at most {slowest:.1f} s and {peak_gigabytes():.2f} GB")
    print(f"{time.process_time():.0f} s of processor time")
    assert not outcomes["fault"]
