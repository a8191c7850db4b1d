import re

import pytest
from msgspec import structs

from narm_core.compare.papers import cvnar, vmo_rivals, vmo_tuning
from narm_core.compare.papers.bench import EVERY_COLUMN, Bench
from narm_core.compare.papers.report import report
from narm_core.errors import InputError
from narm_core.mining import mine_table
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme, explaining
from narm_core.templates.space import build_space
from narm_desktop import cli
from tests.support import shared


@pytest.fixture
def bench():
    return Bench(shared("data/papers"), seeds=1, templates=1, threads=1)


def test_equal_fitness_shares_its_ranks():
    assert vmo_tuning.ranks([0.2, 0.9, 0.2, 0.5, 0.1]) == [3.5, 1, 3.5, 2, 5]


def test_the_published_ranks_give_the_published_utility():
    """The paper rounds twice: 24.447 is printed as 24.5."""
    for figures in vmo_tuning._TABLE_5.values():
        *places, total = map(float, figures.split())
        assert vmo_tuning.utility(places) == pytest.approx(total, abs=0.055)


def test_the_published_figures_are_those_in_the_papers():
    text = shared("papers/cvnar.txt").read_text("utf-8")
    rivals = [row for rows in cvnar._TABLES_4_TO_8.values() for row in rows]
    assert [row for row in (*cvnar._TABLE_3.values(), *rivals) if row not in text] == []
    text = shared("papers/qm-vmo.txt").read_text("utf-8").replace("\t…", "").replace("\t", " ")
    rows = [
        f"{m} {row}" for t in (vmo_tuning._TABLE_4, vmo_tuning._TABLE_5) for m, row in t.items()
    ]
    rows += [row for _, row in vmo_rivals._TABLE_8.values()]
    assert [row for row in rows if row not in text] == []


def test_the_published_f2_is_the_sum_of_its_published_terms():
    sums = [cvnar.published_f2(name) for name in cvnar.DATA_SETS]
    assert sums == pytest.approx([2.4854, 2.435, 2.0503, 2.18, 2.0953])


def test_the_papers_mine_the_columns_that_number_rows_or_units(bench):
    bolts, vowel = bench.open("bolts"), bench.open("vowel0")
    assert "RUN" not in build_space(bolts.table, Scheme()).by_name
    assert "RUN" in build_space(bolts.table, EVERY_COLUMN).by_name
    assert "SpeakerNumber" in build_space(vowel.table, vmo_rivals._scheme(vowel)).by_name


def test_each_tuning_task_is_one_template_of_its_size(bench):
    abalone = vmo_tuning._with_ring_groups(bench.open("abalone").table)
    assert abalone.column("Rings").label_counts.tolist() == [1407, 1323, 1447]
    for table, scheme in (
        (abalone, explaining("Rings")),
        (bench.open("basketball").table, Scheme()),
    ):
        tasks = vmo_tuning._tasks(bench, table, scheme)
        assert [task.size for task in tasks] == [2, 3, 4]
        assert [vmo_tuning._optimise(task, 8, 5).templates for task in tasks] == [1, 1, 1]


def test_the_report_has_every_table_and_its_figures_come_from_runs(bench, monkeypatch, capsys):
    """At a small budget and on small tables, which changes the figures but not their place."""
    series, optimise = Bench.series, vmo_tuning._optimise

    def brief(self, subject, settings):
        return series(self, subject, structs.replace(settings, budget=600))

    monkeypatch.setattr(Bench, "series", brief)
    monkeypatch.setattr(vmo_tuning, "_optimise", lambda task, mesh, *_: optimise(task, mesh, 2))
    monkeypatch.setattr(vmo_tuning, "_SIZES", (2,))
    folder = str(shared("data/papers"))
    assert cli.main(["reproduce", folder, "--seeds", "1", "--templates", "1", "--jobs", "1"]) == 0
    text = capsys.readouterr().out
    assert re.findall(r"^### (\w+ \d)", text, re.MULTILINE) == [
        *(f"Table {number}" for number in (3, 3, 4, 5, 6, 7, 8, 4, 5)),
        "Figure 6",
        "Table 8",
    ]
    rules = mine_table(bench.open("quake").table, Scheme(), Settings("cvnar", budget=600)).rules
    support = 100 * sum(rule.counts.both for rule in rules) / len(rules) / 2178
    assert f"| CVNAR, F2 | 13.82 / **{support:.2f}** |" in text


def test_a_folder_without_the_data_is_refused_before_any_work(tmp_path):
    (tmp_path / "quake.csv").touch()
    with pytest.raises(InputError, match=r"lacks basketball.csv, .*pollution.csv\. "):
        next(report(Bench(tmp_path), ["cvnar"]))
