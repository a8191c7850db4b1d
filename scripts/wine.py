"""Test and build for Windows, under Wine. Run it as `python3 scripts/run.py wine`.

It works on a copy of the source, with the commands that are used on Windows. Other arguments go
to pytest.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from wine_setup import Wine, windows_path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "packaging"))

from packages import make_installer  # noqa: E402

STEPS = ("test", "build", "self-test", "installer")
_KEPT = (".venv", "build", "dist")


def copy_source(copy: Path) -> None:
    """The environment and the last build stay."""
    copy.mkdir(exist_ok=True)
    for old in copy.iterdir():
        if old.name not in _KEPT:
            shutil.rmtree(old) if old.is_dir() else old.unlink()
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy / name)


def command_for(step: str, source: Path, for_pytest: list[str]) -> list[str]:
    if step == "installer":
        # Debian's NSIS makes a 64-bit installer, and this Wine runs no other.
        setup = make_installer(source / "build", source / "dist")
        return ["python.exe", "packaging/windows/try_installer.py", windows_path(setup)]
    return {
        "test": ["python.exe", "scripts/run.py", "test", *for_pytest],
        "build": ["python.exe", "scripts/run.py", "build"],
        "self-test": ["dist/narm-desktop/narm-desktop.exe", "--self-test", "build/self-test"],
    }[step]


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", action="append", choices=STEPS, help="repeatable")
    parser.add_argument("--folder", type=Path, default=cache / "narm-desktop-wine")
    parser.add_argument("--on-display", action="store_true", help=argparse.SUPPRESS)
    options, for_pytest = parser.parse_known_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    wine = Wine(options.folder.resolve())
    if not options.on_display:
        wine.provide()
        screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1366x768x24"]
        sys.exit(subprocess.call([*screen, sys.executable, *sys.argv, "--on-display"]))
    source, failed = wine.folder / "source", []
    copy_source(source)
    wine.start()
    try:
        for step in options.only or STEPS:
            if wine.call(*command_for(step, source, for_pytest), folder=source):
                failed.append(step)
                if step == "build":
                    break
    finally:
        wine.stop()
    if failed:
        sys.exit(f"Failed under Wine: {', '.join(failed)}")
    print(f"Passed under Wine. What was built is in {source / 'dist'}")


if __name__ == "__main__":
    main()
