"""Saving the current scheme and settings as a profile, and using a profile on another table."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from narm_core.errors import InputError
from narm_core.export.files import refuse_source
from narm_core.project.profile import PROFILE_SUFFIX, profile_of, read_profile, write_profile
from narm_core.table.recipe.replay import replayed
from narm_ui.run.repeating import use_setup
from narm_ui.widgets.files import ask_open_path, ask_save_path
from narm_ui.widgets.question import tell
from narm_ui.widgets.text import show_problem
from narm_ui.workspace import Workspace


class Profiles(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._filter = self.tr("NARM profile (*{0})").format(PROFILE_SUFFIX)

    def ask_to_save(self) -> None:
        name = self._workspace.study.dataset.name + PROFILE_SUFFIX
        ask_save_path(self._window, self.tr("Save profile"), name, self._filter, self.save)

    def ask_to_load(self) -> None:
        ask_open_path(self._window, self.tr("Use profile"), self._filter, self.load)

    def save(self, path: Path) -> None:
        study = self._workspace.study
        try:
            refuse_source(path, self._workspace.project.paths)
            write_profile(path, profile := profile_of(study))
        except InputError as error:
            show_problem(self._window, str(error))
        else:
            done = self.tr("Saved the profile {0}.").format(path.name)
            self._workspace.announced.emit(done)
            if profile.treatment and profile.treatment.withheld:
                tell(self._window, done, profile.treatment.withheld)

    def load(self, path: Path) -> None:
        try:
            if self._workspace.current is None:
                raise InputError(self.tr("A profile is used on a table. Open a table first."))
            profile = read_profile(path)
        except InputError as error:
            show_problem(self._window, str(error))
        else:
            workspace = self._workspace
            if profile.treatment is not None:
                edit = partial(replayed, treatment=profile.treatment)
                workspace.editor.apply(edit, title=self.tr("the profile's recipe"))
            workspace.editor.when_done(
                partial(use_setup, self._window, workspace, profile.scheme, profile.settings)
            )
