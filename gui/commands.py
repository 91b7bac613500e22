"""One table of commands, which feeds the menus, the context menus and the list of shortcuts."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QWidget

from ..engine.base.registry import VIEWS, views_by_question
from ..engine.base.shipped import EXAMPLES
from ..engine.concepts.sources import example_names
from .concepts.concept_editor import ConceptEditor
from .concepts.word_editor import WordEditor
from .dialogs.cache import CacheDialog
from .dialogs.guide import GuideDialog
from .dialogs.settings import SettingsDialog
from .document import Document
from .files.exports import Exports
from .files.project_files import ProjectFiles
from .views.view_area import ViewArea
from .widgets.menus import Command, Entry, Submenu, fill_menu, menu_button
from .widgets.style import THEMES, menu_text, use_theme
from .work.background import Background


class Parts(NamedTuple):
    """What the commands act on."""

    window: QMainWindow
    document: Document
    background: Background
    files: ProjectFiles
    exports: Exports
    concepts: ConceptEditor
    words: WordEditor
    view: ViewArea


def _examples(files: ProjectFiles) -> list[Entry]:
    """Each under its title, with what it is for as a tooltip."""
    entries: list[Entry] = []
    for name in example_names():
        file = EXAMPLES / f"{name}.json"
        about = json.loads(file.read_bytes()) if file.is_file() else {"name": name.replace("wordnet-", "WordNet ")}
        entries.append(Command(menu_text(about["name"]), partial(files.open, name), help=about.get("description", "")))
    return entries


def command_table(parts: Parts) -> dict[str, list[Entry]]:
    window, document, background, files, exports, concepts, words, view_area = parts
    tree, table = concepts.tree, words.table

    def once_typed(entries: list[Entry]) -> list[Entry]:
        """Commands that first take in whatever is still being typed."""

        def run(command: Command) -> None:
            document.finish_typing()
            command.run()

        return [entry._replace(run=partial(run, entry)) if isinstance(entry, Command) else entry for entry in entries]

    def each(items: Callable[[], dict], run: Callable[..., object]) -> Callable[[], list[Entry]]:
        return lambda: [Command(menu_text(title), partial(run, item)) for title, item in items().items()]

    def showing(view: str) -> Command:
        number = [view for views in views_by_question().values() for view in views].index(view) + 1
        return Command(VIEWS[view].title, partial(document.show_view, view), f"Ctrl+{number}" * (number < 10))

    def saved() -> dict:
        return {figure.name: figure for figure in document.project.figures}

    return {
        "&File": [
            Command("New", files.new, "Ctrl+N"),
            Command("Open…", files.choose_and_open, "Ctrl+O"),
            Submenu(
                "Recent",
                each(
                    lambda: {f"{Path(path).name}  ({Path(path).parent})": path for path in files.recent()}, files.open
                ),
            ),
            Submenu("Examples", partial(_examples, files)),
            None,
            Command("Import a word list…", partial(files.choose_and_open, importing=True), "Ctrl+I"),
            Command("Add from WordNet…", files.add_from_wordnet, "Ctrl+Shift+I"),
            None,
            Command("Save", files.save, "Ctrl+S"),
            Command("Save as…", files.save_as, "Ctrl+Shift+S"),
            None,
            Command("Cached models…", lambda: CacheDialog(window, background).run()),
            Command("Quit", window.close, "Ctrl+Q"),
        ],
        "&Edit": [
            Command("Undo", document.undo_stack.undo, "Ctrl+Z"),
            Command("Redo", document.undo_stack.redo, "Ctrl+Shift+Z; Ctrl+Y"),
            None,
            Command("Find a concept", concepts.filter.setFocus, "Ctrl+F"),
            Command("Go to the tree", tree.setFocus, "Ctrl+T"),
            Command("Cancel the work in progress", background.cancel, "Ctrl+."),
            None,
            Command("Settings…", lambda: SettingsDialog(window, document, background).run(), "Ctrl+,"),
        ],
        "&Concept": [
            Command("Add a child", concepts.add_child, "Ins; Ctrl+K", tree),
            Command("Add a sibling", concepts.add_sibling, "Ctrl+Shift+K", tree),
            Command("Rename", tree.rename, "F2", tree),
            Command("Recolour…", concepts.recolour, "", tree),
            Command("Merge…", concepts.merge, "Ctrl+G", tree),
            Command("Delete", concepts.delete, "Del; Backspace", tree),
            None,
            Command("Move under…", concepts.move_under, "Ctrl+M", tree),
            Command("Add a second parent…", partial(concepts.move_under, keep_parent=True), "Ctrl+Shift+M", tree),
            Command("Move up", partial(concepts.nudge, "up"), "Alt+Up", tree),
            Command("Move down", partial(concepts.nudge, "down"), "Alt+Down", tree),
            Command("Move in", partial(concepts.nudge, "in"), "Alt+Right", tree),
            Command("Move out", partial(concepts.nudge, "out"), "Alt+Left", tree),
            None,
            Command("Expand all", tree.expandAll, "", tree),
            Command("Collapse all", tree.collapseAll, "", tree),
            None,
            Command(
                "Paste words or an outline", lambda: None if tree.paste_outline() else words.paste(), "Ctrl+V", tree
            ),
        ],
        "&Words": [
            Command("Type words", words.entry.setFocus, "Ctrl+L"),
            Command("Paste", words.paste, "Ctrl+V", table),
            Command("Copy", words.copy, "Ctrl+C", table),
            Command("Edit", words.respell, "F2", table),
            Command("Remove", words.remove, "Del; Backspace", table),
            None,
            Command("Move up", partial(words.nudge, down=False), "Alt+Up", table),
            Command("Move down", partial(words.nudge, down=True), "Alt+Down", table),
            Command("Move to…", words.move_to, "Ctrl+M", table),
            Command("Move to the nearer concept", words.move_to_better, "Ctrl+B", table),
            None,
            Command("Group…", words.columns.set_group, "Ctrl+G", table),
            Command("Add a value…", words.columns.add_value, "", table),
            Command("Choose its tokens", words.choose_tokens, "Ctrl+K", table),
        ],
        "&View": [
            *(entry for views in views_by_question().values() for entry in (*map(showing, views), None)),
            Command("Reset the view", view_area.canvas.reset, "Ctrl+0"),
            Submenu("Theme", each(lambda: {name.capitalize(): name for name in THEMES}, use_theme)),
        ],
        "E&xport": once_typed(
            [
                Command("Figure…", exports.figure, "Ctrl+E"),
                Command("Copy the figure", exports.copy_figure, "Ctrl+Shift+C"),
                Command("The view's numbers…", exports.numbers),
                None,
                Command("Results…", exports.results, "Ctrl+Shift+E"),
                Command("Direction…", exports.direction),
                Command("Steering vector…", exports.steering_vector),
                Command("Copy a methods paragraph", exports.copy_methods),
            ]
        ),
        "Fi&gures": once_typed(
            [
                Command("Save this figure…", exports.keep_figure, "Ctrl+D"),
                Submenu("Show", each(saved, document.show_figure)),
                Submenu("Delete", each(saved, exports.forget_figure)),
                None,
                *(
                    Command(f"Draw all as {kind.upper()}…", partial(exports.draw_saved, kind))
                    for kind in ("pdf", "svg", "png")
                ),
            ]
        ),
        "&Help": [
            Command("Guide and shortcuts", lambda: GuideDialog(window, command_table(parts)).run(), "F1"),
            Command("Add ConceptLens to the applications menu", files.add_to_desktop),
        ],
    }


def add_menus(parts: Parts, toolbar: QToolBar) -> None:
    """The menu bar, and the toolbar's buttons for the commands that are used most."""
    menus = {}
    for title, entries in command_table(parts).items():
        menus[title] = parts.window.menuBar().addMenu(title)
        fill_menu(menus[title], entries)
    stack, (undo, redo, *_, settings) = parts.document.undo_stack, menus["&Edit"].actions()
    for action, can, text, verb in (
        (undo, stack.canUndoChanged, stack.undoTextChanged, "Undo"),
        (redo, stack.canRedoChanged, stack.redoTextChanged, "Redo"),
    ):
        action.setEnabled(False)
        can.connect(action.setEnabled)
        text.connect(lambda what, action=action, verb=verb: action.setText(f"{verb} {what.lower()}".strip()))
    toolbar.addAction(settings)
    toolbar.addWidget(gap := QWidget())
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    examples = next(menu for menu in menus["&File"].findChildren(QMenu) if menu.title() == "Examples")
    toolbar.addWidget(menu_button(examples, "Examples ▾"))
    toolbar.addAction("Import…", lambda: parts.files.choose_and_open(importing=True))
    toolbar.addWidget(menu_button(menus["E&xport"], "Export ▾"))
