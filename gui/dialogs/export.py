"""The format, size and title of an exported figure."""

from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from ...engine.concepts.figures import Figure
from .base import Dialog

_AUTOMATIC = 0.75


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, figure: Figure) -> None:
        super().__init__(parent, "Export the figure", "Export…")
        self.kind = QComboBox()
        self.kind.addItems(["PDF", "SVG", "PNG"])
        self.kind.setCurrentText(str(QSettings().value("format", "PDF")))
        self.accepted.connect(lambda: QSettings().setValue("format", self.kind.currentText()))
        self.title = QLineEdit(figure.title, placeholderText="The view's answer")
        self.inches = QDoubleSpinBox(minimum=1.5, maximum=40, singleStep=0.25, suffix=" in", value=figure.width)
        self.tall = QDoubleSpinBox(
            minimum=_AUTOMATIC, maximum=40, singleStep=0.25, suffix=" in", specialValueText="Automatic"
        )
        self.tall.setValue(figure.height or _AUTOMATIC)
        self.dpi = QSpinBox(minimum=50, maximum=1200, singleStep=50, suffix=" dpi", value=figure.dpi)
        widths = QHBoxLayout()
        widths.addWidget(self.inches, 1)
        for name, width in Figure.WIDTHS.items():
            widths.addWidget(preset := QPushButton(name.capitalize(), autoDefault=False))
            preset.clicked.connect(lambda _=False, width=width: self.inches.setValue(width))
        form = QFormLayout()
        for title, field in (
            ("Format", self.kind),
            ("Title", self.title),
            ("Width", widths),
            ("Height", self.tall),
            ("Resolution", self.dpi),
        ):
            form.addRow(title, field)
        self.column.addLayout(form)

    def changes(self) -> dict[str, Any]:
        height = self.tall.value() if self.tall.value() >= 1 else None
        return {"title": self.title.text(), "width": self.inches.value(), "height": height, "dpi": self.dpi.value()}
