"""New, Open, Save and Import, and the guards that keep work from being lost."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from ...engine.base.errors import InputError, explaining_os_errors
from ...engine.concepts import edits, recovery, sources
from ...engine.concepts.figures import Figure
from ...engine.concepts.hierarchy import Concept, Hierarchy
from ...engine.concepts.importers import IMPORTERS
from ...engine.concepts.importers.draft import Ambiguous, Imported
from ...engine.concepts.project import Project
from ..dialogs.asking import Button, ask, ask_open_path, ask_save_path
from ..document import Document
from ..work.background import Background, Failure
from ..work.banners import Banners
from .desktop import add_to_menu

FIRST_EXAMPLE = "everyday"
_RECENT = 10
_PATTERNS = " ".join(f"*{suffix}" for suffix in (*IMPORTERS, *sources.RESULTS_SUFFIXES))
_READABLE = f"Projects, results and word lists ({_PATTERNS});;All files (*)"


def _digest(path: Path) -> str:
    if not path.is_file() or path.suffix.lower() != ".json":
        return ""
    with explaining_os_errors(f"read {path}"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class ProjectFiles(QObject):
    changed = Signal()
    """The path, or whether there is unsaved work."""
    done = Signal(str)

    def __init__(self, window: QWidget, document: Document, background: Background, banners: Banners) -> None:
        super().__init__(window)
        self._window, self._document, self._background, self._banners = window, document, background, banners
        self.path: Path | None = None
        self._on_disk = ""
        self._resolved: tuple[object, str, str | None] = (None, "", None)
        self._journal = recovery.Journal(lambda error: background.post(banners.fail, "journal", Failure.of(error)))
        document.undo_stack.indexChanged.connect(self._keep_unsaved)
        document.undo_stack.cleanChanged.connect(self._keep_unsaved)
        document.analysis_changed.connect(self._note_commit)

    def _keep_unsaved(self) -> None:
        self._journal.keep(self._document.project if self._document.modified else None, self.path, self._on_disk)
        self.changed.emit()

    def _note_commit(self) -> None:
        if analysis := self._document.analysis:
            settings = analysis.project.settings
            self._resolved = ((settings.model, settings.revision), analysis.space.model, analysis.space.revision)

    def recent(self) -> list[str]:
        return [str(path) for path in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]

    def _adopt(self, project: Project, path: Path | None = None, on_disk: str = "", modified: bool = False) -> None:
        self._banners.dismiss("file")
        self.path, self._on_disk = path, on_disk
        self._document.open(project, modified)
        self._remember_path()

    def _remember_path(self) -> None:
        if self.path:
            QSettings().setValue("recent", list(dict.fromkeys([str(self.path), *self.recent()]))[:_RECENT])
            QSettings().setValue("folder", str(self.path.parent))
        self.changed.emit()

    def may_discard(self) -> bool:
        self._document.finish_typing()
        if not self._document.modified:
            return True
        question = f"Save the changes to “{self._document.project.name}”?"
        answer = ask(
            self._window,
            question,
            Button.Save | Button.Discard | Button.Cancel,
            Button.Save,
            {Button.Discard: "Don't save"},
        )
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def start(self, source: str | None, settings: Mapping[str, Any]) -> None:
        last = next((path for path in self.recent()[:1] if Path(path).is_file()), FIRST_EXAMPLE)
        self.open(source or last, settings)
        self._background.run("Looking for unsaved work", lambda _: recovery.abandoned(), self._offer_recovery)

    def _offer_recovery(self, found: list[recovery.Unsaved]) -> None:
        for unsaved in found:
            actions = {
                "Restore": lambda u=unsaved: self._restore(u),
                "Discard": lambda u=unsaved: recovery.discard(u.record),
            }
            self._banners.say(
                unsaved.record.name, f"ConceptLens closed with unsaved changes to “{unsaved.project.name}”.", actions
            )

    def _restore(self, unsaved: recovery.Unsaved) -> None:
        if self.may_discard():
            self._adopt(unsaved.project, unsaved.path, unsaved.on_disk, modified=True)
            self._journal.keep(self._document.project, self.path, self._on_disk, replaces=unsaved.record)
        else:
            self._offer_recovery([unsaved])

    def new(self) -> None:
        if self.may_discard():
            project = Project(hierarchy=Hierarchy([Concept("concepts", "concepts")]))
            settings = self._document.project.settings
            self._adopt(project.with_settings(model=settings.model, revision=settings.revision))

    def choose_and_open(self, importing: bool = False) -> None:
        title = "Import a word list" if importing else "Open"
        if path := ask_open_path(self._window, title, _READABLE):
            self.preview(Path(path)) if importing else self.open(path)

    def open(self, source: str, settings: Mapping[str, Any] | None = None) -> None:
        """A project, an example or a results file opens at once. A word list is previewed first."""
        path = Path(source).expanduser().absolute()

        def read(_: object) -> tuple[str, Imported | None]:
            try:
                on_disk, imported = _digest(path), sources.load(source)
                return on_disk, replace(imported, project=imported.project.with_settings(**settings or {}))
            except Ambiguous:
                return "", None

        def show(result: tuple[str, Imported | None]) -> None:
            on_disk, imported = result
            is_list = path.is_file() and path.suffix.lower() not in sources.RESULTS_SUFFIXES
            if imported is None or (is_list and not imported.is_project_file):
                self.preview(path)
                self._document.configure(**settings or {})
            elif self.may_discard():
                self._adopt(imported.project, path if imported.is_project_file else None, on_disk)
                if imported.is_sweep:
                    self._document.show_figure(Figure(view="compare", options={"across": "sweep", "file": str(path)}))
            self._ensure_a_scene()

        def failed(failure: Failure) -> None:
            self._banners.fail("file", failure)
            self._ensure_a_scene()

        self._background.run(f"Opening {path.name}", read, show, failed)

    def _ensure_a_scene(self) -> None:
        if not len(self._document.hierarchy):
            self._background.refresh()

    def preview(self, path: Path) -> None:
        from ..dialogs.importing import ImportDialog

        self._add(ImportDialog(self._window, self._document, self._background, path))

    def add_from_wordnet(self) -> None:
        from ..dialogs.wordnet import WordNetDialog

        self._add(WordNetDialog(self._window, self._document, self._background))

    def _add(self, dialog: Any) -> None:
        if dialog.exec() and (project := dialog.project):
            if dialog.under.isChecked():
                parent = self._document.selection
                self._document.edit("Import", lambda hierarchy: edits.graft(hierarchy, project.hierarchy, parent))
            elif self.may_discard():
                current = self._document.project.settings
                if project.settings.model == Project().settings.model and not project.settings.revision:
                    project = project.with_settings(model=current.model, revision=current.revision)
                self._adopt(project, modified=True)
        dialog.deleteLater()

    def save(self) -> bool:
        if self.path is None:
            return self.save_as()
        try:
            changed = self.path.exists() and _digest(self.path) != self._on_disk
        except InputError:
            changed = True
        if changed:
            question = f"{self.path.name} has changed on disk since you opened it."
            titles = {Button.Yes: "Overwrite it", Button.No: "Save as…"}
            answer = ask(self._window, question, Button.Yes | Button.No | Button.Cancel, Button.No, titles)
            if answer != Button.Yes:
                return answer == Button.No and self.save_as()
        return self.save_to(self.path)

    def save_as(self) -> bool:
        path = ask_save_path(self._window, "Save the project", self._document.project.name, "json", "Projects (*.json)")
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        self._document.finish_typing()
        if self._document.project.name == Project().name:
            self._document.change("Name the project", replace(self._document.project, name=path.stem))
        project, (named, model, commit) = self._document.project, self._resolved
        try:
            if path.suffix.lower() != ".json":
                raise InputError(f"A project is JSON. End the name {path.name} in .json.")
            (
                project.pinned(model, commit)
                if named == (project.settings.model, project.settings.revision)
                else project
            ).save(path, force=True)  # the dialog, or `save`, has asked
            self.path, self._on_disk = path, _digest(path)
        except InputError as error:
            self._banners.fail("file", Failure.of(error), {"Save as…": self.save_as})
            return False
        self._banners.dismiss("file")
        self._document.undo_stack.setClean()
        self._remember_path()
        self.done.emit(f"Saved {path}")
        return True

    def add_to_desktop(self) -> None:
        self._background.run(
            "Adding ConceptLens to the menu",
            lambda _: add_to_menu(),
            lambda entry: self._banners.notify(
                f"ConceptLens is now among your applications. To undo that, delete {entry}."
            ),
        )

    def close(self) -> None:
        self._document.undo_stack.blockSignals(True)
        self._journal.close()
