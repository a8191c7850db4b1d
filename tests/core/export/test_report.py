import json
import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from docx import Document
from sklearn.metrics import recall_score, roc_auc_score

import narm_core
from narm_core.export.blocks import Field, Grid, cell
from narm_core.export.files import export_rules
from narm_core.export.findings import findings_grid, pasted_text
from narm_core.export.trials import other_data
from narm_core.inference.replication import judged_as_typed, retested
from narm_core.inspecting.rates import rates_along
from narm_core.inspecting.spread import Split
from narm_core.rules.matching import side_rows
from narm_core.summary.answer import answer_to
from narm_core.summary.wording import sentence
from narm_core.table.words import left_to_right
from tests.support import table_of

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
    assert headings[0] == "The findings"
    assert headings[-3:] == ["Methods", "The data", "Settings"]
    first = document.paragraphs[4].text
    assert first.startswith(f"1. {sentence(rules.effect(rules[0]))}".replace("\x07", " "))
    listing = next(table for table in document.tables if table.cell(0, 0).text == "#")
    assert len(listing.rows) == len(rules) + 1
    ratio = rules.effect(rules[0]).size()
    assert listing.cell(1, 6).text == f"{ratio.value:.2f}\n({ratio.low:.2f}–{ratio.high:.2f})"
    assert document.tables[-2].cell(2, 0).text.startswith("=1+1 <b>&")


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
    assert first["Confidence"] == pytest.approx(counts.both / counts.antecedent)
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


def test_word_has_the_pictures_of_the_web_page_as_its_own_shapes(rules, tmp_path):
    for name in ("r.docx", "r.html"):
        rules.export(tmp_path / name)
    page, body = (tmp_path / "r.html").read_text("utf-8"), Document(tmp_path / "r.docx").element
    on_the_page = [
        ElementTree.fromstring(b64decode(f)) for f in re.findall(r'base64,([^"]*)', page)
    ]
    in_word = [[text.text for text in group.findall(".//{*}t")] for group in body.iter("{*}wgp")]
    assert len(in_word) > len(rules)
    assert in_word == [list(figure.itertext()) for figure in on_the_page]
    ids = [each.get("id") for each in body.iter("{*}docPr", "{*}cNvPr")]
    assert len(set(ids)) == len(ids)
    assert all(each.get("descr") for each in body.iter("{*}docPr"))


def study(seed=0, rows=600):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.random(rows), "arm": random.choice(["a", "b"], rows)})
    frame["y"] = (frame.x > 0.5) * (1 + 2 * (frame.arm == "b")) + random.normal(size=rows)
    return frame


def texts_of(path):
    """In reading order, those in tables too."""
    return [p.text for p in Document(path).element.xpath("//w:p[not(ancestor::w:txbxContent)]")]


def part_of(tmp_path, start, end, frame=None, **asked):
    frame = study() if frame is None else frame
    narm_core.mine(frame, jobs=1, **asked).export(tmp_path / "r.docx")
    texts = texts_of(tmp_path / "r.docx")
    return texts[texts.index(start) + 1 : texts.index(end)]


_RISKS = "Risk ratio, Odds ratio, Risk difference"
_OF_A_MARKER = "Area under the ROC curve, Sensitivity, Specificity, Predictive value"


@pytest.mark.parametrize(
    ("asked", "terms"),
    [
        ({"then": "y"}, "Difference, 95% CI, p-value"),
        ({"then": "y", "adjust": "arm"}, "Difference, Adjusted, 95% CI, p-value, Weaker term"),
        (
            {"then": "y", "compare": "arm"},
            "Difference, Gap in effect, 95% CI, p-value, Interaction",
        ),
        (
            {"then": "y>=2"},
            f"{_RISKS}, Support, Confidence, Lift, Points, 95% CI, p-value, Weaker term",
        ),
        (
            {"then": "y>=2", "planned": "x>=0.5"},
            f"{_RISKS}, Confidence, Points, {_OF_A_MARKER}, 95% CI, p-value, Planned",
        ),
    ],
)
def test_a_report_explains_just_the_terms_that_it_uses(asked, terms, tmp_path):
    entries = part_of(tmp_path, "How to read this report", "Methods", **asked)
    assert ", ".join(entry.partition(".")[0] for entry in entries) == f"{terms}, Credible"


_METHODS = (
    "normal scores",
    "Fisher",
    "Holm",
    "Webb",
    "DeLong",
    "interaction",
    "propensity",
    "random sample",
    "Zhong",
    "constant",
)


@pytest.mark.parametrize(
    ("asked", "named"),
    [
        ({"then": "y"}, {"normal scores", "Webb", "Zhong"}),
        ({"then": "y", "planned": ["x>=0.5", "arm=a"]}, {"Holm"}),
        ({"then": "y>=2", "planned": "x>=0.5"}, {"Fisher", "DeLong"}),
        ({"then": "y>=2", "planned": "x>=0.5", "adjust": "arm"}, {"DeLong", "constant"}),
        ({"then": "y", "compare": "arm", "planned": "x>=0.5"}, {"interaction"}),
        ({"then": "y", "compare": "arm"}, {"interaction", "propensity", "Webb", "Zhong"}),
        (
            {"then": "y>=2", "effort": "quick", "frame": study(rows=13_000)},
            {"Fisher", "Webb", "Zhong", "random sample"},
        ),
    ],
)
def test_the_methods_name_just_what_was_done(asked, named, tmp_path):
    text = " ".join(part_of(tmp_path, "Methods", "The data", **asked))
    assert {method for method in _METHODS if method in text} == named


