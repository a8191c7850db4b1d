import errno
import io
from pathlib import Path

import pytest
from xlsxwriter.packager import Packager

from narm_core.errors import InputError
from narm_core.export.files import RULE_SUFFIXES, export_rules
from tests.sample_run import make_run


def no_space(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


class FullDisk(io.FileIO):
    write = no_space


def assert_refused(path):
    run = make_run(path.with_name("people.csv"))
    with pytest.raises(InputError, match="No space left"):
        export_rules(path, run, run.result.rules)
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize("suffix", RULE_SUFFIXES)
def test_a_full_disk_gives_a_message(suffix, tmp_path, monkeypatch):
    opened = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, *how, **more: (
            FullDisk(path, "x") if how == ("xb",) else opened(path, *how, **more)
        ),
    )
    assert_refused(tmp_path / f"rules{suffix}")


def test_so_does_a_full_folder_for_a_workbooks_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(Packager, "_create_package", no_space)
    assert_refused(tmp_path / "rules.xlsx")
