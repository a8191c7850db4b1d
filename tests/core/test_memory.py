import psutil
import pytest

from narm_core.errors import InputError
from narm_core.memory import check_memory


def test_memory_is_still_checked_where_performance_counters_are_off(monkeypatch):
    def fail():
        raise RuntimeError("PdhAddEnglishCounterW failed. Performance counters may be disabled.")

    monkeypatch.setattr(psutil, "swap_memory", fail)
    check_memory(1_000, 10, with_index=True)
    with pytest.raises(InputError, match="GB is free"):
        check_memory(10**12, 10, with_index=True)
