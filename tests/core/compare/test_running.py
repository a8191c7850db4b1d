import csv
import json
import math
from dataclasses import replace

import openpyxl
import pytest

from narm_core.algorithms.declaration import Algorithm
from narm_core.algorithms.job import Step
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.algorithms.threads import in_order
from narm_core.compare.exporting import export_comparison
from narm_core.compare.narrowing import narrowed_to_best
from narm_core.compare.plan import Plan, Subject
from narm_core.compare.recipes import Recipe
from narm_core.compare.running import compare, compare_steps
from narm_core.compare.synthetic import generate
from narm_core.compare.tabulating import readable_sheets
from narm_core.errors import InputError
from narm_core.mining import finish, mine_table
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.table.dataset import Dataset
from narm_core.templates.space import build_space
from tests.support import awkward_table, table_of

MADE = generate(Recipe(rows=300, unrelated=0), "made")


@pytest.fixture
def register(monkeypatch):
    def add(name, search):
        monkeypatch.setitem(ALGORITHMS, name, Algorithm(name, name, "free", "", "", search))

    return add


def quiet(job):
    yield Step(1.0, job.settings.seed)


def test_each_trial_is_the_run_that_mining_alone_gives():
    comparison = compare(Plan((MADE,), ("vmo", "cvnar"), 2, Settings(seed=3, budget=6000)))
    assert [(t.algorithm, t.seed) for t in comparison.trials] == [
        ("vmo", 3),
        ("vmo", 4),
        ("cvnar", 3),
        ("cvnar", 4),
    ]
    for trial in comparison.trials:
        settings = Settings(trial.algorithm, trial.seed, budget=6000)
        assert trial.run.result.rules == mine_table(MADE.dataset.table, MADE.scheme, settings).rules
        assert trial.value("evaluations") == pytest.approx(6000, rel=0.1)


def test_the_share_of_the_optimum_rises_with_the_budget_and_never_passes_one():
    def shares(budget):
        plan = Plan((MADE,), ("exact", "vmo", "cvnar"), 1, Settings(budget=budget))
        return [trial.value("optimum") for trial in compare(plan).trials]

    (exact, generous, free), (_, starved, _) = shares(None), shares(200)
    assert exact == 1
    assert starved < generous <= 1 + 1e-9
    assert generous > 0.9
    assert math.isnan(free)


@pytest.mark.parametrize("algorithm", ["vmo", "genetic", "annealing"])
def test_the_curve_is_the_search_that_gave_the_best_rule(algorithm):
    subject = Subject(Dataset("awkward", awkward_table()))
    plan = Plan((subject,), (algorithm,), 1, Settings(max_numeric=1), prove_optimum=False)
    (trial,) = compare(plan).trials
    result = trial.run.result
    single = mine_table(
        subject.dataset.table,
        *narrowed_to_best(result, build_space(subject.dataset.table, subject.scheme)),
    )
    assert (single.templates, single.rules[0].key) == (1, result.rules[0].key)
    assert [point.best for point in trial.curve] == [point.best for point in single.curve]
    assert trial.curve[-1].evaluations == result.evaluations > single.evaluations
    assert trial.curve[0].best < trial.curve[-1].best == pytest.approx(result.rules[0].fitness)


def test_auto_recovers_a_planted_rule():
    subject = generate(Recipe(), "made")
    assert compare(Plan((subject,), ("auto",), 1)).trials[0].value("top_recovery") > 0.9


def test_a_failure_on_a_search_thread_loses_no_other_run(register):
    def brittle(job):
        for _ in in_order(job, lambda seed: 1 / seed, [job.settings.seed]):
            yield Step(1.0, 1)

    register("brittle", brittle)
    register("quiet", quiet)
    comparison = compare(Plan((MADE,), ("brittle", "quiet"), 3))
    assert [(len(series.runs), series.failed) for series in comparison.series] == [(2, 1), (3, 0)]
    assert comparison.notes == ["brittle failed on made: ZeroDivisionError: division by zero"]
    register("frail", brittle)
    (note,) = compare(Plan((MADE,), ("brittle", "frail"), 1)).notes
    assert note.startswith("brittle, frail failed on made")
    assert not comparison.stopped


def test_an_unusable_table_loses_no_other_table(register):
    register("quiet", quiet)
    lone = Subject(Dataset("made", table_of(x=[1, 2, 3])))
    comparison = compare(Plan((lone, MADE), ("quiet",), 2))
    assert [(s.table_name, s.failed) for s in comparison.series] == [
        ("made (1)", 2),
        ("made (2)", 0),
    ]
    assert len(comparison.notes) == 1


