"""Messages shown in place, each with what can be done about it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from ..widgets.style import label
from .background import Failure

Actions = Mapping[str, Callable[[], object]]

_MOST_NOTICES = 5


class Banners(QWidget):
    """A message replaces the earlier one of the same name."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str, str] = {}
        self._notices: list[str] = []
        self._frames: dict[str, QFrame] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(6, 6, 6, 0)
        self.hide()

    def say(self, name: str, text: str, actions: Actions | None = None, error: bool = False) -> None:
        self.dismiss(name)
        frame = self._frames[name] = QFrame()
        self.texts[name] = text
        frame.setObjectName("error" if error else "notice")
        row = QHBoxLayout(frame)
        row.setContentsMargins(10, 4, 4, 4)
        message = label(text, wrap=True)
        message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        row.addWidget(message, 1)
        for title, action in (actions or {}).items():
            row.addWidget(button := QPushButton(title))
            button.clicked.connect(partial(self._act, name, action))
        row.addWidget(close := QToolButton(text="✕", autoRaise=True, toolTip="Dismiss"))
        close.clicked.connect(lambda: self.dismiss(name))
        self._column.addWidget(frame)
        self.show()

    def notify(self, text: str) -> None:
        """A notice joins those that have not been dismissed, and does not replace them."""
        self._notices = [*self._notices * ("notice" in self.texts), text]
        self._notices = list(dict.fromkeys(self._notices))[-_MOST_NOTICES:]
        self.say("notice", "\n".join(self._notices))

    def fail(self, name: str, failure: Failure, actions: Actions | None = None) -> None:
        details = (
            {"Copy details": lambda: QGuiApplication.clipboard().setText(failure.details)} if failure.details else {}
        )
        self.say(name, failure.message, {**details, **(actions or {})}, error=True)

    def _act(self, name: str, action: Callable[[], object], *_: object) -> None:
        self.dismiss(name)
        action()

    def dismiss(self, name: str) -> None:
        if frame := self._frames.pop(name, None):
            del self.texts[name]
            frame.hide()
            frame.deleteLater()
        self.setVisible(bool(self._frames))
