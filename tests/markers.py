"""Work on a table in which every cell that must not leave holds a marker, and a search for them."""

import re
from io import BytesIO
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd

import narm_core

NUMBERS = {"PAY": 7_654_000, "SERIAL": 8_765_000, "OUTLIER": 6_543_000}
"""A numeric marker is one of these, plus less than 1,000."""
_PATIENTS, _VISITS = 100, 4
_QUESTIONS = (
    {},
    {"adjust": "grade"},
    {"compare": "floor"},
    {"follow_up": "days", "then": "ill=yes"},
    {"weight": "days"},
    {"exposure": "days", "then": "falls"},
    {"planned": "age>=60"},
)


def planted(seed, folder):
    """The rules of a random recipe and question.

    The hidden columns follow the outcome closely, so that any figure would like to name them.
    """
    random = np.random.default_rng(seed)

    def maybe():
        return bool(random.integers(2))

    patient, rows = np.repeat(np.arange(_PATIENTS), _VISITS), _PATIENTS * _VISITS
    age, doctor = random.integers(20, 80, rows), random.integers(3, size=rows)
    is_hidden = patient % 10 == 0
    is_ill = age + 25 * (doctor == 0) + random.normal(0, 5, rows) > 58
    ward = np.where(is_hidden, "MARKFILTERED", random.choice(["east", "west"], rows))
    pulse = random.normal(70, 9, rows).round(1).astype(object)
    pulse[5] = "MARKSTRAY"
    frame = pd.DataFrame(
        {
            "patient": [f"MARKUNIT{number:03}" for number in patient],
            "serial": NUMBERS["SERIAL"] + random.permutation(rows),
            "remark": [f"MARKTEXT {random.bytes(9).hex()} said so" for _ in range(rows)],
            "pay": NUMBERS["PAY"] + age * 3 + random.integers(9, size=rows),
            "faith": np.where(is_ill ^ (random.random(rows) < 0.05), "MARKLEFTa", "MARKLEFTb"),
            "club": np.where(age + random.normal(0, 2, rows) > 50, "MARKUNMINEDa", "MARKUNMINEDb"),
            "age": np.where(is_hidden, NUMBERS["OUTLIER"] + age, age),
            "pulse": pulse,
            "doctor": [f"MARKRECODED{'abc'[number]}" for number in doctor],
            "nurse": random.choice(["MARKUNUSEDa", "MARKUNUSEDb", "MARKBLANKED"], rows),
            "grade": np.where(is_hidden, "MARKLEVEL", random.choice(["low", "top"], rows)),
            "ward": ward,
            "days": random.integers(1, 90, rows),
            "falls": random.poisson(1 + 2 * is_ill),
            "ill": np.where(is_ill, "yes", "no"),
        }
    )
    wards = pd.DataFrame(
        {
            "ward": ["east", "west", "MARKFILTERED", "MARKLOOKEDROW"],
            "floor": ["upper", "lower", "MARKLOOKEDCELL", "MARKLOOKEDCELL"],
            "head": ["MARKLOOKEDa", "MARKLOOKEDb"] * 2,
            "phone": ["MARKLOOKEDc", "MARKLOOKEDd"] * 2,
        }
    )
    (home := folder / "MARKFOLDER").mkdir()
    files = [home / "visits.csv", home / "more.csv"][: 1 + maybe()]
    for file, part in zip(files, np.array_split(np.arange(rows), len(files)), strict=True):
        frame.iloc[part].to_csv(file, index=False)
    wards.to_csv(home / "wards.csv", index=False)

    leave_out = ["pay", "faith", "head", *["patient"] * maybe(), *["serial", "remark"] * maybe()]
    kept = [
        {"ward": ["east", "west"]},
        {"age": "..200"},
        {"patient": set(frame.patient[~is_hidden])},
    ]
    filters = kept[random.integers(3)] | ({"pay": f"{NUMBERS['PAY'] + 70}.."} if maybe() else {})
    formulas = {
        "devout": '[faith] = "MARKLEFTa"',
        "chosen": f"[serial] < {NUMBERS['SERIAL'] + 200}",
        "away": '[ward] = "MARKFILTERED" or [pulse] > 70',
    }
    options = {
        "leave_out": leave_out,
        "filter": filters,
        "recode": {
            "doctor": {f"MARKRECODED{letter}": f"D{n}" for n, letter in enumerate("abc", 1)},
            "nurse": {"MARKUNUSEDa": "N1", "MARKUNUSEDb": "N2"},
            **({"faith": {"MARKLEFTb": "MARKLEFTc"}} if maybe() else {}),
        },
        "missing_in": {"nurse": "MARKBLANKED"},
        "order": {"grade": ["low", "top", "MARKLEVEL"]} if maybe() else None,
        "look_up": home / "wards.csv",
        "take": ["floor", "head"],
        "compute": {name: formula for name, formula in formulas.items() if maybe()},
        "rename": {"doctor": "physician"} if maybe() else {},
        "unit": "patient",
        "then": ["ill=yes", "pulse", "ill"][random.integers(3)] if seed % 4 else "ill=yes",
    }
    asked = _QUESTIONS[seed % len(_QUESTIONS)]
    mined = {"age", "ward", "grade", "floor", options["rename"].get("doctor", "doctor")}
    mined |= {"serial", "remark", "patient"} - set(leave_out)
    return narm_core.mine(files, if_=sorted(mined - {*asked.values()}), jobs=1, **options | asked)


def markers_in(content):
    """The kinds of marker in a file's bytes, or in any file packed within it."""
    if is_zipfile(BytesIO(content)):
        with ZipFile(BytesIO(content)) as archive:
            return set().union(*(markers_in(archive.read(name)) for name in archive.namelist()))
    text = content.decode("latin-1")
    found = set(re.findall(r"MARK([A-Z]+)", text))
    numbers = [np.array(re.findall(r"(?<![\d.])\d{7}(?!\d)", text), float)]
    numbers.append(
        np.array([n.replace(",", "") for n in re.findall(r"\d,\d{3},\d{3}", text)], float)
    )
    for offset in range(min(8, len(content))):
        count = (len(content) - offset) // 8
        numbers += [np.frombuffer(content, order + "f8", count, offset) for order in "<>"]
    with np.errstate(invalid="ignore"):
        every = np.concatenate(numbers)
        whole = every[every == np.round(every)]
    return found | {
        kind for kind, n in NUMBERS.items() if ((whole >= n) & (whole < n + 1000)).any()
    }
