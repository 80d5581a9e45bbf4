"""Light and dark colours. The theme follows the system unless the user picks one."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

ICONS = Path(__file__).parent.parent / "resources"
#: Okabe and Ito's colours, which stay apart under colour blindness, and then Tol's.
DISTINCT = (
    *("#e69f00", "#2f8fd0", "#009e73", "#cc79a7", "#d55e00", "#7cc4ee"),
    *("#c9bd2b", "#7b68c8", "#a8506e", "#6fc7b5", "#8a8a2f", "#b08968"),
)


@dataclass(frozen=True)
class Colours:
    window: str
    #: The background of the cloud, plots and tables.
    paper: str
    text: str
    muted: str
    line: str
    accent: str
    error: str
    highlight: str


LIGHT = Colours(
    "#f1f2f4", "#ffffff", "#1c2128", "#5d6672", "#d0d4da", "#1f6fc5", "#b3261e", "#c2185b"
)
DARK = Colours(
    "#24282e", "#16191d", "#e4e7eb", "#9aa4b0", "#3c424b", "#5aa6f0", "#ff9a90", "#ff6ea9"
)


class Theme(QObject):
    changed = Signal()
    colours = LIGHT
    choice = "system"

    @property
    def grey(self) -> str:
        """The attribute that mutes an element of rich text."""
        return f"style='color: {self.colours.muted}'"

    def choose(self, choice: str) -> None:
        """`choice` is "system", "light" or "dark"."""
        self.choice = choice
        self.refresh()

    def refresh(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.choice == "system" else self.choice == "dark"
        self.colours = DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette(self.colours))
        sheet = _STYLE_SHEET.format(c=self.colours, icons=ICONS.as_posix())
        # Setting it restyles every widget.
        if sheet != application.styleSheet():
            application.setStyleSheet(sheet)
        self.changed.emit()


theme = Theme()


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.window), QColor(colours.window))
    role = QPalette.ColorRole
    texts = role.Text, role.WindowText, role.ButtonText, role.ToolTipText
    for roles, colour in (
        (texts, colours.text),
        ((role.Base, role.ToolTipBase, role.HighlightedText), colours.paper),
        ((role.AlternateBase,), colours.window),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faded = QColor(colours.muted)
    faded.setAlpha(150)
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    return palette


_STYLE_SHEET = """
QMainWindow::separator {{ background: {c.line}; width: 1px; height: 1px; margin: 2px; }}
QDockWidget {{ titlebar-close-icon: url("{icons}/close.svg");
    titlebar-normal-icon: url("{icons}/float.svg"); }}
QCheckBox::indicator, QTableView::indicator {{ width: 11px; height: 11px; background: {c.paper};
    border: 1px solid {c.muted}; border-radius: 2px; }}
QCheckBox::indicator:checked, QTableView::indicator:checked {{ image: url("{icons}/tick.svg"); }}
QCheckBox::indicator:disabled {{ border-color: {c.line}; }}
QDockWidget::title {{ padding: 3px 6px; }}
QTabBar::tab {{ padding: 4px 7px; border: none; border-bottom: 2px solid transparent;
    color: {c.muted}; }}
QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
QTabBar::tab:hover, QTabBar::tab:focus {{ color: {c.accent}; }}
QTreeView, QTableView, QListView, QTextBrowser {{ border: 1px solid {c.line}; }}
QMenu {{ background: {c.window}; border: 1px solid {c.line}; }}
QMenu::item:selected {{ color: {c.paper}; background: {c.accent}; }}
QToolButton:checked {{ color: {c.accent}; border: 1px solid {c.accent}; border-radius: 3px; }}
QSlider::groove:horizontal {{ height: 4px; background: {c.line}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; background: {c.muted};
    border-radius: 6px; }}
QSlider::handle:horizontal:hover, QSlider::handle:horizontal:focus {{ background: {c.accent}; }}
QSlider::handle:horizontal:disabled {{ background: {c.line}; }}
QToolButton::menu-indicator {{ image: none; }}
QToolTip {{ color: {c.text}; background: {c.paper}; border: 1px solid {c.line}; padding: 3px; }}
QStatusBar::item {{ border: none; }}
*[role="muted"] {{ color: {c.muted}; }}
*[role="strong"] {{ font-weight: bold; }}
*[role="title"] {{ font-size: 24pt; }}
*[role="error"] {{ color: {c.error}; }}
*[role="banner"] {{ background: {c.paper}; border: 1px solid {c.accent}; border-radius: 4px; }}
QPushButton[role="card"] {{ text-align: left; padding: 7px 10px; background: {c.paper};
    border: 1px solid {c.line}; border-radius: 5px; }}
QPushButton[role="card"]:hover, QPushButton[role="card"]:focus {{ border-color: {c.accent}; }}
"""
