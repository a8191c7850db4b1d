from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from time import sleep

import pytest

from narm_core.algorithms.threads import in_turns, out_of_turn


def test_parts_in_turns_overlap_only_while_they_are_out_of_turn():
    running, both = [], Barrier(2, timeout=30)

    def work(part: int) -> list[int]:
        with out_of_turn():
            both.wait()
        running.append(part)
        sleep(0.01)
        seen = running.copy()
        running.remove(part)
        return seen

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(in_turns(work), range(4))) == [[0], [1], [2], [3]]


def test_a_part_that_fails_out_of_turn_does_not_hold_up_the_others():
    def work(part: int) -> float:
        with out_of_turn():
            return 1 / part

    with ThreadPoolExecutor(1) as pool:
        in_turn = in_turns(work)
        failing, next_one = (pool.submit(in_turn, part) for part in (0, 2))
        with pytest.raises(ZeroDivisionError):
            failing.result()
        assert next_one.result(30) == 0.5
