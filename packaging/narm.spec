"""PyInstaller's recipe: one folder that holds both programs. build.py prepares build/ for it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from packaging.version import Version
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.depend.bindepend import get_imports, resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

HERE = Path(CONF["specpath"])
sys.path.insert(0, str(HERE))

from notices import write_notices

from narm_core.version import __version__

BUILD = HERE.parent / "build"
PROGRAMS = ("narm-desktop", "narm")
LANGUAGES = [
    path.stem.removeprefix("narm_") for path in HERE.parent.glob("resources/*/translations/*.qm")
]
UNUSED_MODULES = """
    tkinter readline curses ssl _ssl _hashlib lib2to3 pydoc_data xmlrpc setuptools
    pkg_resources numpy.f2py numba.cuda.tests numba.np.ufunc.tbbpool numba.np.ufunc.omppool
    pandas.io.formats.style pandas.plotting._matplotlib pyqtgraph.examples pyqtgraph.opengl
    lxml.html lxml.isoschematron lxml.objectify lxml.sax
    PySide6.QtNetwork PySide6.QtDBus PySide6.QtQml PySide6.QtQuick PySide6.QtTest PySide6.QtUiTools
""".split()
UNUSED_QT_FILES = re.compile(
    r"plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations"
    r"|wayland-graphics-integration-client)/"
    r"|platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhr|vnc|direct2d)"
    r"|imageformats/(lib)?q(?!svg|ico)"
    rf"|qgtk3|virtualkeyboard|opengl32sw|translations/(?!narm_|qtbase_({'|'.join(LANGUAGES)})\.)"
)
# PyInstaller leaves these to the system, but Qt will not load without them, and a bare one lacks
# them. They hold no graphics driver.
LINUX_LOADERS = (
    "libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1",
)  # fmt: skip


def without_orphans(binaries):
    """Drop the shared libraries that only the removed Qt plugins needed."""
    libraries = {
        Path(name).name: source
        for name, source, kind in binaries
        if kind == "BINARY" and re.fullmatch(r"(PySide6/Qt/lib/)?lib(?!python)[^/]*\.so.*", name)
    }
    pending = [source for name, source, _ in binaries if Path(name).name not in libraries]
    while pending:
        needed = {Path(name).name for name, _ in get_imports(pending.pop())} & set(libraries)
        pending += [libraries.pop(name) for name in needed]
    return set(libraries)


def stripped(entry):
    """These may come with tens of megabytes of debugging symbols. Stripping breaks some others."""
    name, source, kind = entry
    chosen = "libpython|lib-dynload|libllvmlite|_readstat_|^numba/|^python_calamine/|^psutil/"
    if kind == "SYMLINK" or not re.search(chosen, name):
        return entry
    copy = BUILD / "stripped" / name
    copy.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
    return name, str(copy), kind


def windows_version():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*Version(__version__).release, 0)
    texts = {"ProductName": "NARM Desktop", "FileDescription": "NARM Desktop"}
    texts |= {"FileVersion": __version__, "ProductVersion": __version__}
    strings = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        [
            info.StringFileInfo([strings]),
            info.VarFileInfo([info.VarStruct("Translation", [1033, 1200])]),
        ],
    )


on_linux, on_windows = sys.platform == "linux", sys.platform == "win32"
found = Analysis(
    [str(HERE / "launchers" / f"{program}.py") for program in PROGRAMS],
    binaries=[(resolve_library_path(name), ".") for name in LINUX_LOADERS if on_linux],
    datas=[
        (str(BUILD / "kernels"), "narm_core/compiling/precompiled"),
        *collect_data_files("narm_core"),
        *collect_data_files("narm_resources"),
        *collect_data_files("fonticon_mdi7"),
    ],
    hiddenimports=[
        *collect_submodules("narm_core"),
        *collect_submodules("narm_desktop"),
        *collect_submodules("narm_ui"),
        *collect_submodules("arro3"),
        *collect_submodules("nanoarrow"),
    ],
    excludes=UNUSED_MODULES,
    # The kernel cache is keyed on the source, which must therefore be there. python-docx opens
    # "parts/../templates", so its folder must be too. nanoarrow reads its version from a source.
    module_collection_mode=dict.fromkeys(("narm_core", "docx.parts", "nanoarrow"), "pyz+py"),
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_QT_FILES.search(Path(entry[0]).as_posix())]
    for entries in (found.binaries, found.datas)
)
if on_linux:
    orphans = without_orphans([entry for entry in binaries if entry[2] != "SYMLINK"])
    binaries, datas = (
        [entry for entry in entries if Path(entry[0]).name not in orphans]
        for entries in (binaries, datas)
    )

notices = BUILD / "THIRD-PARTY-NOTICES.txt"
write_notices(notices, [source for _, source, _ in (*binaries, *datas, *found.pure) if source])
datas.append((notices.name, str(notices), "DATA"))

modules = PYZ(found.pure)
executables = [
    EXE(
        modules,
        [script for script in found.scripts if script[0] == program or script[0] not in PROGRAMS],
        exclude_binaries=True,
        name=program,
        console=program == "narm",
        icon=str(BUILD / "narm-desktop.ico") if on_windows else None,
        version=windows_version() if on_windows else None,
        upx=False,
    )
    for program in PROGRAMS
]
folder = COLLECT(
    *executables,
    list(map(stripped, binaries)) if on_linux else binaries,
    datas,
    name="narm-desktop",
    upx=False,
)
for notice in (notices, HERE.parent / "LICENSE"):
    shutil.copy(notice, folder.name)

if sys.platform == "darwin":
    project_type = "org.narm.desktop.project"
    BUNDLE(
        folder,
        name="NARM Desktop.app",
        icon=str(BUILD / "narm-desktop.icns"),
        bundle_identifier="org.narm.desktop",
        version=__version__,
        info_plist={
            # Both would otherwise be taken from `narm`, the console program beside it.
            "CFBundleExecutable": "narm-desktop",
            "LSBackgroundOnly": False,
            # The oldest that Qt runs on, though its wheels are tagged for 14.0.
            "LSMinimumSystemVersion": "14.4",
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeRole": "Editor", "LSItemContentTypes": [project_type]},
                {
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": ["public.delimited-values-text", "public.spreadsheet"],
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project_type,
                    "UTTypeDescription": "NARM Desktop project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["narm"]},
                }
            ],
        },
    )
