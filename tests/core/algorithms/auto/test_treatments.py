"""The groups where a treatment works, and their order."""

import numpy as np
import pytest

from benchmarks import questions
from tests.core.algorithms.auto.helpers import (
    ifs,
    mine,
    texts,
)


@pytest.mark.parametrize("effect", [1, -1])
def test_the_group_where_a_treatment_works_leads_its_mirror_image(rng, effect):
    for _ in range(4):
        a, arm = rng.random((2, 1000)) < 0.5
        rules = mine(
            {"a": a, "arm": arm, "y": effect * (a & arm) + rng.normal(size=1000)},
            then="y",
            compare="arm",
        )
        assert texts(rules) == ["a = yes"]


def test_a_second_group_where_a_treatment_works_is_found(rng):
    size, arm, b = rng.normal(size=3000), rng.random(3000) < 0.5, rng.random(3000) < 0.3
    like = {f"m{n}": size + rng.normal(0, 0.3, 3000) for n in range(8)}
    y = arm * (3 * (size > 0) + b) + rng.normal(size=3000)
    assert "b = yes" in texts(
        mine({"size": size, "b": b, "arm": arm, "y": y} | like, then="y", compare="arm")
    )


def test_a_treatment_that_works_in_either_of_two_groups_has_both_named(rng):
    a, b, arm = rng.random((3, 3000)) < 0.5
    rules = mine(
        {"a": a, "b": b, "arm": arm, "y": (arm & (a | b)) + rng.normal(size=3000)},
        then="y",
        compare="arm",
    )
    assert set.union(*ifs(rules)) == {"a", "b"}


@pytest.mark.parametrize("seed", [113, 128])
def test_the_whole_group_leads_though_half_of_it_has_the_smaller_corrected_p_value(seed):
    case, group = questions.planted(np.random.default_rng(seed), 2000, is_rate=True)
    assert questions.overlap(case, group) >= 0.8
