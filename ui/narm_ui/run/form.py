"""The settings of one algorithm, as a form that is built from its declaration."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from narm_core.algorithms.declaration import (
    MAX_ALTERNATIVES,
    MAX_RULES_PER_TEMPLATE,
    Algorithm,
)
from narm_core.settings import Settings
from narm_core.table.limits import MAX_COLUMNS
from narm_ui.run.choices import in_effect, with_field, with_parameter
from narm_ui.run.fields import ChoiceField, Field, NumberField, ShareField, SwitchField, field_for
from narm_ui.run.wording import RunWording
from narm_ui.widgets.text import as_rich_text, heading, without_mnemonics

_LARGEST_EXACT = 10**15
_MAX_BUDGET = 10**12


class SettingsForm(QWidget):
    """Offers only what the algorithm takes. `fields` and `parameters` go by their names."""

    edited = Signal(object)
    """The whole Settings."""

    def __init__(self, algorithm: Algorithm) -> None:
        super().__init__()
        self.algorithm = algorithm
        self.fields: dict[str, Field] = {}
        self.parameters: dict[str, Field] = {}
        self._settings = Settings(algorithm.name)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnMinimumWidth(1, 20 * self.fontMetrics().averageCharWidth())
        self._add_thresholds()
        if algorithm.takes_alternatives:
            self._add_alternatives()
        if algorithm.uses_templates:
            self._add_template_options()
        self._add_search_options()
        self._add_parameters()

    def show_settings(self, settings: Settings) -> None:
        self._settings = settings
        shown = in_effect(settings)
        for name, field in self.fields.items():
            field.show_value(getattr(shown, name))
        for name, field in self.parameters.items():
            field.show_value(shown.parameters[name])
        if "or_support" in self.fields:
            self.fields["or_support"].setEnabled(bool(shown.or_left or shown.or_right))

    def _add_thresholds(self) -> None:
        self._add_heading(self.tr("Rules to keep"))
        self._add_field(
            "min_support",
            self.tr("Minimum s&upport"),
            self.tr("The share of all rows that must meet both If and Then."),
            ShareField(),
        )
        self._add_field(
            "min_confidence",
            self.tr("Minimum &confidence"),
            self.tr("Of the rows that meet If, the share that must also meet Then."),
            ShareField(),
        )
        self._add_field(
            "min_numeric",
            self.tr("Numeric columns, at &least"),
            self.tr("Counted over both sides. With 0, a rule may hold categories alone."),
            NumberField(0, MAX_COLUMNS),
        )
        unlimited = self.tr("No limit") if self.algorithm.max_numeric is None else ""
        self._add_field(
            "max_numeric",
            self.tr("Numeric columns, at &most"),
            self.tr("Counted over both sides. More columns make longer rules and a longer search."),
            NumberField(0, MAX_COLUMNS, unset=unlimited),
        )
        if self.algorithm.group != "auto":
            self._add_field(
                "fold",
                self.tr("Fold similar rules"),
                self.tr(
                    "List the supported rules as Auto would: strong ones first, with near copies "
                    "folded under them. The others are set aside."
                ),
                SwitchField(),
            )

    def _add_alternatives(self) -> None:
        self._add_heading(self.tr("Alternatives"))
        alternatives = self.tr("How many further ranges may be joined to this side with “or”.")
        for name, label in (
            ("or_left", self.tr("ORs in &If")),
            ("or_right", self.tr("ORs in &Then")),
        ):
            self._add_field(name, label, alternatives, NumberField(0, MAX_ALTERNATIVES))
        self._add_field(
            "or_support",
            self.tr("Support that an OR must add"),
            self.tr("The share of all rows that each further range must bring to the rule."),
            ShareField(),
        )

    def _add_template_options(self) -> None:
        self._add_field(
            "rules_per_template",
            self.tr("Rules for each template"),
            self.tr("More than 1 looks for further rules with the same columns but other ranges."),
            NumberField(1, MAX_RULES_PER_TEMPLATE),
        )

    def _add_search_options(self) -> None:
        self._add_heading(self.tr("Search"))
        if self.algorithm.objectives:
            words = {name: RunWording().objective(name) for name in self.algorithm.objectives}
            self._add_field(
                "objective",
                self.tr("&Objective"),
                "\n".join(f"{label}: {meaning}" for label, meaning in words.values()),
                ChoiceField({name: label for name, (label, _) in words.items()}),
            )
        self._add_field(
            "seed",
            self.tr("S&eed"),
            self.tr("Fixes the random choices: the same seed always gives the same rules."),
            NumberField(0, _LARGEST_EXACT),
        )
        self._add_field(
            "budget",
            self.tr("Candidate rules to try"),
            self.tr("A budget for the whole run, in place of the algorithm's own length."),
            NumberField(1, _MAX_BUDGET, unset=self.tr("Automatic")),
        )

    def _add_parameters(self) -> None:
        if self.algorithm.parameters:
            self._add_heading(self.tr("Parameters of {0}").format(self.algorithm.title))
        for parameter in self.algorithm.parameters:
            self.parameters[parameter.name] = field = field_for(parameter)
            field.edited.connect(partial(self._edit_parameter, parameter.name))
            explanation = self.tr("{0}\nDefault: {1}").format(parameter.help, parameter.default)
            self._add_row(without_mnemonics(parameter.label), explanation, field)

    def _add_field(self, name: str, label: str, explanation: str, field: Field) -> None:
        self.fields[name] = field
        field.edited.connect(partial(self._edit_field, name))
        self._add_row(label, explanation, field)

    def _add_heading(self, text: str) -> None:
        label = heading(text, 1, wrap=True)
        label.setContentsMargins(0, 8, 0, 0)
        self._grid.addWidget(label, self._grid.rowCount(), 0, 1, 2)

    def _add_row(self, text: str, explanation: str, field: Field) -> None:
        label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        label.setBuddy(field)
        field.setAccessibleName(text.replace("&", ""))
        field.setAccessibleDescription(explanation)
        row = self._grid.rowCount()
        for column, widget in enumerate((label, field)):
            widget.setToolTip(as_rich_text(explanation))
            self._grid.addWidget(widget, row, column)

    def _edit_field(self, name: str, value: object) -> None:
        self.edited.emit(with_field(self._settings, name, value))

    def _edit_parameter(self, name: str, value: bool | float | str) -> None:
        self.edited.emit(with_parameter(self._settings, name, value))
