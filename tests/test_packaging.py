import platform
import runpy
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


@pytest.mark.parametrize("mac", [("13.6", (), "arm64"), ("15.1", (), "x86_64")])
def test_a_mac_that_cannot_run_it_is_told_so_before_anything_is_installed(monkeypatch, mac):
    check = script("scripts/run.py")["check_mac"]
    monkeypatch.setattr(platform, "mac_ver", lambda: ("14.0", (), "arm64"))
    check()
    monkeypatch.setattr(platform, "mac_ver", lambda: mac)
    with pytest.raises(SystemExit, match="Apple silicon and macOS 14"):
        check()
