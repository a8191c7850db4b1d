import pytest
from PySide6.QtCore import Qt

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.project.study import Study
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_ui.run.choices import defaults_of
from narm_ui.run.fields import NumberField
from narm_ui.run.objective import SumDialog
from narm_ui.run.setup import SetupPanel
from narm_ui.workspace import Workspace
from tests.support import awkward_table


@pytest.fixture
def workspace():
    workspace = Workspace()
    workspace.add(Study(Dataset("awkward", awkward_table())))
    return workspace


@pytest.fixture
def panel(qtbot, workspace):
    qtbot.addWidget(panel := SetupPanel(workspace))
    return panel


def choose(panel, name):
    panel.chooser.setCurrentIndex(panel.chooser.findData(name))
    return panel.form


def test_auto_comes_first_and_every_algorithm_is_offered(panel):
    offered = [panel.chooser.itemData(row) for row in range(panel.chooser.count())]
    assert offered[0] == "auto"
    assert list(filter(None, offered)) == list(ALGORITHMS)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_form_is_the_declaration(panel, workspace, name):
    algorithm, form = ALGORITHMS[name], choose(panel, name)
    assert workspace.study.settings == Settings(name)
    assert (panel.advice.text(), panel.citation.text()) == (algorithm.advice, algorithm.citation)
    assert list(form.parameters) == [parameter.name for parameter in algorithm.parameters]
    assert ("or_left" in form.fields) == algorithm.takes_alternatives
    assert ("rules_per_template" in form.fields) == algorithm.uses_templates
    box = form.fields.get("objective")
    offered = tuple(map(box.itemData, range(box.count()))) if box else ()
    assert offered == (*algorithm.objectives, *[None] * bool(algorithm.sums))
    defaults = defaults_of(name)
    assert form.fields["min_support"].setting() == defaults.min_support
    if algorithm.group != "items":
        assert form.fields["max_numeric"].setting() == defaults.max_numeric
    for key, field in form.parameters.items():
        assert not isinstance(field, NumberField) or field.setting() == defaults.parameters[key]


@pytest.mark.parametrize("name", ALGORITHMS)
def test_no_number_in_the_form_is_out_of_range(panel, workspace, name):
    form = choose(panel, name)
    for field in (*form.fields.values(), *form.parameters.values()):
        if isinstance(field, NumberField):
            for extreme in (field.maximum(), field.minimum()):
                field.setValue(extreme)
                assert ALGORITHMS[name].resolve(workspace.study.settings).algorithm == name


@pytest.mark.parametrize(("typed", "share"), [("28", 0.28), ("0.05", 0.0005), ("100", 1.0)])
def test_a_typed_percentage_counts_at_once_and_exactly(qtbot, panel, workspace, typed, share):
    field = choose(panel, "vmo").fields["min_support"]
    field.selectAll()
    qtbot.keyClicks(field, typed)
    assert workspace.study.settings.min_support == share
    assert field.text() == f"{typed}%"


def test_defaults_can_be_restored(panel, workspace):
    choose(panel, "cvnar").parameters["strains"].setValue(3)
    assert workspace.study.settings.parameters == {"strains": 3}
    panel.reset_button.click()
    assert workspace.study.settings == Settings("cvnar")
    assert panel.form.parameters["strains"].value() == defaults_of("cvnar").parameters["strains"]


def test_the_keyboard_steps_over_the_headings(qtbot, panel, workspace):
    qtbot.keyClick(panel.chooser, Qt.Key.Key_Down)
    assert workspace.study.settings.algorithm == list(ALGORITHMS)[1]


def test_showing_another_table_changes_neither(panel, workspace):
    first, settings = workspace.study, Settings("vmo", min_support=1 / 3)
    workspace.add(Study(first.dataset, settings=settings))
    assert panel.chooser.currentData() == "vmo"
    assert (first.settings, workspace.study.settings) == (Settings(), settings)


def test_a_form_that_was_replaced_cannot_bring_its_settings_back(panel, workspace):
    old = choose(panel, "vmo")
    workspace.set_settings(Settings("exact"))
    old.fields["seed"].setValue(5)
    assert workspace.study.settings == Settings("exact")


def test_settings_that_cannot_be_used_are_shown_as_they_are_with_the_cause(panel, workspace):
    workspace.set_settings(Settings("vmo", min_support=0.3, parameters={"gone": 1}))
    assert '"gone"' in panel.form.problem.text()
    assert panel.form.fields["min_support"].setting() == 0.3
    panel.reset_button.click()
    assert panel.form.problem.isHidden()


def test_a_weighted_sum_is_asked_for_and_then_listed(panel, workspace):
    field = choose(panel, "vmo").fields["objective"]
    field.setCurrentIndex(field.count() - 1)
    dialog = field.findChild(SumDialog)
    assert (field.currentData(), dialog.objective) == ("gain", "confidence + 2*leverage")
    assert dialog.minimumSizeHint().width() <= 900 and dialog.minimumSizeHint().height() <= 430
    dialog.weights["support"].setValue(-0.5)
    dialog.accept()
    own = "-0.5*support + confidence + 2*leverage"
    assert workspace.study.settings.objective == field.currentText() == own
    assert choose(panel, "cvnar").fields["objective"].currentText() == own
    assert choose(panel, "exact").fields["objective"].currentData() == "leverage"


def test_the_measures_of_a_front_are_picked_only_under_that_objective(panel, workspace):
    form = choose(panel, "cvnar")
    measures, objective = form.parameters["measures"], form.fields["objective"]
    assert measures.isHidden()
    objective.setCurrentIndex(objective.findData("pareto"))
    assert not measures.isHidden()
    assert form.parameters["rules"].value() == 50
    measures.ticks["confidence"].trigger()
    assert not measures.ticks["support"].isEnabled()
    measures.ticks["lift"].trigger()
    assert workspace.study.settings.parameters == {"measures": "support,leverage,lift"}
