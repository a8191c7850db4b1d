import pytest
from PySide6.QtCore import QCoreApplication, QSettings, Qt

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.settings import Settings
from narm_ui import warming
from narm_ui.application import create_application
from narm_ui.main_window import MainWindow
from narm_ui.preferences import USER_FOLDER_VARIABLE
from narm_ui.worker import shut_down_workers
from tests.ui.driving import CSV, SCRIPTED, open_table


@pytest.fixture(scope="session")
def qapp(tmp_path_factory):
    # A test cannot type into the system's own file dialog.
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    folder = str(tmp_path_factory.mktemp("qt"))
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(USER_FOLDER_VARIABLE, folder)
        return create_application()


@pytest.fixture(autouse=True)
def user_folder(qapp, tmp_path_factory, monkeypatch):
    """Each test has its own preferences, log and recovery copies, and leaves no worker behind."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv(USER_FOLDER_VARIABLE, str(folder))
    yield folder
    shut_down_workers()
    # The offscreen clipboard outlives Python, and crashes if it still holds an object of ours.
    qapp.clipboard().clear()


@pytest.fixture
def make_window(qtbot, monkeypatch):
    """Its windows also offer the algorithm "scripted", which needs no kernel."""
    monkeypatch.setitem(ALGORITHMS, SCRIPTED.name, SCRIPTED)
    warming._loaded.add(SCRIPTED.name)

    def make():
        window = MainWindow()
        qtbot.addWidget(window, before_close_func=MainWindow.close_without_asking)
        window.show()
        return window

    return make


@pytest.fixture
def main_window(make_window):
    return make_window()


@pytest.fixture
def small_csv(tmp_path):
    (tmp_path / "small.csv").write_text(CSV)
    return tmp_path / "small.csv"


@pytest.fixture
def working(qtbot, main_window, small_csv):
    """A window with a table, and unsaved settings."""
    open_table(qtbot, main_window, small_csv)
    main_window.workspace.set_settings(Settings(SCRIPTED.name))
    return main_window