def test_a_stop_reaches_the_search_and_keeps_only_whole_runs(register):
    stop, reached = Stop(), []

    def endless(job):
        stop.request()
        reached.append(job.stop.requested)
        yield Step(0.5, 1)

    register("quiet", quiet)
    register("endless", endless)
    seen = []
    comparison = finish(compare_steps(Plan((MADE,), ("quiet", "endless"), 2), stop), seen.append)
    assert [trial.algorithm for trial in comparison.trials] == ["quiet", "quiet"]
    assert comparison.notes == ["Stopped after 2 of 4 runs."]
    assert reached == [True]
    assert [p.done for p in seen] == sorted(p.done for p in seen)


def test_planted_rules_that_no_longer_fit_the_table_cost_only_the_recovery(register):
    register("quiet", quiet)
    edited = replace(MADE, dataset=Dataset("made", MADE.dataset.table.select(["x2", "outcome"])))
    comparison = compare(Plan((edited,), ("quiet",), 1))
    assert comparison.series[0].failed == 0
    assert "recovery" not in [statistic.name for statistic in comparison.statistics(True)]
    assert 'no column "x1"' in comparison.notes[0]


def test_an_objective_goes_to_the_algorithms_that_take_it():
    plan = Plan((MADE,), ("genetic", "cvnar"), shared=Settings(objective="gain"))
    assert [plan.settings(name, 0).objective for name in plan.algorithms] == ["gain", "cvnar-f2"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"algorithms": ()}, "at least one"),
        ({"algorithms": ("vom",)}, "no algorithm"),
        ({"seeds": 0}, "seeds"),
        ({"shared": Settings(budget=0)}, "budget"),
        ({"shared": Settings(seed=2**63 - 1)}, "seed"),
        ({"shared": Settings(objective="cvnar-f1")}, "It takes: gain"),
    ],
)
def test_a_bad_plan_is_refused_before_any_run(changes, message):
    with pytest.raises(InputError, match=message):
        Plan((MADE,), **{"algorithms": ("vmo",)} | changes)


def test_many_algorithms_are_split_evenly_over_readable_sheets(register):
    for name in "abcdefg":
        register(name, quiet)
    sheets = readable_sheets(compare(Plan((MADE,), tuple("abcdefg"), 1)), timings=False)
    assert ["".join(sheet.header) for sheet in sheets] == ["abcd", "efg"]


def test_every_export_holds_the_same_figures_and_keeps_a_name_as_text(register, tmp_path):
    register("quiet", quiet)
    named = replace(MADE, dataset=replace(MADE.dataset, name="=a_1 & 5%"))
    comparison = compare(Plan((named,), ("quiet",), 3, Settings(seed=10)))
    for suffix in ("csv", "xlsx", "tex", "json"):
        export_comparison(tmp_path / f"out.{suffix}", comparison, timings=False)

    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["table"], row["evaluations_mean"], row["evaluations_sd"]) == (
        "'=a_1 & 5%",
        "11",
        "1",
    )
    assert "seconds_mean" not in row
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    summary = dict(zip(*book["Summary"].values, strict=True))
    assert (summary["table"], summary["evaluations_mean"]) == ("=a_1 & 5%", 11)
    assert [run[2] for run in book["Runs"].values] == ["seed", 10, 11, 12]
    latex = (tmp_path / "out.tex").read_text("utf-8")
    assert r"\caption{=a\_1 \& 5\%. Mean $\pm$" in latex
    assert r"Candidates tried & 11 $\pm$ 1 \\" in latex
    (result,) = json.loads((tmp_path / "out.json").read_text("utf-8"))["results"]
    assert (result["mean"]["evaluations"], result["mean"]["lift"]) == (11, None)
    assert result["runs"][0]["seconds"] > 0


def test_an_export_never_overwrites_a_compared_table(register, tmp_path):
    register("quiet", quiet)
    source = tmp_path / "data.csv"
    source.write_text("kept")
    subject = replace(MADE, dataset=replace(MADE.dataset, path=str(source)))
    with pytest.raises(InputError, match="overwrite"):
        export_comparison(source, compare(Plan((subject,), ("quiet",), 1)), timings=True)
    assert source.read_text() == "kept"
