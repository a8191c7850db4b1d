"""Tables on which it is known what a verdict should say. Each case gives whether Auto says it."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

import narm_core
from benchmarks import dependent
from benchmarks.public import public
from narm_core.conditions import Item
from narm_core.inference.replication import judged_as_typed, retested
from narm_core.reading.frames import from_frame, to_frame
from narm_core.reading.opening import open_dataset
from narm_core.reading.samples import open_sample
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Counts, Rule, columns_of, conditions_of
from narm_core.templates.scheme import Scheme

Case = Callable[[Path], bool]


def _uses(rules: Iterable[Rule], column: str) -> bool:
    return any(column in columns_of(rule.antecedent) for rule in rules)


def _typed(frame: pd.DataFrame, condition: Item, conclusion: Item) -> Rule:
    rule = Rule(((condition,),), ((conclusion,),), Counts(0, 0, 0, 0, 0))
    return judged_as_typed([rule], from_frame(frame), Scheme())[0]


def trial_arm_of_patients_with_many_visits(_: Path) -> bool:
    frame = public("survival/pbcseq")
    frame["visit"] = frame.groupby("id").cumcount()
    coins = np.random.default_rng(0).choice(["heads", "tails"], frame["id"].max() + 1)
    tossed = frame.assign(trt=coins[frame["id"]])
    return not any(
        narm_core.mine(table.sort_values(order, kind="stable"), then="trt")
        for table in (frame, tossed)
        for order in ("id", "visit", "day")
    )


def patients_listed_visit_by_visit(_: Path) -> bool:
    rng = np.random.default_rng(0)
    values = np.tile(rng.normal(size=(120, 6)), (8, 1)) + rng.normal(0, 0.3, (960, 6))
    frame = pd.DataFrame(values, columns=list("abcdef")).assign(id=np.tile(np.arange(120), 8))
    return not narm_core.mine(frame)


def walks_with_a_date_in_any_order(_: Path) -> bool:
    frame = pd.DataFrame(dependent.walks(np.random.default_rng(0), 1000, 5), columns=list("abcde"))
    frame["date"] = pd.date_range("2020", periods=1000)
    orders = frame.sample(frac=1, random_state=0), frame.sort_values("b")
    return not any(narm_core.mine(table, then="a") for table in orders)


def noisy_walks_beside_a_clock_of_any_name(_: Path) -> bool:
    fooled = {"time": 0, "Zeit": 0}
    for seed in range(30):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(dependent.noisy_walks(rng, 500, 4), columns=list("abcd"))
        clock = rng.exponential(size=500).cumsum()
        for name in fooled:
            fooled[name] += bool(narm_core.mine(frame.assign(**{name: clock})))
    return fooled["time"] == fooled["Zeit"] <= 1


def sensors_that_fail_together(_: Path) -> bool:
    return not narm_core.mine(dependent.shared_code(np.random.default_rng(0)))


def orders_of_forty_products(_: Path) -> bool:
    rng = np.random.default_rng(0)
    product = rng.integers(0, 40, 2000)
    category = np.array(["shoes", "books", "toys", "tools"])[product % 4]
    frame = pd.DataFrame(
        {
            "order": np.arange(2000) + 5000,
            "product": [f"item {number}" for number in product],
            "price": rng.uniform(5, 200, 40).round(2)[product],
            "category": category,
            "returned": rng.random(2000) < np.where(category == "shoes", 0.62, 0.21),
        }
    )
    tables = frame, frame.drop(columns="product"), frame.drop(columns=["product", "order"])
    return all(_uses(narm_core.mine(table, then="returned")[:1], "category") for table in tables)


def survey_by_province(_: Path) -> bool:
    rules = narm_core.mine(public("carData/CES11"), then="importance")
    has_quebec = any("QC" in c.text() for rule in rules for c in conditions_of(rule.antecedent))
    return has_quebec and _uses(rules, "gender")


def electricity_demand(_: Path) -> bool:
    frame = public("fpp2/elecdemand")
    frame["at"] = pd.date_range("2014", periods=len(frame), freq="30min")
    return _uses(narm_core.mine(frame, then="Demand"), "Temperature")


def nitrogen_dioxide_by_the_hour(data: Path) -> bool:
    table = open_dataset(data / "real/AirQualityUCI.csv").table
    frame = to_frame(table.select(["Date", "Time", "T", "RH", "AH", "NO2(GT)"]))
    causes = ["Date", "Time", "T", "RH", "AH"]
    return _uses(narm_core.mine(frame, if_=causes, then="NO2(GT)>=200"), "Time")


def short_series_of_batches_and_days(_: Path) -> bool:
    yields = narm_core.mine(public("modeldata/chem_proc_yield"), then="yield")
    ozone = narm_core.mine(public("datasets/airquality"), then="Ozone")
    # One summer is short, so it is enough that the link is shown as uncertain.
    return _uses(yields, "man_proc_32") and _uses((*ozone, *ozone.uncertain), "Temp")


def penguins_by_island(_: Path) -> bool:
    frame = to_frame(open_sample("penguins").table)
    return bool(narm_core.mine(frame, if_="island", then="species"))


def iris_in_six_batches(data: Path) -> bool:
    frame, rng = pd.read_csv(data / "papers/iris.csv"), np.random.default_rng(0)
    orders = (rng.permutation(np.arange(150).reshape(6, 25)).ravel() for _ in range(8))
    found = (narm_core.mine(frame.iloc[order], then="class") for order in orders)
    return all(len({rule.consequent for rule in rules}) == 3 for rules in found)


def low_risk_under_forty(_: Path) -> bool:
    rng = np.random.default_rng(0)
    age = np.append(rng.integers(18, 40, 1658), rng.integers(40, 90, 3597))
    ill = np.append(np.arange(1658) < 8, np.arange(3597) < 247)
    frame = pd.DataFrame({"age": age, "ill": np.where(ill, "yes", "no")})
    return _uses(narm_core.mine(frame.sample(frac=1, random_state=0), then="ill=no"), "age")


def planned_comparison_in_a_trial(_: Path) -> bool:
    frame = public("medicaldata/indo_rct")
    typed = (
        _typed(frame, Item("rx", arm), Item("outcome", outcome)).evidence
        for arm, outcome in (("1_indomethacin", "0_no"), ("0_placebo", "1_yes"))
    )
    return all(found.verdict != "trivial" and found.plain_p_value < 0.005 for found in typed)


def churn_rules_on_three_hundred_new_rows(_: Path) -> bool:
    frame = public("modeldata/mlc_churn").sample(frac=1, random_state=0)
    rules, later = narm_core.mine(frame[:4500], then="churn=yes"), from_frame(frame[4500:4800])
    counts = [count_rule(later, *rule.key) for rule in rules]
    clear = [c.antecedent >= 10 and c.both >= 2 / 3 * c.antecedent for c in counts]
    verdicts = np.array(
        [rule.evidence.verdict for rule in retested(rules, later, rules.run.scheme)]
    )
    return set(verdicts[clear]) == {"held"}


CASES: tuple[Case, ...] = (
    trial_arm_of_patients_with_many_visits,
    patients_listed_visit_by_visit,
    walks_with_a_date_in_any_order,
    noisy_walks_beside_a_clock_of_any_name,
    sensors_that_fail_together,
    orders_of_forty_products,
    survey_by_province,
    electricity_demand,
    nitrogen_dioxide_by_the_hour,
    short_series_of_batches_and_days,
    penguins_by_island,
    iris_in_six_batches,
    low_risk_under_forty,
    planned_comparison_in_a_trial,
    churn_rules_on_three_hundred_new_rows,
)
