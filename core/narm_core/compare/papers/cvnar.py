"""Tables 3 to 8 of Herruzo-Lodeiro et al., SAC 2025."""

from collections.abc import Iterator

from narm_core.compare.comparison import Series
from narm_core.compare.papers.bench import EVERY_COLUMN, Bench, beside, section
from narm_core.compare.plan import Subject
from narm_core.compare.run_scores import mean
from narm_core.settings import ParameterValue, Settings

DATA_SETS = ("basketball", "bolts", "bodyfat", "pollution", "quake")
_FUNCTIONS = {"F1": "cvnar-f1", "F2": "cvnar-f2"}
_MEAN = "mean"

_COLUMNS = {
    "confidence": ("Confidence %", 100, 2),
    "lift": ("Lift", 1, 2),
    "leverage": ("Leverage", 1, 4),
    "accuracy": ("Accuracy %", 100, 2),
    "support": ("Support %", 100, 2),
    "certainty_factor": ("Certainty factor", 1, 2),
    "supported": ("Credible %", 100, 0),
}
"""Each statistic's heading, factor and decimals, in the order of the paper's Table 3."""
_TABLE_3 = {
    ("basketball", "F1"): "100.00 96.00 0.0103 100.00 1.04 1.00",
    ("basketball", "F2"): "100.00 1.01 0.0073 50.41 48.54 1.00",
    ("bolts", "F1"): "100.00 5.00 0.1600 100.00 20.00 1.00",
    ("bolts", "F2"): "100.00 1.13 0.0472 55.00 43.50 1.00",
    ("bodyfat", "F1"): "100.00 173.52 0.0039 99.12 0.39 1.00",
    ("bodyfat", "F2"): "100.00 1.45 0.0115 32.53 5.03 1.00",
    ("pollution", "F1"): "33.33 7.16 0.0061 97.66 0.66 0.33",
    ("pollution", "F2"): "100.00 1.38 0.0375 42.00 18.00 1.00",
    ("quake", "F1"): "100.00 4.06 0.0003 81.67 19.49 0.80",
    ("quake", "F2"): "99.71 1.10 0.0138 23.48 13.82 0.96",
    (_MEAN, "F1"): "86.66 57.14 0.0361 95.69 8.32 0.83",
    (_MEAN, "F2"): "99.94 1.21 0.0235 44.36 25.78 0.99",
}
_TERMS_OF_F2 = ("certainty_factor", "confidence", "support")
_READINGS: dict[str, dict[str, ParameterValue]] = {
    "One strain, by chance": {"strains": 1, "selection": "chance"},
    "One strain, by rank": {"strains": 1},
    "Eight strains, by chance": {"selection": "chance"},
    "Eight strains, by rank (the default)": {},
}
_RIVALS = {
    "genar": "GENAR",
    "earmga": "EARMGA",
    "mopar": "MOPAR",
    "ga-pso": "HGP-QAR / ga-pso",
    "cvnar": "CVNAR, F2",
}
_TABLES_4_TO_8 = {
    "basketball": ("30.82 96.52", "2.70 100.00", "30.76 95.00", "62.37 97.40", "48.54 100.00"),
    "bodyfat": ("41.52 96.52", "4.97 100.00", "22.95 81.00", "65.43 98.90", "5.03 100.00"),
    "quake": ("35.17 64.40", "3.40 100.00", "31.97 89.00", "63.35 99.80", "13.82 99.71"),
    "bolts": ("30.82 96.52", "11.43 100.00", "10.72 88.91", "81.14 89.77", "43.50 100.00"),
    "pollution": ("22.64 99.72", "5.36 99.90", "52.14 23.02", "70.66 96.60", "18.00 100.00"),
}
"""Support and confidence of each rival."""


def sections(bench: Bench) -> Iterator[str]:
    subjects = {name: Subject(bench.open(name), EVERY_COLUMN) for name in DATA_SETS}
    epidemics = {
        (name, function): bench.series(subject, Settings("cvnar", objective=objective))
        for name, subject in subjects.items()
        for function, objective in _FUNCTIONS.items()
    }
    yield _objectives(bench, epidemics)
    yield _readings(bench, subjects)
    for number, name in enumerate(_TABLES_4_TO_8, 4):
        rivals = [
            epidemics[name, "F2"]
            if rival == "cvnar"
            else bench.series(subjects[name], Settings(rival))
            for rival in _RIVALS
        ]
        yield _rivals(bench, number, name, rivals)


def _objectives(bench: Bench, epidemics: dict[tuple[str, str], Series]) -> str:
    rows = []
    for (name, function), published in _TABLE_3.items():
        series = [epidemics[each, function] for each in (DATA_SETS if name == _MEAN else [name])]
        rows.append([f"{name}, {function}", *_cells(series, list(_COLUMNS), published)])
    return section(
        "Table 3: the two objective functions",
        f"The mean of the ten best rules, over {bench.seeds} seeds.",
        ["Data set", *(heading for heading, _, _ in _COLUMNS.values())],
        rows,
    )


def _readings(bench: Bench, subjects: dict[str, Subject]) -> str:
    rows = [["The paper", *(f"{published_f2(name):.3f}" for name in subjects), "not given"]]
    for title, parameters in _READINGS.items():
        settings = Settings("cvnar", parameters=parameters)
        series = [bench.series(subject, settings) for subject in subjects.values()]
        fitness = (sum(entry.spread(term).mean for term in _TERMS_OF_F2) for entry in series)
        rows.append(
            [
                title,
                *(beside(None, value, 3) for value in fitness),
                beside(None, mean([entry.spread("evaluations").mean for entry in series]), 0),
            ]
        )
    return section(
        "Table 3 again: F2 under four readings of the method",
        f"The mean F2 of the ten best rules, over {bench.seeds} seeds.",
        ["Reading", *subjects, "Candidates"],
        rows,
    )


def published_f2(data_set: str) -> float:
    """The paper prints the terms of F2, but not their sum."""
    figures = dict(zip(_COLUMNS, map(float, _TABLE_3[data_set, "F2"].split()), strict=False))
    return sum(figures[term] / _COLUMNS[term][1] for term in _TERMS_OF_F2)


def _rivals(bench: Bench, number: int, name: str, rivals: list[Series]) -> str:
    shown = ["support", "confidence", "lift", "supported"]
    rows = [
        [title, *_cells([series], shown, published)]
        for title, series, published in zip(
            _RIVALS.values(), rivals, _TABLES_4_TO_8[name], strict=True
        )
    ]
    return section(
        f"Table {number}: {name}",
        f"Each algorithm at its own defaults, over {bench.seeds} seeds.",
        ["Algorithm", *(_COLUMNS[statistic][0] for statistic in shown)],
        rows,
    )


def _cells(series: list[Series], statistics: list[str], published: str) -> list[str]:
    """The paper has figures for the first few statistics only."""
    figures = dict(zip(statistics, published.split(), strict=False))
    cells = []
    for name in statistics:
        _, factor, decimals = _COLUMNS[name]
        ours = mean([entry.spread(name).mean for entry in series]) * factor
        cells.append(beside(figures.get(name), ours, decimals))
    return cells
