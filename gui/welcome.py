"""The opening screen: examples and recent projects."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from ..engine.examples import EXAMPLES
from .projects import Projects
from .widgets import (
    STRETCH,
    Action,
    Line,
    boxed,
    button,
    clear_layout,
    column,
    label,
    row,
    scrolling,
)

_COLUMNS = 4
_MOST_RECENT = 4


class Welcome(QWidget):
    def __init__(self, projects: Projects) -> None:
        super().__init__()
        self._projects = projects
        examples = QGridLayout()
        self.examples = {}
        for place, (name, example) in enumerate(EXAMPLES.items()):
            self.examples[name] = card = _card(
                example.title,
                example.description,
                "Open this example. File ▸ Example sets its size and noise.",
                partial(projects.add_example, name),
            )
            examples.addWidget(card, *divmod(place, _COLUMNS))
        self._recent = QGridLayout()
        self._recent_title = label("Recent projects", "strong")
        for place in range(_COLUMNS):
            for grid in examples, self._recent:
                grid.setColumnStretch(place, 1)
        opening = button("Open a file…", "A data file or a project (Ctrl+O)", projects.ask_open)
        page = boxed(
            column(
                STRETCH,
                label("Variscope", "title"),
                label("Learn the shape behind a point cloud: its dimension, holes and equations."),
                row(
                    opening,
                    label("or drop one here, or paste a table. One point a row.", "muted"),
                    STRETCH,
                    spacing=8,
                ),
                label(),
                self._recent_title,
                self._recent,
                label("Examples with known answers", "strong"),
                examples,
                STRETCH,
                spacing=8,
            )
        )
        page.setMaximumWidth(1080)
        self.setLayout(column(scrolling(boxed(row(STRETCH, (page, 100), STRETCH, margin=16)))))

    def showEvent(self, event: object) -> None:
        paths = self._projects.recent()[:_MOST_RECENT]
        self._recent_title.setVisible(bool(paths))
        clear_layout(self._recent)
        for place, path in enumerate(paths):
            card = _card(path.stem, str(path.parent), str(path), partial(self._projects.open, path))
            self._recent.addWidget(card, 0, place)


def _card(title: str, about: str, help: str, action: Action) -> QPushButton:
    card = button("", help, action)
    card.setProperty("role", "card")
    card.setAccessibleName(title)
    lines = Line("strong"), Line("muted")
    for line, text in zip(lines, (title, about), strict=True):
        line.setText(text)
        line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    card.setLayout(column(*lines, margin=9, spacing=1))
    card.setMinimumHeight(2 * card.fontMetrics().height() + 22)
    return card
