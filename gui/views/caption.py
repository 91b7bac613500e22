"""The numbers and caveats under a picture."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from ..widgets.style import label


class Caption(QWidget):
    """It keeps to two lines, or three in a tall window, so that the picture neither shrinks nor jumps."""

    def __init__(self) -> None:
        super().__init__()
        self._label = label(name="muted", wrap=True)
        self._label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.more = QToolButton(objectName="link", text="Read on", checkable=True, visible=False)
        self.more.toggled.connect(self._fit)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 0, 12, 6)
        row.addWidget(self._label, 1)
        row.addWidget(self.more, 0, Qt.AlignmentFlag.AlignBottom)

    def text(self) -> str:
        return self._label.text()

    def show_text(self, text: str) -> None:
        self._label.setText(text)
        self._fit()

    def _height_in(self, width: int) -> int:
        return self.fontMetrics().boundingRect(QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap, self.text()).height()

    def _fit(self) -> None:
        usual = (2 if self.window().height() < 850 else 3) * self.fontMetrics().lineSpacing() + 1
        cut = self._height_in(self.width() - 24) > usual
        self.more.setText("Less" if self.more.isChecked() else "Read on")
        self.more.setVisible(cut)
        whole = self._height_in(self.width() - 32 - self.more.sizeHint().width())
        self._label.setFixedHeight(whole if cut and self.more.isChecked() else usual)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()
