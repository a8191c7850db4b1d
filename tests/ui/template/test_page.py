import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QTextDocumentFragment

from narm_core.conditions import Interval
from narm_core.project.study import Project, Study
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.table import Column, Table
from narm_core.templates.items import scheme_arguments
from narm_core.templates.scheme import Scheme, explaining
from narm_ui.template import estimate
from narm_ui.template.fix_dialog import FixDialog
from narm_ui.template.model import CONDITION, INFORMATION, NAME, POSITION, REQUIRED
from narm_ui.template.page import TemplatePage
from narm_ui.workspace import Workspace
from tests.support import table_of
from tests.ui.driving import PATIENCE, shown

ROWS = np.arange(30.0)
TABLE = table_of(
    kind=["red", "green", "<b>blue"] * 10,
    age=ROWS + 50 + (ROWS == 3) / 2,
    height=np.where(ROWS < 2, np.nan, ROWS),
    weight=ROWS % 7,
    pulse=ROWS % 5,
    constant=np.full(30, 7.0),
)
Tick, Key, Modifier = Qt.CheckState, Qt.Key, Qt.KeyboardModifier


class Editor:
    """Works the page as a user does. A row goes by its name; a value by `column/value`."""

    def __init__(self, qtbot, table):
        self.qtbot, self.workspace = qtbot, Workspace()
        self.workspace.add(Study(Dataset("test", table), settings=Settings("vmo")))
        self.page = TemplatePage(self.workspace)
        self.tree = self.page.tree
        qtbot.addWidget(self.page)
        self.page.resize(1340, 640)
        with qtbot.waitActive(self.page):
            self.page.show()
            self.page.activateWindow()

    @property
    def scheme(self):
        return self.workspace.study.scheme

    @property
    def command(self):
        return " ".join(scheme_arguments(self.workspace.study.dataset.table, self.scheme))

    def index(self, path, section=NAME):
        name, _, value = path.partition("/")
        rows = self.tree.rows
        row = [branch.column.name for branch in rows.branches].index(name)
        if not value:
            return rows.index(row, section)
        return rows.index(rows.branches[row].values.index(value), section, rows.index(row, NAME))

    def text(self, path, section=POSITION):
        return self.index(path, section).data()

    def tick(self, path):
        return self.index(path, REQUIRED).data(Qt.ItemDataRole.CheckStateRole)

    def click(self, path, section=NAME, modifier=Modifier.NoModifier):
        self._click(self.tree.visualRect(self.index(path, section)), modifier)

    def place(self, path, position):
        cell = self.tree.visualRect(self.index(path, POSITION))
        self._click(self.tree.positions.buttons(cell, self.tree.fontMetrics())[position])

    def _click(self, area, modifier=Modifier.NoModifier):
        left = Qt.MouseButton.LeftButton
        self.qtbot.mouseClick(self.tree.viewport(), left, modifier, area.center())

    def press(self, keys):
        self.tree.setFocus()
        self.qtbot.keySequence(self.tree, QKeySequence(keys))

    def sentence(self):
        summary = self.page.summary
        self.qtbot.waitUntil(lambda: not summary.describer.busy, timeout=PATIENCE)
        return " ".join(
            QTextDocumentFragment.fromHtml(summary.sentence.text()).toPlainText().split()
        )

    def estimate(self):
        label = self.page.summary.estimate
        self.qtbot.waitUntil(lambda: not label.busy, timeout=PATIENCE)
        return f"{label.headline.text()}. {label.detail.text()}"


@pytest.fixture
def editor(qtbot):
    return Editor(qtbot, TABLE)


def test_the_model_keeps_qts_contract(editor, qtmodeltester):
    qtmodeltester.check(editor.tree.rows)
    editor.page.search.setText("ight")
    assert editor.tree.rows.rowCount() == 2


def test_rows_show_ranges_counts_and_why_a_column_is_not_used(editor):
    assert editor.text("kind", INFORMATION) == "3 values"
    assert editor.text("kind/red", INFORMATION) == "10 rows · 33%"
    assert editor.text("height", INFORMATION) == "2 to 29 · 2 missing"
    assert editor.text("constant", INFORMATION) == "Not used: the same in every row"
    editor.place("constant", "right")
    editor.click("constant", REQUIRED)
    assert editor.scheme == Scheme()
    assert not editor.page.commands.explain.isEnabled()


@pytest.mark.parametrize(
    ("position", "word"), [("left", "If"), ("right", "Then"), ("nowhere", "Nowhere")]
)
def test_one_click_places_a_column_with_all_its_values(editor, position, word):
    editor.place("kind/red", "left")
    editor.place("kind", position)
    assert [editor.text(row) for row in ("kind", "kind/red", "kind/green")] == [word] * 3
    editor.place("kind", "both")
    assert editor.scheme == Scheme()


