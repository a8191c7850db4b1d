"""Every kind of outcome, under every design, with searched, own, planned and retested rules."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.api import Rules
from narm_core.conditions import Interval, Item
from narm_core.inference.replication import judged_as_typed
from narm_core.inference.wording import explanation
from narm_core.outcomes.kinds import KINDS
from narm_core.project.renaming import renamed_run
from narm_core.rules.rule import Rule, columns_of
from narm_core.summary import wording
from narm_core.summary.answer import answer_to
from narm_core.table.recipe.editing import with_name

HALF = 400
STRONG = 1.5
GROUP = Item("Qgroup", "in")


def rate(link, nuisance, draw):
    return {"Qy": np.where(draw("logistic") < 1.5 * (link + nuisance) - 1.5, "yes", "no")}, {
        "then": "Qy=yes"
    }


def classes(link, nuisance, draw):
    others = np.where(draw("normal") > 0, "a", "b")
    return {"Qy": np.where(draw("logistic") < 1.5 * (link + nuisance) - 1.5, "yes", others)}, {
        "then": "Qy"
    }


def mean(link, nuisance, draw):
    return {"Qy": link + nuisance + draw("normal")}, {"then": "Qy", "toward": "high"}


def count(link, nuisance, draw):
    years = 0.5 + 3 * draw("uniform")
    claims = np.floor(years * np.exp(link + nuisance) * draw("exponential") + draw("uniform"))
    return {"Qy": claims, "Qyears": years}, {"then": "Qy", "exposure": "Qyears"}


def time_to_event(link, nuisance, draw):
    time, watched = draw("exponential") * np.exp(-link - nuisance), 2 * draw("uniform")
    columns = {"Qy": np.where(time <= watched, "yes", "no"), "Qtime": np.minimum(time, watched)}
    return columns, {"then": "Qy=yes", "follow_up": "Qtime"}


def treatment(link, nuisance, draw):
    treated = draw("uniform") < 0.5
    columns = {
        "Qy": 2 * link * treated + nuisance + draw("normal"),
        "Qarm": np.where(treated, "drug", "none"),
    }
    return columns, {"then": "Qy", "compare": "Qarm=drug"}


MEASURES = {
    rate: "risk_ratio",
    classes: "risk_ratio",
    mean: "mean_difference",
    count: "rate_ratio",
    time_to_event: "hazard_ratio",
    treatment: "mean_difference",
}
"""A further kind of outcome needs only a function above, and a line here."""


def independent(draw):
    return 0, draw("normal"), {}, {"independent": True}


def counted_rows(draw):
    return 0, draw("normal"), {"Qn": 1 + (draw("uniform") < 0.1)}, {"count": "Qn"}


def sampling_weights(draw):
    return 0, draw("normal"), {"Qw": 50 * np.exp(draw("normal") / 2)}, {"weight": "Qw"}


def units(draw):
    unit = np.arange(2 * HALF) % HALF // 10
    return 0.6 * draw("normal")[unit], draw("normal")[unit], {"Qunit": unit}, {"unit": "Qunit"}


def series(draw):
    slow = [np.tile(draw("normal")[:HALF].cumsum(), 2) for _ in range(2)]
    drift, idle = ((walk - walk.mean()) / walk.std() for walk in slow)
    return 0.5 * drift, idle, {"Qday": np.arange(2 * HALF) % HALF}, {"time": "Qday"}


def adjusted(draw):
    age = draw("normal")
    return 0.7 * age, age + draw("normal") / 2, {"Qage": age}, {"adjust": "Qage"}


DESIGNS = independent, counted_rows, sampling_weights, units, series, adjusted
"""Each gives a nuisance in the outcome, an idle column that may seem to go with it, its own
columns, and its options."""


def table(outcome, design, effect, seed, *, twins=False):
    """With `twins`, the group and the other rows share their luck, and differ by `effect` alone."""
    rng, inside = np.random.default_rng(seed), np.arange(2 * HALF) < HALF

    def draw(name):
        values = getattr(rng, name)(size=2 * HALF)
        return np.tile(values[:HALF], 2) if twins else values

    nuisance, idle, own, options = design(draw)
    columns, asked = outcome(effect * inside, nuisance, draw)
    others = {
        "Qgroup": np.where(inside, "in", "out"),
        "Qidle": idle,
        "Qz": rng.normal(size=2 * HALF),
    }
    frame = pd.DataFrame(columns | own | others).sample(frac=1, random_state=0, ignore_index=True)
    return frame, asked | options | {"jobs": 1}


class Case(NamedTuple):
    outcome: object
    design: object
    frame: pd.DataFrame
    asked: dict
    rules: Rules
    rule: Rule
    """The first on the group."""

    def own(self, condition, run=None):
        run = run or self.rules.run
        typed = Rule(((condition,),), self.rule.consequent, self.rule.counts)
        return judged_as_typed([typed], run.dataset.table, run.scheme)[0]

    def planned(self, frame):
        then = {"then": "Qy=yes"} if self.outcome is classes else {}
        return narm_core.mine(frame, planned=["Qidle>=0", "Qgroup=in"], **self.asked | then)


@pytest.fixture(
    scope="module",
    params=[(outcome, design) for outcome in MEASURES for design in DESIGNS],
    ids=lambda pair: "-".join(each.__name__ for each in pair),
)
def case(request):
    frame, asked = table(*request.param, STRONG, 0)
    rules = narm_core.mine(frame, **asked)
    return Case(
        *request.param, frame, asked, rules, next(r for r in rules if GROUP in r.conditions)
    )


def is_clear(rule):
    """One table in twenty may give a supported rule on noise."""
    return rule.verdict == "supported" and rule.evidence.p_value < 0.005


def test_a_search_finds_the_group_and_tells_by_how_much(case, tmp_path):
    rules, effect = case.rules, case.rules.effect(case.rule)
    assert rules[0].antecedent[0][0].column == "Qgroup"
    assert (case.rule.antecedent, case.rule.verdict) == (((GROUP,),), "supported")
    assert not [r for r in rules if is_clear(r) and {"Qidle", "Qz"} & {*columns_of(r.antecedent)}]
    size = effect.size(effect.adjusted)
    assert effect.measure.key == MEASURES[case.outcome]
    assert (effect.measure.form == "ratio") < size.low < size.value < size.high < np.inf
    assert "Qgroup" in rules.summary
    assert "nan" not in rules.summary + wording.sentence(effect) + wording.figures_sentence(effect)
    rules.export(tmp_path / "rules.json")
    entry = json.loads((tmp_path / "rules.json").read_text("utf-8"))["rules"][
        rules.index(case.rule)
    ]
    assert entry["intervals"][effect.measure.key]["low"] < entry[effect.measure.key]
    assert ("adjusted" in entry) == (case.design is adjusted and case.outcome is not treatment)


def test_an_own_rule_is_judged_as_if_it_had_been_found(case):
    own, found = case.own(GROUP).evidence, case.rule.evidence
    assert own.verdict == "supported"
    assert np.log(own.p_value) == pytest.approx(np.log(found.p_value), rel=0.05)
    assert own.plain_p_value < 1e-3
    assert not is_clear(case.own(Interval("Qidle", 0.0, None)))


def test_planned_rules_are_all_listed_in_order_with_plain_intervals(case):
    idle, group = rules = case.planned(case.frame)
    assert (idle.is_planned, group.is_planned, group.verdict) == (True, True, "supported")
    assert idle.verdict in ("chance", "supported")
    assert not is_clear(idle)
    planned, found = rules.effect(group).size(), case.rules.effect(case.rule).size()
    assert planned.value == pytest.approx(found.value)
    assert planned.low >= found.low - 1e-9


def test_a_rule_holds_on_other_data_only_where_its_link_does(case):
    rules = Rules(case.rules.run, [case.rule])
    alike, unrelated = (table(case.outcome, case.design, e, 1)[0] for e in (1.2 * STRONG, 0))
    assert list(rules.apply(alike).verdict) == ["held"]
    # One table in twenty shows a faint link by luck.
    assert rules.apply(unrelated).verdict[0] in ("failed", "weaker")


def test_a_rename_changes_every_word_and_no_figure(case):
    def told(run):
        answer = answer_to(run)
        effects = map(answer.effect, run.result.rules)
        reasons = map(explanation, (*run.result.rules, *run.result.set_aside))
        return "\n".join([*answer.lines(), *map(wording.figures_sentence, effects), *reasons])

    dataset = case.rules.run.dataset
    for name in case.frame:
        dataset = with_name(dataset, name, name.replace("Q", "Ω"))
    assert told(renamed_run(case.rules.run, dataset)) == told(case.rules.run).replace("Q", "Ω")


def test_a_slight_link_is_never_supported(case):
    frame, asked = table(case.outcome, case.design, 0.02, 2, twins=True)
    planned = case.planned(frame)
    # Twins in one unit are a paired design with no noise, in which a planned test sees any shift.
    is_paired = planned.run.dataset.design.unit is not None
    assert planned[1].verdict in (("chance", "supported") if is_paired else ("chance",))
    own = case.own(GROUP, planned.run).evidence
    assert own.verdict == ("chance" if case.outcome is treatment else "trivial")
    assert not [rule for rule in narm_core.mine(frame, **asked) if GROUP in rule.conditions]


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_of_outcome_is_known_to_three_source_files(kind):
    """Its own, the list of kinds, and the question with its option."""
    root = Path(narm_core.__file__).parents[2]
    options = "|".join(filter(None, (kind.option, kind.start_option)))
    mention = re.compile(rf"""[."']({options})\b|\b({options})[:=] ?\S|\b{kind.__name__}[,(.)]""")
    sources = [
        p for folder in ("core", "ui", "narm_desktop") for p in (root / folder).rglob("*.py")
    ]
    naming = {path.name for path in sources if mention.search(path.read_text("utf-8"))}
    assert naming == {f"{kind.__module__.rpartition('.')[2]}.py", "kinds.py", "scheme.py"}
