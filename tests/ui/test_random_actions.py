"""For a long run: NARM_RANDOM_ACTIONS=20000 NARM_RANDOM_SEED=1, and pytest's -s for progress."""

import os

import pytest

from tests.ui.random_actions import RandomUser

ACTIONS = int(os.environ.get("NARM_RANDOM_ACTIONS", "250"))
SEED = int(os.environ.get("NARM_RANDOM_SEED", "0"))
BATCH = 50


@pytest.mark.qt_no_exception_capture
def test_random_actions_raise_no_exception(main_window, tmp_path):
    user, reported = RandomUser(main_window, tmp_path, SEED), 0
    for done in range(BATCH, ACTIONS + 1, BATCH):
        user.act(BATCH)
        print(*list(user.faults.values())[reported:], f"{done:,} actions", sep="\n", flush=True)
        reported = len(user.faults)
    print(dict(user.done.most_common()))
    assert not user.faults
    assert len(user.done) > 5
