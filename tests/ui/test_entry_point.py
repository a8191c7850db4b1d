import subprocess
import sys

import pytest

from narm_core import warmup
from narm_core.version import __version__
from narm_desktop.window import main

LAUNCH = """
import sys
from pathlib import Path
sys.stdout = sys.stderr = None
from PySide6.QtCore import QTimer
from narm_desktop.window import main
from narm_ui import warming
from narm_ui.application import create_application
from narm_ui.main_window import MainWindow

warming._loaded.add("auto")
application, seen = create_application(), []
# On macOS, Qt opens a file a second time unless it finds it there.
assert application.arguments()[1:] == sys.argv[1:]

assert "colorama" in sys.modules, "two threads would race to import it"

def look():
    (window,) = [w for w in application.topLevelWidgets() if isinstance(w, MainWindow)]
    if not seen:
        seen.append([name for name in ("pandas", "pyqtgraph", "numba") if name in sys.modules])
    if window.workspace.current:
        print("a library writes to the missing console", file=sys.stderr)
        Path(sys.argv[2]).write_text(f"{seen[0]} {window.workspace.study.dataset.table.rows}")
        window.close()
    else:
        QTimer.singleShot(20, look)

QTimer.singleShot(0, look)
sys.exit(main([sys.argv[1]]))
"""


def test_the_window_starts_light_without_a_console_and_opens_its_file(small_csv, user_folder):
    (user_folder / "preferences.json").write_bytes(b"\x00damaged")
    report = small_csv.with_name("report.txt")
    subprocess.run([sys.executable, "-c", LAUNCH, small_csv, report], check=True, timeout=120)
    assert report.read_text() == "[] 40"
    assert (user_folder / "narm-desktop.log").read_text() == ""


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"NARM Desktop {__version__}\n"


def test_the_hidden_option_only_compiles(monkeypatch):
    warmed = []
    monkeypatch.setattr(warmup, "warm_up", warmed.append)
    assert main(["--compile-kernels", "vmo"]) == 0
    assert warmed == ["vmo"]
