"""Every view, under the question that it answers."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ...engine.base.registry import VIEWS, views_by_question
from ..document import Document
from ..widgets.menus import menu_button
from ..widgets.style import label, tip

_MOST_IN_SIGHT = 4
"""A question with more views than this keeps them in a menu."""


class ViewBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__(objectName="views")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._document = document
        self.buttons: dict[str, QToolButton] = {}
        """By view. The views in a menu share its button."""
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 4, 0, 0)
        for question, views in views_by_question().items():
            if self.buttons:
                row.addWidget(QFrame(objectName="divider", minimumWidth=1, maximumWidth=1))
            row.addLayout(group := QVBoxLayout())
            group.setSpacing(0)
            group.addWidget(label(question, "question"))
            group.addLayout(choices := QHBoxLayout())
            for button in [self._menu(views)] if len(views) > _MOST_IN_SIGHT else map(self._button, views):
                button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the View menu serves the keyboard
                choices.addWidget(button)
            choices.addStretch()
        row.addStretch(1)
        document.figure_changed.connect(self._mark_current)
        self._mark_current()

    def _button(self, view: str) -> QToolButton:
        button = self.buttons[view] = QToolButton(text=VIEWS[view].title, toolTip=tip(VIEWS[view].help), checkable=True)
        button.clicked.connect(partial(self._choose, view))
        return button

    def _menu(self, views: list[str]) -> QToolButton:
        button = menu_button(menu := QMenu(self, toolTipsVisible=True))
        button.setCheckable(True)
        longest = max(button.fontMetrics().horizontalAdvance(f"{VIEWS[view].title} ▾") for view in views)
        button.setMinimumWidth(longest + 14)
        for view in views:
            menu.addAction(VIEWS[view].title, partial(self._choose, view)).setToolTip(tip(VIEWS[view].help))
            self.buttons[view] = button
        return button

    def _choose(self, view: str, *_: object) -> None:
        self._document.finish_typing()
        self._document.show_view(view)
        self._mark_current()

    def _mark_current(self) -> None:
        current = self._document.figure.view
        for button in dict.fromkeys(self.buttons.values()):
            button.setChecked(chosen := button is self.buttons.get(current))
            if menu := button.menu():
                button.setText(f"{VIEWS[current].title if chosen else f'{len(menu.actions())} checks'} ▾")
