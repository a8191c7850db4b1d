"""The shown run's effects, worked out off the window's thread as they are wanted."""

import gc

from PySide6.QtCore import QObject, QTimer, Signal

from narm_core.rules.rule import Rule, RuleKey
from narm_core.summary.answer import Answer
from narm_core.summary.effects import Effect
from narm_ui.worker import Worker

_AT_ONCE = 25
_SWEEP_MILLISECONDS = 500


class Figures(QObject):
    effects_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.answer: Answer | None = None
        self._ready: dict[RuleKey, Effect] = {}
        self._wanted: dict[RuleKey, Rule] = {}
        self._measuring = Worker(self)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._measure)
        self._measuring.succeeded.connect(self._take_effects)

    @property
    def busy(self) -> bool:
        return self._measuring.busy or bool(self._wanted)

    @property
    def ready(self) -> list[Effect]:
        return list(self._ready.values())

    def follow(self, answer: Answer | None) -> None:
        self.answer, self._ready, self._wanted = answer, {}, {}
        self._measuring.cancel()
        # An answer is a cycle of references, with arrays as long as its table. Python counts
        # objects, not bytes, and would let dozens pile up.
        QTimer.singleShot(_SWEEP_MILLISECONDS, gc.collect)

    def effect(self, rule: Rule) -> Effect | None:
        """None until every figure of it is there, which `effects_changed` then tells."""
        if rule.key not in self._ready and self.answer is not None:
            self._wanted[rule.key] = self._wanted.pop(rule.key, rule)
            self._soon.start()
        return self._ready.get(rule.key)

    def _measure(self) -> None:
        """The rules last asked for are those on screen."""
        if (answer := self.answer) is None or self._measuring.busy or not self._wanted:
            return
        keys = list(self._wanted)[-_AT_ONCE:]
        effects = [answer.effect(self._wanted.pop(key)) for key in keys]
        self._measuring.start(lambda stop: [e.complete() for e in effects if not stop.requested])

    def _take_effects(self, effects: list[Effect]) -> None:
        self._ready |= {effect.rule.key: effect for effect in effects}
        self._wanted.clear()
        self.effects_changed.emit()
