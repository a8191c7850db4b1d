"""Ways to do again what an earlier run or a profile did."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QApplication, QWidget

from narm_core.export.command import command_for
from narm_core.project import commands
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.scheme import Scheme
from narm_ui.widgets.text import show_problem
from narm_ui.workspace import Workspace

_MISMATCHES_LISTED = 15


def copy_command(workspace: Workspace, run: Run) -> None:
    QApplication.clipboard().setText(command_for(run))
    if run.dataset.path:
        message = QCoreApplication.translate("repeating", "Copied the command for this run.")
    else:
        message = QCoreApplication.translate(
            "repeating", "Copied the command. This table has no file yet: export it as {0}.csv."
        ).format(run.dataset.name)
    workspace.announced.emit(message)


def use_setup(parent: QWidget, workspace: Workspace, scheme: Scheme, settings: Settings) -> None:
    """Apply a scheme and settings to the current table, and name whatever does not match it."""
    study = workspace.study
    adapted, mismatches = adapt_scheme(scheme, study.dataset.table)
    changes = commands.set_scheme(study, adapted), commands.set_settings(study, settings)
    workspace.do(commands.together("the new template and settings", *changes))
    workspace.announced.emit(
        QCoreApplication.translate("repeating", "The template and the settings were replaced.")
    )
    if mismatches:
        intro = QCoreApplication.translate(
            "repeating", "Only the part of the template that fits this table was used."
        )
        lines = [intro, "", *mismatches[:_MISMATCHES_LISTED]]
        if (more := len(mismatches) - _MISMATCHES_LISTED) > 0:
            lines.append(QCoreApplication.translate("repeating", "…and {0:,} more.").format(more))
        show_problem(parent, "\n".join(lines))
