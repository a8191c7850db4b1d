"""The menu bar."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QMenuBar

from narm_core.reading.samples import SAMPLES
from narm_ui.frame.commands import Commands
from narm_ui.preferences import read_preferences, update_preferences
from narm_ui.theme import Theme, set_theme
from narm_ui.widgets.text import without_mnemonics


class Menus(QMenuBar):
    path_chosen = Signal(object)
    sample_chosen = Signal(str)
    recent_cleared = Signal()

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.recent = QMenu(self.tr("Open &recent"), self)
        self.recent.aboutToShow.connect(self._list_recent)
        self._add_menu(
            self.tr("&File"),
            [commands.new],
            [commands.open, commands.open_with_options, self.recent, self._samples_menu()],
            [commands.paste, commands.generate],
            [commands.save, commands.save_as, commands.share, commands.export],
            [commands.load_profile, commands.save_profile],
            [commands.close_table, commands.quit],
        )
        self._add_menu(self.tr("&Edit"), [commands.undo, commands.redo])
        self._add_menu(self.tr("&View"), [*commands.pages.values()], [self._theme_menu()])
        self._add_menu(
            self.tr("&Run"),
            [commands.find_rules, commands.stop],
            [commands.copy_command, commands.watch],
        )
        self._add_menu(self.tr("&Help"), [commands.manual, commands.about])

    def _add_menu(self, title: str, *groups: list[QAction | QMenu]) -> None:
        menu = self.addMenu(title)
        for group in groups:
            if not menu.isEmpty():
                menu.addSeparator()
            for entry in group:
                menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)

    def _samples_menu(self) -> QMenu:
        menu = QMenu(self.tr("Open samp&le"), self)
        for name, sample in SAMPLES.items():
            menu.addAction(sample.title, partial(self.sample_chosen.emit, name))
        return menu

    def _theme_menu(self) -> QMenu:
        menu = QMenu(self.tr("T&heme"), self)
        group = QActionGroup(menu)
        labels: dict[Theme, str] = {
            "system": self.tr("Same as the &system"),
            "light": self.tr("&Light"),
            "dark": self.tr("&Dark"),
        }
        current = read_preferences().theme
        for theme, label in labels.items():
            action = group.addAction(menu.addAction(label, partial(_choose_theme, theme)))
            action.setCheckable(True)
            action.setChecked(theme == current)
        return menu

    def _list_recent(self) -> None:
        self.recent.clear()
        files = read_preferences().recent_files
        for number, name in enumerate(files, 1):
            label = f"&{number}  {without_mnemonics(name)}"
            self.recent.addAction(label, partial(self.path_chosen.emit, Path(name)))
        self.recent.addSeparator()
        self.recent.addAction(self.tr("&Clear the list"), self._clear).setEnabled(bool(files))

    def _clear(self) -> None:
        update_preferences(recent_files=())
        self.recent_cleared.emit()


def _choose_theme(theme: Theme) -> None:
    set_theme(theme)
    update_preferences(theme=theme)
