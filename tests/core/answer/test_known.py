import numpy as np
import pandas as pd

from narm_core.answer.known import known_relations, relatives, restates
from narm_core.reading.frames import from_frame


def clinic(rows=600):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 90, rows),
            "kg": random.normal(75, 12, rows).round(1),
            "m": random.normal(1.7, 0.1, rows).round(2),
            "town": random.choice(list("abcdefgh"), rows),
            "food": random.integers(0, 500, rows),
            "rent": random.integers(200, 900, rows),
            "rare": random.integers(1, 60, rows) * (random.random(rows) < 0.2),
        }
    )
    return frame.assign(
        pounds=(frame.kg * 2.2046).round(2),
        band=pd.cut(frame.age, [0, 40, 65, 99], labels=["young", "middle", "old"]).astype(str),
        region=frame.town.map(dict(zip("abcdefgh", "NNNSSSWW", strict=True))),
        spent=frame.food + frame.rent + frame.rare,
        bmi=(frame.kg / frame.m**2).round(1),
        pet=np.where(frame.index % 3, "cat", "dog"),
        walks=np.where(frame.index % 3, np.nan, random.integers(1, 9, rows)),
        close=frame.age + random.normal(0, 2, rows).round(1),
    )


EXPECTED = {
    ("copy", "pounds", ("kg",)),
    ("recode", "band", ("age",)),
    ("recode", "region", ("town",)),
    ("blanks", "pet", ("walks",)),
    ("total", "spent", ("food", "rent", "rare")),
    ("product", "bmi", ("kg", "m")),
}


def unordered(relations):
    return {(kind, frozenset((column, *sources))) for kind, column, sources in relations}


def test_definitions_are_found_and_a_strong_link_is_not_one():
    assert unordered(known_relations(from_frame(clinic()))) == unordered(EXPECTED)


def test_gaps_and_a_few_typing_errors_hide_nothing():
    frame = clinic().astype({"food": float, "spent": float})
    frame.loc[::9, "food"] = np.nan
    frame.loc[[5, 250], "spent"] += 400
    frame.loc[7, "region"] = "N" if frame.region[7] != "N" else "S"
    assert unordered(known_relations(from_frame(frame))) == unordered(EXPECTED)


def test_unrelated_columns_have_none():
    for seed in range(12):
        random, rows = np.random.default_rng(seed), (25, 60, 900)[seed % 3]
        columns = {f"n{n}": random.integers(0, 3**n, rows) for n in range(1, 7)}
        columns |= {f"r{n}": random.random(rows) < 0.02 * n for n in range(1, 7)}
        columns |= {f"c{n}": random.choice(list("abcdefghijkl"[: 2 * n]), rows) for n in (1, 3, 6)}
        assert not known_relations(from_frame(pd.DataFrame(columns)))


def test_parts_of_a_total_may_still_be_linked():
    relations = known_relations(from_frame(clinic()))
    assert relatives(relations, ["food"]) == {"spent"}
    assert restates(relations, ["food", "age"], ["spent"])
    assert restates(relations, ["spent", "rent"], ["food"])
    assert not restates(relations, ["rent"], ["food"])
