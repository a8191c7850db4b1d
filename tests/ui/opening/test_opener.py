import time

import pytest
from openpyxl import Workbook
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QWidget

from narm_core.project.study import Study
from narm_core.reading.opening import open_dataset
from narm_core.reading.row_choices import offer_in
from narm_ui.data.page import DataPage
from narm_ui.opening.dialog import ImportDialog
from narm_ui.opening.job import Reading
from narm_ui.opening.opener import Opener
from narm_ui.workspace import Workspace
from tests.ui.driving import CSV, PATIENCE, answer, shown


@pytest.fixture
def window(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    window.show()
    return window


@pytest.fixture
def opener(window):
    return Opener(window)


@pytest.fixture
def ask(qtbot, opener, window, tmp_path):
    def dialog_for(content, with_options=True):
        (tmp_path / "t.csv").write_bytes(content)
        opener.open_path(tmp_path / "t.csv", with_options=with_options)
        return shown(qtbot, window, ImportDialog)

    return dialog_for


def previewed(qtbot, dialog):
    qtbot.waitUntil(dialog.open_button.isEnabled, timeout=PATIENCE)
    return dialog.preview.grid.cells.table


def accepted(qtbot, opener, dialog):
    previewed(qtbot, dialog)
    with qtbot.waitSignal(opener.opened) as opened:
        dialog.open_button.click()
    return opened.args[0]


def choose(box, value):
    box.setCurrentIndex([box.itemData(place) for place in range(box.count())].index(value))


def test_clear_files_open_one_after_another_without_a_dialog(qtbot, opener, window, small_csv):
    other = small_csv.with_name("other.csv")
    other.write_text("Survey of 2024\n\n" + CSV.replace(",", ";"))
    opened = []
    opener.opened.connect(opened.append)
    opener.open_path(small_csv)
    opener.open_path(other)
    qtbot.waitUntil(lambda: len(opened) == 2, timeout=PATIENCE)
    assert [list(dataset.table.by_name) for dataset in opened] == [["x", "y", "kind"]] * 2
    assert not window.findChildren(ImportDialog)


@pytest.mark.parametrize(("button", "value"), [(0, 1234), (1, 1.234)])
def test_an_ambiguous_number_is_asked_about_and_one_click_settles_it(
    qtbot, opener, ask, button, value
):
    dialog = ask(b"size\tkind\n1,234\ta\n2,345\tb\n3,456\ta\n", with_options=False)
    assert "1,234" in dialog.banner.message.text()
    assert not dialog.open_button.isEnabled()
    dialog.banner.answers[button].click()
    dataset = accepted(qtbot, opener, dialog)
    assert dataset.table.column("size").values[0] == value
    assert dataset.options.decimal == ".,"[button]


def test_ambiguous_dates_are_asked_about(qtbot, opener, ask):
    dialog = ask(b"day,n\n03/04/2024,1\n04/04/2024,5\n05/04/2024,7\n", with_options=False)
    dialog.banner.answers[0].click()
    days = accepted(qtbot, opener, dialog).table.column("day").values
    assert days[1] - days[0] == 24 * 3600


def test_the_preview_follows_each_choice(qtbot, opener, ask):
    dialog = ask("имя,n\nда,1.10\nнет,1.1\nда,-9\nнет,2\n".encode("cp1251"))
    assert "имя" not in previewed(qtbot, dialog).by_name
    choose(dialog.form.encoding, "cp1251")
    assert previewed(qtbot, dialog).column("имя").labels == ("да", "нет")
    qtbot.keyClicks(dialog.form.missing, "-9; x")
    assert previewed(qtbot, dialog).column("n").missing == 1
    dialog.preview.column.setCurrentText("n")
    choose(dialog.preview.type, "categorical")
    assert set(previewed(qtbot, dialog).column("n").labels) == {"1.10", "1.1", "2"}
    dialog.form.skip_last.setValue(1)
    options = accepted(qtbot, opener, dialog).options
    assert (options.encoding, options.missing) == ("cp1251", ("-9", "x"))
    assert (options.categorical, options.skip_last) == (("n",), 1)


def test_the_header_row_and_the_separator_can_be_chosen(qtbot, ask):
    dialog = ask(b"a,b;c,d\n1,2;3,4\n5,6;7,8\n")
    choose(dialog.form.separator, ";")
    assert previewed(qtbot, dialog).column("a,b").values.tolist() == [1.2, 5.6]
    choose(dialog.form.header_row, 0)
    assert previewed(qtbot, dialog).rows == 3


def test_a_workbook_offers_its_sheets(qtbot, opener, window, tmp_path):
    book = Workbook()
    for sheet, names in ((book.active, ["a", "b"]), (book.create_sheet("Second"), ["c", "d"])):
        for row in (names, [1, 5], [2, 7], [4, 3]):
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    opener.open_path(tmp_path / "t.xlsx", with_options=True)
    dialog = shown(qtbot, window, ImportDialog)
    assert list(previewed(qtbot, dialog).by_name) == ["a", "b"]
    assert not dialog.form.separator.isVisible()
    choose(dialog.form.sheet, "Second")
    assert list(accepted(qtbot, opener, dialog).table.by_name) == ["c", "d"]


def test_cancel_in_the_dialog_opens_nothing(qtbot, opener, ask):
    dialog = ask(CSV.encode())
    previewed(qtbot, dialog)
    with qtbot.assertNotEmitted(opener.opened, wait=50):
        dialog.buttons.button(QDialogButtonBox.StandardButton.Cancel).click()
    assert not opener.busy


def test_a_long_reading_shows_progress_and_can_be_cancelled(qtbot, opener, small_csv, monkeypatch):
    stopped = []

    def endless(reading, stop):
        reading.found.fraction_read = 0.4
        while not stop.requested:
            time.sleep(0.01)
        stopped.append(True)

    monkeypatch.setattr(Reading, "read", endless)
    opener.open_path(small_csv)
    progress = opener.progress
    qtbot.waitUntil(lambda: progress.isVisible() and progress.bar.value() == 40, timeout=PATIENCE)
    with qtbot.assertNotEmitted(opener.opened, wait=50):
        progress.buttons.button(QDialogButtonBox.StandardButton.Cancel).click()
        qtbot.waitUntil(lambda: bool(stopped), timeout=PATIENCE)
    assert not progress.isVisible()


def test_cells_are_pasted_and_other_text_is_refused(qtbot, opener, window):
    QApplication.clipboard().setText(CSV.replace(",", "\t"))
    with qtbot.waitSignal(opener.opened, timeout=PATIENCE) as opened:
        opener.paste()
    assert opened.args[0].table.rows == 40
    QApplication.clipboard().setText("a word")
    opener.paste()
    assert "holds no table" in answer(qtbot, window, "OK")


def test_rows_are_set_aside_and_brought_back(qtbot, opener, ask):
    rows = [f"p{n},{n * n + 7},{n}" for n in range(30)]
    dialog = ask("\n".join(["who,x,y", ",cm,kg", *rows, "All,8765,435"]).encode())
    preview = dialog.preview
    assert previewed(qtbot, dialog).rows == 30 and preview.tabText(2).endswith("2")
    preview.grid.selectRow(1)
    preview.set_aside.click()
    assert previewed(qtbot, dialog).column("who").cell(1) == "p2"
    view = preview.rows_aside.view
    view.setCurrentIndex(view.model().index(2, 0))
    preview.rows_aside.restore.click()
    dataset = accepted(qtbot, opener, dialog)
    assert (dataset.options.skip_rows, dataset.options.keep_rows) == ((3,), (32,))
    assert dataset.table.column("who").cell(29) == "All"


def test_the_year_can_come_first(qtbot, opener, ask):
    dialog = ask(b"d,x\n24-01-02,5\n24-02-28,7\n24-03-15,6\n", with_options=False)
    dialog.banner.answers[2].click()
    assert accepted(qtbot, opener, dialog).table.column("d").cell(0) == "2024-01-02"


def test_one_click_leaves_out_hidden_rows(qtbot, tmp_path):
    book = Workbook()
    for row in (["x"], [11], [12], [15]):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "b.xlsx")
    workspace = Workspace()
    page = DataPage(workspace)
    qtbot.addWidget(page)
    workspace.add(Study(open_dataset(tmp_path / "b.xlsx")))
    page.show()
    qtbot.waitUntil(page.banner.offer.isVisible, timeout=PATIENCE)
    page.banner.offer.click()
    qtbot.waitUntil(lambda: workspace.study.dataset.table.rows == 2, timeout=PATIENCE)


