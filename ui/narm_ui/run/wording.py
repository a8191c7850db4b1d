"""Runs and their settings, in the user's words."""

from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject

from narm_core.algorithms.registry import algorithm_named
from narm_core.mining import Progress
from narm_core.results import Result, Run
from narm_core.settings import Settings
from narm_core.summary.asking import question_text
from narm_core.table.words import left_to_right
from narm_ui.run.choices import defaults_of
from narm_ui.widgets.rule_words import count_of_rules, uncertain_in

# A guess at the time left is wild until this much of the work and of the time has gone by.
_LEAST_DONE = 0.02
_LEAST_SECONDS = 0.5

_QUESTIONS: WeakKeyDictionary[Run, str] = WeakKeyDictionary()


class RunWording(QObject):
    def objective(self, name: str) -> tuple[str, str]:
        """Its label, and what it favours."""
        return {
            "gain": (self.tr("Narrow gain"), self.tr("many correct rows in narrow ranges.")),
            "quantminer": (
                self.tr("QuantMiner's"),
                self.tr("like gain, and prefers ranges that hold few of a column's rows."),
            ),
            "leverage": (self.tr("Leverage"), self.tr("the most rows beyond what chance gives.")),
            "cvnar-f1": (
                self.tr("CVNAR F1"),
                self.tr("accuracy + confidence + leverage; favours rules of few rows."),
            ),
            "cvnar-f2": (
                self.tr("CVNAR F2"),
                self.tr("certainty factor + confidence + support; favours rules of many rows."),
            ),
            "pareto": (
                self.tr("Several (front)"),
                self.tr("the rules that no other beats on every one of the measures you pick."),
            ),
        }.get(name, (name, self.tr("a weighted sum of measures.")))

    def duration(self, seconds: float) -> str:
        if seconds < 10:
            return self.tr("{0:.1f} s").format(max(seconds, 0.1))
        if seconds < 90:
            return self.tr("{0:.0f} s").format(seconds)
        if seconds < 90 * 60:
            return self.tr("{0:.0f} min").format(seconds / 60)
        return self.tr("{0:.1f} h").format(seconds / 3600)

    def outcome(self, result: Result) -> str:
        rules, time = count_of_rules(len(result.rules)), self.duration(result.search_seconds)
        uncertain = uncertain_in(result)
        if result.stopped and result.rules:
            return self.tr("Stopped after {0}, with {1} so far").format(time, rules)
        if result.stopped:
            return self.tr("Stopped after {0}, before any rule was found").format(time)
        if result.rules and uncertain:
            return self.tr("Found {0} and {1:,} uncertain, in {2}").format(rules, uncertain, time)
        if result.rules:
            return self.tr("Found {0} in {1}").format(rules, time)
        if uncertain:
            return self.tr("No rule is credible, {0:,} uncertain").format(uncertain)
        return self.tr("No rule was found")

    def effort(self, result: Result) -> str:
        title = algorithm_named(result.settings.algorithm).title
        if result.templates > 1:
            return self.tr("{0} tried {1:,} candidate rules for {2:,} templates.").format(
                title, result.evaluations, result.templates
            )
        return self.tr("{0} tried {1:,} candidate rules.").format(title, result.evaluations)

    def progress(self, progress: Progress) -> str:
        parts = [
            self.tr("{0} so far").format(count_of_rules(len(progress.rules))),
            self.tr("{0:,} candidates tried").format(progress.evaluations),
        ]
        left = progress.seconds_left
        if left and progress.done >= _LEAST_DONE and progress.seconds >= _LEAST_SECONDS:
            parts.append(self.tr("about {0} left").format(self.duration(left)))
        return " · ".join(parts)

    def question(self, run: Run) -> str:
        if run not in _QUESTIONS:
            _QUESTIONS[run] = left_to_right(question_text(run.dataset.table, run.scheme))
        return _QUESTIONS[run]

    def changes(self, settings: Settings) -> str:
        """Where resolved settings differ from their algorithm's defaults."""
        defaults = defaults_of(settings.algorithm)
        phrases = {
            "min_support": self.tr("support ≥ {0}"),
            "min_confidence": self.tr("confidence ≥ {0}"),
            "min_numeric": self.tr("at least {0} numeric"),
            "max_numeric": self.tr("at most {0} numeric"),
            "or_left": self.tr("{0} OR in If"),
            "or_right": self.tr("{0} OR in Then"),
            "or_support": self.tr("an OR adds ≥ {0}"),
            "rules_per_template": self.tr("{0} rules a template"),
            "objective": self.tr("objective {0}"),
            "fold": self.tr("folded"),
            "seed": self.tr("seed {0}"),
            "budget": self.tr("{0:,} candidates"),
        }
        parts = [
            phrase.format(f"{value * 100:g}%" if isinstance(value, float) else value)
            for name, phrase in phrases.items()
            if (value := getattr(settings, name)) not in (None, getattr(defaults, name))
        ]
        algorithm = algorithm_named(settings.algorithm)
        usual = algorithm.default_parameters(settings.objective)
        for parameter in algorithm.parameters:
            value = settings.parameters.get(parameter.name, usual[parameter.name])
            if value != usual[parameter.name]:
                parts.append(f"{parameter.label.lower()} {value}")
        return ", ".join(parts) or self.tr("defaults")
