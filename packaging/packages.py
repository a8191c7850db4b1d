"""What users download: an archive, an installer or a disk image around the built folder."""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from narm_core.version import __version__

HERE = Path(__file__).resolve().parent
FOLDER = "narm-desktop"
APP = "NARM Desktop.app"
_DISK_IMAGE_ATTEMPTS, _PAUSE_SECONDS = 6, 10


def make_packages(build: Path, dist: Path) -> list[Path]:
    system, make = {"win32": ("windows", _windows), "darwin": ("macos", _macos)}.get(
        sys.platform, ("linux", _linux)
    )
    return make(build, dist, f"{FOLDER}-{__version__}-{system}-{platform.machine().lower()}")


def _without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def _linux(build: Path, dist: Path, stem: str) -> list[Path]:
    path = dist / f"{stem}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(dist / FOLDER, FOLDER, filter=_without_owner)
        for file in sorted((HERE / "linux").iterdir()):
            archive.add(file, f"{FOLDER}/{file.name}", filter=_without_owner)
    return [path]


def _windows(build: Path, dist: Path, stem: str) -> list[Path]:
    portable = Path(shutil.make_archive(str(dist / f"{stem}-portable"), "zip", dist, FOLDER))
    if not _nsis():
        print("No installer was made: that needs NSIS 3, and makensis was not found.")
        return [portable]
    return [portable, make_installer(build, dist)]


def _nsis() -> str | None:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", "/"), "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual)


def make_installer(build: Path, dist: Path) -> Path:
    """For the Windows application in `dist`. NSIS makes it on any system."""
    path = dist / f"{FOLDER}-{__version__}-windows-amd64-setup.exe"
    names = {
        "VERSION": __version__,
        "FOLDER": dist / FOLDER,
        "ICON": build / "narm-desktop.ico",
        "OUTPUT": path,
    }
    definitions = [f"-D{name}={value}" for name, value in names.items()]
    script = HERE / "windows" / "installer.nsi"
    subprocess.run([_nsis() or "makensis", "-V2", "-WX", *definitions, script], check=True)
    return path


def _macos(build: Path, dist: Path, stem: str) -> list[Path]:
    contents, path = build / "disk-image", dist / f"{stem}.dmg"
    # ditto keeps the attributes that hold the signatures of an application's files.
    subprocess.run(["ditto", dist / APP, contents / APP], check=True)
    (contents / "Applications").symlink_to("/Applications")
    create = ["hdiutil", "create", "-volname", "NARM Desktop", "-format", "UDZO"]
    # On GitHub's runners a malware scan often holds the new volume: "Resource busy".
    for left in reversed(range(_DISK_IMAGE_ATTEMPTS)):
        done = subprocess.run([*create, "-ov", "-srcfolder", contents, path], check=not left)
        if done.returncode == 0:
            break
        time.sleep(_PAUSE_SECONDS)
    return [path]
