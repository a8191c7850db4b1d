"""Wine 10 with a Windows Python in one folder, on Debian 12 or 13. The system's Wine is not used.

Qt 6 needs Wine 10, which Debian 12 lacks. So Debian 13's packages are fetched from the system's
own mirror and unpacked, together with the C library that they were built for.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from run import install_system_packages

_RELEASE = "trixie"
_UNPACKED = ("wine", "wine64", "libwine", "fonts-wine", "libz-mingw-w64", "libc6")
_INSTALLED = (
    "binutils", "fonts-dejavu-core", "libfontconfig1", "libunwind8", "libxcursor1", "libxi6",
    "libxrandr2", "libxrender1", "nsis", "patchelf", "xauth", "xvfb",
)  # fmt: skip
_SWITCHED_OFF = "mshtml,winemenubuilder.exe,winedbg.exe"
_ICU = 78
_COLOUR_CALLS = (
    "OpenColorProfileW", "CloseColorProfile", "GetColorProfileFromHandle", "WcsCreateIccProfile",
)  # fmt: skip


def _output(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._drive = folder / "prefix/drive_c"
        self._programs = folder / "debian/usr/lib/wine"
        self._python = folder / "python"
        self._powershell = folder / "powershell"
        path = (self._python, self._python / "Library/bin", self._powershell / "powershell")
        self._variables = os.environ | {
            "LC_ALL": "C.UTF-8",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            # Under Wine, printing a backtrace can crash a Rust library that would have raised.
            "RUST_BACKTRACE": "0",
            "WINEDEBUG": os.environ.get("WINEDEBUG", "-all"),
            "WINEDLLOVERRIDES": f"{_SWITCHED_OFF}=;ucrtbase,mscms=native,builtin",
            "WINEPATH": ";".join(map(windows_path, path)),
            "WINEPREFIX": str(self._drive.parent),
        }

    def call(self, *command: str | Path, folder: Path | None = None) -> int:
        # Wine gives Python working streams only for pipes.
        with subprocess.Popen(
            [self._programs / "wine64", *command],
            cwd=folder,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                print(line, end="", flush=True)
        return process.returncode

    def start(self) -> None:
        """Wine's services outlive the program that wakes them, and would hold its pipe open."""
        server = [self._programs / "wineserver", "--persistent"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._drive.parent.mkdir(exist_ok=True)
        # PowerShell needs mscoree, but with it wineboot would offer to download Mono.
        variables = self._variables | {"WINEDLLOVERRIDES": f"mscoree,{_SWITCHED_OFF}="}
        for command in (server, [self._programs / "wine64", "wineboot"]):
            subprocess.run(command, env=variables, check=True, **quiet)

    def stop(self) -> None:
        """Ends every program of this prefix, and no other."""
        for option in ("--kill", "--wait"):
            subprocess.run([self._programs / "wineserver", option], env=self._variables)

    def provide(self) -> None:
        if subprocess.run(["dpkg", "--status", *_INSTALLED], capture_output=True).returncode:
            install_system_packages([(name, name) for name in _INSTALLED])
        fetching = (self._unpack_wine, self._fetch_python, self._fetch_powershell)
        for step in (*fetching, self._complete_windows):
            if not (stamp := self.folder / f"done{step.__name__}").exists():
                step()
                stamp.touch()

    def _unpack_wine(self) -> None:
        root = self.folder / "debian"
        for package in _download_packages(self.folder / "apt"):
            _output("dpkg", "--extract", package, root)
        libraries = root / "usr/lib/x86_64-linux-gnu"
        for name in ("wine64", "wineserver64"):
            loader = ("--set-interpreter", libraries / "ld-linux-x86-64.so.2")
            search = ("--force-rpath", "--set-rpath", libraries)
            _output("patchelf", *loader, *search, self._programs / name)
        (self._programs / "wineserver64").replace(self._programs / "wineserver")
        # Wine finds its data by a relative path that only fits Debian's layout under /usr.
        (root / "usr/share/wine/wine").unlink(missing_ok=True)
        (root / "usr/share/wine/wine").symlink_to(".")
        # libwine's install script marks zlib as one of Wine's own, just after the DOS header.
        zlib = bytearray((root / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
        zlib[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
        (libraries / "wine/x86_64-windows/zlib1.dll").write_bytes(zlib)

    def _fetch(self, prefix: Path, *packages: str) -> None:
        if not shutil.which("micromamba"):
            sys.exit("Install micromamba, which fetches Python for Windows, then run this again.")
        create = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64"]
        create += [f"--root-prefix={self.folder / 'mamba'}", "--override-channels", "-cconda-forge"]
        _output(*create, f"--prefix={prefix}", *packages)

    def _fetch_powershell(self) -> None:
        self._fetch(self._powershell, "--no-deps", "powershell=7")

    def _fetch_python(self) -> None:
        self._fetch(self._python, "python=3.11")
        self._fetch(self.folder / "icu", "--no-deps", f"icu={_ICU}")
        # Made in the layout of Linux. To Wine, `lib` and `Lib` are one name.
        for name in ("lib", "bin"):
            shutil.rmtree(self._python / name, ignore_errors=True)

    def _complete_windows(self) -> None:
        """Adds what Windows has and Wine lacks: the whole C runtime, ICU, and colour profiles."""
        self.start()
        self.stop()
        system, icu = self._drive / "windows/system32", self.folder / "icu/Library/bin"
        for library in (self._python / "ucrtbase.dll", *icu.glob(f"icu[ud][ct]{_ICU}.dll")):
            (system / library.name).unlink(missing_ok=True)
            shutil.copy(library, system)
        # Windows' own ICU has no version in its names.
        listing = _output("objdump", "--private-headers", icu / f"icuuc{_ICU}.dll")
        names = set(re.findall(rf"\b(ucnv_\w+)_{_ICU}$", listing, re.MULTILINE))
        self._link(system / "icuuc.dll", {name: f"icuuc{_ICU}.{name}_{_ICU}" for name in names})
        self._link(system / "mscms.dll", dict.fromkeys(_COLOUR_CALLS, "refuse"))

    def _link(self, library: Path, exports: dict[str, str]) -> None:
        """A DLL whose functions are another DLL's, or `refuse`, which returns zero."""
        work = self.folder / "linking"
        work.mkdir(exist_ok=True)
        lines = [f"LIBRARY {library.name}", "EXPORTS", *map(" = ".join, sorted(exports.items()))]
        (work / "exports.def").write_text("\n".join(lines) + "\n")
        (work / "code.s").write_text(".globl refuse\nrefuse: movl $0, %eax\nret\n")
        _output("as", "code.s", "-o", "code.o", folder=work)
        _output("objcopy", "--output-target=pe-x86-64", "code.o", folder=work)
        library.unlink(missing_ok=True)
        link = ("ld", "-mi386pep", "--shared", "--entry=0", "code.o", "exports.def")
        _output(*link, "-o", library, folder=work)


def _download_packages(folder: Path) -> list[Path]:
    """With lists and a cache of its own, so that the system's apt stays as it is."""
    (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
    mirrors = _output("apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        sys.exit("This needs Debian 12 or 13, after `apt-get update`.")
    keys = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (folder / "wine.list").write_text(f"deb [signed-by={keys}] {mirrors[0]} {_RELEASE} main\n")
    settings = {
        "Dir::Etc::SourceList": folder / "wine.list",
        "Dir::Etc::SourceParts": os.devnull,
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    _output(*apt, "update")
    _output(*apt, "download", *(f"{name}/{_RELEASE}" for name in _UNPACKED), folder=folder)
    return sorted(folder.glob("*.deb"))
