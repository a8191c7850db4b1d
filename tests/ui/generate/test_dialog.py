import pytest

from narm_core.compare.recipes import PRESETS
from narm_core.rules.text import rule_text
from narm_ui.generate.dialog import GenerateDialog
from narm_ui.workspace import Workspace


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def dialog(workspace):
    dialog = GenerateDialog(workspace)
    dialog.open()
    return dialog


def test_each_preset_fills_the_form_with_its_recipe(dialog):
    for name, preset in PRESETS.items():
        dialog.preset.setCurrentIndex(dialog.preset.findData(name))
        assert dialog.recipe() == preset.recipe
    dialog.reject()


def test_the_table_opens_with_the_truth_that_was_shown(qtbot, workspace, dialog):
    dialog.preset.setCurrentIndex(dialog.preset.findData("gen10k"))
    dialog.noise.setValue(0)
    dialog.conditions.setValue(1)
    promised = dialog.truth.text().splitlines()
    with qtbot.waitSignal(dialog.accepted):
        dialog.make_button.click()
    study = workspace.study
    assert (study.dataset.name, study.dataset.table.rows) == ("gen10k, noise 0%", 10_000)
    assert [rule_text(rule) for rule in study.planted] == promised
    assert len(promised) == 2


def test_an_impossible_table_says_why_and_cannot_be_made(dialog):
    dialog.rules.setValue(5)
    assert "Plant fewer rules" in dialog.truth.text()
    assert not dialog.make_button.isEnabled()
    dialog.coverage.setValue(10)
    assert dialog.make_button.isEnabled()
    dialog.reject()


def test_cancel_while_making_opens_nothing(qtbot, workspace, dialog):
    dialog.make_button.click()
    dialog.reject()
    qtbot.wait(100)
    assert workspace.studies == ()


def test_a_table_of_one_cause_is_drawn_against_its_outcome(dialog):
    dialog.conditions.setValue(1)
    dialog.unrelated.setValue(0)
    assert "x1 in" in dialog.truth.text()
    assert dialog.preview.getAxis("left").labelText.count("outcome") == 1
    dialog.reject()
