"""A large button that describes a sample."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout

from narm_core.reading.samples import Sample
from narm_ui.widgets.text import heading, plain_label


class SampleCard(QPushButton):
    def __init__(self, sample: Sample) -> None:
        super().__init__(autoDefault=True)
        self.setAccessibleName(sample.title)
        self.setAccessibleDescription(sample.description)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        credit = plain_label(sample.credit, wrap=True, muted=True)
        small = credit.font()
        small.setPointSizeF(small.pointSizeF() * 0.9)
        credit.setFont(small)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(14, 12, 14, 12)
        self._layout.addWidget(heading(sample.title))
        self._layout.addWidget(plain_label(sample.description, wrap=True))
        self._layout.addStretch()
        self._layout.addWidget(credit)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()