def test_a_comparison_leads_with_the_overall_effect_and_describes_each_arm(tmp_path):
    frame = study()
    asked = {"then": "y>=2", "compare": "arm=b", "planned": "x>=0.5"}
    lead = " ".join(
        part_of(tmp_path, "The overall effect", "Does it differ between groups?", **asked)
    )
    treated, control = ((frame.y >= 2)[frame.arm == arm] for arm in "ba")
    assert f"Risk ratio {treated.mean() / control.mean():.2f} (95% CI " in lead
    needed = np.ceil(1 / (treated.mean() - control.mean()))
    assert f"for one more with y ≥ 2: {needed:.0f} (" in lead
    assert f"arm = b ({len(treated)} rows)" in texts_of(tmp_path / "r.docx")


def test_a_planned_rule_claims_no_more_than_its_test_shows(tmp_path):
    frame = study().assign(noise=np.random.default_rng(5).random(600))
    asked = {"then": "y>=2", "planned": ["x<=0.5", "noise>=0.5"], "frame": frame}
    texts = part_of(tmp_path, "The findings in detail", "The rules", **asked)
    assert "1. Rows with x ≤ 0.5: y ≥ 2 is less likely (planned)" in texts
    assert "2. Rows with noise ≥ 0.5: no clear link with y ≥ 2 (planned)" in texts


def test_a_report_marks_own_rules_and_holds_the_results_on_other_data(tmp_path):
    found, other = narm_core.mine(study(), then="y", jobs=1), study(1)
    run, table = found.run, table_of(**other)
    listed = judged_as_typed(found[:1], run.dataset.table, run.scheme)
    trial = other_data(
        answer_to(run),
        "june.csv",
        table,
        list(retested(listed, table, run.scheme)),
        with_effects=True,
    )
    export_rules(tmp_path / "r.docx", run, listed, trials=[trial])
    texts = texts_of(tmp_path / "r.docx")
    assert texts[texts.index("The findings") + 1].endswith("Credible, own rule")
    assert "Of 1 rule tried on “june.csv” (600 rows), 1 held." in texts
    inside = other.y[side_rows(table, listed[0].antecedent)].mean()
    assert any(re.match(rf"{inside:.2f} against", text) for text in texts)


def test_a_label_that_begins_with_a_sign_is_quoted_and_reads_back():
    frame = study()
    frame["size"] = np.where(frame.x > 0.5, "<=20", ">20")
    rules = narm_core.mine(frame[["size", "y"]], then="y", planned='size = "<=20"', jobs=1)
    assert 'with size = "<=20", y averages' in sentence(rules.effect(rules[0]))


def test_adjusted_rates_count_each_row_by_its_exposure():
    random = np.random.default_rng(0)
    old, town = random.random((2, 2000)) < 0.5
    years = np.where(old, 50, 1) * random.uniform(0.5, 1.5, 2000)
    claims = random.poisson(years * np.where(old, 0.1, 1) * np.where(town, 2, 1))
    frame = pd.DataFrame({"old": old, "town": town, "years": years, "claims": claims})
    found = narm_core.mine(frame, then="claims", exposure="years", adjust="old", jobs=1)
    low, high = sorted(point.value for point in answer_to(found.run).summary.findings[0].points)
    assert (low + high) / 2 == pytest.approx(claims.sum() / years.sum(), rel=0.05)


@pytest.mark.parametrize(("bound", "sign"), [("x>=0.5", 1), ("x<=0.5", -1)])
def test_the_json_of_a_planned_bound_has_its_weighted_roc_figures(bound, sign, tmp_path):
    frame = study().assign(w=np.random.default_rng(1).lognormal(size=600))
    frame.loc[:20, "x"] = np.nan
    narm_core.mine(frame, then="y>=2", planned=bound, weight="w", output=tmp_path / "r.json")
    roc, known = json.loads((tmp_path / "r.json").read_bytes())["rules"][0]["roc"], frame.dropna()
    cases, flagged = known.y >= 2, sign * known.x >= sign * 0.5
    assert roc["area"] == pytest.approx(roc_auc_score(cases, sign * known.x, sample_weight=known.w))
    assert roc["sensitivity"] == pytest.approx(recall_score(cases, flagged, sample_weight=known.w))
    assert roc["intervals"]["area"]["low"] < roc["area"] < roc["intervals"]["area"]["high"]


def test_a_target_s_windows_open_its_report_and_no_question_gets_the_map(tmp_path):
    found = narm_core.mine(study(), then="y>=2", min_confidence=0.7, jobs=1)
    found.export(tmp_path / "r.docx")
    rows = [
        tuple(c.text for c in row.cells) for row in Document(tmp_path / "r.docx").tables[0].rows
    ]
    assert rows[1:] == answer_to(found.run).targets[0].rows != []
    frame = study().assign(z=lambda table: table.y + table.x**2 + np.sin(table.index))
    lead, *_ = part_of(tmp_path, "How the columns hang together", "The findings in detail", frame)
    assert "form one family" in lead
