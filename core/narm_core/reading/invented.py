"""The samples that are generated, as CSV text.

They use numpy's legacy generator, the one whose stream it promises never to change.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

_TOWNS = (
    "Ashby", "Brookfield", "Carlton", "Denholm", "Eastwood", "Fairview", "Glenside", "Highgate",
)  # fmt: skip
_RISKY_TOWNS = ("Brookfield", "Eastwood", "Highgate")
_WINTER = (12, 1, 2)
_PRODUCTS = {
    "apples": (0.22, 2.1), "bananas": (0.6, 1.2), "bread": (0.3, 1.8), "butter": (0.05, 2.4),
    "cereal": (0.1, 2.9), "cheese": (0.16, 3.6), "eggs": (0.18, 2.2), "gin": (0.05, 14.5),
    "juice": (0.14, 1.9), "milk": (0.25, 1.1), "onions": (0.12, 0.9), "pasta": (0.14, 1.3),
    "rice": (0.09, 1.6), "sauce": (0.03, 2.3), "soap": (0.07, 1.5), "tonic": (0.02, 1.4),
}  # fmt: skip
"""The share of the orders that hold it for no other reason, and its price."""
_HABITS = (
    ("bread", "butter", 0.45), ("pasta", "sauce", 0.7), ("gin", "tonic", 0.8),
    ("cereal", "milk", 0.7),
)  # fmt: skip


def _csv(columns: Mapping[str, Any]) -> bytes:
    lines = [list(columns), *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines).encode()


def planted() -> bytes:
    random, rows = np.random.RandomState(7), 2000
    age = np.round(random.triangular(20, 57, 85, rows))
    bmi = np.round(random.triangular(17, 32, 50, rows), 1)
    inside = (age >= 50) & (age <= 64) & (bmi >= 31) & (bmi <= 42)
    diabetes = random.random_sample(rows) < np.where(inside, 0.92, 0.05)
    return _csv(
        {
            "age": age,
            "bmi": bmi,
            "height": np.round(random.normal(170, 9, rows)),
            "pulse": np.round(random.normal(72, 10, rows)),
            "sleep": np.round(random.normal(7, 1, rows), 1),
            "region": np.array(["east", "north", "south", "west"])[
                random.randint(0, 4, rows, np.int32)
            ],
            "diabetes": np.where(diabetes, "yes", "no"),
        }
    )


def clinic() -> bytes:
    """Visits of patients. Age, BMI, town and season raise blood pressure; glasses go with age."""
    random, patients = np.random.RandomState(11), 900
    age = np.round(random.triangular(25, 52, 85, patients)).astype(int)
    bmi = random.triangular(18, 26, 42, patients)
    town = random.choice(_TOWNS, patients)
    glasses = random.random_sample(patients) < np.where(age >= 60, 0.9, 0.15)
    sex = random.choice(("female", "male"), patients)
    blood = random.choice(("O", "A", "B", "AB"), patients, p=(0.42, 0.38, 0.13, 0.07))
    # What makes one patient's visits alike, beyond what the table says of them.
    tendency = random.normal(0, 0.9, patients)

    who = np.repeat(np.arange(patients), random.randint(2, 7, patients, np.int32))
    days = random.randint(0, 730, len(who), np.int32)
    day = np.datetime64("2023-01-01") + days[np.lexsort((days, who))]
    month = day.astype("datetime64[M]").astype(int) % 12 + 1
    bmi_then = np.round(bmi[who] + random.normal(0, 0.4, len(who)), 1)
    log_odds = (
        tendency[who]
        - 3.9
        + 2.6 * (age[who] >= 60)
        + 1.9 * (bmi_then >= 32)
        + 1.3 * np.isin(town[who], _RISKY_TOWNS)
        + 1.2 * np.isin(month, _WINTER)
    )
    return _csv(
        {
            "patient": [f"P{number + 1:03}" for number in who],
            "visit": day,
            "town": town[who],
            "age": age[who],
            "sex": sex[who],
            "blood group": blood[who],
            "reading glasses": np.where(glasses[who], "yes", "no"),
            "bmi": bmi_then,
            "pulse": np.round(random.normal(72, 9, len(who))).astype(int),
            "blood pressure": np.where(random.logistic(size=len(who)) < log_odds, "high", "normal"),
        }
    )


def till() -> bytes:
    """One line for each item sold. Only the habits link items; bananas are merely popular."""
    random, orders = np.random.RandomState(5), 2400
    products = list(_PRODUCTS)
    shares, prices = np.array(list(_PRODUCTS.values())).T
    bought = random.random_sample((orders, len(products))) < shares
    for first, second, chance in _HABITS:
        follows = bought[:, products.index(first)] & (random.random_sample(orders) < chance)
        bought[:, products.index(second)] |= follows
    order, product = np.nonzero(bought[bought.any(axis=1)][:2000])
    return _csv(
        {
            "order": 1001 + order,
            "product": np.array(products)[product],
            "quantity": random.choice((1, 2, 3), len(order), p=(0.7, 0.2, 0.1)),
            "price": prices[product],
        }
    )


def trial() -> bytes:
    """A randomised trial with unequal follow-up. The drug helps most in diabetes."""
    random, rows = np.random.RandomState(4), 2400
    is_treated = random.permutation(rows) < rows // 2
    age = np.round(random.triangular(40, 65, 90, rows)).astype(int)
    has_diabetes = random.random_sample(rows) < 0.35
    smokes = random.random_sample(rows) < 0.25
    frailty = random.normal(0, 1, rows)
    log_hazard = (
        -4.9
        + 0.05 * (age - 65)
        + 0.9 * has_diabetes
        + 0.7 * frailty
        - is_treated * np.where(has_diabetes, 1.2, 0.1)
    )
    stroke, leaving = random.exponential(np.exp(-log_hazard)), random.uniform(12, 60, rows)
    months = np.ceil(np.minimum(stroke, leaving)).astype(int)
    return _csv(
        {
            "arm": np.where(is_treated, "drug", "placebo"),
            "age": age,
            "sex": random.choice(("female", "male"), rows),
            "diabetes": np.where(has_diabetes, "yes", "no"),
            "smoker": np.where(smokes, "yes", "no"),
            "marker": np.round(50 + 10 * frailty).astype(int),
            "months": months,
            "stroke": np.where(stroke < leaving, "yes", "no"),
            "infections": random.poisson(0.03 * months * np.where(smokes, 2, 1)),
        }
    )


def bakery() -> bytes:
    """Loaves come out well in a window of heat and time. The weather cannot be set."""
    random, rows = np.random.RandomState(2), 1500
    oven, minutes = random.randint(180, 251, rows, np.int32), random.randint(20, 51, rows, np.int32)
    humidity = np.round(random.triangular(25, 55, 90, rows)).astype(int)
    log_odds = 4.5 - ((oven - 215) / 11) ** 2 - ((minutes - 34) / 5) ** 2 - (humidity - 55) / 20
    return _csv(
        {
            "oven": oven,
            "minutes": minutes,
            "yeast": random.randint(5, 13, rows, np.int32),
            "humidity": humidity,
            "loaf": np.where(random.logistic(size=rows) < log_odds, "good", "poor"),
        }
    )
