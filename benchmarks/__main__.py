"""Run the benchmarks and print their tables as Markdown."""

import argparse
import os
import platform
import re
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.release import CHECKOUT, RELEASE

_FOLDER = Path(__file__).parent
_HOLDS = {True: "yes", False: "**no**", None: ""}


def _topics() -> list[str]:
    files = sorted(_FOLDER.glob("[a-z]*.py"))
    return [file.stem for file in files if "\ndef measure(" in file.read_text("utf-8")]


def _hardware() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "pandas"))
    return (
        f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}"
    )


def _print_topic(topic: str, data: Path) -> None:
    print(f"\n### {topic}\n\n| Work | Target | Measured | Holds |\n|---|---|---|---|", flush=True)
    for row in import_module(f"benchmarks.{topic}").measure(data):
        holds = _HOLDS[row.holds if row.holds is None else bool(row.holds)]
        print(f"| {row.work} | {row.target} | {row.measured} | {holds} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(_topics()))
    parser.add_argument("--data", type=Path, required=True, help="holds papers/ and real/")
    parser.add_argument("--release", help=f"a checkout of {RELEASE}; by default, from git")
    options = parser.parse_args()
    if options.release:
        os.environ[CHECKOUT] = str(Path(options.release).resolve())
    if unknown := set(options.topics) - set(_topics()):
        parser.error(f"no such topic: {', '.join(unknown)}")
    if len(options.topics) == 1:
        _print_topic(options.topics[0], options.data)
        return 0
    print(_hardware(), flush=True)
    # A process for each topic, so that none inherits another's memory or loaded kernels.
    command = [sys.executable, "-m", "benchmarks", "--data", str(options.data)]
    return max(subprocess.call([*command, topic]) for topic in options.topics or _topics())


if __name__ == "__main__":
    sys.exit(main())
