"""Install the package as `pip install .` does, with the newest versions allowed, and self-test it.

Run it as `python scripts/run.py fresh`. After a build it takes the kernels that were compiled for
that, and so compiles none unless numba has changed.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from narm_core.compiling.target import common_target

ROOT = Path(__file__).resolve().parents[1]
KERNELS = ROOT / "build" / "kernels"
EXAMPLES = ROOT / "resources" / "narm_resources" / "examples"


def oldest(package: str) -> str:
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return next(line for line in needed if line.startswith(f"{package}>=")).replace(">=", "==")


def try_in(folder: Path) -> None:
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if KERNELS.is_dir():
        variables |= common_target() | {"NARM_CACHE_DIR": str(KERNELS)}

    def run(*command: str | Path) -> None:
        subprocess.run([str(word) for word in command], check=True, cwd=folder, env=variables)

    uv, environment = (sys.executable, "-m", "uv", "--quiet"), folder / "environment"
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    install = (*uv, "pip", "install", "--python", environment)
    run(*uv, "venv", "--python", sys.executable, environment)
    run(*install, "--upgrade", "--reinstall-package=narm-desktop", ROOT)
    run(programs / "narm-desktop", "--self-test")
    run(*install, oldest("python-calamine"))
    for suffix in ("ods", "xls", "xlsx"):
        run(programs / "narm", "inspect", EXAMPLES / f"table.{suffix}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        try_in(Path(name))
