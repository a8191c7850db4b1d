"""The About box."""

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from narm_core.version import __version__


class AboutBox(QMessageBox):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("About NARM Desktop"))
        self.setIconPixmap(QApplication.windowIcon().pixmap(72))
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.addButton(self.tr("OK"), QMessageBox.ButtonRole.RejectRole)
        self.setText(f"NARM Desktop {__version__}")
        self.setInformativeText(
            self.tr(
                "Finds numerical association rules in a table. It works offline: your data never "
                "leaves this computer.\n\nFree software under the MIT licence. Built with Qt {0} "
                "(LGPL 3), NumPy, pandas, Numba, pyqtgraph and Material Design Icons."
            ).format(qVersion())
        )
