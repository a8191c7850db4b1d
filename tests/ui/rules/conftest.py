import pytest

from narm_core.project.study import Study
from narm_ui.preferences import remember_opened
from narm_ui.rules.page import RulesPage
from narm_ui.workspace import Workspace
from tests.sample_run import make_run


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def empty_page(qtbot, workspace):
    """With the table and the details open."""
    for part in ("table", "details"):
        remember_opened(part, True)
    page = RulesPage(workspace)
    qtbot.addWidget(page)
    page.resize(1340, 640)
    with qtbot.waitActive(page):
        page.show()
    return page


@pytest.fixture
def run(tmp_path):
    (tmp_path / "people.csv").write_text("the source")
    return make_run(tmp_path / "people.csv")


@pytest.fixture
def rules(run):
    return run.result.rules


@pytest.fixture
def page(empty_page, workspace, run):
    workspace.add(Study(run.dataset))
    workspace.add_run(workspace.study, run)
    return empty_page
