"""Every command of the main window, and when it is available. The window connects them."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence

from narm_ui.run.runner import Runner
from narm_ui.widgets.icons import icon
from narm_ui.widgets.text import as_rich_text, without_mnemonics
from narm_ui.workspace import Workspace

_Key = QKeySequence.StandardKey


class Commands(QObject):
    def __init__(self, workspace: Workspace, runner: Runner) -> None:
        super().__init__(workspace)
        self._workspace, self._runner = workspace, runner
        add = self._action
        self.new = add(self.tr("&New project"), "file-outline", _Key.New)
        self.open = add(self.tr("&Open…"), "folder-open-outline", _Key.Open)
        self.open_with_options = add(self.tr("Open &with options…"), "", "Ctrl+Shift+O")
        self.paste = add(self.tr("&Paste a table"), "content-paste", _Key.Paste)
        self.generate = add(self.tr("&Make a table…"), "table-plus")
        self.save = add(self.tr("&Save project"), "content-save-outline", _Key.Save)
        self.save_as = add(self.tr("Save project &as…"), "", "Ctrl+Shift+S")
        self.share = add(self.tr("Save a copy for s&haring…"), "share-variant-outline")
        self.load_profile = add(self.tr("&Use profile…"))
        self.save_profile = add(self.tr("Save pro&file…"))
        self.export = add(self.tr("&Export rules…"), "export-variant", "Ctrl+E")
        self.close_table = add(self.tr("&Close table"), "close", "Ctrl+W")
        self.quit = add(self.tr("&Quit"), "", "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        self.undo = add(self.tr("&Undo"), "undo", _Key.Undo)
        self.redo = add(self.tr("&Redo"), "redo", _Key.Redo)
        self.find_rules = add(self.tr("&Find rules"), "play", "Ctrl+R")
        self.stop = add(self.tr("&Stop"), "stop", "Ctrl+.")
        self.stop.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
        self.copy_command = add(self.tr("&Copy as command"), "console")
        self.watch = add(self.tr("&Watch a search…"), "motion-play-outline")
        self.manual = add(self.tr("&Manual"), "help-circle-outline", "F1")
        self.about = add(self.tr("&About NARM Desktop"))
        self.about.setMenuRole(QAction.MenuRole.AboutRole)
        self.pages = {
            "data": add(self.tr("&Data"), "table", "Ctrl+1"),
            "ask": add(self.tr("&Ask"), "chat-question-outline", "Ctrl+2"),
            "rules": add(self.tr("&Findings"), "lightbulb-outline", "Ctrl+3"),
            "template": add(self.tr("&Template"), "file-tree", "Ctrl+4"),
            "run": add(self.tr("R&un"), "tune", "Ctrl+5"),
            "compare": add(self.tr("E&xperiments"), "flask-outline", "Ctrl+6"),
        }
        workspace.runs_changed.connect(self._enable)
        runner.stage_changed.connect(self._enable)
        for change in (workspace.edited, workspace.replaced, workspace.editor.worker.busy_changed):
            change.connect(self._name_steps)
        self._enable()
        self._name_steps()

    def _action(self, text: str, icon_name: str = "", keys: _Key | str = "") -> QAction:
        action = QAction(text, self)
        # Otherwise macOS moves any entry whose text resembles "Options" to the application menu.
        action.setMenuRole(QAction.MenuRole.NoRole)
        if icon_name:
            action.setIcon(icon(icon_name))
        if keys:
            action.setShortcuts(keys if isinstance(keys, _Key) else [QKeySequence(keys)])
            action.setToolTip(_with_keys(action.iconText(), action))
        return action

    def _name_steps(self) -> None:
        history = self._workspace.history
        for action, text, title in (
            (self.undo, self.tr("&Undo {0}"), history.undo_title),
            (self.redo, self.tr("&Redo {0}"), history.redo_title),
        ):
            action.setText(text.format(without_mnemonics(title)).strip())
            action.setToolTip(as_rich_text(_with_keys(text.replace("&", "").format(title), action)))
        self.undo.setEnabled(bool(history.undo_title) or self._workspace.editor.worker.busy)
        self.redo.setEnabled(bool(history.redo_title))

    def _enable(self) -> None:
        study, busy = self._workspace.current, self._runner.busy
        for action in (
            self.save,
            self.save_as,
            self.share,
            self.load_profile,
            self.save_profile,
            self.close_table,
            *self.pages.values(),
        ):
            action.setEnabled(study is not None)
        for action in (self.export, self.copy_command):
            action.setEnabled(study is not None and study.shown_run is not None)
        self.find_rules.setEnabled(study is not None and not busy)
        self.stop.setEnabled(busy)


def _with_keys(text: str, action: QAction) -> str:
    return f"{text.strip()} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})"
