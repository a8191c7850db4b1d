import numpy as np
import pandas as pd
import pytest

from benchmarks import synthetic
from narm_core.conditions import Interval, Item
from narm_core.mining import finish, mine_steps, mine_table, prepare
from narm_core.reading.frames import from_frame
from narm_core.reading.opening import open_dataset
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import columns_of, conditions_of
from narm_core.rules.text import side_text
from narm_core.settings import Settings
from narm_core.templates.scheme import Scheme, explaining
from tests.support import shared

SEED = 100
"""Not one of the benchmark's seeds."""


def mined(frame, then=None, **settings):
    scheme = explaining(then) if then else Scheme()
    return mine_table(from_frame(frame), scheme, Settings(**settings))


def planted(kind=synthetic.two_conditions):
    return kind(np.random.default_rng(SEED))


def shared_rules(file, then=None):
    table = open_dataset(shared(f"data/{file}.csv")).table
    return mine_table(table, explaining(then) if then else Scheme(), Settings()).rules


def test_unrelated_columns_seldom_give_a_rule_and_the_user_is_told_what_to_try():
    seeds = range(SEED, SEED + 4)
    results = [mined(kind(np.random.default_rng(s))) for kind in synthetic.NOISE for s in seeds]
    empty = [result for result in results if not result.rules]
    assert len(empty) >= 0.95 * len(results)
    causes = ("No rule stands out from chance", "No rule is credible. The best link looks strong")
    assert all(result.notes[0].startswith(causes) for result in empty)


@pytest.mark.parametrize("then", ["y", None])
@pytest.mark.parametrize("kind", synthetic.PLANTED, ids=lambda kind: kind.__name__)
def test_a_planted_rule_is_found_without_noise_columns(kind, then):
    truth = planted(kind)
    rules = mined(truth.frame, then).rules
    assert truth.overlap(from_frame(truth.frame), [rule.key for rule in rules]) >= 0.9
    # One table in twenty may have a rule on noise, but not a clear one.
    assert not any(synthetic.holds_noise(r.key) and r.evidence.p_value < 0.01 for r in rules)
    assert {rule.evidence.verdict for rule in rules} == {"supported"}


def test_fragments_and_mirror_images_are_folded():
    rules = mined(planted().frame).rules
    assert len(rules) <= 3
    assert rules[0].consequent == ((Item("y", "yes"),),)
    assert rules[0].folded


def test_an_idle_bound_is_open_and_the_others_are_short():
    rng = np.random.default_rng(SEED)
    x = rng.random(400)
    x = x[abs(x - 0.43) > 0.004]
    rules = mined(pd.DataFrame({"x": x, "y": np.where(x > 0.43, "yes", "no")}), "y").rules
    (rule,) = rules
    assert (rule.antecedent, rule.trend) == (((Interval("x", None, 0.43),),), None)


def test_skew_and_outliers_change_no_more_than_the_rounding():
    frame = planted().frame
    bent = frame.assign(a=np.exp(frame["a"] / 5), b=frame["b"].replace(frame["b"].max(), 1e12))
    plain, other = (
        [rule_rows(from_frame(f), *rule.key).antecedent for rule in mined(f, "y").rules]
        for f in (frame, bent)
    )
    assert plain
    assert len(plain) == len(other)
    assert all(np.mean(one != two) < 0.01 for one, two in zip(plain, other, strict=True))


def test_constants_and_free_text_are_left_out_and_a_row_number_is_marked_and_last():
    frame = planted(synthetic.sorted_by_class).frame
    result = mined(frame.assign(number=frame.index + 1, same=3.5, name="no " + frame["a"].map(str)))
    used = [{c.column for c in rule.conditions} for rule in result.rules]
    marked = [rule.evidence.guess == "numbering" for rule in result.rules]
    assert used[0] == {"a", "b", "y"}
    assert marked == ["number" in columns for columns in used] == sorted(marked)
    left_out = " ".join(note for note in result.notes if note.startswith("Left out ("))
    assert all(name in left_out for name in ("same", "name"))


def test_rules_that_were_set_aside_can_be_shown_and_are_counted():
    result = mined(synthetic.random_walks(np.random.default_rng(SEED)).iloc[:, :2])
    assert result.set_aside
    assert all(rule.evidence.verdict != "supported" for rule in result.set_aside)
    assert any(note.startswith(f"Set aside {len(result.set_aside)} ") for note in result.notes)


def test_two_bands_are_joined_where_an_or_is_allowed():
    rng = np.random.default_rng(SEED)
    x = rng.integers(0, 100, 2000)
    inside = ((x >= 10) & (x <= 29)) | ((x >= 60) & (x <= 79))
    rules = mined(pd.DataFrame({"x": x, "y": np.where(inside, "yes", "no")}), "y", or_left=3).rules
    (side,) = (rule.antecedent for rule in rules if rule.consequent == ((Item("y", "yes"),),))
    assert set(side) == {(Interval("x", 10, 29),), (Interval("x", 60, 79),)}


