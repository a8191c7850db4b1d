"""The settings of one algorithm, as a form that is built from its declaration."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from narm_core.algorithms.declaration import Algorithm
from narm_core.declaring import Declared, declared
from narm_core.errors import InputError
from narm_core.settings import SECTIONS, Settings
from narm_ui.run.choices import with_field, with_parameter
from narm_ui.run.fields import Field, MeasuresField, NumberField, ShareField, SwitchField, field_for
from narm_ui.run.objective import ObjectiveField
from narm_ui.run.wording import RunWording
from narm_ui.widgets.text import as_rich_text, heading, plain_label, without_mnemonics

_LARGEST_EXACT = 10**15


class SettingsForm(QWidget):
    """Offers only what the algorithm takes. `fields` and `parameters` go by their names."""

    edited = Signal(object)
    """The whole Settings."""

    def __init__(self, algorithm: Algorithm) -> None:
        super().__init__()
        self.algorithm = algorithm
        self.fields: dict[str, Field] = {}
        self.parameters: dict[str, Field] = {}
        self._labels: dict[Field, QLabel] = {}
        self._settings = Settings(algorithm.name)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnMinimumWidth(1, 20 * self.fontMetrics().averageCharWidth())
        self.problem = plain_label(wrap=True)
        self._grid.addWidget(self.problem, 0, 0, 1, 2)
        taken = [each for each in declared(Settings) if algorithm.takes(each.field)]
        for section in SECTIONS:
            if options := [each for each in taken if each.option.section == section]:
                self._add_heading(section)
            for each in options:
                self._add_field(each.field, each.option.label, *self._control(each))
        self._add_parameters()

    def show_settings(self, settings: Settings) -> None:
        self._settings = settings
        shown = self.algorithm.with_defaults(settings)
        for name, field in self.fields.items():
            field.show_value(getattr(shown, name))
        for parameter in self.algorithm.parameters:
            field = self.parameters[parameter.name]
            for widget in (field, self._labels[field]):
                widget.setHidden(parameter.objective not in ("", shown.objective))
            # The line above the form names a value that its control cannot show.
            with suppress(InputError):
                value = parameter.checked(shown.parameters[parameter.name])
                field.show_value(value)
        self.problem.setText(self._problem_with(settings))
        self.problem.setVisible(bool(self.problem.text()))
        if "or_support" in self.fields:
            self.fields["or_support"].setEnabled(bool(shown.or_left or shown.or_right))

    def _problem_with(self, settings: Settings) -> str:
        """Only settings from a file can have one."""
        try:
            self.algorithm.resolve(settings)
        except InputError as error:
            return self.tr("{0} Change that, or restore the defaults.").format(error)
        return ""

    def _control(self, each: Declared) -> tuple[str, Field]:
        """With its explanation."""
        option = each.option
        if each.field == "objective":
            words = {name: RunWording().objective(name) for name in self.algorithm.objectives}
            meanings = "\n".join(f"{label}: {meaning}" for label, meaning in words.values())
            return meanings, ObjectiveField(self.algorithm)
        if option.limits is None:
            return option.help, SwitchField()
        if each.kind is float:
            return option.help, ShareField()
        low, high = option.limits
        unset = option.unset if getattr(self.algorithm, each.field, None) is None else ""
        return option.help, NumberField(low, min(high, _LARGEST_EXACT), unset=unset)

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
        self._labels[field] = label
        field.setAccessibleName(text.replace("&", ""))
        field.setAccessibleDescription(explanation)
        row = self._grid.rowCount()
        for column, widget in enumerate((label, field)):
            widget.setToolTip(as_rich_text(explanation))
            if isinstance(field, MeasuresField):
                self._grid.addWidget(widget, row + column, 0, 1, 2)
            else:
                self._grid.addWidget(widget, row, column)

    def _edit_field(self, name: str, value: object) -> None:
        self.edited.emit(with_field(self._settings, name, value))

    def _edit_parameter(self, name: str, value: bool | float | str) -> None:
        self.edited.emit(with_parameter(self._settings, name, value))
