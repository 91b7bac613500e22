"""The status bar: progress, Cancel, and the device."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QProgressBar, QPushButton, QSizePolicy, QStatusBar

from ...engine.base.task import Progress
from ..document import Document
from ..widgets.style import label
from .background import Background

_QUIET_MS = 250
"""Work that ends sooner shows no progress."""


class Status(QStatusBar):
    def __init__(self, document: Document, background: Background) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document = document
        self._progress: Progress | None = None
        self._done = ""
        self.text = label(name="muted")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text.setIndent(6)
        self.bar = QProgressBar(textVisible=False, maximumWidth=180, visible=False)
        self.cancel = QPushButton("Cancel", visible=False)
        self.cancel.clicked.connect(background.cancel)
        self.device = QComboBox(toolTip="The processor that does the maths", placeholderText="Device")
        self.device.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.device.activated.connect(lambda _: background.use_device(self.device.currentText().lower()))
        self.addWidget(self.text, 1)
        for widget in (self.bar, self.cancel, self.device):
            self.addPermanentWidget(widget)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._show)
        background.progressed.connect(self._progressed)
        background.devices_found.connect(self._show_devices)
        document.figure_changed.connect(self.say)

    def say(self, text: str = "") -> None:
        """What has just been done. It stays until the next change."""
        self._done = text
        self._show()

    def _show_devices(self, devices: list[str], current: str) -> None:
        self.device.clear()
        self.device.addItems([device.upper() for device in devices])
        self.device.setCurrentIndex(devices.index(current) if current in devices else -1)

    def _progressed(self, progress: Progress | None) -> None:
        if progress and not self._progress:
            self._quiet.start()
        self._progress = progress
        self._show()

    def _show(self) -> None:
        progress = None if self._quiet.isActive() else self._progress
        self.bar.setVisible(bool(progress))
        self.cancel.setVisible(bool(progress))
        if progress:
            self.text.setText(f"{progress.message}…")
            self.bar.setMaximum(1000 if progress.total else 0)
            self.bar.setValue(int(1000 * progress.done / (progress.total or 1)))
        elif self._done:
            self.text.setText(self._done)
        elif analysis := self._document.analysis:
            space, words = analysis.space, len(analysis.matches)
            if analysis.project.reads_texts:
                self.text.setText(
                    f"{words - analysis.left_out:,} of {words:,} texts usable  ·  {space.width:,} dimensions"
                )
                return
            rows = f"{space.rows:,} {'tokens' if space.layer is None else 'background words'}"
            self.text.setText(
                f"{words - analysis.left_out:,} of {words:,} words usable  ·  {rows} in {space.width:,} dimensions"
            )
        else:
            self.text.clear()
