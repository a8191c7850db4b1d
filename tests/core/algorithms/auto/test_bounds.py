from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.algorithms.auto.bounds import shortest_date, shortest_number
from narm_core.table.formatting import to_seconds

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("inside", "outside", "bound"),
    [
        (0.43081, 0.4297, 0.43),
        (63.2, 64.1, 64),
        (63.2, 64.0, 63.2),
        (1234.0, 980.0, 1000),
        (-0.37, 0.2, 0),
        (-12.5, -21.0, -20),
        (1.26e-9, 1.1e-9, 1.2e-9),
    ],
)
def test_the_shortest_number_between_two_rows(inside, outside, bound):
    assert shortest_number(inside, outside) == bound


@given(NUMBERS, NUMBERS)
def test_a_shortened_bound_parts_the_same_rows(inside, outside):
    bound = shortest_number(inside, outside)
    assert outside < bound <= inside or inside <= bound < outside or inside == bound == outside


@pytest.mark.parametrize(
    ("inside", "outside", "bound"),
    [
        ("2024-02-10", "2023-11-05", "2024-01-01"),
        ("2024-02-10", "2024-01-20", "2024-02-01"),
        ("2024-02-10", "2024-03-04", "2024-03-01"),
        ("2024-02-10 14:25", "2024-02-10 13:50", "2024-02-10 14:00"),
    ],
)
def test_the_roundest_date_between_two_rows(inside, outside, bound):
    inside, outside, bound = (
        to_seconds(datetime.fromisoformat(text)) for text in (inside, outside, bound)
    )
    assert shortest_date(inside, outside) == bound
