"""One table of commands, which feeds the menus, the context menus and the list of shortcuts."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from ..engine.base.registry import VIEWS
from ..engine.concepts.sources import example_names
from .widgets.style import THEMES, menu_text

if TYPE_CHECKING:
    from .window import Window


class Command(NamedTuple):
    title: str
    run: Callable[[], object]
    keys: str = ""
    within: QWidget | None = None
    """The widget that must have the focus for the keys to work. It also gets the command as a context menu."""


class Submenu(NamedTuple):
    title: str
    entries: Callable[[], list["Entry"]]
    """Asked each time that it opens."""


Entry = Command | Submenu | None


def command_table(window: "Window") -> dict[str, list[Entry]]:
    document, files, exports = window.document, window.files, window.exports
    concepts, words = window.concepts, window.words
    tree, table = concepts.tree, words.table

    def dialog(module: str) -> Callable[[], object]:
        return lambda: import_module(f".dialogs.{module}", __package__).open_dialog(window)

    def each(items: Callable[[], dict], run: Callable[..., object]) -> Callable[[], list[Entry]]:
        return lambda: [Command(menu_text(title), partial(run, item)) for title, item in items().items()]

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
            Submenu("Examples", each(lambda: {name: name for name in example_names()}, files.open)),
            None,
            Command("Import a word list…", partial(files.choose_and_open, importing=True), "Ctrl+I"),
            Command("Add from WordNet…", files.add_from_wordnet, "Ctrl+Shift+I"),
            None,
            Command("Save", files.save, "Ctrl+S"),
            Command("Save as…", files.save_as, "Ctrl+Shift+S"),
            None,
            Command("Cached models…", dialog("cache")),
            Command("Quit", window.close, "Ctrl+Q"),
        ],
        "&Edit": [
            Command("Undo", document.undo_stack.undo, "Ctrl+Z"),
            Command("Redo", document.undo_stack.redo, "Ctrl+Shift+Z; Ctrl+Y"),
            None,
            Command("Find a concept", concepts.filter.setFocus, "Ctrl+F"),
            Command("Go to the tree", tree.setFocus, "Ctrl+T"),
            Command("Cancel the work in progress", window.background.cancel, "Ctrl+."),
            None,
            Command("Settings…", dialog("settings"), "Ctrl+,"),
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
            Command("Paste words", words.paste, "Ctrl+V", tree),
        ],
        "&Words": [
            Command("Type words", words.entry.setFocus, "Ctrl+L"),
            Command("Paste", words.paste, "Ctrl+V", table),
            Command("Copy", words.copy, "Ctrl+C", table),
            Command("Edit", words.respell, "F2", table),
            Command("Remove", words.remove, "Del; Backspace", table),
            None,
            Command("Move to…", words.move_to, "Ctrl+M", table),
            Command("Move to the nearer sibling", words.move_to_better, "Ctrl+B", table),
            Command("Choose its tokens", words.choose_tokens, "Ctrl+K", table),
        ],
        "&View": [
            *(
                Command(entry.title, partial(document.show_view, view), f"Ctrl+{number}" if number < 10 else "")
                for number, (view, entry) in enumerate(VIEWS.items(), 1)
            ),
            None,
            Command("Reset the view", window.view.canvas.reset, "Ctrl+0"),
            Submenu("Theme", each(lambda: {name.capitalize(): name for name in THEMES}, window.use_theme)),
        ],
        "E&xport": [
            Command("Figure…", exports.figure, "Ctrl+E"),
            Command("Copy the figure", exports.copy_figure, "Ctrl+Shift+C"),
            Command("The figure's numbers…", exports.numbers),
            None,
            Command("Results…", exports.results, "Ctrl+Shift+E"),
            Command("Direction…", exports.direction),
            Command("Copy a methods paragraph", exports.copy_methods),
        ],
        "Fi&gures": [
            Command("Save this figure…", exports.keep_figure, "Ctrl+D"),
            Submenu("Show", each(saved, document.show_figure)),
            Submenu("Delete", each(saved, exports.forget_figure)),
            None,
            *(
                Command(f"Draw all as {kind.upper()}…", partial(exports.draw_saved, kind))
                for kind in ("pdf", "svg", "png")
            ),
        ],
        "&Help": [Command("Guide and shortcuts", dialog("guide"), "F1")],
    }


def fill_menu(menu: QMenu, entries: list[Entry]) -> None:
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, Submenu):
            submenu = menu.addMenu(entry.title)
            submenu.aboutToShow.connect(partial(_refill, submenu, entry))
        else:
            _add_command(menu, entry)


def _add_command(menu: QMenu, command: Command) -> None:
    keys = QKeySequence.listFromString(command.keys) if command.keys else []
    # The menu only names the keys of a command that belongs to one widget, since two widgets share some.
    hint = f"\t{keys[0].toString(QKeySequence.SequenceFormat.NativeText)}" if keys and command.within else ""
    action = menu.addAction(command.title + hint)
    action.triggered.connect(lambda: command.run())
    if command.within:
        action = QAction(command.title, command.within, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: command.run())
        command.within.addAction(action)
        command.within.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    action.setShortcuts(keys)


def _refill(menu: QMenu, submenu: Submenu) -> None:
    menu.clear()
    fill_menu(menu, submenu.entries())
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)
