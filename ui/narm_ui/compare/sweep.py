"""Asking for one algorithm with several values of one of its settings."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.compare.variants import Variant, swept, value_text
from narm_core.declaring import declared
from narm_core.errors import InputError
from narm_core.settings import Settings
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.text import plain_label

_Button = QDialogButtonBox.StandardButton
_USUAL_VALUES = {
    "min_support": "0.05, 0.1, 0.2",
    "min_confidence": "0.5, 0.7, 0.9",
    "budget": "10000, 100000, 1000000",
    "max_numeric": "1, 2, 3",
}


def _around_default(parameter: Parameter) -> str:
    default = parameter.default
    if isinstance(default, bool):
        return "false, true"
    if isinstance(default, str):
        if parameter.picks_several:
            return f"{default}; {default.rpartition(',')[0]}"
        return ", ".join(parameter.choices)
    near = (
        min(max(default * factor, parameter.minimum), parameter.maximum) for factor in (0.5, 1, 2)
    )
    return ", ".join(dict.fromkeys(value_text(type(default)(value)) for value in near))


class SweepDialog(QDialog):
    """Each setting comes with values to start from."""

    def __init__(self, algorithm: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Vary one setting"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.variants: list[str] = []
        self.algorithm, self.setting, self.values = QComboBox(), QComboBox(), QLineEdit()
        self.message = plain_label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.message.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.buttons = dialog_buttons(_Button.Ok | _Button.Cancel)
        self._offers: dict[str, tuple[str, str]] = {}
        """For each setting, what it means and its first values."""
        for name, each in ALGORITHMS.items():
            self.algorithm.addItem(each.title, name)
        self.algorithm.setCurrentIndex(self.algorithm.findData(algorithm))
        form = QFormLayout(self)
        form.addRow(self.tr("&Algorithm"), self.algorithm)
        form.addRow(self.tr("&Setting"), self.setting)
        form.addRow(self.tr("&Values"), self.values)
        form.addRow(self.message)
        form.addRow(self.buttons)
        self.setMinimumWidth(70 * self.fontMetrics().averageCharWidth())
        self.algorithm.currentIndexChanged.connect(self._list_settings)
        self.setting.currentIndexChanged.connect(self._offer_values)
        self.values.textChanged.connect(self._check)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._list_settings()

    @property
    def _chosen(self) -> Algorithm:
        return ALGORITHMS[self.algorithm.currentData()]

    def _list_settings(self) -> None:
        algorithm = self._chosen
        values = _USUAL_VALUES | {"objective": ", ".join(algorithm.objectives)}
        entries = [(p.name, p.label, p.help, _around_default(p)) for p in algorithm.parameters]
        entries.sort(key=lambda entry: bool(self._objective_for(entry[0])))
        entries += [
            (each.field, each.option.label.replace("&", ""), each.option.help, values[each.field])
            for each in declared(Settings)
            if each.field in values and algorithm.takes(each.field)
        ]
        self._offers = {name: (meaning, first) for name, _, meaning, first in entries}
        self.setting.clear()
        for name, label, _, _ in entries:
            self.setting.addItem(label, name)

    def _objective_for(self, name: str) -> str:
        return next((p.objective for p in self._chosen.parameters if p.name == name), "")

    def _offer_values(self) -> None:
        if name := self.setting.currentData():
            self.values.setText(self._offers[name][1])
            self._check()

    def _check(self) -> None:
        name, self.variants = self.setting.currentData(), []
        objective = self._objective_for(name)
        base = Variant(self._chosen, {"objective": objective} if objective else {})
        try:
            variants = swept([base.text], f"{name}={self.values.text().strip() or ','}")
            for variant in variants:
                Variant.parse(variant).applied(Settings())
        except InputError as error:
            self.message.setText(str(error))
        else:
            self.variants = variants
            advice = self.tr("Each value gets a row of its own. Put commas between them.")
            self.message.setText(f"{self._offers[name][0]}\n{advice}")
        self.buttons.button(_Button.Ok).setEnabled(bool(self.variants))