def test_a_column_is_mixed_until_its_values_agree(editor):
    editor.place("kind/red", "right")
    assert (editor.text("kind"), editor.text("kind/green")) == ("Mixed", "Both sides")
    editor.place("kind/green", "right")
    editor.place("kind/<b>blue", "right")
    assert editor.text("kind") == "Then"
    assert editor.scheme.columns["kind"].values == {}


def test_ticks_pass_between_a_column_and_its_values(editor):
    editor.click("kind/red", REQUIRED)
    assert editor.tick("kind") == Tick.PartiallyChecked
    assert editor.command == "--require kind=red"
    editor.click("kind", REQUIRED)
    assert editor.tick("kind") == editor.tick("kind/green") == Tick.Checked
    editor.click("kind", REQUIRED)
    assert editor.scheme == Scheme()


def test_a_row_that_is_nowhere_cannot_be_required(editor):
    editor.click("kind", REQUIRED)
    editor.place("kind/red", "nowhere")
    editor.press("Space")
    assert editor.tick("kind/red") is None
    assert editor.tick("kind") == Tick.Checked
    editor.place("kind/red", "both")
    assert editor.tick("kind/red") == Tick.Unchecked


def test_a_click_in_a_selection_changes_all_of_it(editor):
    editor.click("age")
    editor.click("weight", modifier=Modifier.ShiftModifier)
    editor.click("kind/red", modifier=Modifier.ControlModifier)
    editor.place("height", "left")
    rows = ("age", "height", "weight", "kind/red", "pulse", "kind/green")
    assert [editor.text(row) for row in rows] == ["If"] * 4 + ["Both sides"] * 2
    editor.place("pulse", "right")
    assert (editor.text("age"), editor.text("pulse")) == ("If", "Then")


def test_keys_edit_the_selection(editor):
    editor.press("Ctrl+A")
    for key, word in (("I", "If"), ("T", "Then"), ("N", "Nowhere"), ("B", "Both sides")):
        editor.press(key)
        assert editor.text("kind/red") == editor.text("pulse") == word
    editor.press("Space")
    assert editor.tick("kind") == editor.tick("age") == Tick.Checked
    assert "constant" not in editor.scheme.columns


def test_search_finds_columns_and_values_and_typing_edits_nothing(editor, qtbot):
    editor.click("age")
    editor.press("Ctrl+F")
    assert editor.page.search.hasFocus()
    qtbot.keyClicks(editor.page.search, "EIGHT")
    assert [branch.column.name for branch in editor.tree.rows.branches] == ["height", "weight"]
    assert editor.scheme == Scheme()


def test_a_bulk_edit_spares_the_values_that_a_search_hides(editor, qtbot):
    qtbot.keyClicks(editor.page.search, "re")
    assert editor.tree.isExpanded(editor.index("kind"))
    qtbot.keyClick(editor.page.search, Key.Key_Return)
    editor.tree.clearSelection()
    editor.press("Ctrl+A")
    assert editor.tree.selectionModel().isSelected(editor.index("kind/green"))
    editor.press("N")
    editor.page.search.clear()
    rows = ("kind/red", "kind/green", "kind/<b>blue", "age")
    assert [editor.text(row) for row in rows] == ["Nowhere"] * 2 + ["Both sides"] * 2


def test_undo_and_redo_walk_through_edits_from_any_page(editor):
    editor.place("age", "left")
    first = editor.scheme
    editor.workspace.set_scheme(explaining("kind"))
    editor.page.commands.reset.trigger()
    for expected in (explaining("kind"), first, Scheme()):
        editor.workspace.undo()
        assert editor.scheme == expected
    editor.workspace.redo()
    assert editor.text("age") == "If"
    editor.place("age", "right")
    assert not editor.workspace.history.redo_title


def test_another_table_has_its_own_rows(editor):
    editor.place("age", "left")
    editor.page.search.setText("age")
    editor.workspace.add(Study(Dataset("other", table_of(x=ROWS, y=ROWS))))
    assert editor.text("x") == "Both sides"
    editor.workspace.replace(Project())
    assert not editor.page.isEnabled()
    assert editor.tree.rows.rowCount() == 0


def test_explain_takes_a_column_or_a_value(editor):
    editor.click("kind/red")
    editor.page.commands.explain.trigger()
    assert editor.command == "--then kind=red"
    editor.click("age")
    editor.press("E")
    assert editor.command == "--then age"


