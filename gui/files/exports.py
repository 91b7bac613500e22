"""Everything that leaves the window: figures, numbers, results, directions and the methods paragraph."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from ...engine.base.errors import WouldReplace
from ...engine.base.files import write_bytes
from ...engine.base.registry import VIEWS
from ...engine.base.task import Task
from ...engine.concepts.figures import Figure
from ...engine.scenes.scene import Scene
from ..dialogs.asking import Button, ask, ask_save_path, last_folder
from ..document import Document
from ..work.background import Background

if TYPE_CHECKING:
    from ...engine.scenes.context import Context


class Exports(QObject):
    """Each takes what it needs from the document at once, and does the rest as a job."""

    done = Signal(str)

    def __init__(self, window: QWidget, document: Document, background: Background) -> None:
        super().__init__(window)
        self._window, self._document, self._background = window, document, background

    def _context(self) -> Callable[[Task], "Context"]:
        project, figure, analysis = (self._document.project, self._document.current_figure(), self._document.analysis)

        def make(task: Task) -> "Context":
            from ...engine.scenes.context import Context

            session = self._background.session()
            return Context(session, session.study(project, task), figure, analysis, strict=False)

        return make

    def _scene(self) -> Callable[[Task], Scene]:
        """The scene on screen or, while that is stale or partial, the one that it will become."""
        scene, context = self._document.scene, self._context()
        if self._document.scene_is_current and not scene.partial and scene.panels:
            return lambda _: scene

        def build(task: Task) -> Scene:
            from ...engine.scenes.context import build_scene

            return build_scene(context(task))

        return build

    def _name(self) -> str:
        return self._document.figure.name or f"{self._document.project.name} {self._document.figure.view}"

    def _run(self, path: Path, write: Callable[[Task, bool], object], force: bool = False) -> None:
        """The file dialog asks only about a name. If more than an output would be lost, this asks again."""

        def attempt(task: Task) -> str | None:
            try:
                write(task, force)
            except WouldReplace as refusal:
                return refusal.loss
            return None

        def finish(loss: str | None) -> None:
            if loss is None:
                self.done.emit(f"Saved {path}")
            elif (
                ask(self._window, loss, Button.Yes | Button.Cancel, Button.Cancel, {Button.Yes: "Replace"})
                == Button.Yes
            ):
                self._run(path, write, force=True)

        self._background.export(path, attempt, finish)

    def figure(self) -> None:
        from ..dialogs.export import ExportDialog

        dialog = ExportDialog(self._window, self._document.figure)
        if dialog.exec():
            self._document.pose(**dialog.changes())
            kind = dialog.kind.currentText().lower()
            if path := ask_save_path(
                self._window, "Export the figure", self._name(), kind, f"{kind.upper()} (*.{kind})"
            ):
                self.write_figure(path)
        dialog.deleteLater()

    def numbers(self) -> None:
        if path := ask_save_path(self._window, "Export the figure's numbers", self._name(), "csv", "CSV (*.csv)"):
            self.write_figure(path)

    def write_figure(self, path: Path) -> None:
        scene, project, figure = self._scene(), self._document.project, self._document.figure

        def write(task: Task, force: bool) -> None:
            from ...engine.figures import figure_content, figure_path

            target = figure_path(project, figure, path, force)
            write_bytes(target, figure_content(scene(task), figure, target.suffix.lower()[1:], task))

        self._run(path, write)

    def copy_figure(self) -> None:
        scene, figure = self._scene(), self._document.figure

        def draw(task: Task) -> QImage:
            from ...engine.figures import figure_content

            return QImage.fromData(figure_content(scene(task), figure, "png", task))

        def copy(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self.done.emit("Copied the figure")

        self._background.run("Drawing the figure", draw, copy)

    def results(self) -> None:
        kinds = "HDF5 (*.h5);;CSV (*.csv);;JSON (*.json)"
        if path := ask_save_path(
            self._window, "Export the results", f"{self._document.project.name} results", "h5", kinds
        ):
            self.write_results(path)

    def write_results(self, path: Path) -> None:
        project = self._document.project

        def write(task: Task, force: bool) -> None:
            from ...engine.reports.results import save_results

            save_results(self._background.session().analyse(project, task), path, task, force=force)

        self._run(path, write)

    def direction(self) -> None:
        if self._document.figure.view not in ("directions", "steering"):
            self._document.show_view("directions")
            self.done.emit("Click the row of the direction that you want, and export again")
        elif path := ask_save_path(
            self._window, "Export the direction", self._name(), "safetensors", "Safetensors (*.safetensors)"
        ):
            context = self._context()

            def write(task: Task, force: bool) -> None:
                from ...engine.scenes.direction_options import chosen_direction

                chosen_direction(context(task)).save(path, force)

            self._run(path, write)

    def copy_methods(self) -> None:
        project = self._document.project

        def write(task: Task) -> str:
            from ...engine.reports.methods import methods_paragraph

            return methods_paragraph(self._background.session().analyse(project, task, verdicts=False))

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self.done.emit("Copied a methods paragraph")

        self._background.run("Writing the methods paragraph", write, copy)

    def keep_figure(self) -> None:
        figure = self._document.figure
        name, accepted = QInputDialog.getText(
            self._window, "Save this figure", "Name", text=figure.name or VIEWS[figure.view].title
        )
        if accepted and name.strip():
            self.keep_figure_as(name.strip())

    def keep_figure_as(self, name: str) -> None:
        """Only the choices that the view really used, so that one left over cannot fail it later."""
        document = self._document
        document.pose(name=name)
        scene, figure = document.scene, document.current_figure()
        used = {option.key: option.value for option in scene.options}
        if scene.table.current and scene.table.current.action == "option":
            used[scene.table.current.key] = scene.table.current.value
        settled = {"options": used, "concepts": tuple(tick.id for tick in scene.ticks if tick.ticked)}
        figure = figure.model_copy(update=settled) if document.scene_is_current and scene.panels else figure
        figures = {saved.name: saved for saved in document.project.figures} | {name: figure}
        document.change("Save a figure", replace(document.project, figures=tuple(figures.values())))

    def forget_figure(self, figure: Figure) -> None:
        kept = tuple(saved for saved in self._document.project.figures if saved != figure)
        self._document.change("Delete a figure", replace(self._document.project, figures=kept))

    def draw_saved(self, kind: str) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "A folder for the figures", last_folder()):
            project = self._document.project

            def write(task: Task, force: bool) -> None:
                from ...engine.figures import draw_saved_figures

                draw_saved_figures(self._background.session(), project, Path(folder), kind, task, force)

            self._run(Path(folder), write)
