import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QLibraryInfo, QLocale, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QAction,
    QDragEnterEvent,
    QDropEvent,
    QFileOpenEvent,
    QKeySequence,
    QPalette,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QMenu, QSplitter

import narm_ui
from narm_core.settings import Settings
from narm_ui.application import FileOpenFilter, install_translations
from narm_ui.preferences import read_preferences, remember_file, update_preferences
from narm_ui.theme import set_theme
from narm_ui.widgets.icons import icon
from tests.ui.controls import reachable, settle
from tests.ui.driving import PATIENCE, answer, find_rules, open_table, shown, start_searching


def test_the_first_screen_builds_no_page_and_offers_only_what_works(main_window):
    assert main_window.start_page.isVisible()
    assert main_window.pages.count() == 1
    enabled = {
        name
        for name, a in vars(main_window.commands).items()
        if isinstance(a, QAction) and a.isEnabled()
    }
    assert enabled == {
        "new",
        "open",
        "open_with_options",
        "paste",
        "generate",
        "watch",
        "manual",
        "about",
        "quit",
    }


def test_every_page_opens_from_its_tab_and_fits_a_small_screen(working):
    for index, name in reversed(list(enumerate(working.commands.pages))):
        working.header.tabs.setCurrentIndex(index)
        assert working.pages.is_showing(name)
    least = working.minimumSizeHint()
    assert least.width() <= 1280
    assert least.height() <= 700


@pytest.mark.parametrize(
    "command",
    ["open", "open_with_options", "generate", "save_as", "export", "watch", "manual", "about"],
)
def test_a_command_opens_its_dialog(qtbot, working, command):
    find_rules(qtbot, working)
    getattr(working.commands, command).trigger()
    dialog = shown(qtbot, working, QDialog)
    assert dialog.windowTitle()
    dialog.reject()


def test_no_shortcut_or_menu_letter_is_taken_twice(working):
    keys = [action.shortcut().toString() for action in working.commands.findChildren(QAction)]
    groups = [[key for key in keys if key]]
    for menu in (working.menus, *working.menus.findChildren(QMenu)):
        texts = [action.text() for action in menu.actions()]
        groups.append([text.split("&")[1][0].lower() for text in texts if "&" in text])
    assert all(len(group) == len(set(group)) for group in groups)


def test_a_dropped_file_is_opened_and_never_moved(qtbot, main_window, small_csv):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(small_csv)])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    with qtbot.waitSignal(main_window.workspace.studies_changed, timeout=PATIENCE):
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(
                QPointF(9, 9),
                actions,
                dropped,
                Qt.MouseButton.LeftButton,
                Qt.KeyboardModifier.ShiftModifier,
            )
            QApplication.sendEvent(main_window, event)
            assert event.dropAction() == Qt.DropAction.CopyAction
    assert main_window.workspace.study.dataset.table.rows == 40


def test_a_recent_file_opens_with_one_click(qtbot, make_window, small_csv):
    remember_file(small_csv)
    window = make_window()
    assert [b.text() for b in window.start_page.recent if b.isVisible()] == ["small.csv"]
    with qtbot.waitSignal(window.workspace.studies_changed, timeout=PATIENCE):
        window.start_page.recent[0].click()
    assert window.pages.is_showing("ask")


@pytest.mark.parametrize("content", [None, b"", b"\x00\x01\xff" * 99])
def test_a_bad_file_is_named_and_the_table_and_its_rules_stay(qtbot, working, tmp_path, content):
    run = find_rules(qtbot, working)
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    working.open_path(tmp_path / "bad.csv")
    labels = shown(qtbot, working, QDialog).findChildren(QLabel)
    assert any("bad.csv" in label.text() for label in labels)
    assert working.workspace.study.shown_run is run


def test_tables_are_switched_and_closed_in_the_header(qtbot, working, small_csv):
    first, tables = working.workspace.study, working.header.tables
    open_table(qtbot, working, small_csv)
    assert (tables.itemText(0), tables.currentText()) == ("small (1)", "small (2)")
    qtbot.keyClick(tables, Qt.Key.Key_Up)
    assert working.workspace.current is first
    working.commands.close_table.trigger()
    answer(qtbot, working, "Cancel")
    qtbot.keyClick(tables, Qt.Key.Key_Down)
    working.commands.close_table.trigger()
    assert working.workspace.studies == (first,)


