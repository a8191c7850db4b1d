import numpy as np
import pytest

from narm_core.compare.watching import Scene, record
from narm_core.conditions import Item
from narm_core.project.study import Study
from narm_core.reading.samples import open_sample
from narm_core.stopping import Stop
from narm_core.table.dataset import Dataset
from narm_ui.watch.dialog import WatchDialog
from narm_ui.workspace import Workspace
from tests.support import table_of

COMPILING = 300_000


@pytest.fixture
def watch():
    dialogs = []

    def build(dataset):
        workspace = Workspace()
        if dataset:
            workspace.add(Study(dataset))
        dialogs.append(WatchDialog(workspace))
        dialogs[-1].open()
        return dialogs[-1]

    yield build
    for dialog in dialogs:
        dialog.reject()


@pytest.mark.parametrize("algorithm", ["vmo", "genetic", "cvnar"])
def test_step_play_pause_and_the_slider_move_the_boxes(qtbot, watch, algorithm):
    dialog = watch(open_sample("iris"))
    dialog.algorithm.setCurrentIndex(dialog.algorithm.findData(algorithm))
    qtbot.waitUntil(lambda: dialog.replay is not None, timeout=COMPILING)
    player, frames = dialog.player, dialog.replay.frames
    assert dialog.replay.scene.algorithm == algorithm

    player.forward_button.click()
    player.forward_button.click()
    player.back_button.click()
    assert dialog.caption.text() == frames[1].caption
    player.play_button.click()
    qtbot.waitUntil(lambda: player.slider.value() > 1)
    player.play_button.click()
    assert not player.playing

    player.slider.setValue(len(frames) - 2)
    player.play_button.click()
    qtbot.waitUntil(lambda: not player.playing)
    for state, item in dialog.population.boxes.items():
        drawn = zip(*(item.opts[edge] for edge in ("x0", "x1", "y0", "y1")), strict=True)
        members = frames[-1].boxes[frames[-1].states == state].reshape(-1, 4)
        assert set(drawn) <= set(map(tuple, members))
        assert bool(len(item.opts["x0"])) == bool(len(members))
    assert dialog.outbreak.isVisible() == (algorithm == "cvnar")
    if algorithm == "cvnar":
        assert list(dialog.outbreak.curve.yData) == [frame.outbreak.infected for frame in frames]
        assert 7 < dialog.outbreak.distancing.getRegion()[0] < 13
    assert dialog.minimumSizeHint().width() <= 900 and dialog.minimumSizeHint().height() <= 430
    assert "setosa" in dialog.best.text()


def test_the_same_column_twice_is_explained(qtbot, watch):
    dialog = watch(open_sample("iris"))
    dialog.up.setCurrentIndex(0)
    qtbot.waitUntil(lambda: "different" in dialog.caption.text(), timeout=COMPILING)
    assert not dialog.player.isEnabled()


@pytest.mark.parametrize("dataset", [None, Dataset("one", table_of(x=[1, 2], k=["a", "b"]))])
def test_without_two_numeric_columns_it_says_what_is_needed(watch, dataset):
    dialog = watch(dataset)
    assert "two numeric columns" in dialog.caption.text()
    assert not dialog.player.isEnabled()


def test_it_opens_on_a_scene_that_can_be_searched_and_drawn(qtbot, watch):
    x = np.random.default_rng(0).normal(size=100)
    table = table_of(
        order=np.arange(100),
        x=x,
        y=x**2,
        zone=["a"] * 2 + ["b" if value > 0 else "c" for value in x[2:]],
    )
    dialog = watch(Dataset("wide", table))
    qtbot.waitUntil(lambda: dialog.replay is not None, timeout=COMPILING)
    assert dialog.replay.scene[1:4] == ("x", "y", Item("zone", "b"))


def test_cvnar_has_a_best_rule_to_show_whatever_the_seed():
    table, then = open_sample("iris").table, Item("species", "versicolor")
    for seed in range(3):
        scene = Scene("cvnar", "petal length (cm)", "petal width (cm)", then, seed)
        replay = record(table, scene, Stop())
        assert any(map(replay.best_rule, replay.frames))
