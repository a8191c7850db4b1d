"""Auto against SubDisc on a column to explain."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from benchmarks import peers
from benchmarks.support import Row
from narm_core.conditions import Item
from narm_core.mining import mine_table
from narm_core.reading.frames import to_frame
from narm_core.reading.opening import open_dataset
from narm_core.settings import Settings
from narm_core.templates.scheme import explaining
from narm_core.warmup import warm_up

EXPLAINED = {
    "real/titanic.csv": "survived",
    "papers/vehicle.csv": Item("class", "van"),
    "papers/abalone.csv": "Rings",
    "real/AmesHousing.csv": "SalePrice",
    "real/adult-train.csv": Item("Column 15", ">50K"),
}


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
    if find_spec("pysubdisc"):
        warm_up("auto")
        yield from (_against_subdisc(data / name, target) for name, target in EXPLAINED.items())
