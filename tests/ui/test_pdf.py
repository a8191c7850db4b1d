import re

from pypdf import PdfReader

from narm_core.mining import mine_table
from narm_core.results import Mark, Run
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.templates.scheme import Scheme
from narm_ui.pdf import export_pdf
from tests.support import awkward_table, run_with_risky_names


def test_the_pdf_holds_every_rule_its_plots_and_names_as_text(qapp, tmp_path):
    run = run_with_risky_names()
    export_pdf(tmp_path / "r.pdf", run, (run.result.rules * 520)[:520])
    pages = PdfReader(tmp_path / "r.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "<b>size</b>" in text
    assert "=1+1" in text
    assert all(f" {number} " in text for number in range(1, 521))
    assert "Seed 0" in text
    assert sum(len(page.images) for page in pages) > 1


def test_a_starred_rule_far_down_the_list_is_shown_in_detail(qapp, tmp_path):
    run = run_with_risky_names()
    first, second = run.result.rules[:2]
    export_pdf(tmp_path / "r.pdf", run, [*[first] * 14, second], {second.key: Mark(starred=True)})
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    assert re.findall(r"\b(\d+)\.\W+Rows\s+with\b", text) == [*map(str, range(1, 11)), "15"]


def test_the_columns_of_the_list_are_wide_enough_for_their_words(qapp, tmp_path):
    table = awkward_table()
    run = Run(Dataset("t", table), Scheme(), mine_table(table, Scheme(), Settings()))
    export_pdf(tmp_path / "r.pdf", run, run.result.rules)
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    names = [condition.column for rule in run.result.rules for condition in rule.conditions]
    listing = text.partition("Verdict")[2]
    assert all(listing.count(name) >= names.count(name) for name in names)
