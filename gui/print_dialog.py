"""Asks for a figure's size on paper, and shows how it will look."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QDialog, QDoubleSpinBox, QFormLayout, QLabel, QLineEdit

from .app import preferences
from .dialogs import ok_cancel
from .figures.paper import CM_PER_INCH, Paper
from .widgets import STRETCH, check, column, label, row, tip

_PREVIEW = QSize(480, 340)
#: For each field of `Paper`: its title, tooltip, unit, decimals and limits.
_FIELDS = {
    "width": ("Width", "A journal's column is about 8.5 cm, and its page 17", " cm", 1, 3, 100),
    "height": ("Height", "The figure's height on paper", " cm", 1, 2, 100),
    "type_size": ("Type", "Journals ask for 7 to 9 points", " pt", 1, 5, 36),
    "dpi": ("Resolution", "Of a PNG, and of the points of a very large cloud", " dpi", 0, 72, 1200),
}
#: The figures of one article share these, so they are kept among the preferences.
_REMEMBERED = {"width": 12.0, "type_size": 8.0, "dpi": 300.0}


class PrintDialog(QDialog):
    """The height follows the width, at the `aspect` of height to width, until it is set.

    `names` has a title for each thing in the figure that the user may rename, by its key.
    """

    #: The answer is a call of `show_preview` with a PNG on this paper.
    preview_wanted = Signal(object)

    def __init__(
        self, title: str, aspect: float, names: dict[str, str], may_be_dark: bool = False
    ) -> None:
        super().__init__(QApplication.activeWindow())
        self.setWindowTitle(title)
        self._aspect: float | None = aspect
        self.paper, self.is_light = Paper(), True
        #: Those that the user has typed.
        self.names: dict[str, str] = {}
        self._later = QTimer(self, singleShot=True, interval=150)
        self._later.timeout.connect(self._want_preview)
        self.picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setFixedSize(_PREVIEW)
        self.pixels = label(role="muted")
        self.boxes: dict[str, QDoubleSpinBox] = {}
        form, saved = QFormLayout(), preferences()
        for name, (words, help, unit, decimals, least, most) in _FIELDS.items():
            box = QDoubleSpinBox(suffix=unit, decimals=decimals, minimum=least, maximum=most)
            if name in _REMEMBERED:
                box.setValue(saved.value(f"print/{name}", _REMEMBERED[name], float))  # type: ignore[arg-type]
            box.valueChanged.connect(self._changed)
            self.boxes[name] = tip(box, help)
            form.addRow(words, box)
        self.name_fields = {key: QLineEdit(placeholderText="as it is") for key in names}
        for key, field in self.name_fields.items():
            field.textChanged.connect(self._changed)
            form.addRow(names[key], tip(field, "What to call it in the figure"))
        self.light = check("White background", "Whatever the window's theme", self._changed)
        self.light.setChecked(True)
        form.addRow(self.light)
        form.setRowVisible(self.light, may_be_dark)
        form.addRow(self.pixels)
        settings = column(form, STRETCH, ok_cancel(self))
        self.setLayout(row(self.picture, settings, margin=10, spacing=12))
        self.boxes["height"].valueChanged.connect(self._set_height)
        self.boxes["width"].selectAll()
        self._changed()

    def _set_height(self) -> None:
        self._aspect = None

    def _changed(self, *_: object) -> None:
        height = self.boxes["height"]
        if self._aspect and self.sender() is not height:
            height.blockSignals(True)
            height.setValue(self._aspect * self.boxes["width"].value())
            height.blockSignals(False)
        width, tall, type_size, dpi = (box.value() for box in self.boxes.values())
        self.paper, self.is_light = (
            Paper(width, tall, type_size, round(dpi)),
            self.light.isChecked(),
        )
        self.names = {
            key: text for key, f in self.name_fields.items() if (text := f.text().strip())
        }
        pixels = self.paper.pixels
        self.pixels.setText(f"As a PNG: {pixels.width():,} × {pixels.height():,} pixels")
        self._later.start()

    def _want_preview(self) -> None:
        paper, room = self.paper, _PREVIEW * self.devicePixelRatioF()
        per_cm = min(room.width() / paper.width, room.height() / paper.height)
        self.preview_wanted.emit(replace(paper, dpi=int(CM_PER_INCH * per_cm)))

    def show_preview(self, png: bytes) -> None:
        picture = QPixmap()
        picture.loadFromData(png)
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(picture)

    def ask(self) -> bool:
        """If the user accepts, the answers are in `paper`, `names` and `is_light`."""
        is_accepted = bool(self.exec())
        self._later.stop()
        self.deleteLater()
        saved = preferences()
        for name in _REMEMBERED if is_accepted else ():
            saved.setValue(f"print/{name}", self.boxes[name].value())
        return is_accepted
