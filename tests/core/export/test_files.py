import csv
import json
import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import openpyxl
import pytest

from narm_core.atomic import replacing
from narm_core.conditions import Interval, Item
from narm_core.errors import InputError
from narm_core.export.document import json_bytes, read_rules, rules_document
from narm_core.export.files import RULE_SUFFIXES, export_rules, export_table
from narm_core.results import Mark
from narm_core.rules.rule import Counts, Rule
from tests.support import run_with_risky_names, table_of


@pytest.fixture(scope="module")
def run():
    return run_with_risky_names()


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_csv_keeps_the_order_given_and_starts_no_formula(run, tmp_path):
    rules = run.result.rules[::-1]
    export_rules(tmp_path / "r.csv", run, rules, {rules[0].key: Mark(True, "@look")})
    assert (tmp_path / "r.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = read_csv(tmp_path / "r.csv")
    assert [int(row["both_rows"]) for row in rows] == [rule.counts.both for rule in rules]
    assert rows[0]["note"] == "'@look"
    assert any(row["if"].startswith("'=1+1") for row in rows)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_xlsx_has_real_numbers_settings_and_no_formula(run, tmp_path):
    export_rules(tmp_path / "r.xlsx", run, run.result.rules)
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    first = dict(zip(*list(book["Rules"].values)[:2], strict=True))
    counts = run.result.rules[0].counts
    assert first["confidence"] == pytest.approx(counts.both / counts.antecedent)
    assert dict(book["Settings"].values)["Seed"] == "0"
    assert book["Columns"]["A2"].value == "=1+1"


def test_html_is_self_contained_and_names_stay_text(run, tmp_path):
    export_rules(tmp_path / "r.html", run, run.result.rules)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<b>size" not in page
    assert "&lt;b&gt;size&lt;/b&gt;" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    figures = [ElementTree.fromstring(b64decode(f)) for f in re.findall(r'base64,([^"]*)', page)]
    assert any("<b>size</b>" in "".join(figure.itertext()) for figure in figures)


@pytest.mark.parametrize("suffix", RULE_SUFFIXES)
def test_an_export_does_not_reveal_the_source_folder(run, tmp_path, suffix):
    private = replace(run, dataset=replace(run.dataset, path="/home/someone/t.csv"))
    export_rules(tmp_path / f"r{suffix}", private, [])
    written = tmp_path / f"r{suffix}"
    parts = [written.read_bytes()]
    if is_zipfile(written):
        with ZipFile(written) as package:
            parts = list(map(package.read, package.namelist()))
    assert not any(b"someone" in part for part in parts)


def test_json_reads_back_to_the_same_rules(run, tmp_path):
    dated = Interval("day", 86400.0, 90000.5, is_date=True)
    rule = Rule(
        ((dated,), (Interval("x", None, 0.1),)), ((Item("k", "a"),),), Counts(9, 5, 5, 5, 200)
    )
    (tmp_path / "r.json").write_bytes(json_bytes(rules_document(run.dataset.table, [rule])))
    (entry,) = json.loads((tmp_path / "r.json").read_text("utf-8"))["rules"]
    assert entry["if"] == [
        [{"column": "day", "low": "1970-01-02", "high": "1970-01-02T01:00:00.500000"}],
        [{"column": "x", "low": None, "high": 0.1}],
    ]
    assert entry["conviction"] is None
    assert read_rules(tmp_path / "r.json") == [rule]


@pytest.mark.parametrize("content", ["", "[]", '{"rules": [{"if": [], "then": []}]}', "a,b\n1,2"])
def test_a_file_without_rules_is_refused(tmp_path, content):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(InputError, match="does not hold rules"):
        read_rules(tmp_path / "r.json")


def test_every_rule_is_exported_however_many(run, tmp_path):
    rules = run.result.rules[:1] * 1234
    export_rules(tmp_path / "r.csv", run, rules)
    export_rules(tmp_path / "r.html", run, rules)
    assert len(read_csv(tmp_path / "r.csv")) == 1234
    assert ">1234</td>" in (tmp_path / "r.html").read_text("utf-8")


def test_the_source_table_is_never_overwritten(run, tmp_path):
    source = tmp_path / "t.csv"
    source.write_text("kept")
    (tmp_path / "link.csv").hardlink_to(source)
    run = replace(run, dataset=replace(run.dataset, path=str(source)))
    for name in ("t.csv", "link.csv"):
        with pytest.raises(InputError, match="overwrite"):
            export_rules(tmp_path / name, run, run.result.rules)
    assert source.read_text() == "kept"


def test_a_failed_write_leaves_the_earlier_file_and_no_litter(tmp_path):
    (tmp_path / "r.csv").write_text("kept")
    with pytest.raises(InputError, match="No space"), replacing(tmp_path / "r.csv") as stream:
        stream.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("r.csv", "kept")]


def test_a_table_is_exported_with_its_types(tmp_path):
    table = table_of(**{"=x": [-1.5, None], "k": ["=A1", "<r>a</r>"]})
    export_table(tmp_path / "t.csv", table, [])
    export_table(tmp_path / "t.xlsx", table, [])
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "'=x,k\n-1.5,'=A1\n,<r>a</r>\n"
    assert list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values) == [
        ("=x", "k"),
        (-1.5, "=A1"),
        (None, "<r>a</r>"),
    ]