def test_explain_keeps_columns_out_unless_all_are_out(editor):
    editor.place("pulse", "nowhere")
    editor.click("kind")
    editor.press("E")
    assert editor.command == "--if age --if height --if weight --then kind"
    editor.press("Ctrl+A")
    editor.press("N")
    editor.click("kind")
    editor.press("E")
    assert editor.command == "--then kind"


def test_a_bound_is_fixed_checked_and_freed_again(editor, qtbot):
    editor.click("age", CONDITION)
    dialog = shown(qtbot, editor.page, FixDialog)
    for typed, message in (("old", "must be a number"), ("500", "No row meets")):
        dialog.card.low.set_text(typed)
        dialog.ok.click()
        assert dialog.isVisible()
        assert message in dialog.card.caption.text()
    dialog.card.low.set_text("65")
    dialog.ok.click()
    assert editor.scheme.columns["age"].fixed == Interval("age", 65, None)
    assert editor.text("age", CONDITION) == "≥ 65"
    editor.page.commands.fix.trigger()
    dialog = shown(qtbot, editor.page, FixDialog)
    assert dialog.card.low.text() == "65"
    assert dialog.outcome.text() == "True for 15 of 30 rows."
    dialog.free.click()
    assert editor.scheme == Scheme()


def test_size_limits_change_the_scheme_the_sentence_and_the_count(editor):
    editor.workspace.set_scheme(explaining("kind"))
    assert editor.estimate().startswith("42 templates")
    editor.page.summary.max_left.setValue(1)
    editor.page.summary.max_right.setValue(1)
    assert editor.command == "--then kind --max-left 1 --max-right 1"
    assert editor.sentence().startswith("If one of age in [?, ?] height")
    assert editor.estimate().startswith("12 templates")
    editor.workspace.undo()
    assert editor.page.summary.max_right.text() == "No limit"


def test_the_sentence_shows_the_shape_and_keeps_markup_as_text(editor):
    editor.click("kind/<b>blue")
    editor.press("E")
    editor.click("age", REQUIRED)
    editor.place("pulse", "nowhere")
    assert editor.sentence() == (
        "If age in [?, ?] and perhaps any of height in [?, ?] weight in [?, ?] then kind = <b>blue"
    )
    editor.place("age", "both")
    assert editor.sentence().endswith("always with, on either side, age in [?, ?]")


def test_the_count_and_time_are_worked_out_off_the_windows_thread(qtbot, monkeypatch):
    threads = []

    def seconds(job, templates):
        threads.append(threading.current_thread())
        return 190.0

    monkeypatch.setattr(estimate, "estimated_seconds", seconds)
    assert Editor(qtbot, TABLE).estimate().startswith("336 templates, about 3 minutes")
    assert threading.main_thread() not in threads


def test_the_estimate_says_what_applies_instead_of_a_count(editor):
    editor.workspace.set_settings(Settings("cvnar"))
    assert "CVNAR needs no templates" in editor.estimate()
    assert "336 templates" in editor.estimate()
    editor.workspace.set_scheme(explaining("kind"))
    editor.workspace.set_settings(Settings("vmo", min_support=0.5))
    assert editor.estimate().startswith("No templates. Too rare for the minimum support of 50%")
    editor.place("kind", "left")
    assert "No usable column may go in Then" in editor.estimate()


def test_a_narrow_window_keeps_names_and_controls_in_view(editor, qtbot):
    assert not editor.tree.isColumnHidden(INFORMATION)
    editor.page.resize(950, 560)
    qtbot.waitUntil(lambda: editor.tree.isColumnHidden(INFORMATION))
    assert "50 to 79" in editor.index("age").data(Qt.ItemDataRole.ToolTipRole)


def test_next_leads_to_the_run_page(editor, qtbot):
    with qtbot.waitSignal(editor.workspace.page_requested) as asked:
        editor.page.summary.next.click()
    assert asked.args == ["run"]


def test_2000_columns_and_10000_values_are_searched_edited_and_refused(qtbot):
    codes = np.arange(10_000, dtype=np.int32)
    numbers = codes.astype(float)
    many = Column("zip", "categorical", codes, tuple(f"z{code}" for code in codes))
    editor = Editor(
        qtbot, Table((many, *(Column(f"x{n}", "numeric", numbers) for n in range(1999))))
    )
    assert "more than 1,000,000 templates" in editor.estimate()
    editor.press("Ctrl+A")
    editor.press("I")
    editor.page.search.setText("z9999")
    editor.place("zip/z9999", "right")
    assert editor.text("zip") == "Mixed"
    assert editor.sentence().endswith("1,996 more columns then zip = z9999")
