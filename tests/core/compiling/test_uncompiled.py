import os
import subprocess
import sys

import pytest

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.compiling import kernel
from narm_core.mining import mine_table
from narm_core.settings import Settings
from narm_core.templates.scheme import explaining
from tests.core.algorithms.test_apriori import with_shop
from tests.support import awkward_table

PROGRAM = """
import sys
import numpy as np
from narm_core.algorithms.randomness import scramble
print(hex(scramble(np.uint64(0x9E3779B97F4A7C15))), "numba" in sys.modules)
"""


def test_numbas_own_switch_turns_compiling_off():
    command = [sys.executable, "-W", "error", "-c", PROGRAM]
    output = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert output.split() == [b"0xe220a8397b1dcdaf", b"False"]


@pytest.mark.parametrize("name", ALGORITHMS)
def test_kernels_find_the_same_rules_as_plain_python(name, monkeypatch):
    def mine():
        settings = Settings(name, budget=None if name == "auto" else 600)
        table = with_shop(awkward_table(rows=90)) if name == "apriori" else awkward_table(rows=90)
        result = mine_table(table, explaining("kind"), settings, threads=1)
        return result.evaluations, [(rule.key, rule.counts) for rule in result.rules]

    compiled = mine()
    monkeypatch.setattr(kernel, "UNCOMPILED", True)
    assert mine() == compiled
    assert compiled[0]
