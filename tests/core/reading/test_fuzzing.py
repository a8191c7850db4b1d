"""Each mangled file gives a table or a refusal.

With NARM_FUZZ_SECONDS set, each parser is tried for that long, within a cap on time and memory.
"""

import os
import time
import traceback
from collections import Counter
from itertools import count

import psutil
import pytest

from tests.core.reading.fuzzing import PARSERS, outcome

SECONDS = float(os.environ.get("NARM_FUZZ_SECONDS", 0))
MOST_SECONDS, MOST_BYTES = 5, 1 << 30


@pytest.mark.parametrize("parser", PARSERS)
def test_briefly(parser, tmp_path):
    outcomes = {outcome(parser, seed, tmp_path / "table") for seed in range(30)}
    assert outcomes == {"table", "refusal"}


@pytest.mark.skipif(not SECONDS, reason="NARM_FUZZ_SECONDS is not set")
@pytest.mark.parametrize("parser", PARSERS)
def test_at_length(parser, tmp_path):
    outcomes, slowest, most_bytes, begun = Counter(), 0, 0, time.monotonic()
    for seed in count():
        if time.monotonic() - begun > SECONDS:
            break
        started = time.process_time()
        try:
            outcomes[outcome(parser, seed, tmp_path / "table")] += 1
            slowest = max(slowest, took := time.process_time() - started)
            most_bytes = max(most_bytes, held := psutil.Process().memory_info().rss)
            assert took < MOST_SECONDS and held < MOST_BYTES, (took, held)
        except Exception:
            outcomes["fault"] += 1
            print(f"{parser}, seed {seed}:", traceback.format_exc(-2), flush=True)
    print(f"{parser}: {dict(outcomes)}; at most {slowest:.1f} s and {most_bytes / 1e6:.0f} MB")
    print(f"{time.process_time():.0f} s of processor time")
    assert not outcomes["fault"]
