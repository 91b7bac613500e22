"""Everything that leaves the window: figures, numbers, results, directions and the methods paragraph."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QInputDialog, QWidget

from ...engine.base.errors import InputError, WouldReplace
from ...engine.base.files import write_bytes
from ...engine.base.registry import VIEWS
from ...engine.base.task import Task
from ...engine.concepts.figures import Figure
from ...engine.scenes.scene import Scene
from ..dialogs.asking import Button, ask, ask_folder, ask_save_path
from ..dialogs.snippet import SnippetDialog
from ..document import Document
from ..work.background import Background

if TYPE_CHECKING:
    from ...engine.measures.analysis import Analysis
    from ...engine.measures.study import Study
    from ...engine.measures.views.results import Measured
    from ...engine.session import Session

_SAFETENSORS = "Safetensors (*.safetensors)"
_NUMBERS = "The table, as CSV (*.csv);;Every number, as JSON (*.json);;Every number, as HDF5 (*.h5)"


class Exports(QObject):
    """Each takes what it needs from the document at once, and does the rest as a job."""

    done = Signal(str)

    def __init__(self, window: QWidget, document: Document, background: Background) -> None:
        super().__init__(window)
        self._window, self._document, self._background = window, document, background

    def _scene(self) -> Callable[[Task], Scene]:
        """The scene on screen or, while that is stale or partial, the one that it will become."""
        document = self._document
        scene, project, figure = document.scene, document.project, document.current_figure()
        if document.scene_is_current and not scene.partial and scene.has_picture:
            return lambda _: scene

        def build(task: Task) -> Scene:
            from ...engine.views import view_scene

            return self._background.compute(
                lambda session: view_scene(session.study(project, task), figure, False), task
            )

        return build

    def _findings(self, words: bool) -> Callable[[Task], tuple[Analysis, list[Measured]]]:
        """The tree's analysis, with the numbers of the view in sight if it has any of its own."""
        document = self._document
        project, figure = document.project, document.current_figure()
        own = figure.view != "verdicts" and (document.scene.has_picture or document.scene.partial)

        def find(session: Session, task: Task) -> tuple[Analysis, list[Measured]]:
            from ...engine.views import OpenView

            measured = []
            try:
                measured = [OpenView(session.study(project, task), figure, strict=False).measure()] if own else []
            except InputError as reason:
                task.on_notice(f"The export leaves out the {VIEWS[figure.view].title} view. {reason}")
            return session.analyse(project, task, words=words), measured

        return lambda task: self._background.compute(lambda session: find(session, task), task)

    def follow(self, kind: str, value: str) -> None:
        """For a button in a view."""
        self._document.finish_typing()
        if kind == "value":
            self.value_direction(value)
        else:
            self.direction()

    def _name(self) -> str:
        return self._document.figure.name or f"{self._document.project.name} {self._document.figure.view}"

    def _run(self, path: Path, write: Callable[[Task, bool], object], force: bool = False) -> None:
        """The file dialog asks only about a name. If more than an output would be lost, this asks again.

        `write` may return the lines of code that use the file, which are then shown.
        """

        def attempt(task: Task) -> object:
            try:
                return write(task, force)
            except WouldReplace as refusal:
                return refusal

        def finish(outcome: object) -> None:
            if isinstance(outcome, WouldReplace):
                buttons, titles = Button.Yes | Button.Cancel, {Button.Yes: "Replace"}
                if ask(self._window, outcome.loss, buttons, Button.Cancel, titles) == Button.Yes:
                    self._run(path, write, force=True)
                return
            self.done.emit(f"Saved {path}")
            if isinstance(outcome, str):
                SnippetDialog(self._window, "Using the vector", f"Saved {path.name}. To apply it:", outcome).show()

        self._background.export(path, attempt, finish)

    def _write_from_view(self, path: Path, save: Callable[[Study, Any, bool], object]) -> None:
        """`save` gets the study, the options of the view in sight, and whether it may replace a project."""
        project, figure = self._document.project, self._document.current_figure()

        def write(session: Session, task: Task, force: bool) -> object:
            from ...engine.views import OpenView

            study = session.study(project, task)
            return save(study, OpenView(study, figure, strict=False).form.fill(), force)

        self._run(path, lambda task, force: self._background.compute(lambda session: write(session, task, force), task))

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
        if path := ask_save_path(self._window, "Export the view's numbers", self._name(), "csv", _NUMBERS):
            self.write_figure(path)

    def write_figure(self, path: Path) -> None:
        scene, project, figure = self._scene(), self._document.project, self._document.current_figure()

        def write(task: Task, force: bool) -> None:
            from ...engine.figures import draw_figure, figure_content, figure_path
            from ...engine.reports.numbers import NUMBER_KINDS

            target = figure_path(project, figure, path, force)
            if (kind := target.suffix.lower()[1:]) in NUMBER_KINDS:
                self._background.compute(
                    lambda session: draw_figure(session, project, figure, target, task, force, strict=False), task
                )
            else:
                write_bytes(target, figure_content(scene(task), figure, kind, task))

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
        findings = self._findings(words=True)

        def write(task: Task, force: bool) -> None:
            from ...engine.reports.results import save_results

            analysis, measured = findings(task)
            self._background.compute(lambda _: save_results(analysis, path, task, force=force, measured=measured), task)

        self._run(path, write)

    def direction(self) -> None:
        if self._document.figure.view == "steering":
            self.steering_vector()
        elif self._document.figure.view != "directions":
            self._document.show_view("directions")
            self.done.emit("Click the row of the direction that you want, and export again")
        elif path := ask_save_path(self._window, "Export the direction", self._name(), "safetensors", _SAFETENSORS):
            self._write_from_view(path, lambda study, options, force: options.direction(study).save(path, force))

    def steering_vector(self) -> None:
        kinds = "A control vector for llama.cpp (*.gguf);;Safetensors, for transformers (*.safetensors)"
        if self._document.figure.view != "steering":
            self._document.show_view("steering")
            self.done.emit("Set the steering that you want, and export again")
        elif path := ask_save_path(self._window, "Export the steering vector", self._name(), "gguf", kinds):
            self.write_steering_vector(path)

    def write_steering_vector(self, path: Path) -> None:
        def save(study: Study, options: Any, force: bool) -> str:
            from ...engine.measures.views.steering import export

            return export(study, options, path, force)

        self._write_from_view(path, save)

    def value_direction(self, name: str) -> None:
        """The direction along which the selected concept's value `name` rises."""

        def save(path: Path, study: Study, options: Any, force: bool) -> None:
            from ...engine.measures.shapes.ends import fitted_direction

            fitted_direction(study, options.selection, name, options.log).save(path, force)

        if path := ask_save_path(self._window, "Export the direction", name, "safetensors", _SAFETENSORS):
            self._write_from_view(path, partial(save, path))

    def copy_methods(self) -> None:
        findings = self._findings(words=False)

        def write(task: Task) -> str:
            from ...engine.reports.methods import methods_paragraph

            return methods_paragraph(*findings(task))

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
        if document.scene_is_current and scene.has_picture:
            declared = VIEWS[figure.view].measuring().Options.declared().values()
            clicked = {option.key for option in declared if option.kind == "click"}
            used |= {key: value for key, value in figure.options.items() if key in clicked}
            if scene.table.current and scene.table.current.action == "option":
                used[scene.table.current.key] = scene.table.current.value
            ticked = tuple(tick.id for tick in scene.ticks if tick.ticked)
            figure = figure.model_copy(update={"options": used, "concepts": ticked})
        figures = {saved.name: saved for saved in document.project.figures} | {name: figure}
        document.change("Save a figure", replace(document.project, figures=tuple(figures.values())))

    def forget_figure(self, figure: Figure) -> None:
        kept = tuple(saved for saved in self._document.project.figures if saved != figure)
        self._document.change("Delete a figure", replace(self._document.project, figures=kept))

    def draw_saved(self, kind: str) -> None:
        if folder := ask_folder(self._window, "A folder for the figures"):
            project = self._document.project

            def write(task: Task, force: bool) -> None:
                from ...engine.figures import draw_saved_figures

                self._background.compute(
                    lambda session: draw_saved_figures(session, project, Path(folder), kind, task, force), task
                )

            self._run(Path(folder), write)
