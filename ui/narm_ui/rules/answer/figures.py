"""The shown run's summary and effects, worked out off the window's thread as they are wanted."""

from collections.abc import Generator
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from narm_core.rules.rule import Rule, RuleKey
from narm_core.stopping import Stop
from narm_core.summary.answer import Answer, Summary
from narm_core.summary.effects import Effect
from narm_ui.worker import Worker

_AT_ONCE = 25


class Figures(QObject):
    summary_changed = Signal()
    effects_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.answer: Answer | None = None
        self.summary: Summary | None = None
        self.lead: list[str] = []
        """The sentences that follow the question."""
        self._ready: dict[RuleKey, Effect] = {}
        self._wanted: dict[RuleKey, Rule] = {}
        self._summarising, self._measuring = Worker(self), Worker(self)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._measure)
        self._summarising.progressed.connect(self._take_summary)
        self._summarising.succeeded.connect(self._take_lead)
        self._measuring.succeeded.connect(self._take_effects)

    @property
    def busy(self) -> bool:
        return self._summarising.busy or self._measuring.busy or bool(self._wanted)

    def follow(self, answer: Answer | None, *, summarise: bool) -> None:
        self.answer, self.summary, self.lead = answer, None, []
        self._ready, self._wanted = {}, {}
        self._summarising.cancel()
        self._measuring.cancel()
        if answer is not None and summarise:
            self._summarising.start(partial(_summarise, answer))
        self.summary_changed.emit()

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

    def _take_summary(self, summary: Summary) -> None:
        self.summary, self.lead = summary, list(filter(None, [summary.baseline]))
        self.summary_changed.emit()

    def _take_lead(self, lead: list[str]) -> None:
        self.lead = lead
        self.summary_changed.emit()


def _summarise(answer: Answer, stop: Stop) -> Generator[Summary, None, list[str]]:
    yield answer.summary
    return [] if stop.requested else answer.lead
