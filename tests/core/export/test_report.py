import numpy as np
import openpyxl
import pandas as pd
import pytest
from docx import Document

import narm_core
from narm_core.export.blocks import Field, Grid, cell
from narm_core.export.findings import findings_grid, pasted_text
from narm_core.inspecting.rates import rates_along
from narm_core.inspecting.spread import Split
from narm_core.summary.answer import answer_to
from narm_core.table.words import left_to_right

AGE, MARKUP = "גיל", "=1+1 <b>&\x07"


@pytest.fixture(scope="module")
def rules():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({AGE: random.integers(20, 90, 900), MARKUP: random.random(900) < 0.3})
    risk = 0.05 + 0.4 * (frame[AGE] >= 60) + 0.35 * frame[MARKUP]
    frame["死亡"] = np.where(random.random(900) < risk, "yes", "no")
    return narm_core.mine(frame, then="死亡=yes", jobs=1)


def test_the_word_report_leads_with_the_answer_and_ends_with_methods_and_data(rules, tmp_path):
    rules.export(tmp_path / "r.docx")
    document = Document(tmp_path / "r.docx")
    title, rows, lead, *_ = (paragraph.text for paragraph in document.paragraphs)
    assert title == "What goes with 死亡 = yes?"
    assert "900 independent rows" in rows
    assert "in new rows" in lead
    headings = [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    assert headings[:2] + headings[-2:] == [
        "The columns that matter",
        "The rules",
        "Methods",
        "The data",
    ]
    listing = next(table for table in document.tables if table.cell(0, 1).text == "If")
    assert len(listing.rows) == len(rules) + 1
    ratio = rules.effect(rules[0]).size()
    assert listing.cell(1, 6).text == f"{ratio.value:.2f}\n({ratio.low:.2f}–{ratio.high:.2f})"
    assert document.tables[-1].cell(2, 0).text.startswith("=1+1 <b>&")


def test_a_short_condition_has_room_for_one_line_and_the_pages_are_numbered(rules, tmp_path):
    grid = Grid([Field("If", 20), Field("Then", 1)], [[cell("x"), cell("Status = bad")]])
    assert grid.widths()[1] > len("Status = bad") / 100
    rules.export(tmp_path / "r.docx")
    assert 'instr="PAGE"' in Document(tmp_path / "r.docx").sections[0].footer._element.xml


def test_the_workbook_opens_on_a_sheet_for_reading(rules, tmp_path):
    rules.export(tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert book.sheetnames == ["Findings", "Summary", "Rules", "Settings", "Columns"]
    first = dict(zip(*list(book.active.values)[:2], strict=True))
    counts = rules[0].counts
    assert first["Rate in these rows"] == pytest.approx(counts.both / counts.antecedent)
    assert first["Risk ratio: from"] < first["Risk ratio"] < first["Risk ratio: to"]


def test_a_pasted_table_has_a_line_for_each_rule_and_starts_no_formula(rules):
    lines = pasted_text(findings_grid(answer_to(rules.run), rules, {})).splitlines()
    cells = [line.split("\t") for line in lines]
    assert [len(row) for row in cells] == [8] * (len(rules) + 1)
    assert any(row[1].startswith("'=1+1") for row in cells)


def test_right_to_left_words_are_fenced_off_from_their_bounds():
    assert left_to_right("גיל האם ≥ 60 and é") == "\u200eגיל האם\u200e ≥ 60 and é"


def test_thin_bars_are_pooled_before_a_rate_is_drawn():
    places, rates = rates_along(Split(np.array([100, 0, 10, 10, 2]), np.array([1, 0, 2, 7, 2])))
    assert rates.tolist() == [0.01, 0.5]
    assert places[0] == 0.5


_OF_RATES = "Risk ratio, Odds ratio, Risk difference, Sensitivity, Specificity, Support, Lift"


@pytest.mark.parametrize(
    ("asked", "terms"),
    [
        ({"then": "y"}, "Difference"),
        ({"then": "y", "adjust": "arm"}, "Difference, Adjusted"),
        ({"then": "y", "compare": "arm"}, "Gap in effect"),
        ({"then": "y>=2"}, _OF_RATES),
        ({}, f"{_OF_RATES}, Confidence"),
    ],
)
def test_a_report_explains_the_terms_that_it_uses(asked, terms, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(600), "arm": random.choice(["a", "b"], 600)})
    frame["y"] = (frame.x > 0.5) * (1 + 2 * (frame.arm == "b")) + random.normal(size=600)
    narm_core.mine(frame, jobs=1, **asked).export(tmp_path / "r.docx")
    texts = [paragraph.text for paragraph in Document(tmp_path / "r.docx").paragraphs]
    entries = texts[texts.index("How to read this report") + 1 : texts.index("Settings")]
    explained = ", ".join(entry.partition(".")[0] for entry in entries)
    assert explained == f"{terms}, 95% CI, Supported, Counts"
