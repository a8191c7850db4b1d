import os
import subprocess
import sys

from narm_core.compiling import folders
from narm_core.compiling.clock import COMPILE_CLOCK
from narm_core.compiling.kernel import kernel

PROGRAM = """
import numpy as np
from narm_core.algorithms.randomness import scramble
print(scramble(np.uint64(0x9E3779B97F4A7C15)), sum(scramble.dispatcher.stats.cache_hits.values()))
"""
# The first output of SplitMix64 from a seed of zero.
EXPECTED = str(0xE220A8397B1DCDAF)


def successor(number):
    return number + 1


def run_kernel(cache):
    environment = os.environ | {"NARM_CACHE_DIR": str(cache)}
    return subprocess.check_output(
        [sys.executable, "-c", PROGRAM], env=environment, text=True
    ).split()


def test_a_kernel_compiles_once_and_a_damaged_file_is_replaced(tmp_path):
    assert run_kernel(tmp_path) == [EXPECTED, "0"]
    (stored,) = tmp_path.glob("*/scramble-*")
    stored.write_bytes(stored.read_bytes()[:-40] + bytes(40))
    assert run_kernel(tmp_path) == [EXPECTED, "0"]
    assert run_kernel(tmp_path) == [EXPECTED, "1"]


def test_an_unwritable_cache_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    assert run_kernel(tmp_path / "file" / "cache") == [EXPECTED, "0"]


def test_any_change_in_the_package_changes_the_fingerprint_and_its_place_does_not(tmp_path):
    def fingerprint(place, name, constant):
        (tmp_path / place / "part").mkdir(parents=True)
        (tmp_path / place / "part/caller.py").write_text("from .constants import size")
        (tmp_path / place / "part" / name).write_text(f"size = {constant}")
        return folders.fingerprint(tmp_path / place)

    first = fingerprint("a", "constants.py", 1)
    assert fingerprint("b", "constants.py", 1) == first
    assert first not in (fingerprint("c", "constants.py", 2), fingerprint("d", "other.py", 1))


def test_only_old_folders_of_kernels_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("NARM_CACHE_DIR", str(tmp_path))
    names = "narm-" + "a" * 16, "narm-" + "b" * 16, "thesis", "c" * 16
    old, recent, other, foreign = (tmp_path / name for name in names)
    for folder in (old, recent, other, foreign):
        folder.mkdir()
    for folder in (old, other, foreign):
        os.utime(folder, (1e9, 1e9))
    folders.remove_old_kernels()
    assert set(tmp_path.iterdir()) == {recent, other, foreign}


def test_compiling_is_kept_off_a_searchs_clock(tmp_path, monkeypatch):
    monkeypatch.setenv("NARM_CACHE_DIR", str(tmp_path))
    fresh = kernel(successor)
    assert not fresh.dispatcher.overloads
    before = COMPILE_CLOCK._spent
    assert fresh(1) == 2
    assert COMPILE_CLOCK._spent > before and not COMPILE_CLOCK._compiling