def drag(qtbot, dialog, first, last):
    grid = dialog.preview.file.grid
    start, end = (grid.visualRect(grid.model().index(*cell)).center() for cell in (first, last))
    qtbot.mousePress(grid.viewport(), Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(grid.viewport(), end)
    qtbot.mouseRelease(grid.viewport(), Qt.MouseButton.LeftButton, pos=end)


def test_a_drag_chooses_the_table_and_a_row_number_ends_its_heading(qtbot, opener, ask):
    dialog = ask(b"9,9,9,9\n9,a,b,9\n9,1,1,9\n9,5,7,9\n9,3,8,9\n9,9,9,9\n")
    previewed(qtbot, dialog)
    view = dialog.preview.file
    dialog.preview.setCurrentWidget(view)
    drag(qtbot, dialog, (1, 1), (4, 2))
    assert (previewed(qtbot, dialog).rows, view.range.text()) == (3, "B2:C5")
    numbers = view.grid.verticalHeader()
    place = QPoint(5, numbers.sectionViewportPosition(2) + 5)
    qtbot.mouseClick(numbers.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert previewed(qtbot, dialog).column("a").values.tolist() == [5, 3]
    parts = [view.grid.model().part(row, 1) for row in range(6)]
    assert parts == ["outside", "heading", "heading", "case", "case", "outside"]
    options = accepted(qtbot, opener, dialog).options
    assert (options.range, options.heading_rows) == ("B2:C5", 2)


def test_a_typed_range_is_checked_and_can_be_taken_back(qtbot, ask):
    dialog = ask(CSV.encode())
    previewed(qtbot, dialog)
    view = dialog.preview.file
    dialog.preview.setCurrentWidget(view)
    qtbot.keyClicks(view.range, "what?")
    qtbot.keyClick(view.range, Qt.Key.Key_Return)
    qtbot.waitUntil(dialog.banner.isVisible, timeout=PATIENCE)
    assert "no range" in dialog.banner.message.text()
    view.reset.click()
    assert previewed(qtbot, dialog).rows == 40


def test_one_click_chooses_between_two_tables(qtbot, opener, ask):
    dialog = ask(f"{CSV.strip()}\n\n{CSV.replace('x,y', 'u,v')}".encode(), with_options=False)
    assert dialog.preview.currentWidget() is dialog.preview.file
    dialog.banner.answers[1].click()
    assert list(accepted(qtbot, opener, dialog).table.by_name) == ["u", "v", "kind"]


def test_a_note_leads_to_the_doubtful_rows_and_one_click_sets_them_aside(qtbot, tmp_path):
    (tmp_path / "t.csv").write_text(CSV.replace("kind\n", "kind\nMonth,3,\n"))
    workspace = Workspace()
    page = DataPage(workspace)
    qtbot.addWidget(page)
    workspace.add(Study(open_dataset(tmp_path / "t.csv")))
    page.show()
    page.banner.offer_taken.emit(offer_in(workspace.study.dataset.notes[0]))
    dialog = shown(qtbot, page, ImportDialog)
    previewed(qtbot, dialog)
    view = dialog.preview.file
    assert view.set_aside.isVisible() and view.grid.model().part(1, 0) == "doubtful"
    view.set_aside.click()
    previewed(qtbot, dialog)
    dialog.open_button.click()
    qtbot.waitUntil(lambda: workspace.study.dataset.table.rows == 40, timeout=PATIENCE)
