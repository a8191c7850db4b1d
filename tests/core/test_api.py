import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.errors import InputError


def test_a_missing_code_is_told_and_can_be_restored():
    age = np.random.default_rng(0).integers(20, 80, 400)
    frame = pd.DataFrame({"age": np.where(np.arange(400) < 40, -999, age), "old": age >= 65})
    rules = narm_core.mine(frame, then="old")
    assert "-999" in rules.notes[0] and rules[0].counts.rows == 360
    restored = narm_core.mine(frame, then="old", restore="age")
    assert restored[0].counts.rows == 400 and not any("-999" in note for note in restored.notes)


def test_uncertain_rules_can_be_reached():
    school = np.repeat(np.arange(6), 100)
    frame = pd.DataFrame({"school": school, "rural": school < 3, "small": school < 3})
    frame.loc[::50, "small"] = ~frame["small"]
    rules = narm_core.mine(frame, unit="school")
    assert not rules and set(rules.uncertain.to_frame()["verdict"]) == {"uncertain"}
    assert {rule.key for rule in rules.uncertain} <= {rule.key for rule in rules.set_aside}


@pytest.mark.parametrize("given", [{"age": [1]}, np.eye(3), None])
def test_what_is_no_frame_is_refused_in_words(given):
    with pytest.raises(InputError, match="Give a pandas DataFrame"):
        narm_core.mine(given)
