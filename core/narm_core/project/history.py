"""Undo and redo. A project is immutable, so a step is just the states on either side of it."""

from collections.abc import Hashable
from typing import NamedTuple

from narm_core.project.commands import Command
from narm_core.project.study import Project
from narm_core.table.dataset import Dataset
from narm_core.table.items import ItemColumn

_MOST_STEPS = 500
_MOST_BYTES = 2**30
"""For the columns that only earlier states still hold."""


class _State(NamedTuple):
    project: Project
    revision: object


class _Step(NamedTuple):
    title: str
    before: _State
    after: _State


class History:
    """The one owner of a project."""

    def __init__(self, project: Project) -> None:
        self._now = _State(project, object())
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._merges: Hashable = None

    @property
    def project(self) -> Project:
        return self._now.project

    @property
    def revision(self) -> object:
        """Changes with every step, and comes back when the step is undone."""
        return self._now.revision

    @property
    def undo_title(self) -> str:
        """Empty if there is nothing to undo."""
        return self._done[-1].title if self._done else ""

    @property
    def redo_title(self) -> str:
        return self._undone[-1].title if self._undone else ""

    def do(self, command: Command) -> None:
        """If the command raises, nothing has changed."""
        before, project = self._now, command.apply(self.project)
        if project is before.project:
            return
        if not command.title:
            self._now = before._replace(project=project)
            return
        if command.merges is not None and command.merges == self._merges:
            before = self._done.pop().before
        self._now, self._merges = _State(project, object()), command.merges
        self._done.append(_Step(command.title, before, self._now))
        self._undone.clear()
        del self._done[:-_MOST_STEPS]
        if _datasets(project) != _datasets(before.project):
            self._limit_memory()

    def end_step(self) -> None:
        """The next command starts a step of its own, so Undo can come back to this state."""
        self._merges = None

    def undo(self) -> None:
        if self._done:
            self._undone.append(step := self._done.pop())
            self._now, self._merges = step.before, None

    def redo(self) -> None:
        if self._undone:
            self._done.append(step := self._undone.pop())
            self._now, self._merges = step.after, None

    def _limit_memory(self) -> None:
        """Forget the oldest steps once their tables weigh too much. The last one always stays."""
        seen, counted, size = _datasets(self.project), set(_arrays(self.project, set())), 0
        for position in reversed(range(len(self._done))):
            project = self._done[position].before.project
            arrays = _arrays(project, seen)
            size += sum(nbytes for identity, nbytes in arrays.items() if identity not in counted)
            if size > _MOST_BYTES:
                del self._done[: min(position + 1, len(self._done) - 1)]
                return
            seen |= _datasets(project)
            counted.update(arrays)


def _datasets(project: Project) -> set[Dataset]:
    return {study.dataset for study in project.studies}


def _arrays(project: Project, apart_from: set[Dataset]) -> dict[int, int]:
    """The size of each array, by its identity, since states share most of their columns."""
    return {
        id(array): array.nbytes
        for dataset in _datasets(project) - apart_from
        for table in (dataset.source, dataset.full, dataset.table)
        for column in table.columns
        for array in [column.holders if isinstance(column, ItemColumn) else column.values]
    }
