import numpy as np
import pytest

from narm_core.compare.recipes import Recipe
from narm_core.compare.synthetic import generate
from narm_core.compare.watching import MAX_ROWS, Scene, record
from narm_core.conditions import Item
from narm_core.errors import InputError
from narm_core.rules.rule import columns_of
from narm_core.stopping import Stop
from tests.support import awkward_table, naive_counts, table_of

WATCHABLE = ("vmo", "genetic", "cvnar")


@pytest.mark.parametrize("algorithm", WATCHABLE)
@pytest.mark.parametrize("conclusion", [None, Item("kind", "high")])
def test_boxes_follow_the_scenes_order_and_the_best_rule_is_counted_right(algorithm, conclusion):
    replay = record(awkward_table(), Scene(algorithm, "tiny", "gappy", conclusion), Stop())
    boxes = np.concatenate([frame.boxes for frame in replay.frames])
    assert len(replay.frames) > 1
    assert np.abs(boxes[:, 0]).max() < 1e-8 < np.abs(boxes[:, 1]).max()
    *_, rule = filter(None, map(replay.best_rule, replay.frames))
    assert columns_of(rule.consequent) == (("kind",) if conclusion else ("gappy",))
    assert rule.counts == naive_counts(replay.table, rule)
    assert rule.counts.both > 0


@pytest.mark.parametrize(("algorithm", "share"), [("vmo", 0.9), ("genetic", 0.5)])
def test_the_last_frame_has_found_the_planted_box_in_a_sample(algorithm, share):
    """QuantMiner's objective peaks at a third of each range, which is 5/9 of this box."""
    made = generate(Recipe(rows=3 * MAX_ROWS, unrelated=0, noise=0), "")
    scene = Scene(algorithm, "x1", "x2", Item("outcome", "A"))
    replay = record(made.dataset.table, scene, Stop())
    counts = replay.best_rule(replay.frames[-1]).counts
    assert replay.table.rows == MAX_ROWS
    assert counts.both / counts.antecedent > 0.95
    assert counts.both / counts.consequent > share


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (Scene("vmo", "x", "x"), "different"),
        (Scene("vmo", "x", "apart"), "No row"),
        (Scene("vmo", "x", "y", Item("k", "c")), "Too few rows"),
        (Scene("exact", "x", "y"), "cannot be watched"),
    ],
)
def test_a_scene_with_nothing_to_show_is_refused(scene, message):
    gap = np.nan
    table = table_of(x=[1, 2, gap, gap], y=[1, 2, 3, 4], apart=[gap, gap, 1, 2], k=list("abcc"))
    with pytest.raises(InputError, match=message):
        record(table, scene, Stop())
