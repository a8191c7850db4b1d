"""Set up all that is needed in .venv, then open the application or run the checks.

Needs nothing but Python 3.11 or later.

    app [FILE]      open the window
    narm ARGUMENTS  the command line
    test [OPTIONS]  pytest
    lint            ruff, mypy and the import contracts
    build           the standalone application, into dist/
    fresh           install the newest dependencies elsewhere, and self-test that
    wine            the Windows tests, build and installer, under Wine on Debian
    screenshots     the manual's pictures, into docs/manual/images/
    benchmark ...   the benchmarks, with the peers installed
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / "packaging" / "requirements.txt"

# What Qt loads on Linux, with its package for apt-get and for dnf.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def call(*command: str | Path, folder: Path | None = ROOT) -> None:
    if status := subprocess.call([str(word) for word in command], cwd=folder):
        sys.exit(status)


def install_system_packages(packages: list[tuple[str, str]]) -> None:
    for_apt, for_dnf = zip(*packages, strict=True)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    print(f"Installing system packages: {' '.join(for_apt)}", flush=True)
    if all(map(shutil.which, [*as_root, "apt-get"])):
        call(*as_root, "apt-get", "update", "-qq")
        call(*as_root, "apt-get", "install", "-qq", "--no-install-recommends", *for_apt)
    elif all(map(shutil.which, [*as_root, "dnf"])):
        call(*as_root, "dnf", "install", "-y", *for_dnf)
    else:
        sys.exit("Install these with your system's package manager, then run this again.")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def provide_for_linux(task: str) -> None:
    missing = []
    if task != "narm":
        missing += [packages for name, packages in QT_LIBRARIES.items() if not can_load(name)]
    if not importlib.util.find_spec("ensurepip"):
        missing.append(("python3-venv", "python3"))
    if task == "build" and not shutil.which("objdump"):
        missing.append(("binutils", "binutils"))
    if missing:
        install_system_packages(missing)


def check_mac() -> None:
    """For any other Mac some pinned packages have no wheel, and fail only while compiling."""
    version, _, processor = platform.mac_ver()
    if processor != "arm64" or tuple(map(int, version.split("."))) < (14, 4):
        sys.exit("On a Mac, NARM Desktop needs Apple silicon and macOS 14.4 or later.")


def provide_environment(groups: list[str]) -> None:
    """Install the project at the pinned versions. Once done, this needs no network."""
    wanted = (
        PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + repr((ROOT, groups)).encode()
    )
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if stamp.exists():
        return
    if not shutil.which("uv", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        call(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "uv")
    install = [PROGRAMS / "uv", "pip", "install", "--python", ENVIRONMENT, "--compile-bytecode"]
    pins = PINS.relative_to(ROOT)
    call(*install, "--constraint", pins, "--editable", ".", *(f"--group={g}" for g in groups))
    stamp.touch()


def main() -> None:
    task, arguments = "".join(sys.argv[1:2]), sys.argv[2:]
    # On Windows the tests open real windows, which would vie for the focus.
    processes = "0" if sys.platform == "win32" else "auto"
    tasks = {
        "app": ([], [["narm-desktop"]]),
        "narm": ([], [["narm"]]),
        "test": (["dev"], [["pytest", f"--numprocesses={processes}", "--dist=loadfile"]]),
        "lint": (
            ["dev"],
            [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
        ),
        "build": ([], [["python", "packaging/build.py"]]),
        "fresh": ([], [["python", "packaging/try_fresh.py"]]),
        "wine": ([], [["python", "scripts/wine.py"]]),
        "screenshots": ([], [["python", "scripts/screenshots.py"]]),
        "benchmark": (["peers"], [["python", "-m", "benchmarks"]]),
    }
    if task not in tasks or sys.version_info < (3, 11):
        sys.exit(__doc__)
    groups, commands = tasks[task]
    if sys.platform == "darwin":
        check_mac()
    if sys.platform == "linux":
        provide_for_linux(task)
    provide_environment(groups)
    for program, *words in commands:
        call(
            PROGRAMS / program, *words, *arguments, folder=None if task in ("app", "narm") else ROOT
        )


if __name__ == "__main__":
    main()
