"""A few lines of code to copy."""

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from ..widgets.style import label
from .base import Dialog


class SnippetDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, lead: str, code: str) -> None:
        super().__init__(parent, title)
        self.code = QPlainTextEdit(code, readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy = self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(code))
        self.column.addWidget(label(lead, wrap=True))
        self.column.addWidget(self.code)
        self.resize(860, min(560, 100 + self.code.fontMetrics().lineSpacing() * (code.count("\n") + 2)))
        self.finished.connect(self.deleteLater)
