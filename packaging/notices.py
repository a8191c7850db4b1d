"""The licence notices of everything that the standalone application carries."""

import json
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCES = Path(__file__).with_name("licences")
_LICENCE_WORDS = ("licen", "copying", "notice", "authors")
_PREFACE = """NARM Desktop is under the MIT licence. It carries the software below, unchanged.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They are separate
shared libraries in this folder, which you may replace. Their source, and the notices of the
libraries built into Qt, are at https://code.qt.io and https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def package_notice(package: Distribution) -> str:
    """Ends the build if the package's licence text is neither in it nor in `licences/`."""
    about, files = package.metadata, package.files or ()
    licence = about.get("License-Expression") or about.get("License") or ""
    paths = [
        Path(file.locate())
        for file in files
        if any(word in file.name.lower() for word in _LICENCE_WORDS)
        and file.suffix not in (".py", ".pyc")
    ] or list(_LICENCES.glob(f"packages/{package.name.lower()}.txt"))
    texts = list(dict.fromkeys(map(_text, paths)))
    if not texts:
        choices = (choice.removesuffix("-only") for choice in licence.split(" OR "))
        chosen = next((name for name in choices if (_LICENCES / f"{name}.txt").exists()), None)
        if chosen is None:
            sys.exit(f"Add the licence text of {package.name} to packaging/licences/packages/.")
        texts = [f"Used under {chosen}, whose text stands at the end of this file."]
    built_in = [_built_in(Path(file.locate())) for file in files if file.match("*.cyclonedx.json")]
    return "\n\n".join([f"{package.name} {package.version}", licence, *texts, *built_in])


def _built_in(bill_of_materials: Path) -> str:
    """The libraries that are compiled into a package, as it lists them itself."""
    lines = ["It is built from:"]
    for part in json.loads(_text(bill_of_materials)).get("components", ()):
        terms = [entry.get("expression") for entry in part.get("licenses", ())]
        lines.append(", ".join(filter(None, [part["name"], *terms, part.get("author")])))
    return "\n  ".join(lines)


def _python_packages(sources: set[Path]) -> Iterator[str]:
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        if any(Path(file.locate()) in sources for file in package.files or ()):
            yield package_notice(package)


def _system_libraries(sources: set[Path]) -> Iterator[str]:
    """On Debian and Ubuntu, the copyright files of the libraries taken from the system."""
    if not shutil.which("dpkg-query"):
        return
    names = [
        f"*/{path.name}"
        for path in sources
        if path.parts[1] in ("lib", "usr") and ".so" in path.name
    ]
    listing = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True)
    for package in sorted({line.partition(":")[0] for line in listing.stdout.splitlines()}):
        if (path := Path("/usr/share/doc", package, "copyright")).exists():
            yield f"{package}\n\n{_text(path)}"


def _python() -> str:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    path = next(path for folder in folders for path in Path(folder).glob("LICENSE*.txt"))
    return f"Python {sys.version.split()[0]}\n\n{_text(path)}"


def write_notices(path: Path, bundled: Iterable[str]) -> None:
    """`bundled` holds the original paths of the application's files."""
    sources = {Path(source) for source in bundled if Path(source).is_absolute()}
    full_texts = map(_text, sorted(_LICENCES.glob("*.txt")))
    parts = [
        _PREFACE,
        _python(),
        *_python_packages(sources),
        *_system_libraries(sources),
        *full_texts,
    ]
    path.write_text(f"\n\n{'=' * 80}\n".join(parts), "utf-8")