def test_the_layout_is_remembered(qtbot, make_window, small_csv):
    def run_splitter(window):
        open_table(qtbot, window, small_csv)
        return window.show_page("run").findChild(QSplitter)

    first = make_window()
    splitter = run_splitter(first)
    first.resize(first.minimumSizeHint().width() + 200, 600)
    qtbot.wait(20)
    before = splitter.sizes()
    splitter.setSizes([before[0] + 40, before[1] - 40])
    state = splitter.saveState()
    first.close()
    second = make_window()
    assert second.height() == 600
    assert run_splitter(second).saveState() == state


def test_a_damaged_layout_gives_the_usual_window(make_window):
    usual = make_window().size()
    update_preferences(layouts={"window": b"nonsense", "run": b"\xff" * 40})
    assert make_window().size() == usual


def test_the_theme_is_remembered_and_icons_follow_it(main_window):
    def icon_lightness():
        return icon("stop").pixmap(32).toImage().pixelColor(16, 16).lightness()

    actions = {action.text(): action for action in main_window.menus.findChildren(QAction)}
    try:
        actions["&Dark"].trigger()
        assert read_preferences().theme == "dark"
        assert QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 100
        assert icon_lightness() > 200
    finally:
        set_theme("system")
    assert icon_lightness() < 60


def test_the_file_open_event_of_macos_opens_the_file(main_window, small_csv):
    opened = []
    event_filter = FileOpenFilter(opened.append, main_window)
    assert not event_filter.eventFilter(main_window, QEvent(QEvent.Type.Show))
    assert event_filter.eventFilter(main_window, QFileOpenEvent(str(small_csv)))
    assert opened == [small_csv]


def test_qts_own_words_are_translated_only_along_with_ours(main_window, tmp_path):
    german = QLocale("de_DE")
    assert install_translations(main_window, german, str(tmp_path)) == []
    qt_folder = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    shutil.copy(qt_folder / "qtbase_de.qm", tmp_path / "narm_de.qm")
    installed = install_translations(main_window, german, str(tmp_path))
    cancel = QApplication.translate("QPlatformTheme", "Cancel")
    for translator in installed:
        QApplication.removeTranslator(translator)
    assert (len(installed), cancel) == (2, "Abbrechen")


def test_no_key_of_a_page_can_be_taken_for_the_one_that_stops_a_run(working):
    """On macOS the standard Cancel key is Escape and also Command with a full stop."""
    for path in Path(narm_ui.__file__).parent.rglob("*.py"):
        assert "Key.Cancel" not in path.read_text("utf-8"), path
    assert working.commands.stop.shortcutContext() == Qt.ShortcutContext.ApplicationShortcut


def test_no_page_has_two_controls_on_one_alt_key(qtbot, working):
    find_rules(qtbot, working)
    for name in working.commands.pages:
        working.show_page(name)
        settle(working, 30)
        labels = [label for label in reachable(working, QLabel) if label.buddy()]
        parts = (*labels, *reachable(working, QAbstractButton), *working.menuBar().actions())
        keys = [QKeySequence.mnemonic(part.text()).toString() for part in parts]
        assert [key for key in keys if key and keys.count(key) > 1] == [], name


def test_the_stop_key_works_wherever_the_focus_is_on_the_findings(qtbot, working):
    """Qt gives ⌘ as Ctrl, so this is the Mac's key too."""
    find_rules(qtbot, working)
    page = working.show_page("rules")
    page.details_button.click()
    working.resize(1366, 740)
    working.workspace.set_settings(Settings("scripted", parameters={"endless": True}))
    working.activateWindow()
    for widget in (page.pane.list, page.pane.search, page.inspector.note, page.inspector.tabs):
        start_searching(qtbot, working)
        working.show_page("rules")
        widget.setFocus()
        assert page.isAncestorOf(QApplication.focusWidget())
        with qtbot.waitSignal(working.runner.finished) as finished:
            QTest.keyClick(
                working.windowHandle(), Qt.Key.Key_Period, Qt.KeyboardModifier.ControlModifier
            )
        assert finished.args[0].result.stopped
