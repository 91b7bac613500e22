"""The project, the selection, the view's state and the undo stack. Widgets talk only to this."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ..engine.base.errors import InputError
from ..engine.base.registry import VIEWS
from ..engine.concepts.colours import with_colours
from ..engine.concepts.figures import Figure
from ..engine.concepts.hierarchy import Hierarchy
from ..engine.concepts.project import Project
from ..engine.scenes.scene import Edit, Pick, Scene
from ..engine.scenes.viewport import Sought

if TYPE_CHECKING:
    from ..engine.measures.analysis import Analysis

_IN_ONE_CHART = 40
"""A tree of no more concepts opens at its root, so that Verdicts shows all of it."""
_UNMOVED: dict[str, Any] = {"limits": {}}


class _Change(QUndoCommand):
    def __init__(self, document: Document, text: str, project: Project, selection: str | None) -> None:
        super().__init__(text)
        self._show = document.show_state
        self._before = document.project, document.selection
        self._after = project, selection

    def redo(self) -> None:
        self._show(*self._after)

    def undo(self) -> None:
        self._show(*self._before)


class Document(QObject):
    opened = Signal()
    project_changed = Signal()
    selection_changed = Signal()
    figure_changed = Signal()
    """The view needs a new scene."""
    pose_changed = Signal()
    """The same scene is seen differently: camera, limits, pinned labels or what is sought."""
    analysis_changed = Signal()
    scene_changed = Signal()
    refused = Signal(str)
    typing_ends = Signal()
    word_picked = Signal(str, str)
    """A click in a view: a concept's id, and one of its words."""
    export_wanted = Signal(str, str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self)
        self.project = Project()
        self.selection: str | None = None
        self.figure = Figure()
        self.analysis: Analysis | None = None
        """Of the project as it is now, or None."""
        self.scene = Scene(sentence="Starting…", partial=True)
        self.scene_is_current = True
        self.sought = Sought()
        self._other_views: dict[str, Figure] = {}
        self._concept_options = {"relation"}

    @property
    def hierarchy(self) -> Hierarchy:
        return self.project.hierarchy

    @property
    def modified(self) -> bool:
        return not self.undo_stack.isClean()

    def finish_typing(self) -> None:
        """Have the editors hand in what is still being typed. Call it before the project is saved, exported or left."""
        self.typing_ends.emit()

    def open(self, project: Project, modified: bool = False) -> None:
        hierarchy = with_colours(project.hierarchy)
        near_top = [id for id in hierarchy.depth if hierarchy.depth[id] < 2 and len(hierarchy.children(id)) > 2]
        if self.figure.view == "verdicts" and len(hierarchy) <= _IN_ONE_CHART:
            near_top = []
        self.undo_stack.clear()
        self._other_views.clear()
        self.figure = Figure(view=self.figure.view)
        self.show_state(replace(project, hierarchy=hierarchy), next(iter([*near_top, *hierarchy.roots]), None))
        if modified:
            self.undo_stack.resetClean()
        self.opened.emit()

    def show_state(self, project: Project, selection: str | None) -> None:
        """For the undo stack. Everything else goes through `change`."""
        before, self.project, self.analysis = self.selection, project, None
        self.selection = selection if selection in project.hierarchy else next(iter(project.hierarchy.roots), None)
        if self.selection != before:
            self._point_views_at_selection()
        self.project_changed.emit()
        self.selection_changed.emit()
        self._need_scene()

    def change(self, text: str, project: Project, select: str | None = None) -> None:
        if project != self.project:
            selection = select or self.selection
            if selection is not None and selection not in project.hierarchy:
                selection = next((id for id in self.hierarchy.lineage(selection) if id in project.hierarchy), None)
            self.undo_stack.push(_Change(self, text, project, selection))

    def edit(self, text: str, edit: Callable[[Hierarchy], Hierarchy], select_last: bool = False) -> bool:
        try:
            hierarchy = with_colours(edit(self.hierarchy))
        except InputError as error:
            self.refused.emit(str(error))
            return False
        self.change(
            text, replace(self.project, hierarchy=hierarchy), hierarchy.concepts[-1].id if select_last else None
        )
        return True

    def configure(self, **settings: Any) -> None:
        try:
            self.change("Change settings", self.project.with_settings(**settings))
        except InputError as error:
            self.refused.emit(str(error))

    def toggle_token(self, label: str) -> None:
        excluded = tuple(sorted(set(self.project.excluded) ^ {label}))
        self.change("Exclude a token" if label in excluded else "Use a token", replace(self.project, excluded=excluded))

    def select(self, id: str) -> None:
        if id != self.selection and id in self.hierarchy:
            self.selection = id
            self._point_views_at_selection()
            self.selection_changed.emit()
            self._need_scene()

    def _point_views_at_selection(self) -> None:
        def pointed(figure: Figure) -> Figure:
            options = {key: value for key, value in figure.options.items() if key not in self._concept_options}
            return figure.model_copy(update={"concepts": (), "options": options, **_UNMOVED})

        self.figure = pointed(self.figure)
        self._other_views = {view: pointed(figure) for view, figure in self._other_views.items()}

    def show_view(self, view: str) -> None:
        if view != self.figure.view:
            shared = {"beside": self.figure.beside}
            self.show_figure(self._other_views.get(view, Figure(view=view)).model_copy(update=shared), select=False)

    def show_figure(self, figure: Figure, select: bool = True) -> None:
        if select and figure.selection:
            self.select(figure.selection)
        if figure.view != self.figure.view:
            self._other_views[self.figure.view] = self.figure
            self.figure = figure
            self.set_scene(Scene(sentence="Drawing…", partial=True))
        self.figure = figure
        self._need_scene()

    def adjust(self, **changes: Any) -> None:
        """Change what the view shows."""
        self.show_figure(self.figure.model_copy(update={**_UNMOVED, **changes}), select=False)

    def set_option(self, key: str, value: str) -> None:
        self.adjust(options={**self.figure.options, key: value})

    def pose(self, **changes: Any) -> None:
        self.figure = self.figure.model_copy(update=changes)
        self.pose_changed.emit()

    def seek(self, part: str | None = None, labels: Iterable[str] | None = None) -> None:
        """Ring the named points whose label holds `part`, or is among `labels`. None leaves either as it is."""
        sought = Sought(
            self.sought.part if part is None else part.strip().casefold(),
            self.sought.labels if labels is None else frozenset(labels),
        )
        if sought != self.sought:
            self.sought = sought
            self.pose_changed.emit()

    def follow(self, pick: Pick | Edit) -> None:
        if isinstance(pick, Edit):
            if self.scene_is_current:  # otherwise it was worked out for an earlier tree
                self.edit(*pick)
        elif pick.action == "select":
            self.select(pick.key)
        elif pick.action == "word":
            self.word_picked.emit(pick.key, pick.value)
        elif pick.action == "export":
            self.export_wanted.emit(pick.key, pick.value)
        elif pick.action == "option":
            self.set_option(pick.key, pick.value)
        else:
            space = json.loads(pick.value)
            self.configure(**space | ({"revision": None} if space.get("revision") == "main" else {}))
            self.show_view(pick.key if pick.key in VIEWS else "verdicts")

    def current_figure(self) -> Figure:
        return self.figure.model_copy(update={"selection": self.selection})

    def _need_scene(self) -> None:
        self.scene_is_current = False
        self.figure_changed.emit()

    def set_analysis(self, analysis: Analysis) -> None:
        if analysis is not self.analysis:
            self.analysis = analysis
            self.analysis_changed.emit()

    def offer_scene(self, scene: Scene) -> None:
        """A scene that only waits leaves the last picture up, marked out of date, so that edits do not flicker."""
        if scene.has_picture or not (scene.partial and self.scene.has_picture):
            self.set_scene(scene)

    def set_scene(self, scene: Scene) -> None:
        self.scene, self.scene_is_current = scene, True
        self._concept_options |= {option.key for option in scene.options if option.kind == "concept"}
        self.scene_changed.emit()
