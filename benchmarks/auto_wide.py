"""Auto against its first release on a very wide table."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import timing
from benchmarks.support import Row


def measure(data: Path) -> Iterator[Row]:
    with timing.first_release() as release:
        before = timing.seconds(timing.WIDE, 2, 1, release)
    now = timing.seconds(timing.WIDE, 2, 1)
    measured = f"{before / now:.1f}× as fast ({now:.1f} s against {before:.1f})"
    yield Row("No template, 500 × 2,000, two threads", "5×", measured, before >= 5 * now)
