"""One declaration serves the command line, Python, the copied command and renaming."""

import json
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from msgspec import Struct

import narm_core
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.conditions import Interval
from narm_core.declaring import (
    Option,
    arguments,
    columns_named,
    conditions_named,
    declared,
    filled,
    renamed,
)
from narm_core.errors import InputError
from narm_core.export.command import command_arguments
from narm_core.invocation import MINING_OPTIONS, invocation
from narm_core.project.profile import Profile, write_profile
from narm_core.rules.text import rule_text
from narm_core.settings import Settings
from narm_core.templates.scheme import Question, Scheme
from narm_desktop.cli import _parser

KEYWORDS = [each.keyword for kind in MINING_OPTIONS for each in declared(kind)]


@pytest.fixture
def frame():
    random = np.random.RandomState(0)
    age = random.randint(20, 80, 400)
    return pd.DataFrame(
        {
            "age": age,
            "twin": age + random.normal(0, 9, 400),
            "town": random.choice(["Ulm", "Kiel", "Bonn"], 400),
            "ill": np.where(random.random(400) < np.where(age > 60, 0.9, 0.1), "yes", "no"),
        }
    )


def test_python_has_every_option_of_the_command_line_and_no_keyword_stands_twice():
    typed = set(vars(_parser().parse_args(["mine", "x.csv"])))
    assert typed - set(KEYWORDS) == {"run", "data", "output", "format"}
    parameters = {p.name for algorithm in ALGORITHMS.values() for p in algorithm.parameters}
    assert len({*KEYWORDS, *parameters}) == len(KEYWORDS) + len(parameters)


def test_keywords_and_their_copied_command_ask_the_same(frame, tmp_path):
    frame.to_csv(path := tmp_path / "t.csv", sep=";", decimal=",", index=False)
    towns = pd.DataFrame({"name": ["Ulm", "Kiel", "Bonn"], "land": ["S", "N", "W"], "x": [1, 2, 3]})
    towns.to_csv(other := tmp_path / "towns.csv", sep="|", index=False)
    rules = narm_core.mine(
        path,
        separator="semicolon",
        decimal="comma",
        skip_row=[3, 4],
        by={"town": "name"},
        take="land",
        look_up=other,
        look_up_with={"separator": "pipe"},
        compute={"north": '[land] = "N"'},
        leave_out=["twin", "town"],
        recode={"ill": {"yes": "sick"}},
        filter={"land": ["S", "N"], "age": "25.."},
        rename={"age": "years"},
        independent=True,
        then="ill=sick",
        adjust="land",
        max_left=2,
        seed=np.int64(3),
        min_support=0.05,
        output=tmp_path / "rules.json",
    )
    run = rules.run
    assert list(run.dataset.table.by_name) == ["years", "ill", "land", "north"]
    assert rule_text(rules[0]).startswith("years ≥ 6")
    assert len(json.loads((tmp_path / "rules.json").read_bytes())["rules"]) == len(rules)
    typed = _parser().parse_args(command_arguments(run))
    again = invocation(typed.data, vars(typed), print)
    assert (again.dataset.options, again.dataset.edits) == (run.dataset.options, run.dataset.edits)
    assert (again.scheme, again.job().settings) == (run.scheme, run.result.settings)


def test_frames_take_the_options_on_cells_and_several_look_ups(frame):
    lands = pd.DataFrame({"town": ["Ulm", "Kiel"], "land": ["S", "N"]})
    seas = pd.DataFrame({"part": ["S", "N"], "sea": ["far", "near"]})
    look_ups = [lands, {"look_up": seas, "by": "land=part"}]
    table = narm_core.mine(frame, then="ill", missing="Bonn", look_up=look_ups).run.dataset.table
    assert table.column("sea").missing == table.column("town").missing > 0


def test_an_option_changes_only_its_own_part_of_a_profile(frame, tmp_path):
    scheme = Scheme(question=Question(adjust=("town",)), max_left=1)
    write_profile(path := tmp_path / "p.narm-profile", Profile(scheme, Settings(seed=5)))
    run = narm_core.mine(frame, profile=path, then="twin", toward="high").run
    assert run.scheme.question == Question(adjust=("town",), toward="high")
    assert (run.scheme.max_left, run.result.settings.seed) == (1, 5)


def test_the_list_can_be_sorted_widened_and_narrowed(frame):
    plain, whole = narm_core.mine(frame), narm_core.mine(frame, all=True, sort="support")
    assert len(whole) == len(plain) + len(plain.set_aside)
    assert [rule.counts.both for rule in whole] == sorted(r.counts.both for r in whole)[::-1]
    assert "cover" in narm_core.mine(frame, then="ill=yes", smallest_set=True).notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"leave": "age"}, 'mean "leave_out"'),
        ({"sheet": 2}, "file's path"),
        ({"seed": 1.5}, "whole number"),
        ({"min_support": "much"}, "takes a number"),
        ({"min_support": 5}, "fraction from 0 to 1"),
        ({"toward": "up"}, "high, low"),
        ({"independent": "no"}, "True or False"),
        ({"unit": ["age", "town"]}, "one value"),
        ({"by": "town"}, "belongs with look_up"),
        ({"sort": "lfit"}, 'mean "lift"'),
    ],
)
def test_a_bad_keyword_is_named(frame, options, message):
    with pytest.raises(InputError, match=message):
        narm_core.mine(frame, **options)


class Asked(Struct, frozen=True):
    weight: Annotated[str | None, Option("COLUMN", "")] = None
    title: Annotated[str, Option("NAME", "")] = ""
    planned: Annotated[
        tuple[tuple[Interval, ...], ...],
        Option(
            "IF",
            "",
            parse=lambda low, text: (Interval(text, low, None),),
            spell=lambda _, conditions: conditions[0].column,
        ),
    ] = ()


def test_a_new_option_is_followed_by_its_declaration_alone():
    asked = filled(Asked(), {"weight": "w", "title": "w", "planned": ["w", "x"]}, 1.0)
    moved = renamed(asked, {"w": "v"})
    assert columns_named(moved) == ("v",)
    assert conditions_named(moved) == (Interval("v", 1.0, None), Interval("x", 1.0, None))
    assert list(arguments(moved)) == [
        ("--weight", "v"),
        ("--title", "w"),
        ("--planned", "v"),
        ("--planned", "x"),
    ]
