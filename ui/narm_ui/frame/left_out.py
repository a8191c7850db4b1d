"""The question whether a project's file may hold what is left out."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from narm_core.project import commands
from narm_core.project.commands import Command
from narm_core.project.left_out import left_out
from narm_core.project.sharing import Losses, carried_over
from narm_core.rules.text import rule_text
from narm_core.table.words import counted, listed
from narm_ui.run.wording import RunWording
from narm_ui.widgets.question import ACCEPT, DESTROY, REJECT, Answer, ask
from narm_ui.workspace import Workspace

_NAMES_SHOWN, _COLUMNS_SHOWN = 4, 20
_LONGEST_NAME = 60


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
            found.values
            and self.tr("The original values that you replaced in {0}").format(_some(found.values)),
            found.tables and self.tr("All of the table {0}").format(_some(found.tables)),
        ]
        advice = self.tr(
            "If you keep them, every change can be taken back later, but whoever gets the file can "
            "read them. File > Save a copy for sharing leaves them out."
        )
        lost = LossWording().bullets(carried_over(project, only_mined=False)[1])
        cost = self.tr(
            "If you remove them, the tables stay as they are now, without their recipes."
        )
        if lost:
            cost += self.tr(" You also lose:\n{0}").format(lost)
        else:
            cost += self.tr(" All your runs, stars and notes stay.")
        ask(
            self._window,
            self.tr("Keep what you have left out in the project's file?"),
            f"{_bullets(lines)}\n\n{advice}\n\n{cost}",
            Answer(self.tr("&Keep them"), ACCEPT, lambda: answer(commands.keep_left_out())),
            Answer(self.tr("&Remove them"), DESTROY, lambda: answer(commands.remove_left_out())),
            Answer(self.tr("Cancel"), REJECT),
        )


class LossWording(QObject):
    def bullets(self, losses: Losses) -> str:
        """Empty if nothing is lost."""
        questions = list(dict.fromkeys(map(RunWording().question, losses.runs)))
        runs, rules = counted(len(losses.runs), "run"), counted(losses.rules, "rule")
        own = [rule_text(rule) for rule in losses.own]
        return _bullets(
            [
                losses.columns
                and self.tr("Columns that are left out or not searched: {0}").format(
                    _some(losses.columns, _COLUMNS_SHOWN)
                ),
                questions
                and self.tr("{0} on cells that are gone: {1}").format(runs, _some(questions, 2)),
                losses.rules and self.tr("{0} on columns that are gone or changed").format(rules),
                own
                and self.tr("{0} that you wrote, starred or noted: {1}").format(
                    counted(len(own), "rule"), _some(own, 2)
                ),
                losses.comparisons and counted(losses.comparisons, "experiment"),
            ]
        )


def _bullets(lines: Iterable[object]) -> str:
    return "\n".join(f"• {line}" for line in lines if line)


def _some(names: list[str], most: int = _NAMES_SHOWN) -> str:
    names = list(dict.fromkeys(names))
    shown = (n if len(n) <= _LONGEST_NAME else f"{n[:_LONGEST_NAME]}…" for n in names[:most])
    return listed([f'"{name}"' for name in shown], len(names))
