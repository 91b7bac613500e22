"""The light and dark themes, and small helpers that keep users' text from being read as markup."""

import html
from functools import cache, lru_cache

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QLabel

from ...engine.base.shipped import RESOURCES
from ...engine.scenes.theme import DARK, LIGHT, Theme

THEMES = ("system", "light", "dark")


@cache
def theme() -> Theme:
    return DARK if QGuiApplication.palette().base().color().lightness() < 128 else LIGHT


def colour(role: str) -> QColor:
    return QColor(theme().hex(role))


def use_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.styleHints().setColorScheme(Qt.ColorScheme[name.capitalize()] if name in THEMES[1:] else Qt.ColorScheme.Unknown)
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name == "system" and system_dark) else LIGHT
    selected, outline = ("#31476b", "#505866") if chosen is DARK else ("#d5e5f8", "#bcc0c8")
    role = QPalette.ColorRole
    palette = QPalette(QColor("#30353e" if chosen is DARK else "#fbfbfc"), QColor(chosen.window))
    for value, roles in {
        chosen.ground: (role.Base, role.ToolTipBase),
        chosen.window: (role.AlternateBase,),
        chosen.ink: (role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText),
        chosen.muted: (role.PlaceholderText,),
        chosen.accent: (role.Link, role.Accent),
        chosen.grid: (role.Mid,),
        selected: (role.Highlight,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.muted))
    app.setStyle("Fusion")
    theme.cache_clear()
    app.setPalette(palette)
    app.setStyleSheet(f"""
        QToolBar {{ border: 0; border-bottom: 1px solid {chosen.grid}; padding: 4px 6px; spacing: 6px; }}
        QStatusBar {{ border-top: 1px solid {chosen.grid}; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
        QCheckBox::indicator {{ border: 1px solid {chosen.muted}; border-radius: 2px; background: {chosen.ground};
                                width: 12px; height: 12px; }}
        QCheckBox::indicator:checked {{ border-color: {LIGHT.accent}; background: {LIGHT.accent};
                                        image: url("{(RESOURCES / "tick.svg").as_posix()}"); }}
        QRadioButton::indicator {{ border: 1px solid {chosen.muted}; border-radius: 7px; background: {chosen.ground};
                                   width: 12px; height: 12px; }}
        QRadioButton::indicator:checked {{ border: 4px solid {LIGHT.accent}; background: {LIGHT.ground};
                                           width: 6px; height: 6px; }}
        QLineEdit, QPlainTextEdit {{ border: 1px solid {outline}; border-radius: 2px; padding: 2px; }}
        #number {{ border: 1px solid {outline}; border-radius: 2px; padding: 2px; }}
        QPlainTextEdit {{ padding: 0; background: {chosen.ground}; }}
        QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {chosen.accent}; }}
        QAbstractSpinBox QLineEdit, QComboBox QLineEdit, QAbstractItemView QLineEdit {{ padding: 0; }}
        QStatusBar::item {{ border: 0; }}
        #views QToolButton {{ padding: 2px 5px 4px; border: 0; border-bottom: 2px solid transparent; }}
        #views QToolButton:checked {{ border-bottom-color: {chosen.accent}; color: {chosen.accent}; }}
        #views QToolButton:hover {{ color: {chosen.accent}; }}
        #views QToolButton::menu-indicator, QToolBar QToolButton::menu-indicator {{ width: 0; }}
        #question {{ color: {chosen.muted}; font-size: 11px; padding-left: 5px; }}
        #divider {{ background: {chosen.grid}; }}
        #answer {{ font-size: 14px; font-weight: 600; }}
        #answer:disabled {{ color: {chosen.muted}; }}
        #passages, #cards {{ background: {chosen.ground}; border: 0; }}
        #passage {{ background: {chosen.window}; border-radius: 5px; }}
        #sheet QTableView {{ border-width: 1px 0; }}
        #sheet QSplitter::handle {{ background: {chosen.ground}; }}
        QHeaderView::section {{ background: {chosen.ground}; color: {chosen.muted}; border: 0;
                                border-bottom: 1px solid {chosen.grid}; padding: 3px 4px; }}
        QTreeView, QTableView {{ border: 1px solid {chosen.grid}; }}
        QProgressBar {{ border: 0; background: {chosen.grid}; border-radius: 3px; max-height: 6px; }}
        QProgressBar::chunk {{ background: {chosen.accent}; border-radius: 3px; }}
        QToolTip {{ background: {chosen.ground}; color: {chosen.ink}; border: 1px solid {chosen.grid}; padding: 3px; }}
        #sheet {{ background: {chosen.ground}; border: 1px solid {chosen.grid}; }}
        #muted {{ color: {chosen.muted}; }}
        #link {{ color: {chosen.accent}; border: 0; text-align: left; padding: 2px 4px; }}
        #link:hover, #link:focus {{ text-decoration: underline; }}
        #heading {{ font-weight: 600; }}
        #error, #notice {{ background: {chosen.ground}; border: 1px solid {chosen.grid}; }}
        #error {{ border-left: 4px solid {chosen.bad}; }}
        #notice {{ border-left: 4px solid {chosen.accent}; }}
    """)


def label(text: str = "", name: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setObjectName(name)
    made.setWordWrap(wrap)
    return made


def tip(text: str) -> str:
    """A tooltip that shows this text as it is, or the start of a very long one."""
    text = text if len(text) <= 1500 else f"{text[:1500]}…"
    return text and f"<p style='white-space: {'pre-wrap' if len(text) > 60 else 'pre'}'>{html.escape(text)}</p>"


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


@lru_cache(maxsize=256)
def swatch(hex: str) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(hex))
        painter.drawEllipse(6, 6, 20, 20)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
