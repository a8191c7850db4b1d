from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QWidget

from narm_ui.help.manual import manual_folder, read_pages
from narm_ui.help.viewer import show_help


def test_links_and_search_lead_to_pages(qtbot):
    qtbot.addWidget(window := QWidget())
    viewer = show_help(window)
    viewer.view.anchorClicked.emit(QUrl("details.md#keys"))
    assert viewer.view.toPlainText().startswith("How do I look closer?")
    assert viewer.view.verticalScrollBar().value() > 0

    qtbot.keyClicks(viewer.search, "one row for each year")
    assert viewer.contents.currentItem().text() == "How do I reshape a table?"
    assert viewer.view.textCursor().selectedText() == "One row for each year"
    assert show_help(window, "tutorial") is viewer
    assert viewer.contents.currentItem().text() == "Tutorial"


def test_it_shows_the_whole_manual_and_links_to_nothing_else():
    pages = read_pages()
    assert sorted(p.name for p in pages) == sorted(f.stem for f in manual_folder().glob("*.md"))
    assert [page.name for page in pages if "](../" in page.text] == []
    assert "statistical methods (`docs/methods.md` in the source code)" in pages[0].text
