import platform
import runpy
import subprocess
import time
import tomllib
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def script(name):
    return runpy.run_path(str(ROOT / name))


def runtime_packages():
    pending = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    found = {}
    while pending:
        wanted = Requirement(pending.pop())
        if wanted.name not in found and (
            not wanted.marker or wanted.marker.evaluate({"extra": ""})
        ):
            found[wanted.name] = distribution(wanted.name)
            pending += found[wanted.name].requires or ()
    return found


def test_every_package_that_is_bundled_has_its_licence_text():
    notice = script("packaging/notices.py")["package_notice"]
    notices = {name: notice(package) for name, package in runtime_packages().items()}
    for name in ("dbfread", "liac-arff"):
        assert "Permission is hereby granted" in notices[name]
    assert "Used under Apache-2.0" in notices["arro3-io"]
    assert "Apache Software Foundation" in notices["nanoarrow"]


def test_a_package_without_licence_text_ends_the_build(tmp_path):
    (tmp_path / "METADATA").write_text("Name: bare\nVersion: 1\nLicense: MIT\n")
    with pytest.raises(SystemExit, match="licence text of bare"):
        script("packaging/notices.py")["package_notice"](PathDistribution(tmp_path))


def test_without_nsis_the_portable_package_is_made_and_the_rest_explained(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "narm-desktop").mkdir()
    for name in ("PATH", "PROGRAMFILES(X86)"):
        monkeypatch.setenv(name, str(tmp_path))
    made = script("packaging/packages.py")["_windows"](tmp_path, tmp_path, "narm")
    assert made == [tmp_path / "narm-portable.zip"]
    assert "needs NSIS" in capsys.readouterr().out


@pytest.mark.parametrize(
    "mac", [("13.6", (), "arm64"), ("14.3.1", (), "arm64"), ("15.1", (), "x86_64")]
)
def test_a_mac_that_cannot_run_it_is_told_so_before_anything_is_installed(monkeypatch, mac):
    check = script("scripts/run.py")["check_mac"]
    monkeypatch.setattr(platform, "mac_ver", lambda: ("14.4", (), "arm64"))
    check()
    monkeypatch.setattr(platform, "mac_ver", lambda: mac)
    with pytest.raises(SystemExit, match=r"Apple silicon and macOS 14.4"):
        check()


@pytest.mark.parametrize("failures", [2, 99])
def test_a_busy_disk_image_is_tried_again(tmp_path, monkeypatch, failures):
    attempts = []

    def run(command, check):
        attempts.extend(command[:1] * (command[0] == "hdiutil"))
        done = subprocess.CompletedProcess(command, int(0 < len(attempts) <= failures))
        return (check and done.check_returncode()) or done

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(time, "sleep", lambda _seconds: None)
    monkeypatch.setattr(Path, "symlink_to", lambda *_: None)
    make = script("packaging/packages.py")["_macos"]
    if failures == 2:
        assert make(tmp_path, tmp_path, "narm") == [tmp_path / "narm.dmg"]
    else:
        with pytest.raises(subprocess.CalledProcessError):
            make(tmp_path, tmp_path, "narm")
    assert len(attempts) == min(failures + 1, 6)
