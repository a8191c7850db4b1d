"""Build the standalone application and this system's packages into dist/.

Run it as `python scripts/run.py build`. The application is frozen from a wheel, in an environment
that holds the pinned runtime dependencies and nothing else.
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packages import make_packages

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.compiling.folders import fingerprint
from narm_core.compiling.target import common_target

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
PYTHON = BUILD / "environment" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MOST_MEGABYTES = 450


def run(*command: str | Path, **variables: str) -> None:
    subprocess.run(
        [str(word) for word in command], check=True, cwd=ROOT, env=os.environ | variables
    )


def make_environment() -> None:
    uv = (sys.executable, "-m", "uv", "--quiet")
    run(*uv, "venv", "--python", sys.executable, BUILD / "environment")
    pins = "--constraint=packaging/requirements.txt"
    run(
        *uv,
        "pip",
        "install",
        "--python",
        PYTHON,
        "--reinstall-package=narm-desktop",
        # Windows would not let the next build delete a hard link to a library that it has loaded.
        "--link-mode=copy",
        pins,
        "--group=build",
        ".",
    )


def precompile_kernels() -> None:
    def compile_one(name: str) -> None:
        program = f"from narm_core.warmup import warm_up; warm_up({name!r})"
        run(PYTHON, "-c", program, NARM_CACHE_DIR=str(BUILD / "kernels"), **common_target())

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_one, ALGORITHMS))


def draw_icons() -> None:
    from PySide6.QtGui import QGuiApplication, QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    _application = QGuiApplication(["icons", "-platform", "offscreen"])
    drawing = QSvgRenderer(str(ROOT / "resources/narm_resources/icons/narm-desktop.svg"))
    for suffix, size in (("ico", 256), ("icns", 512)):
        image = QImage(size, size, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            drawing.render(painter)
        if not image.save(str(BUILD / f"narm-desktop.{suffix}")):
            sys.exit(f"Qt could not write the .{suffix} icon.")


def check_size(folder: Path) -> None:
    megabytes = sum(file.lstat().st_size for file in folder.rglob("*")) / 1e6
    print(f"{folder.relative_to(ROOT)}: {megabytes:.0f} MB")
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"The application may take {MOST_MEGABYTES} MB at most.")


def check_kernels(folder: Path) -> None:
    """If its source differed by one file, the application would compile them all again."""
    package = folder / "_internal/narm_core"
    if not (package / "compiling/precompiled" / fingerprint(package)).is_dir():
        sys.exit("The compiled kernels do not belong to the source that was bundled.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-package", action="store_true", help="make the folder only")
    options = parser.parse_args()
    for folder in (BUILD, DIST):
        shutil.rmtree(folder, ignore_errors=True)
    make_environment()
    precompile_kernels()
    draw_icons()
    freeze = (PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN")
    run(*freeze, f"--workpath={BUILD}", f"--distpath={DIST}", HERE / "narm.spec")
    check_size(DIST / "narm-desktop")
    check_kernels(DIST / "narm-desktop")
    if not options.no_package:
        print(*make_packages(BUILD, DIST), sep="\n")


if __name__ == "__main__":
    main()
