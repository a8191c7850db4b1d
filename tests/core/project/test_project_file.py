import json
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import msgspec
import numpy as np
import pytest

from narm_core.errors import InputError
from narm_core.project import records
from narm_core.project.reading import read_project
from narm_core.project.study import Project, Study
from narm_core.project.writing import write_project
from narm_core.table.dataset import Dataset
from tests.core.project.work import described, rich_project
from tests.support import table_of


@pytest.fixture
def saved(tmp_path):
    write_project(tmp_path / "work.narm", rich_project())
    return tmp_path / "work.narm"


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)


def edit(codec, change):
    def apply(content):
        document = codec.decode(content)
        change(document)
        return codec.encode(document)

    return apply


def assert_refused(path, words):
    before = path.read_bytes()
    with pytest.raises(InputError, match=words):
        read_project(path)
    assert path.read_bytes() == before


def test_every_field_comes_back(saved):
    project = rich_project()
    study, blank = project.studies[1], Study(project.studies[0].dataset)
    assert all(getattr(study, f.name) != getattr(blank, f.name) for f in fields(Study))
    assert all(getattr(project, f.name) != getattr(Project(), f.name) for f in fields(Project))
    assert described(read_project(saved)) == described(project)


def test_a_source_table_is_stored_once_and_stays_shared(saved):
    with zipfile.ZipFile(saved) as archive:
        assert sum(name.endswith("table.json") for name in archive.namelist()) == 5
    study = read_project(saved).studies[1]
    assert study.runs[0].dataset.source is study.dataset.source
    assert study.runs[1].dataset is study.dataset
    assert study.shown_run is study.runs[0]


def test_a_moved_project_opens_without_its_source(tmp_path):
    source = tmp_path / "survey.csv"
    source.write_text("age\n1\n")
    project = rich_project(str(source))
    write_project(tmp_path / "work.narm", project)
    (elsewhere := tmp_path / "élève 2").mkdir()
    moved = (tmp_path / "work.narm").rename(elsewhere / "copy.narm")
    source.unlink()
    assert described(read_project(moved)) == described(project)


def test_the_home_folder_is_not_given_away(tmp_path):
    source = str(Path.home() / "data" / "survey.csv")
    write_project(tmp_path / "work.narm", rich_project(source))
    with zipfile.ZipFile(tmp_path / "work.narm") as archive:
        assert (
            json.loads(archive.read("project.json"))["datasets"][1]["path"] == "~/data/survey.csv"
        )
    assert read_project(tmp_path / "work.narm").studies[1].dataset.path == source


def test_a_project_is_never_saved_over_its_table(tmp_path):
    source = tmp_path / "survey.csv"
    source.write_text("age\n1\n")
    with pytest.raises(InputError, match="one of the tables"):
        write_project(source, rich_project(str(source)))
    assert source.read_text() == "age\n1\n"


def test_a_killed_save_leaves_the_earlier_file_whole(saved):
    script = """
import sys, time
from pathlib import Path
import numpy as np
from narm_core.project import writing
from narm_core.project.study import Project, Study
from narm_core.table.dataset import Dataset
from narm_core.table.table import Column, Table

def hang(*_):
    print("half way", flush=True)
    time.sleep(60)

writing._write_rules = hang
table = Table((Column("x", "numeric", np.random.default_rng(0).random(50_000)),))
writing.write_project(Path(sys.argv[1]), Project((Study(Dataset("new", table)),)))
"""
    before = saved.read_bytes()
    with subprocess.Popen([sys.executable, "-c", script, saved], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"half way"
        child.kill()
    assert max(path.stat().st_size for path in saved.parent.iterdir()) > 100_000
    assert saved.read_bytes() == before


def test_a_newer_file_says_so_whatever_its_shape(saved):
    rewrite(saved, "project.json", lambda _: b'{"kind": "narm-project", "format": 4, "studies": 7}')
    assert_refused(saved, "newer NARM Desktop")


def _first_rule(change):
    return edit(msgspec.msgpack, lambda result: change(result["rules"][0]))


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("project.json", lambda _: None),
        ("project.json", lambda text: text[:-20]),
        ("project.json", lambda _: b'{"kind": "narm-profile", "format": 1}'),
        ("project.json", edit(msgspec.json, lambda d: d.update(tables=3))),
        ("project.json", edit(msgspec.json, lambda d: d["studies"][1].update(dataset=-1))),
        ("project.json", edit(msgspec.json, lambda d: d["studies"][1].update(shown_run=2))),
        ("project.json", edit(msgspec.json, lambda d: d["datasets"][1].update(table=0))),
        ("tables/1/0.values", lambda values: values[:-8]),
        ("studies/1/runs/0.msgpack", lambda _: None),
        ("studies/1/runs/0.msgpack", _first_rule(lambda r: r.update(counts=[5, 1, 1, 2, 6]))),
        ("studies/1/runs/0.msgpack", _first_rule(lambda r: r.update(antecedent=[]))),
        (
            "studies/1/runs/0.msgpack",
            _first_rule(lambda r: r["antecedent"][0][0].update(column="?")),
        ),
        ("comparisons/0.msgpack", edit(msgspec.msgpack, lambda d: d.update(subjects=[]))),
        ("comparisons/0.msgpack", edit(msgspec.msgpack, lambda d: d.update(seeds=10**9))),
        (
            "studies/1/annotations.msgpack",
            edit(msgspec.msgpack, lambda d: d["queries"][0][1].update(sort="?")),
        ),
        ("studies/1/annotations.msgpack", lambda _: b"\x80\x04pickle."),
    ],
)
def test_a_damaged_part_is_refused(saved, member, change):
    rewrite(saved, member, change)
    assert_refused(saved, "is damaged")


def test_any_damaged_byte_is_refused_or_harmless(saved):
    whole, expected = saved.read_bytes(), described(read_project(saved))
    refused = 0
    for position in range(0, len(whole), 23):
        saved.write_bytes(
            whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :]
        )
        try:
            assert described(read_project(saved)) == expected
        except InputError:
            refused += 1
    assert refused > len(whole) / 23 / 2


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"PK\x03\x04"])
def test_other_files_are_refused(saved, content):
    saved.write_bytes(content)
    assert_refused(saved, "not a NARM Desktop project")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Could not read .*gone\.narm"):
        read_project(tmp_path / "gone.narm")


@pytest.mark.parametrize("limit", ["_MAX_TABLE_BYTES", "_MAX_OTHER_BYTES"])
def test_what_is_too_large_to_open_is_not_saved_either(saved, monkeypatch, limit):
    monkeypatch.setattr(records, limit, 100)
    assert_refused(saved, "too large")
    before = saved.read_bytes()
    with pytest.raises(InputError, match="too large"):
        write_project(saved, Project((Study(Dataset("big", table_of(x=np.zeros(99)))),)))
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_only_a_table_that_can_be_opened_again_holds_no_work():
    table = table_of(x=[1.0])
    assert not Study(Dataset("file", table, path="file.csv")).holds_work
    assert Study(Dataset("pasted", table)).holds_work
    assert rich_project("survey.csv").studies[1].holds_work


def test_the_rows_that_were_set_aside_on_reading_are_kept(tmp_path):
    project = rich_project()
    study = project.studies[0]
    study = replace(study, dataset=replace(study.dataset, rows_aside=(2, 5)))
    write_project(tmp_path / "p.narm", project.with_study(study))
    assert read_project(tmp_path / "p.narm").studies[0].dataset.rows_aside == (2, 5)
