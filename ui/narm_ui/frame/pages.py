"""The stack of pages. Each is imported and built when first shown, to keep the launch short."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from narm_ui.frame.layout import restore_splitters
from narm_ui.run.runner import Runner
from narm_ui.workspace import Workspace


class Pages(QStackedWidget):
    def __init__(self, workspace: Workspace, runner: Runner) -> None:
        super().__init__()
        self._workspace, self._runner = workspace, runner
        self._built: dict[str, QWidget] = {}

    def is_showing(self, name: str) -> bool:
        return self.currentWidget() is self._built.get(name)

    def page(self, name: str) -> QWidget:
        if name not in self._built:
            self._built[name] = page = self._build(name)
            self.addWidget(page)
            restore_splitters(page)
        return self._built[name]

    def _build(self, name: str) -> QWidget:
        match name:
            case "data":
                from narm_ui.data.page import DataPage

                return DataPage(self._workspace)
            case "ask":
                from narm_ui.ask.page import AskPage

                return AskPage(self._workspace, self._runner)
            case "template":
                from narm_ui.template.page import TemplatePage

                return TemplatePage(self._workspace)
            case "run":
                from narm_ui.run.page import RunPage

                return RunPage(self._workspace, self._runner)
            case "rules":
                from narm_ui.rules.page import RulesPage

                return RulesPage(self._workspace)
            case "compare":
                from narm_ui.compare.page import ComparePage

                return ComparePage(self._workspace)
        raise KeyError(name)
