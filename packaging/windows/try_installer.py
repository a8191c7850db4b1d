"""Install, upgrade, open a project by its file type, and uninstall: `try_installer.py SETUP.exe`.

It changes this user's registry and Start menu, so it is for a build machine or Wine.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import time
import winreg
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2] / "tests/core/project/stored/format-1.narm"
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/NARM Desktop.lnk")
KEYS = (
    r"Software\Classes\.narm",
    r"Software\Classes\NarmDesktop.Project",
    r"Software\Microsoft\Windows\CurrentVersion\Uninstall\org.narm.desktop",
)
PATIENCE_SECONDS = 300
WM_CLOSE = 0x10
user32 = ctypes.windll.user32


def expect(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"FAILED {what}")
        time.sleep(0.5)
    print(f"ok     {what}", flush=True)


def is_registered(key: str) -> bool:
    try:
        winreg.OpenKey(winreg.HKEY_CURRENT_USER, key).Close()
    except FileNotFoundError:
        return False
    return True


@contextmanager
def users_file_types() -> Iterator[None]:
    """Windows shows a user's file types among the machine's. Wine does not, so they are copied."""
    copied = KEYS[:2] if hasattr(ctypes.windll.ntdll, "wine_get_version") else ()
    for key in copied:
        subprocess.run(["reg", "copy", rf"HKCU\{key}", rf"HKLM\{key}", "/s", "/f"], check=True)
    try:
        yield
    finally:
        for key in copied:
            subprocess.run(["reg", "delete", rf"HKLM\{key}", "/f"], check=True)


def windows_titled(start: str) -> list[int]:
    found, title = [], ctypes.create_unicode_buffer(500)

    @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
    def look(window: int, _: object) -> bool:
        user32.GetWindowTextW(window, title, len(title))
        if title.value.startswith(start) and "NARM Desktop" in title.value:
            found.append(window)
        return True

    user32.EnumWindows(look, None)
    return found


def can_be_replaced(program: Path) -> bool:
    try:
        program.open("r+b").close()
    except PermissionError:
        return False
    return True


def main(setup: str, scratch: Path) -> None:
    folder, project = scratch / "NARM Desktop", scratch / "Größe & weight.narm"
    program, stale = folder / "narm-desktop.exe", folder / "_internal/of-an-older-version.dll"
    os.environ["NARM_USER_DIR"] = str(scratch / "user")
    # NSIS wants the folder last and without quotes.
    install = f'"{setup}" /S /D={folder}'
    subprocess.run(install, check=True)
    expect("install", lambda: SHORTCUT.exists() and all(map(is_registered, KEYS)))

    stale.touch()
    (folder / "mine.csv").touch()
    subprocess.run(install, check=True)
    expect("install over an older version", lambda: program.exists() and not stale.exists())

    shutil.copy(PROJECT, project)
    with users_file_types():
        os.startfile(project)
    expect("open a project by its file type", lambda: windows_titled(project.stem))
    refused = subprocess.run(install).returncode
    expect("leave a running program whole", lambda: refused and (folder / "narm.exe").exists())
    for window in windows_titled(project.stem):
        user32.PostMessageW(window, WM_CLOSE, 0, 0)
    expect("close the window", lambda: can_be_replaced(program))

    subprocess.run([folder / "uninstall.exe", "/S"], check=True)
    expect("uninstall", lambda: not (SHORTCUT.exists() or any(map(is_registered, KEYS))))
    expect("keep the user's file alone", lambda: list(folder.iterdir()) == [folder / "mine.csv"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        main(str(Path(sys.argv[1]).resolve()), Path(name))
