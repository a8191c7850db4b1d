import json

import pytest

from narm_core.export.command import command_arguments
from narm_core.export.document import read_rules
from narm_core.mining import mine_table
from narm_core.reading.opening import open_dataset
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.templates.items import scheme_from_items
from tests.every_kind import messy_text

FIXED = ["town!=Ulm", "town!=Kiel", "weekday of at=Fri..Mon", "level is known"]


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "messy.csv").write_text(messy_text(), encoding="utf-8")
    return path


def test_fixed_conditions_are_repeated_by_the_command_and_applied_from_json(narm, data, tmp_path):
    dataset, saved = open_dataset(data), tmp_path / "rules.json"
    scheme = scheme_from_items(dataset.table, [*FIXED, "dose_µg"], ["health is missing"], FIXED)
    settings = Settings("gar", min_support=0.0, min_confidence=0.0, budget=2_000)
    result = mine_table(dataset.table, scheme, settings)
    assert narm(*command_arguments(Run(dataset, scheme, result)), "--output", saved).status == 0
    assert [rule.key for rule in read_rules(saved)] == [rule.key for rule in result.rules]
    first = json.loads(narm("apply", saved, data, "--format", "json").out)["rules"][0]
    assert first["counts"] == first["before"]["counts"]
    assert first["then"] == [[{"column": "health", "missing": True}]]
    assert {"column": "at", "part": "weekday", "values": [1, 5, 6, 7]} in first["if"][0]
    assert "town is not in {Kiel, Ulm}" in first["text"]
    assert "not counted" in narm("apply", saved, data).out


def test_a_value_and_a_fixed_condition_of_one_column_are_refused(narm, data):
    done = narm("mine", data, "--if", "town=Ulm", "--then", "town is missing")
    assert (done.status, "one fixed condition" in done.err) == (2, True)


def test_the_smallest_set_of_a_published_algorithm(narm):
    mine = ("mine", "sample:iris", "--algorithm", "vmo", "--then", "species", "--format", "json")
    done = narm(*mine, "--smallest-set", "species=setosa", "--cover", "1")
    (rule,) = json.loads(done.out)["rules"]
    assert rule["counts"]["both"] == 50
    assert "100% of the 50 rows with species = setosa are covered by 1 rule" in done.err
    assert "species=VALUE" in narm(*mine, "--smallest-set", "species").err
