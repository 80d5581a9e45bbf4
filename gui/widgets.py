"""Small widgets that the whole window shares. Users' text is always shown as plain text."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QTableWidget,
    QTableWidgetItem,
    QTextBrowser,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
#: In pixels: six widths of its handle.
_SHORTEST_SLIDER = 72
Action = Callable[[], Any]


def as_tooltip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def tip(widget: Any, text: str) -> Any:
    widget.setToolTip(as_tooltip(text))
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def say(widget: QLabel, text: str) -> None:
    """Show a label only while it has something to say."""
    widget.setText(text)
    widget.setVisible(bool(text))


class Line(QLabel):
    """One line of text that shortens itself to fit. Its tooltip has the whole."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        tip(self, text)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(text: str, help: str, action: Action) -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"), autoDefault=False)
    widget.clicked.connect(lambda: action())
    return tip(widget, help)


def tool(text: str, help: str, action: Action | QMenu, checkable: bool = False) -> QToolButton:
    widget = QToolButton(autoRaise=True)
    widget.setText(text)
    widget.setCheckable(checkable)
    widget.setAccessibleName(help)
    if isinstance(action, QMenu):
        widget.setMenu(action)
        widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        widget.clicked.connect(lambda: action())
    return tip(widget, help)


def check(text: str, help: str, action: Callable[[bool], Any]) -> QCheckBox:
    widget = QCheckBox(text)
    widget.clicked.connect(action)
    return tip(widget, help)


def swatch(colour: str, width: int = 16, height: int = 16) -> QIcon:
    patch = QPixmap(width, height)
    patch.fill(QColor(colour))
    return QIcon(patch)


def slider(help: str, steps: int, action: Callable[[int], Any]) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setMaximum(steps)
    widget.setMinimumWidth(_SHORTEST_SLIDER)
    widget.setAccessibleName(help)
    widget.valueChanged.connect(action)
    return tip(widget, help)


def set_quietly(widget: QSlider, value: float) -> None:
    with QSignalBlocker(widget):
        widget.setValue(round(value))


class Chooser(QComboBox):
    """A drop-down list of keys with titles. `action` gets the key that the user picks."""

    def __init__(self, help: str, action: Callable[[str], Any], letters: int = 8) -> None:
        super().__init__(minimumContentsLength=letters)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName(help)
        self.activated.connect(lambda: action(self.currentData()))
        tip(self, help)

    def offer(self, titles: dict[str, str], current: str | None = None) -> "Chooser":
        if [(self.itemData(i), self.itemText(i)) for i in range(self.count())] != [*titles.items()]:
            self.clear()
            for key, title in titles.items():
                self.addItem(title, key)
            self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 24))
        self.setCurrentIndex(max(0, self.findData(current)))
        return self

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A stray scroll must not start an analysis."""
        event.ignore()

    def pick(self, key: str) -> None:
        """As if the user had picked it."""
        self.setCurrentIndex(self.findData(key))
        self.activated.emit(self.currentIndex())


def _filled(layout: QBoxLayout, items: Iterable[Any], margin: int, spacing: int) -> Any:
    """An item is a widget, a layout, `STRETCH`, or a widget or layout with its stretch factor."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def row(*items: Any, margin: int = 0, spacing: int = 4) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Any, margin: int = 0, spacing: int = 4) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    return area


def clear_layout(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Grid(QTableWidget):
    """A small table of text, read by whole rows. Columns are equally wide, unless they `fit`."""

    def __init__(self, help: str, fit: bool = False) -> None:
        super().__init__()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        modes = QHeaderView.ResizeMode
        self.horizontalHeader().setSectionResizeMode(
            modes.ResizeToContents if fit else modes.Stretch
        )
        self.horizontalHeader().setStretchLastSection(fit)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        tip(self, help)

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.clear()
        self.setColumnCount(len(header))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(header)
        for y, cells in enumerate(rows):
            for x, text in enumerate(cells):
                self.setItem(y, x, tip(QTableWidgetItem(text), text if len(text) > 14 else ""))

    def fit_rows(self, most: int) -> None:
        """Take just the height of the rows, and scroll if there are more than `most`."""
        rows = min(most, self.rowCount()) * self.verticalHeader().defaultSectionSize()
        header = self.horizontalHeader()
        self.setFixedHeight(rows + (0 if header.isHidden() else header.sizeHint().height()) + 2)


class Banner(QFrame):
    """A message with buttons that stays in place, and blocks nothing, until it is dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.message = label(wrap=True)
        self._buttons = row()
        self.setLayout(
            row((self.message, 1), self._buttons, tool("✕", "Dismiss", self.hide), margin=6)
        )
        self.hide()

    def tell(self, text: str, choices: Sequence[tuple[str, Action]] = ()) -> None:
        self.message.setText(text)
        clear_layout(self._buttons)
        for title, action in choices:
            self._buttons.addWidget(button(title, title, self._closing(action)))
        self.setVisible(bool(text))

    def _closing(self, action: Action) -> Action:
        def close_and_act() -> None:
            self.hide()
            action()

        return close_and_act


def selection_mode(modifiers: Qt.KeyboardModifier | None = None) -> str:
    """Shift adds to the selection and Alt subtracts from it."""
    held = QApplication.keyboardModifiers() if modifiers is None else modifiers
    if held & Qt.KeyboardModifier.AltModifier:
        return "subtract"
    return "add" if held & Qt.KeyboardModifier.ShiftModifier else "replace"


class Page(QTextBrowser):
    """Rich text whose links call `follow` with their target. Escape what goes into it."""

    def __init__(self, help: str, follow: Callable[[str], Any] = lambda _: None) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(lambda link: follow(link.toString()))
        self.setAccessibleName(help)
        self.setMinimumHeight(50)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tip(self, help)

    def write(self, markup: str) -> None:
        scrolled = self.verticalScrollBar().value()
        self.setHtml(markup)
        self.verticalScrollBar().setValue(scrolled)
