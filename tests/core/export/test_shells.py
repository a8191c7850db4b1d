import json
import shutil
import subprocess
import sys

import pytest

from narm_core.export.shells import command_line, unescaped, windows_command_line

USUAL = ["--if", "year>=2008", "a<b", "R&D", "a|b", "size (m²)", "x,y", "it's", "@x", "a^b", "-1.5"]
AWKWARD = ["$5", "a`n", 'pipe 5" > x', "“so”", "%PATH%", "5% to 9%", "a b\\", "", r"a\"b"]
AWKWARD += ["two\nlines", "<U+0024>", "C:\\data\\"]


def output_of(command, **options):
    """With a console of its own, without which PowerShell does nothing under Wine."""
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    return subprocess.check_output(command, creationflags=flags, **options)


def test_windows_quotes_what_its_shells_would_act_on():
    arguments = ["mine", r"C:\data\a.csv", "--if", "year>=2008", "--then", "R&D"]
    assert windows_command_line("narm", arguments) == (
        r'narm mine C:\data\a.csv --if "year>=2008" --then "R&D"'
    )
    assert windows_command_line("narm", ["$5", '5"', "%PATH%", "a b\\"]) == (
        'narm --escaped "<U+0024>5" "5<U+0022>" "<U+0025>PATH<U+0025>" "a b<U+005C>"'
    )


@pytest.mark.parametrize("arguments", [USUAL, USUAL + AWKWARD], ids=["usual", "awkward"])
@pytest.mark.parametrize("shell", ["system", "powershell", "pwsh"])
def test_a_real_shell_hands_over_every_argument(tmp_path, shell, arguments):
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    if shell == "system":
        command = command_line(f'"{sys.executable}" echo.py', arguments)
        if sys.platform != "win32":
            command = command_line(sys.executable, ["echo.py", *arguments])
    else:
        line = windows_command_line(f"& '{sys.executable}' echo.py", arguments)
        (tmp_path / "run.ps1").write_text(line, "utf-8-sig")
        command = [shell, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", "run.ps1"]
        if not shutil.which(shell) or not output_of([shell, "-Command", "1"]):
            pytest.skip(f"{shell} is not here")
    output = output_of(command, shell=shell == "system", cwd=tmp_path)
    assert unescaped(json.loads(output)) == arguments
    assert {path.name for path in tmp_path.iterdir()} <= {"echo.py", "run.ps1"}
