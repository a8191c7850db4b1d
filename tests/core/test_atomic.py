import os
import re
from pathlib import Path

import pytest

from narm_core.atomic import new_folder, replacing
from narm_core.errors import InputError


def test_a_read_only_file_is_refused_and_nothing_is_left_beside_it(tmp_path):
    path = tmp_path / "rules.csv"
    path.write_bytes(b"kept")
    path.chmod(0o444)
    with pytest.raises(InputError, match="is read-only"), replacing(path) as stream:
        stream.write(b"new")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"kept"


def test_a_folder_that_denies_writing_is_asked_once(tmp_path, monkeypatch):
    asked = []

    def deny(path, *_):
        assert not asked
        asked.append(path)
        raise PermissionError(13, "Access is denied")

    assert new_folder(tmp_path / "new").is_dir()
    monkeypatch.setattr(os, "mkdir", deny)
    with pytest.raises(PermissionError):
        new_folder(tmp_path)


def test_tempfile_is_never_pointed_at_a_folder_that_may_deny_writing():
    root = Path(__file__).parents[2]
    sources = [
        path for part in ("core", "ui", "narm_desktop") for path in root.glob(f"{part}/**/*.py")
    ]
    assert sources
    pointed = re.compile(r"(mk[ds]temp|Temporary\w+)\([^)]*\bdir=")
    assert [path.name for path in sources if pointed.search(path.read_text("utf-8"))] == []
