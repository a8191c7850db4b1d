"""The controls of the settings form. Each has `show_value` and the signal `edited`."""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeAlias

from PySide6.QtCore import QLocale, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QMenu, QPushButton, QSizePolicy

from narm_core.algorithms.declaration import Parameter
from narm_core.rules.measures import MEASURES
from narm_ui.widgets.wheel import wheel_needs_focus

_DECIMALS = 6


class NumberField(QDoubleSpinBox):
    """Whole or not. With `unset`, one step below the minimum stands for None under that name."""

    edited = Signal(object)

    def __init__(self, low: float, high: float, *, whole: bool = True, unset: str = "") -> None:
        super().__init__()
        self._whole = whole
        self.setDecimals(0 if whole else _DECIMALS)
        self.setRange(low - 1 if unset else low, high)
        self.setSpecialValueText(unset)
        self.setSingleStep(1 if whole or high - low > 20 else 0.1 if high - low > 1 else 0.01)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        wheel_needs_focus(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.valueChanged.connect(lambda: self.edited.emit(self.setting()))

    def setting(self) -> float | None:
        if self.specialValueText() and self.value() == self.minimum():
            return None
        return int(self.value()) if self._whole else self.value()

    def show_value(self, value: Any) -> None:
        # Setting an equal value would rewrite the text under the user's fingers.
        if value != self.setting():
            with QSignalBlocker(self):
                self.setValue(self.minimum() if value is None else self._as_shown(value))

    def _as_shown(self, value: float) -> float:
        return value

    def textFromValue(self, value: float) -> str:
        locale = self.locale()
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        return locale.toString(
            value, "f", QLocale.FloatingPointPrecisionOption.FloatingPointShortest.value
        )


class ShareField(NumberField):
    """A fraction, shown as a percentage."""

    def __init__(self) -> None:
        super().__init__(0, 100, whole=False)
        self.setSuffix("%")

    def setting(self) -> float:
        return round(self.value() / 100, _DECIMALS + 2)

    def _as_shown(self, value: float) -> float:
        return value * 100


class ChoiceField(QComboBox):
    edited = Signal(object)

    def __init__(self, labels: Mapping[str, str]) -> None:
        super().__init__()
        for value, label in labels.items():
            self.addItem(label, value)
        wheel_needs_focus(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.currentIndexChanged.connect(self._choose)

    def _choose(self) -> None:
        self.edited.emit(self.currentData())

    def show_value(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findData(value))


class SwitchField(QCheckBox):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.toggled.connect(lambda checked: self.edited.emit(checked))

    def show_value(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.setChecked(bool(value))


class MeasuresField(QPushButton):
    """A menu of ticks, which allows neither too few nor too many."""

    edited = Signal(object)

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self._parameter, self._picked = parameter, list[str]()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMenu(menu := QMenu(self))
        self.ticks = {name: menu.addAction(MEASURES[name].label) for name in parameter.choices}
        for name, tick in self.ticks.items():
            tick.setCheckable(True)
            tick.triggered.connect(partial(self._toggle, name))

    def show_value(self, value: Any) -> None:
        self._picked = picked = value.split(",")
        self.setText(", ".join(MEASURES[name].label for name in picked))
        for name, tick in self.ticks.items():
            tick.setChecked(name in picked)
            limit = self._parameter.minimum if name in picked else self._parameter.maximum
            tick.setEnabled(len(picked) != limit)

    def _toggle(self, name: str, *_: object) -> None:
        others = [other for other in self._picked if other != name]
        self.edited.emit(",".join(others if name in self._picked else [*others, name]))


Field: TypeAlias = NumberField | ChoiceField | SwitchField | MeasuresField


def field_for(parameter: Parameter) -> Field:
    if isinstance(parameter.default, bool):
        return SwitchField()
    if parameter.picks_several:
        return MeasuresField(parameter)
    if isinstance(parameter.default, str):
        return ChoiceField({choice: choice for choice in parameter.choices})
    whole = isinstance(parameter.default, int)
    return NumberField(parameter.minimum, parameter.maximum, whole=whole)
