"""Whether Auto's verdicts are right, at its default settings. All of it is seeded."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

import narm_core
from benchmarks import dependent, known_answers, synthetic
from benchmarks.support import Row
from narm_core.reading.frames import from_frame
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import columns_of

TABLES_OF_A_KIND = 14
COINS_FOR_A_TABLE = 4
UNITS = {
    "survival/pbcseq": "id",
    "gapminder/gapminder": "country",
    "datasets/ChickWeight": "Chick",
    "AER/Fatalities": "state",
    "plm/Males": "nr",
    "geepack/dietox": "Pig",
    "MASS/epil": "subject",
    "nlme/MathAchieve": "School",
    "mlmRev/Exam": "school",
    "lme4/sleepstudy": "Subject",
}


def _null_tables() -> Iterator[tuple[str, list[bool], list[bool]]]:
    """For each kind, the tables that give a rule with no template and for the last column."""
    for kind in (*synthetic.NOISE, *dependent.NOISE):
        frames = [kind(np.random.default_rng(seed)) for seed in range(TABLES_OF_A_KIND)]
        yield (
            kind.__name__.replace("_", " "),
            [bool(narm_core.mine(frame)) for frame in frames],
            [bool(narm_core.mine(frame, then=frame.columns[-1])) for frame in frames],
        )
    rng, fooled = np.random.default_rng(0), []
    for name, unit in UNITS.items():
        frame = known_answers.public(name)
        units = pd.factorize(frame[unit])[0]
        for _ in range(COINS_FOR_A_TABLE):
            coins = rng.choice(["heads", "tails"], units.max() + 1)
            fooled.append(bool(narm_core.mine(frame.assign(coin=coins[units]), then="coin")))
    yield "real tables, with a coin for each unit", [], fooled


def _noise() -> Iterator[Row]:
    kinds = list(_null_tables())
    for place, question in ((1, "no template"), (2, "one column explained")):
        tried = [(kind[0], kind[place]) for kind in kinds if kind[place]]
        fooled = [outcome for _, outcomes in tried for outcome in outcomes]
        name, worst = max(tried, key=lambda kind: np.mean(kind[1]))
        yield Row(
            f"Null tables that give a supported rule, {question}",
            "5%; 15% of any kind",
            f"{sum(fooled)} of {len(fooled)}; at worst {sum(worst)} of {len(worst)} ({name})",
            np.mean(fooled) <= 0.05 and np.mean(worst) <= 0.15,
        )


def _half_a_deviation(tables: int = 100) -> Row:
    found = 0
    for seed in range(tables):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.random((600, 6)), columns=list("abcdef"))
        frame["y"] = rng.normal(size=600) + 0.5 * (frame["a"] > 0.63)
        found += any("a" in columns_of(r.antecedent) for r in narm_core.mine(frame, then="y"))
    work = "A shift of half a standard deviation in 37% of 600 rows is found"
    return Row(work, "90%", f"{found} of {tables}", found >= 0.9 * tables)


def _sharp(rng: Generator, x: np.ndarray) -> np.ndarray:
    return rng.random(len(x)) < np.where((x[:, 0] > 0.5) & (abs(x[:, 1]) < 0.8), 0.7, 0.25)


def _gradual(rng: Generator, x: np.ndarray) -> np.ndarray:
    return x[:, :4] @ [1, 0.7, 0.5, 0.3] + rng.logistic(size=len(x)) > 1


def _faint(rng: Generator, x: np.ndarray) -> np.ndarray:
    return 0.3 * x[:, :6].sum(axis=1) + rng.logistic(size=len(x)) > 0


def _numeric(rng: Generator, x: np.ndarray) -> np.ndarray:
    return np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] * x[:, 2] + rng.normal(size=len(x))


def _ranges_hold(outcome: Callable[[Generator, np.ndarray], np.ndarray]) -> Row:
    def drawn(rng: Generator, rows: int) -> pd.DataFrame:
        x = rng.normal(size=(rows, 8))
        return pd.DataFrame(x, columns=list("abcdefgh")).assign(y=outcome(rng, x))

    holds, everyone = [], from_frame(drawn(np.random.default_rng(1000), 300_000))
    for seed in range(30):
        for rule in narm_core.mine(drawn(np.random.default_rng(seed), 400 << seed % 3), then="y"):
            truth, said = count_rule(everyone, *rule.key), rule.evidence
            holds.append(
                said.confidence_low <= truth.both / truth.antecedent <= said.confidence_high
            )
    return Row(
        f"Ranges that hold the true confidence, {outcome.__name__[1:]} links",
        "90%",
        f"{np.mean(holds):.0%} of {len(holds)}",
        np.mean(holds) >= 0.9,
    )


def measure(data: Path) -> Iterator[Row]:
    for case in known_answers.CASES:
        is_right = case(data)
        yield Row(
            case.__name__.replace("_", " "), "right", "right" if is_right else "wrong", is_right
        )
    yield _half_a_deviation()
    yield from map(_ranges_hold, (_sharp, _gradual, _faint, _numeric))
    yield from _noise()
