"""The main window. It lays out the parts and connects them."""

from PySide6.QtCore import QEvent, QObject, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from ..engine.base.errors import LargeDownload
from ..engine.base.shipped import RESOURCES
from ..engine.models.cache import models_on_disk, whole_models_on_disk
from ..engine.scenes.scene import Scene
from .commands import Parts, add_menus
from .concepts.concept_editor import ConceptEditor
from .concepts.word_editor import WordEditor
from .dialogs.asking import Button, ask
from .document import Document
from .files.exports import Exports
from .files.project_files import ProjectFiles
from .views.pickers import Pickers
from .views.view_area import ViewArea
from .views.view_bar import ViewBar
from .widgets.style import tip
from .work.background import Background, Failure
from .work.banners import Banners
from .work.status import Status


class Window(QMainWindow):
    def __init__(self, device: str = "auto") -> None:
        super().__init__(acceptDrops=True)
        self.document = document = Document(self)
        self.background = background = Background(document, device)
        self.banners = Banners()
        self.files = ProjectFiles(self, document, background, self.banners)
        self.exports = Exports(self, document, background)
        self.concepts, self.words = ConceptEditor(document), WordEditor(document)
        self.pickers, self.status = Pickers(document), Status(document, background)
        self.view_bar, self.view = ViewBar(document), ViewArea(document, self.pickers.beside)
        self._listed_for: object = None
        self._lay_out()
        parts = Parts(self, document, background, self.files, self.exports, self.concepts, self.words, self.view)
        add_menus(parts, self.pickers)

        background.started.connect(lambda: self.banners.dismiss("analysis"))
        background.stopped.connect(self._show_stop)
        background.noticed.connect(self.banners.notify)
        background.card_unused.connect(self._show_unused_card)
        background.job_failed.connect(lambda failure: self.banners.fail("job", failure))
        document.refused.connect(lambda text: self.banners.say("edit", text, error=True))
        document.project_changed.connect(lambda: self.banners.dismiss("edit"))
        document.analysis_changed.connect(self._list_models)
        background.idle.connect(self._list_models)
        document.export_wanted.connect(self.exports.follow)
        document.typing_ends.connect(self._leave_editor)
        self.files.changed.connect(self._show_title)
        for source in (self.files, self.exports):
            source.done.connect(self.status.say)
        self.exports.done.connect(lambda: self.banners.dismiss("job"))
        self.words.layer_wanted.connect(self._use_layer)
        self._show_title()

    def _lay_out(self) -> None:
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        left, across = (
            QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False),
            QSplitter(childrenCollapsible=False),
        )
        for splitter, parts, sizes in (
            (left, (self.concepts, self.words), [380, 320]),
            (across, (left, self.view), [380, 985]),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
        across.setStretchFactor(1, 1)
        self.setCentralWidget(centre := QWidget())
        self._column = column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banners)
        column.addWidget(self.view_bar)
        column.addWidget(across, 1)
        self.view.installEventFilter(self)
        self.addToolBar(self.pickers)
        self.concepts.tree.setFocus()
        self.setStatusBar(self.status)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        if geometry := QSettings().value("geometry"):
            self.restoreGeometry(geometry)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The choice of view stands over the view where there is room, and otherwise across the whole window."""
        if event.type() == QEvent.Type.Resize:
            fits = self.view.width() >= self.view_bar.sizeHint().width() + 8
            if fits != (self.view_bar.parent() is self.view):
                column = self.view.column if fits else self._column
                column.insertWidget(column.count() - 1, self.view_bar)
        return False

    def _leave_editor(self) -> None:
        """Qt's editors hand in their text when they lose the focus."""
        if editor := self.focusWidget():
            editor.clearFocus()
            (editor if editor.isVisible() else editor.parentWidget() or self).setFocus()

    def _use_layer(self, layer: int) -> None:
        self.document.configure(layer=layer)
        self.background.allow_download()  # the offer stated its size

    def _list_models(self) -> None:
        def show(found: tuple[list[str], set[str]]) -> None:
            self.pickers.on_disk, self.words.whole_models = found
            self.pickers.refill()
            self.words.show_offer()

        # Any piece of work may have downloaded the rest of a model, so an offer of it is looked at again.
        space = self.document.project.space
        if self._listed_for != (use := (space.model, space.layer is None, space.texts, self.background.downloads)):
            self._listed_for = use
            self.background.run(
                "Listing the models on disk", lambda _: (models_on_disk(), whole_models_on_disk()), show
            )

    def _show_unused_card(self, reason: str) -> None:
        self.status.device.setToolTip(tip(reason))
        if QSettings().value("unused card") != reason:
            self.banners.say("card", reason, {"Don't say again": lambda: QSettings().setValue("unused card", reason)})

    def _show_stop(self, failure: Failure | None) -> None:
        project, retry = self.document.project, {"Try again": self.background.refresh}
        if failure is None:
            self.banners.say("analysis", "The analysis was cancelled.", {"Resume": self.background.refresh})
        elif isinstance(failure.error, LargeDownload):
            self.banners.say("analysis", failure.message, {"Download": self.background.allow_download})
        elif project.settings.layer is not None and not (project.reads_texts or self.document.analysis):
            self.banners.fail(
                "analysis", failure, {**retry, "Use the unembedding": lambda: self.document.configure(layer=None)}
            )
        else:
            self.banners.fail("analysis", failure, retry)
        scene = self.document.scene
        if not self.document.scene_is_current or (scene.partial and not scene.has_picture):
            self.document.set_scene(
                Scene(
                    sentence="There is nothing to show yet. See the message above.",
                    options=scene.options,
                    uses_beside=scene.uses_beside,
                )
            )

    def _show_title(self) -> None:
        name = self.files.path.name if self.files.path else self.document.project.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – ConceptLens")
        self.setWindowModified(self.document.modified)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            self.files.open(paths[0])
        else:
            self.banners.say("file", "Drop one file at a time.", error=True)

    def _exports_are_done(self) -> bool:
        """Wait for them, unless the user says otherwise. One that fails keeps the window open, to say why."""
        background, titles = self.background, {Button.Abort: "Quit without it", Button.Cancel: "Stay"}
        while background.exporting:
            self.banners.dismiss("job")
            text = f"ConceptLens will close when it has written {background.exporting[0].name}."
            answer = ask(self, text, Button.Abort | Button.Cancel, Button.Cancel, titles, background.export_ended)
            if answer != Button.NoButton or "job" in self.banners.texts:
                return answer == Button.Abort
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.files.may_discard() and self._exports_are_done()):
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.files.close()
        self.background.close(seconds=0.5)
