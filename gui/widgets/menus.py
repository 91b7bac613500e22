"""Commands as data, and the menus that are made from them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from .style import tip


class Command(NamedTuple):
    title: str
    run: Callable[[], object]
    keys: str = ""
    within: QWidget | None = None
    """The widget that must have the focus for the keys to work. It also gets the command as a context menu."""
    help: str = ""


class Submenu(NamedTuple):
    title: str
    entries: Callable[[], list[Entry]]
    """Asked each time that it opens."""


Entry = Command | Submenu | None


def fill_menu(menu: QMenu, entries: list[Entry]) -> None:
    menu.setToolTipsVisible(True)
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, Submenu):
            submenu = menu.addMenu(entry.title)
            submenu.aboutToShow.connect(partial(_refill, submenu, entry))
        else:
            _add_command(menu, entry)


def menu_button(menu: QMenu, text: str = "") -> QToolButton:
    button = QToolButton(text=text, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(menu)
    # The menu takes the pointer, so the button never learns that it has left, and would stay lit.
    menu.aboutToHide.connect(lambda: button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    return button


def _add_command(menu: QMenu, command: Command) -> None:
    keys = QKeySequence.listFromString(command.keys) if command.keys else []
    # The menu only names the keys of a command that belongs to one widget, since two widgets share some.
    hint = f"\t{keys[0].toString(QKeySequence.SequenceFormat.NativeText)}" if keys and command.within else ""
    action = menu.addAction(command.title + hint)
    action.setToolTip(tip(command.help))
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
