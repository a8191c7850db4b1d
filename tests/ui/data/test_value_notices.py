import pytest

from tests.core.reading.opening import read
from tests.ui.data.browsing import Browser

SONGS = [*(f"{minutes}:45" for minutes in range(2, 14)), "1:05:00", "1:40:10"]
TURNED = ["2023-03-02", "2023-07-04", "2023-06-05", "13/01/2023", "25/04/2023"]


@pytest.mark.parametrize(
    ("words", "label", "first"),
    [
        (["none", "1", "2", "4"] * 3, "Read as &0", "0"),
        (["n/a", "red", "blue"] * 3, "Treat as &values", "n/a"),
        (["NA", "EMEA", "APAC"] * 3, "Treat as &missing", ""),
        (SONGS, "&Minutes and seconds", "0:02:45"),
        (SONGS, "H&ours and minutes", "02:45"),
        (TURNED, "&Swap them back", "2023-02-03"),
    ],
)
def test_one_click_answers_a_notice_and_undo_takes_it_back(qtbot, words, label, first):
    browser = Browser(qtbot, read("x,k\n" + "\n".join(f"{word},a" for word in words)))
    banner, before = browser.page.banner, browser.cells("x")
    (button,) = (
        b for b in banner.findChildren(type(banner.step)) if b.isVisible() and b.text() == label
    )
    button.click()
    assert (browser.cells("x")[0], browser.workspace.study.dataset.notices) == (first, ())
    browser.workspace.undo()
    assert browser.cells("x") == before