def test_more_effort_is_more_work_and_finds_the_same_planted_rule():
    truth, work = planted(synthetic.three_conditions), []
    for effort in ("quick", "normal", "thorough"):
        result = mined(truth.frame, "y", parameters={"effort": effort})
        assert truth.overlap(from_frame(truth.frame), [rule.key for rule in result.rules]) >= 0.9
        work.append(result.evaluations)
    assert work[0] < work[1] < work[2]


def test_bounds_found_on_a_sample_are_fitted_to_the_whole_table():
    truth = synthetic.two_conditions(np.random.default_rng(SEED), rows=120_000, noise=2)
    rules = mined(truth.frame, "y").rules
    assert truth.overlap(from_frame(truth.frame), [rule.key for rule in rules]) >= 0.998


def test_rules_appear_while_it_runs_and_stop_keeps_them(monkeypatch):
    monkeypatch.setattr("narm_core.mining._REPORT_SECONDS", 0)
    job = prepare(from_frame(planted().frame), Scheme(), Settings(), threads=1)
    shares = []

    def stop_at_the_first_rule(progress):
        if progress.rules and not shares:
            shares.append(progress.done)
            job.stop.request()

    result = finish(mine_steps(job), stop_at_the_first_rule)
    assert shares[0] < 0.9
    assert result.stopped
    assert result.rules


@pytest.mark.parametrize("then", ["class", None])
def test_each_iris_species_gets_a_rule(then):
    thens = {rule.consequent for rule in shared_rules("papers/iris", then)}
    assert sum(columns_of(side) == ("class",) for side in thens) == 3


def test_basketball_links_height_and_assists():
    links = [{c.column for c in rule.conditions} for rule in shared_rules("papers/basketball")]
    assert {"height", "assists_per_minute"} in links


def test_the_women_and_the_upper_classes_survive():
    first, second, *_ = shared_rules("real/titanic", "survived")
    assert [side_text(rule.antecedent) for rule in (first, second)] == [
        "sex = female",
        "pclass ≤ 2",
    ]
    assert (first.counts.both, first.counts.antecedent) == (233, 314)


def test_abalones_weights_do_not_crowd_out_its_rings():
    thens = [columns_of(rule.consequent) for rule in shared_rules("papers/abalone")[:5]]
    assert ("Rings",) in thens


def shops() -> pd.DataFrame:
    """40 shops over 20 years. Sales follow the size, and each shop has a level of its own."""
    rng = np.random.default_rng(SEED)
    shop, year = np.divmod(np.arange(800), 20)
    size = rng.normal(size=40)[shop] + rng.normal(0, 0.3, (40, 20)).cumsum(axis=1).ravel()
    sales = size + rng.normal(size=40)[shop] + rng.normal(0, 0.3, 800)
    names = np.array([a + b for a in "BDFHK" for b in "aeiouyæø"])
    return pd.DataFrame({"shop": names[shop], "year": 2000 + year, "size": size, "sales": sales})


def test_in_a_panel_the_units_are_named_only_for_what_other_columns_leave():
    used = [columns_of(rule.antecedent) for rule in mined(shops(), "sales").rules]
    assert used[0] == ("size",)
    assert 1 <= sum("shop" in columns for columns in used) <= 3


def test_rules_that_tell_which_unit_a_row_is_about_come_last():
    tells = [columns_of(rule.consequent) == ("shop",) for rule in mined(shops()).rules]
    assert tells == sorted(tells)
    assert not tells[0]


def test_a_slope_is_one_gradual_rule_however_long_the_table():
    rng = np.random.default_rng(SEED)
    x = rng.exponential(20, 20_000).round()
    rules = mined(pd.DataFrame({"x": x, "y": x + rng.normal(0, 4, len(x))}), "y").rules
    (rule,) = rules
    assert rule.trend.rises
    assert None in rule.antecedent[0][0].bounds


@pytest.mark.parametrize("then", ["y", "dose", None])
def test_single_precision_leaves_no_stray_digits_in_a_bound(then):
    rng = np.random.default_rng(SEED)
    dose = rng.choice(np.float32([0.1, 0.7, 1.3, 2.49, 3.3]), 900).astype(float)
    rules = mined(pd.DataFrame({"dose": dose, "y": dose + rng.normal(size=900)}), then).rules
    bounds = {end for r in rules for c in conditions_of(sum(r.key, ())) for end in c.bounds}
    assert bounds
    assert all(end is None or end == round(end, 4) for end in bounds)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [(synthetic.rare_class, 0), (synthetic.rare_class, 28), (synthetic.middle_conclusion, 9)],
)
def test_a_bound_stays_at_an_edge_beyond_which_there_is_next_to_nothing(kind, seed):
    truth = kind(np.random.default_rng(seed))
    first = mined(truth.frame, "y").rules[0]
    assert truth.overlap(from_frame(truth.frame), [first.key]) >= 0.9
