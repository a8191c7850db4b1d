"""The question whether a project's file may hold what is left out."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from narm_core.project import commands
from narm_core.project.commands import Command
from narm_core.project.sharing import left_out
from narm_core.table.words import counted, listed
from narm_ui.widgets.question import ACCEPT, DESTROY, REJECT, Answer, ask
from narm_ui.workspace import Workspace

_NAMES_SHOWN = 4
_LONGEST_NAME = 40


class LeftOutQuestion(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace

    def settle(self, then: Callable[[], object]) -> None:
        """Call `then` once there is nothing to ask, or the user has answered."""
        project = self._workspace.project
        if project.keeps_left_out or (found := left_out(project)) is None:
            then()
            return

        def answer(command: Command) -> None:
            self._workspace.do(command)
            then()

        lines = [
            found.columns and self.tr("Columns: {0}").format(_some(found.columns)),
            found.rows and self.tr("{0} that the filters hide").format(counted(found.rows, "row")),
            found.tables and self.tr("All of the table {0}").format(_some(found.tables)),
        ]
        advice = self.tr(
            "If you keep them, every change can be taken back later, but whoever gets the file can "
            "read them. File > Save a copy for sharing leaves them out.\n\n"
            "If you remove them, the tables stay as they are mined now, without their recipes and "
            "without the runs on other rows or values."
        )
        ask(
            self._window,
            self.tr("Keep what you have left out in the project's file?"),
            "".join(f"• {line}\n" for line in lines if line) + f"\n{advice}",
            Answer(self.tr("&Keep them"), ACCEPT, lambda: answer(commands.keep_left_out())),
            Answer(self.tr("&Remove them"), DESTROY, lambda: answer(commands.remove_left_out())),
            Answer(self.tr("Cancel"), REJECT),
        )


def _some(names: list[str]) -> str:
    return listed([f'"{name[:_LONGEST_NAME]}"' for name in names[:_NAMES_SHOWN]], len(names))
