"""Auto against its first release with no template, and against SubDisc on a column to explain."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median

from benchmarks import peers, timing
from benchmarks.support import Row
from narm_core.conditions import Item
from narm_core.mining import mine_table
from narm_core.reading.frames import to_frame
from narm_core.reading.opening import open_dataset
from narm_core.settings import Settings
from narm_core.templates.scheme import explaining
from narm_core.warmup import warm_up

UNTEMPLATED = ("papers/abalone.csv", "real/diamonds.csv", "real/AmesHousing.csv")
EXPLAINED = {
    "real/titanic.csv": "survived",
    "papers/vehicle.csv": Item("class", "van"),
    "papers/abalone.csv": "Rings",
    "real/AmesHousing.csv": "SalePrice",
    "real/adult-train.csv": Item("Column 15", ">50K"),
}


def _untemplated(data: Path) -> Iterator[Row]:
    gains, scalings = [], []
    with timing.first_release() as release:
        for path in (data / name for name in UNTEMPLATED):
            before = timing.seconds(path, 2, 1, release)
            one, two = (timing.seconds(path, threads, 5) for threads in (1, 2))
            gains.append(before / two)
            scalings.append(one / two)
            measured = f"{two:.2f} s on two threads, {one:.2f} on one; release 1.0 {before:.2f}"
            yield Row(f"No template, {path.stem}", "", measured, None)
    gain, scaling = fmean(gains), fmean(scalings)
    yield Row("Against release 1.0, two threads, mean", "2.5×", f"{gain:.1f}×", gain >= 2.5)
    yield Row("Two threads against one, mean", "1.6×", f"{scaling:.2f}×", scaling >= 1.6)


def _against_subdisc(path: Path, target: Item | str) -> Row:
    scheme = explaining(target if isinstance(target, str) else target.column)
    tables = [open_dataset(path).table for _ in range(3)]
    ours = median(mine_table(t, scheme, Settings(), threads=1).search_seconds for t in tables)
    kept = (c.name for c in tables[0].columns if c.type in ("numeric", "categorical"))
    theirs = peers.subdisc_seconds(to_frame(tables[0].select(kept)), target)
    stopped = ", when it was stopped" * (theirs >= 60 * peers.SUBDISC_MINUTES)
    measured = f"{theirs / ours:.0f}× as fast ({ours:.2f} s against {theirs:.1f}{stopped})"
    return Row(f"Against SubDisc, {path.stem}", "faster", measured, ours < theirs)


def measure(data: Path) -> Iterator[Row]:
    yield from _untemplated(data)
    if find_spec("pysubdisc"):
        warm_up("auto")
        yield from (_against_subdisc(data / name, target) for name, target in EXPLAINED.items())
