import numpy as np
import pytest

from narm_core.table.levels import levels_of
from narm_core.table.parsing.numerals import Numerals, mark_shown_by


@pytest.mark.parametrize("last", [3, -7, 2.5, 1e6, 1e150])
@pytest.mark.parametrize("first", [0, -20, 2.0**53])
def test_levels_are_those_of_a_sort(first, last, rng):
    values = np.append(first + rng.integers(0, 40, 300) * 2.0, first + last)
    for found, wanted in zip(
        levels_of(values), np.unique(values, False, True, True)[1:], strict=True
    ):
        assert found.tolist() == wanted.tolist()


@pytest.mark.parametrize("words", ["1 22", "1.234 5", "1.234 0.234", "1,234 2,5", "1.234 ... NA"])
def test_the_first_proof_of_a_decimal_mark_agrees_with_all_the_words(words):
    assert mark_shown_by(words.split()) == Numerals(words.split()).shown_mark
